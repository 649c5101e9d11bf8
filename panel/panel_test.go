package panel_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"eternego/home"
	model "eternego/organs/organstest"
	"eternego/panel"
	"eternego/panel/api"
	"eternego/panel/pages"
	"eternego/persona"
	"eternego/persona/personatest"
)

var must = personatest.Must

const bearer = "Bearer " + personatest.Token

type site struct {
	*personatest.World
	url string
}

func newSite(t *testing.T, script model.Script) site {
	w := personatest.New(t, script)
	server := httptest.NewServer(panel.New(panel.Options{Roster: w.Roster, Hosts: []string{"ada.example"}}))
	t.Cleanup(server.Close)
	return site{w, server.URL}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// do makes a request to a route such as "GET /x", with headers given as names and values, and follows no redirect.
func (s site) do(route, body string, headers ...string) answer {
	s.T.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.T.Context(), method, s.url+strings.ReplaceAll(path, "{id}", s.ID()), strings.NewReader(body))
	must(s.T, err)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	must(s.T, err)
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(data)}
}

// expect makes a request with the token.
func (s site) expect(route, body string, status int, says string) string {
	s.T.Helper()
	got := s.do(route, body, "Authorization", bearer)
	if got.status != status || !strings.Contains(got.body, says) {
		s.T.Errorf("%s gave %d %.300s, want %d with %q", route, got.status, got.body, status, says)
	}
	return got.body
}

func (s site) socket(path string, header http.Header) (*websocket.Conn, int) {
	conn, response, err := websocket.DefaultDialer.Dial("ws"+s.url[4:]+path, header)
	if response == nil {
		s.T.Fatal(err)
	}
	defer response.Body.Close()
	if conn != nil {
		s.T.Cleanup(func() { _ = conn.Close() })
	}
	return conn, response.StatusCode
}

func TestEveryRouteNeedsACredential(t *testing.T) {
	s := newSite(t, nil)
	var described struct{ Paths map[string]map[string]any }
	must(t, json.Unmarshal([]byte(s.expect("GET /openapi.json", "", 200, "")), &described))
	routes := []string{"GET /", "GET /openapi.json", "GET /onboarding", "GET /persona/{id}/chat", "GET /static/chat.js", "GET /nowhere", "GET /ws/{id}"}
	for path, methods := range described.Paths {
		for method := range methods {
			if path != "/healthz" && path != "/signin" {
				routes = append(routes, strings.ToUpper(method)+" "+path)
			}
		}
	}
	if len(routes) < 35 {
		t.Fatalf("only %d routes are described", len(routes))
	}
	for _, route := range routes {
		for _, headers := range [][]string{nil, {"Authorization", "Bearer "}, {"Authorization", bearer + "x"}, {"Cookie", "eternego" + s.url[strings.LastIndex(s.url, ":")+1:] + "=99999999999.00"}} {
			if got := s.do(route, "{}", headers...); got.status != http.StatusUnauthorized || strings.Contains(got.body, "Ada") {
				t.Errorf("%s with %v gave %d", route, headers, got.status)
			}
		}
	}
	for _, path := range []string{"/ws/system", "/ws/" + s.ID()} {
		if _, status := s.socket(path, nil); status != http.StatusUnauthorized {
			t.Errorf("%s gave %d", path, status)
		}
	}
	if health, signIn := s.do("GET /healthz", ""), s.do("GET /signin", ""); health.status != 200 || signIn.status != 200 {
		t.Errorf("/healthz gave %d and /signin %d", health.status, signIn.status)
	}
}

func TestSigningIn(t *testing.T) {
	s := newSite(t, nil)
	var link api.Link
	must(t, json.Unmarshal([]byte(s.expect("POST /api/link", "", 200, "/signin?code=")), &link))
	const form = "application/x-www-form-urlencoded"
	for _, welcome := range []answer{s.do("GET "+link.Path, ""), s.do("POST /signin", "token="+personatest.Token, "Content-Type", form)} {
		set := welcome.header.Get("Set-Cookie")
		cookie, _, _ := strings.Cut(set, ";")
		if got := s.do("GET /api/personas", "", "Cookie", cookie); got.status != 200 || !strings.Contains(set, "HttpOnly") || strings.Contains(set, personatest.Token) {
			t.Errorf("the cookie %q gave %d", set, got.status)
		}
	}
	if again, wrong := s.do("GET "+link.Path, ""), s.do("POST /signin", "token=x", "Content-Type", form); again.status != 401 || wrong.status != 401 {
		t.Errorf("a used link gave %d, and a wrong token %d", again.status, wrong.status)
	}
}

