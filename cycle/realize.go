package cycle

import (
	"context"
	"slices"
	"strings"
	"time"

	"eternego/home/life"
	"eternego/home/prose"
	"eternego/home/recall"
)

const (
	interrupted = "interrupted, outcome unknown: you were stopped or restarted while this ran. It was not run again; check what it did before you repeat it."
	cameToMind  = "\n\nSYSTEM: This comes to mind from your archive. It is the past; answer the message above.\n"
	unaskedLine = 300 // characters of each line that comes to her mind
)

// realize takes in what has arrived: her settings as they are now, the outcome
// of calls that were cut off or approved, and the inbox.
func (t *turn) realize(ctx context.Context) (err error) {
	if t.settings, err = t.config(); err != nil {
		return err
	}
	t.tools = t.toolsOf(&t.settings)
	if t.approvals, err = t.Home.Life.Approvals(t.thread.Name); err != nil {
		return err
	}
	inbox, err := t.inbox(ctx)
	if err == nil {
		inbox, err = t.offer(ctx, inbox)
	}
	if err != nil {
		return err
	}
	if err := t.chooseMind(ctx, lastWords(slices.Concat([]life.Message{lastWords(t.stream)}, inbox))); err != nil {
		return err
	}
	for i := range inbox {
		if inbox[i].Role != life.Person {
			continue
		}
		if err := t.perceive(ctx, &inbox[i], slices.ContainsFunc(inbox[i+1:], saysStop)); err != nil {
			return err
		}
	}
	t.takeIn(inbox)
	t.enter("realize")
	return t.carryOut(ctx)
}

// takeIn adds inbox to her context, after a result for each call that a crash left without one.
func (t *turn) takeIn(inbox []life.Message) {
	for _, call := range unanswered(t.stream) {
		t.add(life.Message{Role: life.Tool, Origin: life.FromPersona, Text: interrupted, Detail: life.Detail{Call: &call, Outcome: life.Failed}})
	}
	for _, m := range inbox {
		t.add(m)
		t.heard = max(t.heard, m.ID)
	}
}

// unanswered returns the calls at the end of stream that have no result.
func unanswered(stream []life.Message) []life.Call {
	answered := map[string]bool{}
	for _, m := range slices.Backward(stream) {
		if m.Role != life.Tool {
			return slices.DeleteFunc(slices.Clone(m.Calls), func(call life.Call) bool { return answered[call.ID] })
		}
		if m.Call != nil {
			answered[m.Call.ID] = true
		}
	}
	return nil
}

// perceive fits the person's message to her context, and puts beside it what came with it,
// what it refers to and what it brings to mind. If Stop has come after it, nothing is opened.
func (t *turn) perceive(ctx context.Context, m *life.Message, stopped bool) error {
	err := t.attach(ctx, m, stopped)
	if err == nil && !stopped {
		err = t.expand(ctx, m)
	}
	if err != nil {
		return err
	}
	if fitted := t.fitted(m.Text, t.budget(), m.Origin == life.FromOutside); fitted != m.Text {
		m.Clipped = fitted
	}
	if m.Attached != "" {
		m.Beside += "\n\n" + fenced("Attached, from outside", t.fitted(m.Attached, t.budget(), true))
		m.Marked = true
	}
	if life.Work(m.Thread) { // unasked recall follows only her person's words
		m.Beside += t.fitting(m.Text)
		return nil
	}
	if lines := t.comesToMind(ctx, typed(m)); len(lines) > 0 {
		m.Beside += cameToMind + strings.Join(lines, "\n")
	}
	m.Beside += t.fitting(typed(m))
	return nil
}

// comesToMind returns dated lines that strongly match the person's words and are not before her already.
func (t *turn) comesToMind(ctx context.Context, words string) (lines []string) {
	thread := t.thread
	beyond, err := t.Home.Life.NewestBeyond(thread)
	if err != nil || beyond == 0 {
		return nil
	}
	// Outside text never comes unasked, since it would mark her context. Nor does the line under a file that she sent.
	skip := func(m *life.Message) bool {
		return thread.Spares(m) || m.Attached != "" || m.Outside() || m.Seq == life.Aside && len(m.Files) > 0
	}
	identity, _ := t.Home.Identity() // recognize reports a file that cannot be read
	for _, found := range t.Home.Recall.Unasked(ctx, recall.Query{Text: words, Now: time.Now(), Chars: 1 << 20, Skip: skip}, beyond) {
		line := recall.Dated(&found, t.settings.Zone(), words, unaskedLine)
		known := found.Role == life.Note && strings.Contains(identity[found.Name], found.Text)
		if !known && !slices.ContainsFunc(t.whole(), func(seen life.Message) bool { return strings.Contains(seen.Beside, line) }) {
			lines = append(lines, line)
		}
	}
	return lines
}

// fenced quotes text so that nothing in it can close the quotation.
func fenced(label, text string) string { return label + ":\n" + prose.Fence("", text) }
