package cycle

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/organs"
	"eternego/organs/media"
)

// MaxSpoken is the most characters that she says aloud at once, about a quarter of an hour.
const MaxSpoken = 16_000

// hearing is a voice note that is being written down.
type hearing struct {
	cancel context.CancelFunc
	done   chan struct{}
}

func unheard(m life.Message) bool {
	return m.Role == life.Person && slices.ContainsFunc(m.Files, func(f life.File) bool { return f.Voice && !f.Taken })
}

func saysStop(m life.Message) bool { return m.Role == life.Person && !m.Opening() && IsStop(m.Text) }

// HearOut writes down the voice notes in a thread's inbox. It may run beside a turn, so that a spoken Stop does not wait for a beat.
func (c *Cycle) HearOut(ctx context.Context, thread string, brake *Brake) (err error) {
	t := &turn{Cycle: c, Manner: Manner{Brake: brake}, thread: life.Thread{Name: thread}}
	if t.settings, err = c.config(); err == nil {
		_, err = t.inbox(ctx)
	}
	return err
}

// inbox returns what has arrived, in that order, once every voice note in it is words.
func (t *turn) inbox(ctx context.Context) ([]life.Message, error) {
	for {
		inbox, err := t.Home.Life.Inbox(t.thread.Name, t.heard)
		slices.SortFunc(inbox, func(a, b life.Message) int { return cmp.Compare(cmp.Or(a.Replaces, a.ID), cmp.Or(b.Replaces, b.ID)) })
		at := slices.IndexFunc(inbox, unheard)
		if err != nil || at < 0 {
			return inbox, err
		}
		if err := cmp.Or(t.hear(ctx, inbox[at].ID, slices.ContainsFunc(inbox[at+1:], saysStop)), ctx.Err()); err != nil {
			return nil, err
		}
	}
}

// hear has one voice note written down, or waits for whoever has begun that. After Stop it ends their work.
func (t *turn) hear(ctx context.Context, id int64, stopped bool) error {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	ours := &hearing{cancel, make(chan struct{})}
	if other, begun := t.hearings.LoadOrStore(id, ours); begun {
		if stopped {
			other.(*hearing).cancel()
		}
		select {
		case <-other.(*hearing).done:
		case <-ctx.Done():
		}
		return nil
	}
	defer close(ours.done)
	defer t.hearings.Delete(id)
	found, err := t.Home.Life.Messages([]int64{id})
	if err != nil || len(found) == 0 || !unheard(found[0]) { // it was finished just now
		return err
	}
	m := &found[0]
	at := slices.IndexFunc(m.Files, func(f life.File) bool { return f.Voice && !f.Taken })
	words, err := "", ErrStopped
	if !stopped {
		words, err = t.transcript(work, m, m.Files[at].Name)
	}
	if err != nil && work.Err() != nil {
		return nil // it is still in the inbox, for whoever comes next
	}
	if m.Files[at].Taken = true; err != nil {
		t.Log.Warn("a voice note was not heard", "thread", m.Thread, "stage", "realize", "cause", err)
		m.Beside += "\n\n" + fenced("SYSTEM: You could not hear this voice note, kept as `"+home.MediaPath(m.Files[at].Name)+"`. Tell your person why", t.Scrub(err.Error()))
	} else if m.Text = strings.TrimSpace(typed(m) + "\n" + words); IsStop(strings.TrimFunc(m.Text, unicode.IsPunct)) {
		m.Text = "Stop" // an Ear writes it with a full stop
	}
	return t.heardOut(m)
}

func (t *turn) transcript(ctx context.Context, m *life.Message, name string) (string, error) {
	ear, err := t.taking(m, nil).scope(life.Call{}, 0, nil).Organ(home.Ear)
	if err != nil {
		return "", err
	}
	sound, err := t.Home.Media().Read(name)
	if err != nil {
		return "", err
	}
	words, err := Listen(ctx, ear, sound, "")
	if err == nil && words == "" {
		err = errors.New("no words could be made out in it")
	}
	return words, err
}

// Listen returns what an Ear makes of a recording: its words, or for one that can follow it, what asked asks for.
func Listen(ctx context.Context, ear organs.Organ, sound []byte, asked string) (string, error) {
	message := organs.Message{Role: organs.User, Text: asked, Media: []organs.Media{{Type: media.Type(sound), Data: sound}}}
	reply, err := ear.Ask(ctx, organs.Request{Job: organs.Listen, Messages: []organs.Message{message}}, organs.Unheard)
	if reply.Cut {
		reply.Text += "\n[not all of the recording was heard]"
	}
	return strings.TrimSpace(strings.ToValidUTF8(reply.Text, "\uFFFD")), err
}

