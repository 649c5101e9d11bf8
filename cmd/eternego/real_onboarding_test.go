//go:build real

package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"eternego/home"
	"eternego/home/disk"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona/personatest"
)

// saveWords reads her 24 words, and gives those that she then asks for.
func (b tab) saveWords() string {
	b.Helper()
	words := strings.Fields(b.see(".phrase li", "\n"))
	b.press(".phrase-step .primary")
	for i, label := range strings.Split(b.see(".phrase-asked label", "Word"), "\n") {
		place, _ := strconv.Atoi(strings.TrimPrefix(label, "Word "))
		b.fill(".phrase-asked label:nth-child("+strconv.Itoa(i+1)+") input", strings.ToUpper(words[place-1])+" ")
	}
	b.press(".phrase-step .primary")
	return strings.Join(words, " ")
}

func (b tab) media(kind string) {
	b.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: kind})
	personatest.Must(b.T, err)
}

func TestRealBrowserCreatesAndRestores(t *testing.T) {
	mind := model.New(obliging)
	server, elsewhere := mind.Serve(), mind.Serve()
	defer server.Close()
	defer elsewhere.Close()
	b := newTab(t)
	t.Setenv("OLLAMA_HOST", server.URL)
	first := b.open()
	b.see("h1", "Someone who remembers")
	b.press(`a[href="/onboarding/create"]`)
	b.see(".found", "Found 1 model at "+server.URL)
	b.see("[name=thinking_model]", model.Name)
	b.see(".kinds label:has(:checked)", "Companion")
	b.fill("[name=name]", markup)
	b.fill("[name=thinking_model]", "other\r")
	b.see(".error", `has no model called "other"`)
	b.inspect("create")
	b.fill("[name=thinking_model]", model.Name+"\r")
	b.see("h1", "Her 24 words")

	var posted sync.Map
	personatest.Must(t, chromedp.Listen(b.ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && (sent.Request.Method != "GET" || strings.Contains(sent.Request.URL, "?")) {
			posted.Store(sent.Request.URL, true)
		}
	}))
	b.inspect("words")
	b.media("print")
	if paper := b.see("body", markup+"’s 24 words"); strings.Contains(paper, "I have saved them") || len(strings.Fields(b.see(".phrase li", ""))) != 24 {
		t.Errorf("the page prints as:\n%s", paper)
	}
	b.media("screen")
	b.press(".phrase-step .primary")
	b.gone(".phrase")
	b.do(chromedp.KeyEvent("not\tthese\twords\r"))
	b.see(".phrase-step .error", "That is not word")
	if !evaluate[bool](b, `!dispatchEvent(new Event("beforeunload", {cancelable: true})) && localStorage.length + sessionStorage.length == 0`) {
		t.Error("leaving is not warned of, or something was stored")
	}
	for address := range posted.Range {
		t.Errorf("while her words were shown, the page sent to %s", address)
	}
	b.press(".phrase-step [type=button]")
	phrase := b.saveWords()
	b.see("body[data-live]", "Say hello")
	b.fill("textarea", "FACT Has two hives\r")
	b.see(".message.assistant", "You said: FACT")
	var her api.Persona
	personatest.Must(t, first.Post(t.Context(), client.Hers("", "/sleep"), nil, nil))
	personatest.Must(t, first.Get(t.Context(), client.Hers("", ""), &her))
	entries, err := filepath.Glob(filepath.Join(her.Diary, "*.age"))
	personatest.Must(t, err)

	second := b.open()
	b.press(`a[href="/onboarding/migrate"]`)
	b.see("h1", "Restore from a diary")
	b.fill("[name=phrase]", "the wrong words")
	b.press("#restore .primary")
	b.see(".error", "Choose her diary first")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#folder"), []string{her.Diary}))
	b.see("#chosen", " in "+her.ID)
	b.press("#restore .primary")
	b.see(".error", "is not a recovery word")
	b.press("#mind summary")
	b.fill("[name=url]", elsewhere.URL)
	b.inspect("restore")
	b.fill("[name=phrase]", phrase)
	b.press("#restore .primary")
	b.see("body[data-live] .message.person", "Has two hives")
	b.fill("textarea", "prompt\r")
	b.see(".message.assistant", "What you know about your person")
	if personatest.Must(t, second.Get(t.Context(), client.Hers("", ""), &her)); her.Thinking.URL != elsewhere.URL {
		t.Errorf("her Mind is at %s", her.Thinking.URL)
	}

	b.do(chromedp.Navigate(second.panel+"/onboarding/migrate"), chromedp.SetUploadFiles(chromedp.CSS("#files"), entries))
	b.fill("[name=phrase]", phrase)
	b.press("#restore .primary")
	b.see(".error", "already lives here; tick the box above")
	b.press("[name=replace]")
	b.press("#restore .primary")
	b.see("#back", "Her home as it was is now in")
	personatest.Must(t, mind.Malformed())
}

func TestRealBrowserImports(t *testing.T) {
	server := model.New(obliging).Serve()
	defer server.Close()
	b := newTab(t)
	site := b.open()
	folder, notes, plans := disk.Folder(t.TempDir()).Sub("strategist"), t.TempDir(), t.TempDir()
	for name, text := range map[string]string{
		"SOUL.md": "I think three moves ahead.", "skills/plan/SKILL.md": "Ask what winning means.", "skills/plan/empty.txt": "", ".env": "KEY=1", "sessions/a.db": "x",
		"config.yaml": "name: Mira\nprovider: ollama\nmodel: " + model.Name + "\nfs_reach.read: " + notes + "\nfs_reach.write: " + plans + "\n",
	} {
		personatest.Must(t, folder.Write(name, []byte(text)))
	}
	b.press(`a[href="/onboarding/import"]`)
	b.see("h1", "Import from Ethos")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#folder"), []string{folder.Path()}))
	b.see("#chosen", "5 files in strategist")
	b.fill("[name='thinking.url']", server.URL)
	b.press("#import .primary")
	b.saveWords()
	b.see("#arrived", "were left out: sessions")
	b.press("#reach input")
	b.press("#arrived .primary")
	b.see("body[data-live] h1", "Mira")
	var her api.Persona
	var grants []home.Grant
	personatest.Must(t, site.Get(t.Context(), client.Hers("", ""), &her))
	personatest.Must(t, site.Get(t.Context(), client.Hers("", "/grants"), &grants))
	if skill, _ := os.ReadFile(filepath.Join(her.Home, "meanings", "plan", "SKILL.md")); len(grants) != 1 || grants[0].Kind != home.GrantRead || !strings.Contains(string(skill), "winning") {
		t.Errorf("she has the grants %v and the skill %q", grants, skill)
	}
}
