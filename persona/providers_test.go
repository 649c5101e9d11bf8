package persona_test

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"
	"time"

	"eternego/organs"
	"eternego/organs/aloud"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
	"eternego/persona"
	"eternego/persona/personatest"
)

// overHTTP returns Ada with real providers, and a function that moves her Mind to one of them, all at one fake server.
func overHTTP(t *testing.T) (w *personatest.World, move func(provider string)) {
	w = personatest.New(t, nil, func(o *persona.Options) { o.OpenOrgan = nil })
	w.Model.Key = "the-right-key"
	server := w.Model.Serve()
	t.Cleanup(server.Close)
	return w, func(provider string) {
		_, err := w.Update(t.Context(), persona.Change{Organs: map[string]*persona.Model{"thinking": {Provider: provider, URL: server.URL, Key: w.Model.Key}}, NoCheck: true})
		must(t, err)
	}
}

// looksAround has her think, make two calls and answer, and returns her last request.
func looksAround(w *personatest.World, signature string) string {
	w.T.Helper()
	calls := model.Call("read_file", `{"path":"."}`, "read_file", `{"path":"<a & b>"}`)
	calls.Text, calls.Thinking, calls.Signature = "One moment.\n", "Where to look?", signature
	w.Model.Follow(model.InOrder(calls, model.Say("Nothing here.")))
	wantIn(w.T, w.Say("look around"), "Nothing here.")
	return string(w.LastRequest().Body)
}

func TestGeminisSignaturesComeBackAfterARestartOnBothRoutes(t *testing.T) {
	for provider, field := range map[string]string{"gemini": `"thoughtSignature":"`, "openai-compatible": `"thought_signature":"`} {
		t.Run(provider, func(t *testing.T) {
			w, move := overHTTP(t)
			w.Model.Habit = model.Signatures
			equip(w, "ear", "hears") // so that her tools are the same on every provider
			move(provider)
			_, signature, _ := strings.Cut(looksAround(w, "first"), field)
			signature, _, _ = strings.Cut(signature, `"`)
			w.Reopen(nil)
			body := looksAround(w, "second")
			want(t, "the first signature is there, and no marker", [2]bool{strings.Contains(body, field+signature+`"`), strings.Contains(body, organs.SkipSignature)}, [2]bool{true, false})
			want(t, "refusals", w.Model.Stale(), 0)

			move("anthropic")
			looksAround(w, "another model's")
			move(provider)
			want(t, "calls that carry the marker", strings.Count(looksAround(w, "third"), organs.SkipSignature), 1)
		})
	}
}

func TestAnthropicsThinkingGoesBackUnchangedAndOnlyToIt(t *testing.T) {
	w, move := overHTTP(t)
	equip(w, "ear", "hears") // or Gemini would bring her a tool, and a change of tools rightly ends all signatures
	move("anthropic")
	wantIn(t, looksAround(w, "by-claude"), `"signature":"by-claude|`)
	w.Reopen(nil)
	wantIn(t, looksAround(w, "by-claude-again"), `"signature":"by-claude|`, `"thinking":"Where to look?"`)

	for _, other := range []string{"openai", "gemini", "xai", "azure", "ollama", "openai-compatible"} {
		move(other)
		want(t, other+" was sent it", strings.Contains(looksAround(w, "by-another"), "by-claude"), false)
	}
	w.Reopen(nil)
	move("anthropic")
	body := looksAround(w, "by-claude-last")
	wantIn(t, body, `"signature":"by-claude|`, `"signature":"by-claude-again|`)
	want(t, "it was sent another's", strings.Contains(body, "by-another"), false)
	want(t, "signatures that no longer fitted what came before them", w.Model.Stale(), 0)

	w.Model.Revoke()
	w.Model.Forget()
	want(t, "her answer once they are refused", w.Say("and now?"), "Done.")
	want(t, "refusals, and requests after them", [2]int{w.Model.Stale(), len(w.Model.Heard())}, [2]int{3, 1})
	want(t, "they were sent again", strings.Contains(string(w.LastRequest().Body), "by-claude"), false)
	w.Reopen(nil)
	w.Say("and later?")
	want(t, "refusals after a later turn", w.Model.Stale(), 3)
}

