package python

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"eternego/home"
	"eternego/home/hometest"
	"eternego/home/life"
	"eternego/home/python/pythontest"
	"eternego/home/recall"
)

type files = pythontest.Files

var must = hometest.Must

func want[T any](t *testing.T, what string, got, expected T) {
	t.Helper()
	if !reflect.DeepEqual(got, expected) {
		t.Errorf("%s = %#v, want %#v", what, got, expected)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want one with %q", err, part)
		}
	}
}

func newRoot(t *testing.T) home.Root {
	t.Helper()
	root, err := home.OpenRoot(t.TempDir())
	must(t, err)
	return root
}

func unpack(ctx context.Context, t *testing.T, old files) (*home.Home, []string, error) {
	t.Helper()
	from := fstest.MapFS{}
	for name, text := range old {
		from[name] = &fstest.MapFile{Data: []byte(text)}
	}
	draft, err := newRoot(t).NewDraft()
	must(t, err)
	t.Cleanup(draft.Discard)
	draft.ID = pythontest.ID
	notes, err := Unpack(ctx, from, draft.Home, "A soul.\n")
	return draft.Home, notes, err
}

func converted(t *testing.T, old files) *home.Home {
	t.Helper()
	h, notes, err := unpack(t.Context(), t, old)
	must(t, err)
	want(t, "notes", notes, nil)
	return h
}

// least is a home with only what the Python Eternego requires, and more.
func least(more files) files {
	more["config.json"] = `{"id": "x", "name": "Mira", "thinking": {"name": "llama"}}`
	return more
}

// record returns main as "place role: text"; a place of -1 is outside her context.
func record(t *testing.T, h *home.Home) (lines []string) {
	t.Helper()
	all, err := h.Life.Between(0, math.MaxInt64, 1000)
	must(t, err)
	for _, m := range all {
		if m.Thread == life.Main {
			lines = append(lines, fmt.Sprintf("%d %s: %s%s", m.Seq, m.Role, m.Text, m.Beside))
		}
	}
	return lines
}

func TestOrgansAndChannelsArriveWithTheirKeysInSecrets(t *testing.T) {
	old := pythontest.Home()
	old["config.json.bak"], old[".env"] = `{"api_key": "sk-older-0123456789"}`, "KEY=sk-older-0123456789"
	old["projects/todo.txt"] = "rotate " + pythontest.EarlierToken
	h := converted(t, old)
	config, err := h.Config()
	must(t, err)
	want(t, "settings", fmt.Sprint(config.ID, config.Name, config.Birthday, config.SleepAt, config.IdleTimeout), pythontest.ID+"Míra2026-03-0101:301800")
	want(t, "providers", []string{config.Thinking.Provider, config.Teacher.Provider, config.Mouth.Provider}, []string{"xai", "anthropic", "openai-compatible"})
	channel := config.Channels[0]
	want(t, "channel", fmt.Sprint(channel.Type, " ", channel.Chat, " ", channel.VerifiedAt.UTC()), "telegram 4711 2026-03-02 09:00:00.25 +0000 UTC")
	for ref, key := range map[string]string{
		config.Thinking.APIKey: pythontest.MindKey, config.Teacher.APIKey: pythontest.TeacherKey, channel.Token: pythontest.Token,
		"${secrets:channels/earlier-1/token}": pythontest.EarlierToken,
	} {
		got, err := h.Secrets.Resolve(ref)
		must(t, err)
		want(t, ref, got, key)
	}
	must(t, h.Close())
	readable := pythontest.Read(t, string(h.Files))
	for _, key := range []string{pythontest.MindKey, pythontest.TeacherKey, pythontest.Token, pythontest.EarlierToken, "sk-older"} {
		want(t, "files of her home with "+key, readable.Holding(key), []string{})
	}
}

