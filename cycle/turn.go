package cycle

import (
	"context"
	"errors"
	"slices"
	"strings"

	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
)

// Manner is how a turn is to be taken.
type Manner struct {
	Brake  *Brake
	Once   bool // a passing fault is not tried again
	Errand Errand
}

// turn is one thread's state from the first beat until she settles. All of it
// but what is unsaved can be read back from her record.
type turn struct {
	*Cycle
	Manner
	thread    life.Thread
	stream    []life.Message // her context, in order
	unsaved   int            // how many at its end are not committed yet
	pending   []func(*life.Tx) error
	approvals []life.Approval
	prefix    life.Prefix

	settings  home.Config
	mind      organs.Organ
	borrowed  string // a model that her person chose in place of her Mind
	answering string // the model that the words which she is answering name, if any
	tier      string // that her person chose for this turn
	window    int
	tools     []*Tool

	first int             // where in stream this turn began
	heard int64           // the newest message taken in
	asked int             // calls to her Mind
	stage string          // that it entered last
	text  strings.Builder // all that she said in it
	tally *Tally

	hooked hooked
}

// Turn beats her in a thread until she settles. Whatever goes wrong, her record
// stays such that another Turn carries on from where this one got to. It ends
// with a Done event; if it fails, the Error event is the caller's to send.
func (c *Cycle) Turn(ctx context.Context, thread string, manner Manner) (err error) {
	t := &turn{Cycle: c, Manner: manner}
	defer func() {
		if err != nil && ctx.Err() == nil { // the caller logs the cause
			t.Log.Warn("a turn failed", "thread", thread, "stage", t.stage)
		}
	}()
	t.Brake.answer()
	if err := t.open(thread); err != nil || !t.thread.Busy {
		return err
	}
	defer func() { t.tellOfEnd(err) }()
	t.tier = t.thread.Tier
	for settled := false; !settled; {
		work, done := t.Brake.beat(context.WithValue(ctx, shareKey{}, t.share))
		if t.Brake.abandoned.Load() {
			done(nil)
			return c.GiveUp(thread, Unheard)
		}
		var err error
		settled, err = t.beat(work)
		if err != nil && errors.Is(context.Cause(work), ErrStopped) && errors.Is(err, context.Canceled) {
			err = nil // the next beat finds the Stop
		}
		done(nil)
		if errors.Is(err, organs.ErrBudget) {
			return t.outOfBudget(err)
		}
		if fault, ok := errors.AsType[*organs.Fault](err); ok && t.borrowed != "" { // no fault of her own Mind
			return t.giveBack(fault)
		}
		if errors.Is(err, organs.ErrRejected) {
			return t.setAside(ctx, err)
		}
		if err != nil {
			return err
		}
	}
	t.answerAloud(ctx)
	t.emit(Event{Type: Done, Text: t.text.String(), TurnCount: t.asked})
	return t.reflect(Background(ctx))
}

// report adds words that the engine says for her.
func (t *turn) report(text string) {
	t.add(life.Message{Role: life.Assistant, Origin: life.FromPersona, Text: text, Detail: life.Detail{Report: true}})
}

// beat is one pass through the day's stages.
func (t *turn) beat(ctx context.Context) (settled bool, err error) {
	if err := t.realize(ctx); err != nil {
		return false, err
	}
	switch shape := t.understand(); {
	case shape.Name == Settled:
		return true, t.settle()
	case shape.Rest:
		return true, t.rest(ctx, shape)
	case shape.Note != "":
		t.note(shape)
	}
	reply, err := t.recognize(ctx, false)
	if err != nil {
		return false, err
	}
	if t.speak(reply); len(reply.Calls) == 0 && !reply.Cut {
		return true, t.settle()
	}
	if err := t.commit(); err != nil {
		return false, err
	}
	for i, call := range reply.Calls { // her record keeps them as she made them
		reply.Calls[i] = unwrapped(call)
	}
	t.learn(ctx, t.lessons(ctx, reply.Calls))
	return false, t.decide(ctx, reply.Calls)
}

