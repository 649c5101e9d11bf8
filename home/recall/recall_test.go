package recall

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"eternego/home/disk"
	"eternego/home/life"
)

var today = time.Date(2027, 1, 13, 12, 0, 0, 0, time.UTC) // a Wednesday

// archive stores lines of "date|speaker|text", each a minute after the one before it on its day. Mel is the persona.
func archive(t testing.TB, lines ...string) *Index {
	t.Helper()
	folder := disk.Folder(t.TempDir())
	record := life.Open(folder.Path("life.db"))
	if err := record.Create(); err != nil {
		t.Fatal(err)
	}
	err := record.Write(func(tx *life.Tx) error {
		for i, line := range lines {
			parts := strings.SplitN(line, "|", 3)
			day, _ := time.Parse(time.DateOnly, parts[0])
			m := life.Message{Thread: "old", Seq: life.Aside, Role: life.Person, Text: parts[2], Time: day.Add(time.Duration(i%600) * time.Minute)}
			if m.Name = parts[1]; m.Name == "Mel" {
				m.Role = life.Assistant
			}
			if _, err := tx.Add(&m); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	index := Open(folder, record)
	t.Cleanup(func() { _, _ = index.Close(), record.Close() })
	return index
}

func texts(t *testing.T, index *Index, query string) (all []string) {
	t.Helper()
	found, err := index.Search(t.Context(), Query{Text: query, Now: today, Chars: 4000, Self: "Mel"})
	if err != nil {
		t.Fatalf("%q: %v", query, err)
	}
	for _, m := range found {
		all = append(all, m.Text)
	}
	return all
}

func sample(t testing.TB) *Index {
	return archive(t,
		"2026-03-02|Ada|I adopted a greyhound",
		"2026-05-08|Mel|I adopted a tortoise",
		"2026-06-01|Mel|What is your favourite dessert?",
		"2026-06-01|Ada|Lemon tart, by a long way, and has been for years.",
		"2026-07-04|Ada|We ate crème brûlée in São Paulo",
		"2026-08-01|Ada|我的猫叫小雪，她喜欢吃鱼",
		"2026-08-02|Ada|来週は東京タワーに行きます",
		"2026-08-03|Ada|ฉันชอบกินมะม่วง",
		"2026-09-10|Ada|I bought two kayaks",
		"2027-01-05|Ada|The boiler broke",
		"2027-01-12|Ada|A quiet one")
}

func TestWhatRecallUnderstands(t *testing.T) {
	index := sample(t)
	for query, want := range map[string]string{
		"What did Ada adopt?":                    "I adopted a greyhound",
		"what did you say about adopting":        "I adopted a tortoise",
		"what did I say about adopting":          "I adopted a greyhound",
		"adopted in March":                       "I adopted a greyhound",
		"adopted on 8 May, 2026":                 "I adopted a tortoise",
		"adopted before April 2026":              "I adopted a greyhound",
		"between 2026-09-01 and 2026-09-30":      "I bought two kayaks",
		"between 20 December and 6 January 2027": "The boiler broke",
		"2026-09-10T12:00:00Z":                   "I bought two kayaks",
		"yesterday":                              "A quiet one",
		"what happened last week":                "The boiler broke",
		"Ada's favourite dessert":                "Lemon tart, by a long way, and has been for years.",
		"CREME BRULEE sao":                       "We ate crème brûlée in São Paulo",
		"猫":                                      "我的猫叫小雪，她喜欢吃鱼",
		"タワー":                                    "来週は東京タワーに行きます",
		"มะม่วง":                                 "ฉันชอบกินมะม่วง",
		"buy a kayak":                            "I bought two kayaks",
		`"boiler" AND NOT (x* OR -y:z) ^`:        "The boiler broke",
	} {
		if got := texts(t, index, query); len(got) == 0 || got[0] != want {
			t.Errorf("%q found %q first, want %q", query, got, want)
		}
	}
	for _, query := range []string{"", "zeppelin", `"`, "***"} {
		if got := texts(t, index, query); len(got) > 0 {
			t.Errorf("%q found %q", query, got)
		}
	}
}

func TestAnOldLineIsFoundAmongManyWithItsWords(t *testing.T) {
	lines := []string{"2020-01-01|Ada|the garden had rain"}
	for i := range 2*maxPostings + 2 {
		lines = append(lines, fmt.Sprintf("2026-01-01|Ada|%s again", []string{"garden", "rain"}[i%2]))
	}
	if got := texts(t, archive(t, lines...), "rain garden"); got[0] != "the garden had rain" {
		t.Errorf("found %q first", got[0])
	}
}

func TestADamagedIndexIsBuiltAnew(t *testing.T) {
	index := sample(t)
	texts(t, index, "boiler")
	if err := index.Close(); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(index.cache.Path(indexFile), []byte(strings.Repeat("junk", 999)), 0o600); err != nil {
		t.Fatal(err)
	}
	again := Open(index.cache, index.life)
	defer again.Close() //nolint:errcheck // it is thrown away
	if got := texts(t, again, "boiler"); len(got) == 0 {
		t.Error("nothing was found")
	}
}

func FuzzAQueryIsNeverSyntax(f *testing.F) {
	for _, seed := range []string{"don't foo-bar", "NEAR(a b)", "since 31 february 2026 to 0 may", "past 999 years", "\x00\xff"} {
		f.Add(seed)
	}
	index := sample(f)
	f.Fuzz(func(t *testing.T, query string) { texts(t, index, query) })
}
