//go:build real

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"eternego/home"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/persona/personatest"
)

func (v visitor) herHome() *home.Home { return v.root.Home(v.her.ID) }

// pickFiles gives a file input files with these names and contents.
func (v visitor) pickFiles(selector string, namesAndContents ...string) {
	v.Helper()
	var paths []string
	for i := 0; i < len(namesAndContents); i += 2 {
		paths = append(paths, filepath.Join(v.TempDir(), namesAndContents[i]))
		personatest.Must(v.T, os.WriteFile(paths[i/2], []byte(namesAndContents[i+1]), 0o600))
	}
	v.reach(selector)
	v.do(chromedp.SetUploadFiles(chromedp.CSS(selector), paths))
}

// glance is inspect for a state that differs little from one that is inspected. It runs only for someone who looks at screenshots.
func (v visitor) glance(name string) {
	if v.Helper(); os.Getenv("ETERNEGO_SCREENSHOTS") != "" {
		v.inspect(name)
	}
}

func sunset(hue uint8) string {
	picture := image.NewRGBA(image.Rect(0, 0, 480, 320))
	for i := range 480 * 320 {
		x, y := i%480, i/480
		shade := color.RGBA{uint8(90 + y/2), uint8(70 + y/3), hue, 255}
		if y > 220 {
			shade = color.RGBA{20, uint8(y / 4), hue / 2, 255}
		} else if (x-300)*(x-300)+(y-200)*(y-200) < 2500 {
			shade = color.RGBA{255, 230, 170, 255}
		}
		picture.Set(x, y, shade)
	}
	var out bytes.Buffer
	_ = png.Encode(&out, picture) // a buffer takes all
	return out.String()
}

func TestRealMemoryIsReadEditedUndoneAndForgotten(t *testing.T) {
	v := visitAda(t)
	for _, tab := range []string{"nights", "history", "workspace", "media"} {
		v.visit("memory/" + tab)
		v.see(".nothing", "here")
		v.glance("memory-empty-" + tab)
	}
	v.visit("memory")
	v.see("#file-person", "will gather here")
	v.glance("memory-empty-files")
	for _, fact := range []string{"Lives in Porto, near the river", "Sees Dr. Okafor on Fridays " + markup, "Keeps two hives of bees"} {
		v.say("FACT " + fact)
	}
	v.post("/sleep", nil, nil)
	v.say("and the day after")

	v.visit("memory")
	v.see("#file-person .prose", "Okafor on Fridays <img")
	v.press("#edit-wishes summary")
	v.do(chromedp.KeyEvent("To sail to the Azores"))
	v.press("#edit-person summary")
	evaluate[int](v.tab, `document.activeElement.setSelectionRange(1e6, 1e6), 0`)
	v.do(chromedp.KeyEvent("\r- Has a sister, Inês"))
	v.say("FACT Is learning the cello")
	v.post("/sleep", nil, nil)
	v.press("#edit-person .primary")
	v.see("#outcome", "both are kept")
	v.see("#file-person .prose", "Has a sister, Inês\nIs learning the cello")
	v.see("#edit-wishes textarea", "To sail to the Azores")
	v.inspect("memory-files")
	v.press("#edit-wishes [data-cancel]")
	v.gone("#edit-wishes textarea")
	v.press("#edit-person a")
	v.see(".version", "Okafor")
	v.glance("memory-versions")
	v.press(".version button")
	v.see("#outcome", "It is back")
	if text, _ := v.herHome().Files.ReadText("person.md"); strings.Contains(text, "Inês") || !strings.Contains(text, "cello") {
		t.Errorf("the version that came back is %q", text)
	}

	v.visit("memory/nights")
	v.see("#change-2 blockquote", markup)
	v.press("#change-3 button")
	v.see("#change-3 .tag", "undone")
	v.see("#change-5 del", "two hives")
	v.inspect("memory-nights")
	v.press("#change-2 blockquote a")
	v.see(".message.wanted", markup)

	personatest.Must(t, v.herHome().Files.Write("history/2026-05-08.md", []byte("# 2026-05-08\n\nWe planned the summer: the ferry on 3 July, and who feeds the cat. They sounded tired, and I said so. "+markup)))
	v.visit("memory/history")
	v.see(".digest", "Friday, 8 May 2026")
	v.inspect("memory-history")
	v.say("and one thing more")
	v.press(".digest > a")
	v.see(".message.wanted", "")
	v.see(".message.wanted + .message", "and one thing more")

	personatest.Must(t, v.herHome().Workspace.Write("questions for Okafor.txt", nil))
	v.visit("memory/forget")
	v.fill("[name=words]", "ok\r")
	v.see("#forget .error", "three")
	v.fill("[name=words]", "OKAFOR\r")
	v.see("#matches", "What she knows about you")
	v.see("#matches", "Okafor on Fridays <img")
	v.see("#elsewhere a", "questions for Okafor.txt")
	v.inspect("memory-forget")
	v.press("#forget-confirm button")
	v.see("#traces h2", "Forgotten, in")
	v.glance("memory-forgotten")
	v.press("[data-write-diary]")
	v.see("#outcome", "A new entry")
	v.fill("[name=words]", "okafor\r")
	v.see("#traces h2", "Nothing that she remembers")
}

