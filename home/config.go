package home

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows and bare containers have no zone files
	"unicode"
	"unicode/utf8"
)

const (
	configFile   = "config.json"
	configFormat = 1

	// MaxName is the most characters in her name.
	MaxName = 64
)

// A channel's type is part of the name of its secret.
var channelType = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// Organ is how one of her models is reached.
type Organ struct {
	Provider  string `json:"provider"`
	Model     string `json:"name"`
	URL       string `json:"url"`
	APIKey    string `json:"api_key,omitempty"`         // a reference to a secret
	Context   int    `json:"context,omitempty"`         // tokens
	ToolCalls string `json:"tool_calls,omitempty"`      // "schema" for a model that has none of its own
	Silence   int    `json:"silence_timeout,omitempty"` // seconds
}

// Channel is her account on a chat service.
type Channel struct {
	Type       string    `json:"type"`
	Token      string    `json:"token"`          // a reference to a secret
	Chat       string    `json:"name,omitempty"` // the chat that it is paired with
	VerifiedAt time.Time `json:"verified_at,omitzero"`
}

// Config is config.json.
type Config struct {
	Format      int      `json:"format"`
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Birthday    string   `json:"birthday"`
	Thinking    Organ    `json:"thinking"`
	Teacher     *Organ   `json:"teacher,omitempty"`
	Eye         *Organ   `json:"eye,omitempty"`
	Ear         *Organ   `json:"ear,omitempty"`
	Mouth       *Organ   `json:"mouth,omitempty"`
	Imagination *Organ   `json:"imagination,omitempty"`
	Researcher  *Organ   `json:"researcher,omitempty"`
	Embedding   *Organ   `json:"embedding,omitempty"` // blended into recall
	SleepAt     string   `json:"sleep_at"`
	Timezone    string   `json:"timezone,omitempty"`
	IdleTimeout int      `json:"idle_timeout"` // seconds; 0 is never
	MaxBeats    int      `json:"max_beats"`
	Toolset     []string `json:"toolset,omitzero"` // nil is every tool

	Channels []Channel `json:"channels,omitempty"`

	DiaryCopy      string `json:"diary_copy,omitempty"` // a second folder that receives her diary
	DiaryWorkspace bool   `json:"diary_workspace,omitempty"`
}

// DefaultConfig holds the values of the settings that a config.json leaves out.
func DefaultConfig() Config {
	return Config{Format: configFormat, SleepAt: "03:00", IdleTimeout: 3600, MaxBeats: 200}
}

// optional returns the slots that she can do without, by their names in config.json.
func (c *Config) optional() map[string]**Organ {
	return map[string]**Organ{
		"teacher": &c.Teacher, "eye": &c.Eye, "ear": &c.Ear, "mouth": &c.Mouth,
		"imagination": &c.Imagination, "researcher": &c.Researcher, "embedding": &c.Embedding,
	}
}

// Organs returns the slots that she has filled, by their names in config.json.
func (c *Config) Organs() map[string]*Organ {
	slots := map[string]*Organ{"thinking": &c.Thinking}
	for name, slot := range c.optional() {
		if *slot != nil {
			slots[name] = *slot
		}
	}
	return slots
}

// SetOrgan fills the slot of that name.
func (c *Config) SetOrgan(name string, organ Organ) {
	if slot := c.optional()[name]; slot != nil {
		*slot = &organ
	} else {
		c.Thinking = organ
	}
}

