package cycle

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"eternego/home/life"
	"eternego/home/prose"
	"eternego/meanings"
	"eternego/organs"
)

const (
	leastWork   = 2           // calls that make a task done with no instruction worth recording
	briefLinger = time.Minute // that a short command waits, after her reply, for her to look back
)

// procedure is one use of an instruction: from its loading to the next one's, or to the end of the turn.
type procedure struct {
	life.Use
	name    string
	stopped bool // by her person
	steps   []life.Message
}

// uses returns the procedures of this turn. If she loaded no instruction, the turn's work is one with no name.
// A guest's work has none: its asker, and all that is closed to it, would decide which of her instructions stay.
func (t *turn) uses() []*procedure {
	if t.Errand.Guest != "" {
		return nil
	}
	lived := t.stream[t.first:]
	marked := t.marked() || slices.ContainsFunc(lived, func(m life.Message) bool { return m.Outside() }) // a fold may have taken it out of her context
	current := &procedure{Use: life.Use{Finished: true}}
	all := []*procedure{current}
	for _, m := range lived {
		switch {
		case m.Role == life.System && slices.Contains([]string{Stuck, Looping, Long, Circle, Stopped}, m.Shape):
			current.Finished, current.stopped = false, m.Shape == Stopped
		case m.Call == nil || m.Call.Name == LoadInstruction && (m.Loaded == 0 || m.Loaded == current.Edition):
		case m.Loaded != 0:
			edition, _ := t.Home.Life.EditionOf(m.Loaded) // one that cannot be read counts for nothing
			current = &procedure{Use: life.Use{Intention: edition.Intention, Edition: edition.ID, Finished: true, Ended: m.ID}, name: edition.Name}
			all = append(all, current)
		case m.Outcome != life.Waiting:
			current.steps, current.Ended = append(current.steps, m), m.ID
			if current.Calls++; failed(m) {
				current.Failures++
			}
		}
	}
	for _, each := range all {
		if each.Marked = marked; len(lived) > 0 {
			each.Began = lived[0].ID
		}
	}
	aided := len(all) > 1
	return slices.DeleteFunc(all, func(p *procedure) bool { return p.Edition == 0 && (aided || p.Calls < leastWork) })
}

// reflect looks back at each instruction that she used, after her person has the reply, and gives way to any message.
func (t *turn) reflect(ctx context.Context) error {
	uses := t.uses()
	if len(uses) == 0 {
		return nil
	}
	if t.Brief {
		var done context.CancelFunc
		ctx, done = context.WithTimeout(context.WithoutCancel(ctx), briefLinger)
		defer done()
	}
	ctx, done := t.Brake.Yielding(ctx)
	defer done(nil)
	calls := 0
	for _, used := range uses {
		if calls += used.Calls; used.Edition == 0 {
			continue
		}
		t.enter("reflect")
		if err := t.lookBack(ctx, used); err != nil {
			t.Log.Warn("the instruction stays as it is", "thread", t.thread.Name, "stage", "reflect", "cause", err)
		}
		t.emit(Event{Type: Stage}) // she is at rest again
	}
	if err := t.evolveIfDue(ctx, calls); err != nil {
		t.Log.Warn("the evolver proposed nothing more", "thread", t.thread.Name, "stage", "reflect", "cause", err)
	}
	return nil
}

// lookBack ends a probation that is over, or else revises an instruction that met trouble.
func (t *turn) lookBack(ctx context.Context, used *procedure) error {
	view := t.instructions(false)
	e, offered := view.Named(used.name)
	if !offered {
		return nil
	}
	var now meanings.Current
	err := t.changing(func() (err error) {
		if now, err = view.Open(e); err != nil || now.Edition.ID != used.Edition {
			return err
		}
		rollback, err := view.Judge(now)
		if err != nil || rollback == nil {
			return err
		}
		return t.propose(rollback, true)
	})
	untroubled := used.Failures == 0 && used.Finished || used.stopped
	if err != nil || untroubled || now.Edition.ID != used.Edition || now.Edition.Trial == meanings.OnProbation || !t.rewritable(now) {
		return err
	}
	if !now.Edition.Hers || used.Marked {
		if worth, err := t.worthAsking(now); err != nil || !worth {
			return err
		}
	}
	return t.revise(ctx, used, now)
}

