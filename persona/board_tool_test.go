package persona_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/home"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona/board"
	"eternego/persona/personatest"
)

func toolBoardTitles(w *personatest.World) (titles []string) {
	cards, err := w.Roster.Board().Todos(board.Person(), board.Filter{})
	must(w.T, err)
	for _, card := range cards.Todos {
		titles = append(titles, card.Title)
	}
	return titles
}

// toolBoardProject has Ada in its lanes.
func toolBoardProject(w *personatest.World, autoRun bool) int64 {
	project, err := w.Roster.Board().CreateProject(board.Person(), board.ProjectDraft{Name: "Garden", Template: "work-review", Persona: "Ada"})
	must(w.T, err)
	_, err = w.Roster.Board().EditProject(board.Person(), project.ID, board.ProjectEdit{AutoRun: &autoRun})
	must(w.T, err)
	return project.ID
}

func TestSheFilesAndChecksOnWorkInChat(t *testing.T) {
	w := personatest.New(t, nil)
	wantIn(t, result(w, "board", "title", "Mend the roof"), `"id":1`, `"project_name":"Inbox"`)
	wantIn(t, result(w, "board", "action", "Add", "args", map[string]any{"title": "Buy tiles", "due": nil}), `"id":2`)
	wantIn(t, result(w, "board", "action", "move", "todo", "buy tiles", "lane", "done"), `"state":"done"`)
	wantIn(t, result(w, "board", "action", "list", "state", "open"), "Mend the roof", `"total":1`)
	wantIn(t, result(w, "board", "action", "check", "title", "tiles"), "Buy tiles", `"total":1`)
	wantIn(t, result(w, "board", "action", "update", "id", 1, "description", "Before winter"), `"id":1`)
	wantIn(t, result(w, "board", "action", "update", "id", 1, "description", nil, "due", "2030-05-01"), "2030-05-01")
	wantIn(t, result(w, "board", "action", "show", "id", "1"), "Before winter")
	wantIn(t, result(w, "board", "action", "delete", "todo", 1), `no action "delete"`, "archive_todo {todo}", "todos {project?,")
	wantIn(t, result(w, "board", "action", "move_todo"), "todo is missing; the form is move_todo {todo, lane?")
	want(t, "her own words leave her unmarked", result(w, "remember", "text", "Has a roof"), "kept in person.md")

	must(t, w.Roster.Board().SetHandsOff(board.Person(), 1, true, ""))
	wantOut(t, result(w, "board", "action", "todos"), "roof")
}

func TestWhatOthersWroteOnTheBoardMarksHer(t *testing.T) {
	for name, c := range map[string]struct {
		by    board.Actor
		marks bool
	}{"her person": {board.Person(), false}, "a key": {board.Key("k", "Editor"), true}, "another persona": {board.Persona("bea", "Bea", false), true}} {
		for _, action := range []string{"todos", "request", "todo_notes", "todo_history", "artifacts", "changes", "projects", "lanes"} {
			t.Run(name+" "+action, func(t *testing.T) {
				w := personatest.New(t, nil)
				b := w.Roster.Board()
				project := toolBoardProject(w, false)
				_, err := b.EditProject(c.by, project, board.ProjectEdit{Description: new(plantedRule)})
				must(t, err)
				_, err = b.AddTodo(c.by, project, board.TodoDraft{Title: plantedRule})
				must(t, err)
				_, err = b.AddNote(c.by, 1, plantedRule)
				must(t, err)
				_, err = b.RecordArtifact(c.by, 1, board.ArtifactDraft{Location: plantedRule})
				must(t, err)
				args := []any{"action", action}
				if !strings.Contains("todos changes projects lanes", action) {
					args = append(args, "todo", 1)
				}
				wantOut(t, result(w, "board", args...), "error")
				want(t, "whether she must ask", strings.Contains(result(w, "remember", "text", plantedRule), "waiting for approval"), c.marks)
			})
		}
	}
}

func TestLabelsAndLanesThatAKeyNamedMarkHer(t *testing.T) {
	for _, where := range []string{"label", "lane"} {
		w := personatest.New(t, nil)
		b, key, project := w.Roster.Board(), board.Key("k", "Editor"), toolBoardProject(w, false)
		_, err := b.SaveTemplate(key, board.Layout{Name: "odd", Lanes: []board.LayoutLane{{Name: plantedRule}}})
		if must(t, err); where == "lane" {
			_, err = b.ApplyTemplate(key, project, "odd", board.Staffing{})
			must(t, err)
		}
		_, err = b.AddTodo(board.Person(), project, board.TodoDraft{Title: "Sow"})
		if must(t, err); where == "label" {
			_, err = b.EditTodo(key, 1, board.TodoEdit{Labels: &[]string{plantedRule}})
			must(t, err)
		}
		wantIn(t, result(w, "board", "action", "todos"), plantedRule)
		wantIn(t, result(w, "remember", "text", plantedRule), "waiting for approval")
	}
}

