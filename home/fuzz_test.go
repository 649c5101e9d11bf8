package home

import (
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/secrets"
)

func FuzzAMistakeIsOnALineOfItsFile(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("\xff\xfe{\x00\r\x00"))
	f.Add([]byte("\xef\xbb\xbfcaf\xe9"))
	f.Add([]byte("// note\r\n{\"listen\": 7,}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text := disk.Text(data)
		if !utf8.ValidString(text) || strings.Contains(text, "\r") {
			t.Fatalf("it was read as %q", text)
		}
		_, ofSettings := Root{}.parseSettings(text)
		_, ofConfig := parseConfig(disk.ParseJSON, "config.json", text)
		for _, err := range []error{ofSettings, ofConfig, disk.ParseJSON("grants.json", text, new([]Grant))} {
			if mistake, ok := errors.AsType[*disk.Mistake](err); ok && (mistake.Line < 1 || mistake.Line > 1+strings.Count(text, "\n")) {
				t.Errorf("%q gives: %v", text, err)
			}
		}
	})
}

func FuzzASettingThatIsTakenIsReadBack(f *testing.F) {
	start, err := parseConfig(disk.ParseJSON, "config.json", sample)
	if err != nil {
		f.Fatal(err)
	}
	for _, key := range start.keys() {
		for _, value := range []string{"1.5m", "4h", "22:00-08:00", "a, b", "off"} {
			f.Add(key, value)
		}
	}
	f.Fuzz(func(t *testing.T, key, value string) {
		config, _ := parseConfig(disk.ParseJSON, "config.json", sample)
		if config.Set(key, value) != nil || config.Check() != nil {
			return
		}
		now := time.Date(2027, 3, 28, 0, 30, 0, 0, time.UTC)
		text, err := json.Marshal(config)
		if err == nil {
			_, err = parseConfig(disk.ParseJSON, "config.json", string(text))
		}
		if err != nil || !config.NightAfter(now).After(now) || config.CheckIn.Allowed(now).Before(now) {
			t.Errorf("%s = %q gives %s: %v", key, value, text, err)
		}
	})
}

func FuzzAChangeMadeTwiceIsMadeOnce(f *testing.F) {
	f.Add("- Keeps bees\n\nHas a boat.\n", "has a boat", "Has two boats")
	f.Fuzz(func(t *testing.T, file, old, line string) {
		change, lines := life.Change{Old: Line(old), New: Line(line)}, splitLines(file)
		if at := FindLine(lines, change.Old); at >= 0 && FindLine(lines[at+1:], change.Old) >= 0 || gist(change.New) == "" || gist(change.New) != gist("- "+change.New) {
			t.Skip("a line that stands twice goes one at a time, and one with no words is never found")
		}
		once := apply(lines, change)
		if twice := apply(slices.Clone(once), change); !slices.Equal(once, twice) {
			t.Errorf("once %q, twice %q", once, twice)
		}
	})
}

func FuzzExactTextLosesNoLetter(f *testing.F) {
	for _, seed := range []string{"a\r\nb\r\xe9", "\xef\xbb\xbf\uFFFD", "\xef\xbb\xbf\xe9", "a\x00b\x00", "\xff\xfe\xe9\x00", "\xc3"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := disk.ExactText("x", data)
		marked := strings.HasPrefix(string(data), "\xff\xfe") || strings.HasPrefix(string(data), "\xfe\xff")
		if plain := utf8.Valid(data) && !slices.Contains(data, 0); !marked && plain != (err == nil) || err == nil && text != disk.Text(data) {
			t.Errorf("%q is read as %q, %v", data, text, err)
		}
	})
}

func FuzzAFilesNameStaysInHerMedia(f *testing.F) {
	for _, seed := range []string{`C:\a\..\b.TAR.gz`, "../..", ".env", "e\u0301\xff.\n", "-rf"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		stem, extension := safeName(name)
		if kept := stem + extension; !utf8.ValidString(kept) || len(kept) > 200 || strings.ContainsAny(kept[:1], ".- ") || strings.ContainsAny(kept, "/\\'\"`$\n\x00") {
			t.Errorf("%q is kept as %q", name, kept)
		}
	})
}

func FuzzASecretsNameStaysInItsFolder(f *testing.F) {
	for _, seed := range []string{"providers/openai/apiKey", "a/../b", "a}${secrets:b", "/a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if secrets.CheckName(name) == nil && (!fs.ValidPath(name) || !slices.Equal(secrets.Names("Bearer "+secrets.Ref(name)), []string{name})) {
			t.Errorf("%q is taken for a name", name)
		}
	})
}
