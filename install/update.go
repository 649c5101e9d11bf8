package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"eternego/home"
	"eternego/home/disk"
)

const (
	updateFile  = "update.json"
	updateDraft = ".eternego-update"
)

// What came of looking for a release.
const (
	Current   = "current"
	Available = "available"
	Updated   = "updated"
	Failed    = "failed"
)

// Outcome is update.json: what came of the last update.
type Outcome struct {
	Time    time.Time `json:"time,omitzero"`
	State   string    `json:"state,omitempty"`
	Had     string    `json:"had,omitempty"`
	Offered string    `json:"offered,omitempty"`
	Cause   string    `json:"cause,omitempty"`
	Broken  string    `json:"broken,omitempty"` // a version that did not come up, which the schedule passes over
}

// LastUpdate returns the zero Outcome if there has been none.
func LastUpdate(root home.Root) (last Outcome) {
	_ = root.ReadJSON(updateFile, &last) // one that cannot be read is written anew
	return last
}

// Daemon is what an update does to the daemon of its root.
type Daemon interface {
	// Stop returns once there is none.
	Stop(context.Context) error
	// Start has program run it as it ran before, and fails unless it comes up and stays up.
	Start(ctx context.Context, program string) error
}

// Update replaces Program with the release at its root's source.
type Update struct {
	Root             home.Root
	Program, Version string
	Scheduled        bool
	Progress         Progress
	// Rehearse fails unless program comes up as a daemon on a root of its own.
	Rehearse func(ctx context.Context, program string) error
	// Running returns the daemon, or nil if none runs.
	Running func(context.Context) Daemon
}

func (u *Update) look(ctx context.Context) (source, offer, error) {
	settings, err := u.Root.Settings()
	if err != nil {
		return source{}, offer{}, err
	}
	from, err := sourceOf(settings.Update)
	if err != nil {
		return from, offer{}, err
	}
	found, err := from.offer(ctx)
	return from, found, err
}

// Check says whether there is a newer release, and changes nothing.
func (u *Update) Check(ctx context.Context) (Outcome, error) {
	_, found, err := u.look(ctx)
	out := Outcome{Time: time.Now(), State: Current, Had: u.Version, Offered: found.version}
	if newer(found.version, u.Version) {
		out.State = Available
	}
	return out, err
}

// Run takes a newer release. If it fails, the program and the daemon are as they were.
func (u *Update) Run(ctx context.Context) (out Outcome, err error) {
	lock := flock.New(u.Root.Path("update.lock"))
	if got, err := lock.TryLock(); !got {
		return out, errors.Join(err, errors.New("another update is under way; `eternego update status` says what came of it"))
	}
	defer lock.Unlock() //nolint:errcheck // it ends with the process
	out = Outcome{Time: time.Now(), State: Current, Had: u.Version, Broken: LastUpdate(u.Root).Broken}
	from, found, err := u.look(ctx)
	switch out.Offered = found.version; {
	case errors.Is(err, ErrNoSource):
		return out, err
	case err != nil || !newer(found.version, u.Version):
	case u.Scheduled && found.version == out.Broken:
		err = fmt.Errorf("%s did not come up when it was tried; `eternego update` tries it again", found.version)
	default:
		out.State, err = Updated, u.take(ctx, from, found)
	}
	if errors.Is(err, errNotUp) {
		out.Broken = found.version
	}
	if err != nil {
		out.State, out.Cause = Failed, err.Error()
	}
	return out, errors.Join(err, u.Root.WriteJSON(updateFile, out))
}

var errNotUp = errors.New("did not come up")

func (u *Update) take(ctx context.Context, from source, found offer) error {
	folder := disk.Folder(filepath.Dir(u.Program))
	draft := folder.Sub(updateDraft, disk.PartialName()) // beside the program, so that a rename reaches it
	if err := draft.Make(); err != nil {
		return fmt.Errorf("%s cannot be written to (%w); update eternego as it was installed, or move it to a folder of your own", folder, err)
	}
	defer folder.Remove(updateDraft) //nolint:errcheck // Windows keeps a program that runs; the next update removes it
	unpacked, err := from.take(ctx, found.parcel, draft, u.Progress)
	if err != nil {
		return err
	}
	fresh, old := unpacked.Path(found.folder, programName(serviceName)), draft.Path("old")
	u.Progress("trying "+found.version, 0, 0)
	if err = u.rehearse(ctx, fresh, found.version); err == nil && u.Scheduled {
		awaitLeave()
	}
	if ctx.Err() != nil { // which is no fault of the release
		return fmt.Errorf("it was interrupted, so %s stays; `eternego update` tries again", u.Version)
	} else if err != nil {
		return fmt.Errorf("%s %w on this machine (%w), so %s stays; report that to its publisher", found.version, errNotUp, err, u.Version)
	}
	ctx = context.WithoutCancel(ctx) // from here it ends with one version or the other running
	daemon, began := u.Running(ctx), time.Now()
	if err := swap(u.Program, fresh, old); err != nil {
		return err
	}
	if daemon != nil {
		u.Progress("restarting", 0, 0)
		if err := daemon.Stop(ctx); err != nil {
			return errors.Join(err, swap(u.Program, old, fresh))
		}
		if cause := daemon.Start(ctx, u.Program); cause != nil {
			u.Progress("going back to "+u.Version, 0, 0)
			err := errors.Join(daemon.Stop(ctx), swap(u.Program, old, fresh), u.Root.UndoUpgrades(ctx, began), daemon.Start(ctx, u.Program))
			return errors.Join(fmt.Errorf("%s %w (%w), so %s is back; report that to its publisher", found.version, errNotUp, cause, u.Version), err)
		}
	}
	companion := programName(serviceName + "-desktop")
	if err := swap(folder.Path(companion), unpacked.Path(found.folder, companion), draft.Path(companion)); err != nil && !errors.Is(err, os.ErrNotExist) {
		u.Progress(fmt.Sprintf("leaving %s as it is (%v)", companion, err), 0, 0)
	}
	return nil
}

func (u *Update) rehearse(ctx context.Context, program, version string) error {
	asking, done := context.WithTimeout(ctx, time.Minute)
	defer done()
	said, err := exec.CommandContext(asking, program, "version").Output()
	if is := strings.TrimSpace(string(said)); err == nil && is != serviceName+" "+version {
		err = fmt.Errorf("it calls itself %.80q", is)
	}
	if err != nil {
		return err
	}
	return u.Rehearse(ctx, program)
}

func programName(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// swap gives fresh the name and the mode of program, which it keeps as aside.
func swap(program, fresh, aside string) error {
	info, err := os.Stat(program)
	if err == nil {
		err = os.Chmod(fresh, info.Mode())
	}
	if err != nil {
		return err
	}
	// With a link there is a program at every moment. Windows lets one that runs be renamed, and not replaced.
	if runtime.GOOS == "windows" || os.Link(program, aside) != nil {
		if err := os.Rename(program, aside); err != nil {
			return err
		}
	}
	if err := os.Rename(fresh, program); err != nil {
		return errors.Join(err, os.Rename(aside, program))
	}
	return nil
}