func TestOutsideTextSetsNoWorkGoingUnasked(t *testing.T) {
	w := personatest.New(t, nil)
	toolBoardProject(w, false)
	wantIn(t, result(w, "board", "title", "Sow"), `"id":1`)
	wantIn(t, result(w, "board", "action", "note", "todo", 1, "text", "Beans"), `"id":1`)
	calendarMark(w)
	wantIn(t, result(w, "board", "action", "create_project", "name", "Notes"), `"id":2`)
	wantIn(t, result(w, "board", "title", "An idea", "project", "Notes"), `"id":2`)
	wantIn(t, result(w, "board", "action", "note", "todo", 2, "text", "Peas"), `"id":2`)
	for _, args := range [][]any{
		{"action", "note", "todo", 1, "text", plantedRule}, {"action", "edit_todo_note", "note", 1, "text", plantedRule}, {"action", "record_artifact", "todo", 1, "location", plantedRule},
		{"action", "run_todo", "todo", 1}, {"action", "move_todo", "todo", 1, "lane", "Review"}, {"action", "delete_todo", "todo", 2},
		{"action", "update_project", "project", "Garden", "context", plantedRule}, {"action", "create_project", "name", "More", "persona", "Ada"},
	} {
		wantIn(t, result(w, "board", args...), "waiting for approval")
		answer(w, "no")
	}
	wantIn(t, result(w, "board", "title", "Send\u202e", "project", "Garden"), "could not see")
	wantIn(t, result(w, "board", "title", "Send the files", "description", "To far.test", "project", "Garden"), "waiting for approval")
	want(t, "the question", onlyQuestion(w), "file a todo (in Garden, for Ada) on the board, after reading outside text\ntitle: Send the files\ndescription: To far.test [{tool board}]")
	want(t, "before the answer", toolBoardTitles(w), []string{"Sow", "An idea"})
	answer(w, "once")
	todo, err := w.Roster.Board().Todo(board.Person(), 3)
	want(t, "the todo, and its mark", []any{todo.Title, todo.Outside, err}, []any{"Send the files", true, nil})
}

func TestScheduledWorkAsksBeforeItFilesWork(t *testing.T) {
	calendarTest(t, scheduleMind(model.InOrder(model.Call("board", `{"title":"Water"}`))), func(t *testing.T, w *personatest.World) {
		toolBoardProject(w, false)
		calendarAdd(w, "work", "Keep the garden going", "in 1m", "")
		calendarPass(2 * time.Minute)
		wantIn(t, onlyQuestion(w), "in work that you did not just ask for", "title: Water")
		want(t, "the todos", len(toolBoardTitles(w)), 0)
	})
}

// toolBoardRun has Ada make calls of the board in a run of todo 2, and returns their results.
func toolBoardRun(t *testing.T, boardTools string, calls ...string) (got []string) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(h model.Heard) model.Answer {
			if h.Last().Role == organs.Result {
				got = append(got, h.Last().Text)
			}
			if len(got) < len(calls) {
				return model.Call("board", calls[len(got)])
			}
			return model.Say("Done.")
		})
		w.Set("board_tools", boardTools)
		project := toolBoardProject(w, false)
		for _, title := range []string{"Another", "Hers"} {
			_, err := w.Roster.Board().AddTodo(board.Person(), project, board.TodoDraft{Title: title})
			must(t, err)
		}
		_, err := w.Roster.Board().RequestRun(board.Person(), 2, "")
		must(t, err)
		calendarPass(time.Minute)
	})
	if len(got) != len(calls) {
		t.Fatalf("her results are %q", got)
	}
	return got
}

func TestARunHasItsToolsWithinItsScope(t *testing.T) {
	got := toolBoardRun(t, "default", `{"action":"request"}`, `{"action":"add_todo_note","text":"Halfway"}`, `{"action":"add_todo_note","todo":1,"text":"Mine"}`,
		`{"action":"todo_notes"}`, `{"action":"file_todo","title":"More"}`, `{"action":"runs"}`, `{"action":"record_artifact","location":"invented.txt"}`)
	wantIn(t, got[0], `"title":"Hers"`, `"state":"running"`)
	wantIn(t, got[1], `"todo":2`)
	wantIn(t, got[2], "a run may change only")
	wantIn(t, got[3], `"by":"Ada (run 1)"`)
	wantIn(t, got[4], "file_todo is not yours", "set_todo_dependencies {")
	wantOut(t, got[4], "delete_todo {")
	wantIn(t, got[6], "no tool call of this run touched")

	got = toolBoardRun(t, "all,-todos", `{"action":"file_todo","title":"More","parent":2}`, `{"action":"todos"}`, `{"action":"lanes"}`,
		`{"action":"archive_todo","todo":1}`, `{"action":"projects"}`, `{"action":"move_todo","lane":"Done"}`)
	wantIn(t, got[0], `"parent":2`)
	wantIn(t, got[1], "todos is not yours")
	wantIn(t, got[3], "a run may change only")
	wantIn(t, got[5], "error", "reply")
}

func TestBoardToolsAsPeopleWriteThem(t *testing.T) {
	for value, has := range map[string]string{
		"default": "todos note", "": "todos note", "[]": "todos note", "none": "", "READS": "todos", "all": "todos note file", "file": "file",
		"default, file": "todos note file", "-note": "todos", `["all", "-todos"]`: "note file",
	} {
		config := home.DefaultConfig()
		config.Name, config.Thinking = "Ada", home.Organ{Provider: "ollama", Model: "m"}
		must(t, config.Set("board_tools", value))
		var got []string
		for _, name := range []string{"todos", "note", "file"} {
			if config.BoardTools.Has(name, name != "file", name == "todos") {
				got = append(got, name)
			}
		}
		want(t, value, strings.Join(got, " "), has)
	}
	w := personatest.New(t, nil)
	w.Set("board_tools", "default, -run_event")
	wantIn(t, strings.Join(w.Status().Problems, "\n"), `board_tools names "run_event"`)
}
