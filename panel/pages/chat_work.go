package pages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/persona"
)

// The most bytes shown of an argument or a result: of a step in her record, which is fetched by itself, and of one that is not there yet.
const storedBytes, runningBytes = 200_000, 2000

// work is the fold for what she did in a turn.
type work struct {
	Summary string
	Busy    bool
	Millis  int64 // that it has been under way
	Steps   []step
	Partly  bool // these are only its last steps
	Figures []named
}

type named struct{ Name, Text string }

// step is one line of the fold. One that has an ID is in her record, and its Detail is fetched.
type step struct {
	ID                int64
	Deed, Aim         string
	Outcome, Progress string
	Took              string
	Detail            stepDetail
}

type stepDetail struct {
	Tool   string
	Args   []named
	Result string
}

// turnStages lists her stages in the order of a beat, each with what it is in plain words.
func turnStages() []named {
	return []named{
		{"realize", "Reading"}, {"understand", "Taking stock"}, {"recognize", "Thinking"}, {"learn", "Learning how"},
		{"decide", "Working"}, {"consolidate", "Folding her day into memory"}, {"archive", "Clearing her mind"},
	}
}

func deed(tool string) string {
	return cmp.Or(map[string]string{
		"read_file": "Read", "write_file": "Write", "edit_file": "Edit", "search_files": "Search her files for", "read_document": "Study",
		"shell": "Run", "background": "Run in the background", "http_request": "Fetch", "web_search": "Search the web for",
		"recall": "Recall", "remember": "Remember", "look": "Look at", "listen": "Listen to", "draw": "Draw a picture", "send": "Send you",
		"calendar": "Use her calendar", "screen": "Use the screen", "secrets": "List her secrets", "draft_persona": "Design a persona",
		"draft_team": "Design a team", "delegate": "Delegate",
		cycle.LoadInstruction: "Look up how to go about", cycle.ThinkDeeper: "Think deeper", cycle.UseTool: "Look up a tool",
	}[tool], tool)
}

func duration(millis int64) string {
	switch {
	case millis < 100:
		return "under 0.1 s"
	case millis < 60_000:
		return fmt.Sprintf("%.1f s", float64(millis)/1000)
	}
	return strings.NewReplacer("h", " h ", "m", " min ", "s", " s").Replace((time.Duration(millis) * time.Millisecond).Round(time.Second).String())
}

func lasted(e *life.Effort) (millis int64) {
	for _, each := range e.Stages {
		millis += each
	}
	return millis
}

func summary(e *life.Effort) string {
	millis := lasted(e)
	if e.Steps == 0 {
		return "Thought for " + duration(millis)
	}
	steps := english.Plural(e.Steps, "step", "") + " in " + duration(millis)
	if e.Failed > 0 { // her own words may say that all went well
		steps += fmt.Sprintf(" · %d failed", e.Failed)
	}
	return steps
}

func figures(e *life.Effort) (all []named) {
	if e == nil {
		return nil
	}
	var stages []string
	for _, stage := range turnStages() {
		if millis, entered := e.Stages[stage.Name]; entered {
			stages = append(stages, strings.TrimSuffix(stage.Text+" "+duration(millis), " "+duration(0)))
		}
	}
	if all = []named{{"Stages", strings.Join(stages, " · ")}}; e.Calls == 0 {
		return all
	}
	comma := func(n int) string { return humanize.Comma(int64(n)) }
	read := comma(e.Input) + " read"
	if e.Cached > 0 {
		read += " (" + comma(e.Cached) + " from a cache)"
	}
	all = append(all, named{"Tokens", read + " and " + comma(e.Output) + " written, in " + english.Plural(e.Calls, "call", "") + " to a model"})
	if e.Priced > 0 {
		all = append(all, named{"Cost", (&life.Usage{Calls: e.Calls, Cost: e.Cost, Priced: e.Priced}).Money()})
	}
	return all
}

