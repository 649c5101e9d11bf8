package home_test

import (
	"strings"
	"testing"

	"eternego/home"
)

func TestChoosingASkinKeepsTheRestOfTheFile(t *testing.T) {
	paper, _ := home.SkinNamed(" PAPER ")
	for before, after := range map[string]string{
		"":                       "{\n  \"skin\": \"paper\"\n}\n",
		"null":                   "{\n  \"skin\": \"paper\"}\n",
		`{"Skin": "mono",} // a`: "{\"Skin\": \"paper\",} // a\n",
		"\ufeff// mine\n{\n  \"adminEnabled\": true // for now\n}": "// mine\n{\n  \"skin\": \"paper\",\n  \"adminEnabled\": true // for now\n}\n",
		`{"listen": }`:     "",
		`{"lisen": ":80"}`: "",
	} {
		root, err := home.OpenRoot(t.TempDir())
		if err == nil {
			err = root.Write("settings.json", []byte(before))
		}
		if err != nil {
			t.Fatal(err)
		}
		err = root.SetSkin(paper)
		text, _ := root.ReadText("settings.json")
		settings, _ := root.Settings()
		if after == "" && (text != before || err == nil || !strings.Contains(err.Error(), "line 1")) {
			t.Errorf("the broken %q became %q, with %v", before, text, err)
		}
		if after != "" && (text != after || err != nil || settings.Skin != "paper" || settings.AdminEnabled != strings.Contains(before, "admin")) {
			t.Errorf("%q became %q, read as %+v, with %v", before, text, settings, err)
		}
	}
}

func TestAMistakeNamesAKeyAsItIsTyped(t *testing.T) {
	root, err := home.OpenRoot(t.TempDir())
	if err == nil {
		err = root.Write("settings.json", []byte(`{"listen": 5370}`))
	}
	if err == nil {
		_, err = root.Settings()
	}
	if err == nil || !strings.Contains(err.Error(), `line 1: "listen" must be text`) {
		t.Errorf("the error is %v", err)
	}
}
