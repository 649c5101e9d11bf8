package feed

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"eternego/home/hometest"
	"eternego/home/life"
)

var must = hometest.Must

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func collector(into *[]life.Message) Reader {
	return Reader{Zone: time.FixedZone("", 2*3600), Each: func(m life.Message) error {
		*into = append(*into, m)
		return nil
	}}
}

func read(t testing.TB, name, content string) (messages []life.Message, err error) {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	err = collector(&messages).File(path)
	return messages, err
}

func wantRead(t *testing.T, name, content string, want ...string) []life.Message {
	t.Helper()
	messages, err := read(t, name, content)
	must(t, err)
	var got []string
	for _, m := range messages {
		got = append(got, fmt.Sprintf("%s %s/%s: %s", m.Time.UTC().Format("2006-01-02 15:04"), m.Role, m.Name, m.Text))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("read\n%q\nwant\n%q", got, want)
	}
	return messages
}

func zipped(t testing.TB, files map[string]string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Modified: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)})
		must(t, err)
		_, err = io.WriteString(entry, files[name])
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

var (
	chatGPTSays = []string{
		"2024-06-01 00:01 person/: I moved to Porto.\nIs it warm?", "2024-06-01 00:01 assistant/ChatGPT: Porto is mild.",
		"2023-06-01 00:00 person/: I live in Oslo.", "2023-06-01 00:02 assistant/ChatGPT: Oslo is lovely.",
	}
	claudeSays = []string{"2025-03-01 09:00 person/: (an attachment)", "2025-03-01 09:01 assistant/Claude: That is fair.", "2025-03-01 09:01 person/: Thanks."}
	linesSay   = []string{"2026-05-08 13:56 person/Zoë: My cat is called Müsli.", "2026-05-08 13:57 assistant/Ada: A fine name.", "2026-05-08 13:58 person/Zoë: She is 3."}
)

func TestChatGPTIsReadAsItWasLastShown(t *testing.T) {
	m := wantRead(t, "any name", sample(t, "chatgpt.json"), chatGPTSays...)
	if m[0].Thread != m[1].Thread || m[1].Thread == m[2].Thread {
		t.Errorf("threads are %s, %s and %s; want one for each conversation", m[0].Thread, m[1].Thread, m[2].Thread)
	}
}

func TestAMappingWithNoTreeOrALoopIsRead(t *testing.T) {
	const nodes = `[{"create_time": 1685577600, "current_node": "a", "mapping": {
		"z": {%s "message": {"author": {"role": "user"}, "content": {"parts": ["one"]}}},
		"a": {%s "message": {"author": {"role": "assistant"}, "content": {"parts": ["two"]}}}}}]`
	for _, content := range []string{fmt.Sprintf(nodes, "", ""), fmt.Sprintf(nodes, `"parent": "a",`, `"parent": "z",`)} {
		wantRead(t, "c.json", content, "2023-06-01 00:00 person/: one", "2023-06-01 00:00 assistant/ChatGPT: two")
	}
}

func TestClaudeKeepsPastedTextApartFromThePersonsWords(t *testing.T) {
	if m := wantRead(t, "c.json", sample(t, "claude.json"), claudeSays...); m[0].Attached != "Rent is 900." {
		t.Errorf("attached = %q", m[0].Attached)
	}
}

func TestAZipIsReadShardByShard(t *testing.T) {
	for _, folder := range []string{"", "export/"} {
		wantRead(t, "download", zipped(t, map[string]string{
			folder + "conversations-000.json": sample(t, "chatgpt.json"), folder + "conversations-001.json": sample(t, "claude.json"),
			folder + "user.json": `{"email": "a@example.com"}`, folder + "shared_conversations.json": "[1]", "__MACOSX/._conversations.json": "\x00",
		}), slices.Concat(chatGPTSays, claudeSays)...)
	}
}

