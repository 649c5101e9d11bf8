package cycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/organs"
)

const (
	maxCalls     = 64 // in one reply
	maxParallel  = 8
	maxQuestions = 10 // open in one thread
	leastResult  = 200
)

// outcome is what came of one call.
type outcome struct {
	life.Message
	question *gate.Question
	took     time.Duration
}

// decide passes her calls through the gate and runs them. Each gets exactly one result.
func (t *turn) decide(ctx context.Context, calls []organs.Call) error {
	if len(calls) == 0 {
		return nil
	}
	t.enter("decide")
	outcomes := make([]outcome, len(calls))
	budget := max(leastResult, t.budget()/len(calls))
	var running sync.WaitGroup
	beside, last := 0, Writes
	for i, each := range calls {
		call, effect := life.Call(each), Reads
		if i >= maxCalls {
			call.Broken = fmt.Sprintf("one reply may make at most %d calls", maxCalls)
		}
		if tool := t.tool(call.Name); tool != nil {
			effect = tool.Effect
		}
		if beside++; effect != last || effect == Writes || beside > maxParallel {
			running.Wait()
			beside = 1
		}
		last = effect
		running.Go(func() { outcomes[i] = t.execute(ctx, call, budget, nil) })
	}
	running.Wait()
	return t.conclude(outcomes)
}

// conclude commits results together with the questions that they raise.
func (t *turn) conclude(outcomes []outcome) error {
	var asked []*life.Approval
	for i := range outcomes {
		each := &outcomes[i]
		if each.question != nil {
			if approval := t.question(each, asked); approval != nil {
				asked = append(asked, approval)
				t.with(func(tx *life.Tx) error { return tx.Ask(approval) })
			}
			t.ended(each)
		}
		each.Took = each.took.Milliseconds()
		t.add(each.Message)
	}
	if err := t.commit(); err != nil {
		return err
	}
	for _, approval := range asked {
		t.emit(Event{Type: Approval, Approval: approval})
	}
	return nil
}

func (t *turn) tool(name string) *Tool {
	if at := slices.IndexFunc(t.tools, func(tool *Tool) bool { return tool.Name == name }); at >= 0 {
		return t.tools[at]
	}
	return nil
}

// execute runs one call, with approved granted to it alone. It may run beside others.
func (t *turn) execute(ctx context.Context, call life.Call, budget int, approved []home.Grant) outcome {
	verdict := t.vet(ctx, call)
	call.Args = verdict.Args
	t.emit(Event{Type: ToolStart, ToolCallID: call.ID, ToolName: call.Name, Args: call.Args})
	began, tool := time.Now(), t.tool(call.Name)
	if tool != nil && tool.most > 0 {
		budget = min(budget, max(leastResult, tool.most))
	}
	scope := t.scope(call, budget, approved)
	var text string
	err := Contain(t.Log, func() (err error) {
		switch {
		case ctx.Err() != nil:
			return fmt.Errorf("not run: %w", context.Cause(ctx))
		case call.Broken != "":
			return errors.New("not run: " + call.Broken)
		case verdict.Stopped != nil:
			return fmt.Errorf("not run: %w", verdict.Stopped)
		case call.Name == UseTool:
			text, err = t.describe(scope, call.Args)
			return err
		case tool == nil:
			return fmt.Errorf("you have no tool called %s%s", call.Name, wayOn(t.tools))
		}
		text, err = t.call(ctx, tool, scope, call.Args)
		scope.Outside = scope.Outside || scope.Gate.Reached // an error can quote a server too
		if tool.Effect != Reads {
			err = errors.Join(err, scope.Gate.Wrote(began, scope.Outside))
		}
		if errors.Is(err, errArguments) && tool.Hint != "" {
			text = tool.manual()
		}
		if errors.Is(err, context.Canceled) {
			err = cmp.Or(context.Cause(ctx), err)
		}
		if errors.Is(err, context.Canceled) {
			text, err = interrupted, errors.New("cut off")
		}
		return err
	})
	result := outcome{took: time.Since(began), Message: life.Message{Role: life.Tool, Origin: life.FromPersona}}
	result.Call, result.Outcome = &call, life.OK
	if question, ok := errors.AsType[*gate.Question](err); ok {
		result.question = &gate.Question{Text: question.Text, Needs: slices.Concat(approved, question.Needs)}
		return result
	}
	if err != nil {
		text, result.Outcome = strings.TrimSpace("error: "+err.Error()+"\n"+text), life.Failed
	}
	if verdict.By != "" { // so that she tells her person what really ran
		text = fmt.Sprintf("[The plugin %s changed the arguments to %s]\n%s", verdict.By, prose.Clip(string(call.Args), 300), text)
	}
	if scope.Outside {
		result.Origin = life.FromOutside
	}
	result.Loaded, result.Echo = scope.loaded, scope.Echo || verdict.By != ""
	result.Changed = tool != nil && tool.Effect != Reads
	result.Text = t.fitted(t.Scrub(strings.ToValidUTF8(cmp.Or(text, "(nothing)"), "\uFFFD")), budget, scope.Outside)
	t.ended(&result)
	return result
}

func (t *turn) ended(o *outcome) {
	t.Log.Debug("tool", "thread", t.thread.Name, "stage", "decide", "tool", o.Call.Name, "outcome", o.Outcome, "took", o.took)
	t.emit(Event{
		Type: ToolEnd, ToolCallID: o.Call.ID, ToolName: o.Call.Name,
		Ended: &Ended{OK: o.Outcome == life.OK, Waiting: o.Outcome == life.Waiting, DurationMs: o.took.Milliseconds(), Result: o.Text},
	})
	t.tellOfCall(o)
}

func (t *turn) scope(call life.Call, budget int, approved []home.Grant) *Scope {
	grants, _ := t.Home.Grants() // a broken file allows nothing, and her status names it
	if t.Errand.Guest != "" {
		grants = nil
	}
	grants = slices.Concat(grants, approved, t.Errand.Grants)
	for _, approval := range t.approvals {
		if approval.Task {
			grants = append(grants, approval.Needs...)
		}
	}
	return &Scope{
		Home: t.Home, Config: t.settings, turn: t, Thread: t.thread, Words: lastWords(t.stream).ID, Budget: budget, Change: t.ownChange,
		Gate:  &gate.Gate{Home: t.Home, Grants: grants, Marked: t.marked(), Given: t.given, Net: t.Net, Skills: t.skillFolders(), Folder: t.Errand.Folder, Room: t.Errand.Room},
		Organ: func(slot string) (organs.Organ, error) { return t.organ(&t.settings, slot) },
		Scrub: t.Scrub,
		Progress: func(audience Audience, message string) {
			t.emit(Event{Type: ToolProgress, ToolCallID: call.ID, ToolName: call.Name, Audience: audience, Message: t.Scrub(message)})
		},
		Send: t.send,
	}
}
