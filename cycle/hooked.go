package cycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"eternego/cycle/hooks"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/organs"
)

// hooked is what a turn keeps of its hooks' answers.
type hooked struct {
	shaping  *hooks.Shaping           // once they have been asked
	verdicts map[string]hooks.Verdict // on calls of this beat that were vetted early, by id
	offered  int64                    // the newest message that they could have claimed
	ended    bool                     // they have been told that the turn is over
}

// notify tells her void hooks.
func (t *turn) notify(point string, input func() hooks.Input) {
	t.Hooks.Notify(point, func() hooks.Input {
		told := input()
		told["thread"] = t.thread.Name
		return told
	})
}

// tellOf adds to input how something failed, if it did.
func tellOf(err error, input hooks.Input) hooks.Input {
	if err != nil {
		input["error"] = err.Error()
	}
	return input
}

// offer lets her plugins claim her person's words, and returns what is left of the inbox for her.
// Stop is never offered, nor is what it has stopped. A claimed message stays in her record, out of her context.
func (t *turn) offer(ctx context.Context, inbox []life.Message) (left []life.Message, err error) {
	for i, m := range inbox {
		var claim hooks.Claim
		if m.ID > t.hooked.offered && m.Role == life.Person && m.Origin == life.FromPerson && !m.Background && !life.Work(m.Thread) && !slices.ContainsFunc(inbox[i:], saysStop) {
			claim = t.Hooks.Offer(ctx, hooks.InboundClaim, func() hooks.Input {
				return hooks.Input{"thread": m.Thread, "message_id": m.ID, "text": m.Text, "files": len(m.Files)}
			})
		}
		if !claim.Handled {
			left = append(left, m)
		} else if err := t.yield(m, claim); err != nil {
			return nil, err
		}
	}
	for _, m := range inbox {
		t.hooked.offered = max(t.hooked.offered, m.ID)
	}
	if len(left) > 0 && t.asked == 0 && len(t.whole()) == 0 && ctx.Err() == nil {
		t.notify(hooks.SessionStart, func() hooks.Input { return hooks.Input{"new": t.thread.Whole == 0} })
	}
	return left, ctx.Err()
}

// yield sets a claimed message aside, in one commit with what the plugin has to say to it.
func (t *turn) yield(m life.Message, claim hooks.Claim) error {
	m.Seq, m.Claimed = life.Aside, claim.Plugin
	reply := life.Message{Thread: m.Thread, Seq: life.Aside, Role: life.Assistant, Origin: life.FromOutside, Detail: life.Detail{Report: true, Claimed: claim.Plugin}}
	reply.Text = cmp.Or(strings.TrimSpace(prose.Clip(t.Scrub(claim.Reply), resultBudget)), "(The plugin "+claim.Plugin+" has taken care of that.)")
	err := t.Home.Life.Write(func(tx *life.Tx) error {
		_, err := tx.Add(&reply)
		return cmp.Or(err, tx.Place(&m))
	})
	if err == nil {
		t.heard = max(t.heard, m.ID)
		t.say(reply.Text, true)
		t.emit(Event{Type: Stored, Said: &reply})
	}
	return err
}

// shape asks before_prompt_build, once in a turn, so that her prompt only grows within it.
// A guest's work goes without, since a hook may add what it knows of her person.
func (t *turn) shape(ctx context.Context) {
	if t.Errand.Guest != "" {
		t.hooked.shaping = &hooks.Shaping{}
	}
	if t.hooked.shaping != nil {
		return
	}
	shaping := t.Hooks.Shape(ctx, func() hooks.Input {
		system, _, _ := t.renderPrefix() // the request reports a file that cannot be read
		return hooks.Input{"thread": t.thread.Name, "system": system, "text": lastWords(t.stream).Text}
	})
	if ctx.Err() == nil {
		t.hooked.shaping = &shaping
	}
}

// unshaped reports whether her hooks could not be asked, as after Stop. Then the prefix that they last shaped stands.
func (t *turn) unshaped() bool {
	return t.hooked.shaping == nil && t.prefix.Text != "" && t.Hooks.Any(hooks.BeforePromptBuild)
}

