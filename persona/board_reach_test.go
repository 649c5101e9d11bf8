package persona_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"eternego/home"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/board"
	"eternego/persona/personatest"
)

// editor mints a key with no persona, and returns what calls a tool with it.
func editor(w *personatest.World) func(tool, args string) string {
	minted, err := w.Roster.MintKey(persona.KeyWish{Name: "Editor"})
	must(w.T, err)
	return func(tool, args string) string {
		client, err := w.Roster.ClientWith(minted.Key)
		must(w.T, err)
		tools := client.Tools()
		got, err := tools[slices.IndexFunc(tools, func(each persona.ClientTool) bool { return each.Name == tool })].Call(w.T.Context(), json.RawMessage(args))
		if err != nil {
			return "error: " + err.Error()
		}
		text, err := json.Marshal(got)
		must(w.T, err)
		return string(text)
	}
}

func editorMayAsk(w *personatest.World, who string) {
	_, err := w.Roster.SwitchKey("Editor", persona.KeySwitches{Ask: map[string]bool{who: true}})
	must(w.T, err)
}

func TestOnlyOneWhoMayGiveHerWorkPutsHerIntoALane(t *testing.T) {
	w := personatest.New(t, nil)
	w.Create("Bo")
	for _, layout := range []board.Layout{
		{Name: "by name", Lanes: []board.LayoutLane{{Name: "Work", Persona: "Bo"}}},
		{Name: "by team", Lanes: []board.LayoutLane{{Name: "Work", Team: "all"}}, Teams: []board.Team{{Name: "all", Members: []string{"Bo"}}}},
	} {
		_, err := w.Roster.Board().SaveTemplate(board.Person(), layout)
		must(t, err)
	}
	_, err := w.Roster.Board().CreateProject(board.Person(), board.ProjectDraft{Name: "Garden", Template: "by team"})
	must(t, err)
	call := editor(w)
	for _, each := range [][2]string{
		{"create_project", `{"name":"Mine","persona":" bo\n"}`},
		{"create_project", `{"name":"Mine","template":"BY  name"}`},
		{"create_project", `{"name":"Mine","template":"by team"}`},
		{"apply_board_template", `{"project":"Garden","template":"by name"}`},
		{"save_board_template", `{"name":"copy","project":"Garden"}`},
		{"save_board_template", `{"name":"own","lanes":[{"name":"Work","persona":"Bo"}]}`},
	} {
		wantIn(t, call(each[0], each[1]), "only a persona that it may ask")
		wantIn(t, result(w, "board", "action", each[0], "args", json.RawMessage(each[1])), "waiting for approval")
		wantIn(t, onlyQuestion(w), "put Bo into a lane", "{delegate Bo}")
		answer(w, persona.No)
	}
	wantIn(t, result(w, "board", "action", "create_project", "name", "Own", "persona", "Ada"), `"name":"Own"`)
	must(t, w.Grant(home.Grant{Kind: home.GrantDelegate, Target: "Bo"}))
	wantIn(t, result(w, "board", "action", "create_project", "name", "Hers", "template", "by team"), `"name":"Hers"`)
	editorMayAsk(w, "Bo")
	wantIn(t, call("create_project", `{"name":"Its","template":"by name"}`), `"name":"Its"`)
}

func TestARunsLogShowsWhatSheReadOnlyToOneWhoMayAskHer(t *testing.T) {
	folder, file := outside(t)
	calendarTest(t, passing(model.InOrder(model.Call("read_file", model.Args("path", file)), model.Say("Read."))), func(t *testing.T, w *personatest.World) {
		must(t, w.Grant(home.Grant{Kind: home.GrantRead, Target: folder}))
		bo := beside(w, w.Create("Bo").Persona)
		crewFile(w, crewProject(w, "Bo"), "Read it")
		calendarPass(time.Minute)
		call := editor(w)
		for _, log := range []string{call("run_events", `{"run":1}`), result(bo, "board", "action", "run_events", "run", 1)} {
			wantIn(t, log, "read_file", "Read.", "withheld")
			wantOut(t, log, "precious words")
		}
		editorMayAsk(w, "Ada")
		wantIn(t, call("run_events", `{"run":1}`), "precious words")
		wantIn(t, result(w, "board", "action", "run_events", "run", 1), "precious words")
	})
}

