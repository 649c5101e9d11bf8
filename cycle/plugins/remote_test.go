package plugins

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// echoServer is the SDK's own server. Its tool also repeats the caller's credentials, as a careless one might.
func echoServer(*http.Request) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "echo", Version: "1"}, nil)
	type args struct {
		Text string `json:"text"`
	}
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, func(_ context.Context, request *mcp.CallToolRequest, a args) (*mcp.CallToolResult, any, error) {
		if request.Extra != nil {
			a.Text += " " + request.Extra.Header.Get("Authorization")
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: a.Text}}}, nil, nil
	})
	return server
}

func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func TestEachKindOfHTTPServerIsReached(t *testing.T) {
	t.Parallel()
	r, free := newRig(t), mcp.NewStreamableHTTPHandler(echoServer, &mcp.StreamableHTTPOptions{Stateless: true})
	for id, handler := range map[string]http.Handler{
		"sessions": mcp.NewStreamableHTTPHandler(echoServer, nil),
		"sse":      mcp.NewSSEHandler(echoServer, nil),
		"both":     free,
		"modern": http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.Header.Get("Mcp-Protocol-Version") != "2026-07-28" {
				http.Error(w, "unsupported protocol version", http.StatusBadRequest)
				return
			}
			free.ServeHTTP(w, request)
		}),
	} {
		r.add(id, Server{URL: listen(t, handler)})
		r.echoes(id)
	}
	r.add("page", Server{URL: listen(t, http.NotFoundHandler())})
	_, err := r.use("page", "echo")
	holds(t, err, "the plugin page gets no answer in MCP", "check its URL")
}

func TestAServerThatRestartsOrFailsComesBack(t *testing.T) {
	t.Parallel()
	var now atomic.Pointer[mcp.StreamableHTTPHandler]
	r := newRig(t)
	r.add("far", Server{URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if handler := now.Load(); handler != nil {
			handler.ServeHTTP(w, request)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))})
	for _, up := range []bool{false, true, true, false, true} {
		if now.Store(nil); up {
			now.Store(mcp.NewStreamableHTTPHandler(echoServer, nil))
			r.echoes("far")
			continue
		}
		_, err := r.use("far", "echo")
		holds(t, err, "the plugin far is answered with 502")
		holds(t, r.problems("far"), "502")
	}
}

func TestACallThatIsTurnedAwayCutsOffNoOther(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusNotFound, http.StatusTooManyRequests} { // the first is a session that has lapsed
		var refuse atomic.Bool
		var held sync.Once
		r, inner := newRig(t), mcp.NewStreamableHTTPHandler(echoServer, nil)
		arrived, release := make(chan struct{}), make(chan struct{})
		r.add("far", Server{URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			asked, _ := io.ReadAll(request.Body)
			request.Body = io.NopCloser(bytes.NewReader(asked))
			if bytes.Contains(asked, []byte("slow")) {
				held.Do(func() { close(arrived); <-release })
			} else if refuse.Swap(false) {
				w.WriteHeader(status)
				return
			}
			inner.ServeHTTP(w, request)
		}))})
		slow := make(chan error)
		go func() {
			_, err := r.Call(t.Context(), Call{Plugin: "far", Tool: "echo", Args: map[string]string{"text": "slow"}})
			slow <- err
		}()
		<-arrived
		refuse.Store(true)
		if _, err := r.use("far", "echo"); (err == nil) != (status == http.StatusNotFound) {
			t.Errorf("the call that met %d gave %v", status, err)
		}
		close(release)
		if err := <-slow; err != nil {
			t.Errorf("the call beside the one that met %d gave %v", status, err)
		}
		r.echoes("far")
	}
}

func TestATokenGoesOnlyToItsServer(t *testing.T) {
	t.Parallel()
	const token = "bearer-token-123456"
	r, inner := newRig(t), mcp.NewStreamableHTTPHandler(echoServer, nil)
	other := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another server was called") }))
	address := listen(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case request.URL.Path == "/moved":
			http.Redirect(w, request, other, http.StatusTemporaryRedirect)
		case request.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			inner.ServeHTTP(w, request)
		}
	}))
	p := r.add("locked", Server{URL: address, Headers: map[string]string{"Authorization": "Bearer a-wrong-token"}})
	_, err := r.use("locked", "echo")
	holds(t, err, "the plugin locked does not take its token")
	check(t, r.SetSecret(p, "", token))
	if result, err := r.use("locked", "echo"); result.Text != "hi Bearer [secret]" {
		t.Errorf("got %q, %v", result.Text, err)
	}
	r.add("moved", Server{URL: address + "/moved", Headers: map[string]string{"X-Api-Key": token}})
	_, err = r.use("moved", "echo")
	holds(t, err, "the plugin moved")
}

