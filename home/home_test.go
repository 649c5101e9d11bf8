package home

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"eternego/home/disk"
	"eternego/home/hometest"
	"eternego/home/life"
)

var ok = hometest.Must

func newHome(t *testing.T) *Home {
	t.Helper()
	root, err := OpenRoot(t.TempDir())
	ok(t, err)
	h := root.Home("ada")
	ok(t, errors.Join(h.Furnish(), h.Life.Create()))
	t.Cleanup(func() { ok(t, h.Close()) })
	return h
}

const sample = `{
  "name": "Zoë",
  "thinking": {"provider": "ollama", "name": "m", "url": ""},
  "sleep_at": "04:30"
}
`

func readConfig(h *Home, text string) (Config, error) {
	if err := h.Files.Write(configFile, []byte(text)); err != nil {
		return Config{}, err
	}
	h.Edited()
	return h.Config()
}

func TestConfigAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{
		"BOM": "\uFEFF" + sample, "UTF-16": utf16, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "blank lines": "\n\n" + sample + "\n\n",
		"trailing comma": strings.Replace(sample, `30"`, `30",`, 1), "comment": sample + "// mine",
		"a line twice": strings.Replace(sample, "{", `{"sleep_at": "04:30",`, 1), "letter case": strings.Replace(sample, "sleep_at", "Sleep_At", 1),
	} {
		if config, err := readConfig(newHome(t), text); err != nil || config.Name != "Zoë" || config.SleepAt != "04:30" || config.IdleTimeout != 3600 {
			t.Errorf("%s gave %+v, %v", name, config, err)
		}
	}
}

func TestAMistakeInConfigIsNamedWithItsLine(t *testing.T) {
	h := newHome(t)
	_, err := readConfig(h, sample)
	ok(t, err)
	for says, text := range map[string]string{
		`line 4: there is no setting called "slep_at"`:     strings.Replace(sample, "sleep_at", "slep_at", 1),
		`line 4: "sleep_at" must be text in quotes`:        strings.Replace(sample, `"04:30"`, "4", 1),
		`line 4: "sleep_at" must be a time of day`:         strings.Replace(sample, "04:30", "25:00", 1),
		`line 3: invalid character '"' after object value`: strings.Replace(sample, `ë",`, `ë"`, 1),
		"line 2: a value is badly quoted":                  strings.Replace(sample, `"Zoë"`, "sk-unquoted-key", 1),
		`line 4: "sleep_at" has another value on line 1`:   strings.Replace(sample, "{", `{"sleep_at": "23:00",`, 1),
		"line 2: this is not UTF-8 text":                   strings.Replace(sample, "ë", "\xeb", 1),
		"line 3: this is neither a key nor a reference":    strings.Replace(sample, `"url"`, `"api_key": "${OPENAI_API_KEY}", "url"`, 1),
		`line 4: "checkin.every" must be`:                  strings.Replace(sample, `"sleep_at": "04:30"`, `"checkin": {"every": "often"}`, 1),
		`line 2: a value is badly quoted, or has a \ that`: strings.Replace(sample, "Zoë", `C:\Users`, 1),
		"missing or empty":                                 "",
		"far too large":                                    strings.Repeat("[", 100_000),
	} {
		if config, err := readConfig(h, text); err == nil || !strings.Contains(err.Error(), says) || config.Name != "Zoë" {
			t.Errorf("got %q and %v, want the last good config and %q", config.Name, err, says)
		}
	}
	if config, err := readConfig(h, `{"format": 99, "novelty": 1}`); err == nil || !strings.Contains(err.Error(), "newer eternego") || config.Name != "" {
		t.Errorf("a newer config gave %q, %v", config.Name, err)
	}
}