func TestRealMemoryShowsHerWorkspaceAndMedia(t *testing.T) {
	v := visitAda(t)
	h := v.herHome()
	for name, content := range map[string]string{
		"Trip to the Azores/plan.md": "# Nine days\n\n- **Ferry** to Pico on the 3rd\n- Whales, if the sea allows\n\n" + markup, "Trip to the Azores/pico.png": sunset(150),
		"Recipes/caldo verde.txt": "Potatoes, kale", "budget 2027.csv": "month,rent\nJanuary,840", markup + ".txt": markup, "archive.zip": "PK\x03\x04\x00\x00",
	} {
		personatest.Must(t, h.Workspace.Write(name, []byte(content)))
	}
	personatest.Must(t, os.Symlink(t.TempDir(), h.Workspace.Path("shortcut")))
	v.visit("memory/workspace")
	v.pickFiles("#upload", "budget 2027.csv", "mine", "letter.txt", "Dear Ada")
	v.see(".entries", "budget 2027 (2).csv")
	v.see(".entries", markup)
	v.inspect("memory-workspace")
	huge := filepath.Join(t.TempDir(), "film.mov")
	personatest.Must(t, os.WriteFile(huge, nil, 0o600))
	personatest.Must(t, os.Truncate(huge, home.MaxMedia+1))
	v.do(chromedp.SetUploadFiles(chromedp.CSS("#upload"), []string{huge}))
	v.see("#outcome", "“film.mov” was not added: a file may hold 200 MiB")
	v.press(`[data-delete*="onerror"]`)
	v.gone(`[data-delete*="onerror"]`)
	v.press(`.entries a[href*="Azores"]`)
	v.press(`.entries a[href*="plan.md"]`)
	v.see(".preview strong", "Ferry")
	v.glance("memory-preview")
	v.press("[data-delete]")
	v.press(`.entries a[href*="pico.png"]`)
	v.see(".preview img", "")
	if _, err := os.Stat(h.Workspace.Path("Trip to the Azores/plan.md")); err == nil || !evaluate[bool](v.tab, `document.querySelector(".preview img").decode().then(() => true)`) {
		t.Error("the plan was not deleted, or the picture is not shown")
	}

	le := binary.LittleEndian
	wav := le.AppendUint32([]byte("RIFF"), 36+16000)
	wav = le.AppendUint32(append(wav, "WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data"...), 16000)
	for name, content := range map[string]string{"pier.png": sunset(120), "the bay at dusk.png": sunset(200), "voice.wav": string(wav) + strings.Repeat("\x80", 16000), "lease.pdf": "%PDF-1.4"} {
		_, _, err := h.KeepMedia(name, strings.NewReader(content))
		personatest.Must(t, err)
	}
	v.visit("memory/media")
	v.see(".gallery", "the bay at dusk.png")
	if seconds := evaluate[int](v.tab, `new Promise((ok) => { const a = document.querySelector("audio"); a.onloadedmetadata = a.onerror = () => ok(a.duration || 0); a.load() })`); seconds != 2 {
		t.Errorf("the voice note plays for %d seconds", seconds)
	}
	v.inspect("memory-media")
	v.press(`[data-delete*="lease"]`)
	v.gone(`[data-delete*="lease"]`)
}