func TestEveryGenerationOfConfig(t *testing.T) {
	const key = "${secrets:providers/thinking/apiKey}"
	for name, test := range map[string]struct {
		config, slot string
		organ        home.Organ
	}{
		"local alias":  {`"base_model": "qwen", "thinking": {"name": "eternego-1", "provider": null}`, "thinking", home.Organ{Provider: "ollama", Model: "qwen", URL: "http://localhost:11434"}},
		"no base":      {`"thinking": {"name": "qwen", "url": "http://box:1"}`, "thinking", home.Organ{Provider: "ollama", Model: "qwen", URL: "http://box:1"}},
		"stale base":   {`"base_model": "qwen", "thinking": {"name": "gpt", "provider": "openai"}`, "thinking", home.Organ{Provider: "openai", Model: "gpt", URL: "https://api.openai.com"}},
		"unknown":      {`"thinking": {"name": "m", "provider": "Groq", "url": "http://box/v1"}`, "thinking", home.Organ{Provider: "openai-compatible", Model: "m", URL: "http://box/v1"}},
		"pre-release":  {`"model": {"name": "m", "provider": "gemini", "credentials": {"api_key": "k"}}`, "thinking", home.Organ{Provider: "gemini", Model: "m", URL: "https://generativelanguage.googleapis.com", APIKey: key}},
		"vision":       {`"thinking": {"name": "m"}, "vision": {"name": "v", "url": "u"}`, "eye", home.Organ{Provider: "ollama", Model: "v", URL: "u"}},
		"frontier":     {`"thinking": {"name": "m"}, "frontier": {"name": "f", "url": "u"}`, "teacher", home.Organ{Provider: "ollama", Model: "f", URL: "u"}},
		"later counts": {`"thinking": {"name": "m"}, "vision": {"name": "v"}, "eye": {"name": "e", "url": "u"}`, "eye", home.Organ{Provider: "ollama", Model: "e", URL: "u"}},
	} {
		t.Run(name, func(t *testing.T) {
			config, err := converted(t, files{"config.json": `{"name": "Mira", ` + test.config + `}`}).Config()
			must(t, err)
			want(t, test.slot, config.Organs()[test.slot], &test.organ)
		})
	}
}

func TestAnOddConfigIsFitted(t *testing.T) {
	h := converted(t, files{"config.json": "\ufeff" + `{"name": " Mira\n` + strings.Repeat("é", 80) + `", "status": "hibernate", "thinking": {"name": "m"}, "channels": [
		{"type": "web", "name": "x"}, {"type": "discord", "name": 900719925474099312, "credentials": {"token": "a"}}, {"type": "discord", "credentials": {"token": "b"}}]}`})
	config, err := h.Config()
	must(t, err)
	want(t, "name", config.Name, "Mira "+strings.Repeat("é", 59))
	want(t, "channels", config.Channels, []home.Channel{
		{Type: "discord", Token: "${secrets:channels/discord/token}", Chat: "900719925474099312"}, {Type: "discord", Token: "${secrets:channels/discord-2/token}"},
	})
	state, err := h.State()
	must(t, err)
	want(t, "status", state.Status, home.Hibernate)
}

func TestAConfigThatCannotBeUsedIsRefused(t *testing.T) {
	for config, cause := range map[string]string{
		"{\n\"name\": sk-unquoted}": "broken at line 2",
		`{"name": "Mira"}`:          `"thinking" needs`,
		`{"name": 7}`:               "wrong kind of value",
		`{"name": "Mira", "thinking": {"name": "m"}, "channels": [{"type": "../x", "credentials": {"token": "t"}}]}`: `"channels" each need`,
	} {
		_, _, err := unpack(t.Context(), t, files{"config.json": config})
		wantError(t, err, "config.json in her diary", cause)
	}
}

