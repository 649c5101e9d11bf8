package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/persona"
)

// Reading is something said to her.
type Reading struct {
	Message string   `json:"message"`
	ID      string   `json:"id,omitempty" doc:"Yours for it; the same id twice is one message."`
	Thread  string   `json:"thread,omitempty" doc:"main if left out."`
	Files   []string `json:"files,omitempty" doc:"Names that POST /media returned. With these the message may be empty."`
	Voice   bool     `json:"voice,omitempty" doc:"The one file is a voice note."`
	Folder  string   `json:"folder,omitempty" maxLength:"4096" doc:"That the person is in."`
}

// Talk is something said to her by a caller that waits for the answer.
type Talk struct {
	Message    string   `json:"message"`
	Thread     string   `json:"thread,omitempty"`
	Attached   string   `json:"attached,omitempty" doc:"Outside text to go with it."`
	Files      []string `json:"files,omitempty" doc:"Names that POST /media returned. With these the message may be empty."`
	Voice      bool     `json:"voice,omitempty" doc:"The one file is a voice note."`
	Unattended bool     `json:"unattended,omitempty" doc:"Nobody can approve anything, so what needs approval is refused."`
	Model      string   `json:"model,omitempty" doc:"A model of one of her slots or of her Mind's server, for this turn."`
	Platform   string   `json:"platform,omitempty" enum:"api,terminal,panel" doc:"For a plugin's command; api if left out."`
	Folder     string   `json:"folder,omitempty" maxLength:"4096" doc:"That the person is in."`
}

// Message is one message of a conversation.
type Message struct {
	ID      int64       `json:"id"`
	Role    life.Role   `json:"role" enum:"person,assistant"`
	Content string      `json:"content"`
	Time    time.Time   `json:"time"`
	Report  bool        `json:"report,omitempty" doc:"Said for her by eternego, with no model."`
	Files   []MediaFile `json:"files,omitempty"`
	Carried
}

// Conversation is part of a thread, oldest first.
type Conversation struct {
	Messages []Message `json:"messages"`
}

// Recalled is a message that recall found.
type Recalled struct {
	Time   time.Time `json:"time"`
	Role   string    `json:"role" enum:"person,assistant,note"`
	Name   string    `json:"name"`
	Text   string    `json:"text"`
	Thread string    `json:"thread"`
}

func (r *routes) talk() {
	hers(r, "POST /read", "Say something; answers once it is stored", func(ctx context.Context, p *persona.Persona, in *with[Reading]) (Received, error) {
		if ran, err := readCommand(ctx, p, Slashed{Message: in.Body.Message, Thread: in.Body.Thread}); err != nil {
			return Received{}, err
		} else if ran != nil {
			return Received{Commanded, *ran}, nil
		}
		_, err := p.Hear(persona.Words{Text: in.Body.Message, Key: in.Body.ID, Thread: in.Body.Thread, Folder: in.Body.Folder, Files: in.Body.Files, Voice: in.Body.Voice})
		return Received{Status: "received"}, err
	})
	hersRaw(r, "POST /turn", "Say something; streams the events of her turn, one to a line", func(ctx context.Context, p *persona.Persona, in *with[Talk], w http.ResponseWriter) error {
		t := in.Body
		if meant, err := turnCommand(ctx, p, Slashed{t.Message, t.Thread, t.Platform}, w); meant {
			return err
		}
		turn, err := p.Talk(persona.Words{
			Text: t.Message, Thread: t.Thread, Attached: t.Attached, Unattended: t.Unattended, Model: t.Model, Folder: t.Folder,
			Files: t.Files, Voice: t.Voice,
		})
		if err != nil {
			return err
		}
		return streamTurn(ctx, turn, w)
	})
	type page struct {
		Who
		Thread string `query:"thread"`
		Limit  int    `query:"limit" default:"200" minimum:"1" doc:"At most 1,000 are returned."`
		Before int64  `query:"before" doc:"The id of a message."`
	}
	hers(r, "GET /conversation", "The newest messages of a thread", func(_ context.Context, p *persona.Persona, in *page) (Conversation, error) {
		messages, err := p.Conversation(in.Thread, in.Before, min(in.Limit, 1000))
		all, zone := make([]Message, len(messages)), p.Zone()
		for i, m := range messages {
			all[i] = Message{m.ID, m.Role, m.Text, m.Time.In(zone), m.Report, FilesOf(p, &m), carried(p.ID(), &m)}
		}
		return Conversation{all}, err
	})
	type marked struct {
		Degraded string `header:"X-Eternego-Degraded" doc:"Present if her embedding model had less than its full part in the search: why, and the cure."`
		Body     []Recalled
	}
	route := operation("GET /api/persona/{id}/recall", "Search all that she heard, said or wrote down")
	add(r, route, func(ctx context.Context, in *searching) (*marked, error) {
		p, err := r.Roster.Find(in.ID)
		if err != nil {
			return nil, problem(err)
		}
		found, err := search(ctx, p, in)
		if err != nil {
			return nil, problem(err)
		}
		return &marked{strings.Map(printable, found.Degraded), found.Messages}, nil
	})
}

// printable keeps a header to what every client can read.
func printable(r rune) rune {
	if r < ' ' || r > '~' {
		return '?'
	}
	return r
}

type searching struct {
	Who
	Q     string `query:"q"`
	Chars int    `query:"chars" default:"4000" minimum:"1" maximum:"1000000"`
}

func search(ctx context.Context, p *persona.Persona, in *searching) (Found, error) {
	found, degraded, err := p.Search(ctx, in.Q, in.Chars)
	all := make([]Recalled, len(found))
	for i, m := range found {
		all[i] = Recalled{m.Time.UTC(), string(m.Role), m.Name, m.Text, m.Thread}
	}
	return Found{all, degraded}, err
}

func streamTurn(ctx context.Context, turn *persona.Turn, w http.ResponseWriter) error {
	w.Header().Set("Content-Type", "application/x-ndjson")
	lines := json.NewEncoder(w)
	lines.SetEscapeHTML(false)
	_, err := turn.Follow(ctx, func(events []cycle.Event) error {
		for _, event := range events {
			if err := lines.Encode(event); err != nil {
				return err
			}
		}
		return http.NewResponseController(w).Flush()
	})
	return err
}