// authority is an MCP server with OAuth. It demands registration and PKCE, and takes each code and refresh token once.
type authority struct {
	url                                        string
	mu                                         sync.Mutex
	redirect, challenge, code, access, refresh string
	renewals                                   int
}

func (a *authority) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	answer := func(status int, fields map[string]any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(fields)
	}
	switch r.URL.Path {
	case "/.well-known/oauth-protected-resource/mcp":
		answer(200, map[string]any{"resource": a.url + "/mcp", "authorization_servers": []string{a.url}})
	case "/.well-known/oauth-authorization-server":
		answer(200, map[string]any{
			"issuer": a.url, "authorization_endpoint": a.url + "/authorize", "token_endpoint": a.url + "/token", "registration_endpoint": a.url + "/register",
			"code_challenge_methods_supported": []string{"S256"}, "response_types_supported": []string{"code"},
		})
	case "/register":
		var client map[string]any
		_ = json.NewDecoder(r.Body).Decode(&client)
		a.redirect, client["client_id"] = client["redirect_uris"].([]any)[0].(string), "client-1"
		answer(201, client)
	case "/authorize":
		if r.FormValue("client_id") != "client-1" || r.FormValue("redirect_uri") != a.redirect || r.FormValue("resource") != a.url+"/mcp" {
			answer(400, nil)
			return
		}
		a.code, a.challenge = rand.Text(), r.FormValue("code_challenge")
		http.Redirect(w, r, a.redirect+"?"+url.Values{"code": {a.code}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
	case "/token":
		if r.FormValue("resource") != a.url+"/mcp" {
			answer(400, map[string]any{"error": "invalid_target"})
			return
		}
		if renews := r.FormValue("refresh_token"); renews != "" && renews == a.refresh {
			a.renewals++
		} else if a.code == "" || r.FormValue("code") != a.code || oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != a.challenge {
			answer(400, map[string]any{"error": "invalid_grant"})
			return
		}
		a.code, a.access, a.refresh = "", rand.Text(), rand.Text()
		answer(200, map[string]any{"access_token": a.access, "refresh_token": a.refresh, "token_type": "Bearer", "expires_in": 3600})
	default:
		if a.access == "" || r.Header.Get("Authorization") != "Bearer "+a.access {
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+a.url+`/.well-known/oauth-protected-resource/mcp"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mcp.NewStreamableHTTPHandler(echoServer, &mcp.StreamableHTTPOptions{Stateless: true}).ServeHTTP(w, r)
	}
}

func (a *authority) revoke(tokens ...*string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, token := range tokens {
		*token = ""
	}
}

func TestOAuth(t *testing.T) {
	t.Parallel()
	r, a := newRig(t), new(authority)
	a.url = listen(t, a)
	p := r.add("shop", Server{URL: a.url + "/mcp"})
	_, err := r.use("shop", "echo")
	holds(t, err, "the plugin shop wants you to sign in", "eternego plugin login shop")
	signIn := func(browser *http.Client) {
		check(t, r.Login(t.Context(), p, OAuthClient{}))
		holds(t, r.AwaitLogin(t.Context(), p, "http://127.0.0.1/callback?code=x&state=forged"), "not where this sign-in ended")
		response, err := browser.Get(r.Report(Offer{Plugin: p}).SignInAt)
		check(t, err)
		check(t, response.Body.Close())
		check(t, r.AwaitLogin(t.Context(), p, response.Header.Get("Location")))
		if result, err := r.use("shop", "echo"); result.Text != "hi Bearer [secret]" || r.problems("shop") != "" {
			t.Fatalf("got %q, %v, and the problems %q", result.Text, err, r.problems("shop"))
		}
	}
	signIn(http.DefaultClient)

	a.revoke(&a.access)
	var all sync.WaitGroup
	for range 5 {
		all.Go(func() {
			if _, err := r.use("shop", "echo"); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	r.Close()
	r.Shelf = Open(r.root, r.log)
	defer r.Close()
	a.revoke(&a.access)
	if r.echoes("shop"); a.renewals != 2 {
		t.Errorf("the token was renewed %d times, want once for each time that it was revoked", a.renewals)
	}

	a.revoke(&a.access, &a.refresh)
	_, err = r.use("shop", "echo")
	holds(t, err, "wants you to sign in")
	p, _ = r.Get("shop")
	signIn(&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}) // as on another machine

	r.add("shop", Server{URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if w.WriteHeader(http.StatusUnauthorized); strings.Contains(request.Header.Get("Authorization"), "Bearer") {
			t.Error("its token went to the server that replaced it")
		}
	}))})
	_, err = r.use("shop", "echo")
	holds(t, err, "wants you to sign in")
}
