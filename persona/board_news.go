package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/persona/board"
)

const (
	// untold is the thread whose inbox holds hand-backs until she tells of them, so that no crash loses or repeats one.
	untold = life.ErrandPrefix + life.ForBoard + ":untold"

	gatherFor    = 5 * time.Second // what is handed back within it is told in one message
	namedAtOnce  = 10
	longestCause = 300
)

// Tell hands the news to the persona who will tell it.
func (c *crew) Tell(_ context.Context, back board.HandBack) error {
	p := c.roster.messenger(c.roster.byID(back.Persona))
	if p == nil {
		return errors.New("no persona is running who could tell of it")
	}
	m := life.Message{Thread: untold, Seq: life.Inbox, Role: life.System, Origin: life.FromPersona, Key: untold + ":" + back.Key}
	m.Text = fmt.Sprintf("todo %d (“%s”) in %s. %s", back.Todo, prose.Brief(back.Title, 120), prose.Brief(back.ProjectName, 80), prose.Brief(back.Reason, longestCause))
	if back.Outside {
		m.Origin = life.FromOutside
	}
	err := p.home.Life.Write(func(tx *life.Tx) error {
		_, err := tx.Add(&m)
		return err
	})
	p.mu.Lock()
	p.pulse.handedBack = cmp.Or(p.pulse.handedBack, time.Now().Add(gatherFor))
	p.mu.Unlock()
	p.nudge.Ring()
	return err
}

// tellHandedBack tells her person, in one message, of all that waits to be told. It calls no model.
func (p *Persona) tellHandedBack() error {
	p.mu.Lock()
	p.pulse.handedBack = time.Time{}
	p.mu.Unlock()
	all, err := p.home.Life.Inbox(untold, 0)
	if len(all) == 0 {
		return err
	}
	text := "Handed back to you on the board: " + all[0].Text
	if len(all) > 1 {
		lines := []string{fmt.Sprintf("%d todos are handed back to you on the board:\n", len(all))}
		for _, m := range all[:min(len(all), namedAtOnce)] {
			lines = append(lines, "- T"+strings.TrimPrefix(m.Text, "t"))
		}
		if len(all) > namedAtOnce {
			lines = append(lines, fmt.Sprintf("\nThe board lists the other %d.", len(all)-namedAtOnce))
		}
		text = strings.Join(lines, "\n")
	}
	news := told(life.ToldBoard, text, slices.ContainsFunc(all, func(m life.Message) bool { return m.Outside() }))
	err = p.home.Life.Write(func(tx *life.Tx) error {
		_, err := tx.Add(news)
		for _, m := range all {
			m.Seq = life.Aside
			err = cmp.Or(err, tx.Place(&m))
		}
		return cmp.Or(err, tx.Thin(news.Shape, keptTold))
	})
	if err == nil {
		p.emit(cycle.Event{Type: cycle.Stored, Thread: life.Main, Said: news})
	}
	return err
}

// messenger returns the running persona who can best reach the person, or nil. That is her, who may be nil,
// unless only another has a paired chat: those who work a board seldom have one.
func (r *Roster) messenger(her *Persona) *Persona {
	all := slices.DeleteFunc(append([]*Persona{her}, r.All()...), func(p *Persona) bool { return p == nil || !p.running() })
	if len(all) == 0 {
		return nil
	}
	return all[max(0, slices.IndexFunc(all, func(p *Persona) bool {
		config, _ := p.home.Config() // her status tells of a broken one
		return slices.ContainsFunc(config.Channels, func(c home.Channel) bool { return c.Chat != "" })
	}))]
}

// relay has a question of her errand mentioned on another's chat, if she has none to ask it on.
func (p *Persona) relay(question *life.Approval) {
	if other := p.roster.messenger(p); other != nil && other != p {
		other.mention(life.Main, p, question)
	}
}

// mention tells her person in a thread, once, that another persona has a question.
func (p *Persona) mention(thread string, who *Persona, question *life.Approval) {
	p.tellOnce(thread, fmt.Sprint("eternego:question ", who.ID(), " ", question.ID, " ", question.Time.UnixMilli(), " ", thread), who.awaits(question))
}

// awaits tells her person, away from her own chat, that she has a question. What it asks is hers to show.
func (p *Persona) awaits(question *life.Approval) string {
	return fmt.Sprintf("%s waits for your approval to use %s. Answer in her chat in the panel, or see `eternego approvals %s`.", p.Name(), question.Tool, p.typed())
}