func TestHerFilesArrive(t *testing.T) {
	old := pythontest.Home()
	old["grants.json"], old["LIFE.DB-wal"] = `[{"kind": "write", "target": "/"}]`, "junk"
	h := converted(t, old)
	must(t, h.Close())
	got := pythontest.Read(t, string(h.Files))
	expected := files{
		"soul.md":   "A soul.\n",
		"person.md": "- Repairs accordions\n- Lives above a bakery\n",
		"notes.md":  "The bellows are half done.\n\nThe glue pot takes an hour to warm.\n",
		"meanings/7f3a.md": "# Quoting a repair\n\n" + old["meanings/7f3a.md"] +
			"\nYour tools have changed since this was written: use write_file for filesystem.write.\n",
		"config.json": got["config.json"], home.LifeFile: got[home.LifeFile],
	}
	for name, text := range old {
		if folder, _, _ := strings.Cut(name, "/"); strings.Contains(" history lessons media training ", " "+folder+" ") || name == "meanings/closing_shop.md" {
			expected[name] = strings.ReplaceAll(text, pythontest.MindKey, "[secret]")
		}
	}
	for name := range got {
		want(t, name, got[name], expected[name])
	}
	want(t, "files", len(got), len(expected))
}

func TestEachInstructionGetsItsIntention(t *testing.T) {
	h := converted(t, least(files{
		"meanings/learned.json": `{"early": "early", "Packing": "both", "Posting": "both", "Headed": "headed"}`,
		"meanings/early.md":     "# From its heading\nSteps.", "meanings/both.md": "Wrap it.", "meanings/both-2.md": "# Another\nSteps.",
		"meanings/headed.md": "# Headed\nSteps.", "meanings/by_hand.md": "Steps.", "meanings/1c.md": "Steps.", "lessons/1c.md": "# From its lesson\n",
	}))
	want(t, "meanings", pythontest.Read(t, h.Files.Path("meanings")), files{
		"early.md": "# From its heading\nSteps.", "both.md": "# Packing\n\nWrap it.", "both-2.md": "# Another\nSteps.", "both-3.md": "# Posting\n\nWrap it.",
		"headed.md": "# Headed\nSteps.", "by_hand.md": "# by hand\n\nSteps.", "1c.md": "# From its lesson\n\nSteps.",
	})
}

func TestHerCalendarArrives(t *testing.T) {
	entries, err := converted(t, pythontest.Home()).Life.Calendar()
	must(t, err)
	var got []string
	for _, e := range entries {
		got = append(got, fmt.Sprintf("%s|%s|%s|%s|%s|%t", e.Kind, e.Text, e.Due.Format(time.DateTime), e.Recurrence, e.Created.Format(time.DateTime), e.Done))
	}
	want(t, "calendar", got, []string{
		"reminder|Collect the leather.|2026-04-01 12:00:00||2026-03-30 08:00:00|true",
		"schedule|Oil the lathe.|2026-04-06 08:15:00|weekly|2026-04-01 09:00:00|false",
	})
}

func TestHerTalkArrivesOnceAndOnlyTheLivePartIsUnread(t *testing.T) {
	h := converted(t, pythontest.Home())
	want(t, "record", record(t, h), []string{
		"-1 person: The tuner in Trieste wants:\n- wax\n[a] spare valves", "-1 assistant: Ordered with the key [secret].",
		"-1 person: Thanks.", "-1 assistant: Any time.",
		"1 person: Is this reed cracked?\n[file: ../home/media/reed.png]", "2 assistant: Only rusty.", "3 person: Thanks.",
	})
	live, err := h.Life.Context(life.Main, 0)
	must(t, err)
	want(t, "time", live[0].Time.UTC(), time.Date(2026, 4, 3, 8, 0, 0, 0, time.UTC))
	consolidated, err := h.Life.Consolidated()
	must(t, err)
	want(t, "consolidated up to", consolidated, live[0].ID-1)
	owed, err := h.Life.Owed()
	must(t, err)
	want(t, "owed", owed, nil)
	for query, text := range map[string]string{"Trieste": "The tuner", "verdigris": "media/reed.png", "leather": "Collect", "lathe": "due 2026-04-06", "bakery": "Lives above"} {
		found, err := h.Recall.Search(t.Context(), recall.Query{Text: query, Now: time.Now(), Chars: 1000})
		if must(t, err); len(found) == 0 || !strings.Contains(found[0].Text, text) {
			t.Errorf("recall of %q = %v, want %q first", query, found, text)
		}
	}
}

