package recall

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"eternego/home/life"
	"eternego/home/sqlite"
)

const (
	embedBatch   = 31   // messages to a call; with probeText, the most that some servers take
	longestEmbed = 1200 // bytes of a message that are embedded
	// faultFile holds why the model last failed, so that her status knows of it in any process.
	faultFile = "embedding-fault.txt"
	// probeText goes with every call. What a model makes of it tells that model from any other.
	probeText = "On Tuesday my sister and I took the early train to the coast."
)

// ErrEmbedder is a failure of the embedding model or its server.
var ErrEmbedder = errors.New("her embedding model does not work")

// Embedder is an embedding model.
type Embedder struct {
	Model string
	// Embed returns a vector for each text, all of one size. Its errors are shown to the person.
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
}

// ask embeds texts and probeText, and notes whether the model works.
func (v *vectors) ask(ctx context.Context, e *Embedder, texts []string) (made [][]float32, probe []float32, err error) {
	made, err = e.Embed(ctx, append(texts[:len(texts):len(texts)], probeText))
	switch {
	case err == nil:
		return made[:len(texts)], made[len(texts)], v.retry()
	case errors.Is(context.Cause(ctx), errSlow):
		err = errSlow
	case ctx.Err() != nil:
		return nil, nil, ctx.Err()
	}
	err = fmt.Errorf("%w: %w", ErrEmbedder, err)
	v.mu.Lock()
	defer v.mu.Unlock()
	if errors.Is(err, errSlow) {
		v.shunned = time.Now().Add(shun)
	}
	if !v.closed && v.fault() != err.Error() {
		_ = v.cache.Write(faultFile, []byte(err.Error())) // the caller hears of it all the same
	}
	return nil, nil, err
}

func (v *vectors) fault() string {
	text, _ := v.cache.ReadText(faultFile) // one that cannot be read is found again by the next call
	return text
}

func (v *vectors) retry() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.shunned = time.Time{}
	return v.cache.Remove(faultFile)
}

// Retry forgets that her embedding model has failed, for when its settings have changed.
func (x *Index) Retry() error { return x.vectors.retry() }

// DropVectors deletes all that an embedding model made.
func (x *Index) DropVectors() error {
	v := x.vectors
	v.mu.Lock()
	defer v.mu.Unlock()
	return errors.Join(v.discard(), v.cache.Remove(faultFile))
}

// unembedded is the next messages that lack vectors.
type unembedded struct {
	ids       []int64
	texts     []string
	rewritten []int64 // those that forgetting has changed, which come first
	upTo      int64   // the progress once they are stored
	era       int
	last      bool // there are no more
}

func (u *unembedded) add(m *life.Message) {
	if !searchable(m) {
		return
	}
	text := m.Text
	if m.Name != "" && m.Role != life.Note {
		text = m.Name + ": " + text
	}
	text += "\n" + m.Attached[:min(len(m.Attached), longestEmbed)]
	u.ids, u.texts = append(u.ids, m.ID), append(u.texts, embeddable(text))
}

func embeddable(text string) string {
	return strings.TrimSpace(strings.ToValidUTF8(strings.Clone(text[:min(len(text), longestEmbed)]), ""))
}

// next returns a batch. The caller is in a step.
func (v *vectors) next() (work *unembedded, err error) {
	work = &unembedded{upTo: v.progress, era: v.era}
	if work.rewritten, err = sqlite.All(v.db, sqlite.Value[int64], "SELECT message FROM rewritten LIMIT ?", embedBatch); err != nil {
		return nil, err
	}
	var messages []life.Message
	if len(work.rewritten) > 0 {
		messages, err = v.life.Messages(work.rewritten)
	} else {
		const page = 4 * embedBatch // many are calls and results, which are not searched
		messages, err = v.life.Between(v.progress, math.MaxInt64, page)
		work.last = len(messages) < page
	}
	for i := range messages {
		if len(work.ids) == embedBatch {
			work.last = false
			break
		}
		work.add(&messages[i])
		work.upTo = max(work.upTo, messages[i].ID)
	}
	return work, err
}

// lenient returns e such that a text which it fails on twice, while it works otherwise,
// gets a nil vector. One odd message then never holds up those after it.
func lenient(e *Embedder) *Embedder {
	return &Embedder{e.Model, func(ctx context.Context, texts []string) ([][]float32, error) {
		made, err := e.Embed(ctx, texts)
		if err == nil || len(texts) == 1 {
			return made, err
		}
		last := len(texts) - 1
		alone, err := e.Embed(ctx, texts[last:])
		if err != nil {
			return nil, err
		}
		made = append(make([][]float32, last), alone[0])
		for i, text := range texts[:last] {
			pair, err := e.Embed(ctx, []string{text, probeText})
			if err != nil {
				if _, err := e.Embed(ctx, texts[last:]); err != nil {
					return nil, err
				}
				pair, err = e.Embed(ctx, []string{text, probeText})
			}
			if err == nil && quantize(alone[0]).same(pair[1]) {
				made[i] = pair[0]
			}
		}
		return made, ctx.Err()
	}}
}

// EmbedSome makes the next batch of vectors, and reports whether that was all. If the vectors so far
// are another model's, they are dropped. With nothing to do it calls only a model that is new or has failed.
func (x *Index) EmbedSome(ctx context.Context, e *Embedder) (done bool, err error) {
	v := x.vectors
	select {
	case v.building <- struct{}{}:
		defer func() { <-v.building }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	if done, err = v.embedSome(ctx, e); errors.Is(err, errDropped) {
		return v.embedSome(ctx, e)
	}
	return done, err
}

func (v *vectors) embedSome(ctx context.Context, e *Embedder) (done bool, err error) {
	var work *unembedded
	var known bool
	err = v.step(func() (err error) {
		known = v.model == e.Model
		work, err = v.next()
		return err
	})
	if err != nil {
		return false, err
	}
	var made [][]float32
	var probe []float32
	if len(work.ids) > 0 || !known || v.fault() != "" {
		if made, probe, err = v.ask(ctx, lenient(e), work.texts); err != nil {
			return false, err
		}
	}
	err = v.step(func() error {
		switch {
		case v.era != work.era:
			return nil
		case probe != nil && !v.madeBy(e.Model, probe):
			return v.changeTo(e.Model, probe)
		}
		if done = work.last; done {
			v.changes = 0
		}
		return v.put(work, made)
	})
	return done && err == nil, err
}

// changeTo begins anew with another model, but not for ever: a server may take turns between two.
func (v *vectors) changeTo(model string, probe []float32) error {
	const most = 4
	if v.changes++; v.changes > most {
		v.changes = 0
		return fmt.Errorf("%w: %s keeps giving other vectors for the same text; see that only one model answers to that name", ErrEmbedder, model)
	}
	return v.restart(model, quantize(probe))
}

// EmbedAll makes every vector that is lacking, and returns how many there are then.
func (x *Index) EmbedAll(ctx context.Context, e *Embedder) (count int64, err error) {
	for done := false; !done; {
		if done, err = x.EmbedSome(ctx, e); err != nil {
			return 0, err
		}
	}
	err = x.vectors.step(func() (err error) {
		count, err = sqlite.One(x.vectors.db, sqlite.Value[int64], "SELECT COALESCE(SUM(LENGTH(entries)), 0) / ? FROM sketches", 1+sketchSize)
		return err
	})
	return count, err
}
