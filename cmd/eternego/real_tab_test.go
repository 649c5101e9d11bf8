//go:build real

package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"eternego/cycle"
	"eternego/home"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/panel/pages"
	"eternego/persona/personatest"
)

// tab is a browser on the panel. An error in its console, or a request to any host but its daemon, fails the test.
type tab struct {
	*testing.T
	ctx   context.Context
	hosts *sync.Map // of its daemons
}

func newTab(t *testing.T, more ...chromedp.ExecAllocatorOption) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(os.Getenv("ETERNEGO_CHROMIUM")), chromedp.WindowSize(1440, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("force-prefers-reduced-motion", true), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("use-fake-device-for-media-stream", true), chromedp.Flag("use-fake-ui-for-media-stream", true))
	ctx, quit := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := tab{t, ctx, new(sync.Map)}
	personatest.Must(t, chromedp.Listen(ctx, b.watch))
	lookNowhere(t)
	return b
}

func (b tab) watch(event any) {
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		b.Errorf("the page threw %v", event.ExceptionDetails)
	case *log.EventEntryAdded: // refusals by the API are shown to the person, and tested as such
		if event.Entry.Level == log.EntryLevelError && (event.Entry.Source != log.EntrySourceNetwork || strings.Contains(event.Entry.URL, "/static/")) {
			b.Errorf("the console says %s %s", event.Entry.Text, event.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		if address, err := url.Parse(event.Request.URL); err == nil && strings.HasPrefix(address.Scheme, "http") {
			if _, ours := b.hosts.Load(address.Host); !ours && !pages.IsOwnName(address.Hostname()) {
				b.Errorf("the page asked for %s", address)
			}
		}
	case *page.EventJavascriptDialogOpening:
		if event.Type == "alert" {
			b.Errorf("markup ran as script: %s", event.Message)
		}
		go func() {
			_, _ = chromedp.Call(b.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		}()
	}
}

// markup is text that must stay text wherever it is shown.
const markup = `<img src=x onerror=alert(1)>"'&amp;`

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, done := context.WithTimeout(b.ctx, time.Minute)
	defer done()
	personatest.Must(b.T, chromedp.Do(ctx, actions...))
}

func evaluate[T any](b tab, format string, args ...any) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	personatest.Must(b.T, err)
	return value
}

func (b tab) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// reach presses Tab until what selector finds has the focus.
func (b tab) reach(selector string) {
	b.Helper()
	b.see(selector, "")
	for range 300 {
		if evaluate[bool](b, "document.hasFocus() && document.activeElement.matches(%q)", selector) {
			return
		}
		b.do(chromedp.KeyEvent("\t"))
	}
	b.Fatalf("%s cannot be reached by keyboard", selector)
}

// press uses a link, button, fold or checkbox by keyboard alone.
func (b tab) press(selector string) {
	b.Helper()
	b.reach(selector)
	b.do(chromedp.KeyEvent(evaluate[string](b, `document.activeElement.matches("[type=checkbox], [type=radio]") ? " " : "\r"`)))
}

// fill replaces the text of a field by keyboard alone. A \r in it is Enter.
func (b tab) fill(selector, text string) {
	b.Helper()
	b.reach(selector)
	b.do(chromedp.Evaluate[chromedp.Void]("document.activeElement.value = ''"), chromedp.KeyEvent(text))
}