func TestAPastedKeyMovesIntoHerSecrets(t *testing.T) {
	h := newHome(t)
	config, err := readConfig(h, "// mine\n"+strings.Replace(sample, `"url": ""`, `"url": "", "API_KEY" : "sk-pa$ted"`, 1))
	ok(t, err)
	key, err := h.Secrets.Resolve(config.Thinking.APIKey)
	text, _ := h.Files.ReadText(configFile)
	cached, _ := h.Cache.ReadText(configFile)
	if err != nil || key != "sk-pa$ted" || strings.Contains(text+cached, "sk-") || !strings.HasPrefix(text, "// mine") || !strings.Contains(text, config.Thinking.APIKey) {
		t.Errorf("the key is %q (%v), and config.json:\n%s", key, err, text)
	}
	if info, _ := os.Stat(h.Secrets.Own.Path("providers/thinking/apiKey")); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the secret's mode is %v", info.Mode())
	}
}

func TestHerNightComesOnceADayAcrossClockChanges(t *testing.T) {
	config := Config{SleepAt: "02:30", Timezone: "Europe/Berlin"}
	night := config.NightAfter(time.Date(2027, 1, 1, 0, 0, 0, 0, config.Zone()))
	for range 364 {
		next := config.NightAfter(night)
		if next.YearDay() != night.YearDay()+1 {
			t.Fatalf("the night after %v is %v", night, next)
		}
		night = next
	}
}

func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	h := newHome(t)
	ok(t, h.Files.Write("person.md", []byte("whole")))
	err := h.Files.Fill("person.md", func(file *os.File) error {
		_, _ = file.WriteString("half")
		return errors.New("the disk is full")
	})
	partial, _ := filepath.Glob(h.Files.Path(".partial*"))
	if text, _ := h.Files.ReadText("person.md"); err == nil || text != "whole" || len(partial) > 0 {
		t.Errorf("after %v the file holds %q, beside %v", err, text, partial)
	}
}

func TestHerStorageReachesOnlyHerFolders(t *testing.T) {
	h := newHome(t)
	ok(t, h.Root.Write("token", []byte("private")))
	if os.Symlink(h.Root.Path("token"), h.Files.Path("person.md")) == nil {
		if identity, err := h.Identity(); err == nil {
			t.Errorf("a link out of her home was followed: %v", identity)
		}
	}
	if value, err := h.Secrets.Resolve("${secrets:../../../token}"); value != "" {
		t.Errorf("a reference climbed out: %q, %v", value, err)
	}
	if err := h.Files.Write("../../../token", nil); err == nil {
		t.Error("a write climbed out")
	}
}

func TestChangesApplyOnceAfterACrash(t *testing.T) {
	h := newHome(t)
	ok(t, h.Files.Write("person.md", []byte("- Lives in Porto\n- Has a dog\n")))
	ok(t, h.Life.Write(func(tx *life.Tx) error {
		return errors.Join(tx.Record(life.Change{File: "person", Old: "Lives in Porto", New: "Lives in Lisbon"}),
			tx.Record(life.Change{File: "person", Old: "Has a dog"}), tx.Record(life.Change{File: "person", New: "Keeps bees"}))
	}))
	pending, err := h.Life.PendingChanges()
	ok(t, err)
	for range 2 {
		ok(t, h.ApplyChanges())
		if text, _ := h.Files.ReadText("person.md"); text != "- Lives in Lisbon\n- Keeps bees\n" {
			t.Errorf("person.md = %q", text)
		}
		for _, change := range pending { // as if it had died between the file and the record
			ok(t, h.Life.Write(func(tx *life.Tx) error { return tx.SetChangeState(change.ID, life.Pending) }))
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if config, err := parseConfig(disk.ParseJSON, "config.json", text); err == nil && config.Check() != nil {
			t.Errorf("%q was accepted", text)
		}
	})
}

func TestSettingsThatAnEarlierReleaseTookStayHerLastGoodOnes(t *testing.T) {
	h, twice := newHome(t), strings.Replace(sample, "{", `{"sleep_at": "01:00",`, 1)
	ok(t, h.Cache.Write(configFile, []byte(twice)))
	if config, err := readConfig(h, twice); err == nil || config.Name != "Zoë" || config.SleepAt != "04:30" {
		t.Errorf("it gave %+v, %v", config, err)
	}
}
