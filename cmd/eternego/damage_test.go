package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/persona"
	"eternego/persona/board"
	fake "eternego/persona/channels/channelstest"
)

// damages are the ways in which a database is found after a bad disk, a bad copy or a slip of the hand.
var damages = map[string]func(path string, data []byte) error{
	"garbage": func(path string, _ []byte) error {
		return os.WriteFile(path, bytes.Repeat([]byte("no database "), 999), 0o600)
	},
	"cut short": func(path string, data []byte) error { return os.WriteFile(path, data[:len(data)/2], 0o600) },
	"bad pages": func(path string, data []byte) error {
		for page := 4096; page < len(data); page += 4096 {
			if !bytes.Contains(data[page:page+4096], []byte("CREATE ")) { // it still opens
				clear(data[page : page+4096])
			}
		}
		return os.WriteFile(path, data, 0o600)
	},
}

func eachDamage(t *testing.T, test func(r *rig, damage func(paths ...string))) {
	for name, spoil := range damages {
		if testing.Short() && name != "bad pages" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			test(r, func(paths ...string) {
				r.stop()
				for _, path := range paths {
					data, err := os.ReadFile(path)
					r.must(err)
					r.must(spoil(path, data))
				}
				r.start()
			})
		})
	}
}

func TestSheSaysThatHerRecordIsDamagedAndHerDiaryBringsHerBack(t *testing.T) {
	eachDamage(t, func(r *rig, damage func(...string)) {
		chat := fake.Telegram()
		defer chat.Close()
		defer r.kill()
		r.pair("telegram", chat)
		r.work()
		r.check()
		entries := r.glob(r.diary().Path("*.age"))
		damage(r.home().Path(home.LifeFile))

		const cause, cure = "life.db cannot be read", "restore --replace"
		r.wantIn(awaitChat(r.t, chat, cause), cure)
		r.wantIn(r.status().Cause, cause, cure)
		r.wantIn(r.send(), cause, cure)
		r.wantIn(r.Get(r.t.Context(), ada("/conversation"), nil), cause, cure)
		r.wantIn(r.wrong(), cause, cure)
		r.wantIn(r.try(ada("/sleep"), nil), cause)
		if now := r.glob(r.diary().Path("*.age")); len(now) != len(entries) {
			r.t.Errorf("her diary has gone from %v to %v", entries, now)
		}

		r.must(r.restore(entries))
		r.work()
		r.check()
	})
}

func TestADamagedIndexCostsNothing(t *testing.T) {
	eachDamage(t, func(r *rig, damage func(...string)) {
		r.work()
		r.check()
		damage(r.home().Path("..", "cache", "index.db"))
		r.work()
		var found any
		r.get(ada("/recall?q=please"), &found)
		r.wantIn(found, jobName(1), jobName(2))
		r.check()
	})
}

func TestADamagedBoardOrDashboardStopsNothingElse(t *testing.T) {
	eachDamage(t, func(r *rig, damage func(...string)) {
		r.staff()
		r.must(r.file())
		r.checkBoard()
		r.post("/api/board/snapshots", nil, new(board.Snapshot))
		damage(r.root.Path("board.db"), r.root.Path("dashboards.db"))

		r.work()
		r.wantIn(r.file(), "board.db cannot be read", "board recover")
		r.wantIn(r.Get(r.t.Context(), "/api/dashboards", nil), "dashboards.db cannot be read", "move that file away")
		r.wantIn(r.wrong(), "board.db cannot be read", "dashboards.db cannot be read")

		r.post("/api/board/recover", api.SnapshotChoice{}, nil)
		r.stop()
		r.must(r.root.Move("dashboards.db", "dashboards.db.damaged"))
		r.start()
		r.dashboards = nil
		r.must(r.file())
		r.checkBoard()
		r.check()
	})
}

