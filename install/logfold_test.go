package install

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"eternego/home"
	"eternego/organs"
	"eternego/organs/aloud"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

// logged is a World that logs as the daemon does. The function ends it and returns its log.
func logged(t *testing.T, script model.Script) (*personatest.World, func() string) {
	var text bytes.Buffer
	var log io.Closer
	w := personatest.New(t, script, func(o *persona.Options) {
		personatest.Must(t, o.Root.Write("token", []byte(o.Token)))
		o.Log, log = discreetly(o.Root, slog.NewTextHandler(&text, nil), io.NopCloser(nil))
	})
	return w, func() string {
		personatest.Must(t, w.Halt())
		personatest.Must(t, log.Close())
		return text.String()
	}
}

func TestAnErrorThatRepeatsAllNight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int64
		w, log := logged(t, func(model.Heard) model.Answer {
			return model.Answer{Status: http.StatusServiceUnavailable, Error: fmt.Sprintf("overloaded, request %x", calls.Add(1)*0x9e3779b9)}
		})
		w.Set("sleep_at", time.Now().Add(12*time.Hour).Format("15:04"))
		w.Events(w.Talk(persona.Words{Text: "Good night."}))
		time.Sleep(time.Hour)
		early := calls.Load()
		time.Sleep(7 * time.Hour)
		if late := calls.Load() - early; late < 35 || late > 43 {
			t.Errorf("she called %d times in the last seven hours, and not every ten minutes", late)
		}
		w.Model.Follow(model.InOrder(model.Say("Good morning.")))
		time.Sleep(10 * time.Minute)
		synctest.Wait()
		if said := w.Said(); len(said) != 2 || said[1] != "Good morning." {
			t.Errorf("she said %q", said)
		}
		text, counted := log(), 1
		for _, match := range regexp.MustCompile(`she cannot think.* repeats=(\d+)`).FindAllStringSubmatch(text, -1) {
			n, _ := strconv.Atoi(match[1])
			counted += n
		}
		t.Logf("%d calls, %d failed turns, %d lines", calls.Load(), counted, strings.Count(text, "\n"))
		if lines := strings.Count(text, "she cannot think"); lines > 10 || counted < 50 || !strings.Contains(text, "persona="+w.ID()+" thread=main stage=recognize") {
			t.Errorf("%d lines tell of %d failures:\n%s", lines, counted, text)
		}
	})
}

func TestTheLogHoldsNoSecretAndNoConversation(t *testing.T) {
	const words, secret = "quincejam", "sk-planted-51Hq8wZx7Lm2"
	synctest.Test(t, func(t *testing.T) {
		w, log := logged(t, model.InOrder(
			model.Call("write_file", model.Args("path", words+".txt", "content", words), "read_file", model.Args("path", "/"+words), words, `{}`),
			model.Call("calendar", model.Args("text", words, "when", "in 5m"), "calendar", model.Args("text", words, "when", "in 20m", "kind", "work")),
			model.Say(words),
		))
		_, err := w.Home.Secrets.Set("bank", secret)
		personatest.Must(t, err)
		mind := &persona.Model{Name: model.Name}
		_, err = w.Update(t.Context(), persona.Change{Organs: map[string]*persona.Model{home.Ear: mind, home.Mouth: mind, home.Fallback: {Name: "spare"}}, NoCheck: true})
		personatest.Must(t, err)
		w.Set("voice_replies", "always")
		w.Say("Remind me of " + words + ", with " + secret)
		time.Sleep(10 * time.Minute)
		keep := func(name string, data []byte) []string {
			kept, _, err := w.Keep(name, bytes.NewReader(data))
			personatest.Must(t, err)
			return []string{kept}
		}
		for i, trouble := range []model.Answer{
			{Status: http.StatusBadRequest, Error: "invalid input: (" + words + ")) " + secret},
			{Status: http.StatusInternalServerError, Error: "failed to parse " + words},
			{Text: words, Declined: true},
			{Status: http.StatusUnauthorized, Error: "bad key " + secret},
		} {
			w.Model.Follow(func(model.Heard) model.Answer { return trouble })
			personatest.Must(t, w.SetStatus(home.Active))
			w.Events(w.Talk(persona.Words{Voice: true, Files: keep(words+".wav", aloud.WAV(make([]byte, 32000+2*i), 16000))}))
			w.Events(w.Talk(persona.Words{Text: words, Attached: words + secret, Files: keep(words+".txt", []byte(words))}))
			time.Sleep(time.Hour)
		}
		w.Model.Follow(func(h model.Heard) model.Answer {
			if h.Consolidating() {
				return model.Answer{Status: http.StatusBadGateway, Error: "could not read " + words}
			}
			return model.Say(words)
		})
		personatest.Must(t, w.SetStatus(home.Active))
		w.Say(words)
		w.Night()
		hers := w.Roster.Log.With("persona", w.ID())
		hers.Error("a careless line with "+personatest.Token, "cause", fmt.Errorf("GET /?key=%s", secret), "key", organs.Secret(words))

		text := log()
		if strings.Contains(text, words) || strings.Contains(text, secret) || strings.Contains(text, personatest.Token) {
			t.Errorf("the log tells too much:\n%s", text)
		}
		for _, line := range []string{"a turn failed", "she cannot think", "her fallback failed too", "a voice note was not heard", "her reply was not spoken", "her day was not consolidated", "key=[secret]"} {
			if !strings.Contains(text, line) {
				t.Fatalf("the log lacks %q:\n%s", line, text)
			}
		}
	})
}

func TestTheLogKeepsToItsSize(t *testing.T) {
	root, err := home.OpenRoot(t.TempDir())
	personatest.Must(t, err)
	log, file := Logger(root, false)
	defer file.Close()
	for range 300 {
		log.Info("much", "text", strings.Repeat("x", 100_000))
	}
	for size, end := int64(1<<30), time.Now().Add(time.Minute); size > 15<<20; time.Sleep(time.Millisecond) { // old files go in the background
		if time.Now().After(end) {
			t.Fatalf("the logs hold %d bytes", size)
		}
		files, err := root.List("logs")
		personatest.Must(t, err)
		size = 0
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				size += info.Size()
			}
		}
	}
}

func TestACrashGoesIntoTheLog(t *testing.T) {
	if dir := os.Getenv("CRASH_IN"); dir != "" {
		root, _ := home.OpenRoot(dir)
		log, _ := Logger(root, false)
		KeepCrashes(root, log)
		go panic("out of cheese" + strings.Repeat("!", 1<<20))
		select {}
	}
	root, err := home.OpenRoot(t.TempDir())
	personatest.Must(t, err)
	for range 3 {
		daemon := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		if daemon.Env = append(os.Environ(), "CRASH_IN="+string(root.Folder)); daemon.Run() == nil {
			t.Fatal("it did not crash")
		}
	}
	text, _ := root.ReadText("logs/eternego.log")
	last, _ := root.ReadText("logs/panic.log")
	if strings.Count(text, `crashed before this start" output="panic: out of cheese`) != 2 || len(text) > 40<<10 || strings.Count(last, "cheese") != 1 {
		t.Errorf("the log has %d bytes: %.300s", len(text), text)
	}
}
