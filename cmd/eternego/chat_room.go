package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"eternego/cmd/eternego/console"
	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/panel/client"
)

const (
	shownMessages = 6  // on entering a thread
	shownLines    = 12 // of each of those, and of what the person has just written
)

// link is how the chat stands with the daemon.
type link int

const (
	connecting link = iota
	online
	offline
)

// room is the persona and thread that the chat is in.
type room struct {
	her    api.Persona
	thread string
	link   link
	close  context.CancelFunc
	asking

	stage string
	began time.Time     // of the turn that is under way
	draft string        // what has streamed and is not stored yet
	last  string        // her last stored message
	calls []cycle.Event // that run now, each with its latest progress
}

// enter moves the chat, and shows the last that was said there. What Up brings back comes from her record too, so forget reaches it.
func (s *chat) enter(ctx context.Context, who, thread string) error {
	asking, done := context.WithTimeout(ctx, chatPatience)
	defer done()
	next := &room{thread: thread}
	var said api.Conversation
	if err := s.daemon.Get(asking, client.Hers(who, ""), &next.her); err != nil {
		return err
	}
	if err := s.daemon.Get(asking, client.Hers(next.her.ID, "/conversation?thread="+url.QueryEscape(thread)), &said); err != nil {
		return err
	}
	if s.room != nil {
		s.room.close()
	}
	s.room = next
	s.dress(ctx)
	s.screen.Space()
	s.screen.Print(console.Faint, fmt.Sprintf("%s · %s · %s · /help lists commands, Ctrl-D leaves", next.her.Name, next.her.BaseModel, thread))
	var history []string
	var after int64
	for i, m := range said.Messages {
		if after = m.ID; m.Role == life.Person {
			history = append(history, m.Content)
		}
		if i >= len(said.Messages)-shownMessages && m.Role == life.Person {
			s.showPerson(m.Content)
		} else if i >= len(said.Messages)-shownMessages {
			s.showHers(abridged(m.Content))
		}
	}
	s.line.Recall(slices.Compact(history))
	s.showStatus(next.her.Status, next.her.Cause)
	s.findOffer(ctx)
	ctx, next.close = context.WithCancel(ctx)
	go s.watch(ctx, next, after)
	return nil
}

// watch follows a room until ctx ends, across restarts of the daemon, which may come back on another port.
func (s *chat) watch(ctx context.Context, r *room, after int64) {
	seen := map[int64]bool{} // a message may come both as missed and as new
	for ; ctx.Err() == nil; time.Sleep(chatRetry) {
		daemon, up := remote()
		if !up {
			daemon, up = running(ctx, s.home)
		}
		var err error
		if up {
			err = daemon.Watch(ctx, r.her.ID, r.thread, after, func() error { return s.connect(ctx, daemon, r) }, func(frame client.Frame) {
				if frame.ID == 0 || !seen[frame.ID] {
					seen[frame.ID], after = true, max(after, frame.ID)
					s.soon(ctx, func() { s.hear(frame) })
				}
				if frame.Type == cycle.Done { // a reminder stays unread, since nobody may be at the terminal
					_ = daemon.Post(ctx, client.Hers(r.her.ID, "/seen"), api.Sighting{Thread: r.thread, UpTo: after}, nil) // or else a mark stays
				}
			})
		}
		s.soon(ctx, func() {
			if refused, ok := errors.AsType[*client.Refused](err); ok && refused.Status < http.StatusInternalServerError {
				s.quit(err)
			}
			r.link = offline
			s.rest()
		})
	}
}

func (s *chat) connect(ctx context.Context, daemon client.Client, r *room) error {
	var open []life.Approval
	if err := daemon.Get(ctx, client.Hers(r.her.ID, "/approvals"), &open); err != nil {
		return err
	}
	s.soon(ctx, func() {
		s.daemon, r.link, r.questions = daemon, online, open
		s.showQuestion()
	})
	return nil
}

// abridged returns the first lines of a long message, and how much more there is.
func abridged(text string) string {
	const longest = 160 * shownLines
	lines := strings.SplitN(text, "\n", shownLines+1)
	start := fmt.Sprintf("%.*s", longest, strings.Join(lines[:min(len(lines), shownLines)], "\n"))
	if start == text {
		return text
	}
	return start + "\n[… " + prose.Count(strings.Count(text, "\n")+1, "line") + " in all]"
}

func (s *chat) showPerson(text string) {
	s.screen.Space()
	s.screen.Print(console.Strong, "> "+strings.ReplaceAll(abridged(text), "\n", "\n  "))
}

func (s *chat) showHers(text string) {
	s.screen.Space()
	s.screen.Stream(text)
	s.screen.Finish()
}

