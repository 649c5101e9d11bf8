package home

import (
	"cmp"
	"fmt"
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
	Provider  string `json:"provider" set:"-"`
	Model     string `json:"name" set:"-"`
	URL       string `json:"url" set:"-"`
	APIKey    string `json:"api_key,omitempty" set:"-"` // a reference to a secret
	Context   int    `json:"context,omitempty"`         // tokens
	ToolCalls string `json:"tool_calls,omitempty"`      // "schema" for a model that has none of its own
	Silence   int    `json:"silence_timeout,omitempty"` // seconds
	Voice     string `json:"voice,omitempty"`           // of a Mouth
	Price     Price  `json:"price,omitzero"`
}

// Config is config.json. Set reaches each field by its JSON name, unless it is tagged set:"-".
type Config struct {
	Format      int      `json:"format" set:"-"`
	ID          string   `json:"id" set:"-"`
	Name        string   `json:"name"`
	Birthday    string   `json:"birthday" set:"-"`
	Thinking    Organ    `json:"thinking"`
	Teacher     *Organ   `json:"teacher,omitempty"`
	Eye         *Organ   `json:"eye,omitempty"`
	Ear         *Organ   `json:"ear,omitempty"`
	Mouth       *Organ   `json:"mouth,omitempty"`
	Imagination *Organ   `json:"imagination,omitempty"`
	Researcher  *Organ   `json:"researcher,omitempty"`
	Embedding   *Organ   `json:"embedding,omitempty"` // blended into recall
	Trivial     *Organ   `json:"trivial,omitempty"`
	Deep        *Organ   `json:"deep,omitempty"`
	Fallback    *Organ   `json:"fallback,omitempty"` // answers while her Mind is out
	Night       *Organ   `json:"night,omitempty"`    // consolidates
	Budget      Budget   `json:"budget,omitempty"`
	SleepAt     string   `json:"sleep_at"`
	Timezone    string   `json:"timezone,omitempty"`
	IdleTimeout int      `json:"idle_timeout"` // seconds; 0 is never
	MaxBeats    int      `json:"max_beats"`
	Toolset     []string `json:"toolset,omitzero"` // nil is every tool

	MemoryScope  string   `json:"memory_scope,omitempty"`
	Description  string   `json:"description,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"` // words for what she is good at
	CheckIn      CheckIn  `json:"checkin,omitzero"`
	VoiceReplies string   `json:"voice_replies,omitempty"`
	Search       Search   `json:"search,omitzero"`

	Skills    Skills    `json:"skills,omitzero"`
	Evolution Evolution `json:"skill_evolution,omitzero"`

	BoardTools BoardTools `json:"board_tools,omitempty"` // during a run

	Channels []Channel `json:"channels,omitempty" set:"-"`
	Plugins  []string  `json:"plugins,omitempty" set:"-"` // the ids of those that she is allowed

	DiaryCopy      string `json:"diary_copy,omitempty"` // a second folder that receives her diary
	DiaryWorkspace bool   `json:"diary_workspace,omitempty"`
}

// DefaultConfig holds the values of the settings that a config.json leaves out.
func DefaultConfig() Config {
	return Config{Format: configFormat, SleepAt: "03:00", IdleTimeout: 3600, MaxBeats: 200, MemoryScope: OwnMemory}
}

// The names of her slots in config.json.
const (
	Thinking    = "thinking"
	Teacher     = "teacher"
	Eye         = "eye"
	Ear         = "ear"
	Mouth       = "mouth"
	Imagination = "imagination"
	Researcher  = "researcher"
	Embedding   = "embedding"
	Trivial     = "trivial"
	Deep        = "deep"
	Fallback    = "fallback"
	Night       = "night"
)

// Slots lists them: the seven organs, then the models that help or stand in.
func Slots() []string {
	return []string{Thinking, Teacher, Eye, Ear, Mouth, Imagination, Researcher, Embedding, Trivial, Deep, Fallback, Night}
}

// Label is the name under which people see a slot.
func Label(slot string) string {
	if slot == Thinking {
		return "Mind"
	}
	return strings.ToUpper(slot[:1]) + slot[1:]
}

// optional returns the slots that she can do without, by their names in config.json.
func (c *Config) optional() map[string]**Organ {
	return map[string]**Organ{
		Teacher: &c.Teacher, Eye: &c.Eye, Ear: &c.Ear, Mouth: &c.Mouth, Imagination: &c.Imagination, Researcher: &c.Researcher,
		Embedding: &c.Embedding, Trivial: &c.Trivial, Deep: &c.Deep, Fallback: &c.Fallback, Night: &c.Night,
	}
}

// Organs returns the slots that she has filled, by their names in config.json.
func (c *Config) Organs() map[string]*Organ {
	slots := map[string]*Organ{Thinking: &c.Thinking}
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

// ClearOrgan empties the slot of that name, and reports false if she cannot do without it.
func (c *Config) ClearOrgan(name string) bool {
	slot := c.optional()[name]
	if slot != nil {
		*slot = nil
	}
	return slot != nil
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

// Day names her person's day at t.
func (c *Config) Day(t time.Time) string { return t.In(c.Zone()).Format(time.DateOnly) }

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
	case CheckScope(c.MemoryScope) != nil:
		return CheckScope(c.MemoryScope)
	case !c.knownVoiceReplies():
		return &BadSetting{"voice_replies", "must be when-spoken-to, always or never"}
	case c.Search.check() != nil:
		return c.Search.check()
	case c.CheckIn.check() != nil:
		return c.CheckIn.check()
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
		case !organ.Price.sound():
			return &BadSetting{"price", "must hold amounts of 0 or more"}
		case organ.ToolCalls != "" && organ.ToolCalls != "schema":
			return &BadSetting{"tool_calls", `must be "schema", or left out`}
		}
	}
	return c.checkInstructions()
}
