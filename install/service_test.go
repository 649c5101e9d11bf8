package install

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/home"
	"eternego/persona"
	"eternego/persona/personatest"
)

func TestADaemonThatCannotStartIsTriedLessAndLessOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		night, done := context.WithTimeout(t.Context(), 8*time.Hour)
		defer done()
		root, err := home.OpenRoot(t.TempDir())
		personatest.Must(t, err)
		tries := 0
		Persist(night, root, func() error { tries++; return errors.New("the port is taken") })
		if tries < 90 || tries > 110 {
			t.Errorf("it was tried %d times in a night", tries)
		}
		tries = 0
		if Persist(t.Context(), root, func() error { tries++; return nil }); tries != 1 {
			t.Errorf("after a clean stop it ran %d times", tries)
		}
	})
}

func TestADaemonThatCrashesIsStartedLessAndLessOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root, err := home.OpenRoot(t.TempDir())
		personatest.Must(t, err)
		process := func(lasting time.Duration) (waited time.Duration) { // as the system starts one after each crash
			defer func() { _ = recover() }()
			began := time.Now()
			Persist(t.Context(), root, func() error {
				waited = time.Since(began)
				time.Sleep(lasting)
				panic("out of cheese")
			})
			return waited
		}
		starts := 0
		for began := time.Now(); time.Since(began) < 8*time.Hour; time.Sleep(2 * time.Second) {
			process(0)
			starts++
		}
		if starts < 90 || starts > 110 {
			t.Errorf("it was started %d times in a night", starts)
		}
		if process(time.Hour); process(0) != 0 {
			t.Error("after a good hour, a crash was waited out")
		}
		stopped, stop := context.WithCancel(t.Context())
		stop()
		if Persist(stopped, root, nil); process(0) != 0 {
			t.Error("a start by hand was held back")
		}
	})
}

// standIns are the only programs that a manager finds. Each refuses what the real one does, and keeps its state in files.
var standIns = map[string]string{
	"launchctl": `case $1 in
enable) ;;
print-disabled) echo '"com.apple.ftpd" => disabled' ;;
bootstrap) [ -e "$3" ] && [ ! -s "$HOME/on" ] || { echo "Bootstrap failed: 5: Input/output error" >&2; exit 5; }; echo 1 >"$HOME/on" ;;
bootout) [ -s "$HOME/on" ] || { echo "Boot-out failed: 3: No such process" >&2; exit 3; }; : >"$HOME/on" ;;
print) [ -s "$HOME/on" ] && echo "	state = running" ;;
*) exit 64 ;;
esac`,
	"schtasks": `[ "$1" = /Create ] || [ -s "$HOME/task" ] || { echo "ERROR: The system cannot find the file specified." >&2; exit 1; }
case $1 in
/Create) [ -s "$4" ] && echo Ready >"$HOME/task" ;;
/Run) echo Running >"$HOME/task" ;;
/End) echo Ready >"$HOME/task" ;;
/Delete) : >"$HOME/task" ;;
esac`,
	"powershell": `read state <"$HOME/task" && echo $state`,
}

func TestTheAgentAndTheTask(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	user, programs := t.TempDir(), t.TempDir()
	for name, script := range standIns {
		personatest.Must(t, os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\n"+script), 0o700))
	}
	self, _ := os.Executable()
	link := filepath.Join(programs, "eternego")
	personatest.Must(t, os.Symlink(self, link))
	t.Setenv("HOME", user)
	t.Setenv("PATH", programs)
	t.Setenv("HTTPS_PROXY", "http://me:hunter2@proxy.example")
	root, err := home.OpenRoot(filepath.Join(user, "R&D <1>"))
	personatest.Must(t, err)
	for m, holds := range map[manager][]string{
		launchd{user}:   {link, string(root.Folder), programs, "SuccessfulExit"},
		logonTask{user}: {`--headless "` + link + `" service run --watch --root "` + string(root.Folder) + `"`},
	} {
		s := &Service{root, m}
		for _, step := range []struct {
			do    func() error
			state string
		}{{s.Uninstall, NotInstalled}, {s.Install, Stopped}, {s.Start, Running}, {s.Install, Stopped}, {s.Stop, Stopped}, {s.Start, Running}} {
			if err := step.do(); err != nil || s.State() != step.state {
				t.Fatalf("%T is %s and not %s: %v", m, s.State(), step.state, err)
			}
		}
		text, _ := s.definition()
		values := xmlValues(t, text)
		if slices.ContainsFunc(holds, func(value string) bool { return !slices.Contains(values, value) }) || strings.Contains(text, "hunter2") {
			t.Errorf("%T is defined as %s", m, text)
		}
		if found := s.examine(false); len(found) != 1 || found[0].Verdict != persona.Fine {
			t.Errorf("of %T the doctor says %v", m, found)
		}
		if err := s.Uninstall(); err != nil || s.State() != NotInstalled || m.running() {
			t.Errorf("%T is still there: %v", m, err)
		}
	}
}

func xmlValues(t *testing.T, text string) (values []string) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return values
		}
		personatest.Must(t, err)
		if value, ok := token.(xml.CharData); ok {
			values = append(values, string(value))
		}
	}
}

func TestLittleDiskSpace(t *testing.T) {
	for free, verdict := range map[uint64]string{0: persona.Wrong, 500e6: persona.Noted, 5e9: persona.Fine} {
		if found := examineDisk(free, nil); found.Verdict != verdict || (found.Cure == "") != (verdict == persona.Fine) {
			t.Errorf("with %d bytes free: %v", free, found)
		}
	}
}
