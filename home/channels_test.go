package home_test

import (
	"strings"
	"testing"

	"eternego/home"
)

func TestATokenPastedIntoTheConfigMovesToASecretOfItsOwn(t *testing.T) {
	root, err := home.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	h := root.Home("ada")
	err = h.Files.Write("config.json", []byte(`{"name": "Ada", "thinking": {"provider": "ollama", "name": "m"}, "channels": [
		{"type": "telegram", "token": "1:pasted"}, {"type": "telegram", "token": "${secrets:channels/telegram/token}"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	config, err := h.Config()
	if err != nil {
		t.Fatal(err)
	}
	const ref = "${secrets:channels/telegram-2/token}"
	if token, err := h.Secrets.Resolve(ref); token != "1:pasted" || config.Channels[0].Token != ref {
		t.Errorf("her first channel refers to %s, and %s is %q (%v)", config.Channels[0].Token, ref, token, err)
	}
	if text, _ := h.Files.ReadText("config.json"); strings.Contains(text, "1:pasted") || !strings.Contains(text, ref) {
		t.Errorf("config.json still holds the token, or lacks its reference:\n%s", text)
	}
}