func TestLinesHaveTheSameKeysHoweverTheyWereSaved(t *testing.T) {
	lines := sample(t, "lines.jsonl")
	plain := wantRead(t, "a.jsonl", lines, linesSay...)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)
	must(t, err)
	for _, saved := range []string{
		wide, "\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n\r\n"), strings.ReplaceAll(lines, `", "`, "\",\n\""),
		"[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]",
		strings.NewReplacer("T13:56:00Z", " 15:56", "T13:57:00Z", "T08:57:00-0500", `"2026-05-08T13:58:00Z"`, "1778248680", `"user"`, `"User"`).Replace(lines),
	} {
		for i, m := range wantRead(t, "b.txt", saved, linesSay...) {
			if m.Key != plain[i].Key || m.Thread != plain[i].Thread {
				t.Errorf("line %d is %s in %s, and was %s in %s", i+1, m.Key, m.Thread, plain[i].Key, plain[i].Thread)
			}
		}
	}
}

func TestAKeyDoesNotDependOnHowAccentsAreEncoded(t *testing.T) {
	composed := wantRead(t, "a", sample(t, "lines.jsonl"), linesSay...)
	apart, err := read(t, "a", norm.NFD.String(sample(t, "lines.jsonl")))
	must(t, err)
	if apart[0].Key != composed[0].Key {
		t.Errorf("the keys are %s and %s", apart[0].Key, composed[0].Key)
	}
}

func TestAVeryLongMessageIsKeptInPieces(t *testing.T) {
	text := strings.Repeat("語", maxText/2)
	m, err := read(t, "a", `{"time": "2026-05-08", "role": "user", "text": "`+text+`"}`)
	must(t, err)
	if len(m) != 2 || m[0].Text+m[1].Text != text || !utf8.ValidString(m[0].Text) {
		t.Errorf("%d pieces, which do not make up the text in whole characters", len(m))
	}
}

func TestAFaultIsNamedWithItsPlaceAndCure(t *testing.T) {
	good := sample(t, "lines.jsonl") + "\n"
	export := zipped(t, map[string]string{"conversations.json": sample(t, "claude.json")})
	for content, want := range map[string]string{
		good + `{"time": "2026-05-08", "role": "bot", "text": "x"}` + "\n" + good: `in, line 5: the role "bot" is not known; write "person"`,
		good + `{"time": "01/02/2026", "role": "user", "text": "x"}`:              `in, line 5: the time "01/02/2026" cannot be read; write it like`,
		good + `{"time": 20260508, "role": "user", "text": "x"}`:                  `in, line 5: the time 20260508 cannot be read`,
		good + `{"role": "user", "text": "x"}`:                                    `in, line 5: it has no "time"`,
		good + `{"time": "2026-05-08", "role": "user", "content": "x"}`:           `in, line 5: it has no "text"`,
		good + `{"time": "2026-05-08", "role": "user", "text": 3}`:                `in, line 5: "text" cannot be a JSON number`,
		good + `{"time": "2026-05-08", "role": "user"` + "\n" + good:              `in, line 5: this is not JSON`,
		good + `{"time": "2026-`:                                                  `in, line 5: the file ends in the middle`,
		good + `"hello"`:                                                          `in, line 5: a JSON string stands where an object should`,
		good + "{\"text\":\n\"caf\xe9\"}\n" + good:                                `in, line 6: this is not UTF-8 text; save it as UTF-8`,
		good + `]`: `in, line 5: this is not JSON`,
		"<html>":   `in, line 1: this is not JSON`,
		`[{"chat_messages": []}, {"email": "a"}]`:      `in, line 1, entry 2: this is neither`,
		`[{"chat_messages": [{"sender": "me"}]}]`:      `in, line 1, entry 1: the sender "me" is not known`,
		`[{"mapping": []}]`:                            `in, line 1, entry 1: "mapping" cannot be`,
		`[{"chat_messages": []}`:                       `in, line 1: the file ends in the middle`,
		"[]\n[]":                                       `in, line 2: more follows`,
		export[:len(export)/2]:                         `in is cut short or damaged`,
		strings.Replace(export, "Thanks", "Thonks", 1): `in/conversations.json is cut short or damaged`,
		zipped(t, map[string]string{"photo.png": ""}):  `in holds no conversations.json`,
	} {
		if _, err := read(t, "in", content); !errors.Is(err, ErrUnreadable) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte("a"), len(p))), nil }

