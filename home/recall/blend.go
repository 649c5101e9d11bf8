package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"eternego/home/life"
	"eternego/home/sqlite"
)

const (
	queryPatience = 2 * time.Second  // for the vector of a query
	shun          = 30 * time.Second // in which searches do not wait again for a model that hung
	// unembeddedAtMost is how many of the newest messages may lack vectors in a search that is not called degraded.
	unembeddedAtMost = 100

	maxNearest = 300 // messages that meaning proposes
	maxBlended = 500 // of those that words propose
	byMeaning  = 0.5 // what the closest meaning counts, against the best words at 1
)

var errSlow = fmt.Errorf("it did not answer within %v; if it is not just being loaded, look at its server", queryPatience)

// meaning is the vector of a query, and which vectors it may be compared with.
type meaning struct {
	vector []float32
	era    int
}

// Blend is Search with the meaning of q counted beside its words, if e is not nil. It embeds only q. Whatever
// is wrong with the model or its vectors, words still work; degraded then says what, with the cure.
func (x *Index) Blend(ctx context.Context, e *Embedder, q Query) (found []life.Message, degraded string, err error) {
	text := embeddable(q.Text)
	if e == nil || text == "" {
		found, err = x.Search(ctx, q)
		return found, "", err
	}
	meant, failed := x.vectors.mean(ctx, e, text)
	if failed == nil {
		if found, failed = x.searchWith(ctx, q, meant); failed == nil {
			return found, x.Degraded(e), nil
		}
	}
	if !errors.Is(failed, ErrEmbedder) {
		failed = x.vectors.unreadable(failed)
	}
	found, err = x.Search(ctx, q)
	return found, wordsAlone(failed.Error()), err
}

func (v *vectors) unreadable(cause error) error {
	return fmt.Errorf("her vectors cannot be used (%w); delete %s, and they are made anew", cause, v.cache.Path(vectorsFile))
}

func wordsAlone(cause string) string { return "recall is degraded to words alone, because " + cause }

// mean returns nil if there are no vectors to compare with. Those of another model it drops.
func (v *vectors) mean(ctx context.Context, e *Embedder, text string) (meant *meaning, err error) {
	v.mu.Lock()
	shunned := time.Now().Before(v.shunned)
	v.mu.Unlock()
	if shunned {
		return nil, fmt.Errorf("%w: %w", ErrEmbedder, errSlow)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, queryPatience, errSlow)
	defer cancel()
	made, probe, err := v.ask(ctx, e, []string{text})
	if err != nil {
		return nil, err
	}
	err = v.step(func() error {
		if !v.madeBy(e.Model, probe) {
			return v.restart(e.Model, quantize(probe))
		}
		meant = &meaning{made[0], v.era}
		return nil
	})
	return meant, err
}

// Degraded says, with no call to the model, why e has less than its full part in a search, or nothing.
func (x *Index) Degraded(e *Embedder) string {
	if e == nil {
		return ""
	}
	v := x.vectors
	if fault := v.fault(); fault != "" {
		return wordsAlone(fault)
	}
	newest, err := x.life.Newest()
	var reached int64
	err = errors.Join(err, v.step(func() error {
		if v.model == e.Model {
			reached = v.progress
		}
		return nil
	}))
	switch {
	case err != nil:
		return wordsAlone(v.unreadable(err).Error())
	case newest-reached > unembeddedAtMost || reached == 0 && newest > 0:
		return fmt.Sprintf("recall is degraded, because %s has read only %d%% of her archive so far; `eternego memory embed` finishes that now", e.Model, 100*reached/newest)
	}
	return ""
}

// blend adds the lines that come closest to meant to those ranked by words, and ranks them all by both.
func (x *Index) blend(ranked []line, meant *meaning) ([]line, error) {
	ranked = ranked[:min(len(ranked), maxBlended)]
	var nearest []int64
	var cosines map[int64]float64
	v := x.vectors
	err := v.step(func() (err error) {
		if v.era != meant.era {
			return nil
		}
		if nearest, err = v.nearest(meant.vector, maxNearest); err != nil {
			return err
		}
		ids := slices.Clone(nearest)
		for _, l := range ranked {
			ids = append(ids, l.message)
		}
		cosines, err = v.cosines(meant.vector, ids)
		return err
	})
	if err != nil || len(cosines) == 0 {
		return ranked, err
	}
	worded := map[int64]bool{}
	for _, l := range ranked {
		worded[l.message] = true
	}
	nearest = slices.DeleteFunc(nearest, func(id int64) bool { return worded[id] })
	numbers, err := sqlite.All(x.db, sqlite.Value[int64], "SELECT n FROM lines WHERE message IN (SELECT value FROM json_each(?))", asList(nearest))
	if err != nil {
		return nil, err
	}
	more, err := x.lines(numbers)
	return fuse(slices.Concat(ranked, more), cosines), err
}

// fuse adds a line's two scores, each as a share of the best one. Cosines differ from model
// to model, so closeness counts from that of a line which is merely among the candidates.
func fuse(lines []line, cosines map[int64]float64) []line {
	if len(lines) == 0 {
		return nil
	}
	sorted := slices.Sorted(maps.Values(cosines))
	closest, usual := sorted[len(sorted)-1], sorted[max((len(sorted)-1)/2, len(sorted)-maxNearest/2)]
	if usual == closest {
		usual = closest - 1
	}
	bestWords := cmp.Or(lines[0].score, 1)
	for i := range lines {
		l := &lines[i]
		l.score /= bestWords
		closeness := l.score // a line that has no vector yet loses nothing by it
		if cosine, ok := cosines[l.message]; ok {
			closeness = max(0, (cosine-usual)/(closest-usual))
		}
		l.score += byMeaning * closeness
	}
	lines = slices.DeleteFunc(lines, func(l line) bool { return l.score == 0 })
	slices.SortFunc(lines, func(a, b line) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.n, a.n)) })
	return lines
}