func TestAModelThatIsSlowSilentOrTalksNonsense(t *testing.T) {
	stream := func(events ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			for _, event := range events {
				_, _ = io.WriteString(w, "data: "+event+"\n\n")
			}
		}
	}
	delta := func(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }
	call := func(name, args string) string {
		return delta(fmt.Sprintf(`"tool_calls":[{"index":0,"id":"","function":{"name":%q,"arguments":%q}}]`, name, args))
	}
	const end, done = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`, "[DONE]"
	silent := func(after http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, request *http.Request) {
			_, _ = io.Copy(io.Discard, request.Body)
			if after != nil {
				after(w, request)
				_ = http.NewResponseController(w).Flush()
			}
			<-request.Context().Done()
		}
	}
	for name, odd := range map[string]http.HandlerFunc{
		"silence":              silent(nil),
		"silence in mid-word":  silent(stream(delta(`"content":"Let me thi"`))),
		"a dropped connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"no body":              stream(),
		"a login page": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "<html>Sign in to the wifi</html>")
		},
		"bytes":                 stream("\x00\xff\xfe{{{"),
		"other shapes":          stream(`{"choices":7}`, `[]`, `null`, done),
		"no words":              stream(end, done),
		"junk for words":        stream(delta(`"content":"\u0000\ud800\u001b[2J <think> <tool_call>{"`), end, done),
		"a megabyte of a word":  stream(delta(`"content":"`+strings.Repeat("la", 1<<19)+`"`), end, done),
		"a tool that is none":   stream(call("\x00 rm -rf", "{}"), end, done),
		"arguments of no shape": stream(call("shell", `{"command": [`), end, done),
		"a call out of line":    stream(delta(`"tool_calls":[{"index":-7},{"index":2000000000,"function":null}]`), end, done),
		"usage below nothing":   stream(delta(`"content":"Hm."`), `{"choices":[],"usage":{"prompt_tokens":-5,"completion_tokens":-9}}`, end, done),
	} {
		if testing.Short() && !strings.HasSuffix(name, "words") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.post(ada("/update"), api.Update{Settings: map[string]string{"thinking.silence_timeout": "2"}}, nil)
			for _, act := range []func(){func() { r.must(r.send()) }, func() { r.post(ada("/sleep"), nil, nil) }} {
				r.instead.Store(&odd)
				act()
				r.await("the odd answer", func() bool { return r.instead.Load() == nil })
				if err := r.settle(); err != nil { // then she has said why, and only needs waking
					r.wantIn(r.said()[life.Assistant], "I cannot think right now", "Your messages are kept")
					r.post(ada("/update"), api.Update{Status: home.Active}, nil)
				}
				r.checkRecord()
			}
			r.work()
			r.check()
		})
	}
}

func TestASlowModelHoldsUpNeitherMessagesNorStop(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.instead.Store(new(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		<-request.Context().Done()
	})))
	r.must(r.send())
	r.await("her call", func() bool { return r.instead.Load() == nil })
	r.must(r.send())
	r.post(ada("/diary/write"), nil, nil)
	r.post(ada("/doctor"), persona.Examination{NoCalls: true}, nil)
	r.post(ada("/read"), api.Reading{Message: "Stop"}, nil)
	r.check()
}

func TestAnAnswerThatComesAfterSheGaveUpOnItIsDropped(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.post(ada("/update"), api.Update{Settings: map[string]string{"thinking.silence_timeout": "2"}}, nil)
	late := model.Call("write_file", model.Args("path", "late.txt", "content", "late"))
	late.Text = "Too late."
	slow := model.New(func(model.Heard) model.Answer { return late }).Serve()
	defer slow.Close()
	retried, sent := make(chan struct{}), make(chan struct{})
	r.instead.Store(new(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		defer close(sent)
		select {
		case <-retried:
			slow.Config.Handler.ServeHTTP(w, request)
		case <-t.Context().Done():
		}
	})))
	r.work()
	close(retried)
	<-sent
	r.check()
	if said := r.said()[life.Assistant]; strings.Contains(said, late.Text) || disk.Exists(r.workspace().Path("late.txt")) {
		t.Errorf("the late answer was taken; she said %q", said)
	}
}
