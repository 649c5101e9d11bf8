//go:build real

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"eternego/cycle/plugins/pluginstest"
	"eternego/persona/personatest"
)

func TestRealPluginPages(t *testing.T) {
	v := visitAda(t)
	v.visit("settings/plugins")
	v.see("#plugins", "There is none here yet")
	personatest.Must(t, os.WriteFile(filepath.Join(v.her.Home, "..", "..", "..", "settings.json"), []byte(`{"admin_enabled": true}`), 0o600))
	v.do(chromedp.Navigate(v.URL + "/admin"))

	v.press("#add-plugin summary")
	v.fill("#new-plugin [name=line]", `"`+strings.Join(pluginstest.Command(), `" "`)+`"`)
	v.press("#new-plugin button")
	v.see("#new-plugin .error", "needs a name")
	v.fill("#new-plugin [name=name]", "notes")
	v.press("#new-plugin button")
	v.see("#plugin-notes .notice", "run, with your rights")

	command, _ := json.Marshal(pluginstest.Command())
	v.press("#paste-plugins summary")
	v.fill("#pasted-plugins textarea", `{"mcpServers": {"Weather": {"command": `+string(command)+`, "env": {"WEATHER_KEY": "<YOUR_KEY>"}}}}`)
	v.press("#pasted-plugins button")
	v.press("#plugin-weather .notice button")
	v.see("#plugin-weather .notice", "needs a secret")
	v.inspect("admin-plugins")
	v.fill("#plugin-weather [name=value]", "a-key-for-the-weather")
	v.press("#plugin-weather form button")
	v.see("#plugin-weather .tag", "ready")
	v.press("#plugin-notes .notice button")
	v.see("#plugin-notes .tag", "ready")

	v.visit("settings/plugins")
	v.press("#plugins .row > button")
	v.see("#plugins .tag.good", "hers")
	v.press("#tools-notes summary")
	v.inspect("settings-plugins")
	v.say(`call notes_echo {"text":"from the panel"}`)
	if heard := v.mind.Heard(); !strings.Contains(heard[len(heard)-1].Last().Text, "echo got") {
		t.Errorf("her call gave %q", heard[len(heard)-1].Last().Text)
	}
}
