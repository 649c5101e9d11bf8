package home

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"eternego/home/secrets"
)

// Keys is the values of secrets that a config refers to and that are not stored yet, by name.
type Keys map[string]string

// SetToken gives token a name that no other channel refers to, and points channels[i] at it.
func (k Keys) SetToken(channels []Channel, i int, token string) {
	channels[i].Token = ""
	name := "channels/" + channels[i].Type + "/token"
	for n := 2; slices.ContainsFunc(channels, func(other Channel) bool { return other.Token == secrets.Ref(name) }); n++ {
		name = fmt.Sprintf("channels/%s-%d/token", channels[i].Type, n)
	}
	k[name], channels[i].Token = token, secrets.Ref(name)
}

// Keep stores keys among her secrets. For one who lives there is ChangeKeys.
func (h *Home) Keep(keys Keys) error {
	for name, value := range keys {
		if _, err := h.Secrets.Set(name, value); err != nil {
			return err
		}
	}
	return nil
}

// interim reports whether name is one that a key has while it takes the place of another.
func interim(name string) bool {
	service, _ := path.Split(name)
	return (strings.HasPrefix(name, "providers/") || strings.HasPrefix(name, "channels/")) && strings.HasSuffix(strings.TrimRight(service, "/0123456789"), "-next")
}

// saveWithKeys stores a config with its new keys, such that wherever it fails or is cut off, each URL has the key that was
// given for it. A key that replaces one in use goes under an interim name first, until no config refers to the old one.
func (h *Home) saveWithKeys(config Config, keys Keys, inUse []string) error {
	if err := config.Check(); err != nil {
		return err
	}
	text, _ := json.Marshal(config) // it was read from JSON
	first, renamed := Keys{}, string(text)
	for name, value := range keys {
		free := name
		for n := 1; slices.Contains(inUse, free); n++ {
			at := strings.LastIndexByte(name, '/')
			free = fmt.Sprint(name[:at], "-next", n, name[at:])
		}
		if old, _, _ := h.Secrets.Find(name); old == value {
			free = name
		}
		first[free], renamed = value, strings.ReplaceAll(renamed, secrets.Ref(name), secrets.Ref(free))
	}
	if err := h.Keep(first); err != nil {
		return err
	}
	if !maps.Equal(first, keys) {
		var between Config
		if err := json.Unmarshal([]byte(renamed), &between); err != nil {
			return err
		}
		if err := h.writeConfig(between); err != nil {
			return err
		}
		if err := h.Keep(keys); err != nil {
			return err
		}
	}
	return h.SaveConfig(config)
}
