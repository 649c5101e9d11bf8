package persona

import (
	"cmp"
	"context"
	"strings"

	"eternego/cycle"
	"eternego/cycle/plugins"
	"eternego/home"
	"eternego/home/prose"
)

// What a plugin's command may say.
const (
	mostInterim   = 20     // messages; later ones are dropped
	longestSaying = 20_000 // characters of each
)

// Commands lists her slash commands: the built-in ones, then those of her plugins.
func (p *Persona) Commands() []Command { return p.commands(Caller{}) }

func (p *Persona) commands(caller Caller) []Command {
	plugged, _ := pluginCommands(p.allowed(), caller)
	return append(Commands(), plugged...)
}

func pluginCommands(allowed []*plugins.Plugin, caller Caller) (all []Command, _ []clash) {
	builtIn := []string{"start"} // Telegram's own
	for _, command := range Commands() {
		builtIn = append(builtIn, command.names()...)
	}
	taken := reserved("the command /", builtIn)
	for _, plugin := range allowed {
		for _, each := range plugin.Commands {
			name := commandName(each.Name)
			if !taken.take(plugin.ID, name) {
				continue
			}
			all = append(all, Command{
				Name: name, Plugin: plugin.ID, Usage: home.Line(each.Usage), Description: cmp.Or(home.Line(each.Description), "Of the plugin "+plugin.ID),
				Choices: func(*Persona) []string { return each.Choices },
				Run: func(ctx context.Context, p *Persona, thread, argument string) (Outcome, error) {
					told := map[string]string{
						"command": each.Name, "argument": argument, "thread": thread,
						"persona": p.Name(), "persona_id": p.ID(), "platform": cmp.Or(caller.Platform, "api"),
					}
					text, err := p.runCommand(ctx, plugins.Call{Plugin: plugin.ID, Tool: each.Tool, Args: told, Persona: p.ID()}, caller.Interim)
					if err != nil && ctx.Err() == nil {
						err = refuse(ErrConflict, "/%s of the plugin %s failed: %s", name, plugin.ID, p.cycle.Scrub(err.Error()))
					}
					return Outcome{Text: cmp.Or(text, "/"+name+" is done.")}, err
				},
			})
		}
	}
	return all, taken.clashes
}

// runCommand calls interim from the caller's goroutine and before it returns, so a slow surface never holds the program up.
func (p *Persona) runCommand(ctx context.Context, call plugins.Call, interim func(string)) (string, error) {
	shown := func(text string) string {
		return prose.Clip(strings.TrimSpace(p.cycle.Scrub(text)), longestSaying)
	}
	said, ended := make(chan string, mostInterim), make(chan error, 1)
	call.Progress = func(told plugins.Progress) {
		select {
		case said <- told.Message:
		default:
		}
	}
	var text string
	go func() {
		ended <- cycle.Contain(p.log, func() (err error) {
			text, err = p.roster.callPart(ctx, call)
			return err
		})
	}()
	left := mostInterim
	pass := func(message string) {
		if interim != nil && left > 0 && strings.TrimSpace(message) != "" {
			left--
			interim(shown(message))
		}
	}
	for {
		select {
		case message := <-said:
			pass(message)
		case err := <-ended:
			for len(said) > 0 {
				pass(<-said)
			}
			return shown(text), err
		}
	}
}
