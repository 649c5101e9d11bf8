package pages

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"eternego/home/life"
	"eternego/home/recall"
	"eternego/persona"
)

const (
	listedThreads = 100
	listedHits    = 30
	excerptChars  = 200
)

// lead is a row that leads into a conversation.
type lead struct {
	Link        string // none for what was never said in one
	Title, When string
	Words       []word
	Unread      int
	Current     bool
}

type word struct {
	Text   string
	Wanted bool
}

type leads struct {
	Rows     []lead
	Degraded string
}

func threadLink(thread string, at int64) string {
	query := url.Values{}
	if thread != life.Main {
		query.Set("thread", thread)
	}
	if at > 0 {
		query.Set("at", strconv.FormatInt(at, 10))
	}
	return strings.TrimSuffix("chat?"+query.Encode(), "?")
}

// listThreads has main first, and always the current thread and any with something unread.
func listThreads(p *persona.Persona, current string) (list leads, err error) {
	threads, err := p.Threads(listedThreads)
	errands, _ := p.Errands() // her banner tells of a record that cannot be read
	threads = append(threads, errands...)
	unread := p.Unread().Threads
	names := []string{life.Main, current}
	for name := range unread {
		names = append(names, name)
	}
	for _, name := range names {
		if !slices.ContainsFunc(threads, func(each life.Lately) bool { return each.Name == name }) {
			threads = append(threads, life.Lately{Name: name})
		}
	}
	for _, each := range threads {
		row := lead{Link: threadLink(each.Name, 0), Title: threadTitle(each.Name), Unread: unread[each.Name], Current: each.Name == current}
		if !each.Time.IsZero() {
			row.When, row.Words = when(each.Time, p.Zone()), []word{{Text: recall.Excerpt(each.Said, "", excerptChars/2)}}
		}
		if each.Name == life.Main {
			list.Rows = slices.Insert(list.Rows, 0, row)
		} else {
			list.Rows = append(list.Rows, row)
		}
	}
	return list, err
}

func searchTalk(ctx context.Context, p *persona.Persona, query string) (list leads, err error) {
	const chars = 200_000 // of whole messages, so that a long one crowds out no others
	found, degraded, err := p.Search(ctx, query, chars)
	list.Degraded = degraded
	wanted := recall.Stems(query)
	for _, m := range found[:min(len(found), 4*listedHits)] {
		row := lead{Title: p.Name(), When: when(m.Time, p.Zone())}
		switch {
		case m.Role == life.Note:
			row.Title = "Her notes"
		case m.Fed() && m.Name != "":
			row.Title = m.Name
		case m.Role == life.Person:
			row.Title = "You"
		}
		if m.Spoken() {
			if row.Link = threadLink(m.Thread, m.ID); m.Thread != life.Main {
				row.When += " · " + threadTitle(m.Thread)
			}
		}
		for _, text := range strings.Fields(recall.Excerpt(m.Text, query, excerptChars)) {
			row.Words = append(row.Words, word{text, slices.ContainsFunc(recall.Stems(text), func(stem string) bool { return slices.Contains(wanted, stem) })})
		}
		list.Rows = append(list.Rows, row)
	}
	// Recall brings what was said around a hit too, which here is a press away. Only with an embedding model can a hit lack the words.
	holds := func(row lead) bool { return slices.ContainsFunc(row.Words, func(w word) bool { return w.Wanted }) }
	if p.Brief().Config.Embedding == nil && slices.ContainsFunc(list.Rows, holds) {
		list.Rows = slices.DeleteFunc(list.Rows, func(row lead) bool { return !holds(row) })
	}
	list.Rows = list.Rows[:min(len(list.Rows), listedHits)]
	return list, err
}
