// Package guest is the provider that a plugin brings: each request is one call, with JSON in and JSON out.
package guest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"eternego/organs"
)

const (
	usualSilence = 5 * time.Minute
	listPatience = 30 * time.Second
)

type provider struct {
	organs.Config
	guest  organs.Guest
	window atomic.Int64 // once its list has been asked
}

// New returns the provider of a guest. It calls nothing yet.
func New(config organs.Config, guest organs.Guest) organs.Provider {
	return &provider{Config: config, guest: guest}
}

// call makes one call, and gives up on it after that much silence. progress is not called once it has returned.
func (p *provider) call(ctx context.Context, asked request, silence time.Duration, progress func(string)) (got answer, err error) {
	asked.Model, asked.Key = p.Model, string(p.Key)
	data, err := json.Marshal(asked)
	if err != nil {
		return got, err
	}
	watched, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(silence, cancel)
	defer timer.Stop()
	var mu sync.Mutex
	over := false
	text, err := p.guest.Call(watched, data, func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if !over {
			timer.Reset(silence)
			progress(message)
		}
	})
	mu.Lock()
	over = true
	mu.Unlock()
	_, isFault := errors.AsType[*organs.Fault](err)
	switch {
	case ctx.Err() != nil:
		return got, ctx.Err()
	case isFault:
		return got, err
	case err != nil && watched.Err() != nil:
		return got, p.Fault(organs.ErrPassing, "the plugin %s said nothing for %v; look at it, or raise her silence_timeout if it is only slow", p.guest.Plugin, silence)
	case err != nil:
		return got, p.quoting(organs.ErrPassing, "broke off in the middle of a call (%s); `eternego plugin list` says how it is", err.Error())
	}
	if err := json.Unmarshal([]byte(text), &got); err != nil {
		return got, p.quoting(organs.ErrRefused, "did not answer as a provider must (%s); correct it, or give her another model", err.Error())
	}
	return got, p.fault(got.Fault)
}

func (p *provider) Ask(ctx context.Context, asked organs.Request, hear func(organs.Delta)) (organs.Reply, error) {
	if !p.guest.Does(asked.Job) {
		return organs.Reply{}, p.Unable(asked.Job)
	}
	var said strings.Builder
	got, err := p.call(ctx, p.request(asked), cmp.Or(p.Silence, usualSilence), func(message string) {
		var piece struct{ Text, Thinking string }
		_ = json.Unmarshal([]byte(message), &piece) // anything else only shows that it is alive
		if piece.Thinking != "" {
			hear(organs.Delta{Text: piece.Thinking, Thinking: true})
		}
		if piece.Text != "" {
			said.WriteString(piece.Text)
			hear(organs.Delta{Text: piece.Text})
		}
	})
	reply := p.reply(&got)
	if err != nil {
		return organs.Reply{Usage: reply.Usage}, err
	}
	// What was streamed stands, and the answer's text may go on from it. So a plugin need not stream.
	if rest, agrees := strings.CutPrefix(reply.Text, said.String()); !agrees {
		reply.Text = said.String()
	} else if rest != "" {
		hear(organs.Delta{Text: rest})
	}
	return reply, nil
}

func (p *provider) Models(ctx context.Context) (all []organs.Model, err error) {
	got, err := p.call(ctx, request{Job: "models"}, listPatience, func(string) {})
	for _, model := range got.Models {
		all = append(all, organs.Model{Name: model.Name, Window: max(0, model.Context)})
	}
	return all, err
}

func (p *provider) Window(ctx context.Context) (int, error) {
	if known := cmp.Or(p.Config.Window, int(p.window.Load())); known > 0 {
		return known, nil
	}
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	models, err := p.Models(ctx)
	window := organs.DefaultWindow
	for _, model := range models {
		if model.Name == p.Model {
			window = cmp.Or(model.Window, window)
		}
	}
	if err == nil { // or else the call that follows says what is wrong
		p.window.Store(int64(window))
	}
	return window, ctx.Err()
}

func (p *provider) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if !p.guest.Does(organs.Embed) {
		return nil, p.Fault(organs.ErrRefused, "%s has no embedding models; name another provider for hers, such as ollama", p.Provider)
	}
	got, err := p.call(ctx, request{Job: organs.Embed, Texts: texts}, cmp.Or(p.Silence, usualSilence), func(string) {})
	return got.Vectors, err
}
