package home

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"eternego/home/disk"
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
	place := filepath.Join("personas", d.ID)
	if _, err := os.Stat(d.Root.Path(place)); err != nil {
		return "", d.Root.Personas().Move(d.name, d.ID)
	}
	old := filepath.Join("replaced", d.ID+time.Now().Format("-20060102-150405.000"))
	if err := d.Root.Move(place, old); err != nil {
		return "", err
	}
	if err := d.Root.Personas().Move(d.name, d.ID); err != nil {
		return "", errors.Join(err, d.Root.Move(old, place))
	}
	// Remove fails on a workspace that came with the diary; the old one then stays aside.
	if workspace := filepath.Join(place, "workspace"); os.Remove(d.Root.Path(workspace)) == nil {
		_ = d.Root.Move(filepath.Join(old, "workspace"), workspace)
	}
	return d.Root.Path(old), nil
}

// Delete removes a closed persona's folders in one step. Her diary stays.
func (h *Home) Delete() error {
	doomed := disk.PartialName()
	if err := h.Root.Personas().Move(h.ID, doomed); err != nil {
		return err
	}
	return h.Root.Personas().Remove(doomed)
}
