package home

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"

	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/recall"
	"eternego/home/secrets"
)

// LifeFile is the name of her record in her home.
const LifeFile = "life.db"

// Home is one persona's storage. It reaches no folder but hers.
type Home struct {
	ID        string
	Root      Root
	Base      disk.Folder // holds the folders below, and what belongs to this machine
	Files     disk.Folder // the home proper: who she is
	Workspace disk.Folder
	Cache     disk.Folder
	Secrets   *secrets.Store
	Life      *life.DB
	Recall    *recall.Index

	// Changing is held while one of her files is read, changed and written
	// back, and never across a model call.
	Changing sync.Mutex

	edits     atomic.Uint64
	unwatched atomic.Bool
	config    Cached[Config]
	grants    Cached[[]Grant]
	identity  Cached[Identity]
	noted     Cached[struct{}]
}

// Home returns the storage of the persona with that id. It opens nothing yet.
func (r Root) Home(id string) *Home { return r.homeAt(id, r.Personas().Sub(id)) }

func (r Root) homeAt(id string, base disk.Folder) *Home {
	h := &Home{
		ID: id, Root: r, Base: base,
		Files: base.Sub("home"), Workspace: base.Sub("workspace"), Cache: base.Sub("cache"),
		Secrets: r.secretsWith(base.Sub("secrets")),
	}
	h.Life = life.Open(h.Files.Path(LifeFile))
	h.Recall = recall.Open(h.Cache, h.Life)
	return h
}

// Furnish makes the folders that she needs and does not have.
func (h *Home) Furnish() error {
	return errors.Join(h.Files.Sub("meanings").Make(), h.Workspace.Make(), h.Cache.Make())
}

// Writable says why her home has no room for a turn, or takes no writing, if that is so.
func (h *Home) Writable() error {
	const turn = 256 << 10
	probe := disk.PartialName()
	if err := cmp.Or(h.Files.Write(probe, make([]byte, turn)), h.Files.Remove(probe)); err != nil {
		return err
	}
	return h.Life.Writable()
}

// Close closes her databases.
func (h *Home) Close() error { return errors.Join(h.Recall.Close(), h.Life.Close()) }

// Edited makes the next read of any of her files go to the disk.
func (h *Home) Edited() { h.edits.Add(1) }

// Write replaces a file of her home and keeps the version before in her record.
// The caller holds Changing.
func (h *Home) Write(name, text string) error {
	defer h.Edited()
	if before, err := h.Files.Read(name); err == nil && len(before) > 0 {
		if err := h.Life.Write(func(tx *life.Tx) error { return tx.KeepVersion(name, before) }); err != nil {
			return err
		}
	}
	return h.Files.Write(name, []byte(text))
}

// Cached holds something read from her home until the next edit.
type Cached[T any] struct {
	mu    sync.Mutex
	asOf  uint64
	value T
	err   error
}

// Get returns what load returned, calling it again only if her home was edited since.
func (c *Cached[T]) Get(h *Home, load func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := h.edits.Load() + 1; c.asOf != now || c.err != nil || h.unwatched.Load() {
		c.value, c.err = load()
		c.asOf = now
	}
	return c.value, c.err
}
