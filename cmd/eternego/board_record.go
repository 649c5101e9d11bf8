package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"eternego/home/prose"
	"eternego/persona/board"
)

func (b *boardCLI) recordCommands() []*cobra.Command {
	handedBack := b.cardList("handed-back", "List all that waits for you, latest first", "Nothing waits for you.", func(boardAPI) (string, error) {
		if b.project != "" {
			return "/todos" + b.query() + "&state=handed+back", nil
		}
		return "/handed-back", nil
	})
	history := ofTodo(b, "history", "Show every change to a todo", "", func(e board.HistoryEvent) []string {
		what := strings.Join(e.Fields, ", ")
		if e.To != "" {
			what = strings.TrimSpace(e.From + " → " + e.To + " " + what)
		}
		return []string{clock(e.Time), e.Kind, e.By.String(), prose.Line(strings.Trim(what+" · "+e.Reason, " ·"))}
	})
	runs := ofTodo(b, "runs", "List a todo's runs, newest first", "It has not been run.", func(r board.Run) []string {
		return []string{
			fmt.Sprint(r.ID), clock(r.Started), r.Lane, r.PersonaName, string(r.Status),
			prose.Count(int(r.TokensIn+r.TokensOut), "token"), prose.Line(cmp.Or(r.Approval, r.Error, r.Verdict, r.Outcome)),
		}
	})
	return []*cobra.Command{handedBack, history, runs, b.runLog(), b.artifacts(), b.boardWide(b.spend())}
}

// ofTodo returns a command that lists the route of its name below a todo.
func ofTodo[T any](b *boardCLI, name, short, none string, row func(T) []string) *cobra.Command {
	return byNumber(b, "/todos", name+" ID", short, 1, 1, func(a boardAPI, todo string, _ []string, out *[]T) error {
		return a.get(todo+"/"+name, out)
	}, rowsOf(none, row))
}

// wholeTodo is what `board show` gives.
type wholeTodo struct {
	board.Todo
	Thread    []board.Remark   `json:"thread"`
	Artifacts []board.Artifact `json:"artifacts"`
}

func (b *boardCLI) show() *cobra.Command {
	return byNumber(b, "/todos", "show ID", "Show a todo, with its thread and artifacts", 1, 1, func(a boardAPI, todo string, _ []string, out *wholeTodo) error {
		return cmp.Or(a.get(todo, &out.Todo), a.get(todo+"/thread", &out.Thread), a.get(todo+"/artifacts", &out.Artifacts))
	}, sayTodo)
}

func sayTodo(t wholeTodo) {
	say("#%d %s", t.ID, t.Title)
	facts := [][]string{{"Project", t.ProjectName}, {"Lane", t.Lane}, {"State", standing(t.Card)}, {"Asks", prose.Line(t.Approval)}, {"Due", t.Due}, {"Labels", strings.Join(t.Labels, ", ")}}
	if t.Parent != 0 {
		facts = append(facts, []string{"Piece of", fmt.Sprint("#", t.Parent)})
	}
	sayFacts(facts)
	sayText("Description", t.Description)
	sayText("Acceptance", t.Acceptance)
	sayRows("Pieces", eachOf(t.Pieces, cardRow))
	sayRows("Waits on", eachOf(t.WaitsOn, cardRow))
	sayRows("Blocks", eachOf(t.Blocks, cardRow))
	sayRows("Artifacts", eachOf(t.Artifacts, artifactRow))
	for _, r := range t.Thread {
		heading := fmt.Sprintf("%s%s %d, by %s, %s", strings.ToUpper(string(r.Kind[:1])), r.Kind[1:], r.ID, r.By, clock(r.Time))
		if r.Edited {
			heading += " (edited)"
		}
		sayText(heading, r.Text)
	}
}

// sayFacts prints the names that have a value.
func sayFacts(facts [][]string) {
	var rows [][]string
	for _, fact := range facts {
		if fact[1] != "" {
			rows = append(rows, fact)
		}
	}
	table(rows)
}

// sayText indents a text, so that nothing in it passes for a heading.
func sayText(heading, text string) {
	if text = strings.TrimSpace(text); text != "" {
		say("\n%s\n  %s", heading, strings.ReplaceAll(text, "\n", "\n  "))
	}
}

