package recall

import (
	"context"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"eternego/home/life"
	"eternego/home/prose"
)

// Search returns whole messages that answer q by their words, best first. The best is returned even if it alone is longer than q.Chars.
func (x *Index) Search(ctx context.Context, q Query) ([]life.Message, error) {
	return x.searchWith(ctx, q, nil)
}

func (x *Index) searchWith(ctx context.Context, q Query, meant *meaning) ([]life.Message, error) {
	found, err := x.search(ctx, q, meant)
	if errors.Is(err, errDropped) {
		return x.search(ctx, q, meant)
	}
	return found, err
}

// search blends in the vector of q, if there is one.
func (x *Index) search(ctx context.Context, q Query, meant *meaning) ([]life.Message, error) {
	if err := x.CatchUp(ctx); err != nil {
		return nil, err
	}
	var ranked []line
	err := x.step(func() (err error) {
		ranked, err = x.rank(q, meant)
		return err
	})
	if err != nil {
		return nil, err
	}
	return x.fetch(ranked, q)
}

// fetch returns the best messages that fit in q.Chars.
func (x *Index) fetch(ranked []line, q Query) ([]life.Message, error) {
	var found []life.Message
	room := q.Chars
	fits := func(length int) bool { return q.cost(length) <= room || len(found) == 0 }
	for some := range slices.Chunk(ranked, 32) {
		var ids []int64
		for _, l := range some {
			if fits(l.length) {
				ids = append(ids, l.message)
			}
		}
		messages, err := x.life.Messages(ids)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			at := slices.IndexFunc(messages, func(m life.Message) bool { return m.ID == id })
			if at < 0 || !searchable(&messages[at]) || q.Skip != nil && q.Skip(&messages[at]) {
				continue
			}
			m := messages[at]
			if m.Role == life.Assistant && m.Name == "" {
				m.Name = q.Self
			}
			if length := utf8.RuneCountInString(m.Name + m.Text); fits(length) {
				found = append(found, m)
				room -= q.cost(length)
			}
		}
	}
	return found, nil
}

// Excerpt returns about chars characters of text, from where it first touches on query.
func Excerpt(text, query string, chars int) string {
	letters := []rune(prose.Line(text))
	if len(letters) <= chars {
		return string(letters)
	}
	wanted := terms(slices.DeleteFunc(words(query), func(word string) bool { return common()[word] }))
	best, most, stems := 0, 0, stemmer{}
	for from := 0; from < len(letters) && most < len(wanted); from += max(1, chars/2) {
		seen := map[string]bool{}
		for _, word := range words(string(letters[from:min(len(letters), from+chars)])) {
			if stem := stems.stem(word); slices.Contains(wanted, stem) {
				seen[stem] = true
			}
		}
		if len(seen) > most {
			best, most = from, len(seen)
		}
	}
	excerpt := string(letters[best:min(len(letters), best+chars)])
	if best > 0 {
		excerpt = "…" + excerpt
	}
	if best+chars < len(letters) {
		excerpt += "…"
	}
	return excerpt
}

// Dated returns a message as one line that says when and by whom, cut to about chars around query.
func Dated(m *life.Message, zone *time.Location, query string, chars int) string {
	who := "your person"
	switch m.Role {
	case life.Note:
		who = "you noted"
	case life.Assistant:
		who = "you"
	}
	if m.Fed() && m.Name != "" {
		who += " (" + m.Name + ")"
	}
	text := m.Text
	if m.Attached != "" {
		text += " (attached, from outside:) " + m.Attached
	}
	return "[" + m.Time.In(zone).Format("Mon 2006-01-02 15:04") + "] " + who + ": " + Excerpt(text, query, chars)
}
