package install

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"time"

	"eternego/home"
	"eternego/persona"
)

// patience is how long an update that is due waits for everyone to be at rest.
const patience = 6 * time.Hour

// KeepUpdated starts an update whenever the person's schedule has one due, until ctx ends.
func KeepUpdated(ctx context.Context, root home.Root, log *slog.Logger, busy func() bool) {
	keepUpdated(ctx, root, busy, func(awaitRest func()) {
		before := LastUpdate(root)
		err := updateApart(root, awaitRest)
		if err == nil {
			return
		}
		last := LastUpdate(root)
		if last.Time.Equal(before.Time) { // it did not get as far as saying why
			last = Outcome{Time: time.Now(), State: Failed, Cause: fmt.Sprintf("it could not be run (%v); run `eternego update` yourself", err), Broken: last.Broken}
			_ = root.WriteJSON(updateFile, last) // the log has it too
		}
		log.Warn("the scheduled update failed", "cause", last.Cause)
	})
}

// keepUpdated looks at the clock each minute, since a timer does not count the time that the machine sleeps.
func keepUpdated(ctx context.Context, root home.Root, busy func() bool, update func(awaitRest func())) {
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	var tried time.Time // an update that cannot write down its outcome is not tried every minute
	for waited := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		settings, _ := root.Settings() // a broken file names no source
		from, err := sourceOf(settings.Update)
		if err != nil || from.every == 0 {
			continue
		}
		last := LastUpdate(root)
		if last.State == Failed && last.Offered == "" { // a machine that has just woken has no network yet
			from.every = time.Hour
		}
		switch {
		case time.Since(tried).Abs() < from.every || time.Since(last.Time).Abs() < from.every:
		case waited < patience && busy():
			waited += time.Minute
		default:
			tried = time.Now().Round(0)
			update(func() { // work may have begun during the download
				for ; waited < patience && busy(); waited += time.Second {
					time.Sleep(time.Second)
				}
			})
			waited = 0
		}
	}
}

// updateApart runs the update in a process that outlives this daemon, since it must see the next one come up.
func updateApart(root home.Root, awaitRest func()) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	words := []string{self, "update", "--scheduled", "--root", string(root.Folder)}
	if s, err := NewService(root); err == nil && s.State() == Running {
		if _, is := s.manager.(systemd); is { // it ends every process of a service that stops
			words = append([]string{"systemd-run", "--user", "--scope", "--collect", "--quiet", "--"}, words...)
		}
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env, cmd.SysProcAttr = append(cmd.Environ(), "ETERNEGO_URL="), detached()
	return runAtRest(cmd, awaitRest)
}

// readyLine is what a scheduled update prints once only the restart is left. It goes on when its input ends.
const readyLine = "waiting for everyone to be at rest"

// awaitLeave is the update's side of that.
func awaitLeave() {
	_, _ = fmt.Fprintln(os.Stdout, readyLine) // a daemon that has gone needs no telling
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// runAtRest is the daemon's.
func runAtRest(update *exec.Cmd, awaitRest func()) error {
	leave, unwritable := update.StdinPipe()
	said, unreadable := update.StdoutPipe()
	if err := cmp.Or(unwritable, unreadable); err != nil {
		return err
	}
	if err := update.Start(); err != nil {
		return err
	}
	if line, _ := bufio.NewReader(said).ReadString('\n'); line == readyLine+"\n" {
		awaitRest()
	}
	_ = leave.Close() // nothing was written
	return update.Wait()
}

func examineUpdates(root home.Root) []persona.Finding {
	settings, _ := root.Settings() // a broken file has a finding of its own
	from, err := sourceOf(settings.Update)
	if errors.Is(err, ErrNoSource) {
		return nil
	}
	if last := LastUpdate(root); err == nil && last.State == Failed {
		return []persona.Finding{persona.Found("update", persona.Noted, "the last one failed: "+last.Cause)}
	}
	return []persona.Finding{persona.Judged("update", err, "releases come from "+from.url)}
}
