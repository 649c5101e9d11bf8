package panel_test

import (
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"time"

	model "eternego/organs/organstest"
	"eternego/panel/api"
)

func TestWhatInstallsThePanelNeedsNoCookieAndTellsOfNobody(t *testing.T) {
	s := newSite(t, nil)
	var manifest struct {
		Theme string `json:"theme_color"`
		Icons []struct{ Src, Sizes string }
	}
	before := s.do("GET /app/worker.js", "").body
	s.expect("POST /api/settings", `{"skin":"paper"}`, 200, "")
	must(t, json.Unmarshal([]byte(s.do("GET /app/manifest.json", "").body), &manifest))
	if manifest.Theme != "#fafaf7" || len(manifest.Icons) != 3 || before == s.do("GET /app/worker.js", "").body {
		t.Errorf("in the paper skin the manifest is %+v, or the worker is not renewed", manifest)
	}
	for _, each := range manifest.Icons {
		picture, err := png.DecodeConfig(strings.NewReader(s.do("GET "+each.Src, "").body))
		if size := fmt.Sprint(picture.Width, "x", picture.Height); err != nil || size != each.Sizes {
			t.Errorf("%s is %s (%v), not %s", each.Src, size, err, each.Sizes)
		}
	}
	for name, want := range map[string]int{"away": 200, "away.js": 200, "worker.js": 200, "chat.js": 404, "..%2Fstatic%2Fchat.js": 404} {
		if got := s.do("GET /app/"+name, ""); got.status != want || strings.Contains(got.body, "Ada") || strings.Contains(got.body, s.ID()) {
			t.Errorf("%s gave %d %.200s", name, got.status, got.body)
		}
	}
	for _, route := range []string{"GET /quick", "GET /persona/{id}/quick", "GET /persona/{id}/news", "GET /signin/quick?code=guess"} {
		if got := s.do(route, ""); got.status != http.StatusUnauthorized {
			t.Errorf("%s gave %d without a credential", route, got.status)
		}
	}
}

func TestALinkLeadsToAPageOfThePanelAndNowhereElse(t *testing.T) {
	s := newSite(t, nil)
	for page, want := range map[string]string{"": "/", "/": "/", "/quick": "/quick", "/%2Fother.example": "/other.example", "/%5Cother.example": "/%5Cother.example", "/%09/other.example": "/%09/other.example"} {
		var link api.Link
		must(t, json.Unmarshal([]byte(s.expect("POST /api/link", "", 200, "")), &link))
		got := s.do("GET "+strings.Replace(link.Path, "?", page+"?", 1), "")
		if got.header.Get("Location") != want || got.header.Get("Set-Cookie") == "" {
			t.Errorf("a link to %q gave %d and leads to %q, want %q", page, got.status, got.header.Get("Location"), want)
		}
	}
}

func TestOpeningAPageRenewsASession(t *testing.T) {
	s := newSite(t, nil)
	cookie, _, _ := strings.Cut(s.do("GET /signin", "", "Authorization", bearer).header.Get("Set-Cookie"), ";")
	renewed, err := http.ParseSetCookie(s.do("GET /onboarding", "", "Cookie", cookie, "Sec-Fetch-Dest", "document").header.Get("Set-Cookie"))
	if err != nil || time.Until(renewed.Expires) < 29*24*time.Hour {
		t.Errorf("a page set the cookie %v (%v)", renewed, err)
	}
	if set := s.do("GET /onboarding", "", "Cookie", cookie+"0", "Sec-Fetch-Dest", "document").header.Get("Set-Cookie"); set != "" {
		t.Errorf("a wrong cookie was renewed as %s", set)
	}
}

func TestNewsIsWhatIsUnreadOrAsked(t *testing.T) {
	s := newSite(t, model.InOrder(model.Say("**Good** news: 1 < 2 & [more](https://example.org).\n\n"+strings.Repeat("é", 500)),
		model.Call("read_file", model.Args("path", t.TempDir())), model.Say("I asked.")))
	read := func(query string) (all []struct{ Tag, Title, Body, Link string }) {
		must(t, json.Unmarshal([]byte(s.expect("GET /persona/{id}/news"+query, "", 200, "")), &all))
		return all
	}
	await := func(state string) {
		for began := time.Now(); !strings.Contains(s.expect("GET /api/glance", "", 200, ""), state); time.Sleep(5 * time.Millisecond) {
			if time.Since(began) > time.Minute {
				t.Fatalf("a glance never gives %s", state)
			}
		}
	}
	s.expect("POST /api/persona/{id}/read", `{"message":"hello","thread":"a trip"}`, 200, "")
	await(`"unread":1,"waiting":false`)
	if all := read(""); len(all) != 1 || all[0].Title != "Ada · a trip" || !strings.HasPrefix(all[0].Body, "Good news: 1 < 2 & more. éé") ||
		!strings.HasSuffix(all[0].Body, "é…") || all[0].Link != "/persona/"+s.ID()+"/chat?thread=a+trip" {
		t.Errorf("her reply is the news %+v", all)
	}
	if all := read(fmt.Sprint("?since=", time.Now().Add(time.Minute).UnixMilli())); len(all) != 0 {
		t.Errorf("what is older than the page is the news %+v", all)
	}
	s.expect("POST /api/persona/{id}/read", `{"message":"read it"}`, 200, "")
	await(`"name":"Ada","status":"active","unread":2,"waiting":true`)
	s.expect("POST /api/persona/{id}/seen", `{"all":true}`, 200, "")
	if all := read(""); len(all) != 1 || all[0].Title != "Ada asks if she may" {
		t.Errorf("with all read and a question open, the news is %+v", all)
	}
}

func TestTheSystemSocketTellsOfADeletion(t *testing.T) {
	s := newSite(t, nil)
	conn, _ := s.socket("/ws/system", http.Header{"Authorization": {bearer}})
	s.expect("POST /api/persona/{id}/delete", "", 200, "")
	must(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	for frame := (struct{ Type string }{}); frame.Type != "deleted"; {
		must(t, conn.ReadJSON(&frame))
	}
	s.expect("GET /api/glance", "", 200, "[]")
	if to := s.do("GET /quick", "", "Authorization", bearer).header.Get("Location"); to != "/onboarding" {
		t.Errorf("with nobody there, the quick chat leads to %s", to)
	}
}