func TestAnEntryWithNoEndIsRefused(t *testing.T) {
	err := collector(nil).entries("in", io.MultiReader(strings.NewReader(`{"text": "`), endless{}))
	if err == nil || !strings.Contains(err.Error(), "in, line 1: it is larger than 64 MiB") {
		t.Error(err)
	}
}

func TestAnAgentsFolderGivesItsNotesAndNoKeys(t *testing.T) {
	const key = "sk-0123456789abcdefghijklmn"
	for name, each := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"OpenClaw": {
			map[string]string{
				"openclaw.json": key, "credentials/USER.md": "hunter2", "workspace/TOOLS.md": "hunter2", "workspace/SOUL.md": "# Soul\n\nBe dry.\n\nBe brief.\n",
				"workspace/memory/2026-03-18-trip.md": "Booked with " + key + " today.",
			},
			[]string{"2026-01-01 00:00 note/SOUL.md: # Soul\nBe dry.", "2026-01-01 00:00 note/SOUL.md: Be brief.", "2026-03-18 10:00 note/2026-03-18-trip.md: Booked with [a key, left out] today."},
		},
		"Hermes": {
			map[string]string{".env": "hunter2", "config.yaml": "hunter2", "memories/USER.md": "Is a nurse\r\n§\r\nLikes tea"},
			[]string{"2026-01-01 00:00 note/USER.md: Is a nurse", "2026-01-01 00:00 note/USER.md: Likes tea"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir, saved := t.TempDir(), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
			for name, text := range each.files {
				path := filepath.Join(dir, name)
				must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, saved, saved)))
			}
			_ = os.Symlink(".env", filepath.Join(dir, "MEMORY.md")) // not every system lets a test make one
			_, content, err := Open(dir)
			must(t, err)
			defer content.Close()
			sent, err := io.ReadAll(content)
			must(t, err)
			if bytes.Contains(sent, []byte("hunter2")) {
				t.Error("a file that is not fed was packed")
			}
			for _, m := range wantRead(t, "folder", string(sent), each.want...) {
				if vouched := m.Origin == life.FromPerson; vouched == strings.HasPrefix(m.Name, "2026") {
					t.Errorf("%s has the origin %s", m.Name, m.Origin)
				}
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"chatgpt.json", "claude.json", "lines.jsonl"} {
		f.Add(sample(f, name))
	}
	f.Add(zipped(f, map[string]string{"conversations.json": sample(f, "claude.json"), "memory/2026-01-02.md": "# A\n\nb\n§\nc"}))
	f.Fuzz(func(t *testing.T, content string) {
		var messages []life.Message
		r := collector(&messages)
		for _, err := range []error{
			r.entries("in", strings.NewReader(content)), r.zip("in", strings.NewReader(content), int64(len(content))),
			r.notes("in", "USER.md", time.Time{}, strings.NewReader(content)),
		} {
			if err != nil && (!errors.Is(err, ErrUnreadable) || !strings.HasPrefix(err.Error(), "in")) {
				t.Errorf("an error that does not blame the file: %v", err)
			}
		}
		for _, m := range messages {
			if !m.Fed() || m.Key == "" || m.Text == "" || m.Role == "" || len(m.Text) > maxText || len(m.Name) > maxName || strings.Contains(m.Name, "\n") {
				t.Errorf("a message that must not be stored: %+v", m)
			}
		}
	})
}
