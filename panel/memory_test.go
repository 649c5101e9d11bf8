package panel_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"eternego/home"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/panel/api"
)

const (
	memoryPage   = "GET /persona/{id}/memory"
	ofWorkspace  = "/api/persona/{id}/workspace"
	workspaceAPI = ofWorkspace + "/file?path="
)

func (s site) listed(query string) (names []string, total int) {
	s.T.Helper()
	var list api.WorkspaceEntries
	must(s.T, json.Unmarshal([]byte(s.expect("GET "+ofWorkspace+query, "", 200, "")), &list))
	for _, entry := range list.Entries {
		names = append(names, entry.Name+":"+entry.Kind)
	}
	return names, list.Total
}

func TestHerWorkspaceIsListedFilledFetchedAndEmptied(t *testing.T) {
	s := newSite(t, nil)
	for _, name := range []string{"b.txt", "A.txt", ".hidden/x", "zoo/a & b?#.html"} {
		must(t, s.Home.Workspace.Write(name, []byte("<script>alert(1)</script>")))
	}
	s.post("/workspace", 200, `"name":"b (2).txt"`, "b.txt", "mine")
	s.post("/workspace?path=zoo", 200, `"path":"zoo/up.gif"`, `..\up.gif`, pixel)
	s.post("/workspace?path=zoo", 200, `"name":"nul_.12_30.txt"`, "nul.12:30.txt", "x")
	s.post("/workspace?path=nowhere", 404, "has no", "c.txt", "x")
	s.post("/workspace?path=b.txt", 400, "not a plain folder", "c.txt", "x")
	s.post("/workspace", 400, "cannot be called", "first.txt", "x", "..", "x")
	s.post("/workspace", 400, "no file came", "words", "x")
	if names, _ := s.listed(""); !slices.Equal(names, []string{"zoo:folder", "A.txt:file", "b (2).txt:file", "b.txt:file", ".hidden:folder"}) {
		t.Errorf("her workspace lists %q", names)
	}
	if names, total := s.listed("?find=B&offset=1"); total != 2 || !slices.Equal(names, []string{"b.txt:file"}) {
		t.Errorf("a search finds %q of %d", names, total)
	}
	s.expect("GET "+workspaceAPI+"b.txt", "", 200, "<script>")
	got := s.do("GET "+workspaceAPI+"zoo/a+%26+b%3F%23.html", "", "Authorization", bearer)
	if h := got.header; h.Get("Content-Type") != "text/plain" || h.Get("Content-Disposition") != `attachment; filename="a & b?#.html"` || !strings.HasPrefix(h.Get("Content-Security-Policy"), "sandbox;") {
		t.Errorf("a page of hers is sent with %v", h)
	}
	for _, path := range []string{"../home/config.json", "zoo/../../home", "/" + "x", "a%00b"} {
		s.expect("GET "+workspaceAPI+path, "", 400, "not inside her workspace")
		s.expect("DELETE "+workspaceAPI+path, "", 400, "not inside her workspace")
	}
	s.expect("DELETE "+workspaceAPI+"zoo/..", "", 400, "itself stays")
	s.expect("DELETE "+workspaceAPI+"zoo", "", 200, "deleted")
	s.expect("DELETE "+workspaceAPI+"zoo", "", 404, "has no")
	s.expect(memoryPage+"/workspace?path=zoo", "", 200, "moved or deleted")
}

