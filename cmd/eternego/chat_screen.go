package main

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"eternego/cmd/eternego/console"
	"eternego/cycle"
	"eternego/home"
	"eternego/home/prose"
	"eternego/install"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
)

const (
	chatPatience = 10 * time.Second       // for a call that the keys wait on
	chatRetry    = 250 * time.Millisecond // between two looks for a daemon that has gone
)

// chat is the chat on a terminal. One goroutine owns all of it; the others hand it work through later.
type chat struct {
	*cli
	chatFlags
	home   home.Root // unless the daemon is on another machine
	folder string
	screen *console.Screen
	line   console.Line
	hint   string // stands until the next key
	later  chan func()
	daemon client.Client
	room   *room

	outbox  []api.Reading      // not yet acknowledged, in order
	sending context.CancelFunc // of the first of them, while it is on its way
	leaving bool               // as soon as the outbox is empty
	quit    context.CancelCauseFunc
}

func (c *cli) chatOnScreen(ctx context.Context, flags chatFlags) error {
	daemon, err := c.ensureDaemon(ctx, flags.listen)
	if err != nil {
		return err
	}
	signalled, done := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer done()
	ctx, quit := context.WithCancelCause(ctx)
	defer quit(nil)
	screen, keys, restore, err := console.Open(ctx)
	if err != nil {
		return err
	}
	defer restore()
	s := &chat{cli: c, chatFlags: flags, folder: projectFolder(), screen: screen, later: make(chan func(), 256), daemon: daemon, quit: quit}
	if _, elsewhere := remote(); !elsewhere {
		s.home, err = c.findRoot()
	}
	if err == nil {
		err = s.enter(ctx, c.persona, flags.session)
	}
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		if s.send(ctx); s.leaving && (len(s.outbox) == 0 || s.room.link == offline) {
			break
		}
		if len(keys) == 0 && len(s.later) == 0 {
			s.screen.Draw(s.notes(), &s.line)
		}
		select {
		case key, open := <-keys:
			if !open {
				quit(nil)
			}
			s.press(ctx, key)
		case work := <-s.later:
			work()
		case <-s.room.tick():
		case <-signalled.Done():
			quit(nil)
		}
	}
	s.withdraw()
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// soon has the chat's own goroutine do work, unless ctx has ended by then.
func (s *chat) soon(ctx context.Context, work func()) {
	select {
	case s.later <- func() {
		if ctx.Err() == nil {
			work()
		}
	}:
	case <-ctx.Done():
	}
}

func (s *chat) complain(err error) {
	s.screen.Print(console.Bad, strings.ReplaceAll(err.Error(), "\n", "; ")+".")
}