func callStep(tool string, args json.RawMessage) step {
	return step{Deed: deed(tool), Aim: strings.TrimPrefix(strings.TrimPrefix(cycle.Brief(tool, args), tool), " ")}
}

func storedSteps(messages []life.Message) (steps []step) {
	for _, m := range messages {
		next := step{Deed: "Open what you sent", Outcome: string(life.OK)}
		if m.Call != nil {
			next = callStep(m.Call.Name, m.Call.Args)
			next.Outcome = string(m.Outcome)
		}
		if next.ID = m.ID; m.Took >= 100 {
			next.Took = duration(m.Took)
		}
		steps = append(steps, next)
	}
	return steps
}

func runningStep(call cycle.Event) step {
	s := callStep(call.ToolName, call.Args)
	s.Outcome, s.Progress, s.Detail = "running", call.Message, detail(call.ToolName, call.Args, "", runningBytes)
	if call.Ended != nil {
		s.Outcome, s.Detail.Result = string(life.Failed), prose.ClipBytes(call.Result, runningBytes)
		if call.OK {
			s.Outcome = string(life.OK)
		} else if call.Waiting {
			s.Outcome = string(life.Waiting)
		}
	}
	return s
}

func detail(tool string, args json.RawMessage, result string, bytes int) stepDetail {
	d := stepDetail{Tool: tool, Result: prose.ClipBytes(result, bytes)}
	var fields map[string]json.RawMessage
	if json.Unmarshal(args, &fields) != nil && len(args) > 0 {
		fields = map[string]json.RawMessage{"arguments": args}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var text string
		if json.Unmarshal(fields[name], &text) != nil {
			text = string(fields[name])
		}
		d.Args = append(d.Args, named{name, prose.ClipBytes(text, bytes)})
	}
	return d
}

func storedDetail(m *life.Message) stepDetail {
	if m.Call == nil {
		return detail("", nil, strings.TrimSpace(m.Beside), storedBytes)
	}
	return detail(m.Call.Name, m.Call.Args, m.Text, storedBytes)
}

// endedWork returns the fold of the turn that m ends.
func endedWork(p *persona.Persona, m *life.Message) (work, error) {
	steps, err := p.Steps(m.Thread, m.Seq)
	return work{Steps: storedSteps(steps), Partly: len(steps) == persona.MaxSteps, Figures: figures(m.Effort)}, err
}

// Working renders the fold of the turn that has not ended in a thread, if there is one.
func Working(p *persona.Persona, thread string) template.HTML {
	doing := p.Doing(thread)
	stored, _ := p.Steps(thread, 0) // her banner tells of a record that cannot be read
	w := work{Busy: doing.Effort != nil, Steps: storedSteps(stored), Partly: len(stored) == persona.MaxSteps, Figures: figures(doing.Effort)}
	if w.Busy {
		w.Millis = lasted(doing.Effort)
	}
	latest := stored[max(0, len(stored)-len(doing.Calls)):]
	for _, call := range doing.Calls {
		if call.Ended == nil || !slices.ContainsFunc(latest, func(m life.Message) bool { return m.Call != nil && m.Call.ID == call.ToolCallID }) {
			w.Steps = append(w.Steps, runningStep(call))
		}
	}
	switch running := slices.IndexFunc(w.Steps, func(s step) bool { return s.Outcome == "running" }); {
	case !w.Busy && len(w.Steps) == 0:
		return ""
	case !w.Busy:
		w.Summary = english.Plural(len(w.Steps), "step", "") + " so far"
	case running >= 0:
		w.Summary = "Working: " + strings.TrimSpace(w.Steps[running].Deed+" "+w.Steps[running].Aim)
	default:
		w.Summary = "Thinking"
		for _, stage := range turnStages()[2:] { // those before pass in a moment
			if stage.Name == doing.Stage {
				w.Summary = stage.Text
			}
		}
		if len(w.Steps) > 0 {
			w.Summary += ", after " + english.Plural(len(w.Steps), "step", "")
		}
	}
	return render("chat-working", w)
}
