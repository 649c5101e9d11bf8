package panel_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona"
)

const chatPart = "GET /persona/{id}/chat/part/"

type pageFrame struct {
	Type, HTML string
	ID         int64
	Marks      map[string]string
}

func (s site) watch(query string) *websocket.Conn {
	conn, _ := s.socket("/ws/ada?"+query, http.Header{"Authorization": {bearer}})
	must(s.T, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	return conn
}

// await returns the frames up to one of that type whose HTML holds text.
func (s site) await(conn *websocket.Conn, kind, text string) (all []pageFrame) {
	s.T.Helper()
	for {
		var next pageFrame
		must(s.T, conn.ReadJSON(&next))
		if all = append(all, next); next.Type == kind && strings.Contains(next.HTML+fmt.Sprint(next.Marks), text) {
			return all
		}
	}
}

func (s site) fill(messages int) {
	must(s.T, s.Home.Life.Write(func(tx *life.Tx) (err error) {
		for i := 1; i <= messages && err == nil; i++ {
			_, err = tx.Add(&life.Message{Thread: life.Main, Seq: life.Aside, Role: life.Assistant, Origin: life.FromPersona, Text: fmt.Sprint("line ", i)})
		}
		return err
	}))
}

func TestTheFoldComesFromHerRecord(t *testing.T) {
	s := newSite(t, model.InOrder(
		model.Say("Hello."),
		model.Call("write_file", `{"path":"<b>.md","content":"queen"}`, "read_file", `{"path":"missing"}`), model.Answer{Hang: true}))
	s.Set("thinking.price.input", "1000")
	s.Say("hello")
	conn := s.watch("html&chat")
	s.expect("POST /api/persona/{id}/read", `{"message":"write it"}`, 200, "received")
	s.await(conn, "chat_work", `data-load="step?id=6"`)
	opening := s.await(s.watch("html&chat"), "chat_work", "")
	if live := opening[len(opening)-1].HTML; strings.Count(live, `class="step `) != 2 || !strings.Contains(live, "busy") || strings.Contains(live, "<b>") {
		t.Errorf("a page that opens in the middle of her turn gets %s", live)
	}

	s.Model.Follow(model.InOrder(model.Say("Written.")))
	must(t, s.Restart())
	s.await(conn, "chat_message", "2 steps in")
	page := s.expect("GET /persona/{id}/chat", "", 200, "Thought for")
	if strings.Count(page, " failed</summary>") != 1 || !strings.Contains(page, " · 1 failed</summary>") {
		t.Errorf("the one step that failed is not told of above its fold: %s", page)
	}
	folds := regexp.MustCompile(`data-load="(work[^"]+)"`).FindAllStringSubmatch(page, -1)
	if len(folds) != 2 || strings.Contains(page, "queen") {
		t.Fatalf("two turns have %d folds: %s", len(folds), page)
	}
	if first := s.expect(chatPart+folds[0][1], "", 200, "in 1 call to a model"); strings.Contains(first, "step ") {
		t.Errorf("a turn with no step shows %s", first)
	}
	for _, want := range []string{"Write <code>&lt;b&gt;.md</code>", `class="step failed"`, "Thinking", "<dt>Cost</dt><dd>$"} {
		s.expect(chatPart+folds[1][1], "", 200, want)
	}
	s.expect(chatPart+"step?id=5", "", 200, "queen")
	s.expect(chatPart+"step?id=6", "", 200, "error: ")
	s.expect(chatPart+"step?id=99", "", 404, "no message 99")
}

func TestPagingAndManyMissedMessages(t *testing.T) {
	s := newSite(t, model.InOrder())
	s.fill(1200)
	for query, want := range map[string]string{
		"": "1141-1200 earlier", "before=61": "1-60", "before=62": "2-61 earlier", "after=1140": "1141-1200", "after=1139": "1140-1199 later",
		"at=600": "571-630 earlier later", "before=x&at=-1": "1141-1200 earlier",
	} {
		body := s.expect(chatPart+"stretch?"+query, "", 200, "")
		ids := regexp.MustCompile(`data-id="(\d+)"`).FindAllStringSubmatch(body, -1)
		got := ids[0][1] + "-" + ids[len(ids)-1][1]
		for _, side := range []string{"earlier", "later"} {
			if strings.Contains(body, "data-"+side) {
				got += " " + side
			}
		}
		if got != want || len(ids) != 60 {
			t.Errorf("?%s gives %d messages, %s; want %s", query, len(ids), got, want)
		}
	}
	conn := s.watch("after=5")
	for id := int64(6); id <= 1200; id++ {
		if got := s.await(conn, "chat_message", ""); len(got) != 1 || got[0].ID != id {
			t.Fatalf("in place of message %d a socket that resumes gets %v", id, got)
		}
	}
	if got := s.await(s.watch("html&chat&after=5"), "chat_gap", ""); slices.ContainsFunc(got, func(f pageFrame) bool { return f.ID > 0 }) {
		t.Errorf("a chat that has missed too many gets %v", got)
	}
}

func TestMarksReachEveryPage(t *testing.T) {
	s := newSite(t, model.InOrder())
	bea := s.Create("Bea").Persona
	conn := s.watch("html")
	s.await(conn, "roster", "")
	s.expect("POST /api/persona/bea/read", `{"message":"hello","thread":"<b>"}`, 200, "received")
	s.await(conn, "roster", bea.ID()+`:<span class="badge" data-unread="1"`)
	s.await(s.watch("html"), "roster", `data-unread="1"`)
	s.expect("GET /persona/{id}/status", "", 200, `data-unread="1"`)
	s.expect("GET /persona/bea/chat/part/threads", "", 200, `<strong>&lt;b&gt;</strong><span class="badge"`)
	s.expect("POST /api/persona/bea/seen", `{}`, 200, `"messages":1`)
	s.expect("POST /api/persona/bea/seen", `{"all":true}`, 200, `"messages":0`)
	s.await(conn, "roster", bea.ID()+":]")
}

func TestReferencesNameFilesAsSheReadsThem(t *testing.T) {
	s := newSite(t, model.InOrder())
	names := []string{"plain.md", "two words.md", "deep/Été.txt", "ends."}
	for _, name := range append(names, ".hidden", ".git/config") {
		must(t, s.Home.Workspace.Write(name, []byte("inside "+name)))
	}
	must(t, s.Home.Media().Write("sent.txt", []byte("inside sent.txt")))
	var found []persona.Referable
	must(t, json.Unmarshal([]byte(s.expect("GET /api/persona/{id}/references", "", 200, "")), &found))
	if len(found) != len(names)+1 {
		t.Fatalf("she is offered %v", found)
	}
	for _, each := range found {
		if s.Say("read " + each.Reference + " please"); !strings.Contains(s.LastRequest().Last().Text, "inside "+each.Name) {
			t.Errorf("%s brings her %s", each.Reference, s.LastRequest().Last().Text)
		}
	}
	s.expect("GET /api/persona/{id}/references?q=ETE+deep", "", 200, `[{"name":"deep/Été.txt","reference":"@deep/Été.txt"}]`)
}

func TestOnlyAnUnsentFileIsWithdrawn(t *testing.T) {
	s := newSite(t, model.InOrder())
	sent, _, err := s.Keep("sent.txt", strings.NewReader("one"))
	must(t, err)
	unsent, _, err := s.Keep("unsent.txt", strings.NewReader("two"))
	must(t, err)
	s.Events(s.Talk(persona.Words{Files: []string{sent}}))
	for name, stays := range map[string]bool{sent: true, unsent: false} {
		s.expect("POST /api/persona/{id}/withdraw", `{"name":"`+name+`"}`, 200, "withdrawn")
		if _, err := os.Stat(s.Home.Media().Path(name)); (err == nil) != stays {
			t.Errorf("after withdrawing %s: %v", name, err)
		}
	}
	s.expect("POST /api/persona/{id}/withdraw", `{"name":"../config.json"}`, 404, "no file")
}

func TestAReplyIsReadAloud(t *testing.T) {
	s := newSite(t, func(h model.Heard) model.Answer {
		if h.Job == organs.Speak {
			return model.Answer{Media: &organs.Media{Type: "audio/ogg", Data: []byte("OggS " + h.Last().Text)}}
		}
		return model.Say("**Two** hives.")
	})
	s.Say("how many?")
	s.expect("POST /api/persona/{id}/speak", `{"message":2}`, 409, "no Mouth")
	_, err := s.Update(t.Context(), persona.Change{NoCheck: true, Organs: map[string]*persona.Model{home.Mouth: {Name: model.Name}}})
	must(t, err)
	s.expect("POST /api/persona/{id}/speak", `{"message":2}`, 200, "OggS Two hives.")
	s.expect("POST /api/persona/{id}/speak", `{"message":1}`, 400, "not hers")
	must(t, s.SetStatus(home.Hibernate))
	s.expect("POST /api/persona/{id}/speak", `{"message":2}`, 409, "wake her")
	s.expect("GET /persona/{id}/chat", "", 200, "<strong>Two</strong>")
	s.expect(chatPart+"hits?q=hive", "", 200, `<a href="chat?at=2">`)
}