func (s *chat) press(ctx context.Context, key console.Key) {
	s.hint = ""
	empty := s.line.Text() == ""
	switch {
	case key.Action == console.Type && empty && s.answerByKey(ctx, key.Text):
	case key.Action == console.Enter && strings.HasSuffix(s.line.Before(), ` \`):
		s.line.Complete(len(` \`), "\n")
	case key.Action == console.Enter:
		s.submit(ctx, strings.TrimSpace(s.line.Take()))
	case key.Action == console.Tab:
		s.complete(ctx)
	case key.Action == console.Clear:
		s.screen.Clear()
	case key.Action == console.End && empty:
		s.leave()
	case key.Action == console.Interrupt && !empty && !s.room.busy():
		s.line.Take()
	case key.Action == console.Interrupt:
		s.withdraw()
		s.leaving, s.hint = false, "Ctrl-D leaves."
		if s.room.link != offline {
			s.outbox = []api.Reading{{Message: "/stop"}}
		}
	default:
		s.line.Edit(key)
	}
}

// leave ends the chat once what was written has been stored, or at once if it is asked twice.
func (s *chat) leave() {
	if s.leaving {
		s.quit(nil)
	}
	s.leaving = true
}

func (s *chat) submit(ctx context.Context, text string) {
	switch {
	case text == "" && s.room.link == offline:
		s.startDaemon(ctx)
	case text == "" || s.answerByWord(ctx, text):
	case persona.Leaves(text):
		s.leave()
	case len(text) > persona.MaxMessage:
		s.complain(errors.New("that is more than the 1 MiB that a message may hold; put it in a file, and name that"))
	default:
		s.outbox = append(s.outbox, api.Reading{Message: text, ID: rand.Text(), Folder: s.folder})
	}
}

// send puts the first of the outbox on its way. It is sent until the daemon answers, and its id makes that one message.
func (s *chat) send(ctx context.Context) {
	if len(s.outbox) == 0 || s.sending != nil || s.room.link != online {
		return
	}
	reading, daemon, to := s.outbox[0], s.daemon, &cli{persona: s.room.her.ID}
	reading.Thread = s.room.thread
	shown := reading // for the screen's goroutine
	sending, cancel := context.WithCancel(ctx)
	s.sending = cancel
	go func() {
		received, err := to.deliver(sending, daemon, reading, func(interim cycle.Event) {
			s.soon(sending, func() {
				s.showCommand(&shown)
				s.screen.Print(console.Faint, interim.Message)
			})
		})
		_, lost := errors.AsType[*client.Lost](err)
		if lost {
			time.Sleep(chatRetry)
		}
		s.soon(sending, func() {
			if cancel(); !lost {
				s.outbox = s.outbox[1:]
				s.sent(ctx, shown, received, err)
			}
			s.sending = nil
		})
	}()
}

// deliver is the one way that what is written on the screen reaches her.
func (c *cli) deliver(ctx context.Context, daemon client.Client, reading api.Reading, interim func(cycle.Event)) (received api.Received, err error) {
	if ran, err := c.obey(ctx, daemon, reading.Message, reading.Thread, interim); err != nil {
		return received, err
	} else if ran != nil {
		return api.Received{Status: api.Commanded, Ran: api.Ran{Outcome: *ran}}, nil
	}
	talk := api.Talk{Message: reading.Message}
	if err = c.attach(ctx, daemon, &talk); err == nil {
		reading.Message, reading.Files = talk.Message, talk.Files
		err = daemon.Post(ctx, c.hers("/read"), reading, &received)
	}
	return received, err
}

// sent shows what came of a command or a refusal. Talk is shown when her record announces it, as any other surface's is.
func (s *chat) sent(ctx context.Context, reading api.Reading, received api.Received, err error) {
	if err == nil && received.Status != api.Commanded {
		s.room.offer = nil
		return
	}
	s.showCommand(&reading)
	switch move := received.Move; {
	case err != nil:
	case move != nil && move.Persona != "":
		err = s.enter(ctx, move.Persona, s.session)
	case move != nil && move.Thread != "":
		s.screen.Print(console.Faint, received.Text)
		err = s.enter(ctx, s.room.her.ID, move.Thread)
	default:
		s.dress(ctx)
		s.screen.Print(console.Plain, received.Text)
		s.leaving = s.leaving || move != nil && move.Leave
	}
	if err != nil {
		s.complain(err)
	}
}

// showCommand shows what the person wrote, once, above whatever comes of it.
func (s *chat) showCommand(reading *api.Reading) {
	if reading.ID != "" {
		s.showPerson(reading.Message)
	}
	reading.ID = ""
}

// withdraw empties the outbox, and says what was in it.
func (s *chat) withdraw() {
	for i, reading := range s.outbox {
		label := "Not sent: "
		if i == 0 && s.sending != nil && s.room.link == online {
			label = "Not waited for: "
		}
		if reading.ID != "" {
			s.screen.Print(console.Bad, label+reading.Message)
		}
	}
	if s.sending != nil {
		s.sending()
	}
	s.outbox, s.sending = nil, nil
}

// startDaemon is left to the person, who may have stopped it on purpose, or be restarting the service.
func (s *chat) startDaemon(ctx context.Context) {
	if _, elsewhere := remote(); elsewhere {
		return
	}
	failed, err := install.Detach(s.home, s.listen)
	go func() {
		if err == nil {
			_, err = awaitDaemon(ctx, s.home, failed)
		}
		if err != nil {
			s.soon(ctx, func() { s.complain(err) })
		}
	}()
}

// notes returns what stands above the line.
func (s *chat) notes() []console.Note {
	notes := s.room.notes()
	if len(s.outbox) > 0 {
		notes = append(notes, console.Note{Style: console.Faint, Text: "Sending " + prose.Count(len(s.outbox), "message") + "…"})
	}
	if _, elsewhere := remote(); s.room.link == offline && elsewhere {
		notes = append(notes, console.Note{Style: console.Bad, Text: "Waiting for the daemon."})
	} else if s.room.link == offline {
		notes = append(notes, console.Note{Style: console.Bad, Text: "Waiting for the daemon; Enter on an empty line starts it."})
	} else {
		for _, line := range s.room.keys() {
			notes = append(notes, console.Note{Style: console.Urgent, Text: line})
		}
	}
	return append(notes, console.Note{Style: console.Faint, Text: s.hint})
}
