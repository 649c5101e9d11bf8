package media

import (
	"context"
	"slices"
	"strings"

	"eternego/organs"
)

const unseen = "NO PICTURE"

// Doubted wraps a model that nobody has tested with pictures. Some servers drop one without a word and leave
// the model to guess, so it is told how to say that it has none, and then fails with blind.
func Doubted(organ organs.Organ, blind error) organs.Organ { return doubted{organ, blind} }

type doubted struct {
	organs.Organ
	blind error
}

func (d doubted) Ask(ctx context.Context, request organs.Request, hear func(organs.Delta)) (organs.Reply, error) {
	if !slices.ContainsFunc(request.Messages, func(m organs.Message) bool { return len(m.Media) > 0 }) {
		return d.Organ.Ask(ctx, request, hear)
	}
	request.System += "\n\nIf no picture has reached you, never guess: answer only " + unseen + "."
	reply, err := d.Organ.Ask(ctx, request, hear)
	if err == nil && strings.EqualFold(strings.Trim(reply.Text, " \n.*\""), unseen) {
		return organs.Reply{Usage: reply.Usage}, d.blind
	}
	return reply, err
}
