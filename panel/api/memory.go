package api

import (
	"context"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/diary"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/recall"
	"eternego/persona"
)

// longestQuote is the most characters shown of a source or a match.
const longestQuote = 600

// Source is a message behind a change.
type Source struct {
	ID     int64     `json:"id"`
	Time   time.Time `json:"time"`
	Role   life.Role `json:"role"`
	Thread string    `json:"thread"`
	Text   string    `json:"text" doc:"Of a long message, the part that bears on the change."`
}

// Change is one line put into, taken out of or replaced in an identity file.
type Change struct {
	ID      int64     `json:"id"`
	Time    time.Time `json:"time"`
	File    string    `json:"file"`
	Old     string    `json:"old,omitempty" doc:"The line taken out."`
	New     string    `json:"new,omitempty" doc:"The line put in."`
	Cause   string    `json:"cause" doc:"consolidated, remembered, squeezed (out of a full file) or undo."`
	Undoes  int64     `json:"undoes,omitempty" doc:"The change that an undo took back."`
	Undone  bool      `json:"undone,omitempty"`
	Sources []Source  `json:"sources"`
}

// DescribeChange returns a change with the part of each source that bears on it.
func DescribeChange(c persona.Sourced) Change {
	change := Change{c.ID, c.Time.UTC(), home.IdentityFile{Key: c.File}.Name(), c.Old, c.New, c.Cause, c.Undoes, c.State == life.Undone, []Source{}}
	for _, m := range c.Said {
		text := m.Text
		if m.Call != nil {
			text = cycle.Brief(m.Call.Name, m.Call.Args) + " → " + text
		}
		change.Sources = append(change.Sources, Source{m.ID, m.Time.UTC(), m.Role, m.Thread, recall.Excerpt(text, c.New+" "+c.Old, longestQuote)})
	}
	return change
}

// Forget names what she is to forget.
type Forget struct {
	Words   string `json:"words" doc:"A literal phrase; letter case, accents and spacing do not count."`
	Confirm bool   `json:"confirm,omitempty" doc:"Without it nothing is removed."`
}

// Match is one thing that holds the phrase.
type Match struct {
	Kind  string    `json:"kind" enum:"message,file,version,change,digest,approval,context,outcome,calendar,dashboard"`
	Place string    `json:"place" doc:"A thread, a file or a day."`
	Time  time.Time `json:"time,omitzero"`
	Text  string    `json:"text" doc:"The sentences that go."`
}

// Forgotten is what holds a phrase, and whether it was removed.
type Forgotten struct {
	Removed   bool           `json:"removed"`
	Total     int            `json:"total"`
	Counts    map[string]int `json:"counts" doc:"By kind."`
	Matches   []Match        `json:"matches" doc:"At most 200 of each kind."`
	Elsewhere []string       `json:"elsewhere" doc:"Paths, and places on the board, that hold it and are left as they are."`
	Entries   []diary.Entry  `json:"diary_entries" doc:"Those that may still hold it, by their time."`
	Diaries   []string       `json:"diary_folders"`
}

func describeForgotten(f persona.Forgotten, words string) Forgotten {
	out := Forgotten{
		Counts: f.Counts, Matches: []Match{},
		Elsewhere: append([]string{}, f.Elsewhere...), Entries: append([]diary.Entry{}, f.Entries...), Diaries: append([]string{}, f.Diaries...),
	}
	for _, count := range f.Counts {
		out.Total += count
	}
	for _, trace := range f.Listed {
		quotes := strings.Join(trace.Quotes, " … ")
		out.Matches = append(out.Matches, Match{trace.Kind, trace.Place, trace.Time.UTC(), recall.Excerpt(quotes, words, longestQuote)})
	}
	return out
}

// Found is what a search found.
type Found struct {
	Messages []Recalled `json:"messages"`
	Degraded string     `json:"degraded,omitempty" doc:"Why her embedding model had less than its full part in it, with the cure."`
}

// Embedded is how much of her archive has vectors.
type Embedded struct {
	Model    string `json:"model"`
	Messages int64  `json:"messages"`
}

func (r *routes) memory() {
	type page struct {
		Who
		Limit  int   `query:"limit" default:"200" minimum:"1" maximum:"1000"`
		Before int64 `query:"before" minimum:"0" doc:"The id of a change."`
	}
	hers(r, "GET /memory/changes", "The newest changes to her identity files, oldest first", func(_ context.Context, p *persona.Persona, in *page) ([]Change, error) {
		changes, err := p.Changes(in.Before, in.Limit)
		all := make([]Change, len(changes))
		for i, change := range changes {
			all[i] = DescribeChange(change)
		}
		return all, err
	})
	type one struct {
		Who
		Change int64 `path:"change"`
	}
	hers(r, "POST /memory/changes/{change}/undo", "Take one change back; answers with the change that did", func(_ context.Context, p *persona.Persona, in *one) (Change, error) {
		undo, err := p.Undo(in.Change)
		return DescribeChange(persona.Sourced{Change: undo}), err
	})
	hers(r, "POST /forget", "Show what holds a phrase, or remove it", func(ctx context.Context, p *persona.Persona, in *with[Forget]) (Forgotten, error) {
		pass := p.Traces
		if in.Body.Confirm {
			pass = p.Forget
		}
		found, err := pass(ctx, in.Body.Words)
		out := describeForgotten(found, in.Body.Words)
		out.Removed = in.Body.Confirm && out.Total > 0
		return out, err
	})
	hers(r, "GET /memory/search", "As /recall, and says in its body whether the search was degraded", search)
	hers(r, "POST /memory/embed", "Embed all that has no vector yet; answers when that is done", func(ctx context.Context, p *persona.Persona, _ *Who) (Embedded, error) {
		model, messages, err := p.Embed(ctx)
		return Embedded{model, messages}, err
	})
}
