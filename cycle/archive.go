package cycle

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"eternego/home/life"
	"eternego/organs"
)

const (
	keptExchanges = 10
	foldAgain     = 10 * time.Minute // after a fold has failed
)

func (c *Cycle) holdFolding(ctx context.Context) (release func(), err error) {
	select {
	case c.folding <- struct{}{}:
		return func() { <-c.folding }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Night consolidates the day and archives it, in the main thread and in each of
// the threads that quiet accepts. It is also what she does when she has been
// idle. No turn may be under way in those threads.
func (c *Cycle) Night(ctx context.Context, quiet func(thread string, archive func() error) error) error {
	release, err := c.holdFolding(ctx)
	if err != nil {
		return err
	}
	defer release()
	c.enter("consolidate")
	err = c.consolidate(ctx, life.Main)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	c.enter("archive")
	threads, listErr := c.Home.Life.Uncleared()
	err = errors.Join(err, listErr, c.writeHistory(), c.Home.NoteFiles())
	for _, name := range threads {
		err = errors.Join(err, quiet(name, func() error {
			t := &turn{Cycle: c}
			if err := t.open(name); err != nil || t.thread.Busy {
				return err
			}
			if err := t.archive(len(t.stream), keptTokens); err != nil || name == life.Main || t.thread.Carry == "" || len(t.whole()) > 0 {
				return err
			}
			// A side thread's note is from the middle of a turn, and would now follow the talk that ended it.
			return c.Home.Life.Write(func(tx *life.Tx) error { return tx.Carry(name, "") })
		}))
	}
	return errors.Join(err, c.Home.Recall.CatchUp(ctx))
}

// keptTokens bounds the last exchanges that stay with her overnight.
const keptTokens = 2000

func (c *Cycle) enter(stage string) {
	c.Log.Info("stage", "stage", stage)
	c.Emit(Event{Type: Stage, Stage: stage, Thread: life.Main})
}

// fold makes room in the middle of a turn, in which her messages take room
// tokens. If consolidation fails her context stays as it is, and the turn goes on.
func (t *turn) fold(ctx context.Context, room int) error {
	if life.Work(t.thread.Name) { // it is never consolidated, only fitted
		return nil
	}
	release, err := t.holdFolding(ctx)
	if err != nil {
		return err
	}
	defer release()
	if !t.failedAt.IsZero() && time.Since(t.failedAt) < foldAgain {
		return nil
	}
	// Her latest step stays whole: the words that she is answering, or her calls and their results.
	step := len(t.stream) - 1
	for step > 0 && t.stream[step].Role != life.Assistant && (t.stream[step-1].Role != life.Assistant || len(t.stream[step-1].Calls) > 0) {
		step--
	}
	if step <= len(t.stream)-len(t.whole()) {
		return nil // there is nothing before it to fold
	}
	if err := t.commit(); err != nil {
		return err
	}
	t.enter("consolidate")
	if err := t.consolidate(ctx, t.thread.Name); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		t.failedAt = time.Now()
		t.Log.Warn("her context was not folded", "thread", t.thread.Name, "stage", "consolidate", "cause", err)
		return nil
	}
	t.enter("archive")
	if t.thread, err = t.Home.Life.Thread(t.thread.Name); err != nil {
		return err
	}
	return errors.Join(t.writeHistory(), t.archive(step, room/2))
}

// archive clears her context before stream[end], as far as it is consolidated,
// down to her last exchanges as plain talk within room tokens. The record keeps all of it.
func (t *turn) archive(end, room int) error {
	consolidated, err := t.Home.Life.Consolidated()
	if err != nil {
		return err
	}
	if unread := slices.IndexFunc(t.stream[:end], func(m life.Message) bool { return m.ID > consolidated && m.Memorable() }); unread >= 0 {
		for end = unread; end > 0 && t.stream[end].Role == life.Tool; {
			end--
		}
	}
	if end == 0 || t.stream[end-1].Seq <= t.thread.Whole {
		return nil
	}
	t.thread.Whole = t.stream[end-1].Seq
	t.thread.Tail = t.thread.Whole
	exchanges := 0
	for _, m := range slices.Backward(t.stream[:end]) {
		if m.Spoken() {
			room -= organs.Tokens(m.Text) + 20 // for its time and its frame
		}
		if m.Role != life.Person {
			continue
		}
		if exchanges++; exchanges > keptExchanges || exchanges > 1 && room < 0 {
			break
		}
		t.thread.Tail = m.Seq - 1
	}
	t.prefix = life.Prefix{}
	return t.Home.Life.Write(func(tx *life.Tx) error { return tx.Clear(t.thread) })
}

// writeHistory adds each new digest to its day's file in history/.
func (c *Cycle) writeHistory() error {
	digests, err := c.Home.Life.Unarchived()
	if err != nil {
		return err
	}
	for _, each := range digests {
		name := "history/" + each.Day + ".md"
		text, err := c.Home.Files.ReadText(name)
		if text == "" {
			text = "# " + each.Day + "\n"
		}
		if err == nil && !strings.Contains(text, each.Digest) {
			err = c.Home.Files.Write(name, []byte(text+"\n"+each.Digest+"\n"))
		}
		if err != nil {
			return err
		}
		if err := c.Home.Life.Write(func(tx *life.Tx) error { return tx.Archived(each) }); err != nil {
			return err
		}
	}
	return nil
}
