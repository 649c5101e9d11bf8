package cycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
)

// question gives a call that needs approval its result, and returns what to ask the person, if anything.
func (t *turn) question(o *outcome, asking []*life.Approval) *life.Approval {
	open := slices.Clone(asking)
	for i := range t.approvals {
		if t.approvals[i].State == life.Asked {
			open = append(open, &t.approvals[i])
		}
	}
	o.Outcome, o.Text = life.Waiting, "waiting for approval: it has not run. Your person has been asked, and the outcome will come as a message. Do not call it again."
	switch {
	case lastWords(t.stream).Unattended:
		o.Outcome = life.Failed
		o.Text = "error: not allowed, and nobody is here to ask. Your person can allow it with: " + GrantCommand(t.settings.Name, o.question.Needs)
		if len(o.question.Needs) == 0 {
			o.Text = "error: this always needs your person's approval, and nobody is here to ask. They can ask for it in the panel or at a terminal"
		}
		t.emit(Event{Type: ToolProgress, ToolCallID: o.Call.ID, ToolName: o.Call.Name, Audience: User, Message: o.Text[len("error: "):]})
	case slices.ContainsFunc(open, func(a *life.Approval) bool { return sameCall(o.Call, &life.Call{Name: a.Tool, Args: a.Args}) }):
	case o.Call.Name == ScreenTool && slices.ContainsFunc(open, func(a *life.Approval) bool { return a.Tool == ScreenTool }):
		o.Text = "not run: your person has been asked about the screen already. Make this call again after their answer."
	case slices.ContainsFunc(open, func(a *life.Approval) bool {
		return gate.AboutPlugin(a.Needs) && gate.AboutPlugin(o.question.Needs) && a.Needs[0] == o.question.Needs[0]
	}):
		o.Text = "not run: your person has been asked about that plugin already. Make this call again after their answer."
	case len(open) >= maxQuestions:
		o.Outcome, o.Text = life.Failed, "error: not run: too many questions already wait for your person"
	default:
		if t.Errand.Guest != "" && len(o.question.Needs) > 0 {
			o.question.Text += "\n\n" + t.Errand.Guest
		}
		return &life.Approval{Thread: t.thread.Name, Tool: o.Call.Name, Args: o.Call.Args, Question: o.question.Text, Needs: o.question.Needs}
	}
	return nil
}

// GrantCommand returns the shell command that grants needs to the named persona.
func GrantCommand(persona string, needs []home.Grant) string {
	quote := func(word string) string {
		if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:-") == "" {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var commands []string
	for _, need := range needs {
		commands = append(commands, fmt.Sprintf("eternego grant %s %s --persona %s", need.Kind, quote(need.Target), quote(persona)))
	}
	return strings.Join(commands, " && ")
}

// ApprovedCall returns the id under which the call of an approved question runs.
func ApprovedCall(question int64) string { return fmt.Sprint("approved-", question) }

// carryOut runs exactly the calls that the person has approved. Each is recorded
// as running first, so one that a crash cut off is reported and never run again.
func (t *turn) carryOut(ctx context.Context) error {
	for i := range t.approvals {
		approval := &t.approvals[i]
		call := life.Call{ID: ApprovedCall(approval.ID), Name: approval.Tool, Args: approval.Args}
		result := outcome{Message: life.Message{Origin: life.FromPersona, Text: interrupted, Detail: life.Detail{Call: &call, Outcome: life.Failed}}}
		switch approval.State {
		case life.Approved:
			var ours bool // Stop may have cancelled it just now
			t.with(func(tx *life.Tx) (err error) {
				ours, err = tx.Advance(approval, life.Running)
				return err
			})
			if err := t.commit(); err != nil {
				return err
			}
			if !ours {
				continue
			}
			t.enter("decide")
			result = t.execute(ctx, call, t.budgetOf(call), approval.Needs)
		case life.Running:
		default:
			continue
		}
		result.Role = life.System
		result.Text = fmt.Sprintf("Your person approved `%s`, so it ran. %s", Brief(call.Name, call.Args), fenced("Its result", result.Text))
		t.with(func(tx *life.Tx) error {
			_, err := tx.Advance(approval, life.Done)
			return err
		})
		if err := t.conclude([]outcome{result}); err != nil {
			return err
		}
	}
	return nil
}

// Stop is what that word does beside ending the beat: it ends a thread's commands and closes its questions, which it returns, and tells her so.
func (c *Cycle) Stop(tx *life.Tx, thread string) ([]life.Approval, error) {
	cancelled, err := tx.CancelQuestions(thread)
	for i := 0; err == nil && i < len(cancelled); i++ {
		_, err = tx.Add(&life.Message{
			Thread: thread, Role: life.System, Origin: life.FromPersona, Detail: life.Detail{Shape: "cancelled"},
			Text: "Stop has cancelled your question about `" + Brief(cancelled[i].Tool, cancelled[i].Args) + "`. It did not run.",
		})
	}
	if err != nil {
		return nil, err
	}
	return cancelled, c.Halt(tx, thread)
}
