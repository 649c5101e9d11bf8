package providers_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
)

func guest(t *testing.T) subject {
	s := at(t, organs.Config{Provider: model.GuestName, Model: model.Name})
	s.config.Host = s.model
	return s
}

// canned is a host whose one provider streams all but the last of its strings, and answers with that.
type canned struct{ says []string }

func (c *canned) Guests() []organs.Guest {
	return []organs.Guest{{Name: "canned", Plugin: "tin", Jobs: []organs.Job{organs.Embed}, Call: func(_ context.Context, _ json.RawMessage, progress func(string)) (string, error) {
		for _, each := range c.says[:len(c.says)-1] {
			progress(each)
		}
		return c.says[len(c.says)-1], nil
	}}}
}

func answering(says ...string) organs.Config {
	return organs.Config{Provider: "Canned", Model: "m", Host: &canned{says}}
}

func TestAPluginMayStreamAllSomeOrNoneOfItsAnswer(t *testing.T) {
	for heard, says := range map[string][]string{
		"Hello.":         {`{"text":"Hello."}`},
		"Hello there.":   {`{"text":"Hello"}`, "working", `{"text":"Hello there."}`},
		"Only streamed.": {`{"text":"Only streamed."}`, `{}`},
		"Bye":            {`{"text":"Bye"}`, `{"text":"Hello."}`},
	} {
		s := at(t, answering(says...))
		reply, spoken, _, err := s.ask(hello())
		s.want("the answer", []any{spoken, reply.Text, err}, []any{heard, heard, nil})
	}
	s := at(t, answering(`{"calls":[{"name":"shell","args":"{\"command\":\"ls\"}"},{"name":"shell"}]}`))
	reply, _, _, _ := s.ask(hello())
	s.want("the calls", []any{string(reply.Calls[0].Args), string(reply.Calls[1].Args), reply.Calls[0].ID != reply.Calls[1].ID}, []any{`{"command":"ls"}`, "{}", true})
	if _, _, _, err := at(t, answering("Hello.")).ask(hello()); !errors.Is(err, organs.ErrRefused) || !strings.Contains(err.Error(), "the plugin tin did not answer as a provider must") {
		t.Errorf("plain words gave %v", err)
	}
}

func TestTestingAPluginsModelNamesCauseAndCure(t *testing.T) {
	s := guest(t)
	s.model.Key, s.config.Key, s.model.Window = "the-right-key", "the-right-key", 9000
	for says, change := range map[string]func(*organs.Config){
		"takes no URL":                      func(c *organs.Config) { c.URL = "http://127.0.0.1:1" },
		"the plugin other's, which is gone": func(c *organs.Config) { c.URL = "plugin://other" },
		"such as scripted":                  func(c *organs.Config) { c.Model = "other" },
		"wrong key [secret]":                func(c *organs.Config) { c.Key = "the-wrong-key" },
		"azure, guest":                      func(c *organs.Config) { c.Provider = "other" },
	} {
		config := s.config
		change(&config)
		if _, _, err := providers.Test(s.Context(), config); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("the error is %v, want one with %q", err, says)
		}
	}
	s.model.Follow(model.InOrder(model.Call("ping", `{"word":"hello"}`)))
	tested, warning, err := providers.Test(s.Context(), s.config)
	s.want("what was learned", []any{tested.URL, tested.Window, warning, err}, []any{"plugin://host", 9000, "", nil})
	organ, _ := providers.Open(s.config)
	window, _ := organ.Window(s.Context())
	s.want("the context of an untested one", window, 9000)
}

func TestAPluginDoesTheJobsThatItDeclares(t *testing.T) {
	s := guest(t)
	s.config.Voice = "alto"
	reply, _, _, err := s.ask(task(organs.Listen, "", voiceNote), model.Say("Good morning."))
	s.want("listening", []any{reply.Text, s.model.Heard()[0].Last().Media, err}, []any{"Good morning.", []organs.Media{voiceNote}, nil})
	reply, _, _, err = s.ask(task(organs.Speak, "Hello."), model.Answer{Media: &voiceNote})
	s.want("speaking", []any{reply.Media, s.model.Heard()[1].Voice, err}, []any{&voiceNote, "alto", nil})
	s.want("embedding, undeclared", errors.Is(providers.TestEmbedder(s.Context(), s.config), organs.ErrRefused), true)
	s.want("embedding", providers.TestEmbedder(s.Context(), answering(`{"vectors":[[0.5,1]]}`)), nil)
	s.want("drawing, undeclared", errors.Is(providers.TestJob(s.Context(), answering("{}"), organs.Draw, false), organs.ErrUnable), true)
}