func (s *chat) showStatus(status home.Status, cause string) {
	if status == home.Sick && !strings.Contains(s.room.last, cause) {
		s.screen.Print(console.Bad, "She is sick: "+cause+". Once that is mended, /wake her.")
	} else if status == home.Hibernate {
		s.screen.Print(console.Bad, "She is hibernating; /wake wakes her.")
	}
}

// rest forgets the turn that was under way.
func (s *chat) rest() {
	s.screen.Finish()
	s.room.stage, s.room.draft, s.room.calls = "", "", nil
}

func (s *chat) hear(frame client.Frame) {
	r := s.room
	call := slices.IndexFunc(r.calls, func(each cycle.Event) bool { return each.ToolCallID == frame.ToolCallID })
	switch frame.Type {
	case client.PersonSaid:
		s.showPerson(frame.Content)
	case client.SheSaid:
		s.stored(strings.TrimSpace(frame.Content))
	case "chat_image", "chat_audio", "chat_file":
		s.screen.Print(console.Faint, "· "+whereIs(r.her.ID, frame.File))
	case cycle.TextDelta:
		if r.draft == "" {
			s.screen.Space()
			frame.Text = strings.TrimLeft(frame.Text, "\n")
		}
		r.draft += frame.Text
		s.screen.Stream(frame.Text)
	case cycle.Stage:
		if frame.Restart && r.draft != "" {
			s.rest()
			s.screen.Print(console.Faint, "· that was not her answer; she starts again")
		}
		if !r.busy() {
			r.began = time.Now()
		}
		r.stage = frame.Stage
	case cycle.ToolStart:
		r.calls = append(r.calls, frame.Event)
	case cycle.ToolProgress:
		if call >= 0 {
			r.calls[call].Message = frame.Message
		}
	case cycle.ToolEnd:
		if call >= 0 {
			frame.Args = r.calls[call].Args
			r.calls = slices.Delete(r.calls, call, call+1)
		}
		s.showCall(&frame.Event)
	case cycle.Approval:
		s.heardOf(frame.Approval)
	case cycle.Status:
		if frame.Status != r.her.Status && frame.Status == home.Hibernate { // she tells of a sickness herself
			s.showStatus(frame.Status, frame.Cause)
		}
		r.her.Status = frame.Status
	case cycle.Error:
		if s.rest(); !strings.Contains(r.last, frame.Error) {
			s.complain(errors.New(frame.Error))
		}
		r.last = ""
	case cycle.Done:
		s.rest()
	}
}

// stored shows as much of a message of hers as has not streamed. That is all of a reminder or a report.
func (s *chat) stored(text string) {
	r := s.room
	r.last = text
	streamed := strings.TrimSpace(r.draft)
	if rest, ok := strings.CutPrefix(streamed, text); ok {
		r.draft = rest
		s.screen.Finish()
	} else {
		s.showHers(text)
	}
}

func (s *chat) showCall(end *cycle.Event) {
	line := "· " + cycle.Brief(end.ToolName, end.Args)
	took := time.Duration(end.DurationMs) * time.Millisecond
	if took >= time.Second {
		took = took.Round(100 * time.Millisecond)
	}
	took = max(took, time.Millisecond)
	switch why, _, _ := strings.Cut(strings.TrimPrefix(end.Result, "error: "), "\n"); {
	case end.Waiting:
		s.screen.Print(console.Faint, line+" · waits for you")
	case end.OK:
		s.screen.Print(console.Faint, fmt.Sprintf("%s · ok · %v", line, took))
	default:
		s.screen.Print(console.Bad, fmt.Sprintf("%s · failed · %v · %.200s", line, took, why))
	}
}

func (r *room) busy() bool { return r.stage != "" && r.stage != "reflect" }

// notes says what she is doing.
func (r *room) notes() (notes []console.Note) {
	for _, call := range r.calls {
		notes = append(notes, console.Note{Style: console.Faint, Text: "· " + cycle.Brief(call.ToolName, call.Args) + " · " + cmp.Or(call.Message, "running")})
	}
	if len(notes) > 0 || !r.busy() || r.draft != "" {
		return notes
	}
	doing := map[string]string{"learn": "learning how", "consolidate": "folding her day into memory", "archive": "folding her day into memory"}
	return []console.Note{{Style: console.Faint, Text: r.her.Name + " is " + cmp.Or(doing[r.stage], "thinking") + "…" + r.waited()}}
}

// waited says how long the turn has taken once that is long, so that a slow model does not look like a dead one.
func (r *room) waited() string {
	if took := time.Since(r.began).Round(time.Second); took >= 5*time.Second {
		return " " + took.String()
	}
	return ""
}

// tick fires when waited has more to say. While she rests it never does.
func (r *room) tick() <-chan time.Time {
	if r.busy() {
		return time.After(time.Second)
	}
	return nil
}
