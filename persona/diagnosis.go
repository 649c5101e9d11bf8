package persona

import (
	"errors"

	"eternego/diary"
	"eternego/home"
	"eternego/home/life"
)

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

// HasPhrase reports whether she has been given recovery words, without which she has no diary.
func (p *Persona) HasPhrase() bool { return diary.Locked(p.home) }

// Root is the installation that she lives in.
func (p *Persona) Root() home.Root { return p.home.Root }

// Scrubber returns what hides her present secrets and the token in a text.
func (p *Persona) Scrubber() func(text string) string { return p.home.Secrets.Scrubber(p.roster.Token) }
