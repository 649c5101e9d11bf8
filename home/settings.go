package home

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tailscale/hujson"

	"eternego/home/disk"
	"eternego/home/secrets"
)

const settingsFile = "settings.json"

// Settings is settings.json: what belongs to the installation and not to a persona.
type Settings struct {
	Listen       string   `json:"listen,omitempty"`
	Hosts        []string `json:"hosts,omitempty"` // names under which the panel may be reached, beside loopback
	Skin         string   `json:"skin,omitempty"`
	AdminEnabled bool     `json:"admin_enabled,omitempty"`

	Update Updates `json:"update,omitzero"`

	AWS struct {
		Secrets secrets.AWS `json:"secrets"`
	} `json:"aws,omitzero"`
}

// Updates says where new releases come from.
type Updates struct {
	URL   string `json:"url"`
	Key   string `json:"key"`             // the minisign public key that they are signed with
	Every string `json:"every,omitempty"` // a duration, if the daemon is to look by itself
}

// Settings reads settings.json, which need not exist. With an error come the defaults.
func (r Root) Settings() (Settings, error) {
	text, err := r.ReadExact(settingsFile)
	settings, mistake := r.parseSettings(text)
	settings.Listen = cmp.Or(settings.Listen, "127.0.0.1:5370")
	return settings, cmp.Or(err, mistake)
}

func (r Root) parseSettings(text string) (Settings, error) {
	var file struct {
		Settings
		AsInEthos bool `json:"adminEnabled"`
	}
	if strings.TrimSpace(text) != "" {
		if err := disk.ParseJSON(r.Path(settingsFile), text, &file); err != nil {
			return Settings{}, err
		}
	}
	file.AdminEnabled = file.AdminEnabled || file.AsInEthos
	return file.Settings, nil
}

// Skin returns the built-in skin that is chosen, or the usual one if settings.json names none that there is.
func (r Root) Skin() Skin {
	settings, _ := r.Settings() // the daemon tells of a broken file
	skin, _ := SkinNamed(settings.Skin)
	return skin
}

// SetSkin chooses the skin.
func (r Root) SetSkin(skin Skin) error { return r.set("skin", skin.Name) }

// SetUpdates says where releases come from. The zero value is nowhere.
func (r Root) SetUpdates(from Updates) error { return r.set("update", from) }

// set changes one value in settings.json, and keeps the rest, comments too. A file that does not parse is left as it is.
func (r Root) set(key string, value any) error {
	encoded, _ := json.Marshal(value) // settings encode
	parsed, err := hujson.Parse(encoded)
	if err != nil {
		return err
	}
	text, err := r.ReadExact(settingsFile)
	if _, mistake := r.parseSettings(text); err != nil || mistake != nil {
		return cmp.Or(err, mistake)
	}
	file, err := hujson.Parse([]byte(cmp.Or(strings.TrimSpace(text), "{\n}") + "\n"))
	if err != nil {
		return err
	}
	object, ok := file.Value.(*hujson.Object)
	if !ok { // null
		object = new(hujson.Object)
		file.Value = object
	}
	chosen, found := parsed.Value, false
	for i, member := range object.Members {
		if name, _ := member.Name.Value.(hujson.Literal); strings.EqualFold(name.String(), key) {
			object.Members[i].Value.Value, found = chosen, true
		}
	}
	if !found { // first, since a comment after the last value belongs to that one
		added := hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: hujson.Extra("\n  "), Value: hujson.String(key)},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: chosen},
		}
		object.Members = append([]hujson.ObjectMember{added}, object.Members...)
	}
	return r.Write(settingsFile, file.Pack())
}
