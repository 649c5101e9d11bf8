package dashboards

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"eternego/home/disk"
	"eternego/home/sqlite"
)

// Dashboards are in no diary, so their file has a copy beside it.
const (
	copyFile  = file + ".copy"
	copyAfter = 10 * time.Minute
)

// restore puts the copy in the place of a file that is gone.
func (k *Keeper) restore() {
	if _, err := os.Lstat(k.store.Path); !errors.Is(err, fs.ErrNotExist) {
		return
	}
	source, err := os.Open(k.root.Path(copyFile))
	if err != nil {
		return
	}
	defer source.Close()
	// The log of the file that was moved away would be played into this one.
	err = errors.Join(k.root.Remove(file+"-wal"), k.root.Remove(file+"-shm"), k.root.Fill(file, func(restored *os.File) error {
		_, err := restored.ReadFrom(source)
		return err
	}))
	k.log.Warn("dashboards.db was gone, so it is taken from its copy", "failure", err)
}

// damaged gives the error of a read its cure, if it is the file's fault.
func (k *Keeper) damaged(err error) error {
	if sqlite.Damaged(err) && k.store.Check() == nil {
		return k.store.Unusable(err)
	}
	return err
}

// copySoon is called with mu held, after a change.
func (k *Keeper) copySoon() {
	if k.copying == nil && k.ctx.Err() == nil {
		k.copying = time.AfterFunc(copyAfter, k.copyIfDue)
	}
}

func (k *Keeper) copyIfDue() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.copying == nil {
		return
	}
	k.copying.Stop()
	k.copying = nil
	if err := k.copyNow(); err != nil {
		k.log.Warn("the dashboards were not copied", "cause", err)
	}
}

// copyNow leaves the copy that there was unless every row could be read.
func (k *Keeper) copyNow() error {
	draft := disk.PartialName()
	err := k.store.Snapshot(k.root.Path(draft))
	if err == nil {
		err = k.root.Move(draft, copyFile)
	}
	return errors.Join(err, k.root.Remove(draft))
}
