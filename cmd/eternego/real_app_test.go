//go:build real

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"eternego/panel/api"
	"eternego/persona/personatest"
)

func TestRealAppInstallsAndOutlivesTheDaemon(t *testing.T) {
	v := visitAda(t)
	v.say("Which seeds should go in first?")
	v.visit("chat")
	evaluate[bool](v.tab, "navigator.serviceWorker.ready.then(() => true)")
	verdict, err := chromedp.Call(v.ctx, page.GetInstallabilityErrors, cdp.Empty{})
	personatest.Must(t, err)
	for _, fault := range verdict.InstallabilityErrors {
		t.Errorf("Chromium would not install the panel: %s", fault.ErrorID)
	}
	v.inspect("app")
	v.fill("#say textarea", "/skin paper\r")
	v.see(`html[data-skin=paper]:has(meta[name=theme-color][content="#fafaf7"])`, "")

	// Through the worker, a one-time link is asked for once, and a link on another site still opens the panel.
	var link api.Link
	personatest.Must(t, v.Post(t.Context(), "/api/link", nil, &link))
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><a href="%s">in</a>`, v.URL+link.Path)
	}))
	defer other.Close()
	v.hosts.Store(other.Listener.Addr().String(), true)
	v.do(chromedp.Navigate(other.URL))
	v.click("a")
	v.see("body[data-live]", "seeds")

	kept := evaluate[[]string](v.tab, `caches.keys().then((names) => Promise.all(names.map(async (name) => (await caches.open(name)).keys())))
		.then((all) => all.flat().map(({ url }) => new URL(url).pathname).sort())`)
	if !slices.Equal(kept, []string{"/app/away", "/app/away.js", "/signin/style.css"}) {
		t.Errorf("the worker keeps %v", kept)
	}
	v.do(chromedp.Navigate(other.URL))
	personatest.Must(t, stopDaemon(t.Context(), v.root))
	v.do(chromedp.Navigate(v.panel))
	v.see("h1", "eternego is not answering")
	v.inspect("away")
	again, _ := startDaemon(t, v.root, strings.TrimPrefix(v.URL, "http://"))
	defer func() { _, _ = again.Process.Kill(), again.Wait() }()
	v.see("body[data-live]", "seeds")
}

func TestRealQuickChat(t *testing.T) {
	v := visitAda(t)
	bea := v.create("Bea " + markup)
	v.do(chromedp.EmulateViewport(460, 640), chromedp.Navigate(v.panel+"/quick"))
	v.see("body[data-live]", "Ada")
	v.do(chromedp.KeyEvent("Remind me what we planted in tray 7\r"))
	v.see("#messages", "You said: Remind me")
	v.inspect("quick")
	v.do(chromedp.EmulateViewport(460, 640))
	v.press("#open-everyone")
	v.press(fmt.Sprintf("[data-who=%q]", bea.ID))
	v.see("h1", markup)
	v.do(chromedp.Navigate(v.panel + "/quick"))
	v.see("h1", markup)
}