func TestTranscriptsAndMemoryAreMerged(t *testing.T) {
	const (
		history = "[2026-04-01T10:00:00+00:00] person: Hello\n[2026-04-01T10:00:01+00:00] persona: Hi"
		today   = `{"role": "person", "content": "Hello", "time": "2026-04-01T10:00:00Z"}` + "\n" + `{"role": "persona", "content": "Hi", "time": "2026-04-01T10:00:01Z"}`
		hello   = `{"content": "Hello", "channel": {"type": "web"}, "prompt": {"role": "user"}}`
		hi      = `{"content": "Hi", "prompt": {"role": "assistant"}}`
		due     = `{"content": "due for:\nTea", "prompt": {"role": "user"}}`
		past    = "history/conversation-2026-04-02.md"
	)
	live := func(messages ...string) string { return `[{"messages": [` + strings.Join(messages, ",") + `]}]` }
	asLive, asPast := []string{"1 person: Hello", "2 assistant: Hi"}, []string{"-1 person: Hello", "-1 assistant: Hi"}
	for name, test := range map[string]struct {
		old    files
		record []string
	}{
		"nothing said":         {files{"memory.json": "[]"}, nil},
		"an interrupted sleep": {files{past: history, "conversation.jsonl": today, "memory.json": live()}, asPast},
		"a failed night":       {files{past: history, "memory.json": live(hello, hi)}, asLive},
		"no memory":            {files{"conversation.jsonl": today}, asLive},
		"no transcript":        {files{"memory.json": live(hello, hi)}, asLive},
		"only in memory":       {files{"conversation.jsonl": today, "memory.json": live(hello, due, hi)}, []string{"1 person: Hello", "2 system: due for:\nTea", "3 assistant: Hi"}},
		"before all else":      {files{"conversation.jsonl": today, "memory.json": live(due, hello, hi)}, []string{"1 system: due for:\nTea", "2 person: Hello", "3 assistant: Hi"}},
		"said twice at once":   {files{past: "[10:00] person: Yes\r\n[10:00] person: Yes\r\n"}, []string{"-1 person: Yes", "-1 person: Yes"}},
		"the same every day": {
			files{past: strings.ReplaceAll(history, "04-01", "03-31"), "conversation.jsonl": today, "memory.json": live(hello, hi)}, append(asPast, asLive...),
		},
	} {
		t.Run(name, func(t *testing.T) { want(t, "record", record(t, converted(t, least(test.old))), test.record) })
	}
}

func TestADiaryIsTakenWithoutWhatIsBrokenInIt(t *testing.T) {
	old := pythontest.Home()
	old["memory.json"], old["destiny/someday.md"] = old["memory.json"][:40], "Learn the bandoneon."
	old["conversation.jsonl"] += `{"role": "per`
	h, notes, err := unpack(t.Context(), t, old)
	must(t, err)
	want(t, "notes", notes, []string{
		"memory.json in her diary is broken at line 1, and was left out",
		"destiny/someday.md names no time, so it is kept as a file and is not in her calendar",
		"1 of the lines of conversation.jsonl could not be read",
	})
	want(t, "the start of today", record(t, h)[2], "1 person: Thanks.")
	kept, err := h.Files.ReadText("destiny/someday.md")
	must(t, err)
	want(t, "the entry with no time", kept, old["destiny/someday.md"])
}

func TestUnpackingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := unpack(ctx, t, pythontest.Home()); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, want the context's", err)
	}
}