func TestRealMemoryRunsNoScriptFromHerFiles(t *testing.T) {
	v := visitAda(t)
	const script = `<script>localStorage.setItem("ran", location.href)</script>`
	var both bytes.Buffer
	personatest.Must(t, gif.Encode(&both, image.NewGray(image.Rect(0, 0, 9, 9)), nil))
	files := map[string]string{
		"page.html":   "<!doctype html><p>Hello</p>" + script,
		"drawing.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90" onload="localStorage.setItem('ran', 'onload')"><circle cx="45" cy="45" r="40"/>` + script + "</svg>",
		"data.xml":    `<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><body>` + script + "</body></html>",
		"paper.pdf":   "%PDF-1.4\n1 0 obj<</Type/Catalog/OpenAction<</S/JavaScript/JS(app.alert(1))>>>>endobj\ntrailer<</Root 1 0 R>>\n" + script,
		"notes.md":    script + "\n\n[click](javascript:alert(1))",
		"both.html":   both.String() + script, // a picture by its bytes, and a page by its name
	}
	downloads := t.TempDir()
	_, err := chromedp.Call(v.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads})
	personatest.Must(t, err)
	arrives := func(name, content string) {
		t.Helper()
		for range 1200 {
			found, _ := filepath.Glob(filepath.Join(downloads, "*"))
			for _, path := range found {
				if data, _ := os.ReadFile(path); string(data) == content && !strings.HasSuffix(path, ".crdownload") && !strings.HasPrefix(filepath.Base(path), ".") {
					personatest.Must(t, os.Rename(path, filepath.Join(filepath.Dir(downloads), name)))
					return
				}
			}
			time.Sleep(50 * time.Millisecond)
		}
		t.Fatalf("%s was not downloaded", name)
	}
	for name, content := range files {
		personatest.Must(t, v.herHome().Workspace.Write(name, []byte(content)))
		kept, _, err := v.herHome().KeepMedia(name, strings.NewReader(content))
		personatest.Must(t, err)
		for i, address := range []string{api.WorkspaceURL(v.her.ID, name), api.MediaURL(v.her.ID, kept)} {
			v.visit([]string{"memory/workspace?path=" + name, "memory/media"}[i])
			if i == 0 {
				v.see(".preview", "")
				v.press("a[download]")
				arrives(name, content)
			}
			evaluate[int](v.tab, "location.assign(%q), 0", address)
			if name == "both.html" {
				v.see("body > img", "")
			} else {
				arrives(name, content)
			}
		}
	}
	// Opened from the disk the script does run, in an origin that is not the panel's.
	v.do(chromedp.Navigate("file://" + filepath.Join(filepath.Dir(downloads), "page.html")))
	if ran := evaluate[string](v.tab, `localStorage.ran ?? ""`); !strings.HasPrefix(ran, "file:") {
		t.Errorf("the script left %q where it may run, so this test shows nothing", ran)
	}
	v.visit("memory/workspace?path=drawing.svg")
	if ran := evaluate[string](v.tab, `document.querySelector(".drawing").decode().then(() => localStorage.ran ?? "")`); ran != "" {
		t.Errorf("script ran in the panel's origin, from %s", ran)
	}
}

func TestRealMemoryIsFed(t *testing.T) {
	v := visitAda(t)
	embedder := new(model.Embedder)
	embedder.Load("small", model.Weights{Dimensions: 384})
	server := embedder.Serve()
	defer server.Close()
	v.post("/update", map[string]any{"embedding": api.Model{Model: "small", URL: server.URL}}, nil)
	var export strings.Builder
	for i, text := range []string{"Good morning", "FACT Has a cat called Müsli", "Good night"} {
		fmt.Fprintf(&export, `{"time": "2026-05-08T13:5%d:00Z", "role": "person", "text": %q}`+"\n", i, text)
	}
	v.visit("memory/feed")
	v.glance("memory-feed")
	v.pickFiles("[name=history]", markup+".txt", "not an export")
	v.press("#feed-upload button")
	v.see("#feed-upload .error", "&amp;.txt, line 1") // what Windows takes in no name is gone, and the rest is text
	v.pickFiles("[name=history]", "export.jsonl", export.String())
	v.press("#feed-upload button")
	v.see("#feed-cost", "3 of them new")
	v.see("#feed-cost", "about 1 call")
	v.inspect("memory-feed-cost")
	v.press("[data-archive-only]")
	v.see("#feed-outcome", "in her archive")
	if heard := v.mind.Heard(); len(heard) > 0 {
		t.Errorf("archiving made %d calls to her Mind", len(heard))
	}

	held := make(chan struct{})
	defer close(held)
	v.mind.Follow(func(h model.Heard) model.Answer {
		<-held
		return obliging(h)
	})
	v.pickFiles("[name=history]", "export.jsonl", export.String())
	v.press("#feed-upload button")
	v.see("#feed-cost", "none of them new")
	v.do(chromedp.Reload())
	v.press("#feed-offer .primary")
	v.see("#feed-stage", "She is reading: 0 of 3 messages")
	v.glance("memory-feed-work")
	v.press("[data-stop-feed]")
	v.see("#feed-cost", "Stopped")
	v.mind.Follow(obliging)
	v.press("#feed-offer .primary")
	v.see("#feed-outcome", "She has read 3 messages")
	v.press("[data-embed]")
	v.see("#outcome", "by meaning")
	v.visit("memory/nights")
	v.see(".change ins", "Müsli")
}
