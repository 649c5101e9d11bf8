package channels

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"eternego/home/life"
	"eternego/home/prose"
)

// outcomeRoom is kept free in a question's message for what becomes of it.
const outcomeRoom = "\n\nThis is room for the words that say how the question was answered."

// ask sends the open questions of main, her scheduled work and her errands, and takes the buttons from those that are over.
func (o *outbox) ask(ctx context.Context) error {
	open, err := o.hub.Home.Life.Questions()
	if err != nil {
		return err
	}
	now := o.ledger.place()
	for _, id := range slices.Sorted(maps.Keys(now.Asked)) {
		if !slices.ContainsFunc(open, func(a life.Approval) bool { return a.ID == id }) {
			if err := o.closeQuestion(ctx, id, now.Asked[id]); err != nil {
				return err
			}
		}
	}
	for _, a := range open {
		if _, asked := now.Asked[a.ID]; asked || a.Time.UnixMilli() < now.Since.UnixMilli() || a.Thread != life.Main && !life.Work(a.Thread) {
			continue
		}
		parts := o.question(&a)
		parts[len(parts)-1].buttons = buttons(&a)
		if err := o.deliver(ctx, "question "+handle(&a), parts, func(p *place, id string) { p.Asked[a.ID] = id }); err != nil {
			return err
		}
	}
	return nil
}

// question shows all that is asked, and none of it as markup.
func (o *outbox) question(a *life.Approval) []part {
	text := "May I do this?"
	if life.Work(a.Thread) {
		text = "May I do this, for " + life.Occasion(a.Thread) + "?"
	}
	text += "\n\n" + prose.Fence("", a.Question)
	var needs []string
	for _, need := range a.Needs {
		needs = append(needs, need.Kind+" "+need.Target)
	}
	if len(needs) > 0 {
		text += "\n\n“For this task” and “Always” allow:\n\n" + prose.Fence("", strings.Join(needs, "\n"))
	}
	return texts(text, func(part string) bool { return o.Fits(part + outcomeRoom) })
}

// handle names a question. Its id alone would not do, since a restored persona gives out the same ones again.
func handle(a *life.Approval) string { return fmt.Sprint(a.ID, " ", a.Time.UnixMilli()) }

func buttons(a *life.Approval) []Button {
	all := []Button{{"Once", "once"}, {"For this task", "task"}, {"Always", "always"}, {"No", "no"}}
	if len(a.Needs) == 0 { // it is asked every time
		all = slices.Delete(all, 1, 3)
	}
	for i := range all {
		all[i].Value += " " + handle(a)
	}
	return all
}

func (o *outbox) closeQuestion(ctx context.Context, id int64, message string) error {
	a, err := o.hub.Home.Life.Approval(id)
	if err != nil {
		return err
	}
	outcome := "This is no longer open."
	switch a.State {
	case life.Approved, life.Running, life.Done:
		outcome = "You allowed it."
	case life.Denied:
		outcome = "You said no."
	}
	if parts := o.question(&a); message != "" {
		_, err = o.put(ctx, message, Outgoing{Markdown: parts[len(parts)-1].text + "\n\n" + outcome})
	}
	if err != nil && !errors.Is(err, ErrUndeliverable) {
		return err
	}
	return o.ledger.save(func(p *place) { delete(p.Asked, id) })
}

// press answers the question whose button her person has pressed.
func (s *session) press(in Incoming) error {
	var answer string
	var id, asked int64
	_, _ = fmt.Sscan(in.Pressed, &answer, &id, &asked) // anything else names no question
	a, err := s.hub.Home.Life.Approval(id)
	if err != nil {
		return err
	}
	if a.State != life.Asked || a.Time.UnixMilli() != asked {
		return s.settle(in, "That question is no longer open.")
	}
	if a.Thread == life.Main {
		if err := s.answerHere(); err != nil {
			return err
		}
	}
	remark, err := s.hub.Her.Answer(id, answer)
	if err != nil {
		return err
	}
	return s.settle(in, remark)
}
