package persona

import (
	"errors"

	"cmp"
	"context"
	"time"

	"eternego/home/life"
	"eternego/home/recall"
)

// Conversation returns the newest limit messages of a thread before that id, oldest first; 0 is the present.
func (p *Persona) Conversation(thread string, before int64, limit int) ([]life.Message, error) {
	return p.home.Life.Conversation(cmp.Or(thread, life.Main), 0, before, limit)
}

// Since returns the first limit messages of a thread after that id, oldest first.
func (p *Persona) Since(thread string, after int64, limit int) ([]life.Message, error) {
	return p.home.Life.Following(thread, after, limit)
}

// Search returns whole messages that answer query, best first, within chars characters.
// If her embedding model had less than its full part in that, degraded says why.
func (p *Persona) Search(ctx context.Context, query string, chars int) (found []life.Message, degraded string, err error) {
	config, _ := p.home.Config() // her status tells of a broken one
	embedder := p.cycle.Embedder(config)
	p.topUpMeaning(ctx, embedder)
	defer p.followMeaning()
	if err := p.home.NoteFiles(); err != nil {
		p.log.Warn("her files were not made searchable", "cause", err)
	}
	return p.home.Recall.Blend(ctx, embedder, recall.Query{Text: query, Now: time.Now().In(config.Zone()), Chars: chars, Self: config.Name})
}

// OnHerMind returns the newest messages of her main thread that she still has before her or has yet to take in, and her note to herself.
func (p *Persona) OnHerMind(limit int) (messages []life.Message, note string, err error) {
	main, err := p.home.Life.Thread(life.Main)
	if err != nil {
		return nil, "", err
	}
	messages, err = p.home.Life.Context(life.Main, main.Tail)
	waiting, unread := p.home.Life.Inbox(life.Main, 0)
	identity, _ := p.home.Identity() // her status tells of a file that cannot be read
	messages = append(messages, waiting...)
	return messages[max(0, len(messages)-limit):], identity["notes"], errors.Join(err, unread)
}
