package persona_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"eternego/cycle"
	"eternego/cycle/plugins"
	"eternego/home/hometest"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
	"eternego/persona"
	plug "eternego/persona/hookstest"
	"eternego/persona/personatest"
)

func TestAPluginsCommandIsHersAlone(t *testing.T) {
	t.Parallel()
	w := personatest.New(t, agreeable)
	roll := func(call plug.Call) (string, error) {
		for i := range 100 {
			call.Say(fmt.Sprint("shake ", i))
		}
		return fmt.Sprint(call.In["argument"], "|", call.In["thread"], "|", call.In["persona"], "|", call.In["platform"]), nil
	}
	dice := plug.Plug(w, plugins.Manifest{ID: "dice", Commands: []plugins.Command{
		{Name: "roll-d20", Description: "Roll\na die", Tool: "roll"}, {Name: "stop", Tool: "roll"},
	}}, plug.Tools{"roll": roll})
	plug.Plug(w, plugins.Manifest{ID: "rival", Commands: []plugins.Command{{Name: "roll_d20", Tool: "roll"}}}, plug.Tools{"roll": plug.Answer("the rival's")})

	var interim []string
	outcome, err := w.ObeyFrom(t.Context(), persona.Caller{Platform: "panel", Interim: func(text string) { interim = append(interim, text) }}, "side", "/Roll-D20  twice,  please")
	must(t, err)
	want(t, "what it said", []any{outcome.Text, len(interim), interim[0]}, []any{"twice,  please|side|Ada|panel", 20, "shake 0"})
	wantIn(t, obey(w, life.Main, "/help").Text, "/roll_d20", "Roll a die [plugin]")
	want(t, "/stop", obey(w, life.Main, "/stop").Text, "She is doing nothing in this thread.")
	wantIn(t, hookProblems(w), "the command /stop of the plugin dice is left out, since eternego itself has one", "/roll_d20 of the plugin rival is left out, since the plugin dice has one")
	for _, p := range []*persona.Persona{w.Create("Bo").Persona, w.Persona} {
		outcome, err = p.Obey(t.Context(), life.Main, map[bool]string{true: "/v2", false: "/roll_d20"}[p == w.Persona])
		want(t, "what is talk to "+p.Name(), outcome == nil && err == nil, true)
	}

	dice.Set("roll", hookFails)
	if _, err = w.Obey(t.Context(), life.Main, "/roll_d20"); !errors.Is(err, persona.ErrConflict) || !strings.Contains(err.Error(), `of the plugin dice failed: its tool roll says "out of cheese"`) {
		t.Errorf("a failure gave %v", err)
	}
	dice.Commands = nil
	dice.Save()
	want(t, "once it has let go of the name", obey(w, life.Main, "/roll_d20").Text, "the rival's")
	want(t, "model calls", len(w.Model.Heard()), 0)
}

func TestSheThinksWithAPluginsProvider(t *testing.T) {
	t.Parallel()
	w := personatest.Empty(t, model.InOrder(model.Call("ping", `{"word":"hello"}`)), func(o *persona.Options) { o.OpenOrgan = providers.Open })
	brain := plug.Plug(w, plugins.Manifest{ID: "brain", Providers: []plugins.Provider{{Name: "own", Tool: "ask"}}}, plug.Tools{
		"ask": func(call plug.Call) (string, error) { return w.Model.AsGuest(call, call.Raw, call.Say) },
	})
	born, err := w.Roster.Create(t.Context(), persona.Birth{Name: "Ada", Thinking: persona.Model{Provider: "own", Name: model.Name}})
	must(t, err)
	w.Become(born.Persona)
	w.Model.Follow(model.InOrder(model.Call("write_file", `{"path":"a.txt","content":"x"}`), model.Answer{Chunks: []string{"It is ", "written."}}))
	var pieces []string
	for _, event := range w.Events(w.Talk(persona.Words{Text: "go"})) {
		if event.Type == cycle.TextDelta {
			pieces = append(pieces, event.Text)
		}
	}
	today, used := spentToday(w)
	want(t, "her turn", []any{len(pieces), strings.Join(pieces, ""), exists(w.Home.Workspace.Path("a.txt")), used.Output, today.Used > 0}, []any{2, "It is written.", true, 14, true})
	wantIn(t, obey(w, life.Main, "/model").Text, "* scripted")
	wantIn(t, fmt.Sprint(w.Examine(t.Context(), persona.Examination{})), "scripted at plugin://brain answers")
	_, err = w.Update(t.Context(), persona.Change{Organs: map[string]*persona.Model{"mouth": {Name: model.Name}}})
	wantIn(t, fmt.Sprint(err), "cannot speak")

	providing := brain.Providers
	brain.Providers = nil
	brain.Save()
	wantIn(t, ending(w, persona.Words{Text: "still there?"}).Error, "the provider own is the plugin brain's, which is gone")
	brain.Providers = providing
	brain.Save()
	obey(w, life.Main, "/wake")
	hometest.Eventually(t, "her message is answered", func() bool { return w.Said()[len(w.Said())-1] == "Done." })
}

func TestAPluginsInstructionsAndSkins(t *testing.T) {
	t.Parallel()
	w := personatest.New(t, agreeable)
	style := plug.Plug(w, plugins.Manifest{ID: "style", Instructions: "how", Skins: []plugins.Skin{
		{Name: "moss", Dark: true, Colours: map[string]string{"Ground": "#0A1a0a"}, Accents: []string{"#88cc88", "#cccc88"}}, {Name: "paper"},
	}}, nil)
	folder := w.Roster.Plugins.Folder("style")
	must(t, folder.Write("how/folding/SKILL.md", []byte("---\nname: Folding cranes\ndescription: Fold a crane.\n---\nSee steps.txt.")))
	must(t, folder.Write("how/folding/steps.txt", []byte("Fold it twice.")))
	_, private := outside(t)
	if err := os.Symlink(private, folder.Path("how", "linked.md")); err != nil {
		t.Log(err)
	}
	wantIn(t, result(w, cycle.LoadInstruction, "intention", "folding cranes"), "See steps.txt.")
	wantOut(t, w.LastRequest().Text(), "precious", "linked")
	wantIn(t, result(w, "read_file", "path", folder.Path("how", "folding", "steps.txt")), "Fold it twice.")
	wantIn(t, result(w, "read_file", "path", folder.Path(plugins.ManifestFile)), "never allowed")
	wantOut(t, nextPrompt(beside(w, w.Create("Bo").Persona)), "cranes")

	want(t, "/skin", obey(w, life.Main, "/skin MOSS").Text, "The skin is now moss.")
	skin := w.Roster.Skin()
	want(t, "its colours", []string{skin.Ground, skin.Text, skin.Accents[4], skin.Accents[5]}, []string{"#0A1a0a", "#e8e8e6", "#88cc88", "#cccc88"})
	wantIn(t, hookProblems(w), "the skin paper of the plugin style is left out")
	style.Skins = nil
	style.Save()
	want(t, "once it is gone", w.Roster.Skin().Name, "default")
}
