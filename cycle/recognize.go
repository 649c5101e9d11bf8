package cycle

import (
	"context"
	"errors"
	"strings"
	"time"

	"eternego/home/life"
	"eternego/organs"
)

const (
	overflows    = 4 // times that one beat answers a full context by making it smaller
	stopPatience = 10 * time.Second
	restPatience = time.Minute // for the reply with which she rests
)

// recognize is the one call to her Mind. A context that is full is folded, and the call made again.
func (t *turn) recognize(ctx context.Context, speakOnly bool) (reply organs.Reply, err error) {
	if !speakOnly || !saysStop(lastWords(t.stream)) { // no plugin holds up a Stop
		t.shape(ctx)
	}
	var request organs.Request
	refused := 0 // the estimate of the last request that was too large
	for attempt := 0; ; attempt++ {
		if request, err = t.request(); err != nil {
			return reply, err
		}
		room := t.room(&request)
		if size := tokens(request.Messages); !speakOnly && (attempt == 1 || attempt == 0 && size > room) {
			if err := t.fold(ctx, min(room, size)); err != nil {
				return reply, err
			}
			if request, err = t.request(); err != nil {
				return reply, err
			}
		}
		if refused > 0 {
			room = min(room, refused*2/3)
		}
		request.Messages = t.fitAround(request.Messages, room)
		request.SpeakOnly, request.Once = speakOnly, t.Once || speakOnly
		reply, err = t.ask(ctx, request)
		if !errors.Is(err, organs.ErrContextFull) || attempt == overflows {
			return reply, err
		}
		refused = tokens(request.Messages)
	}
}

// ask streams one call. What she had said when Stop ended it is kept.
func (t *turn) ask(ctx context.Context, request organs.Request) (organs.Reply, error) {
	t.enter("recognize")
	if t.asked++; t.asked == 1 && t.Errand.Prompted != nil {
		t.Errand.Prompted(t.thread.Name, request.System)
	}
	before := t.text.String()
	var said strings.Builder
	reply, err := t.askMind(ctx, request, func(delta organs.Delta) {
		switch {
		case delta.Thinking:
			t.emit(Event{Type: ThinkingDelta, Thinking: delta.Text})
		case delta.Restart:
			said.Reset()
			t.text.Reset()
			t.text.WriteString(before)
			t.emit(Event{Type: Stage, Stage: "recognize", Restart: true})
		default:
			t.say(delta.Text, said.Len() == 0)
			said.WriteString(delta.Text)
		}
	})
	if err != nil {
		if said.Len() > 0 && errors.Is(context.Cause(ctx), ErrStopped) {
			t.speak(organs.Reply{Text: said.String(), Cut: true})
		}
		return reply, err
	}
	if reply.Afresh { // or each later call would be refused once too
		t.keepPrefix(life.Prefix{Text: t.prefix.Text, Basis: t.prefix.Basis, Since: t.stream[len(t.stream)-1].Seq})
	}
	reply.Cut = reply.Cut || reply.Text == "" && len(reply.Calls) == 0
	return reply, nil
}

// say streams her words. A new message of the same turn begins a new paragraph.
func (t *turn) say(text string, opening bool) {
	if text == "" {
		return
	}
	if opening && t.text.Len() > 0 {
		text = "\n\n" + text
	}
	t.text.WriteString(text)
	t.emit(Event{Type: TextDelta, Text: text})
}

// speak adds her reply to her context.
func (t *turn) speak(reply organs.Reply) {
	m := life.Message{Role: life.Assistant, Origin: life.FromPersona, Text: reply.Text}
	m.Reasoning, m.Cut = reply.Reasoning, reply.Cut && len(reply.Calls) == 0
	for _, call := range reply.Calls {
		m.Calls = append(m.Calls, life.Call(call))
	}
	t.add(m)
}

// rest gives her one beat in which she can only speak. She rests whatever comes of it.
func (t *turn) rest(ctx context.Context, shape Shape) error {
	t.note(shape)
	patience := restPatience
	if shape.Name == Stopped { // it may be her Mind that hangs
		patience = stopPatience
	}
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := t.recognize(brief, true)
	if ctx.Err() != nil && !errors.Is(context.Cause(ctx), ErrStopped) {
		return ctx.Err()
	}
	if err == nil && reply.Text != "" {
		reply.Cut = false
		t.speak(reply)
	} else {
		t.say(shape.Report, true)
		t.report(shape.Report)
	}
	return t.settle()
}
