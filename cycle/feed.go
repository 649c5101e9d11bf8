package cycle

import (
	"context"
	"errors"
	"slices"
	"time"

	"eternego/home/life"
)

// usualAnswer is the tokens of a digest and a handful of edits.
const usualAnswer = 500

// Cost is what consolidating some messages is expected to take.
type Cost struct {
	Messages     int `json:"messages" doc:"How many she has not consolidated."`
	Calls        int `json:"calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Feed is the consolidation of fed messages. What she has read of them is in
// her record, so another Feed of the same messages goes on where this one stops.
type Feed struct {
	work consolidation
	left []life.Span
}

// Feed prepares to consolidate the fed messages of spans.
func (c *Cycle) Feed(spans []life.Span) *Feed {
	return &Feed{consolidation{Cycle: c, preface: prompt("feed") + "\n\n"}, slices.Clone(spans)}
}

// Cost divides what is left as Step would with her files as they are now. It has her Mind answer nothing.
func (f *Feed) Cost(ctx context.Context) (cost Cost, err error) {
	var frame, room int
	var part *transcript
	for m, err := range f.work.Home.Life.Unread(f.left) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return cost, err
		}
		if cost.Messages++; part == nil {
			request, _, err := f.work.request(ctx)
			if err != nil {
				return cost, err
			}
			frame, room = request.Tokens(), f.work.room(&request)
		}
		if part == nil || !f.work.transcribe(part, &m) {
			if part != nil {
				cost.InputTokens += part.tokens
			}
			part = &transcript{room: room}
			f.work.transcribe(part, &m)
			cost.Calls++
		}
	}
	if part != nil {
		cost.InputTokens += part.tokens + cost.Calls*frame
	}
	cost.OutputTokens = cost.Calls * usualAnswer
	return cost, nil
}

// Step consolidates as many messages as fit one call, and returns how many; none is the end.
// If it fails or is interrupted, they are read again.
func (f *Feed) Step(ctx context.Context) (int, error) {
	release, err := f.work.holdFolding(ctx)
	if err != nil {
		return 0, err
	}
	defer release()
	if err := f.work.settle(); err != nil {
		return 0, err
	}
	read, err := f.work.part(ctx, f.work.Home.Life.Unread(f.left))
	if err != nil || len(read) == 0 {
		return 0, err
	}
	last := read[len(read)-1].ID
	f.left = f.left[slices.IndexFunc(f.left, func(s life.Span) bool { return s[0] <= last && last <= s[1] }):]
	f.left[0][0] = last + 1
	return len(read), f.work.settle()
}

// settle brings her files and her history up to her record.
func (w *consolidation) settle() error { return errors.Join(w.applyChanges(), w.writeHistory()) }

// fedAs says under what name a fed message was said, or in which file it stood.
func fedAs(m *life.Message) string {
	switch {
	case m.Role == life.Note:
		return " (in the file " + m.Name + ")"
	case m.Name != "":
		return " (as " + m.Name + ")"
	}
	return ""
}

// newer reports whether a change from fed messages may be made. It may not take out
// a line that rests on something said later, or that her person wrote into the file.
func (w *consolidation) newer(change life.Change) (bool, error) {
	if change.Old == "" {
		return true, nil
	}
	additions, err := w.Home.Life.Additions(change.File)
	for _, addition := range slices.Backward(additions) {
		if addition.New == change.Old {
			known, err := w.newest(addition.Sources)
			if err != nil || known.IsZero() {
				return false, err
			}
			told, err := w.newest(change.Sources)
			return !told.Before(known), err
		}
	}
	return false, err
}

// newest returns when the latest of some messages was said.
func (w *consolidation) newest(ids []int64) (newest time.Time, err error) {
	messages, err := w.Home.Life.Messages(ids)
	for _, m := range messages {
		if m.Time.After(newest) {
			newest = m.Time
		}
	}
	return newest, err
}
