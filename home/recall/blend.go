package recall

import (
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

// nearestLines returns the lines whose meaning comes closest to meant, which may be nil.
func (x *Index) nearestLines(meant *meaning) ([]int64, error) {
	var nearest []int64
	err := x.vectors.comparing(meant, func() (err error) {
		nearest, err = x.vectors.nearest(meant.vector, maxNearest)
		return err
	})
	if err != nil || len(nearest) == 0 {
		return nil, err
	}
	return sqlite.All(x.db, sqlite.Value[int64], "SELECT n FROM lines WHERE message IN (SELECT value FROM json_each(?))", sqlite.JSON(nearest))
}

// comparing runs compare if there is a meaning and the vectors are still those of its model.
func (v *vectors) comparing(meant *meaning, compare func() error) error {
	if meant == nil {
		return nil
	}
	return v.step(func() error {
		if v.era != meant.era {
			return nil
		}
		return compare()
	})
}

// measure sets the closeness of lines to meant, 1 for the closest. Cosines differ
// from model to model, so 0 is that of a line which is merely among the candidates.
func (x *Index) measure(lines []line, meant *meaning) error {
	var cosines map[int64]float64
	err := x.vectors.comparing(meant, func() (err error) {
		ids := make([]int64, len(lines))
		for i, l := range lines {
			ids[i] = l.message
		}
		cosines, err = x.vectors.cosines(meant.vector, ids)
		return err
	})
	if err != nil || len(cosines) == 0 {
		return err
	}
	sorted := slices.Sorted(maps.Values(cosines))
	closest, usual := sorted[len(sorted)-1], sorted[max((len(sorted)-1)/2, len(sorted)-maxNearest)]
	if usual == closest {
		usual = closest - 1
	}
	for i := range lines {
		if cosine, ok := cosines[lines[i].message]; ok {
			lines[i].closeness = max(0, (cosine-usual)/(closest-usual))
		} else {
			lines[i].unembedded = true
		}
	}
	return nil
}
