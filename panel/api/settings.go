package api

import (
	"context"

	"eternego/home"
	"eternego/organs/providers"
	"eternego/persona"
)

// Appearance is how the panel and the terminal look, for every persona.
type Appearance struct {
	Skin    string     `json:"skin" doc:"default, mono, paper or a plugin's."`
	Colours *home.Skin `json:"colours,omitempty" readOnly:"true" doc:"Of a plugin's skin."`
}

func (r *routes) appearance() Appearance {
	skin := r.Roster.Skin()
	if _, err := home.SkinNamed(skin.Name); err != nil {
		return Appearance{skin.Name, &skin}
	}
	return Appearance{Skin: skin.Name}
}

func (r *routes) settings() {
	handle(r, "GET /api/settings", "The installation's skin", func(context.Context, *struct{}) (Appearance, error) {
		return r.appearance(), nil
	})
	handle(r, "POST /api/settings", "Choose the skin", func(_ context.Context, in *body[Appearance]) (Appearance, error) {
		err := r.Roster.SetSkin(in.Body.Skin)
		return r.appearance(), err
	})
	handle(r, "GET /api/skins", "Every skin, the built-in ones first", func(context.Context, *struct{}) ([]home.Skin, error) {
		return r.Roster.Skins(), nil
	})
	type asking struct {
		Who
		Slot string `path:"slot"`
		Body ServerAddress
	}
	hers(r, "POST /organs/{slot}/models", "List a server's models, with her key if she has one for its URL", func(ctx context.Context, p *persona.Persona, in *asking) (providers.Server, error) {
		choice := &persona.Model{Provider: in.Body.Provider, URL: in.Body.URL, Key: in.Body.APIKey}
		r.fromEnvironment(map[string]*persona.Model{home.Thinking: choice}, new(p.Brief().Config))
		return p.ServerModels(ctx, in.Slot, *choice)
	})
}