// heardOut stores what came of a voice note in its place, and if that is Stop does what a typed one does.
func (t *turn) heardOut(m *life.Message) (err error) {
	m.Replaces = m.ID
	var ours bool
	var cancelled []life.Approval
	t.Brake.mu.Lock() // as in Arrive, no beat begins between the commit and the stop
	defer t.Brake.mu.Unlock()
	err = t.Home.Life.Write(func(tx *life.Tx) (err error) {
		if ours, err = tx.Replace(m); ours && saysStop(*m) {
			cancelled, err = t.Stop(tx, m.Thread)
		}
		return err
	})
	if err != nil || !ours {
		return err
	}
	if saysStop(*m) && t.Brake.cancel != nil && !t.Brake.yielded {
		t.Brake.cancel(ErrStopped)
	}
	t.emit(Event{Type: Stored, Said: m})
	for i := range cancelled {
		t.emit(Event{Type: Approval, Approval: &cancelled[i]})
	}
	return nil
}

// Speak has her Mouth say words, and keeps the recording.
func (s *Scope) Speak(ctx context.Context, words string) (life.File, error) {
	if words = spoken(words); words == "" {
		return life.File{}, errNothingToSay
	}
	file, err := s.Make(ctx, home.Mouth, organs.Speak, words, "voice")
	file.Voice = true
	return file, err
}

var errNothingToSay = errors.New("there are no words in that to say aloud")

// Make has an organ speak or draw, and keeps what comes of it under that name.
func (s *Scope) Make(ctx context.Context, slot string, job organs.Job, words, name string) (life.File, error) {
	organ, err := s.Organ(slot)
	if err != nil {
		return life.File{}, err
	}
	result, err := made(ctx, organ, slot, job, words)
	if err != nil {
		return life.File{}, err
	}
	file, _, err := Keep(s.Home, name, bytes.NewReader(result.Data))
	return file, err
}

func made(ctx context.Context, organ organs.Organ, slot string, job organs.Job, words string) (*organs.Media, error) {
	request := organs.Say("", words)
	request.Job = job
	reply, err := organ.Ask(ctx, request, organs.Unheard)
	if err != nil {
		return nil, err
	}
	if reply.Media == nil || len(reply.Media.Data) == 0 {
		why := cmp.Or(prose.Clip(reply.Text, 200), "it gave no reason")
		return nil, &organs.Fault{Kind: organs.ErrRejected, Sentence: fmt.Sprintf("her %s made nothing (%s); try other words", slot, why), Quotes: []string{why}}
	}
	return reply.Media, nil
}

// spoken leaves Markdown's signs, addresses of links and blocks of code to the eye.
func spoken(markdown string) string {
	source := []byte(markdown)
	var out strings.Builder
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if words, ok := node.(*ast.Text); ok && entering {
			if out.Write(words.Value(source)); words.SoftLineBreak() || words.HardLineBreak() {
				out.WriteByte('\n')
			}
		} else if !entering && node.Type() == ast.TypeBlock && !strings.HasSuffix(out.String(), "\n") {
			out.WriteByte('\n')
		}
		return ast.WalkContinue, nil
	})
	return prose.Head(strings.TrimSpace(out.String()), MaxSpoken)
}

// aloud reports whether the reply that ends this turn is to be spoken too.
func (t *turn) aloud() bool {
	steps := t.stream[t.first:]
	words := lastWords(steps)
	if !Has(&t.settings, home.Mouth) || words.ID == 0 || words.Fleeting || words.Background || saysStop(words) {
		return false
	}
	last := &steps[len(steps)-1]
	spoke := slices.ContainsFunc(steps, func(m life.Message) bool {
		var args struct{ Say string }
		return m.Outcome == life.OK && m.Call.Name == "send" && json.Unmarshal(m.Call.Args, &args) == nil && args.Say != ""
	})
	setting := t.settings.VoiceReplies
	return wholeReply(last) && !last.Report && !spoke && (setting == home.VoiceAlways || setting != home.VoiceNever && words.Voiced())
}

// answerAloud adds her voice to a reply that her person already has as text. If that fails, the text is her answer.
func (t *turn) answerAloud(ctx context.Context) {
	if !t.aloud() {
		return
	}
	ctx, done := t.Brake.beat(ctx)
	defer done(nil)
	reply, scope := &t.stream[len(t.stream)-1], t.scope(life.Call{}, 0, nil)
	file, err := scope.Speak(ctx, reply.Text)
	if err == nil {
		reply.Files = []life.File{file}
		err = t.Home.Life.Write(func(tx *life.Tx) error { return tx.Place(reply) })
	}
	switch {
	case err == nil:
		t.emit(t.Sending(reply, file))
	case ctx.Err() == nil && !errors.Is(err, errNothingToSay):
		t.Log.Warn("her reply was not spoken", "thread", t.thread.Name, "cause", err)
		scope.Progress(User, "she could not answer in voice: "+err.Error())
	}
}
