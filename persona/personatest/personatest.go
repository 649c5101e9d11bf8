// Package personatest runs real personas, on real files, with a scripted Mind.
package personatest

import (
	"context"
	"log/slog"
	"testing"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/hometest"
	"eternego/home/life"
	"eternego/organs/organstest"
	"eternego/persona"
)

// Token is the API's token in every World.
const Token = "test-token-0123456789abcdef"

// World is a root with one persona, Ada. It uses no socket, so it works under synctest.
type World struct {
	*persona.Persona
	T      *testing.T
	Roster *persona.Roster
	Model  *organstest.Model
	Home   *home.Home // hers, for looking at her files; its databases are not open
	Phrase string

	options persona.Options
}

// Empty opens a root with nobody in it. The test fails at its end if any request to the model was malformed.
func Empty(t *testing.T, script organstest.Script, adjust ...func(*persona.Options)) *World {
	t.Helper()
	root, err := home.OpenRoot(t.TempDir())
	Must(t, err)
	w := &World{T: t, Model: organstest.New(script)}
	w.options = persona.Options{Root: root, Log: slog.New(slog.NewTextHandler(t.Output(), nil)), Token: Token, OpenOrgan: w.Model.Open}
	for _, each := range adjust {
		each(&w.options)
	}
	w.Roster, err = persona.Open(w.options)
	Must(t, err)
	w.Roster.Begin()
	t.Cleanup(func() {
		Must(t, w.Roster.Close())
		if w.Home != nil {
			Must(t, w.Home.Close())
		}
		Must(t, w.Model.Malformed())
	})
	return w
}

// New is Empty with Ada in it.
func New(t *testing.T, script organstest.Script, adjust ...func(*persona.Options)) *World {
	t.Helper()
	w := Empty(t, script, adjust...)
	born := w.Create("Ada")
	w.Become(born.Persona)
	w.Phrase = string(born.Phrase)
	return w
}

// Become makes p the persona that the World's methods mean.
func (w *World) Become(p *persona.Persona) {
	if w.Home != nil {
		Must(w.T, w.Home.Close())
	}
	w.Persona, w.Home = p, w.Roster.Root.Home(p.ID())
}

// Create adds a persona.
func (w *World) Create(name string) persona.Born {
	w.T.Helper()
	born, err := w.Roster.Create(w.T.Context(), persona.Birth{
		Name: name, NoCheck: true, Thinking: persona.Model{Provider: "openai-compatible", Name: organstest.Name, URL: "http://127.0.0.1:1"},
	})
	Must(w.T, err)
	return born
}

// Must ends the test at an error.
var Must = hometest.Must

// Brief reports whether a test that repeats itself many times should do so only a few: under -short, or the race detector's weight.
func Brief() bool { return testing.Short() || racing }

// Reopen stops everything, calls meanwhile, and starts again from what is on disk.
func (w *World) Reopen(meanwhile func()) {
	w.T.Helper()
	Must(w.T, w.Roster.Close())
	if meanwhile != nil {
		meanwhile()
	}
	var err error
	w.Roster, err = persona.Open(w.options)
	Must(w.T, err)
	w.Roster.Begin()
	w.Persona, err = w.Roster.Find(w.ID())
	Must(w.T, err)
}

// Set changes settings, given as keys and values.
func (w *World) Set(keysAndValues ...string) {
	w.T.Helper()
	settings := map[string]string{}
	for i := 0; i < len(keysAndValues); i += 2 {
		settings[keysAndValues[i]] = keysAndValues[i+1]
	}
	_, err := w.Update(w.T.Context(), persona.Change{Settings: settings})
	Must(w.T, err)
}

// Events follows a turn to its end and returns its events.
func (w *World) Events(turn *persona.Turn, err error) (events []cycle.Event) {
	w.T.Helper()
	Must(w.T, err)
	_, err = turn.Follow(w.T.Context(), func(more []cycle.Event) error {
		events = append(events, more...)
		return nil
	})
	Must(w.T, err)
	return events
}

// Say talks to her in main and returns all that she says in her turn, which must not fail.
func (w *World) Say(text string) string {
	w.T.Helper()
	events := w.Events(w.Talk(persona.Words{Text: text}))
	last := events[len(events)-1]
	if last.Type != cycle.Done {
		w.T.Fatalf("her turn failed: %s", last.Error)
	}
	return last.Text
}

// Night sends her to sleep and returns its warning.
func (w *World) Night() string {
	w.T.Helper()
	warning, err := w.Sleep(w.T.Context())
	Must(w.T, err)
	return warning
}

// Said returns her messages in main.
func (w *World) Said() (said []string) {
	w.T.Helper()
	messages, err := w.Conversation(life.Main, 0, 1000)
	Must(w.T, err)
	for _, m := range messages {
		if m.Role == life.Assistant {
			said = append(said, m.Text)
		}
	}
	return said
}

// Recall searches her archive, whether or not that is degraded.
func (w *World) Recall(ctx context.Context, query string, chars int) ([]life.Message, error) {
	found, _, err := w.Search(ctx, query, chars)
	return found, err
}

// File returns the text of a file of her home.
func (w *World) File(name string) string {
	w.T.Helper()
	text, err := w.Home.Files.ReadText(name)
	Must(w.T, err)
	return text
}

// LastRequest returns the newest request to her Mind.
func (w *World) LastRequest() organstest.Heard {
	w.T.Helper()
	heard := w.Model.Heard()
	if len(heard) == 0 {
		w.T.Fatal("her Mind was never asked")
	}
	return heard[len(heard)-1]
}