// rewritable reports whether an answer has room for all of an instruction.
func (t *turn) rewritable(now meanings.Current) bool { return len(now.Steps)/3 < t.window/4 }

// worthAsking reports whether trouble with an instruction is worth her person's attention.
// A built-in one or a skill, which many have used, must have met it before.
func (t *turn) worthAsking(now meanings.Current) (bool, error) {
	if free, err := t.meanings.MayPropose(now); err != nil || !free || now.Source == meanings.Own {
		return free, err
	}
	uses, err := t.Home.Life.UsesOf(now.Edition.ID)
	troubled := slices.DeleteFunc(uses[max(0, len(uses)-meanings.Probation):], func(u life.Use) bool { return meanings.Score(u) == 1 })
	return len(troubled) >= 2, err
}

const revisionSchema = `{"type":"object","properties":{"revise":{"type":"boolean"},"steps":{"type":"string"}},"required":["revise","steps"],"additionalProperties":false}`

func (t *turn) revise(ctx context.Context, used *procedure, now meanings.Current) error {
	steps, err := t.rewrite(ctx, t.mind, "reflect", now, worked(used.steps))
	if err != nil || steps == "" {
		return err
	}
	return t.changing(func() error {
		if now.Edition.Hers && !used.Marked {
			return t.meanings.Revise(now, steps)
		}
		reason := fmt.Sprintf("%d of %d calls failed when she last followed it", used.Failures, used.Calls)
		if !used.Finished {
			reason = "she could not finish when she last followed it"
		}
		t.KeepInstructions() // an edit made meanwhile comes first
		return t.propose(&life.Proposal{Intention: now.Intention, Base: now.Edition.ID, Text: now.With(steps), Cause: meanings.Revised, Reason: reason, Marked: used.Marked}, true)
	})
}

// rewrite returns better steps for an instruction in the light of evidence, or "" if a model has none that are new.
func (t *turn) rewrite(ctx context.Context, organ organs.Organ, task string, now meanings.Current, evidence string) (string, error) {
	discarded, err := t.meanings.Discarded(now)
	if err != nil {
		return "", err
	}
	tried := ""
	for _, steps := range discarded[max(0, len(discarded)-2):] {
		tried += "\n\n" + fenced("These steps were tried and dropped, so do not offer them again", prose.Clip(steps, t.budget()/8))
	}
	request := organs.Say(prompt(task, "name", t.settings.Name, "intention", now.Intention, "steps", now.Steps)+tried, clipped("What happened:\n"+evidence, t.budget(), ""))
	request.Schema, request.Once, request.MaxTokens = json.RawMessage(revisionSchema), true, len(now.Steps)/3
	text, err := t.consult(ctx, organ, request)
	if err != nil {
		return "", err
	}
	var answer struct {
		Revise bool
		Steps  string
	}
	if err := parseAnswer(text, &answer); err != nil || !answer.Revise {
		return "", err
	}
	if novel, err := t.meanings.Novel(now, answer.Steps); err != nil || !novel {
		return "", err
	}
	return answer.Steps, nil
}

// worked lists what her person asked among messages, and the calls that she made with what came of them.
func worked(messages []life.Message) string {
	var lines strings.Builder
	for _, m := range messages {
		switch {
		case m.Call != nil && m.Call.Name != LoadInstruction:
			fmt.Fprintf(&lines, "%s %s\n→ %s\n", m.Call.Name, prose.Clip(string(m.Call.Args), 300), clipped(m.Text, 300, ""))
		case m.Role == life.Person:
			fmt.Fprintf(&lines, "Asked: %s\n", prose.Clip(m.Text, 300))
		}
	}
	return lines.String()
}
