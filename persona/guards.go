package persona

import (
	"context"
	"encoding/json"
	"fmt"

	"eternego/cycle/hooks"
	"eternego/home/life"
)

// guardMark, with a plugin's id, is 1 in her record while that plugin has a before_tool_call hook.
// Her record is in her diary and the plugin is not, so this outlasts it.
const guardMark = "guard:"

// absentGuards notes which of her plugins guard her calls. For each that did
// when it was last in force, and is not in force now, it returns a hook that stops every call.
func (p *Persona) absentGuards() (absent []hooks.Hook) {
	config, _ := p.home.Config() // her status tells of a broken one
	for _, id := range config.Plugins {
		marked, unread := p.home.Life.Mark(guardMark + id)
		plugin, err := p.roster.Plugins.Get(id)
		if err == nil && plugin.Accepted {
			if _, guards := plugin.HookAt(hooks.BeforeToolCall); unread == nil && guards != (marked == 1) {
				_ = p.home.Life.Write(func(tx *life.Tx) error { return tx.SetMark(guardMark+id, 1-marked) }) // it is tried again at her next call
			}
		} else if marked == 1 || unread != nil {
			absent = append(absent, hooks.Hook{Plugin: id, Call: func(context.Context, json.RawMessage) (string, error) {
				return "", fmt.Errorf("it is missing or not accepted, and no call runs unguarded; add or accept it, or run `eternego plugin deny %s`", id)
			}})
		}
	}
	return absent
}
