package pages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"

	"eternego/persona/board"
)

type runView struct {
	board.Run
	Word, Tone string
	When, Took string
	Why        template.HTML
	Tokens     int

	Title     string // its todo's
	Log       []logLine
	Questions []asked
	Here      bool // its persona still exists
}

// asked is the open questions of one thread of a run.
type asked struct {
	Persona string
	HTML    template.HTML
}

// logLine is an event of a run. A call and its result are two.
type logLine struct {
	board.RunEvent
	Step step
}

func (p *boardPage) runRow(run board.Run) runView {
	v := runView{Run: run, When: when(run.Started, p.Zone), Why: reasonOf(run.Error), Tokens: int(run.TokensIn + run.TokensOut)}
	if !run.Ended.IsZero() {
		v.Took = duration(run.Ended.Sub(run.Started).Milliseconds())
	}
	switch {
	case run.Status == board.RunLive && run.Approval != "":
		v.Word, v.Tone = "Asks you", "is-asking"
	case run.Status == board.RunLive:
		v.Word, v.Tone = "Running", "is-running"
	case run.Status == board.RunStopped:
		v.Word, v.Tone = "Stopped", "is-parked"
	case run.Status == board.RunError:
		v.Word, v.Tone = "Failed", "is-failed"
	case run.Verdict == "FAIL":
		v.Word, v.Tone = "Sent it back", "is-failed"
	default:
		v.Word, v.Tone = cmp.Or(map[string]string{"verdict": "Passed it", "refine": "Refined it", "split": "Split it"}[run.Outcome], "Reported"), "is-done"
	}
	return v
}

// runOf returns a run with its log, and any question that waits in it.
func (p *boardPage) runOf(id int64) (runView, error) {
	run, err := p.board.Run(p.you, id)
	if err != nil {
		return runView{}, err
	}
	v := p.runRow(run)
	events, err := p.board.RunEvents(p.you, id, 0)
	for _, event := range events {
		line := logLine{RunEvent: event}
		if event.Kind == board.EventTool {
			line.Step = callStep(event.Tool, json.RawMessage(event.Text))
			line.Step.Detail = detail(event.Tool, json.RawMessage(event.Text), "", storedBytes)
		}
		v.Log = append(v.Log, line)
	}
	_, gone := p.roster.Find(run.Persona)
	if v.Here = gone == nil; run.Approval == "" {
		return v, err
	}
	for _, her := range p.roster.All() {
		for _, thread := range her.ThreadsIn(run.ID) {
			if open := questions(her, thread); open != "" {
				v.Questions = append(v.Questions, asked{her.ID(), open})
			}
		}
	}
	return v, err
}

func (p *boardPage) run() (any, error) {
	v, err := p.runOf(p.number)
	if err != nil {
		return nil, err
	}
	todo, err := p.board.Todo(p.you, v.Todo)
	if err != nil {
		return nil, err
	}
	v.Title, p.Title = todo.Title, fmt.Sprintf("%s on %s", v.PersonaName, todo.Title)
	return v, p.enter(v.Project)
}
