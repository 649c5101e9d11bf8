package persona

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"eternego/home/life"
	"eternego/home/prose"
	"eternego/persona/channels"
)

// switchChannels has her channels run while she does, sick or not. The caller holds changing.
func (p *Persona) switchChannels() { p.hub.Switch(p.running() && !p.roster.Brief) }

func (p *Persona) newHub() *channels.Hub {
	return &channels.Hub{Options: p.roster.Channels, Home: p.home, Her: inChat{p}, Log: p.log, Hooks: p.hooks, Commands: p.menu}
}

// menu returns her commands for a chat app.
func (p *Persona) menu() (all []channels.Command) {
	for _, command := range p.Commands() {
		if !slices.Contains([]string{"threads", "persona", "skin", "exit"}, command.Name) { // a chat app is main, in its own dress
			all = append(all, channels.Command{Name: command.Name, Description: command.Description})
		}
	}
	return all
}

// inChat is a persona as her channels see her.
type inChat struct{ p *Persona }

func (c inChat) Changed() { c.p.announce() }

func (c inChat) Obey(ctx context.Context, kind, text string, interim func(string)) (string, bool) {
	if word, about, ok := slashed(text); ok && about == "" && (word == "" || commandName(word) == "help") {
		return c.help(), true
	}
	outcome, err := c.p.ObeyFrom(ctx, Caller{kind, interim}, life.Main, text)
	switch {
	case err != nil:
		return c.remark(err), true
	case outcome == nil:
		return "", false
	case outcome.Move != nil:
		return "This chat is always her main conversation. The panel and `eternego chat` go elsewhere.", true
	case strings.Contains(outcome.Text, "  "): // it is in columns
		return prose.Fence("", outcome.Text), true
	}
	return outcome.Text, true
}

// help lists only what works here, and in no columns, which a phone would break.
func (c inChat) help() string {
	var lines []string
	for _, command := range c.p.menu() {
		lines = append(lines, "- /"+command.Name+": "+command.Description)
	}
	return strings.Join(lines, "\n") + "\n\n/help and a command's name says what may follow it."
}

func (c inChat) remark(refused error) string {
	return "That did not work: " + c.p.cycle.Scrub(refused.Error()) + "."
}

func (c inChat) Hear(heard channels.Words) (string, error) {
	words := Words{Text: heard.Text, Key: heard.Key, Attached: heard.Outside, Files: heard.Files, Voice: heard.Voice}
	unable := c.p.unable()
	_, err := c.p.Hear(words)
	if errors.Is(err, ErrInvalid) && words.Voice { // a recording of a kind that she cannot hear is still a file
		words.Voice = false
		_, err = c.p.Hear(words)
	}
	switch {
	case errors.Is(err, ErrInvalid):
		return c.remark(err), nil
	case err == nil && unable != nil:
		return "I cannot think right now, and your message is kept. /status says why, and /wake has me try again.", nil //nolint:nilerr // her sickness is no failure to store it
	}
	return "", err
}

func (c inChat) Keep(name string, content io.Reader) (string, error) {
	kept, _, err := c.p.Keep(name, content)
	return kept, err
}

func (c inChat) Answer(question int64, answer string) (string, error) {
	turn, err := c.p.Answer(question, answer)
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrInvalid) {
		return c.remark(err), nil
	} else if err == nil {
		turn.Drop()
	}
	return "", err
}
