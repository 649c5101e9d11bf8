package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"eternego/cycle/sandbox"
	"eternego/home/sqlite"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona/channels"
	"eternego/persona/channels/channelstest"
	"eternego/persona/channels/kinds"
)

func TestMain(m *testing.M) {
	release = os.Getenv("TEST_RELEASE")
	chatKinds = func() []channels.Kind { return channelstest.Local(kinds.All()) }
	testscript.Main(m, map[string]func(){"eternego": main, "upgrade": upgrade})
}

// upgrade FILE [SQL] is what a later release does to a database at its first use, and then after.
func upgrade() {
	db := sqlite.Open(os.Args[1])
	version, err := sqlite.One(db, sqlite.Value[int], "PRAGMA user_version")
	if err == nil {
		err = db.Script("VACUUM INTO ?", fmt.Sprint(os.Args[1], ".before-", version+1))
	}
	if err == nil {
		err = db.Script(fmt.Sprintf("PRAGMA user_version = %d; %s", version+1, strings.Join(os.Args[2:], " ")))
	}
	if err != nil {
		panic(err)
	}
}

// obliging does as a message says: "call TOOL ARGS" calls it, "prompt" recites the prompt, and anything else is echoed.
// By night it keeps each line that starts with FACT.
func obliging(h model.Heard) model.Answer {
	last := h.Last()
	_, said, _ := strings.Cut(last.Text, "] ")
	switch words := strings.SplitN(said, " ", 3); {
	case h.Consolidating():
		var edits []string
		for line := range strings.Lines(last.Text) {
			if id, fact, ok := strings.Cut(strings.TrimSpace(line), " PERSON: FACT "); ok {
				edits = append(edits, fmt.Sprintf(`{"file":"person","op":"add","text":%q,"sources":[%s]}`, fact, id[1:]))
			}
		}
		return model.Say(`{"edits":[` + strings.Join(edits, ",") + `],"digest":"We talked."}`)
	case len(h.Tools) == 1:
		return model.Call("ping", `{"word":"hello"}`)
	case last.Role == organs.Result || strings.HasPrefix(last.Text, "SYSTEM"):
		return model.Say("Result: " + last.Text)
	case words[0] == "call":
		return model.Call(words[1], words[2])
	case words[0] == "prompt":
		return model.Say(h.Text())
	}
	return model.Say("You said: " + said)
}

// newUser gives a script a home folder and a root of its own. $STANDINS holds a systemctl and a loginctl.
func newUser(env *testscript.Env) error {
	standIns, err := filepath.Abs("testdata/standins")
	env.Setenv("STANDINS", standIns)
	env.Setenv("HOME", filepath.Join(env.WorkDir, "user"))
	env.Setenv("ETERNEGO_HOME", filepath.Join(env.WorkDir, "root"))
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	return err
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			mind := model.New(obliging)
			server := mind.Serve()
			locked := model.New(obliging)
			locked.Key = "the-secret-key"
			lockedServer := locked.Serve()
			taken, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			env.Defer(func() {
				server.Close()
				lockedServer.Close()
				_ = taken.Close()
				if err := mind.Malformed(); err != nil {
					env.T().Fatal(err)
				}
			})
			env.Setenv("MODEL", server.URL)
			env.Setenv("LOCKED", lockedServer.URL)
			env.Setenv("TAKEN", taken.Addr().String())
			return newUser(env)
		},
		Condition: func(name string) (bool, error) { return name == "sandbox" && sandbox.Available(), nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// field NAME KEY sets $NAME to a field of the JSON on stdout, and writes it to the file NAME.
			"field": func(ts *testscript.TestScript, _ bool, args []string) {
				var fields map[string]any
				ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &fields))
				ts.Setenv(args[0], fmt.Sprint(fields[args[1]]))
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.Getenv(args[0])), 0o600))
			},
			"until": untilPrinted,
			"await": func(ts *testscript.TestScript, _ bool, args []string) {
				for range 3000 {
					if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
						return
					}
					time.Sleep(10 * time.Millisecond)
				}
				ts.Fatalf("%s never appeared", args[0])
			},
		},
	})
}