// see waits until what selector finds shows text, across any navigation, and returns all that it shows.
func (b tab) see(selector, text string) (shown string) {
	b.Helper()
	script := fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility() && document.readyState == "complete").map(e => e.innerText || e.value || "")`, selector)
	for range 1200 {
		found, _ := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](script))
		if shown = strings.Join(found, "\n"); len(found) > 0 && strings.Contains(shown, text) {
			return shown
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.Fatalf("%s shows %q, not %q", selector, shown, text)
	return ""
}

// gone waits until selector finds nothing that shows.
func (b tab) gone(selector string) {
	b.Helper()
	for range 1200 {
		if none, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](fmt.Sprintf(`![...document.querySelectorAll(%q)].some(e => e.checkVisibility())`, selector))); none {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.Fatalf("%s still shows", selector)
}

// inspect fails on a serious finding of axe-core or a page that scrolls sideways, at both widths and in each skin.
// If ETERNEGO_SCREENSHOTS names a folder, it saves there one picture for each width, with the skins side by side.
func (b tab) inspect(name string) {
	b.Helper()
	axe, err := os.ReadFile(os.Getenv("ETERNEGO_AXE"))
	personatest.Must(b.T, err)
	if !evaluate[bool](b, `"axe" in window`) {
		b.do(chromedp.Evaluate[chromedp.Void](string(axe) + ";0"))
	}
	own := evaluate[string](b, "document.documentElement.dataset.skin")
	for _, width := range []int{390, 1440} {
		b.do(chromedp.EmulateViewport(int64(width), 900))
		sheet := image.NewRGBA(image.Rect(0, 0, 3*width, 900))
		for i, skin := range home.Skins() {
			rules := `{}`
			if i > 0 { // only the colours differ
				rules = `{runOnly: ["color-contrast", "link-in-text-block"]}`
			}
			findings := evaluate[[]string](b, `(async () => {
				document.documentElement.dataset.skin = %q;
				const found = %t ? (await axe.run(document, {...%s, preload: false})).violations : [];
				const wide = [...document.querySelectorAll("html, main, .scroll")].filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.tagName + " scrolls sideways");
				return [...wide, ...found.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.help + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary)];
			})()`, skin.Name, i == 0 || width > 1000, rules)
			for _, finding := range findings {
				b.Errorf("%s at %d in %s: %s", name, width, skin.Name, finding)
			}
			b.shoot(sheet, i*width)
		}
		if folder := os.Getenv("ETERNEGO_SCREENSHOTS"); folder != "" {
			var picture bytes.Buffer
			personatest.Must(b.T, png.Encode(&picture, sheet))
			personatest.Must(b.T, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%d.png", name, width)), picture.Bytes(), 0o600))
		}
	}
	evaluate[string](b, "document.documentElement.dataset.skin = %q", own)
}

func (b tab) shoot(sheet *image.RGBA, left int) {
	if os.Getenv("ETERNEGO_SCREENSHOTS") != "" {
		data, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		personatest.Must(b.T, err)
		picture, err := png.Decode(bytes.NewReader(data))
		personatest.Must(b.T, err)
		draw.Draw(sheet, picture.Bounds().Add(image.Pt(left, 0)), picture, image.Point{}, draw.Src)
	}
}

// site is a daemon on a new root, which a tab is signed in to.
type site struct {
	client.Client
	panel   string // where the tab's session lives
	root    home.Root
	restart func() // kills it, and starts another on the same port
}

func (b tab) open() site {
	root, err := home.OpenRoot(b.TempDir())
	personatest.Must(b.T, err)
	cmd, daemon := startDaemon(b.T, root, "127.0.0.1:0")
	host := strings.TrimPrefix(daemon.URL, "http://")
	b.hosts.Store(host, true)
	kill := func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	b.Cleanup(kill)
	var link api.Link
	personatest.Must(b.T, daemon.Post(b.Context(), "/api/link", nil, &link))
	b.do(chromedp.Navigate(daemon.URL + link.Path))
	b.see("body:not([data-link]) h1", "")
	return site{daemon, evaluate[string](b, "location.origin"), root, func() {
		kill()
		b.see("#state", "offline")
		cmd, _ = startDaemon(b.T, root, host)
	}}
}

// visitor is a tab on a site where Ada lives, with a scripted Mind.
type visitor struct {
	tab
	site
	mind    *model.Model
	mindURL string
	her     api.Persona
}

func visitAda(t *testing.T) visitor {
	v := visitor{tab: newTab(t), mind: model.New(obliging)}
	server := v.mind.Serve()
	t.Cleanup(server.Close)
	t.Cleanup(func() { personatest.Must(t, v.mind.Malformed()) })
	v.site, v.mindURL = v.open(), server.URL
	v.her = v.create("Ada")
	return v
}

func (v visitor) create(name string) api.Persona {
	var created api.Created
	creation := api.Creation{Name: name, ThinkingProvider: "openai-compatible", ThinkingModel: model.Name, ThinkingURL: v.mindURL, NoCheck: true}
	personatest.Must(v.T, v.Post(v.Context(), "/api/persona/create", creation, &created))
	return created.Persona
}

// visit opens one of her pages, such as "memory/nights", and waits until it is live.
func (v visitor) visit(path string) {
	v.Helper()
	v.do(chromedp.Navigate(v.panel + "/persona/" + v.her.ID + "/" + path))
	v.see("body[data-live]", "")
}

// post calls a route of hers.
func (v visitor) post(route string, in, out any) {
	v.Helper()
	personatest.Must(v.T, v.Post(v.Context(), client.Hers(v.her.ID, route), in, out))
}

// say takes a turn in main through the API.
func (v visitor) say(text string) {
	v.Helper()
	personatest.Must(v.T, v.Turn(v.Context(), client.Hers(v.her.ID, "/turn"), api.Talk{Message: text}, func(cycle.Event) {}))
}
