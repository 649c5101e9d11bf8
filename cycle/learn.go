package cycle

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/meanings"
	"eternego/organs"
)

const lessonTokens = 4000 // room for a model that thinks first

func intentionOf(args json.RawMessage) string {
	var named struct{ Intention string }
	_ = json.Unmarshal(args, &named) // decide tells her what is wrong with them
	return prose.Head(home.Line(named.Intention), meanings.MaxIntention)
}

// learn makes the instruction for an intention that she has asked for and lacks, so that
// decide can load it. She learns at most one in a beat. If learning fails, she only goes without.
func (t *turn) learn(ctx context.Context, calls []organs.Call) {
	for _, call := range calls {
		intention := intentionOf(call.Args)
		if call.Name != LoadInstruction || call.Broken != "" || meanings.Name(intention) == "" || t.tool(call.Name) == nil || !t.lacks(intention) {
			continue
		}
		t.enter("learn")
		if err := t.study(ctx, intention); err != nil {
			t.Log.Warn("nothing was learned", "thread", t.thread.Name, "stage", "learn", "cause", err)
		}
		return
	}
}

// lacks reports whether an intention calls for a lesson. With outside text before her, one that was proposed before does not.
func (t *turn) lacks(intention string) bool {
	view, meant, alike := t.wanted(intention)
	if meant.Instruction != nil || len(alike) > 0 {
		return false
	}
	if !t.marked() {
		return true
	}
	standing, err := view.Standing(intention)
	return err == nil && standing.Open.ID == 0 && standing.Rejected.ID == 0 && !standing.Full
}

func (t *turn) study(ctx context.Context, intention string) error {
	teacher, err := t.organ(&t.settings, home.Teacher)
	if err != nil {
		t.Log.Warn("her Mind teaches in place of her Teacher", "thread", t.thread.Name, "stage", "learn", "cause", err)
		teacher = t.mind
	}
	lesson, err := t.consult(ctx, teacher, organs.Say(prompt("lesson", "tools", toolList(t.tools)), intention))
	if err != nil {
		return err
	}
	steps, err := t.consult(ctx, t.mind, organs.Say(prompt("instruction", "name", t.settings.Name, "intention", intention), lesson))
	if err != nil {
		return err
	}
	return t.ownChange(func() error {
		if !t.marked() {
			return t.instructions(false).Learn(intention, lesson, steps)
		}
		return t.propose(&life.Proposal{
			Intention: intention, Text: meanings.Compose(intention, steps), Lesson: lesson, Cause: meanings.Learned, Marked: true,
			Reason: "she asked to be taught it with outside text before her",
		}, true)
	})
}

func toolList(tools []*Tool) string {
	var list strings.Builder
	for _, tool := range slices.DeleteFunc(slices.Clone(tools), isLent) {
		list.WriteString("- " + tool.Name + ": " + tool.Description + "\n")
	}
	if plugins := catalogue(tools); plugins != "" {
		list.WriteString("- " + UseTool + ": finds and calls the tools of these plugins: " + plugins + "\n")
	}
	return list.String()
}

// consult asks a model something in a context of its own, and takes only a whole answer.
func (t *turn) consult(ctx context.Context, organ organs.Organ, request organs.Request) (string, error) {
	request.MaxTokens = min(request.MaxTokens+lessonTokens, t.window/4)
	reply, err := organ.Ask(ctx, request, organs.Unheard)
	if err != nil {
		return "", err
	}
	if reply.Cut || strings.TrimSpace(reply.Text) == "" {
		return "", errors.New("the answer was empty or cut off")
	}
	return reply.Text, nil
}
