package diary

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/home"
	"eternego/home/disk"
	"eternego/home/hometest"
)

const words Phrase = "legal winner thank year wave sausage worth useful legal winner thank year wave sausage worth useful legal winner thank year wave sausage worth title"

var ok = hometest.Must

func refused(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("the error is %v, want one with %q", err, says)
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return data
}

// newHome returns a home with 200 kB of media, which is enough for nights to build on a full entry.
func newHome(t *testing.T) (*home.Home, disk.Folder) {
	t.Helper()
	root, err := home.OpenRoot(t.TempDir())
	ok(t, err)
	h, config := root.Home("ada"), home.DefaultConfig()
	config.ID, config.Name, config.Thinking = "ada", "Ada", home.Organ{Provider: "ollama", Model: "m"}
	ok(t, errors.Join(h.Furnish(), h.Life.Create(), h.SaveConfig(config), Lock(h, words), h.Files.Write("media/photo", noise(200_000))))
	t.Cleanup(func() { ok(t, h.Close()) })
	return h, root.Diary("ada")
}

func write(t *testing.T, h *home.Home, person string) Entry {
	t.Helper()
	ok(t, h.Files.Write("person.md", []byte(person)))
	entry, err := Write(t.Context(), h, false)
	ok(t, err)
	return entry
}

func unpack(t *testing.T, path, day string) (disk.Folder, error) {
	t.Helper()
	night, err := Choose(t.Context(), path, day, words)
	into := disk.Folder(t.TempDir())
	if err == nil {
		err = night.Unpack(t.Context(), into)
	}
	return into, err
}

func person(t *testing.T, path, day string) string {
	t.Helper()
	into, err := unpack(t, path, day)
	ok(t, err)
	text, err := into.ReadText("home/person.md")
	ok(t, err)
	return text
}

func TestThePhraseAsPeopleKeepIt(t *testing.T) {
	list := strings.Fields(string(words))
	var numbered, short, columns string
	for i, word := range list {
		numbered += fmt.Sprintf("%d. %s\r\n", i+1, word)
		short += word[:4] + ", "
		at := i%3*8 + i/3
		columns += fmt.Sprintf("%d) %s\t", at+1, list[at])
	}
	for _, typed := range []string{
		"\uFEFF " + strings.ToUpper(string(words)) + "\n\n", numbered, short, columns,
		"Ada's recovery phrase\n" + numbered, "Words: " + short, "Keep it safe\n\n" + columns + "\n\nMade on Monday", `{"name":"Ada","recovery_phrase":"` + string(words) + `"}`,
	} {
		if got, err := ParsePhrase(typed); got != words {
			t.Errorf("%q gave %q, %v", typed, got, err)
		}
	}
	_, err := ParsePhrase("Her words:\n" + strings.Replace(string(words), "sausage", "sosage", 1))
	refused(t, err, `word 6, "sosage", is not a recovery word; the nearest is "sausage"`)
	_, err = ParsePhrase(strings.Join(list[1:], " "))
	refused(t, err, "this has 23")
	_, err = ParsePhrase(string(words) + "\n" + strings.Repeat("zoo ", 24))
	refused(t, err, "more than one")
}

func FuzzParsePhrase(f *testing.F) {
	f.Add(string(words))
	f.Fuzz(func(t *testing.T, typed string) {
		if phrase, err := ParsePhrase(typed); err == nil {
			if again, _ := ParsePhrase(string(phrase)); again != phrase {
				t.Errorf("%q reads as %q, and that as %q", typed, phrase, again)
			}
		}
	})
}

func TestNightsHoldOnlyWhatChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, folder := newHome(t)
		ok(t, h.Files.Write("wishes.md", []byte("soon gone")))
		full := write(t, h, "first")
		time.Sleep(48 * time.Hour)
		ok(t, h.Files.Remove("wishes.md"))
		second := write(t, h, "second")
		time.Sleep(48 * time.Hour)
		third := write(t, h, "third")
		if !full.Full || second.Full || third.Size > full.Size/10 {
			t.Errorf("the entries are %+v, %+v, %+v", full, second, third)
		}
		if same := write(t, h, "third"); same != (Entry{}) {
			t.Errorf("a night with no change wrote %+v", same)
		}
		if byDay, byFile := person(t, string(folder), "2000-01-04"), person(t, folder.Path(full.File), ""); byDay != "second" || byFile != "first" {
			t.Errorf("chosen by day: %q; by file: %q", byDay, byFile)
		}
		ok(t, h.Files.Write("media/film", noise(150_000)))
		if grown := write(t, h, "third"); !grown.Full {
			t.Error("changes outgrew half of the full entry, and no new one was written")
		} else {
			ok(t, folder.Remove(grown.File))
		}

		// Names mean nothing to a restore.
		ok(t, errors.Join(folder.Move(full.File, "z"), folder.Move(second.File, "y"), folder.Move(third.File, "a (1)")))
		into, err := unpack(t, string(folder), "")
		ok(t, err)
		photo, _ := into.Read("home/media/photo")
		original, _ := h.Files.Read("media/photo")
		if _, err := into.Read("home/wishes.md"); !bytes.Equal(photo, original) || !errors.Is(err, fs.ErrNotExist) || person(t, string(folder), "") != "third" {
			t.Errorf("the photo is whole: %v; a deleted file gives %v", bytes.Equal(photo, original), err)
		}
		ok(t, folder.Remove("z"))
		_, err = unpack(t, string(folder), "")
		refused(t, err, "needs the full entry")
		if next := write(t, h, "third"); !next.Full {
			t.Error("her full entry is gone, and no new one was written")
		}
	})
}

func TestRetentionKeepsEveryKeptNightWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, folder := newHome(t)
		second := disk.Folder(t.TempDir())
		ok(t, h.ChangeConfig(func(c *home.Config) error { return c.Set("diary_copy", string(second)) }))
		ok(t, folder.Write("notes.txt", []byte("the person's own")))
		for night := range 100 {
			write(t, h, fmt.Sprint(night))
			time.Sleep(24 * time.Hour)
		}
		for _, place := range []disk.Folder{folder, second.Sub("ada")} {
			entries, err := List(place)
			ok(t, err)
			verdicts, err := Verify(t.Context(), string(place), words)
			ok(t, err)
			fulls := len(slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !e.Full }))
			if len(entries) != 16 || fulls != 3 || slices.ContainsFunc(verdicts, func(v Verdict) bool { return !v.OK }) || person(t, string(place), "") != "99" {
				t.Errorf("%d entries are kept, %d of them full: %+v", len(entries), fulls, verdicts)
			}
		}
		if _, err := folder.Read("notes.txt"); err != nil {
			t.Error("a file that is no entry was pruned")
		}
	})
}

func TestADamagedEntryIsRefusedAndNeverPassedOver(t *testing.T) {
	h, folder := newHome(t)
	write(t, h, "older")
	ok(t, h.Files.Write("media/film", noise(200_000)))
	newest := write(t, h, "newer").File
	whole, _ := folder.Read(newest)
	flipped := func(at int) []byte {
		data := slices.Clone(whole)
		data[at] ^= 1
		return data
	}
	for _, data := range [][]byte{whole[:len(whole)-1], whole[:len(whole)/2], whole[:100], nil, flipped(len(whole) / 2), flipped(len(whole) - 1), append(slices.Clone(whole), 0)} {
		ok(t, folder.Write(newest, data))
		_, err := unpack(t, string(folder), "")
		refused(t, err, newest+" is cut short or altered")
	}
	other, err := newPhrase()
	ok(t, err)
	_, err = Choose(t.Context(), string(folder), "", other)
	refused(t, err, "these words do not open this diary; give the recovery phrase")
	_, err = Choose(t.Context(), string(folder), "", Phrase(strings.Replace(string(words), "legal", "zoo", 1)))
	refused(t, err, "one is mistyped or out of order")
	_, err = unpack(t, h.Files.Path("person.md"), "")
	refused(t, err, "there is no diary entry there")
}

// Anyone who has the recipient can make an entry that her words open.
func TestAForgedEntryReachesNothingOutside(t *testing.T) {
	identity, err := words.Identity()
	ok(t, err)
	source := disk.Folder(t.TempDir())
	ok(t, source.Write("x", []byte("x")))
	for says, forged := range map[string]struct {
		header Header
		name   string
	}{
		`"home/../../x"`:   {Header{ID: "ada"}, "home/../../x"},
		`"/x"`:             {Header{ID: "ada"}, "/x"},
		`"diary.pub"`:      {Header{ID: "ada"}, "diary.pub"},
		"names no persona": {Header{ID: "../ada"}, "home/x"},
		"newer eternego":   {Header{ID: "ada", Format: format + 1}, "home/x"},
	} {
		ok(t, source.Fill("forged.age", func(out *os.File) error {
			return seal(t.Context(), out, forged.header, []file{{name: forged.name, folder: source, path: "x"}}, manifest{}, identity.Recipient())
		}))
		into, err := unpack(t, source.Path("forged.age"), "")
		refused(t, err, says)
		if left, _ := into.List("."); len(left) > 0 {
			t.Errorf("%s left %v", says, left)
		}
	}
}

func TestStockToolsOpenAnEntry(t *testing.T) {
	if _, err := exec.LookPath("zstd"); err != nil || filepath.Separator != '/' {
		t.Skip("zstd and sh are needed")
	}
	h, folder := newHome(t)
	entry := write(t, h, "read by stock tools")
	identity, err := words.Identity()
	ok(t, err)
	into := disk.Folder(t.TempDir())
	ok(t, into.Write("key.txt", []byte(identity.String()+"\n")))
	out, err := exec.Command("sh", "-c", `go tool age -d -i "$1/key.txt" "$2" | zstd -d | tar -x -C "$1"`, "sh", string(into), folder.Path(entry.File)).CombinedOutput()
	if text, _ := into.ReadText("home/person.md"); err != nil || text != "read by stock tools" {
		t.Errorf("got %q, %v:\n%s", text, err, out)
	}
}

func TestWhatADiaryLacksIsNamed(t *testing.T) {
	h, _ := newHome(t)
	if os.Symlink(t.TempDir(), h.Files.Path("photos")) != nil {
		t.Skip("links cannot be made here")
	}
	if entry := write(t, h, "x"); entry.File == "" || !strings.Contains(entry.Warning, "photos") {
		t.Errorf("the entry is %+v", entry)
	}
}

func TestAnEntryFromAWrongClockMisdatesNoOther(t *testing.T) {
	h, folder := newHome(t)
	first := write(t, h, "first")
	ok(t, folder.Move(first.File, "2999"+first.File[4:]))
	write(t, h, "second")
	if newest, today := person(t, string(folder), ""), person(t, string(folder), time.Now().Add(time.Hour).Format(time.DateOnly)); newest != "second" || today != "second" {
		t.Errorf("the newest holds %q, and today's %q", newest, today)
	}
}
