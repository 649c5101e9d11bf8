package home

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"eternego/home/disk"
)

const (
	// replacing begins the name of a draft that is whole and about to take a persona's place. It is not swept away.
	replacing  = ".replacing-"
	asideStamp = "-20060102-150405.000"
)

// Draft is a home being put together beside the others. Until Settle it is no
// persona, and a crash leaves nothing that the next owner does not sweep away.
type Draft struct {
	*Home
	name string
}

// NewDraft starts an empty draft. Its ID is set before it settles.
func (r Root) NewDraft() (*Draft, error) {
	name := disk.PartialName()
	draft := &Draft{r.homeAt("", r.Personas().Sub(name)), name}
	return draft, draft.Furnish()
}

// Discard deletes a draft that has not settled.
func (d *Draft) Discard() {
	_ = d.Close()
	_ = d.Root.Personas().Remove(d.name) // or else the next owner does
}

// Settle makes the draft the persona d.ID. One who already lives under that id
// is moved aside whole, except that her workspace stays with her; aside says where to.
func (d *Draft) Settle() (aside string, err error) {
	if err := d.Close(); err != nil {
		return "", err
	}
	if !d.Root.has(filepath.Join("personas", d.ID)) {
		return "", d.Root.Personas().Move(d.name, d.ID)
	}
	aside = d.ID + time.Now().Format(asideStamp)
	if err := d.Root.Personas().Move(d.name, replacing+aside); err != nil {
		return "", err
	}
	if err := d.Root.replace(aside); err != nil {
		return "", errors.Join(err, d.takeBack(aside))
	}
	return d.Root.Path("replaced", aside), nil
}

// replace puts a draft that is whole in the place of the persona whose id begins aside. After a crash, calling it again finishes.
func (r Root) replace(aside string) error {
	ready, old := filepath.Join("personas", replacing+aside), filepath.Join("replaced", aside)
	place := filepath.Join("personas", aside[:len(aside)-len(asideStamp)])
	if r.has(place) {
		if err := r.Move(place, old); err != nil {
			return err
		}
	}
	// Remove fails on a workspace that came with the diary; the old one then stays aside.
	from, to := filepath.Join(old, "workspace"), filepath.Join(ready, "workspace")
	if r.has(from) && (!r.has(to) || os.Remove(r.Path(to)) == nil) && r.Move(from, to) != nil {
		_ = r.Sub(to).Make() // something has hers open, and it stays aside
	}
	return r.Move(ready, place)
}

// takeBack undoes a replace that has failed. If that fails too, the next owner finishes it.
func (d *Draft) takeBack(aside string) error {
	r, ready, old := d.Root, filepath.Join("personas", replacing+aside), filepath.Join("replaced", aside)
	if r.has(old) {
		if workspace := filepath.Join(old, "workspace"); !r.has(workspace) {
			if err := r.Move(filepath.Join(ready, "workspace"), workspace); err != nil {
				return err
			}
		}
		if err := r.Move(old, filepath.Join("personas", d.ID)); err != nil {
			return err
		}
	}
	return r.Personas().Move(replacing+aside, d.name)
}

// finishReplacing finishes the restores that a crash has cut off.
func (r Root) finishReplacing() error {
	entries, err := r.Personas().List(".")
	for _, entry := range entries {
		if aside, is := strings.CutPrefix(entry.Name(), replacing); is && len(aside) > len(asideStamp) {
			err = errors.Join(err, r.replace(aside))
		}
	}
	return err
}

func (r Root) has(name string) bool {
	_, err := os.Lstat(r.Path(name))
	return err == nil
}

// Delete removes a closed persona's folders in one step. Her diary stays.
func (h *Home) Delete() error {
	doomed := disk.PartialName()
	if err := h.Root.Personas().Move(h.ID, doomed); err != nil {
		return err
	}
	return h.Root.Personas().Remove(doomed)
}
