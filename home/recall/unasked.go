package recall

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"eternego/home/life"
)

// How long a turn waits for what comes to her mind, and before that for an index that is closed or behind.
const (
	patience = 15 * time.Millisecond
	warmUp   = 150 * time.Millisecond
)

const (
	unaskedTerms = 12
	unaskedLines = 3
	rareAtMost   = 64 // lines that a word may stand in and be rare
)

// Unasked returns a few messages up to the id upTo that strongly match the
// person's words, or none. It gives up soon; indexing that it has
// begun goes on, until the index is closed.
func (x *Index) Unasked(ctx context.Context, q Query, upTo int64) []life.Message {
	answer, ready := make(chan []life.Message, 1), make(chan struct{})
	go func() {
		var strong []line
		err := x.catchUpTo(context.WithoutCancel(ctx), upTo)
		if close(ready); err == nil {
			err = x.step(func() (err error) {
				strong, err = x.strong(q.Text)
				return err
			})
		}
		var found []life.Message
		if err == nil { // she does without; a search that she asks for reports the fault
			found, _ = x.fetch(strong, q)
		}
		seen := map[string]bool{strings.Join(words(q.Text), " "): true} // what is asked again is no answer
		found = slices.DeleteFunc(found, func(m life.Message) bool {
			said := strings.Join(words(m.Text), " ")
			defer func() { seen[said] = true }()
			return seen[said]
		})
		answer <- found[:min(len(found), unaskedLines)]
	}()
	select {
	case <-ready:
	case <-time.After(warmUp):
		return nil
	}
	select {
	case found := <-answer:
		return found
	case <-time.After(patience):
		return nil
	}
}

// strong returns the lines that share rare words with text: two that are a good
// part of what it says, or one if it says little else.
func (x *Index) strong(text string) ([]line, error) {
	total, err := x.count()
	if err != nil {
		return nil, err
	}
	said := slices.DeleteFunc(words(text[:min(len(text), maxQuery)]), func(word string) bool { return common()[word] || everyday()[word] })
	asked := terms(said)
	asked = asked[:min(len(asked), unaskedTerms)]
	needed, rare := max(2, (len(asked)+2)/3), rareAtMost
	if len(asked) <= 2 {
		needed, rare = 1, int(min(rareAtMost, max(rareAtMost/4, total/25)))
	}
	shared := map[int64]int{}
	for _, term := range asked {
		lines, err := x.match([]string{term}, 1, total, rare+1)
		if err != nil {
			return nil, err
		}
		if len(lines) <= rare {
			for _, n := range lines {
				shared[n]++
			}
		}
	}
	maps.DeleteFunc(shared, func(_ int64, count int) bool { return count < needed })
	lines, err := x.lines(slices.Collect(maps.Keys(shared)))
	slices.SortFunc(lines, func(a, b line) int {
		return cmp.Or(shared[b.n]-shared[a.n], cmp.Compare(a.traits&asks, b.traits&asks), cmp.Compare(b.n, a.n))
	})
	return lines, err
}
