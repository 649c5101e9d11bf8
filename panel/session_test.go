package panel_test

import (
	"context"
	"encoding/json"
	"html"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"eternego/panel"
	"eternego/panel/api"
	"eternego/persona/personatest"
)

func TestABrowsersSessionLivesUnderAnUnguessableName(t *testing.T) {
	s := newSite(t, nil)
	open := func(route, body string, headers ...string) answer {
		return s.do(route, body, append(headers, "Sec-Fetch-Dest", "document", "Accept", "text/html", "Content-Type", "application/x-www-form-urlencoded")...)
	}
	moved := func(got answer) (host, link string) {
		t.Helper()
		way := regexp.MustCompile(`data-link="(.+?)" data-host="(eternego-\w{24}\.localhost:\d+)"`).FindStringSubmatch(got.body)
		if way == nil || got.header.Get("Set-Cookie") != "" {
			t.Fatalf("signing in gave the cookie %q and %s", got.header.Get("Set-Cookie"), got.body)
		}
		return way[2], html.UnescapeString(way[1])
	}
	var first api.Link
	must(t, json.Unmarshal([]byte(s.expect("POST /api/link", "", 200, "")), &first))
	host, link := moved(open("GET "+strings.Replace(first.Path, "?", "/quick?", 1), ""))
	welcome := open("GET "+link, "", "Host", host)
	cookie, _, _ := strings.Cut(welcome.header.Get("Set-Cookie"), ";")
	there, here := s.do("GET /api/personas", "", "Host", host, "Cookie", cookie), s.do("GET /api/personas", "", "Cookie", cookie)
	if welcome.header.Get("Location") != "/quick" || there.status != 200 || here.status != 401 {
		t.Errorf("the link led to %q; its cookie gave %d under the name and %d at the address", welcome.header.Get("Location"), there.status, here.status)
	}
	name, _, _ := strings.Cut(host, ":")
	if keys := open("GET /keys", "", "Host", host, "Cookie", cookie); strings.Contains(keys.body, name) || !strings.Contains(keys.body, s.url+"/mcp") {
		t.Errorf("the settings for another program do not name %s", s.url)
	}
	for _, other := range []string{"localhost:5370", "[::1]:5370", "eternego-earlier.localhost:5370"} {
		moved(open("POST /signin", "token="+personatest.Token, "Host", other))
		for _, route := range []string{"GET /", "GET /signin", "GET /signin?code=guess&stay", "POST /signin", "GET /app/signin.js", "GET /app/manifest.json"} {
			if got := open(route, "token=guess", "Host", other); strings.Contains(got.body+got.header.Get("Content-Security-Policy"), name) || got.header.Get("Set-Cookie") != "" {
				t.Errorf("%s at %s tells a stranger the name, or signs them in", route, other)
			}
		}
	}
	_, link = moved(open("POST /signin", "token="+personatest.Token))
	for what, got := range map[string]answer{
		"a browser that cannot reach the name": open("GET "+link+"&stay", ""),
		"a browser behind a proxy":             open("POST /signin", "token="+personatest.Token, "Host", "ada.example"),
	} {
		if got.status != http.StatusSeeOther || got.header.Get("Set-Cookie") == "" {
			t.Errorf("%s got %d and no session", what, got.status)
		}
	}
}

func TestNobodyElseHasThePanelsPortOnTheOtherLoopbackAddress(t *testing.T) {
	squatter, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6")
	}
	_, port, _ := net.SplitHostPort(squatter.Addr().String())
	if _, _, err := panel.Listen("127.0.0.1:" + port); err == nil || !strings.Contains(err.Error(), port+" is already in use") {
		t.Errorf("beside another program on [::1], listening gave %v", err)
	}
	must(t, squatter.Close())

	listener, url, err := panel.Listen("127.0.0.1:0")
	must(t, err)
	w := personatest.New(t, nil)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- panel.Serve(ctx, listener, panel.Options{Roster: w.Roster}) }()
	site{w, strings.Replace(url, "127.0.0.1", "[::1]", 1)}.expect("GET /api/personas", "", 200, "Ada")
	stop()
	must(t, <-served)
}