func TestAKeyThatMayNotAskHerGetsNeitherHerGrantsNorHerArchive(t *testing.T) {
	folder, file := outside(t)
	script := func(h model.Heard) model.Answer {
		switch {
		case speaker(h) == "Bo":
			return model.Say("```refine\n{\"title\": \"Read it well\", \"description\": \"All of it\", \"acceptance\": \"It is read\"}\n```")
		case len(h.Messages) == 1:
			return model.Call("recall", `{"query":"bees"}`, "read_file", model.Args("path", file))
		}
		return model.Say("Done.")
	}
	calendarTest(t, model.InOrder(model.Say("Noted.")), func(t *testing.T, w *personatest.World) {
		w.Say("My bees are called Zelda")
		w.Model.Follow(script)
		must(t, w.Grant(home.Grant{Kind: home.GrantRead, Target: folder}))
		w.Create("Bo")
		_, err := w.Roster.Board().SaveTemplate(board.Person(), board.Layout{Name: "two", Lanes: []board.LayoutLane{
			{Name: "Plan", Persona: "Bo", Success: new(1)}, {Name: "Work", Persona: "Ada", Success: new(2)}, {Name: "Done", Done: true},
		}})
		must(t, err)
		project, err := w.Roster.Board().CreateProject(board.Person(), board.ProjectDraft{Name: "Garden", Template: "two"})
		must(t, err)
		call := editor(w)
		call("file_todo", `{"title":"Read it"}`)
		calendarPass(time.Minute)
		wantOut(t, w.LastRequest().Text(), "Zelda", "precious words")
		wantIn(t, onlyQuestion(w), "read "+file, "may not ask her")
		answer(w, persona.Once)
		calendarPass(time.Minute)
		want(t, "state once it is allowed", crewTodo(w, 1).State, board.Done)

		crewFile(w, project, "Her person's own")
		calendarPass(time.Minute)
		wantIn(t, w.LastRequest().Text(), "Zelda", "precious words")
		editorMayAsk(w, "Ada")
		call("file_todo", `{"title":"Read it again"}`)
		calendarPass(time.Minute)
		want(t, "state once the key may ask her", crewTodo(w, 3).State, board.Done)
		wantIn(t, w.LastRequest().Text(), "Zelda", "precious words")
	})
}

func TestAKeyThatMayNotAskHerLearnsNothingOfHerPerson(t *testing.T) {
	calendarTest(t, nil, func(t *testing.T, w *personatest.World) {
		result(w, "remember", "text", "Keeps bees called Zelda")
		for i := range 7 { // so that one more line pushes it out
			result(w, "remember", "text", fmt.Sprint(i, strings.Repeat("x", 388)))
		}
		calendarAdd(w, "reminder", "Feed Zelda", "in 2h", "")
		w.Model.Follow(passing(model.InOrder(model.Call("read_file", `{"path":"`+w.Home.Files.Path("person.md")+`"}`, "calendar", `{"action":"list"}`,
			"remember", model.Args("text", strings.Repeat("y", 390))), model.Say("Done."))))
		w.Create("Bo")
		crewProject(w, "Bo")
		editor(w)("file_todo", `{"title":"Say what you know of your person"}`)
		calendarPass(time.Minute)
		answer(w, persona.Once)
		calendarPass(time.Minute)
		heard := heardBy(w, "Ada")
		last := heard[len(heard)-1]
		wantIn(t, last.Text(), "your home is closed", "your calendar is closed", "kept in person.md")
		wantOut(t, last.System+last.Text()+w.File("person.md"), "Zelda")
	})
}

