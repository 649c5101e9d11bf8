package channels

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/cycle/hooks"
	"eternego/home/life"
)

const (
	typingEvery  = 3        // paces; the sign lasts five seconds on Telegram
	longestDraft = 32 << 10 // bytes; far more than one message shows
	brokenOff    = "(I was cut off here.)"
)

// turn is what her events have said of main.
type turn struct {
	working bool
	draft   []byte    // what she has said so far of her next message
	began   time.Time // that message

	// Since the outbox last looked:
	stored bool // her record has changed
	ended  bool // a turn has, and no other has begun
}

func (l *link) notice(event *cycle.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := &l.turn
	switch {
	case event.Type == cycle.Approval:
		t.stored = true
	case event.Thread != life.Main:
		return
	case event.Type == cycle.TextDelta:
		if len(t.draft) < longestDraft {
			t.draft = append(t.draft, event.Text...)
		}
		if !t.began.IsZero() {
			return // the outbox has its own pace
		}
		t.began = time.Now().Truncate(time.Millisecond) // as her record keeps time
	case event.Restart:
		t.draft, t.began = nil, time.Time{}
	case event.Type == cycle.Stored, event.Type == cycle.Sent:
		if t.stored = true; event.EndsDraft() {
			t.draft, t.began = nil, time.Time{}
		}
	case event.Type == cycle.Done, event.Type == cycle.Error:
		*t = turn{stored: true, ended: true}
	case event.Type == cycle.Stage && event.Stage == "realize" && !t.working:
		t.working, t.ended = true, false
	default:
		return
	}
	l.stir.Ring()
}

func (l *link) look() turn {
	l.mu.Lock()
	defer l.mu.Unlock()
	seen := l.turn
	l.turn.stored, l.turn.ended = false, false
	return seen
}

// showing is what the chat has been shown of a turn.
type showing struct {
	shown          string
	typeAt, editAt time.Time // not before
	ended          bool      // a draft that is still there will get no reply
}

// show has the chat see that she is at work, and returns when to do so again. None of it is owed, so failures only slow it down.
func (o *outbox) show(ctx context.Context, t turn) <-chan time.Time {
	if !t.working || !o.here {
		o.typeAt = time.Time{}
		return nil
	}
	pace := o.hub.pace()
	if time.Now().After(o.typeAt) {
		brief, cancel := context.WithTimeout(ctx, grace)
		err := o.Typing(brief, o.entry.Chat)
		cancel()
		o.typeAt = time.Now().Add(max(typingEvery*pace, retryAfter(err)))
	}
	// A quick reply needs no draft, and one that is stored already, or that a plugin may hold back, must get none.
	if len(t.draft) > 0 && !o.hub.Hooks.Any(hooks.BeforeDispatch) && time.Since(t.began) >= pace && time.Now().After(o.editAt) && o.replied.Before(t.began) {
		err := cycle.Contain(o.log, func() error { return o.showDraft(ctx, strings.ToValidUTF8(string(t.draft), "")) })
		o.editAt = time.Now().Add(max(pace, retryAfter(err)))
		if errors.Is(err, ErrRefused) || errors.Is(err, ErrUndeliverable) {
			o.editAt = time.Now().Add(longestWait * pace)
		}
	}
	return time.After(pace / 4)
}

// showDraft shows as much of her next message as its first part will hold.
func (o *outbox) showDraft(ctx context.Context, draft string) error {
	parts := texts(draft, o.Fits)
	if len(parts) == 0 || parts[0].text == o.shown {
		return nil
	}
	before := o.ledger.place().Draft
	id, err := o.put(ctx, before, Outgoing{Key: rand.Text(), Markdown: parts[0].text})
	if err != nil {
		return err
	}
	if o.shown = parts[0].text; before != "" {
		return nil
	}
	return o.ledger.save(func(p *place) { p.Draft = id })
}

// closeDraft takes back the words of a turn that ended without storing them.
func (o *outbox) closeDraft(ctx context.Context) error {
	id := o.ledger.place().Draft
	if id == "" || !o.ended {
		return nil
	}
	if _, err := o.put(ctx, id, Outgoing{Markdown: brokenOff, Plain: true}); err != nil && !errors.Is(err, ErrUndeliverable) {
		return err
	}
	o.shown = ""
	return o.ledger.save(func(p *place) { p.Draft = "" })
}
