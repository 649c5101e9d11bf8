package home

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"eternego/home/disk"
	"eternego/home/secrets"
)

// Config returns her settings. When config.json cannot be used the error says
// why, and the Config is the last good one, or has no Name if there never was one.
func (h *Home) Config() (Config, error) { return h.config.Get(h, h.loadConfig) }

// withheld is why a home is not to be read as it is.
type withheld struct{ error }

// Withhold has Config fail with cause from now on, whatever her files hold.
func (h *Home) Withhold(cause error) {
	h.config.mu.Lock()
	defer h.config.mu.Unlock()
	h.config.err = withheld{cause}
}

func (h *Home) loadConfig() (Config, error) {
	if cause, ok := errors.AsType[withheld](h.config.err); ok {
		return Config{}, cause
	}
	path := h.Files.Path(configFile)
	text, err := h.Files.ReadExact(configFile)
	var config Config
	if err == nil {
		config, err = parseConfig(disk.ParseJSON, path, text)
	}
	if err == nil {
		text, err = h.hideKeys(&config, text)
	}
	good, _ := h.Cache.ReadText(configFile)
	if err != nil {
		if config.Format > configFormat {
			return Config{}, err
		}
		last, _ := parseConfig(disk.ParseKeptJSON, path, good)
		return last, err
	}
	if text != good {
		_ = h.Cache.Write(configFile, []byte(text)) // a full disk must not cost her a config that reads well
	}
	return config, nil
}

// MendConfig writes anew a config.json from her diary that only an earlier release could read: one with a key twice, or in another encoding.
func (h *Home) MendConfig() error {
	_, refused := h.Config()
	if refused == nil {
		return nil
	}
	text, _ := h.Files.ReadText(configFile) // refused says why not
	config, err := parseConfig(disk.ParseKeptJSON, configFile, text)
	if err != nil {
		return refused
	}
	return h.SaveConfig(config)
}

func parseConfig(parse func(file, text string, v any) error, path, text string) (Config, error) {
	if strings.TrimSpace(text) == "" {
		return Config{}, fmt.Errorf("%s is missing or empty; put it back, or restore her from her diary", path)
	}
	config := DefaultConfig()
	err := parse(path, text, &config)
	if config.Format > configFormat {
		return Config{Format: config.Format}, fmt.Errorf("%s was written by a newer eternego; upgrade eternego to open it", path)
	}
	if err != nil {
		return Config{}, err
	}
	if bad, ok := errors.AsType[*BadSetting](config.Check()); ok {
		return Config{}, disk.MistakeAt(path, text, bad.Key[strings.LastIndexByte(bad.Key, '.')+1:], bad.Error())
	}
	for _, key := range config.typedKeys() {
		if inClear(key) && placeholder.MatchString(key) { // taken for a key, it would replace the one that she has
			return Config{}, disk.MistakeAt(path, text, key, "this is neither a key nor a reference like ${secrets:providers/openai/apiKey}")
		}
	}
	return config, nil
}

// placeholder matches how other programs refer to a variable, and a reference that is mistyped.
var placeholder = regexp.MustCompile(`^\s*(\$?\{.*|\$[A-Z_]+|%[A-Z_]+%|(?i:env|secrets?):.*)\s*$`)

// typedKeys returns what stands in the place of each key and token.
func (c *Config) typedKeys() (keys []string) {
	for _, organ := range c.Organs() {
		keys = append(keys, organ.APIKey)
	}
	for _, channel := range c.Channels {
		keys = append(keys, channel.Token)
	}
	return keys
}

// hideKeys moves a key or a token that was pasted into config.json to her secrets, since she can read her home.
func (h *Home) hideKeys(config *Config, text string) (string, error) {
	hidden, keys := text, Keys{}
	hide := func(field, value, ref string) {
		pasted := regexp.MustCompile(`(?i:("` + field + `"\s*:\s*))` + regexp.QuoteMeta(strconv.Quote(value)))
		hidden = pasted.ReplaceAllString(hidden, `${1}"$`+ref+`"`) // "$$" stands for the reference's "$"
	}
	for slot, organ := range config.Organs() {
		if key := organ.APIKey; inClear(key) {
			keys[KeyName(slot)], organ.APIKey = key, secrets.Ref(KeyName(slot))
			hide("api_key", key, organ.APIKey)
		}
	}
	for i := range config.Channels {
		if token := config.Channels[i].Token; inClear(token) {
			keys.SetToken(config.Channels, i, token)
			hide("token", token, config.Channels[i].Token)
		}
	}
	if len(keys) == 0 {
		return text, nil
	}
	if err := h.Cache.Remove(configFile); err != nil { // her last good config may have these names at other URLs
		return "", err
	}
	if err := h.Keep(keys); err != nil || hidden == text {
		return text, disk.Explain(err)
	}
	return hidden, disk.Explain(h.Files.Write(configFile, []byte(hidden)))
}

func inClear(value string) bool {
	_, isRef := secrets.Name(value)
	return !isRef && value != ""
}

// SetKey stores key as a secret of hers and points organ at it.
func (h *Home) SetKey(slot string, organ *Organ, key string) (err error) {
	organ.APIKey, err = h.Secrets.Set(KeyName(slot), key)
	return err
}

// KeyName is the name of the secret that holds a key that was given for a slot.
func KeyName(slot string) string { return "providers/" + slot + "/apiKey" }

// SetToken stores token as a secret of hers that no other channel refers to, and points channels[i] at it.
func (h *Home) SetToken(channels []Channel, i int, token string) error {
	keys := Keys{}
	keys.SetToken(channels, i, token)
	return h.Keep(keys)
}

// ChangeConfig stores what change makes of her settings. A config.json that does not parse is left as it is.
func (h *Home) ChangeConfig(change func(*Config) error) error {
	return h.ChangeKeys(func(config *Config, _ Keys) error { return change(config) })
}

// ChangeKeys is ChangeConfig for a change that comes with keys. Whatever goes wrong, none is paired with another's URL.
func (h *Home) ChangeKeys(change func(*Config, Keys) error) error {
	h.Changing.Lock()
	defer h.Changing.Unlock()
	h.Edited()
	config, err := h.Config()
	keys, inUse := Keys{}, config.Keys()
	if err == nil {
		err = change(&config, keys)
	}
	if err != nil {
		return err
	}
	return errors.Join(h.saveWithKeys(config, keys, inUse), h.settleMemory())
}

// SaveConfig replaces config.json with a config that passes Check, and drops the keys that it leaves unused.
func (h *Home) SaveConfig(config Config) error {
	if err := config.Check(); err != nil {
		return err
	}
	if err := h.writeConfig(config); err != nil {
		return err
	}
	return h.dropKeys(&config)
}

func (h *Home) writeConfig(config Config) error {
	defer h.Edited()
	if err := h.Files.WriteJSON(configFile, config); err != nil {
		return err
	}
	return h.Cache.WriteJSON(configFile, config)
}
