package providers_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
)

// Each provider is given what its own fake says, and then whatever the fuzzer makes of that.
func FuzzAnyAnswerOfAServer(f *testing.F) {
	answer := model.Call("ping", `{"word":"hello"}`)
	answer.Text, answer.Thinking = "Let me see.", "Hm."
	sound := model.New(func(model.Heard) model.Answer { return answer }).Serve()
	defer sound.Close()
	var body atomic.Pointer[string]
	var status atomic.Int64 // 0 has the fake answer, and keeps what it says
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.URL.Path == "/api/show" {
			sound.Config.Handler.ServeHTTP(w, r)
			return
		}
		if status.Load() == 0 {
			said := httptest.NewRecorder()
			sound.Config.Handler.ServeHTTP(said, r)
			body.Store(new(said.Body.String()))
		}
		w.Header().Set("Content-Type", "text/event-stream")
		w.WriteHeader(max(http.StatusOK, int(status.Load())))
		_, _ = io.WriteString(w, *body.Load())
	}))
	defer server.Close()
	names := []string{"openai-compatible", "ollama", "openai", "anthropic", "gemini"}
	ask := func(t testing.TB, name string) (organs.Reply, error) {
		config, err := providers.Complete(organs.Config{Provider: name, Model: model.Name, URL: server.URL, Key: "key", Window: 8000})
		if err != nil {
			t.Fatal(err)
		}
		organ, err := providers.Open(config)
		if err != nil {
			t.Fatal(err)
		}
		request := organs.Say("Be brief.", "hello")
		request.Once, request.Tools = true, []organs.Tool{{Name: "ping", Description: "Pings.", Schema: json.RawMessage(`{"type":"object","properties":{}}`)}}
		return organ.Ask(t.Context(), request, organs.Unheard)
	}
	for i, name := range names {
		if reply, err := ask(f, name); err != nil || len(reply.Calls) != 1 {
			f.Fatalf("%s gives %+v, %v", name, reply, err)
		}
		f.Add(uint8(i), false, *body.Load())
		f.Add(uint8(i), true, `{"error":{"message":"slow down","details":[{"retryDelay":"3s"}]}}`)
	}
	f.Fuzz(func(t *testing.T, which uint8, refused bool, said string) {
		body.Store(&said)
		status.Store(map[bool]int64{false: http.StatusOK, true: http.StatusTooManyRequests}[refused])
		reply, err := ask(t, names[int(which)%len(names)])
		for _, call := range reply.Calls {
			if err == nil && (call.ID == "" || call.Name == "" || json.Unmarshal(call.Args, new(map[string]json.RawMessage)) != nil) {
				t.Errorf("%q gives the call %+v", said, call)
			}
		}
	})
}

func FuzzAPastedURLKeepsItsHost(f *testing.F) {
	for _, seed := range []string{"host.test/v1/chat/completions/", "https://a.test/openai/deployments/m/chat/completions?api-version=1", "[::1]:80/v1beta?key=k", "u:p@a.test"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pasted string) {
		for _, provider := range []string{"anthropic", "gemini", "azure", "openai-compatible"} {
			stored, err := providers.Complete(organs.Config{Provider: provider, Model: "m", URL: pasted}) // it calls nothing
			if err != nil {
				continue
			}
			again, err := providers.Complete(stored)
			first, _ := url.Parse(stored.URL)
			second, _ := url.Parse(again.URL)
			if err != nil || first.User != nil || first.Scheme != second.Scheme || first.Host != second.Host {
				t.Errorf("%s: %q is stored as %q, and that is read as %q, %v", provider, pasted, stored.URL, again.URL, err)
			}
		}
	})
}
