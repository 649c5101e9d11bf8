package cycle

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"eternego/home/life"
	"eternego/meanings"
	"eternego/organs"
)

// procedure is one use of an instruction: from its loading to the next one's, or to the end of the turn.
type procedure struct {
	life.Use
	instruction meanings.Instruction
	steps       []life.Message
}

// uses returns the procedures of this turn.
func (t *turn) uses() (all []*procedure) {
	var current *procedure
	for _, m := range t.stream[t.first:] {
		switch {
		case m.Role == life.System && slices.Contains([]string{Stuck, Looping, Long, Circle}, m.Shape) && current != nil:
			current.Finished = false
		case m.Call == nil:
		case m.Call.Name == LoadInstruction && m.Outcome == life.OK:
			if instruction, known, _ := t.meanings.Find(intentionOf(m.Call.Args)); known {
				current = &procedure{Use: life.Use{Intention: instruction.Intention, Version: instruction.Version(), Finished: true}, instruction: instruction}
				all = append(all, current)
			}
		case current != nil:
			current.steps = append(current.steps, m)
			if current.Calls++; failed(m) {
				current.Failures++
			}
		}
	}
	return all
}

// reflect looks back at each procedure that met trouble, after her person has
// the reply. She revises only an instruction that she wrote herself, never with
// outside text before her, and gives way to any message.
func (t *turn) reflect(ctx context.Context) error {
	for _, used := range t.uses() {
		t.enter("reflect")
		defer t.emit(Event{Type: Stage}) // she is at rest again
		if used.Failures == 0 && used.Finished || !used.instruction.Learned || t.marked() {
			continue
		}
		if err := t.revise(ctx, used); err != nil {
			t.Log.Warn("the instruction stays as it is", "thread", t.thread.Name, "stage", "reflect", "cause", err)
		}
	}
	if len(t.pending) == 0 {
		return nil
	}
	return t.commit()
}

const revisionSchema = `{"type":"object","properties":{"revise":{"type":"boolean"},"steps":{"type":"string"}},"required":["revise","steps"],"additionalProperties":false}`

func (t *turn) revise(ctx context.Context, used *procedure) error {
	ctx, done := t.Brake.Yielding(ctx)
	defer done(nil)
	var lived strings.Builder
	for _, m := range used.steps {
		fmt.Fprintf(&lived, "%s %s\n→ %s\n", m.Call.Name, shortened(string(m.Call.Args), 300), clipped(m.Text, 300, ""))
	}
	request := organs.Say(
		prompt("reflect", "name", t.settings.Name, "intention", used.Intention, "steps", used.instruction.Path), clipped(lived.String(), t.budget(), ""))
	request.Schema, request.Once = json.RawMessage(revisionSchema), true
	text, err := t.consult(ctx, t.mind, request)
	if err != nil {
		return err
	}
	var answer struct {
		Revise bool
		Steps  string
	}
	if err := parseAnswer(text, &answer); err != nil || !answer.Revise || strings.TrimSpace(answer.Steps) == "" {
		return err
	}
	return t.ownChange(func() error { return t.meanings.Revise(used.instruction, answer.Steps) })
}
