package channels

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
)

const (
	fetchTries    = 3
	fetchPatience = 5 * time.Minute
	// commandPatience is how long a command may hold up what comes after it.
	commandPatience = 2 * time.Second
)

// receive listens on one connection. What was missed is fetched once that stands, so that nothing falls between the two.
func (s *session) receive(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	take := func(in Incoming) error { return s.take(ctx, in) }
	catchUp := sync.OnceValue(func() error {
		if s.ledger == nil || s.ledger.place().Heard == "" {
			return nil
		}
		err := s.Missed(ctx, s.entry.Chat, s.ledger.place().Heard, take)
		if errors.Is(err, ErrRefused) || errors.Is(err, ErrUndeliverable) { // what is said from now on may still arrive
			s.log.Warn("what was said meanwhile could not be fetched", "cause", s.hub.Home.Secrets.Scrub(err.Error()))
			return nil
		}
		return err
	})
	err := s.Receive(ctx, func(in Incoming) error {
		if err := catchUp(); err != nil {
			return err
		}
		return take(in)
	}, func() {
		if err := catchUp(); err != nil {
			fail(err)
			return
		}
		s.mu.Lock()
		first := s.received.IsZero()
		s.received = time.Now()
		s.mu.Unlock()
		if s.report(receiving, nil); first {
			s.hub.Her.Changed()
		}
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// take returns nil once in is stored, acted on or turned away.
func (s *session) take(ctx context.Context, in Incoming) error {
	if s.entry.Chat == "" {
		s.offerCode(ctx, in)
		return nil
	}
	if hers, err := s.admit(in); !hers {
		return err
	}
	if known, err := s.hub.Home.Life.Holds(s.key(in.ID)); err != nil || known || slices.Contains(s.ledger.place().Seen, in.ID) {
		return err
	}
	s.spoke.Ring()
	s.relist.Ring()
	switch {
	case in.Pressed != "":
		return s.press(in)
	case strings.HasPrefix(strings.TrimSpace(in.Text), "/") && !in.Forwarded && len(in.Files) == 0:
		return s.obey(ctx, in)
	}
	return s.hear(ctx, in)
}

// key is what a message from this bot is stored under. It also says where her person spoke.
func (s *session) key(id string) string { return keyPrefix + s.name + ":" + s.entry.Chat + ":" + id }

const keyPrefix = "channel:"

// Through returns the kind of channel and the chat that a message came through, if it did.
func Through(m *life.Message) (kind, chat string, ok bool) {
	if fields := strings.SplitN(m.Key, ":", 5); len(fields) == 5 && strings.HasPrefix(m.Key, keyPrefix) {
		return fields[1], fields[3], true
	}
	return "", "", false
}

// admit reports whether her person sent in, in the chat that is theirs alone.
func (s *session) admit(in Incoming) (bool, error) {
	if in.Bot || in.Chat != s.entry.Chat || in.Sender == "" {
		return false, nil
	}
	switch person := s.whom(); {
	case person != "":
		return in.Direct && in.Sender == person, nil
	case !in.Direct:
		s.report(pairing, fmt.Errorf("it was paired with a group, and she speaks only in direct chats; run `eternego channel unpair %s`, and write to the bot directly", s.entry.Type))
		return false, nil
	}
	// The Python Eternego kept only the chat. Whoever writes in a direct one is its person.
	s.mu.Lock()
	s.person = in.Sender
	s.mu.Unlock()
	s.stir.Ring()
	if err := s.hub.change(s.link, func(entry *home.Channel) { entry.Sender, entry.With = in.Sender, in.SenderName }); err != nil {
		s.log.Warn("the paired account was not stored", "cause", err)
	}
	return true, nil
}

func (l *link) whom() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.person
}

// obey offers in as a command. A slow one, such as /sleep, goes on by itself.
func (s *session) obey(ctx context.Context, in Incoming) error {
	done := make(chan error, 1)
	s.work.Go(func() {
		done <- cycle.Contain(s.log, func() error {
			remark, obeyed := s.command(ctx, in.Text)
			if !obeyed {
				return s.hear(ctx, in)
			}
			return s.settle(in, remark)
		})
	})
	select {
	case err := <-done:
		return err
	case <-time.After(commandPatience):
		return s.settle(in, "")
	}
}

// command has her obey text. Her report of what a /stop has cut short comes to this chat.
func (s *session) command(ctx context.Context, text string) (remark string, obeyed bool) {
	if strings.EqualFold(strings.Fields(text)[0], "/stop") {
		_ = s.answerHere() // she is stopped all the same
	}
	return s.hub.Her.Obey(ctx, s.entry.Type, text, s.remark)
}

// answerHere has what she says next come to this chat, though her record holds no message from it.
func (s *session) answerHere() error {
	newest, err := s.hub.Home.Life.Newest()
	if err != nil {
		return err
	}
	return s.ledger.save(func(p *place) { p.Pressed = newest })
}

// settle remembers something that is not stored as a message, and answers it.
func (s *session) settle(in Incoming, remark string) error {
	defer s.remark(remark)
	return s.ledger.save(func(p *place) { p.see(in.ID) })
}

func (s *session) hear(ctx context.Context, in Incoming) error {
	words := Words{Key: s.key(in.ID), Text: in.Text}
	if in.Forwarded {
		words.Text, words.Outside = "(a forwarded message)", in.Text
	}
	if len(in.Files) > 0 {
		defer s.heedStop(ctx, in)()
	}
	for _, file := range in.Files {
		kept, err := s.fetch(ctx, file)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if disk.Unwritable(err) { // it is offered again
			return disk.Explain(err)
		} else if err != nil {
			s.remark(fmt.Sprintf("I did not get the file %s: %s.", file.Name, s.hub.Home.Secrets.Scrub(err.Error())))
			continue
		}
		words.Files, words.Voice = append(words.Files, kept), file.Voice && len(in.Files) == 1 && !in.Forwarded
	}
	if strings.TrimSpace(words.Text) == "" && len(words.Files) == 0 {
		if len(in.Files) > 0 {
			return s.settle(in, "")
		}
		return s.settle(in, "I cannot read that kind of message. Words, pictures, voice notes and files reach me.")
	}
	remark, err := s.hub.Her.Hear(words)
	if err != nil {
		return err
	}
	s.ledger.note(func(p *place) { p.Heard = in.ID })
	if remark != "" {
		return s.settle(in, remark)
	}
	return nil
}

// heedStop looks for a Stop among what waits behind a message whose files are slow to come, until it is ended.
// That stops her work at once, and still takes its turn afterwards, so the order of what was said holds.
func (s *session) heedStop(ctx context.Context, slow Incoming) (end func()) {
	later := func(ctx context.Context, see func(Incoming) error) (err error) {
		if slow.Later != nil {
			err = slow.Later(ctx, see)
		}
		return errors.Join(err, s.Missed(ctx, slow.Chat, slow.ID, see)) // the connection may have ended meanwhile
	}
	ctx, cancel := context.WithCancel(ctx)
	var looking sync.WaitGroup
	looking.Go(func() {
		_ = cycle.Contain(s.log, func() error { // which logs a panic
			stop := false
			for wait := commandPatience; !stop && sleep(ctx, wait); {
				wait = max(commandPatience, retryAfter(later(ctx, func(in Incoming) error {
					hers := in.Direct && in.Chat == slow.Chat && in.Sender == slow.Sender && !in.Forwarded
					stop = stop || hers && cycle.IsStop(strings.TrimPrefix(strings.TrimSpace(in.Text), "/"))
					return nil
				})))
			}
			if stop {
				s.command(ctx, "/stop")
			}
			return nil
		})
	})
	return func() { cancel(); looking.Wait() }
}

// fetch gives up after a few tries, since all that follows waits for it.
func (s *session) fetch(ctx context.Context, file Attachment) (kept string, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchPatience)
	defer cancel()
	retry := backoff{pace: s.hub.pace()}
	for try := 1; ; try++ {
		content, err := file.Open(ctx)
		if err == nil {
			kept, err = s.hub.Her.Keep(file.Name, content)
			content.Close()
		}
		if err == nil || try == fetchTries || errors.Is(err, ErrUndeliverable) || errors.Is(err, ErrRefused) || errors.Is(err, home.ErrTooLarge) {
			return kept, err
		}
		retry.wait(ctx, err)
	}
}
