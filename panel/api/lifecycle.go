package api

import (
	"context"

	"eternego/home"
	"eternego/persona"
)

// Model is a choice of model. What it leaves out stays, but her key stays only while the URL does.
type Model struct {
	Model    string `json:"model,omitempty"`
	Provider string `json:"provider,omitempty"`
	URL      string `json:"url,omitempty"`
	APIKey   string `json:"api_key,omitempty"`
}

func (m *Model) choice() *persona.Model {
	if m == nil {
		return nil
	}
	return &persona.Model{Provider: m.Provider, Name: m.Model, URL: m.URL, Key: m.APIKey}
}

// Update is a change to her status or settings.
type Update struct {
	Status         home.Status       `json:"status,omitempty" enum:"active,hibernate,sick"`
	Thinking       *Model            `json:"thinking,omitempty"`
	Teacher        *Model            `json:"teacher,omitempty"`
	ClearTeacher   bool              `json:"clear_teacher,omitempty"`
	Embedding      *Model            `json:"embedding,omitempty" doc:"Blended into recall. A first one is looked for on her Mind's server unless another is named."`
	ClearEmbedding bool              `json:"clear_embedding,omitempty"`
	Settings       map[string]string `json:"settings,omitempty" doc:"Plain settings by their names in config.json, such as sleep_at or thinking.context."`
	NoCheck        bool              `json:"no_check,omitempty"`
}

// Updated is how she is after an update.
type Updated struct {
	Status  home.Status `json:"status"`
	Running bool        `json:"running"`
	Warning string      `json:"warning,omitempty"`
}

// Warned says what went less than well in something that succeeded.
type Warned struct {
	Warning string `json:"warning"`
}

func (r *routes) lifecycle() {
	hers(r, "GET /config", "Her settings", func(_ context.Context, p *persona.Persona, _ *Who) (home.Config, error) {
		return p.Brief().Config, nil
	})
	hers(r, "POST /update", "Change her status or settings", func(ctx context.Context, p *persona.Persona, in *with[*Update]) (Updated, error) {
		var change persona.Change
		if u := in.Body; u != nil {
			change = persona.Change{
				Status: u.Status, Thinking: u.Thinking.choice(), Teacher: u.Teacher.choice(), ClearTeacher: u.ClearTeacher, Settings: u.Settings, NoCheck: u.NoCheck,
				Embedding: u.Embedding.choice(), ClearEmbedding: u.ClearEmbedding,
			}
		}
		warning, err := p.Update(ctx, change)
		now := p.Brief()
		return Updated{now.Status, now.Running, warning}, err
	})
	hers(r, "POST /start", "Run her, leaving her status as it is", func(_ context.Context, p *persona.Persona, _ *Who) (Done, error) {
		started, err := p.Start()
		if !started {
			return Done{"already running"}, err
		}
		return Done{"started"}, err
	})
	hers(r, "POST /stop", "Stop running her, leaving her status as it is", func(_ context.Context, p *persona.Persona, _ *Who) (Done, error) {
		return Done{"stopped"}, p.Halt()
	})
	hers(r, "POST /restart", "Restart her", func(_ context.Context, p *persona.Persona, _ *Who) (Done, error) {
		return Done{"restarted"}, p.Restart()
	})
	hers(r, "POST /sleep", "Run her night; answers when her diary is written", func(ctx context.Context, p *persona.Persona, _ *Who) (*Warned, error) {
		warning, err := p.Sleep(ctx)
		if warning == "" {
			return nil, err
		}
		return &Warned{warning}, err
	})
}