func sayRows(heading string, rows [][]string) {
	if len(rows) > 0 {
		say("\n%s", heading)
		table(eachOf(rows, func(row []string) []string { return append([]string{""}, row...) }))
	}
}

func artifactRow(a board.Artifact) []string {
	return []string{fmt.Sprint(a.ID), a.Action, strings.Replace(a.Source, "client", "unverified", 1), prose.Line(a.Location)}
}

func (b *boardCLI) artifacts() *cobra.Command {
	list := onBoard(b, "artifacts [ID]", "List the files and links made for a todo, or for all", 0, 1, func(a boardAPI, args []string, out *[]board.Artifact) error {
		ids, err := readNumbers(args)
		switch {
		case err != nil:
			return err
		case len(ids) == 0:
			return a.get("/artifacts"+b.query(), out)
		}
		return a.get(fmt.Sprint("/todos/", ids[0], "/artifacts"), out)
	}, rowsOf("Nothing has been made yet.", func(a board.Artifact) []string { return append(artifactRow(a), a.TodoTitle) }))
	add := byNumber(b, "/todos", "add ID LOCATION [TITLE...]", "Point to a file or link that was made for a todo", 2, 1000, func(a boardAPI, todo string, rest []string, out *board.Artifact) error {
		return a.post(todo+"/artifacts", board.ArtifactDraft{Location: rest[0], Title: strings.Join(rest[1:], " ")}, out)
	}, func(a board.Artifact) { say("Artifact %d is on #%d.", a.ID, a.Todo) })
	return with(list, add, b.numberRemover("/artifacts", "remove ARTIFACT", "Remove an artifact; what it points to stays"))
}

// wholeRun is what `board log` gives.
type wholeRun struct {
	board.Run
	Events []board.RunEvent `json:"events"`
}

func (b *boardCLI) runLog() *cobra.Command {
	var prompts bool
	cmd := byNumber(b, "/runs", "log RUN", "Show what happened in a run", 1, 1, func(a boardAPI, run string, _ []string, out *wholeRun) error {
		return cmp.Or(a.get(run, &out.Run), a.get(run+"/events", &out.Events))
	}, func(r wholeRun) {
		sayFacts([][]string{
			{"Todo", fmt.Sprintf("#%d, in %s", r.Todo, r.Lane)}, {"Persona", r.PersonaName}, {"Model", r.Model}, {"Started", clock(r.Started)},
			{"Status", string(r.Status)}, {"Asks", prose.Line(r.Approval)}, {"Cause", prose.Line(r.Error)},
			{"Used", fmt.Sprintf("%d tokens in, %d out, %s", r.TokensIn, r.TokensOut, prose.Count(r.ToolCalls, "tool call"))},
		})
		if prompts {
			sayText("System prompt", r.System)
			sayText("Message", r.Message)
		}
		sayRows("Events", eachOf(r.Events, func(e board.RunEvent) []string {
			return []string{e.Time.Local().Format(time.TimeOnly), e.Kind, prose.Line(e.Tool + " " + e.Text)}
		}))
		sayText("Reply", r.Reply)
	})
	cmd.Flags().BoolVar(&prompts, "prompts", false, "show what she was given, too")
	return cmd
}

func (b *boardCLI) spend() *cobra.Command {
	var days int
	cmd := onBoard(b, "spend", "Sum runs and tokens, by project and persona", 0, 0, func(a boardAPI, _ []string, out *[]board.Spending) error {
		if days < 1 || days > 36_500 {
			return misuse{errors.New("--days takes a number from 1 to 36500")}
		}
		return a.get("/spend?since="+url.QueryEscape(time.Now().AddDate(0, 0, -days).Format(time.RFC3339)), out)
	}, rowsOf("Nothing was run in that time.", func(s board.Spending) []string {
		return []string{s.ProjectName, s.PersonaName, prose.Count(s.Runs, "run"), fmt.Sprintf("%d tokens in, %d out", s.TokensIn, s.TokensOut)}
	}))
	cmd.Flags().IntVar(&days, "days", 30, "how far back to count")
	return cmd
}
