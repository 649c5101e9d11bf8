// Package board is lanes of todos that personas work. Every operation takes an Actor and
// enforces what that actor may see and do. A Board is safe for concurrent use.
//
// One process owns board.db, so all that the rules need is held in memory, as a world, from
// the first use that needs a todo. Long texts, threads, history and runs are read from the file when asked for.
package board

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"eternego/home/bell"
	"eternego/home/disk"
	"eternego/home/sqlite"
)

// Board is the installation's board.
type Board struct {
	// Log hears of the faults that no caller does. Set it before Serve.
	Log *slog.Logger

	root disk.Folder
	crew Crew

	mu    sync.Mutex
	store *sqlite.Store
	world *world // nil until the first use

	copying sync.Mutex // held while a snapshot is taken or put back; before mu
	holds   sync.Map   // persona id → Later
	watches sync.Map   // *func(Stir) → nothing

	changed, toTell, toCopy bell.Bell
	crewChanged             atomic.Bool
}

// Open returns the board in root, and touches nothing yet. The caller owns the root.
func Open(root disk.Folder, crew Crew) *Board {
	return &Board{
		Log: slog.New(slog.DiscardHandler), root: root, crew: crew, store: openStore(root.Path(fileName)),
		changed: bell.New(), toTell: bell.New(), toCopy: bell.New(),
	}
}

// Close closes the file. Serve has returned.
func (b *Board) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.store.Close()
}

// Wake says that a persona came, went or changed status. It takes no lock and never waits.
func (b *Board) Wake() {
	b.crewChanged.Store(true)
	b.changed.Ring()
}

// KeepTime says that the machine has slept or its clock was set, since timers count neither. It never waits.
func (b *Board) KeepTime() {
	b.holds.Clear() // whoever still cannot work is held again, at no cost to a todo
	b.Wake()
	b.toCopy.Ring()
}

// Verify reads the whole file, if there is one, and says what is wrong with it.
func (b *Board) Verify() (stored bool, err error) {
	store, err := read(b, System(), func(v *view) (*sqlite.Store, error) {
		stored = v.stored
		return b.store, nil
	})
	if err != nil || !stored {
		return err != nil, err
	}
	return true, store.Verify()
}

// Resume lets a persona whose run ended with Later work again now, as when her budget is lifted. It never waits.
func (b *Board) Resume(persona string) {
	b.holds.Delete(persona)
	b.Wake()
}

// Subscribe has tell called after each change, for the person's pages. tell must not wait.
func (b *Board) Subscribe(tell func(Stir)) (cancel func()) {
	b.watches.Store(&tell, nil)
	return func() { b.watches.Delete(&tell) }
}

func (b *Board) publish(stirs ...Stir) {
	for tell := range b.watches.Range {
		for _, stir := range stirs {
			(*tell.(*func(Stir)))(stir)
		}
	}
}

// member is Crew.Member, and knows who is being held back.
func (b *Board) member(idOrName string) (Member, bool) {
	m, ok := b.crew.Member(idOrName)
	if held, is := b.holds.Load(m.ID); is && m.Unable == "" {
		if later := held.(Later); time.Now().Before(later.Until) {
			m.Unable, m.Until = later.Reason, later.Until
		}
	}
	return m, ok
}

// read answers from the board as the actor sees it.
func read[T any](b *Board, a Actor, answer func(*view) (T, error)) (T, error) {
	return skim(b, a, func(v *view) (none T, err error) {
		if err := b.loadTodos(); err != nil {
			return none, err
		}
		return answer(v)
	})
}

// skim is read for an answer that changes nothing and needs no todo, so that a large board costs nothing until it is used.
func skim[T any](b *Board, a Actor, answer func(*view) (T, error)) (none T, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.load(); err != nil {
		return none, err
	}
	v, err := b.viewFor(a)
	if err != nil {
		return none, err
	}
	result, err := answer(v)
	return result, b.store.Explain(err)
}

// write does all of an operation or none of it.
func write[T any](b *Board, a Actor, operation func(*change) (T, error)) (T, error) {
	var stirs []Stir
	result, err := read(b, a, func(v *view) (result T, err error) {
		stirs, err = b.transact(v, func(c *change) (err error) {
			result, err = operation(c)
			return err
		})
		return result, err
	})
	if err != nil {
		return *new(T), err
	}
	b.publish(stirs...)
	return result, nil
}

// do is write for an operation with no answer.
func (b *Board) do(a Actor, operation func(*change) error) error {
	_, err := write(b, a, func(c *change) (struct{}, error) { return struct{}{}, operation(c) })
	return err
}
