package persona

import (
	"errors"

	"eternego/home"
	"eternego/persona/merge"
)

// Amend makes the edit from seen to text on an identity file as it is now, and reports whether that had changed meanwhile.
func (p *Persona) Amend(name, text, seen string) (file IdentityFile, merged bool, err error) {
	for range 5 { // each further try takes another change within moments
		if file, err = p.IdentityFile(name); err != nil {
			break
		}
		now, joined := file.Text, ""
		joined, merged = merge.Texts(seen, text, now)
		file, err = p.Rewrite(name, joined, &now)
		if !errors.Is(err, home.ErrStale) {
			break
		}
	}
	return file, merged, err
}
