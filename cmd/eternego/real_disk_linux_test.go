//go:build real

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"eternego/home"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	fake "eternego/persona/channels/channelstest"
	"eternego/persona/personatest"
)

// apart reports whether the test runs in namespaces of its own, as that user. If it does not, it is run again there.
// Root can mount a disk that nobody else sees, and anyone else is held to a folder's mode.
func apart(t *testing.T, user int) bool {
	if os.Getenv("TEST_APART") == t.Name() {
		return true
	}
	t.Parallel()
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	again.Env = append(os.Environ(), "TEST_APART="+t.Name())
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getegid(), Size: 1}},
	}
	if out, err := again.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

const smallDisk = 32 << 20

// cramped is a rig on a small disk of its own.
type cramped struct{ *rig }

func newCramped(t *testing.T) cramped {
	folder := t.TempDir()
	personatest.Must(t, syscall.Mount("tmpfs", folder, "tmpfs", 0, fmt.Sprint("size=", smallDisk)))
	t.Cleanup(func() { _ = syscall.Unmount(folder, syscall.MNT_DETACH) })
	r := cramped{rigIn(t, folder)}
	r.work()
	r.check()
	return r
}

// fill leaves that many bytes free.
func (r cramped) fill(left int64) {
	ballast := r.workspace().Path("ballast")
	if err := os.WriteFile(ballast, make([]byte, smallDisk), 0o600); !errors.Is(err, syscall.ENOSPC) {
		r.t.Errorf("the disk did not fill: %v", err)
	} else if info, err := os.Stat(ballast); err == nil {
		_ = os.Truncate(ballast, info.Size()-left)
	}
}

func (r cramped) free() { r.must(r.workspace().Remove("ballast")) }

// fillAt has the disk fill while her Mind answers the first request of a kind.
func (r cramped) fillAt(is func(model.Heard) bool) {
	var once sync.Once
	r.mind.Follow(func(h model.Heard) model.Answer {
		if is(h) {
			once.Do(func() { r.fill(0) })
		}
		return colleague(h)
	})
}

// outlast waits until she is sick of the disk, and has her try again in vain. Then it makes room, and does not wake her.
func (r cramped) outlast() {
	r.await("her sickness", func() bool { return r.status().Status == home.Sick })
	if cause := r.status().Cause; !strings.Contains(cause, "disk") || strings.Contains(cause, "restore") {
		r.t.Errorf("she is sick of: %s", cause)
	}
	r.mind.Forget()
	if time.Sleep(6 * time.Second); len(r.mind.Heard()) > 0 {
		r.t.Error("a model was paid for an answer that could not be stored")
	}
	r.free()
	r.await("her recovery", func() bool { return r.status().Status == home.Active })
}

func (r cramped) awaitAnswer() {
	r.await("her answer", func() bool { return strings.Contains(r.said()[life.Assistant], jobName(r.acknowledged)) })
}

func (r cramped) awaitDiary(before time.Time) {
	r.await("her diary", func() bool { her := r.status(); return her.LastDiary.After(before) && len(her.Problems) == 0 })
}