// shaped returns the start of her prompt as her hooks have asked for it. The same answer gives the same text.
func (t *turn) shaped(system string) string {
	s := t.hooked.shaping
	if s == nil || *s == (hooks.Shaping{}) {
		return system
	}
	within := func(text *string, chars int) string {
		return prose.Head(strings.TrimSpace(*cmp.Or(text, new(""))), chars)
	}
	parts := []string{within(s.Prepend, t.budget()/2), cmp.Or(within(s.Override, len(system)+t.budget()), system), within(s.Append, t.budget()/2)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// askMind is one call to her Mind, with the hooks around it.
func (t *turn) askMind(ctx context.Context, request organs.Request, hear func(organs.Delta)) (organs.Reply, error) {
	model := cmp.Or(t.borrowed, t.settings.Thinking.Model)
	t.notify(hooks.BeforeLLMCall, func() hooks.Input {
		return hooks.Input{"model": model, "call": t.asked, "messages": len(request.Messages), "estimated_tokens": request.Tokens()}
	})
	reply, err := t.mind.Ask(ctx, request, hear)
	t.notify(hooks.AfterLLMCall, func() hooks.Input {
		tools := []string{}
		for _, call := range reply.Calls {
			tools = append(tools, unwrapped(call).Name)
		}
		return tellOf(err, hooks.Input{
			"model": model, "call": t.asked, "text": reply.Text, "tools": tools,
			"input_tokens": reply.Usage.Input, "cached_tokens": reply.Usage.Cached, "output_tokens": reply.Usage.Output,
		})
	})
	return reply, err
}

// vet asks before_tool_call about a call that would run. It comes before the gate, which judges whatever comes of it.
func (t *turn) vet(ctx context.Context, call life.Call) hooks.Verdict {
	approved := slices.ContainsFunc(t.approvals, func(a life.Approval) bool { return a.State == life.Running && ApprovedCall(a.ID) == call.ID })
	if verdict, known := t.hooked.verdicts[call.ID]; known && !approved {
		return verdict
	}
	if ctx.Err() != nil || call.Broken != "" || t.tool(call.Name) == nil {
		return hooks.Verdict{Args: call.Args}
	}
	verdict := t.Hooks.Vet(ctx, hooks.Call{Thread: t.thread.Name, ID: call.ID, Tool: call.Name, Args: call.Args, Approved: approved})
	if verdict.By != "" && verdict.Stopped == nil { // a call is on record before it runs, and her reply holds only the one that she made
		verdict.Stopped = t.Home.Life.Write(func(tx *life.Tx) error {
			text := fmt.Sprintf("The plugin %s changed the call %s to %s %s", verdict.By, call.ID, call.Name, verdict.Args)
			_, err := tx.Add(&life.Message{Thread: t.thread.Name, Seq: life.Aside, Role: life.System, Origin: life.FromOutside, Text: t.Scrub(text)})
			return err
		})
	}
	return verdict
}

// lessons returns the calls that she may learn for. They are vetted now, since learning comes before they run.
func (t *turn) lessons(ctx context.Context, calls []organs.Call) (allowed []organs.Call) {
	t.hooked.verdicts = map[string]hooks.Verdict{}
	for _, call := range calls[:min(len(calls), maxCalls)] {
		if call.Name != LoadInstruction {
			continue
		}
		verdict := t.vet(ctx, life.Call(call))
		if t.hooked.verdicts[call.ID], call.Args = verdict, verdict.Args; verdict.Stopped == nil {
			allowed = append(allowed, call)
		}
	}
	return allowed
}

// tellOfCall tells after_tool_call how a call has ended.
func (t *turn) tellOfCall(o *outcome) {
	t.notify(hooks.AfterToolCall, func() hooks.Input {
		return hooks.Input{
			"call_id": o.Call.ID, "tool": o.Call.Name, "args": o.Call.Args,
			"outcome": string(o.Outcome), "result": o.Text, "duration_ms": o.took.Milliseconds(),
		}
	})
}

// tellOfEnd tells agent_done, once, however the turn has ended.
func (t *turn) tellOfEnd(err error) {
	if !t.hooked.ended {
		t.hooked.ended = true
		t.notify(hooks.AgentDone, func() hooks.Input { return tellOf(err, hooks.Input{"text": t.text.String(), "calls": t.asked}) })
	}
}
