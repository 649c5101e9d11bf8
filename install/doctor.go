package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"eternego/cycle/sandbox"
	"eternego/home"
	"eternego/persona"
)

// Examine checks what belongs to the installation and to no persona. It needs no daemon, and does not own the root.
func Examine(ctx context.Context, root home.Root, fix bool) []persona.Finding {
	folders := examineFolders(root, fix) // first, since its cure may let the rest be read
	_, broken := root.Settings()
	return slices.Concat(folders, []persona.Finding{
		examineDisk(freeSpace(string(root.Folder))),
		persona.Judged("settings", errors.Join(broken, root.Sources.Mistake()), "settings.json and .env can be used"),
		examineSandbox(ctx),
	}, examineService(root, fix), examineUpdates(root))
}

func examineDisk(free uint64, err error) persona.Finding {
	const tooLittle, little = 100e6, 1e9
	left := humanize.Bytes(free) + " are free"
	switch {
	case err != nil:
		return persona.Found("disk", persona.Noted, fmt.Sprintf("the free space is not known (%v)", err))
	case free < tooLittle:
		return persona.Found("disk", persona.Wrong, "only "+left+", and on a full disk she can store no message; free some space")
	case free < little:
		return persona.Found("disk", persona.Noted, "only "+left+"; free some space before her diary needs it")
	}
	return persona.Judged("disk", nil, left)
}

// examineSandbox runs a command in it, since a container can offer what it then forbids.
func examineSandbox(ctx context.Context) persona.Finding {
	if !sandbox.Available() {
		return persona.Found("sandbox", persona.Noted, "this system has no sandbox, so she asks before she runs a command; for one, use macOS, or Linux 6.2 or later with Landlock")
	}
	dir, err := os.MkdirTemp("", "eternego-doctor")
	if err == nil {
		defer os.RemoveAll(dir) //nolint:errcheck // it is in the system's temporary folder
		var status int
		status, err = sandbox.Run(ctx, sandbox.Policy{Dir: dir, Scratch: dir, Read: sandbox.Programs(), Write: []string{dir}}, "exit 0", io.Discard)
		if err == nil && status != 0 {
			err = fmt.Errorf("exit status %d", status)
		}
	}
	if err != nil {
		err = fmt.Errorf("no command runs in the sandbox (%w); see that the temporary folder is writable, and that a container allows Landlock and seccomp", err)
	}
	return persona.Judged("sandbox", err, "her commands run confined")
}

func examineService(root home.Root, fix bool) []persona.Finding {
	s, err := NewService(root)
	if err == nil {
		err = s.installed()
	}
	if err != nil {
		return []persona.Finding{persona.Found("service", persona.Noted, err.Error())}
	}
	return s.examine(fix)
}

// examine never starts or stops the service, and never points one that works at another program.
func (s *Service) examine(fix bool) (all []persona.Finding) {
	j, stale := job{Root: string(s.root.Folder)}, ""
	_ = s.root.ReadJSON(jobFile, &j) // without it the definition is an earlier release's
	_, gone := os.Stat(j.Program)
	switch text, _ := s.definition(); {
	case j.Program != "" && gone != nil:
		stale = "the service runs " + j.Program + ", which is gone"
	case j.Program == "" || text != s.manager.define(j):
		stale = s.manager.file() + " is not as this release writes it"
	case !s.manager.enabled():
		stale = "the service is disabled, and does not start by itself"
	}
	if stale != "" {
		all = append(all, persona.Curable("service", stale+"; run `eternego service install`", fix, func() error {
			present, err := s.presentJob()
			if err != nil {
				return err
			}
			if j.Program == "" {
				j = present
			} else if gone != nil {
				j.Program = present.Program
			}
			return s.define(j)
		}))
	}
	if s.manager.running() {
		all = append(all, persona.Judged("service", nil, "it is running"))
	} else {
		all = append(all, persona.Found("service", persona.Wrong, "it is installed and stopped; start it with `eternego service start`"))
	}
	if _, inherits := s.manager.(logonTask); !inherits && j.Program != "" {
		has := filepath.SplitList(j.Env["PATH"])
		if lacks := slices.DeleteFunc(programFolders(), func(folder string) bool { return slices.Contains(has, folder) }); len(lacks) > 0 {
			all = append(all, persona.Found("service", persona.Noted, "she does not find the programs in "+strings.Join(lacks, ", ")+"; if she should, run `eternego service install` again"))
		}
	}
	if units, ok := s.manager.(systemd); ok {
		found := persona.Judged("linger", nil, "the service runs from boot, and after you log out")
		if err := units.linger(false); err != nil {
			found = persona.Curable("linger", err.Error(), fix, func() error {
				if units.linger(true) != nil {
					return errors.New("it takes an administrator")
				}
				return nil
			})
		}
		all = append(all, found)
	}
	return all
}