// Set changes one plain setting, named as in config.json, to a value as it is typed.
func (c *Config) Set(key, value string) error {
	texts := map[string]*string{
		"name": &c.Name, "sleep_at": &c.SleepAt, "timezone": &c.Timezone, "diary_copy": &c.DiaryCopy, "thinking.tool_calls": &c.Thinking.ToolCalls,
	}
	numbers := map[string]*int{
		"idle_timeout": &c.IdleTimeout, "max_beats": &c.MaxBeats, "thinking.context": &c.Thinking.Context, "thinking.silence_timeout": &c.Thinking.Silence,
	}
	var err error
	switch value = strings.TrimSpace(value); {
	case texts[key] != nil:
		*texts[key] = value
	case numbers[key] != nil:
		if *numbers[key], err = strconv.Atoi(value); err != nil {
			return &BadSetting{key, "must be a whole number"}
		}
	case key == "diary_workspace":
		if c.DiaryWorkspace, err = strconv.ParseBool(value); err != nil {
			return &BadSetting{key, "must be true or false"}
		}
	case key == "toolset" && value == "all":
		c.Toolset = nil
	case key == "toolset":
		c.Toolset = strings.Fields(strings.ReplaceAll(value, ",", " "))
	default:
		known := slices.Concat(slices.Collect(maps.Keys(texts)), slices.Collect(maps.Keys(numbers)), []string{"diary_workspace", "toolset"})
		return &BadSetting{key, "is not a setting; choose from " + strings.Join(slices.Sorted(slices.Values(known)), ", ")}
	}
	return c.Check()
}

var zones sync.Map // loading one reads a file, and every message needs hers

// Zone returns her person's time zone.
func (c *Config) Zone() *time.Location {
	if zone, ok := zones.Load(c.Timezone); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(cmp.Or(c.Timezone, "Local"))
	if err != nil {
		return time.Local
	}
	zones.Store(c.Timezone, zone)
	return zone
}

// NightAfter returns the first time after t at which she goes to sleep.
func (c *Config) NightAfter(t time.Time) time.Time {
	hour, _ := time.Parse("15:04", c.SleepAt)
	year, month, day := t.In(c.Zone()).Date()
	for ; ; day++ {
		if night := time.Date(year, month, day, hour.Hour(), hour.Minute(), 0, 0, c.Zone()); night.After(t) {
			return night
		}
	}
}

// BadSetting is a value that cannot be used.
type BadSetting struct{ Key, Cause string }

func (b *BadSetting) Error() string { return strconv.Quote(b.Key) + " " + b.Cause }

// CheckName says why a persona cannot have that name, as a *BadSetting.
func CheckName(name string) error {
	if strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > MaxName || strings.ContainsFunc(name, unicode.IsControl) {
		return &BadSetting{"name", fmt.Sprintf("must be one line of 1 to %d characters", MaxName)}
	}
	return nil
}

// Check returns the first *BadSetting in c.
func (c *Config) Check() error {
	_, badHour := time.Parse("15:04", c.SleepAt)
	_, badZone := time.LoadLocation(c.Timezone)
	switch {
	case CheckName(c.Name) != nil:
		return CheckName(c.Name)
	case badHour != nil:
		return &BadSetting{"sleep_at", "must be a time of day on the 24-hour clock, such as 03:00"}
	case badZone != nil:
		return &BadSetting{"timezone", "must be a zone's name, such as Europe/Lisbon"}
	case c.IdleTimeout < 0 || c.IdleTimeout > 366*24*3600:
		return &BadSetting{"idle_timeout", "must be seconds, at most a year of them, or 0 for never"}
	case c.DiaryCopy != "" && !filepath.IsAbs(c.DiaryCopy):
		return &BadSetting{"diary_copy", "must be the whole path of a folder"}
	case c.MaxBeats < 1:
		return &BadSetting{"max_beats", "must be 1 or more"}
	case slices.ContainsFunc(c.Channels, func(each Channel) bool { return !channelType.MatchString(each.Type) }):
		return &BadSetting{"channels", "each need a type in small letters, such as telegram"}
	}
	for slot, organ := range c.Organs() {
		switch {
		case organ.Model == "" || organ.Provider == "":
			return &BadSetting{slot, "needs a provider and the name of a model"}
		case organ.Context < 0 || organ.Silence < 0:
			return &BadSetting{slot, "cannot have a context or a silence_timeout below 0"}
		case organ.ToolCalls != "" && organ.ToolCalls != "schema":
			return &BadSetting{"tool_calls", `must be "schema", or left out`}
		}
	}
	return nil
}
