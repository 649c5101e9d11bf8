package cycle

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/meanings"
	"eternego/organs"
)

const (
	rewriteRuns, rewriteBelow, rewriteFrom = 10, 0.6, 8 // an instruction with so many runs and a lower mean is rewritten from its worst
	distilTasks, distilAbove, distilFrom   = 3, 0.8, 20 // so many tasks that scored as much with none become one, from the best

	maxRewrites  = 5    // in one run, the worst first
	recordedWork = 2000 // the newest pieces of work in her record that a run reads
	workMessages = 60   // of one of them

	evolvedAt   = "evolved at"    // when the evolver last ran after a turn
	evolvedUpTo = "evolved up to" // the newest outcome that such a run has seen
)

// Evolution is what one run of the evolver did.
type Evolution struct {
	Tasks     int             // scored tasks that it read
	Proposals []life.Proposal // that it made
	Notes     []string        // what it passed over, and why
}

// evolver is one run. It is a turn in no thread, for what a turn knows of her.
type evolver struct {
	*turn
	Evolution
	teacher organs.Organ
	view    meanings.View
	seen    int64 // work up to this outcome is no cause for a call
}

// Evolve proposes rewrites and new instructions from tasks, or if they are nil from her own record.
func (c *Cycle) Evolve(ctx context.Context, tasks []meanings.Task) (Evolution, error) {
	t := &turn{Cycle: c}
	var err error
	if t.settings, err = c.config(); err != nil {
		return Evolution{}, err
	}
	t.tools = c.toolsOf(&t.settings)
	return t.evolve(ctx, tasks, 0)
}

// evolveIfDue is the run after a turn with that many calls. Nobody waits for it.
func (t *turn) evolveIfDue(ctx context.Context, calls int) error {
	if !t.settings.Evolution.Enabled || ctx.Err() != nil {
		return nil //nolint:nilerr // a message has come first, and the next such turn will do
	}
	due := false
	err := t.changing(func() error { // two threads may end at once
		last, err := t.Home.Life.Mark(evolvedAt)
		if due = err == nil && t.settings.Evolution.Due(calls, time.UnixMilli(last)); !due {
			return err
		}
		return t.Home.Life.Write(func(tx *life.Tx) error { return tx.SetMark(evolvedAt, time.Now().UnixMilli()) })
	})
	if err != nil || !due {
		return err
	}
	seen, err := t.Home.Life.Mark(evolvedUpTo)
	if err != nil {
		return err
	}
	newest, err := t.Home.Life.RecentUses(1)
	if err != nil || len(newest) == 0 {
		return err
	}
	run := &turn{Cycle: t.Cycle, settings: t.settings, tools: t.tools, thread: t.thread, heard: t.heard}
	if _, err := run.evolve(ctx, nil, seen); err != nil {
		return err
	}
	return t.Home.Life.Write(func(tx *life.Tx) error { return tx.SetMark(evolvedUpTo, newest[0].ID) })
}

func (t *turn) evolve(ctx context.Context, tasks []meanings.Task, seen int64) (_ Evolution, err error) {
	e := &evolver{turn: t, view: t.instructions(true), seen: seen}
	if t.KeepInstructions(); tasks == nil {
		if tasks, err = e.recorded(); err != nil {
			return e.Evolution, err
		}
	}
	e.Tasks = len(tasks)
	runs, unaided := e.sort(tasks)
	weak := slices.DeleteFunc(slices.Sorted(maps.Keys(runs)), func(name string) bool {
		return len(runs[name]) < rewriteRuns || meanOf(runs[name]) >= rewriteBelow-1e-9 || e.fresh(runs[name]) == 0
	})
	slices.SortStableFunc(weak, func(a, b string) int { return cmp.Compare(meanOf(runs[a]), meanOf(runs[b])) })
	distilling := e.fresh(unaided) >= distilTasks
	if len(weak) == 0 && !distilling {
		return e.Evolution, nil
	}
	if e.teacher, err = t.organ(&t.settings, home.Teacher); err != nil {
		return e.Evolution, err
	}
	if t.window, err = e.teacher.Window(ctx); err != nil {
		return e.Evolution, err
	}
	for _, name := range weak {
		if len(e.Proposals) == maxRewrites {
			e.passOver("more instructions do badly; run it again when these proposals are settled")
			break
		}
		if err := e.improve(ctx, name, runs[name]); err != nil {
			return e.Evolution, err
		}
	}
	if distilling {
		err = e.distil(ctx, unaided)
	}
	return e.Evolution, err
}

func (e *evolver) passOver(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}

// recorded returns her recent work as tasks. Uses of a wording that has been replaced say nothing of the present one.
func (e *evolver) recorded() (tasks []meanings.Task, err error) {
	uses, err := e.Home.Life.RecentUses(recordedWork)
	latest := map[string]int64{}
	for _, use := range uses {
		task := meanings.Task{Score: meanings.Score(use), Use: use}
		if name := meanings.Name(use.Intention); name != "" {
			if _, known := latest[name]; !known {
				edition, err := e.Home.Life.LatestEdition(name)
				if latest[name] = edition.ID; err != nil {
					return nil, err
				}
			}
			if _, offered := e.view.Named(name); !offered || latest[name] != use.Edition {
				continue
			}
			task.Used = []string{name}
		}
		if use.Began != 0 {
			tasks = append(tasks, task)
		}
	}
	return tasks, err
}

