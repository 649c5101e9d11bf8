package persona

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
)

// columns lines up rows whose cells are parted by tabs.
func columns(rows []string) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, strings.Join(rows, "\n")) // a Builder takes everything
	_ = table.Flush()
	return strings.TrimRight(out.String(), " \n")
}

// pointed marks the entry of a list that the person is at.
func pointed(name string, here bool) string {
	if here {
		return "* " + name
	}
	return "  " + name
}

func (p *Persona) clock(t time.Time) string {
	if t.IsZero() {
		return "none"
	}
	return t.In(p.Zone()).Format("2006-01-02 15:04")
}

func helpCommand(_ context.Context, p *Persona, _, about string) (Outcome, error) {
	commands := p.Commands()
	if word, _, ok := slashed("/" + strings.TrimPrefix(about, "/")); ok && word != "" {
		if one, _, slips := nearest(commands, word); slips == 0 {
			commands = []Command{one}
		}
	}
	var rows []string
	for _, command := range commands {
		row := "/" + command.Name + " " + command.Usage + "\t" + command.Description
		if len(command.Aliases) > 0 {
			row += " (also /" + strings.Join(command.Aliases, ", /") + ")"
		}
		if command.Plugin != "" {
			row += " [plugin]"
		}
		rows = append(rows, row)
	}
	return Outcome{Text: columns(rows)}, nil
}

func personaNames(p *Persona) (names []string) {
	for _, each := range p.roster.All() {
		names = append(names, each.Name())
	}
	return names
}

func personaCommand(_ context.Context, p *Persona, _, name string) (Outcome, error) {
	if name == "" {
		var rows []string
		for _, each := range p.roster.All() {
			status := each.Brief()
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s", pointed(each.Name(), each == p), status.Status, status.Config.Thinking.Model))
		}
		return Outcome{Text: columns(rows)}, nil
	}
	other, err := p.roster.Find(name)
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{"The persona is " + other.Name() + ".", &cycle.Move{Persona: other.ID()}}, nil
}

func statusCommand(_ context.Context, p *Persona, thread, _ string) (Outcome, error) {
	status := p.Status()
	mind := status.Config.Thinking
	rows := []string{
		"Name\t" + status.Config.Name,
		"Status\t" + strings.TrimSuffix(string(status.Status)+": "+status.Cause, ": "),
		fmt.Sprintf("Mind\t%s (%s at %s)", mind.Model, mind.Provider, mind.URL),
		"Thread\t" + thread, "Next night\t" + Moment(status.NextNight), "Last diary\t" + Moment(status.LastDiary),
	}
	if here, _ := p.home.Life.Thread(thread); here.Model != "" { // a record that cannot be read is among the problems
		rows = slices.Insert(rows, 3, "Answers here\t"+here.Model+", until you say /model default")
	}
	for _, problem := range status.Problems {
		rows = append(rows, "Problem\t"+problem)
	}
	open, _ := p.Questions() // a record that cannot be read is among the problems
	for _, question := range open {
		rows = append(rows, "She asks to\t"+cycle.Brief(question.Tool, question.Args))
	}
	return Outcome{Text: columns(rows)}, nil
}

// stopCommand says Stop for the person, unless there is nothing to stop: she would call her Mind to say so.
func stopCommand(_ context.Context, p *Persona, thread, _ string) (Outcome, error) {
	state, err := p.home.Life.Thread(thread)
	if err != nil {
		return Outcome{}, err
	}
	open, err := p.Questions()
	commands := slices.ContainsFunc(p.background.all(), func(j *job) bool { return j.Thread == thread })
	if !state.Busy && !commands && !slices.ContainsFunc(open, func(a life.Approval) bool { return a.Thread == thread }) {
		return Outcome{Text: "She is doing nothing in this thread."}, err
	}
	_, err = p.Hear(Words{Text: "Stop", Thread: thread})
	return Outcome{Text: "She is told to stop."}, err
}

func sleepCommand(ctx context.Context, p *Persona, _, _ string) (Outcome, error) {
	warning, err := p.Sleep(ctx)
	text := p.Name() + " has slept, and her diary is written."
	if warning != "" {
		text += "\nNote: " + warning + "."
	}
	return Outcome{Text: text}, err
}

func wakeCommand(_ context.Context, p *Persona, _, _ string) (Outcome, error) {
	awake := Outcome{Text: p.Name() + " is awake."}
	if p.Brief().Running { // waking would cut her turn off
		return awake, nil
	}
	err := p.SetStatus(home.Active)
	if now := p.Brief(); err == nil && now.Status == home.Sick {
		err = refuse(ErrConflict, "%s", now.Cause)
	}
	return awake, err
}

func exitCommand(context.Context, *Persona, string, string) (Outcome, error) {
	return Outcome{"She goes on living while you are away.", &cycle.Move{Leave: true}}, nil
}
