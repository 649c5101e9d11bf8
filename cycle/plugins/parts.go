package plugins

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"eternego/cycle/hooks"
	"eternego/home"
	"eternego/organs"
)

// Of a hook, in seconds.
const usualDeadline, longestDeadline = 5, 120

// Deadline is how long the hook may take.
func (h Hook) Deadline() time.Duration {
	return time.Duration(cmp.Or(h.Timeout, usualDeadline) * float64(time.Second))
}

// HookAt returns its hook at a point, if it has one.
func (m *Manifest) HookAt(point string) (Hook, bool) {
	if at := slices.IndexFunc(m.Hooks, func(h Hook) bool { return h.On == point }); at >= 0 {
		return m.Hooks[at], true
	}
	return Hook{}, false
}

// Whole returns the skin, with the colours that it leaves out taken from the built-in dark or light one.
func (s Skin) Whole() (home.Skin, error) {
	skin, _ := home.SkinNamed(map[bool]string{true: "default", false: "paper"}[s.Dark]) // both are built in
	skin.Name = s.Name
	places := map[string]*string{"ground": &skin.Ground, "raised": &skin.Raised, "line": &skin.Line, "text": &skin.Text, "quiet": &skin.Quiet, "good": &skin.Good, "bad": &skin.Bad}
	for _, name := range slices.Sorted(maps.Keys(s.Colours)) {
		place := places[strings.ToLower(name)]
		if place == nil {
			return skin, fmt.Errorf("a skin has no colour called %.40q; choose from %s", name, strings.Join(slices.Sorted(maps.Keys(places)), ", "))
		}
		*place = s.Colours[name]
	}
	if len(s.Accents) > len(skin.Accents) {
		return skin, fmt.Errorf("a skin has at most %d accents", len(skin.Accents))
	}
	for i := 0; i < len(skin.Accents) && len(s.Accents) > 0; i++ {
		skin.Accents[i] = s.Accents[i%len(s.Accents)]
	}
	return skin, skin.Check()
}

// checkParts is check for the hooks, commands, providers and skins.
func (m *Manifest) checkParts() (word string, err error) {
	for _, hook := range m.Hooks {
		if !slices.Contains(hooks.Points(), hook.On) {
			return cmp.Or(hook.On, "hooks"), fmt.Errorf(`there is no hook called %.40q; for "on", choose from %s`, hook.On, strings.Join(hooks.Points(), ", "))
		}
		if hook.Timeout != 0 && (hook.Timeout < 0.001 || hook.Timeout > longestDeadline) {
			return hook.On, fmt.Errorf(`a hook's "timeout" must be seconds, at most %d of them`, longestDeadline)
		}
	}
	commands := each(m.Commands, func(c Command) string { return c.Name })
	guests := each(m.Providers, func(p Provider) string { return p.Name })
	for _, name := range slices.Concat(commands, guests) {
		if CheckID(name) != nil {
			return name, fmt.Errorf("%.40q cannot name a command or a provider; use up to 32 small letters, digits, - and _, with a letter first", name)
		}
	}
	for _, provider := range m.Providers {
		for _, job := range provider.Jobs {
			if !slices.Contains([]organs.Job{"think", organs.Listen, organs.Speak, organs.Draw, organs.Embed}, job) {
				return string(job), errors.New(`a provider's "jobs" can be think, listen, speak, draw and embed`)
			}
		}
	}
	for _, skin := range m.Skins {
		if _, err := skin.Whole(); err != nil {
			return skin.Name, err
		}
	}
	return cmp.Or(twice(each(m.Hooks, func(h Hook) string { return h.On })), twice(commands), twice(guests), twice(each(m.Skins, func(s Skin) string { return s.Name }))).blame()
}