func TestAHandEditInAToolLoopCostsNoRefusal(t *testing.T) {
	for _, provider := range []string{"anthropic", "openai", "gemini"} {
		w, move := overHTTP(t)
		w.Roster.Watch()
		move(provider)
		call := model.Call("read_file", `{"path":"."}`)
		call.Thinking = "Where to look?"
		answers := model.InOrder(call, call)
		w.Model.Follow(func(heard model.Heard) model.Answer {
			if len(heard.Messages) == 3 {
				if err := w.Home.Files.Write("soul.md", []byte(strings.Repeat("You are brisk. ", 20_000))); err != nil {
					t.Error(err)
				}
				for len(w.Status().Problems) == 0 && t.Context().Err() == nil { // its length shows once the watcher has seen it
					time.Sleep(time.Millisecond)
				}
			}
			return answers(heard)
		})
		want(t, provider+": her answer", w.Say("look around"), "Done.")
		wantIn(t, w.LastRequest().System, "You are brisk.")
		want(t, provider+": refusals", w.Model.Stale(), 0)
	}
}

func TestHerToolsAndSensesWorkOnEachHostedProvider(t *testing.T) {
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	for _, provider := range []string{"anthropic", "openai", "gemini", "xai", "azure"} {
		t.Run(provider, func(t *testing.T) {
			w, move := overHTTP(t)
			move(provider)
			must(t, w.Home.Workspace.Write("p.png", picture.Bytes()))
			must(t, w.Home.Workspace.Write("s.wav", aloud.WAV(make([]byte, 32_000), 16_000)))
			for _, sense := range []struct {
				slot       string
				job        organs.Job
				call, gets string
			}{
				{"eye", organs.Think, `{"name":"look","args":{"path":"p.png"}}`, "Bees."},
				{"ear", organs.Listen, `{"name":"listen","args":{"path":"s.wav"}}`, "Bees."},
				{"mouth", organs.Speak, `{"name":"send","args":{"say":"Bees."}}`, "media/voice-"},
				{"imagination", organs.Draw, `{"name":"draw","args":{"prompt":"Bees."}}`, "media/drawing-"},
			} {
				if !providers.Offers(organs.Config{Provider: provider}, sense.job) {
					continue
				}
				equip(w, sense.slot, model.Name)
				w.Model.Follow(func(h model.Heard) model.Answer {
					switch {
					case h.Job == organs.Draw:
						return model.Answer{Media: &organs.Media{Type: "image/png", Data: picture.Bytes()}}
					case len(h.Tools) == 0:
						return model.Say("Bees.")
					case h.Last().Role == organs.Result:
						return model.Say(h.Last().Text)
					}
					return model.Call("use_tool", sense.call)
				})
				wantIn(t, w.Say("use your "+sense.slot), sense.gets)
			}
		})
	}
}

func TestAModelIsTestedWithItsSettings(t *testing.T) {
	w, move := overHTTP(t)
	move("openai")
	w.Model.Follow(model.InOrder())
	_, err := w.Update(t.Context(), persona.Change{Organs: map[string]*persona.Model{"mouth": {Name: model.Name}}, Settings: map[string]string{"mouth.voice": "wren"}})
	must(t, err)
	want(t, "the voice of the test", w.LastRequest().Voice, "wren")

	w.Set("thinking.tool_calls", "schema")
	w.Model.Follow(model.InOrder(model.Call("ping", `{"word":"hello"}`)))
	_, err = w.Update(t.Context(), persona.Change{Organs: map[string]*persona.Model{"thinking": {Key: w.Model.Key}}})
	must(t, err)
	want(t, "tool_calls after a new key", w.Brief().Config.Thinking.ToolCalls, "schema")
}

func TestToolsThatOnlySomeHaveInFullPassTheStrictestService(t *testing.T) {
	w, move := overHTTP(t)
	w.Create("Bo")
	move("openai")
	w.Model.Follow(model.InOrder())
	w.Set("toolset", "delegate,draft_team")
	want(t, "her reply", w.Say("hello"), "Done.")
	wantIn(t, string(w.LastRequest().Body), `"name":"delegate"`, `"name":"draft_team"`)
}