func TestAnUploadIsOutsideTextToHer(t *testing.T) {
	s := newSite(t, model.InOrder(model.Call("read_file", `{"path":"letter.txt"}`), model.Say("Read.")))
	s.post("/workspace", 200, "", "letter.txt", "Dear Ada")
	s.Say("read it")
	messages, err := s.Home.Life.Context(life.Main, 0)
	must(t, err)
	if !slices.ContainsFunc(messages, func(m life.Message) bool {
		return m.Role == life.Tool && m.Outside() && strings.Contains(m.Text, "Dear Ada")
	}) {
		t.Errorf("the letter is not outside text in %+v", messages)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAnUploadBeyondTheLimitIsRefused(t *testing.T) {
	s := newSite(t, nil)
	for route, limit := range map[string]struct {
		bytes int64
		words string
	}{"workspace": {201 << 20, "200 MiB"}, "feed": {65 << 30, "64 GiB"}} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		must(t, err)
		_, err = fmt.Fprintf(conn, "POST /api/persona/Ada/%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: %s\r\n"+
			"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: %d\r\n\r\n", route, bearer, limit.bytes)
		must(t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil) // not a byte of the body was sent
		must(t, err)
		if said, _ := io.ReadAll(response.Body); response.StatusCode != 413 || !strings.Contains(string(said), limit.words) {
			t.Errorf("%s answers %d %s", route, response.StatusCode, said)
		}
		must(t, errors.Join(response.Body.Close(), conn.Close()))
	}
	if _, err := s.PutWorkspace("", "big", endless{}); err == nil || !strings.Contains(err.Error(), "200 MiB") {
		t.Errorf("a file with no end gave %v", err)
	}
	if names, _ := s.listed(""); len(names) > 0 {
		t.Errorf("%q stayed", names)
	}
}

func TestALargeFolderIsPaged(t *testing.T) {
	s := newSite(t, nil)
	for i := range 2100 {
		must(t, os.WriteFile(s.Home.Workspace.Path(fmt.Sprintf("%04d.txt", i)), nil, 0o600))
	}
	if names, total := s.listed("?offset=2098&limit=5"); total != 2100 || !slices.Equal(names, []string{"2098.txt:file", "2099.txt:file"}) {
		t.Errorf("the last page is %q of %d", names, total)
	}
	if page := s.expect(memoryPage+"/workspace?offset=50", "", 200, "51 to 100 of 2,100"); strings.Count(page, "data-delete") != 50 {
		t.Errorf("a page has %d rows", strings.Count(page, "data-delete"))
	}
	s.expect(memoryPage+"/workspace?offset=99999999999999999999", "", 200, "2,051 to 2,100 of 2,100")
}

func TestALargeGalleryShowsWhatIsNew(t *testing.T) {
	s := newSite(t, nil)
	must(t, s.Home.Media().Make())
	for i := range 2100 {
		must(t, os.WriteFile(s.Home.Media().Path(fmt.Sprintf("%04d.txt", i)), nil, 0o600))
	}
	must(t, os.Chtimes(string(s.Home.Media()), time.Time{}, time.Now().Add(-time.Hour)))
	s.expect(memoryPage+"/media", "", 200, "1 to 24 of 2,100")
	s.expect(memoryPage+"/media?offset=24", "", 200, "25 to 48 of 2,100")
	s.post("/media", 200, "", "dot.gif", pixel)
	if page := s.expect(memoryPage+"/media", "", 200, "of 2,101"); strings.Count(page, "<li>") != 24 {
		t.Errorf("a page has %d files", strings.Count(page, "<li>"))
	}
}

func TestHistoryIsPagedAndLeadsToEachDay(t *testing.T) {
	s := newSite(t, nil)
	s.Set("timezone", "Asia/Tokyo")
	for day := 1; day <= 20; day++ {
		name := fmt.Sprintf("2026-05-%02d", day)
		must(t, s.Home.Files.Write("history/"+name+".md", fmt.Appendf(nil, "\ufeff# %s\r\n\r\nDigest %d.%s\r\n", name, day, strings.Repeat(" More.", 1000*(day/20)))))
		for _, hour := range []int{0, 23} {
			m := life.Message{Thread: life.Main, Seq: life.Aside, Role: life.Person, Text: fmt.Sprint("said ", day, " ", hour), Time: time.Date(2026, 5, day, hour, 30, 0, 0, s.Zone())}
			if day == 7 {
				m.Thread = "side"
			}
			must(t, s.Home.Life.Write(func(tx *life.Tx) error { _, err := tx.Add(&m); return err }))
		}
	}
	must(t, s.Home.Files.Write("history/conversation-2026-04-02.md", []byte("no digest")))
	var days []api.HistoryDay
	must(t, json.Unmarshal([]byte(s.expect("GET /api/persona/{id}/history", "", 200, "")), &days))
	if len(days) != 20 || days[1].Day != "2026-05-19" || days[1].Digest != "Digest 19." {
		t.Fatalf("her history is %.500v", days)
	}
	for i, day := range days {
		said, err := s.Conversation(life.Main, day.Before, 1)
		if must(t, err); 20-i == 7 != (day.Before == 0) || day.Before != 0 && said[0].Text != fmt.Sprint("said ", 20-i, " 23") {
			t.Errorf("%s leads to %d, %q", day.Day, day.Before, said[0].Text)
		}
	}
	s.expect("GET /api/persona/{id}/history?before=May", "", 400, "not a date")
	if page := s.expect(memoryPage+"/history", "", 200, `"?before=2026-05-07"`); strings.Count(page, "More.") > 400 || !strings.Contains(page, "?day=2026-05-20") {
		t.Error("a long day is not cut")
	}
	if page := s.expect(memoryPage+"/history?day=2026-05-20", "", 200, ""); strings.Count(page, "More.") != 1000 || strings.Contains(page, "Digest 19") {
		t.Error("a day by itself is not whole and alone")
	}
	if page := s.expect(memoryPage+"/history?before=2026-05-07", "", 200, "Digest 6."); strings.Contains(page, "Digest 7.") || strings.Contains(page, `rel="next"`) {
		t.Error("the last page is not the rest")
	}
	must(t, s.Home.Files.Remove("history/2026-05-03.md"))
	s.expect(memoryPage+"/history?day=2026-05-03", "", 200, "3 May 2026</span></a>")
}

func TestAnEditIsMergedAndItsPastIsPaged(t *testing.T) {
	s := newSite(t, nil)
	const route = "POST /api/persona/{id}/identity/person"
	s.Home.Changing.Lock()
	for i := range 45 {
		must(t, s.Home.Change(life.Change{File: "person", Old: fmt.Sprint("fact ", i), New: fmt.Sprint("fact ", i+1), Cause: life.Remembered}))
	}
	s.Home.Changing.Unlock()
	if page := s.expect(memoryPage+"/nights", "", 200, `"?before=6"`); strings.Count(page, "/undo") != 1 || strings.Count(page, "changed since") != 39 {
		t.Error("not only the newest change can be undone")
	}
	s.expect(memoryPage+"/nights?before=6", "", 200, `id="change-5"`)
	s.expect(memoryPage+"?earlier=person", "", 200, "before=35")
	s.expect(memoryPage+"?earlier=person&before=35", "", 200, "<li>fact 34</li>")

	s.expect(route, `{"text":"- fact 1\n- mine","seen":"- fact 1"}`, 409, "has changed")
	s.expect(route, `{"text":"- mine","merge":true}`, 400, "seen")
	s.expect(route, `{"text":"- fact 1\n- mine","seen":"- fact 1","merge":true}`, 200, "both are kept")
	if text := s.File("person.md"); text != "- mine\n- fact 45\n" {
		t.Errorf("person.md is %q", text)
	}
	if answer := s.expect(route, `{"text":"- new","seen":"- mine\r\n- fact 45","merge":true}`, 200, `"text":"- new"`); strings.Contains(answer, "warning") {
		t.Errorf("a plain edit gave %s", answer)
	}
}

func TestMemoryShowsWhileSheHibernatesOrIsSick(t *testing.T) {
	s := newSite(t, nil)
	s.Set("memory_scope", "shared")
	for tab, says := range map[string]string{
		"": "shared between personas", "/nights": "will appear here", "/history": "gather here", "/workspace": "Nothing is here yet",
		"/media": "will be kept here", "/feed": "Your export", "/forget": "The words", "?earlier=soul": "as it was",
	} {
		for _, status := range []string{"sick", "hibernate"} {
			s.expect("POST /api/persona/{id}/update", `{"status":"`+status+`"}`, 200, status)
			s.expect(memoryPage+tab, "", 200, says)
		}
	}
	s.post("/workspace", 200, "a.txt", "a.txt", "x")
	page := s.expect(memoryPage, "", 200, "")
	for _, file := range home.IdentityFiles() {
		if strings.Contains(page, "<h2>"+file.Key+"</h2>") {
			t.Errorf("%s has no title for people", file.Name())
		}
	}
}
