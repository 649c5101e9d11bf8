package api

import (
	"context"
	"time"

	"eternego/home"
	"eternego/persona"
	"eternego/persona/channels"
)

// Persona is a persona and how she is.
type Persona struct {
	ID        string      `json:"id"`
	Name      string      `json:"name"`
	Birthday  string      `json:"birthday"`
	BaseModel string      `json:"base_model"`
	Status    home.Status `json:"status" enum:"active,hibernate,sick"`
	Cause     string      `json:"cause,omitempty" doc:"Of her sickness, with its cure."`
	Running   bool        `json:"running"`
	Stage     string      `json:"stage,omitempty"`
	Problems  []string    `json:"problems"`
	Slots
	Channels    []channels.Condition `json:"channels"`
	IdleTimeout int                  `json:"idle_timeout" doc:"Seconds."`

	NextNight time.Time `json:"next_night,omitzero"`
	LastDiary time.Time `json:"last_diary,omitzero"`
	Home      string    `json:"home"`
	Workspace string    `json:"workspace"`
	Diary     string    `json:"diary"`
}

func describe(s persona.Status) Persona {
	return Persona{
		ID: s.Config.ID, Name: s.Config.Name, Birthday: s.Config.Birthday, BaseModel: s.Config.Thinking.Model,
		Status: s.Status, Cause: s.Cause, Running: s.Running, Stage: s.Stage, Problems: s.Problems,
		Slots:    slots(&s),
		Channels: s.Channels, IdleTimeout: s.Config.IdleTimeout,
		NextNight: s.NextNight, LastDiary: s.LastDiary, Home: s.Home, Workspace: s.Workspace, Diary: s.Diary,
	}
}

// Personas is everyone who lives here.
type Personas struct {
	Personas []Persona `json:"personas"`
}

// Creation is what a new persona is made of.
type Creation struct {
	Name             string `json:"name"`
	ThinkingModel    string `json:"thinking_model,omitempty" doc:"Needed unless like is given."`
	ThinkingProvider string `json:"thinking_provider,omitempty" doc:"ollama if left out."`
	ThinkingURL      string `json:"thinking_url,omitempty"`
	ThinkingAPIKey   string `json:"thinking_api_key,omitempty"`
	ThinkingContext  int    `json:"thinking_context,omitempty" minimum:"0" doc:"Tokens."`
	OtherOrgans
	BotTokens
	Template string `json:"template,omitempty" doc:"companion if left out; /api/templates lists them."`
	Like     string `json:"like,omitempty" doc:"A persona whose Mind, key, time zone and search she starts with."`
	NoCheck  bool   `json:"no_check,omitempty" doc:"Do not test her models."`
}

// Created is a new persona. This is the only time that her phrase is shown.
type Created struct {
	Persona        Persona `json:"persona"`
	RecoveryPhrase string  `json:"recovery_phrase"`
	Warning        string  `json:"warning,omitempty"`
}

func (r *routes) roster() {
	handle(r, "GET /api/personas", "List the personas", func(context.Context, *struct{}) (Personas, error) {
		all := []Persona{}
		for _, p := range r.Roster.All() {
			all = append(all, describe(p.Brief()))
		}
		return Personas{all}, nil
	})
	handle(r, "POST /api/persona/create", "Create a persona", func(ctx context.Context, in *offering[Creation]) (Created, error) {
		c := in.Body
		if c.Like == "" {
			r.machine("").Complete(c.ThinkingProvider, &c.ThinkingURL, &c.ThinkingAPIKey)
		}
		birth := persona.Birth{
			Name: c.Name, NoCheck: c.NoCheck, Offer: in.Offer, Template: c.Template, Like: c.Like, Organs: otherOrgans(byName[string](c.OtherOrgans)),
			Thinking: persona.Model{Provider: c.ThinkingProvider, Name: c.ThinkingModel, URL: c.ThinkingURL, Key: c.ThinkingAPIKey, Context: c.ThinkingContext},
			Channels: channelWishes(byName[string](c.BotTokens)),
		}
		r.fromEnvironment(birth.Organs, new(home.Config))
		born, err := r.Roster.Create(ctx, birth)
		if err != nil {
			return Created{}, err
		}
		return Created{describe(born.Status()), string(born.Phrase), born.Warning}, nil
	})
	hers(r, "GET ", "Her status", func(_ context.Context, p *persona.Persona, _ *Who) (Persona, error) {
		return describe(p.Status()), nil
	})
	hers(r, "POST /delete", "Delete her; her diary stays", func(_ context.Context, p *persona.Persona, _ *Who) (*Done, error) {
		return nil, r.Roster.Delete(p)
	})
}
