package persona_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"eternego/home"
	"eternego/persona"
	"eternego/persona/personatest"
)

// Each folder in testdata is a root as a release wrote it, with its phrase. None is ever changed or removed.
func TestEveryFormatEverWrittenOpensWhole(t *testing.T) {
	roots, _ := filepath.Glob("testdata/format-*")
	if len(roots) == 0 {
		t.Fatal("no frozen root was found")
	}
	for i, frozen := range roots {
		t.Run(filepath.Base(frozen)+"/home", func(t *testing.T) {
			w := personatest.Empty(t, diligent, func(o *persona.Options) { must(t, os.CopyFS(string(o.Root.Folder), os.DirFS(frozen))) })
			p, err := w.Roster.Find("Ada")
			must(t, err)
			want(t, "status", p.Status().Status, home.Hibernate)
			must(t, p.SetStatus(home.Active))
			if wantFrozenAda(w, p, i+1); i < len(roots)-1 {
				wantUpgradeCopyToExpire(w)
			}
		})
		t.Run(filepath.Base(frozen)+"/diary", func(t *testing.T) {
			phrase, err := os.ReadFile(filepath.Join(frozen, "phrase.txt"))
			must(t, err)
			folders, _ := filepath.Glob(filepath.Join(frozen, "diary", "*"))
			w := personatest.Empty(t, diligent)
			restored, err := w.Roster.Restore(t.Context(), persona.Return{Path: folders[0], Phrase: string(phrase)})
			must(t, err)
			wantFrozenAda(w, restored.Persona, i+1)
		})
	}
}

func wantUpgradeCopyToExpire(w *personatest.World) {
	copies, _ := filepath.Glob(w.Home.Files.Path("life.db.before-*"))
	if len(copies) != 1 {
		w.T.Fatalf("a night after the upgrade, the copies are %v", copies)
	}
	must(w.T, os.Chtimes(copies[0], time.Time{}, time.Now().AddDate(0, 0, -15)))
	w.Night()
	want(w.T, "the copy is there after two weeks", exists(copies[0]), false)
}

func wantFrozenAda(w *personatest.World, p *persona.Persona, format int) {
	t := w.T
	if w.Become(p); format >= 2 {
		entries, err := w.Home.Life.ToCome(1)
		must(t, err)
		want(t, "her reminder", entries[0].Text, "Feed the bees")
	}
	want(t, "her words", w.Said(), []string{"Noted.", "Done.", "Noted.", "Good morning."})
	want(t, "her media", w.File("media/hum.txt"), strings.Repeat("hum ", 20000))
	grants, err := w.Grants()
	must(t, err)
	want(t, "her grants", grants, []home.Grant{{Kind: "host", Target: "example.org"}})
	key, err := w.Home.Secrets.Resolve(w.Status().Config.Thinking.APIKey)
	must(t, err)
	want(t, "her key", key, "not-a-real-key")
	found, err := w.Recall(t.Context(), "boat", 4000)
	must(t, err)
	want(t, "what she recalls", found[0].Text, "Has a boat")
	want(t, "the night's warning", w.Night(), "")
	w.Say("hello")
	wantIn(t, w.LastRequest().Text(), "- Keeps bees\n- Has a boat", "- Never book anything before ten", "- Checking a hive", "] good morning")
}
