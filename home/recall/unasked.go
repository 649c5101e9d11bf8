package recall

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"eternego/home/life"
)

// Patience is how long a turn waits for what comes to her mind.
const Patience = 15 * time.Millisecond

const (
	unaskedTerms = 12
	unaskedLines = 3
	rareAtMost   = 64 // lines that a word may stand in and be rare
)

// Unasked returns a few messages up to the id upTo that strongly match the
// person's words, or none. It gives up after Patience; indexing that it has
// begun goes on, until the index is closed.
func (x *Index) Unasked(ctx context.Context, q Query, upTo int64) []life.Message {
	answer := make(chan []life.Message, 1)
	go func() {
		var strong []line
		err := x.catchUpTo(context.WithoutCancel(ctx), upTo)
		if err == nil {
			err = x.step(func() (err error) {
				strong, err = x.strong(q.Text)
				return err
			})
		}
		var found []life.Message
		if err == nil { // she does without; a search that she asks for reports the fault
			found, _ = x.fetch(strong, q)
		}
		answer <- found[:min(len(found), unaskedLines)]
	}()
	select {
	case found := <-answer:
		return found
	case <-time.After(Patience):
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
	rare := int(min(rareAtMost, max(4, total/25)))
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
	needed := max(2, (len(asked)+2)/3)
	if len(asked) <= 2 {
		needed = 1
	}
	maps.DeleteFunc(shared, func(_ int64, count int) bool { return count < needed })
	lines, err := x.lines(slices.Collect(maps.Keys(shared)))
	slices.SortFunc(lines, func(a, b line) int { return cmp.Or(shared[b.n]-shared[a.n], cmp.Compare(b.n, a.n)) })
	return lines, err
}
