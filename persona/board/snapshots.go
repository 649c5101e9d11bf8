package board

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"eternego/home/disk"
	"eternego/home/prose"
	"eternego/home/sqlite"
)

const (
	snapshotsFolder = "snapshots"
	snapshotName    = "board-2006-01-02.db" // as a layout of time
	snapshotHour    = 3
	snapshotsKept   = 7
)

// ahead reports whether a time is from before the clock went back by more than a day. All that is dated since is newer.
func ahead(t time.Time) bool { return time.Until(t) > 24*time.Hour }

// nightly returns the step that takes a snapshot once a night, or as soon after a missed night as it can, if the board has changed.
func (b *Board) nightly() func() (time.Time, error) {
	var tonight time.Time
	return func() (time.Time, error) {
		now := time.Now()
		if now.Before(tonight) && !ahead(tonight.Add(-2*time.Hour)) {
			return tonight, nil
		}
		last := time.Date(now.Year(), now.Month(), now.Day(), snapshotHour, 0, 0, 0, now.Location())
		if last.After(now) {
			last = last.AddDate(0, 0, -1)
		}
		h, err := skim(b, System(), func(v *view) (head, error) { return v.head, nil })
		if err != nil || h.Changed.IsZero() {
			return time.Time{}, err
		}
		taken, err := b.Snapshots(System())
		stale := len(taken) == 0 || ahead(taken[0].Time) || taken[0].Time.Before(last) && taken[0].Time.Before(h.Changed)
		if err == nil && stale && (h.Created.Before(last) || ahead(h.Created)) {
			_, err = b.TakeSnapshot(System())
		}
		if tonight = last.AddDate(0, 0, 1); err != nil {
			tonight = now.Add(time.Hour) // a copy is too much work to try after every change
		}
		return tonight, err
	}
}

// Snapshots lists the nightly copies, newest first, even if the board is damaged.
func (b *Board) Snapshots(a Actor) ([]Snapshot, error) {
	if err := a.onlyPerson("use snapshots"); err != nil {
		return nil, err
	}
	entries, err := b.root.Sub(snapshotsFolder).List(".")
	all := []Snapshot{}
	for _, entry := range slices.Backward(entries) {
		_, foreign := time.Parse(snapshotName, entry.Name())
		if info, gone := entry.Info(); foreign == nil && gone == nil {
			all = append(all, Snapshot{entry.Name(), info.ModTime(), info.Size()})
		}
	}
	slices.SortFunc(all, func(a, b Snapshot) int {
		wrong := map[bool]int{true: 1}
		return cmp.Or(wrong[ahead(a.Time)]-wrong[ahead(b.Time)], strings.Compare(b.Name, a.Name))
	})
	return all, err
}

// TakeSnapshot makes today's now. Older ones are pruned only after it has been read back whole.
func (b *Board) TakeSnapshot(a Actor) (Snapshot, error) {
	b.copying.Lock()
	defer b.copying.Unlock()
	store, err := skim(b, a, func(v *view) (*sqlite.Store, error) {
		if err := a.onlyPerson("use snapshots"); err != nil || v.stored {
			return b.store, err
		}
		return nil, refuse(ErrConflict, "the board is empty, so there is nothing to copy; make a project first")
	})
	if err != nil {
		return Snapshot{}, err
	}
	folder, draft, now := b.root.Sub(snapshotsFolder), disk.PartialName(), time.Now()
	name := now.Format(snapshotName)
	for _, step := range []func() error{
		folder.Make, folder.Sweep,
		func() error { return store.Snapshot(folder.Path(draft)) },
		func() error { return soundCopy(folder.Path(draft)) },
		func() error { return copyFile(folder.Path(draft), folder, name) }, // SQLite does not sync its copy
		func() error { return os.Chtimes(folder.Path(name), now, now) },
	} {
		if err == nil {
			err = step()
		}
	}
	if err = cmp.Or(err, folder.Remove(draft)); err != nil {
		return Snapshot{}, err
	}
	all, err := b.Snapshots(a)
	var taken Snapshot
	for i, each := range all {
		if each.Name == name {
			taken = each
		} else if i >= snapshotsKept {
			err = cmp.Or(err, folder.Remove(each.Name))
		}
	}
	return taken, err
}

// soundCopy says why the file is no whole board, if it is not.
func soundCopy(path string) error {
	if err := sqlite.Verify(path); err != nil {
		return err
	}
	db := sqlite.Open(path)
	_, err := readWorld(db)
	return errors.Join(err, db.Close())
}

func copyFile(from string, to disk.Folder, name string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return to.Fill(name, func(file *os.File) error {
		_, err := io.Copy(file, source)
		return err
	})
}

// Recover moves board.db aside and goes back to a snapshot; "" is the newest sound one. Live runs are stopped.
// What is queued there may have been done since, or made hands off, so it waits for the person.
func (b *Board) Recover(a Actor, snapshot string) (Snapshot, error) {
	b.copying.Lock()
	defer b.copying.Unlock()
	all, err := b.Snapshots(a)
	if err != nil {
		return Snapshot{}, err
	}
	folder := b.root.Sub(snapshotsFolder)
	i := slices.IndexFunc(all, func(s Snapshot) bool {
		return (snapshot == "" || s.Name == snapshot || s.Name == "board-"+snapshot+".db") && soundCopy(folder.Path(s.Name)) == nil
	})
	if i < 0 && snapshot != "" {
		return Snapshot{}, refuse(ErrNotFound, "there is no sound snapshot called %q; `eternego board snapshots` lists them", prose.Clip(snapshot, maxName))
	} else if i < 0 {
		return Snapshot{}, refuse(ErrNotFound, "there is no sound snapshot in %s; to start anew or import an export, stop eternego and move %s away", folder, b.root.Path(fileName))
	}
	const ready = fileName + ".recovered"
	if err = copyFile(folder.Path(all[i].Name), b.root, ready); err == nil {
		err = b.replaceFile(ready)
	}
	b.changed.Ring()
	b.toTell.Ring()
	b.publish(Stir{})
	return all[i], err
}

// replaceFile makes another file in the root board.db, and keeps the present one beside it.
func (b *Board) replaceFile(with string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.world != nil {
		for _, run := range b.world.live {
			run.stop("The board went back to a snapshot.")
		}
	}
	_ = b.store.Close() // it may well be damaged
	b.store, b.world = openStore(b.store.Path), nil
	aside := fileName + ".aside-" + time.Now().Format("20060102-150405.000")
	for _, ending := range []string{"", "-wal", "-shm"} {
		if err := b.root.Move(fileName+ending, aside+ending); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := b.root.Move(with, fileName); err != nil {
		return err
	}
	if err := b.load(); err != nil {
		return err
	}
	if err := b.loadTodos(); err != nil {
		return err
	}
	v, _ := b.viewFor(System()) // which is never refused
	_, err := b.transact(v, (*change).holdQueued)
	return err
}

// holdQueued switches auto-run off wherever something would start, and drops every run request.
func (c *change) holdQueued() error {
	outlooks := c.outlooks()
	for _, p := range c.projects {
		if slices.ContainsFunc(p.Lanes, func(l Lane) bool { return outlooks[l.ID].Queued > 0 }) {
			c.editProject(p)
			p.AutoRun = false
		}
	}
	c.dropRequests(0, "The board went back to a snapshot.")
	return nil
}
