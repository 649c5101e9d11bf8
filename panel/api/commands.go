package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/persona"
)

// SlashCommand is a command that /read and /turn run in place of passing it on to her.
type SlashCommand struct {
	Name        string   `json:"name"`
	Aliases     []string `json:"aliases,omitempty"`
	Usage       string   `json:"usage,omitempty" doc:"Of its argument."`
	Description string   `json:"description"`
	Plugin      string   `json:"plugin,omitempty" doc:"That brings it."`
	Choices     []string `json:"choices,omitempty" doc:"What its argument can be."`
}

// Received is the answer to something said: that it is stored, or what came of a slash command.
type Received struct {
	Status string `json:"status" enum:"received,command"`
	Ran
}

// Ran is what came of a slash command.
type Ran struct {
	persona.Outcome
	Interim []string `json:"interim,omitempty" doc:"What a plugin's command said before it ended."`
}

// Commanded is the Status of what was a slash command.
const Commanded = "command"

// Slashed is something that may be a slash command.
type Slashed struct {
	Message  string `json:"message"`
	Thread   string `json:"thread,omitempty"`
	Platform string `json:"platform,omitempty" enum:"api,terminal,panel" doc:"For a plugin's command; api if left out."`
}

// ProjectAnswer is the person's answer to the offer of a folder.
type ProjectAnswer struct {
	Path  string `json:"path"`
	Allow bool   `json:"allow"`
}

func (r *routes) commands() {
	hers(r, "GET /commands", "The slash commands", func(_ context.Context, p *persona.Persona, _ *Who) (all []SlashCommand, _ error) {
		for _, each := range p.Commands() {
			command := SlashCommand{Name: each.Name, Aliases: each.Aliases, Usage: each.Usage, Description: each.Description, Plugin: each.Plugin}
			if each.Choices != nil {
				command.Choices = each.Choices(p)
			}
			all = append(all, command)
		}
		return all, nil
	})
	hers(r, "POST /command", "Run a slash command; for talk, do nothing and answer null", func(ctx context.Context, p *persona.Persona, in *with[Slashed]) (*Ran, error) {
		return readCommand(ctx, p, in.Body)
	})
	hersRaw(r, "POST /command/events", "Run a slash command, and stream what it says; for talk, do nothing and end with the code talk", func(ctx context.Context, p *persona.Persona, in *with[Slashed], w http.ResponseWriter) error {
		if meant, err := turnCommand(ctx, p, in.Body, w); meant {
			return err
		}
		return sendEvent(w, cycle.Event{Type: cycle.Done, Code: NoCommand})
	})
	type listing struct {
		Who
		Limit int `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	}
	hers(r, "GET /threads", "The threads that were talked in last", func(_ context.Context, p *persona.Persona, in *listing) ([]life.Lately, error) {
		threads, err := p.Threads(in.Limit)
		return append([]life.Lately{}, threads...), err
	})
	type following struct {
		Who
		Thread string `query:"thread" required:"true"`
	}
	hers(r, "GET /threads/latest", "The thread that /new last made of a thread, or else that thread", func(_ context.Context, p *persona.Persona, in *following) (cycle.Move, error) {
		latest, err := p.LatestThread(in.Thread)
		return cycle.Move{Thread: latest}, err
	})
	type folder struct {
		Who
		Path string `query:"path" required:"true" maxLength:"4096"`
	}
	hers(r, "GET /project", "Whether to offer her the folder that the person is in", func(_ context.Context, p *persona.Persona, in *folder) (persona.Project, error) {
		return p.Project(in.Path)
	})
	hers(r, "POST /project", "Grant her that folder, or remember a no", func(_ context.Context, p *persona.Persona, in *with[ProjectAnswer]) (Done, error) {
		return Done{"answered"}, p.AnswerProject(in.Body.Path, in.Body.Allow)
	})
}

// readCommand runs a message if it is a slash command, and returns nil if it was not meant as one.
func readCommand(ctx context.Context, p *persona.Persona, said Slashed) (*Ran, error) {
	var ran Ran
	caller := persona.Caller{Platform: said.Platform, Interim: func(text string) { ran.Interim = append(ran.Interim, text) }}
	outcome, err := p.ObeyFrom(ctx, caller, said.Thread, said.Message)
	if outcome == nil || err != nil {
		return nil, err
	}
	ran.Outcome = *outcome
	return &ran, nil
}

// NoCommand is the code of the one event with which /command/events answers talk.
const NoCommand = "talk"

// turnCommand is readCommand as a stream, in the form of a turn with no call to her Mind. Interim messages are its progress.
func turnCommand(ctx context.Context, p *persona.Persona, said Slashed, w http.ResponseWriter) (meant bool, err error) {
	begun := false
	send := func(event cycle.Event) error {
		begun, event.Persona, event.Thread = true, p.ID(), said.Thread
		return sendEvent(w, event)
	}
	outcome, err := p.ObeyFrom(ctx, persona.Caller{Platform: said.Platform, Interim: func(text string) {
		_ = send(cycle.Event{Type: cycle.ToolProgress, Audience: cycle.User, Message: text}) // a caller that has gone ends ctx
	}}, said.Thread, said.Message)
	switch {
	case err != nil && begun:
		return true, send(cycle.Event{Type: cycle.Error, Code: "command", Error: err.Error()})
	case err != nil || outcome == nil:
		return err != nil, err
	}
	return true, errors.Join(send(cycle.Event{Type: cycle.TextDelta, Text: outcome.Text}), send(cycle.Event{Type: cycle.Done, Text: outcome.Text, Move: outcome.Move}))
}

func sendEvent(w http.ResponseWriter, event cycle.Event) error {
	w.Header().Set("Content-Type", "application/x-ndjson")
	line := json.NewEncoder(w)
	line.SetEscapeHTML(false)
	return errors.Join(line.Encode(event), http.NewResponseController(w).Flush())
}
