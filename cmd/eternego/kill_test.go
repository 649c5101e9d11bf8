package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/python/pythontest"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	fake "eternego/persona/channels/channelstest"
	"eternego/persona/personatest"
)

// landing is where a kill fell, by what it left behind.
type landing int

const (
	early landing = iota
	inside
	late
)

func landed(begun, ended bool) landing {
	switch {
	case ended:
		return late
	case begun:
		return inside
	}
	return early
}

// killDuring plays rounds until that many kills have fallen inside an activity, or three in a brief run. A round calls strike
// as the activity begins, and leaves a new daemon running. Kills fall anywhere in a span that is first measured, and
// then follows the machine's load so that about one in six comes too late: that way they reach the activity's very end.
func (r *rig) killDuring(kills int, round func(strike func()) landing) {
	r.t.Helper()
	if personatest.Brief() {
		kills = 3
	}
	var began time.Time
	round(func() { began = time.Now() })
	span, fell := r.died.Sub(began), map[landing]int{}
	for fell[inside] < kills {
		where := round(func() {
			process := r.cmd.Process
			time.AfterFunc(time.Duration(r.random.Int64N(int64(span)+1)), func() { _ = process.Kill() })
		})
		span = span * map[landing]time.Duration{early: 110, inside: 104, late: 80}[where] / 100
		if fell[where]++; fell[early]+fell[late] > 100+5*kills {
			r.t.Fatalf("the kills miss: %d fell inside, %d early and %d late", fell[inside], fell[early], fell[late])
		}
	}
	r.t.Logf("%d kills fell inside, %d early and %d late", fell[inside], fell[early], fell[late])
}

// whileAlive returns when busy is false or the daemon is dead.
func (r *rig) whileAlive(busy func() bool) {
	for began := time.Now(); busy() && r.Get(r.t.Context(), "/healthz", nil) == nil; time.Sleep(time.Millisecond) {
		if time.Since(began) > 3*time.Minute {
			r.t.Fatalf("the work has stalled; she is %+v", r.status())
		}
	}
}

func TestKilledWhileSheWorks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	answered := func() bool {
		return slices.ContainsFunc(r.mind.Heard(), func(h model.Heard) bool { return strings.Contains(worker(h).Text, jobName(r.acknowledged)) })
	}
	r.killDuring(200, func(strike func()) landing {
		r.mind.Forget()
		strike()
		sent := r.send() == nil
		r.whileAlive(func() bool {
			var talk api.Conversation
			_ = r.Get(t.Context(), ada("/conversation?limit=1"), &talk)
			return len(r.approve()) > 0 || len(talk.Messages) == 0 || !strings.HasPrefix(talk.Messages[0].Content, "Answered") || !answered()
		})
		r.kill()
		defer r.start()
		return landed(sent, sent && answered())
	})
	r.must(r.send()) // the last may be stored and not acknowledged
	r.check()
}

func TestKilledInHerNight(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.killDuring(150, func(strike func()) landing {
		r.work()
		before := r.glob(r.diary().Path("*"))
		r.mind.Forget()
		strike()
		_ = r.try(ada("/sleep"), nil)
		r.kill()
		defer r.start()
		return landed(slices.ContainsFunc(r.mind.Heard(), model.Heard.Consolidating), !slices.Equal(before, r.glob(r.diary().Path("*"))))
	})
	r.check()
}

// weigh gives her enough that nights build on a full entry.
func (r *rig) weigh(name string) {
	noise := make([]byte, 100<<10)
	_, _ = rand.Read(noise)
	r.must(r.home().Write("media/"+name, noise))
}

func TestKilledWhileHerDiaryIsWritten(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.weigh("old")
	rounds := 0
	r.killDuring(150, func(strike func()) landing {
		if rounds++; rounds%10 == 2 {
			r.checkDiary()
			r.work()
			r.weigh("new")
		}
		before := r.glob(r.diary().Path("*"))
		strike()
		err := r.try(ada("/diary/write"), nil)
		r.kill()
		defer r.start()
		return landed(!slices.Equal(before, r.glob(r.diary().Path("*"))), err == nil)
	})
	r.check()
	r.must(r.restore(r.glob(r.diary().Path("*.age"))))
	r.checkRecord()
}

func TestKilledInARestore(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.work()
	r.check()
	kept := disk.Folder(t.TempDir())
	r.must(os.CopyFS(string(kept), os.DirFS(string(r.diary()))))
	r.killDuring(150, func(strike func()) landing {
		strike()
		err := r.restore(r.glob(kept.Path("*.age")))
		r.kill()
		begun := len(r.glob(r.root.Path("personas", ".*")))+len(r.glob(r.root.Path("replaced", "*"))) > 0
		r.start()
		r.checkRecord()
		if effects, _ := r.workspace().ReadText("effects"); effects == "" {
			t.Fatal("her workspace is gone")
		}
		r.must(r.root.Remove("replaced"))
		return landed(begun, err == nil)
	})
	r.check()
}