func TestHostAndOriginMustBeOurs(t *testing.T) {
	s := newSite(t, nil)
	for want, all := range map[int][][2]string{
		http.StatusForbidden: {
			{"Host", "other.example"}, {"Host", "localhost.other.example"}, {"Host", "203.0.113.7"},
			{"Origin", "https://other.example"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"}, {"Sec-Fetch-Site", "same-site"},
		},
		http.StatusOK: {{"Origin", s.url}, {"Host", "localhost:5370"}, {"Host", "ADA.example"}},
	} {
		for _, header := range all {
			if got := s.do("GET /api/personas", "", "Authorization", bearer, header[0], header[1]); got.status != want {
				t.Errorf("%v gave %d, want %d", header, got.status, want)
			}
			if _, status := s.socket("/ws/system", http.Header{"Authorization": {bearer}, header[0]: {header[1]}}); (status == http.StatusForbidden) != (want == http.StatusForbidden) {
				t.Errorf("%v gave the websocket %d", header, status)
			}
		}
	}
}

func TestReadAndTheWebsocket(t *testing.T) {
	s := newSite(t, model.InOrder(model.Answer{Chunks: []string{"Hel", "lo."}}))
	until := func(conn *websocket.Conn, last string) (seen []string) {
		for len(seen) == 0 || !strings.HasPrefix(seen[len(seen)-1], last) {
			var frame struct{ Type, Content, Text string }
			must(t, conn.ReadJSON(&frame))
			if frame.Type != "stage" {
				seen = append(seen, frame.Type+" "+frame.Content+frame.Text)
			}
		}
		return seen
	}
	conn, _ := s.socket("/ws/ada", http.Header{"Authorization": {bearer}})
	s.expect("POST /api/persona/{id}/read", `{"message":"hello","id":"1"}`, 200, `"received"`)
	if got := strings.Join(until(conn, "done"), "|"); got != "chat_heard hello|text_delta Hel|text_delta lo.|usage |chat_message Hello.|done Hello." {
		t.Errorf("the frames are %s", got)
	}
	s.expect("POST /api/persona/{id}/read", `{"message":"hello","id":"1"}`, 200, `"received"`)
	s.Say("again")
	resumed, _ := s.socket("/ws/ada?after=2", http.Header{"Authorization": {bearer}})
	if got := strings.Join(until(resumed, "chat_message"), "|"); got != "chat_heard again|chat_message Done." {
		t.Errorf("a socket that resumes gets %s", got)
	}
	if page := s.expect("GET /api/persona/{id}/conversation?limit=2&before=4", "", 200, ""); !regexp.MustCompile(`"role":"assistant","content":"Hello.".*"role":"person","content":"again"`).MatchString(page) {
		t.Errorf("the conversation is %s", page)
	}
}

func TestErrorsAreSentences(t *testing.T) {
	s := newSite(t, nil)
	s.expect("POST /api/persona/nobody/read", `{"message":"x"}`, 404, `{"detail":"there is no persona called`)
	s.expect("POST /api/persona/{id}/read", `{"message":" "}`, 400, "the message is empty")
	s.expect("POST /api/persona/{id}/read", `{"mesage":"x"}`, 422, "expected required property message")
	s.expect("POST /api/persona/{id}/read", `{"message":`, 400, `{"detail":"the request does not fit`)
	s.expect("POST /api/persona/{id}/read", `{"message":"`+strings.Repeat("x", persona.MaxMessage+1)+`"}`, 400, "1 MiB")
	s.expect("POST /api/persona/migrate", `{}`, 400, "multipart/form-data")
	s.expect("GET /api/nowhere", "", 404, `{"detail":`)
	if got := s.expect("POST /api/persona/create", `{"name":"Bea","thinking_model":"m","thinking_apikey":"sk-misplaced"}`, 422, "thinking_apikey"); strings.Contains(got, "sk-") {
		t.Errorf("a key came back in %s", got)
	}
	s.expect("POST /api/persona/{id}/stop", "", 200, `"stopped"`)
	s.expect("POST /api/persona/{id}/stop", "", 404, "not running")
	s.expect("POST /api/persona/{id}/start", "", 200, `"started"`)
	s.expect("POST /api/persona/{id}/update", "", 200, `{"status":"active","running":true}`)
	s.expect("POST /api/persona/{id}/update", `{"status":"hibernate"}`, 200, `"running":false`)
	s.expect("POST /api/persona/{id}/read", `{"message":"x"}`, 409, "wake her")
}

func TestTheOfficialOpenAIClient(t *testing.T) {
	s := newSite(t, func(model.Heard) model.Answer { return model.Answer{Chunks: []string{"Hel", "lo."}} })
	client := openai.NewClient(option.WithBaseURL(s.url+"/v1"), option.WithAPIKey(personatest.Token))
	models, err := client.Models.List(t.Context())
	must(t, err)
	params := openai.ChatCompletionNewParams{Model: models.Data[0].ID, Temperature: openai.Float(1), Messages: []openai.ChatCompletionMessageParamUnion{
		openai.SystemMessage("Be brief."), openai.UserMessage("earlier"), openai.AssistantMessage("before"),
		openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{openai.TextContentPart("now")}),
	}}
	whole, err := client.Chat.Completions.New(t.Context(), params)
	must(t, err)
	if heard := s.LastRequest(); whole.Choices[0].Message.Content != "Hello." || len(heard.Messages) != 3 || !strings.Contains(heard.Text(), "Be brief.") || len(s.Said()) > 0 {
		t.Errorf("she answered %q to %+v", whole.Choices[0].Message.Content, heard.Messages)
	}
	var joined openai.ChatCompletionAccumulator
	stream := client.Chat.Completions.NewStreaming(t.Context(), params, option.WithHeader("X-Eternego-Thread", "main"))
	for stream.Next() {
		joined.AddChunk(stream.Current())
	}
	must(t, stream.Err())
	if choice := joined.Choices[0]; choice.Message.Content != "Hello." || choice.FinishReason != "stop" || len(s.LastRequest().Messages) != 1 || len(s.Said()) != 1 {
		t.Errorf("she streamed %+v", choice)
	}

	// What fails for a caller that then goes away is not acted on later.
	s.Model.Follow(model.InOrder(model.Answer{Status: http.StatusUnauthorized}))
	s.expect("POST /v1/chat/completions", `{"model":"ada","messages":[{"role":"user","content":"pay the bill"}]}`, 503, "refused the key")
	s.Model.Forget()
	must(t, s.SetStatus(home.Active))
	s.Say("hello")
	s.Night()
	for _, heard := range s.Model.Heard() {
		if !heard.Consolidating() && strings.Contains(heard.Text(), "pay the bill") {
			t.Error("she took up an abandoned request")
		}
	}
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	s := newSite(t, model.InOrder(model.Call("read_file", model.Args("path", t.TempDir()+"/"+markup)), model.Say(markup)))
	s.Set("name", markup)
	s.Say(markup)
	for _, page := range []string{"/persona/{id}/chat", "/persona/{id}/status", "/onboarding", "/onboarding/create", "/onboarding/migrate"} {
		if body := s.expect("GET "+page, "", 200, "&lt;img src=x"); strings.Contains(body, "<img") {
			t.Errorf("%s holds markup", page)
		}
	}
	policy := s.do("GET /persona/{id}/chat", "", "Authorization", bearer).header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none';") || regexp.MustCompile(`img-src[^;]*(\*|http)|unsafe`).MatchString(policy) {
		t.Errorf("the policy %q lets a page load or run what is not ours", policy)
	}
	for source, want := range map[string]string{
		"<script>x</script>":          "<p>&lt;script&gt;x&lt;/script&gt;</p>\n",
		"![cat](https://x.example/c)": `<p><a href="https://x.example/c" target="_blank" rel="noopener noreferrer">picture: cat</a></p>` + "\n",
		"[a](javascript:alert(1))":    `<p><a href="" target="_blank" rel="noopener noreferrer">a</a></p>` + "\n",
	} {
		if got := string(pages.Markdown(source)); got != want {
			t.Errorf("%q renders as %q", source, got)
		}
	}
}
