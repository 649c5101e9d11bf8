package panel_test

import (
	"errors"
	"fmt"
	"testing"

	"eternego/cycle/plugins"
	plug "eternego/persona/hookstest"
)

func TestAPluginsPartsInTheAPI(t *testing.T) {
	s := newSite(t, nil)
	plug.Plug(s.World, plugins.Manifest{
		ID: "dice", Commands: []plugins.Command{{Name: "roll", Tool: "roll", Choices: []string{"twice"}}, {Name: "help", Tool: "roll"}},
		Providers: []plugins.Provider{{Name: "oracle", Tool: "models"}}, Skins: []plugins.Skin{{Name: "felt", Colours: map[string]string{"ground": "#e0f0e0"}}},
	}, plug.Tools{"models": plug.Answer(`{"models":[{"name":"d6"}]}`), "roll": func(call plug.Call) (string, error) {
		if call.Say("Shaking."); call.In["argument"] == "badly" {
			return "", errors.New("it fell off the table")
		}
		return fmt.Sprint("4 on ", call.In["platform"]), nil
	}})
	const her = "POST /api/persona/{id}"
	s.expect("GET /api/persona/{id}/commands", "", 200, `"plugin":"dice","choices":["twice"]`)
	s.expect(her+"/read", `{"message":"/roll"}`, 200, `{"status":"command","text":"4 on api","interim":["Shaking."]}`)
	s.expect(her+"/command", `{"message":"/roll","platform":"panel"}`, 200, `{"text":"4 on panel","interim":["Shaking."]}`)
	s.expect(her+"/command", `{"message":"/roll badly"}`, 409, "it fell off the table")
	s.expect(her+"/command/events", `{"message":"hello"}`, 200, `{"type":"done","code":"talk"}`)
	for _, route := range []string{"/turn", "/command/events"} {
		s.expect(her+route, `{"message":"/roll"}`, 200, `"message":"Shaking.","audience":"user"}`+"\n"+`{"type":"text_delta"`)
		s.expect(her+route, `{"message":"/roll badly"}`, 200, `"code":"command"`)
	}
	s.expect("GET /api/plugins/dice", "", 200, "the command /help of the plugin dice is left out")

	s.expect("GET /api/config/providers", "", 200, `"oracle":{"url":"plugin://dice"}`)
	s.expect("POST /api/config/models", `{"provider":"oracle"}`, 200, `"models":["d6"]`)
	s.expect("GET /persona/{id}/settings/organs", "", 200, `value="oracle"`)

	s.expect("POST /api/settings", `{"skin":"Felt"}`, 200, `"ground":"#e0f0e0"`)
	s.expect("GET /signin/style.css", "", 200, "[data-skin=felt] { color-scheme: light; --ground: #e0f0e0;")
	s.expect("GET /persona/{id}/settings/appearance", "", 200, `data-wear="felt" aria-pressed="true"`)
}
