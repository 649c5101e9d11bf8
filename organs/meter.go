package organs

import (
	"context"
	"errors"
	"strings"
)

// ErrBudget is a call that a Meter did not allow. Trying again, here or elsewhere, does not help.
var ErrBudget = errors.New("budget spent")

// Meter counts what one model is asked.
type Meter interface {
	// Begin comes before each attempt, retries included, with an estimate of its
	// input. Unless it fails, end is called once, with what the attempt used.
	Begin(ctx context.Context, estimate int) (end func(Usage), err error)
}

// Tokens that stand in for media where a provider states no usage.
const (
	pictureTokens = 1500
	drawingTokens = 4000
	soundBytes    = 250 // to a token
)

// checker is a provider that refuses some requests without sending them. Those are no attempts.
type checker interface {
	Check(context.Context, *Request) error
}

// metered has every attempt counted, by estimate where the provider does not say.
type metered struct {
	Organ
	meter Meter
}

func (m metered) Ask(ctx context.Context, request Request, hear func(Delta)) (Reply, error) {
	if m.meter == nil || ctx.Err() != nil {
		return m.Organ.Ask(ctx, request, hear)
	}
	if provider, ok := m.Organ.(checker); ok {
		if err := provider.Check(ctx, &request); err != nil {
			return Reply{}, err
		}
	}
	guess := Usage{Input: request.Tokens()}
	for _, message := range request.Messages {
		for _, media := range message.Media {
			guess.Input += media.tokens(pictureTokens)
		}
	}
	end, err := m.meter.Begin(ctx, guess.Input)
	if err != nil {
		return Reply{}, err
	}
	var used Usage
	defer func() { end(used) }()
	reply, err := m.Organ.Ask(ctx, request, func(delta Delta) {
		guess.Output += max(1, Tokens(delta.Text))
		hear(delta)
	})
	switch {
	case err == nil && reply.Usage == Usage{}:
		guess.Output = max(guess.Output, (&Message{Text: reply.Text, Calls: reply.Calls}).Tokens())
		if reply.Media != nil {
			guess.Output += reply.Media.tokens(drawingTokens)
		}
		reply.Usage, used = guess, guess
	case reply.Usage != (Usage{}): // an answer that was declined is billed too
		used = reply.Usage
	case guess.Output > 0 || ctx.Err() != nil: // the provider had begun, and bills for that
		used = guess
	}
	return reply, err
}

func (m *Media) tokens(picture int) int {
	if strings.HasPrefix(m.Type, "image/") {
		return picture
	}
	return len(m.Data) / soundBytes
}