func TestKilledInAnUpgradeOfHerRecord(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, t.TempDir())
	const frozen, id = "../../persona/testdata/format-1/personas", "268887e4-a1ca-4ac9-8932-2b3cb8e026d3"
	r.killDuring(100, func(strike func()) landing { // she hibernates, so her record is upgraded when it is first read
		r.kill()
		r.must(r.root.Personas().Remove(id))
		r.must(os.CopyFS(string(r.root.Personas()), os.DirFS(frozen)))
		r.start()
		strike()
		err := r.Get(t.Context(), ada("/conversation"), nil)
		r.kill()
		begun := len(r.glob(r.root.Personas().Path(id, "home", "life.db.before-*"))) > 0
		r.start()
		if said := r.said()[life.Assistant]; said != "Noted.\nDone.\nNoted.\nGood morning.\n" || strings.Contains(r.wrong(), "life.db") {
			t.Fatalf("she has said %q, and the doctor finds: %s", said, r.wrong())
		}
		return landed(begun, err == nil)
	})
}

// pythonHome puts a home of the Python Eternego in the root, with the rig's Mind and a channel that names no URL.
func (r *rig) pythonHome() disk.Folder {
	old, base := pythontest.Home(), r.root.Personas().Sub(pythontest.ID)
	old["config.json"] = strings.NewReplacer("http://127.0.0.1:1", r.mindURL, `M\u00edra`, "Ada").Replace(old["config.json"])
	old.Write(r.t, base.Path("home"))
	r.must(base.Write("workspace/quote.txt", []byte("40 euros")))
	return base
}

func TestKilledInAConversionFromPython(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, t.TempDir())
	whole := ""
	r.killDuring(50, func(strike func()) landing {
		r.kill()
		r.must(r.root.Personas().Remove(pythontest.ID))
		r.must(r.root.Remove("python"))
		base := r.pythonHome()
		r.cmd = daemonCommand(t, r.root, "127.0.0.1:0")
		r.must(r.cmd.Start())
		process, dead := r.cmd, make(chan error, 1)
		go func() { dead <- process.Wait() }()
		begun := func() bool {
			return len(r.glob(r.root.Path("personas", ".*")))+len(r.glob(r.root.Path("python", "*"))) > 0
		}
		ended := func() bool { return len(r.glob(base.Path("home", "life.db"))) > 0 }
		for !begun() && len(dead) == 0 {
			time.Sleep(100 * time.Microsecond)
		}
		for strike(); !ended() && len(dead) == 0; {
			time.Sleep(100 * time.Microsecond)
		}
		_, _, r.died = process.Process.Kill(), <-dead, time.Now()
		where := landed(begun(), ended())
		r.start()
		said := r.said()[life.Person]
		if whole == "" {
			whole = said
			r.wantIn(said, "Is this reed cracked?")
		}
		if quote, _ := base.ReadText("workspace/quote.txt"); said != whole || quote != "40 euros" || len(r.glob(r.root.Path("python", "*", "home", "memory.json"))) != 1 {
			t.Fatalf("she was told %q, her workspace holds %q, and her originals are %v", said, quote, r.glob(r.root.Path("python", "*")))
		}
		return where
	})
}

func TestNoDaemonOfATestDialsARealChatService(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		t.Errorf("the daemon asked for %s", request.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		t.Setenv(name, "")
	}
	t.Setenv("HTTPS_PROXY", proxy.URL)
	r := emptyRig(t, t.TempDir())
	r.pythonHome()
	r.start()
	r.await("her channel's trouble", func() bool { return r.status().Channels[0].Trouble != "" })
	r.wantIn(r.status().Channels[0].Trouble, fake.NotLocal)
}

func TestKilledWhileHerMindIsChanged(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var minds [2]api.Model
	for i := range minds { // each refuses any key but its own, and then she is sick
		mind := model.New(worker)
		mind.Key = fmt.Sprint("the-key-of-server-", i)
		server := mind.Serve()
		t.Cleanup(server.Close)
		minds[i] = api.Model{URL: server.URL, APIKey: mind.Key}
	}
	change := func(to int) error {
		return r.try(ada("/update"), api.Update{Models: api.Models{Thinking: &minds[to]}, NoCheck: true})
	}
	touched := func() (all string) {
		for _, folder := range r.glob(r.home().Path("..", "secrets", "providers", "*")) {
			info, err := os.Stat(folder)
			r.must(err)
			all += fmt.Sprintln(folder, info.ModTime())
		}
		return all
	}
	r.must(change(0))
	r.killDuring(50, func(strike func()) landing {
		to := 0
		if r.status().Thinking.URL == minds[0].URL {
			to = 1
		}
		before := touched()
		strike()
		err := change(to)
		r.kill()
		where := landed(touched() != before, err == nil)
		r.start()
		if r.must(r.settle()); err == nil && r.status().Thinking.URL != minds[to].URL {
			t.Fatal("a change that was acknowledged is lost")
		}
		return where
	})
	r.must(change(0))
	r.must(change(1))
	if keys := r.glob(r.home().Path("..", "secrets", "providers", "*", "apiKey")); len(keys) != 1 {
		t.Errorf("her keys are %v", keys)
	}
}
