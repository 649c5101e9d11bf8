package python

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"eternego/home"
	"eternego/home/prose"
)

// oldConfig is config.json, in every generation of it.
type oldConfig struct {
	Name, Birthday string
	Status         home.Status
	BaseModel      string  `json:"base_model"`
	IdleTimeout    float64 `json:"idle_timeout"`
	Channels       []oldChannel

	Thinking, Teacher, Eye, Ear, Mouth, Imagination, Researcher *oldOrgan
	Model, Frontier, Vision                                     *oldOrgan // earlier names of the first three
}

type oldOrgan struct {
	Name, Provider, URL string
	APIKey              string `json:"api_key"`
	Credentials         credentials
}

type oldChannel struct {
	Type        string
	Name        chatID
	Credentials credentials
	VerifiedAt  string `json:"verified_at"`
}

type credentials struct {
	Token  string
	APIKey string `json:"api_key"`
}

// chatID is written as text or as a number.
type chatID string

func (id *chatID) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(id)) != nil {
		*id = chatID(data)
	}
	return nil
}

// config writes her config.json, with every key and token moved to her secrets.
func (c *conversion) config() error {
	const name = "config.json"
	text, err := readText(c.from, name)
	if err != nil {
		return c.fatal(name, unreadable(err))
	}
	var old oldConfig
	if err := json.Unmarshal([]byte(text), &old); err != nil {
		return c.fatal(name, mistake(text, err))
	}
	config := home.DefaultConfig()
	config.ID, config.Name, config.Birthday, c.status = c.to.ID, fitName(old.Name), old.Birthday, old.Status
	if old.IdleTimeout >= 1 {
		config.IdleTimeout = int(min(old.IdleTimeout, 365*24*3600))
	}
	if config.SleepAt, err = c.bedtime(config.SleepAt); err != nil {
		return err
	}
	if err := c.organs(&old, &config); err != nil {
		return err
	}
	var tokens []string
	config.Channels, tokens = old.channels()
	if bad := config.Check(); bad != nil {
		return c.fatal(name, "cannot be used, since "+bad.Error())
	}
	for i, token := range tokens {
		if err := c.to.SetToken(config.Channels, i, token); err != nil {
			return err
		}
		c.learnKey(token)
	}
	return c.to.SaveConfig(config)
}

// fitName cuts a name, which could be any text, down to one that is allowed here.
func fitName(name string) string {
	return strings.TrimSpace(prose.Head(prose.Plain(name), home.MaxName))
}

// bedtime returns the time of her sleep routine, or otherwise.
func (c *conversion) bedtime(otherwise string) (string, error) {
	file, err := takeJSON[struct{ Routines []struct{ Spec, Time string } }](c, "routines.json")
	for _, routine := range file.Routines {
		if at, bad := time.Parse("15:04", routine.Time); routine.Spec == "sleep" && bad == nil {
			return at.Format("15:04"), nil
		}
	}
	return otherwise, err
}

func (c *conversion) organs(old *oldConfig, config *home.Config) error {
	for slot, each := range map[string]*oldOrgan{
		"thinking": cmp.Or(old.Thinking, old.Model), "teacher": cmp.Or(old.Teacher, old.Frontier), "eye": cmp.Or(old.Eye, old.Vision),
		"ear": old.Ear, "mouth": old.Mouth, "imagination": old.Imagination, "researcher": old.Researcher,
	} {
		if each == nil {
			continue
		}
		organ := each.reached()
		if slot == "thinking" && organ.Provider == "ollama" {
			organ.Model = cmp.Or(old.BaseModel, organ.Model) // her own is an alias that only one Ollama knows
		}
		if key := each.key(); key != "" {
			if err := c.to.SetKey(slot, &organ, key); err != nil {
				return err
			}
			c.learnKey(key)
		}
		if organ.Model != "" {
			config.SetOrgan(slot, organ)
		}
	}
	return nil
}

func (o *oldOrgan) key() string { return strings.TrimSpace(cmp.Or(o.APIKey, o.Credentials.APIKey)) }

// reached returns how the organ is reached from here.
func (o *oldOrgan) reached() home.Organ {
	provider := strings.ToLower(strings.TrimSpace(o.Provider))
	if provider == "" || provider == "local" {
		provider = "ollama"
	}
	usual := map[string]string{
		"ollama": "http://localhost:11434", "openai": "https://api.openai.com", "xai": "https://api.x.ai", "anthropic": "https://api.anthropic.com",
		"gemini": "https://generativelanguage.googleapis.com",
	}
	organ := home.Organ{Provider: provider, Model: strings.TrimSpace(o.Name), URL: cmp.Or(strings.TrimSpace(o.URL), usual[provider])}
	// There, "openai" at another address meant any server of Chat Completions, which may have no Responses.
	if usual[provider] == "" || provider == "openai" && !strings.HasPrefix(organ.URL+"/", usual[provider]+"/") {
		organ.Provider = "openai-compatible"
	}
	return organ
}

// channels returns her channels without their tokens, and those in the same order.
func (old *oldConfig) channels() (channels []home.Channel, tokens []string) {
	for _, each := range old.Channels {
		if token := strings.TrimSpace(each.Credentials.Token); token != "" { // the panel's own has none
			channels = append(channels, home.Channel{Type: strings.ToLower(each.Type), Chat: string(each.Name), VerifiedAt: parseTime(each.VerifiedAt, time.Time{})})
			tokens = append(tokens, token)
		}
	}
	return channels, tokens
}
