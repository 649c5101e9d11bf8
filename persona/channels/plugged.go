package channels

import (
	"context"
	"slices"

	"eternego/cycle/hooks"
	"eternego/home/life"
)

// heldBack reports whether a plugin has claimed a message of hers, which then does not go to this chat. It stays in her record.
func (o *outbox) heldBack(ctx context.Context, m *life.Message) bool {
	return o.hub.Hooks.Offer(ctx, hooks.BeforeDispatch, func() hooks.Input {
		return hooks.Input{"thread": m.Thread, "message_id": m.ID, "text": m.Text, "files": len(m.Files), "platform": o.entry.Type, "unprompted": unprompted(m)}
	}).Handled
}

// keepMenu gives the service her commands again whenever they are no longer those that it has.
func (s *session) keepMenu(ctx context.Context, offered []Command) {
	for {
		select {
		case <-s.relist:
		case <-ctx.Done():
			return
		}
		if now := s.hub.Commands(); !slices.Equal(now, offered) {
			if _, err := s.Check(ctx, now); err == nil { // a command can be typed without its menu, and the next change tries again
				offered = now
			}
		}
	}
}