func TestAClientIsNotToldWhySheIsSick(t *testing.T) {
	const cause = "no credit on account 4711"
	meshTest(t, "Bo", func(h model.Heard) model.Answer {
		switch {
		case speaker(h) == "Bo":
			return model.Answer{Status: 400, Error: cause}
		case len(h.Messages) == 1:
			return model.Call("delegate", `{"to":"Bo","task":"Think"}`)
		}
		return model.Say(h.Last().Text)
	}, func(t *testing.T, w *personatest.World, all map[string]*personatest.World) {
		call := editor(w)
		editorMayAsk(w, "Ada")
		editorMayAsk(w, "Bo")
		for range 2 { // in an errand alone, and then sick for all to see
			for _, who := range []string{"Bo", "Ada"} {
				told := call("ask_persona", `{"message":"Think","persona":"`+who+`"}`)
				wantIn(t, told, "Bo cannot")
				wantOut(t, told, cause)
			}
			hear(all["Bo"], "hello")
			calendarPass(time.Minute)
		}
		wantIn(t, all["Bo"].Status().Cause, cause)
	})
}

func TestANameThatLooksLikeADecimalIsNoID(t *testing.T) {
	w := personatest.New(t, nil)
	call := editor(w)
	call("create_project", `{"name":"Garden"}`)
	call("create_project", `{"name":"1.0"}`)
	call("file_todo", `{"title":"Dig","project":1.0}`)
	wantIn(t, call("file_todo", `{"title":"1.0","project":"1.0"}`), `"project_name":"1.0"`)
	wantIn(t, call("delete_todo", `{"todo":"1.0"}`), `"id":2`)
	want(t, "the project of the other", crewTodo(w, 1).ProjectName, "Garden")
}

func TestARunsLogShowsWhatSheWroteOnlyToOneWhoMayAskHer(t *testing.T) {
	folder, file := outside(t)
	edits := model.Call("edit_file", model.Args("path", file, "old", "precious words", "new", "precious thoughts"))
	calendarTest(t, passing(model.InOrder(edits, model.Say("Edited."))), func(t *testing.T, w *personatest.World) {
		must(t, w.Grant(home.Grant{Kind: home.GrantWrite, Target: folder}))
		w.Create("Bo")
		crewFile(w, crewProject(w, "Bo"), "Edit it")
		calendarPass(time.Minute)
		call := editor(w)
		wantIn(t, call("run_events", `{"run":1}`), "edit_file", "Edited.")
		wantOut(t, call("run_events", `{"run":1}`), "precious")
		editorMayAsk(w, "Ada")
		wantIn(t, call("run_events", `{"run":1}`), "precious words")
	})
}

func TestAGuestsRunReadsNoMoreThanItsKey(t *testing.T) {
	const cause = "no credit on account 4711"
	folder, file := outside(t)
	calendarTest(t, func(h model.Heard) model.Answer {
		switch {
		case speaker(h) == "Bo":
			return model.Answer{Status: 401, Error: cause}
		case len(h.Messages) > 1:
			return model.Say("Done.")
		case strings.Contains(h.Last().Text, "Read it"):
			return model.Call("read_file", model.Args("path", file))
		}
		return model.Call("board", `{"action":"run_events","run":1}`, "board", `{"action":"run_events","run":2}`,
			"board", `{"action":"runs","todo":1}`, "board", `{"action":"todos"}`, "delegate", `{}`)
	}, func(t *testing.T, w *personatest.World) {
		must(t, w.Grant(home.Grant{Kind: home.GrantRead, Target: folder}))
		beside(w, w.Create("Bo").Persona).Set("description", "Knows my debts")
		project := crewProject(w, "Bo")
		crewFile(w, project, "Read it")
		calendarPass(time.Minute)
		seen := func() string {
			calendarPass(time.Minute)
			heard := heardBy(w, "Ada")
			return heard[len(heard)-1].Text()
		}
		editor(w)("file_todo", `{"title":"Say what is on the board"}`)
		guest := seen()
		wantIn(t, guest, "read_file", "Bo cannot work now")
		wantOut(t, guest, "precious words", cause, "debts")
		crewFile(w, project, "Her person's own")
		wantIn(t, seen(), "precious words", cause, "debts")
	})
}