// sort returns the runs of each instruction by its name, and the tasks that went well with none.
func (e *evolver) sort(tasks []meanings.Task) (runs map[string][]meanings.Task, unaided []meanings.Task) {
	runs = map[string][]meanings.Task{}
	names, unknown := map[string]string{}, 0
	for _, task := range tasks {
		if len(task.Used) == 0 && task.Score >= distilAbove {
			unaided = append(unaided, task)
		}
		counted := map[string]bool{"": true}
		for _, used := range task.Used {
			if _, resolved := names[used]; !resolved {
				names[used] = ""
				if task.Use.ID != 0 {
					names[used] = used
				} else if entry, known := e.view.Resolve(used); known {
					names[used] = entry.Name
				} else if unknown++; unknown <= maxRewrites {
					e.passOver("she is offered no instruction called %.120q", used)
				}
			}
			if name := names[used]; !counted[name] {
				runs[name], counted[name] = append(runs[name], task), true
			}
		}
	}
	return runs, unaided
}

func meanOf(tasks []meanings.Task) (mean float64) {
	for _, task := range tasks {
		mean += task.Score
	}
	return mean / float64(len(tasks))
}

// fresh counts the tasks that no run after a turn has seen.
func (e *evolver) fresh(tasks []meanings.Task) (count int) {
	for _, task := range tasks {
		if e.seen == 0 || task.Use.ID > e.seen {
			count++
		}
	}
	return count
}

// evidence tells the first few of tasks within her result budget, and whether outside text is in that.
func (e *evolver) evidence(tasks []meanings.Task, few int) (text string, marked bool, err error) {
	tasks = tasks[:min(few, len(tasks))]
	for _, task := range tasks {
		if task.Use.ID != 0 {
			messages, err := e.Home.Life.Work(task.Use, workMessages)
			if task.Transcript = worked(messages); err != nil {
				return "", false, err
			}
		}
		marked = marked || task.Use.Marked
		text += fenced(fmt.Sprintf("Score %.2f", task.Score), clipped(strings.TrimSpace(task.Transcript), e.budget()/len(tasks)-50, "")) + "\n\n"
	}
	return text, marked, nil
}

func (e *evolver) improve(ctx context.Context, name string, runs []meanings.Task) error {
	entry, _ := e.view.Named(name)
	now, err := e.view.Open(entry)
	if err != nil {
		return err
	}
	switch free, err := e.view.MayPropose(now); {
	case err != nil:
		return err
	case !free:
		e.passOver("%q does badly, but a proposal waits or was lately rejected", now.Intention)
		return nil
	case !e.rewritable(now):
		e.passOver("%q does badly, but is too long for her Teacher to rewrite", now.Intention)
		return nil
	}
	slices.Reverse(runs) // of equals, the newest
	slices.SortStableFunc(runs, func(a, b meanings.Task) int { return cmp.Compare(a.Score, b.Score) })
	evidence, marked, err := e.evidence(runs, rewriteFrom)
	if err != nil {
		return err
	}
	steps, err := e.rewrite(ctx, e.teacher, "evolve", now, evidence)
	if err != nil || steps == "" {
		e.passOver("%q does badly, but her Teacher had no better steps", now.Intention)
		return err
	}
	return e.submit(ctx, life.Proposal{
		Intention: now.Intention, Base: now.Edition.ID, Text: now.With(steps), Marked: marked || now.Outside,
		Reason: fmt.Sprintf("it scored %.2f over %d runs", meanOf(runs), len(runs)),
	})
}

const distilSchema = `{"type":"object","properties":{"intention":{"type":"string"},"steps":{"type":"string"}},"required":["intention","steps"],"additionalProperties":false}`

func (e *evolver) distil(ctx context.Context, tasks []meanings.Task) error {
	slices.Reverse(tasks) // of equals, the newest
	slices.SortStableFunc(tasks, func(a, b meanings.Task) int { return cmp.Compare(b.Score, a.Score) })
	evidence, marked, err := e.evidence(tasks, distilFrom)
	if err != nil {
		return err
	}
	request := organs.Say(prompt("distil", "tools", toolList(e.tools)), evidence)
	request.Schema, request.Once = json.RawMessage(distilSchema), true
	text, err := e.consult(ctx, e.teacher, request)
	var answer struct{ Intention, Steps string }
	if err == nil {
		err = parseAnswer(text, &answer)
	}
	if err != nil {
		return err
	}
	intention := prose.Head(home.Line(answer.Intention), meanings.MaxIntention)
	switch standing, err := e.view.Standing(intention); {
	case err != nil:
		return err
	case meanings.Name(intention) == "" || strings.TrimSpace(answer.Steps) == "":
		e.passOver("the tasks that went well with no instruction have no way of working in common")
		return nil
	case e.view.Covers(intention) || standing.Open.ID != 0 || standing.Rejected.ID != 0:
		e.passOver("%q is an instruction already, or was proposed before", intention)
		return nil
	}
	return e.submit(ctx, life.Proposal{
		Intention: intention, Text: meanings.Compose(intention, answer.Steps), Marked: marked,
		Reason: fmt.Sprintf("%d tasks scored %.1f or more with no instruction", len(tasks), distilAbove),
	})
}

// submit queues a proposal. If her person has said so it is accepted at once, but never one drawn from outside text.
func (e *evolver) submit(ctx context.Context, p life.Proposal) error {
	unasked := e.settings.Evolution.AutoApprove && !p.Marked
	return e.changing(func() error {
		if ctx.Err() != nil { // she may have been made to forget what it rests on
			return ctx.Err()
		}
		p.Cause = meanings.Evolved
		e.KeepInstructions() // an edit made meanwhile comes first
		if err := e.propose(&p, !unasked); err != nil || p.ID == 0 {
			e.passOver("nothing was proposed for %q: it changed meanwhile, or too many proposals wait", p.Intention)
			return err
		}
		if unasked {
			if err := e.instructions(false).Accept(p.ID); err != nil {
				return err
			}
			p.State = life.Accepted
		}
		e.Proposals = append(e.Proposals, p)
		return nil
	})
}