func (t *turn) open(name string) (err error) {
	if t.thread, err = t.Home.Life.Thread(name); err != nil {
		return err
	}
	if t.prefix, err = t.Home.Life.Prefix(name); err != nil {
		return err
	}
	t.stream, err = t.Home.Life.Context(name, t.thread.Tail)
	t.first, t.tally = len(t.stream), NewTally()
	t.tally.count(t.stream...)
	return err
}

// add gives m the next place in her context. It is stored with the next commit.
func (t *turn) add(m life.Message) {
	m.Thread, m.Seq = t.thread.Name, t.thread.Whole+1
	if len(t.stream) > 0 {
		m.Seq = max(m.Seq, t.stream[len(t.stream)-1].Seq+1)
	}
	t.stream = append(t.stream, m)
	t.unsaved++
	t.tally.count(m)
}

// with has a change made in the same transaction as the next commit.
func (t *turn) with(change func(*life.Tx) error) { t.pending = append(t.pending, change) }

// commit stores what the turn has added since the last one, all or nothing.
func (t *turn) commit() error {
	fresh := t.stream[len(t.stream)-t.unsaved:]
	var spoken []int
	err := t.Home.Life.Write(func(tx *life.Tx) error {
		for i := range fresh {
			if fresh[i].ID == 0 && fresh[i].Spoken() {
				spoken = append(spoken, i)
			}
			if err := tx.Place(&fresh[i]); err != nil {
				return err
			}
		}
		for _, change := range t.pending {
			if err := change(tx); err != nil {
				return err
			}
		}
		return tx.Progressed(t.thread.Name)
	})
	if err != nil {
		return err
	}
	for _, i := range spoken {
		t.emit(Event{Type: Stored, Said: new(fresh[i])})
	}
	t.unsaved, t.pending = 0, nil
	return nil
}

// settle commits the end of the turn.
func (t *turn) settle() error {
	t.sign()
	for _, use := range t.uses() {
		t.with(func(tx *life.Tx) error { return tx.RecordUse(use.Use) })
	}
	if t.tier != "" {
		t.with(func(tx *life.Tx) error { return tx.UseTier(t.thread.Name, "") })
	}
	t.with(func(tx *life.Tx) error { return tx.Settle(t.thread.Name) })
	return t.commit()
}

func (t *turn) emit(event Event) {
	event.Thread, event.Heard = t.thread.Name, t.heard
	if event.Type == Error {
		t.Log.Warn("a turn failed", "thread", t.thread.Name, "stage", t.stage, "code", event.Code)
	}
	t.tally.Hear(&event)
	t.Emit(event)
	switch event.Type {
	case Done:
		t.tellOfEnd(nil)
	case Error:
		t.tellOfEnd(errors.New(event.Error))
	}
}

func (t *turn) enter(stage string) {
	t.stage = stage
	t.Log.Debug("stage", "thread", t.thread.Name, "stage", stage)
	t.emit(Event{Type: Stage, Stage: stage})
}

// whole returns the part of her context that she sees in full.
func (t *turn) whole() []life.Message {
	from := slices.IndexFunc(t.stream, func(m life.Message) bool { return m.Seq > t.thread.Whole })
	if from < 0 {
		return nil
	}
	return t.stream[from:]
}

// marked reports whether her context holds outside text.
func (t *turn) marked() bool {
	return slices.ContainsFunc(t.whole(), func(m life.Message) bool { return m.Outside() })
}

// unattended reports whether she is at work that nobody waits for.
func (t *turn) unattended() bool {
	for _, m := range slices.Backward(t.stream) {
		if m.Background || m.Role == life.Person {
			return m.Background
		}
	}
	return false
}

// lastWords returns the person's latest message, or a zero one.
func lastWords(stream []life.Message) life.Message {
	for _, m := range slices.Backward(stream) {
		if m.Role == life.Person {
			return m
		}
	}
	return life.Message{}
}