func TestRealFullDisk(t *testing.T) {
	for name, story := range map[string]func(cramped){
		"message": func(r cramped) {
			chat := fake.Telegram()
			r.t.Cleanup(func() { r.kill(); chat.Close() })
			r.pair("telegram", chat)
			r.fill(0)
			r.wantIn(r.send(), "the disk is full", "free some space")
			awaitChat(r.t, chat, "the disk is full")
			r.acknowledged++
			chat.Say(fake.Said{Account: "olga", Text: "please " + jobName(r.acknowledged)})
			r.outlast()
			awaitChat(r.t, chat, jobName(r.acknowledged))
		},
		"answer": func(r cramped) {
			r.fillAt(func(model.Heard) bool { return true })
			r.must(r.send())
			r.outlast()
			r.awaitAnswer()
		},
		"large answer": func(r cramped) {
			r.mind.Follow(func(model.Heard) model.Answer { return model.Say(strings.Repeat("la ", 1<<20)) })
			r.mind.Forget()
			r.fill(1 << 20)
			r.must(r.send())
			time.Sleep(30 * time.Second)
			if calls := len(r.mind.Heard()); calls > 4 { // after 0, 5, 15 and 35 seconds
				r.t.Errorf("her Mind was paid %d times for what does not fit", calls)
			}
			r.mind.Follow(worker)
			r.free()
			r.awaitAnswer()
			if told := strings.Count(r.said()[life.Assistant], "I cannot think"); told > 1 {
				r.t.Errorf("she has told of it %d times", told)
			}
		},
		"tool": func(r cramped) {
			r.mind.Follow(func(h model.Heard) model.Answer {
				if answer := worker(h); answer.Calls == nil {
					return answer
				}
				return model.Call("shell", model.Args("command", fmt.Sprintf("echo '%s' >> effects; head -c %d /dev/zero > ballast", jobName(2), smallDisk)))
			})
			r.must(r.send())
			r.outlast()
			r.awaitAnswer()
			r.mind.Follow(worker)
		},
		"night": func(r cramped) {
			r.work()
			before := r.status().LastDiary
			r.fillAt(model.Heard.Consolidating)
			r.wantIn(r.try(ada("/sleep"), nil), "disk")
			r.outlast()
			r.awaitDiary(before)
			known, _ := r.home().ReadText("person.md")
			r.wantIn(known, jobName(2))
		},
		"diary": func(r cramped) {
			for i := range 40 {
				r.weigh(fmt.Sprint(i))
			}
			before := r.status().LastDiary
			r.fill(2 << 20)
			r.wantIn(r.try(ada("/sleep"), nil), "her diary was not written", "earlier entries are whole")
			r.wantIn(r.said()[life.Assistant], "Something went wrong in my night")
			r.checkDiary()
			r.free()
			r.awaitDiary(before)
		},
		"restore": func(r cramped) {
			r.fill(64 << 10)
			r.wantIn(r.restore(r.glob(r.diary().Path("*.age"))), "space")
			r.free()
		},
		"board": func(r cramped) {
			r.staff()
			r.must(r.file())
			r.checkBoard()
			r.fill(0)
			r.wantIn(r.file(), "the disk is full", "board.db")
			r.free()
			r.fillAt(func(model.Heard) bool { return true })
			r.must(r.file())
			r.outlast()
			r.checkBoard()
		},
		"start": func(r cramped) {
			r.fillAt(func(model.Heard) bool { return true })
			r.must(r.send())
			r.await("her sickness", func() bool { return r.status().Status == home.Sick })
			r.kill()
			r.must(r.root.Remove("daemon.json"))
			r.fill(0)
			said, _ := daemonCommand(r.t, r.root, "127.0.0.1:0").CombinedOutput()
			r.wantIn(string(said), "the disk is full", "free some space")
			r.fill(16 << 10) // enough for the daemon, and not for her record
			r.start()
			r.outlast()
			r.awaitAnswer()
		},
	} {
		t.Run(name, func(t *testing.T) {
			if apart(t, 0) {
				r := newCramped(t)
				story(r)
				r.work()
				r.check()
			}
		})
	}
}

func TestRealReadOnlyFolder(t *testing.T) {
	if !apart(t, 1000) {
		return
	}
	r := newRig(t)
	allow := func(folder string, write fs.FileMode) {
		r.must(filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return os.Chmod(path, map[bool]fs.FileMode{true: 0o500, false: 0o400}[entry.IsDir()]|write)
		}))
	}
	defer allow(string(r.root.Folder), 0o200)
	r.work()
	r.check()

	r.stop()
	allow(string(r.root.Personas()), 0)
	r.start()
	err := r.send()
	r.wantIn(err, "cannot write to its folder", "writable")
	if cause := r.status().Cause; !strings.Contains(cause, "cannot write") || strings.Contains(fmt.Sprint(err, cause, r.wrong()), "restore") {
		t.Errorf("she is sick of %q, and the doctor finds: %s", cause, r.wrong())
	}
	allow(string(r.root.Personas()), 0o200)
	r.await("her recovery", func() bool { return r.status().Status == home.Active })
	r.work()

	// Her secrets take a new key, and her home does not take the URL that goes with it.
	r.post(ada("/update"), api.Update{Models: api.Models{Thinking: &api.Model{APIKey: "the-old-key"}}, NoCheck: true}, nil)
	other := model.New(worker).Serve()
	defer other.Close()
	r.must(os.Chmod(string(r.home()), 0o500))
	r.wantIn(r.try(ada("/update"), api.Update{Models: api.Models{Thinking: &api.Model{URL: other.URL, APIKey: "the-new-key"}}, NoCheck: true}), "cannot write")
	key, _ := r.home().Sub("..", "secrets").ReadText(home.KeyName(home.Thinking))
	r.wantIn(key+r.status().Thinking.URL, "the-old-key", r.mindURL)
	r.must(os.Chmod(string(r.home()), 0o700))

	allow(string(r.diary()), 0)
	before := r.status().LastDiary
	r.wantIn(r.try(ada("/sleep"), nil), "her diary was not written", "permission denied")
	allow(string(r.diary()), 0o200)
	cramped{r}.awaitDiary(before)
	r.check()
}
