//go:build real

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// neighbour has the tab visit another server of this machine under both usual names, and returns the cookies that it was sent.
func (v visitor) neighbour() (cookies string) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "cookies:"+r.Header.Get("Cookie"))
	}))
	defer other.Close()
	for _, address := range []string{other.URL, strings.Replace(other.URL, "127.0.0.1", "localhost", 1)} {
		v.hosts.Store(strings.TrimPrefix(address, "http://"), true)
		v.do(chromedp.Navigate(address))
		cookies += strings.TrimPrefix(v.see("body", "cookies:"), "cookies:")
	}
	return cookies
}

func TestRealSessionReachesNoOtherPort(t *testing.T) {
	v := visitAda(t)
	v.do(chromedp.Navigate(v.URL + "/persona/" + v.her.ID + "/calendar"))
	v.see("body[data-live]", "Webhooks")

	typed := strings.Replace(v.URL, "127.0.0.1", "localhost", 1)
	v.hosts.Store(strings.TrimPrefix(typed, "http://"), true)
	v.do(chromedp.Navigate(typed))
	v.fill("[name=token]", v.Token+"\r")
	v.see("body[data-live]", "Ada")
	if cookies := v.neighbour(); cookies != "" {
		t.Errorf("another port was sent %s", cookies)
	}
	v.do(chromedp.Navigate(typed))
	v.see("body[data-live]", "Ada")
}

func TestRealBrowserThatCannotFindThePanelsOwnNameStaysWhereItIs(t *testing.T) {
	b := newTab(t, chromedp.Flag("host-resolver-rules", "MAP *.localhost ~NOTFOUND"))
	s := b.open()
	if b.see("h1", ""); s.panel != s.URL || evaluate[string](b, "location.pathname") != "/onboarding" {
		t.Errorf("it is at %s, and not signed in at %s", evaluate[string](b, "location.href"), s.URL)
	}
}
