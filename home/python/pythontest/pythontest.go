// Package pythontest makes homes and diaries as the Python Eternego wrote them.
package pythontest

import (
	"archive/zip"
	"bytes"
	"crypto/pbkdf2"
	"crypto/sha256"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fernet/fernet-go"

	"eternego/home/hometest"
)

// What belongs to Mira, the persona in Home.
const (
	ID           = "0b1e7c52-3f6a-4d19-8c44-5a9e2d7f6b10"
	MindKey      = "sk-mind-0123456789"
	TeacherKey   = "sk-teacher-0123456789"
	Token        = "111:present-bot-token"
	EarlierToken = "222:earlier-bot-token"
	// Phrase has no valid checksum, as nearly none of the Python Eternego's has.
	Phrase = "river stone cloud apple bridge candy door eagle forest garden hammer island " +
		"jacket kitten ladder mirror nest ocean pencil rabbit saddle table umbrella violin"
)

// Files is the text of each file in a folder, by its path with slashes.
type Files map[string]string

// Home returns a home with something of every kind in it.
func Home() Files {
	return Files{
		"config.json": `{"id": "` + ID + `", "name": "M\u00edra", "version": "v1", "base_model": "", "birthday": "2026-03-01",
			"status": "active", "idle_timeout": 1800, "unheard_of": true, "ear": null,
			"thinking": {"name": "scripted", "provider": "xai", "api_key": "` + MindKey + `", "url": "http://127.0.0.1:1"},
			"teacher": {"name": "tutor", "provider": "anthropic", "api_key": "` + TeacherKey + `", "url": "http://127.0.0.1:1"},
			"mouth": {"name": "voice", "provider": "openai", "api_key": null, "url": "http://127.0.0.1:1"},
			"channels": [{"type": "telegram", "name": "4711", "credentials": {"token": "` + Token + `"}, "verified_at": "2026-03-02T10:00:00.250000+01:00"}]}`,
		"routines.json": `{"routines": [{"spec": "sleep", "time": "01:30", "recurrence": "daily"}]}`,
		"person.md":     "- Repairs accordions\r\n- Lives above a bakery\r\n",
		"notes.md":      "The glue pot takes an hour to warm.\n",
		"memory.json": `[{"context": "The bellows are half done.", "archive": [[
			{"content": "Thanks.", "channel": {"type": "telegram", "name": "4711", "credentials": {"token": "` + EarlierToken + `"}}, "prompt": {"role": "user", "content": "Thanks."}},
			{"content": "Any time.", "channel": null, "prompt": {"role": "assistant", "content": "Any time."}}]], "messages": [
			{"content": "Is this reed cracked?", "channel": {"type": "web", "name": "x", "credentials": null}, "prompt": {"role": "user", "content": [{"type": "text"}]}},
			{"content": "{\"tools.look_at\": {}}", "prompt": {"role": "assistant"}},
			{"content": "TOOL_RESULT\ntool: look_at\nstatus: ok\nresult: rust", "prompt": {"role": "user"}},
			{"content": "Only rusty.", "prompt": {"role": "assistant"}},
			{"content": "Thanks.", "channel": {"type": "web", "name": "x"}, "prompt": null}]}]`,
		"conversation.jsonl": `{"role": "person", "content": "Thanks.", "channel": null, "time": "2026-04-03T09:00:00.000001+02:00"}
{"role": "persona", "content": "Any time.", "time": "2026-04-03T09:00:05+02:00"}
{"role": "person", "content": "Is this reed cracked?", "time": "2026-04-03T10:00:00+02:00", "media": {"source": "C:\\Users\\o\\.eternego\\personas\\x\\home\\media\\reed.png", "caption": "Is this reed cracked?"}}
{"role": "assistant", "content": "Only rusty.", "time": "2026-04-03T10:00:07+02:00"}
{"role": "person", "content": "Thanks.", "time": "2026-04-03T10:01:00+02:00"}
`,
		"history/conversation-2026-04-02.md": "[2026-04-01T18:00:00.500000+02:00] person: The tuner in Trieste wants:\n- wax\n[a] spare valves\n" +
			"[2026-04-01T18:00:09+02:00] persona: Ordered with the key " + MindKey + ".",
		"history/briefing.md": "- 2026-04-02T01:30:00+02:00: conversation-2026-04-02.md\n",
		"history/reminder-2026-04-01-12-00-20260330080000-2026-04-01.md": "Collect the leather.",
		"destiny/schedule-2026-04-06-08-15-20260401090000.md":            "Oil the lathe.\nRecurrence: Weekly",
		"meanings/learned.json":    `{"Quoting a repair": "7f3a", "Gone": "missing"}`,
		"meanings/7f3a.md":         "## Steps\nCount the reeds, then use tools.filesystem.write.\n",
		"lessons/7f3a.md":          "# Quoting a repair\n\nPrice by the hour.\n",
		"meanings/closing_shop.md": "# Closing the shop\n\nUnplug the glue pot.\n",
		"media/reed.png":           "\x89PNG\r\n\x1a\n\xff",
		"media/gallery.jsonl":      `{"source": "media/reed.png", "question": "?", "answer": "A brass plate with verdigris.", "time": "2026-04-02T01:30:00+02:00"}` + "\n",
		"training/batch-day.json":  `{"training_pairs": []}`,
		"health.jsonl":             `{"time": "2026-04-03T10:00:00+02:00", "fault_count": 0}` + "\n",
	}
}

// Write puts the files in a folder.
func (f Files) Write(t testing.TB, folder string) {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(folder, name)
		hometest.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		hometest.Must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

// Read returns the plain files in a folder.
func Read(t testing.TB, folder string) Files {
	t.Helper()
	files := Files{}
	hometest.Must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(folder, name))
		files[name] = string(data)
		return err
	}))
	return files
}

// Holding returns the names of the files that hold text.
func (f Files) Holding(text string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return !strings.Contains(f[name], text) })
}

// Zip returns the archive of the files, and of whatever more adds to it.
func (f Files) Zip(t testing.TB, more ...func(*zip.Writer) error) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range f {
		file, err := archive.Create(name)
		hometest.Must(t, err)
		_, err = file.Write([]byte(text))
		hometest.Must(t, err)
	}
	for _, add := range more {
		hometest.Must(t, add(archive))
	}
	hometest.Must(t, archive.Close())
	return out.Bytes()
}

var key = sync.OnceValues(func() ([]byte, error) { return pbkdf2.Key(sha256.New, Phrase, []byte(ID), 480_000, 32) })

// Seal returns the diary of an archive, written at that time under Phrase and ID.
func Seal(t testing.TB, archive []byte, at time.Time) string {
	t.Helper()
	key, err := key()
	hometest.Must(t, err)
	token, err := fernet.EncryptAndSignAtTime(archive, (*fernet.Key)(key), at)
	hometest.Must(t, err)
	return string(token)
}

// Diary writes the diary of the files under that name in a new folder, and returns its path.
func (f Files) Diary(t testing.TB, name string) string {
	t.Helper()
	folder := t.TempDir()
	Files{name: Seal(t, f.Zip(t), time.Now())}.Write(t, folder)
	return filepath.Join(folder, name)
}
