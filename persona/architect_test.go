package persona_test

import (
	"fmt"
	"strings"
	"testing"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

func fromTemplate(w *personatest.World, name, template string) (persona.Born, error) {
	return w.Roster.Create(w.T.Context(), persona.Birth{
		Name: name, Template: template, NoCheck: true,
		Thinking: persona.Model{Provider: "openai-compatible", Name: model.Name, URL: "http://127.0.0.1:1", Key: "the-architects-key", Context: 16000},
	})
}

func templateWorld(t *testing.T, template string) *personatest.World {
	w := personatest.Empty(t, model.InOrder())
	born, err := fromTemplate(w, "Ada", template)
	must(t, err)
	w.Become(born.Persona)
	return w
}

func TestEachTemplateMakesAPersona(t *testing.T) {
	w := personatest.Empty(t, model.InOrder())
	all, err := w.Roster.Templates()
	must(t, err)
	var names []string
	for _, template := range all {
		names = append(names, template.Name)
		born, err := fromTemplate(w, template.Name, strings.ToUpper(template.Name))
		must(t, err)
		w.Become(born.Persona)
		config := w.Brief().Config
		wantIn(t, nextPrompt(w), strings.TrimSpace(string(template.Files["soul.md"])))
		want(t, template.Name+" is described", config.Description != "" && len(config.Capabilities) > 0, true)
		want(t, template.Name+" has the default soul", w.File("soul.md") == cycle.Soul(), template.Name == "companion")
		want(t, template.Name+"'s problems", w.Status().Problems, []string{})
		has := map[string]bool{}
		for _, tool := range w.Tools() {
			has[tool.Name] = tool.InToolset
		}
		want(t, template.Name+" can think deeper, and run long commands if any", []bool{has["think_deeper"], has["background"]}, []bool{true, has["shell"]})
		want(t, template.Name+" can draft", strings.Contains(fmt.Sprint(w.LastRequest().Tools), "draft_persona"), template.Name == "architect")
	}
	want(t, "templates", names, []string{"companion", "architect", "engineer", "planner", "researcher", "reviewer", "supervisor", "team-architect", "worker"})
	_, err = fromTemplate(w, "Bo", "poet")
	wantIn(t, fmt.Sprint(err), "choose from companion, architect")
}

func TestAReviewerCannotWriteWhateverSheIsGranted(t *testing.T) {
	w := templateWorld(t, "reviewer")
	folder, file := outside(t)
	must(t, w.Grant(home.Grant{Kind: "write", Target: folder}))
	wantIn(t, result(w, "read_file", "path", file), "precious words")
	for _, tool := range []string{"write_file", "edit_file", "shell", "http_request", "remember"} {
		wantIn(t, result(w, tool, "path", file), "you have no tool called "+tool)
	}
}

func draft(w *personatest.World, name string, more ...any) string {
	w.T.Helper()
	args := append([]any{"name", name, "description", "Helps in the kitchen", "soul", "I cook.\nI taste.", "toolset", []string{"recall"}}, more...)
	return result(w, "draft_persona", args...)
}

func TestAnArchitectsDraftIsAlwaysShownAndApproved(t *testing.T) {
	w := templateWorld(t, "architect")
	must(t, w.Grant(home.Grant{Kind: "host", Target: "example.org"}))
	wantIn(t, result(w, "draft_persona"), "- recall: ", "taken: Ada")
	for i, with := range []string{persona.Always, persona.ForTask, persona.No} {
		wantIn(t, draft(w, fmt.Sprint("Cook", strings.Repeat("e", i))), "waiting for approval")
		open, err := w.Questions()
		must(t, err)
		wantIn(t, open[0].Question, "Name: Cook", "Helps in the kitchen", "Tools: recall", "I cook.\nI taste.")
		want(t, "personas before the answer", len(w.Roster.All()), 1+i)
		answer(w, with)
	}
	want(t, "personas", len(w.Roster.All()), 3)
	wantIn(t, strings.Join(w.Said(), "\n"), "`eternego diary new-phrase Cook`")

	p, err := w.Roster.Find("cook")
	must(t, err)
	cook := beside(w, p)
	config := cook.Brief().Config
	grants, _ := cook.Grants()
	key, _ := cook.Home.Secrets.Resolve(config.Thinking.APIKey)
	want(t, "her Mind", config.Thinking, w.Brief().Config.Thinking)
	want(t, "her key, soul, toolset and grants", []any{key, cook.File("soul.md"), config.Toolset, len(grants)}, []any{"the-architects-key", "I cook.\nI taste.\n", []string{"recall"}, 0})
	wantIn(t, fmt.Sprint(cook.Status().Problems, cook.Said()), "no recovery phrase", "Cook is born")
	_, _, err = cook.NewPhrase(t.Context())
	must(t, err)
	want(t, "problems once she has her words", cook.Status().Problems, []string{})

	must(t, w.Roster.Delete(p))
	wantIn(t, draft(w, "Cook"), "waiting for approval")
}

func TestADraftThatCannotBeMadeAsksNobody(t *testing.T) {
	w := templateWorld(t, "architect")
	wantIn(t, draft(w, "ada"), "is taken")
	wantIn(t, draft(w, "Bo", "toolset", []string{"teleport"}), "error", "- read_file")
	wantIn(t, draft(w, "Bo", "toolset", []string{"draft_persona"}), "error")
	wantIn(t, draft(w, "Bo", "toolset", nil), "give her a toolset")
	wantIn(t, draft(w, "Bo", "soul", "I cook.\U000E0041"), "could not see")
	wantIn(t, draft(w, "Bo", "soul", strings.Repeat("x", 2001)), "2000")
	want(t, "questions", len(questions(w)), 0)

	w.Model.Follow(model.InOrder(model.Call("draft_persona", `{"name":"Bo","description":"x","soul":"x","toolset":[]}`)))
	w.Events(w.Talk(persona.Words{Text: "go", Thread: life.Main, Unattended: true}))
	wantIn(t, w.LastRequest().Last().Text, "nobody is here to ask", "in the panel")
	want(t, "personas", len(w.Roster.All()), 1)
}
