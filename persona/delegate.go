package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
)

const (
	delegateTool = "delegate"

	maxDepth     = 3
	maxTasks     = 12 // of one call
	maxBelow     = 36 // that one call leads to, at any depth, with its own
	tasksAtOnce  = 5  // of one call
	maxDelegated = 16 // that one persona has under way
	standIns     = 2  // who are tried for a capability when the first cannot begin

	longestResult  = 20_000 // characters, of one task
	longestResults = 60_000 // and of all
)

// assignment is one task as she gives it.
type assignment struct {
	To   string `json:"to,omitempty" jsonschema:"a persona's name, or a capability"`
	Task string `json:"task,omitempty" jsonschema:"all that she needs to know; she sees nothing of this conversation"`
}

type delegateArgs struct {
	assignment
	Tasks []assignment `json:"tasks,omitempty" jsonschema:"several at once"`
}

// all returns each task. What an entry of Tasks leaves out is what stands beside the list, so one task can go to several.
func (a delegateArgs) all() (all []assignment) {
	shared := false
	for _, each := range a.Tasks {
		if each != (assignment{}) {
			shared = shared || each.To == "" || each.Task == ""
			all = append(all, assignment{cmp.Or(each.To, a.To), cmp.Or(each.Task, a.Task)})
		}
	}
	if a.assignment != (assignment{}) && (len(all) == 0 || !shared && a.To != "" && a.Task != "" && !slices.Contains(all, a.assignment)) {
		return slices.Insert(all, 0, a.assignment)
	}
	return all
}

// task is an assignment on its way.
type task struct {
	assignment
	able   []*Persona // who may do it, the best first
	by     *Persona
	result Result
	err    error
}

// delegate is the tool by which personas pass work to each other. Each task is an errand in a thread
// of its own, and nothing waits for a thread or a place to be free, so work can come back to her who began it.
func (r *Roster) delegate() *cycle.Tool {
	const description = "Have another persona do a task, with her own tools and memory, and get her answer. With args {} it lists who there is."
	tool := cycle.NewTool(delegateTool, description, cycle.Runs, func(ctx context.Context, s *cycle.Scope, a delegateArgs) (string, error) {
		if a.Tasks = a.all(); len(a.Tasks) == 0 {
			return r.colleagues(s), nil
		}
		below := lineageOf(s)
		if below.depth++; below.spawned == nil {
			below.spawned = new(atomic.Int64)
		}
		switch {
		case below.depth > maxDepth:
			return "", fmt.Errorf("this work has been passed on %d times, which is the limit; do what you can yourself", maxDepth)
		case len(a.Tasks) > maxTasks:
			return "", fmt.Errorf("one call takes up to %d tasks; give the rest in another", maxTasks)
		}
		tasks, err := r.assign(s, a.Tasks)
		if err != nil {
			return "", err
		}
		if below.spawned.Add(int64(len(tasks))) > maxBelow {
			below.spawned.Add(-int64(len(tasks)))
			return "", fmt.Errorf("this work would come to more than %d tasks, which is the limit; do what you can yourself", maxBelow)
		}
		d := &delegation{roster: r, scope: s, below: below}
		d.carryOut(ctx, tasks)
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		return d.account(tasks)
	}).Rare("{to, task} or {tasks: [those]}: have another persona do it, by name or capability; {} lists them").
		If(func(*home.Config) bool { return r.size() > 1 })
	tool.Trade = true
	return tool
}

// overheard reports whether what comes of the work may be read with a client's key.
func (l lineage) overheard() bool { return l.kind == life.ForClient || l.guest != "" }

// delegation is one call of the tool.
type delegation struct {
	roster *Roster
	scope  *cycle.Scope
	below  lineage
}

func (d *delegation) carryOut(ctx context.Context, tasks []task) {
	var all sync.WaitGroup
	room := make(chan struct{}, tasksAtOnce)
	for i := range tasks {
		room <- struct{}{}
		all.Go(func() {
			defer func() { <-room }()
			t := &tasks[i]
			for _, t.by = range t.able[:min(len(t.able), 1+standIns)] {
				t.err = cycle.Contain(d.roster.Log, func() (err error) {
					t.result, err = d.give(ctx, t.by, t.Task)
					return err
				})
				// Only work of which nothing was done is given to another.
				if t.result.ToolCalls > 0 || !errors.Is(t.err, ErrSick) && !errors.Is(t.err, ErrBudget) && !errors.Is(t.err, ErrHibernating) {
					return
				}
			}
		})
	}
	all.Wait()
}

// give has p do one task. Whatever binds the asker's thread binds hers too.
func (d *delegation) give(ctx context.Context, p *Persona, text string) (Result, error) {
	s := d.scope
	defer p.delegated.Add(-1)
	if p.delegated.Add(1) > maxDelegated {
		return Result{}, fmt.Errorf("%s has %d tasks under way, and takes no more; try later", p.Name(), maxDelegated)
	}
	if d.roster.Brief && !p.running() {
		if err := lockUnless(ctx, &p.changing); err != nil {
			return Result{}, err
		}
		p.beginLocked()
		p.changing.Unlock()
	}
	background, unattended := s.Attendance()
	below := d.below
	below.asked = func(who *Persona, question *life.Approval) {
		if s.Progress(cycle.User, who.awaits(question)); d.below.asked != nil {
			d.below.asked(who, question)
		} else if her := d.roster.byID(s.Home.ID); her != nil && her != who && !life.Work(s.Thread.Name) { // her person waits there
			her.mention(s.Thread.Name, who, question)
		}
	}
	s.Progress(cycle.User, p.Name()+" is on it")
	return p.Errand(ctx, Errand{
		Kind: life.ForPersona, From: "the persona " + s.Config.Name, Text: text, Outside: s.Gate.Marked, Folder: s.Errand().Folder,
		Background: background, lineage: below,
		Unattended: unattended || d.roster.Brief, // no other command could answer while this one holds the root
	})
}

// account is the call's result. It fails only if every task did.
func (d *delegation) account(tasks []task) (string, error) {
	s, parts := d.scope, make([]string, len(tasks))
	const heading = 100
	share := max(heading, min(longestResult, longestResults/len(tasks), s.Budget/len(tasks)-heading))
	for i, t := range tasks {
		s.Outside = s.Outside || t.result.Outside
		opening, text := t.by.Name()+" answers:", t.result.Reply
		if t.err != nil && d.below.overheard() {
			t.err = t.by.discreetly(t.err)
		}
		if t.err != nil {
			opening, text = t.by.Name()+" has not done it:", t.err.Error()
		}
		if len(tasks) > 1 {
			opening = fmt.Sprintf("## Task %d\n%s", i+1, opening)
		}
		parts[i] = opening + "\n" + s.Fit(cmp.Or(text, "(nothing)"), share, t.result.Outside)
	}
	s.Echo = s.Outside // she could have had a URL spelled out for her
	if !slices.ContainsFunc(tasks, func(t task) bool { return t.err == nil }) {
		return strings.Join(parts, "\n\n"), errors.New("no task was finished")
	}
	return strings.Join(parts, "\n\n"), nil
}
