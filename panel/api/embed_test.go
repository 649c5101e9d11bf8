package api_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/persona/personatest"
)

func TestRecallSaysInAHeaderThatItIsDegraded(t *testing.T) {
	embedder := new(model.Embedder)
	embedder.Load("small", model.Weights{Dimensions: 64})
	server := embedder.Serve()
	defer server.Close()
	w := personatest.New(t, model.InOrder())
	w.Say("Our spaniel snores.")
	mux := http.NewServeMux()
	api.Register(mux, api.Options{Roster: w.Roster})
	call := func(method, route, body string) *httptest.ResponseRecorder {
		t.Helper()
		request, answer := httptest.NewRequestWithContext(t.Context(), method, "/api/persona/ada"+route, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		if mux.ServeHTTP(answer, request); answer.Code != http.StatusOK {
			t.Fatalf("%s %s = %d %s", method, route, answer.Code, answer.Body)
		}
		return answer
	}
	wantDegraded := func(degraded bool) {
		t.Helper()
		answer := call("GET", "/recall?q=spaniel", "")
		if header := answer.Header().Values("X-Eternego-Degraded"); len(header) > 0 != degraded || !strings.Contains(answer.Body.String(), "snores") {
			t.Errorf("recall = %s with the header %q, want the message and degraded = %v", answer.Body, header, degraded)
		}
	}
	call("POST", "/update", `{"embedding":{"model":"small","url":"`+server.URL+`"}}`)
	call("POST", "/memory/embed", "")
	wantDegraded(false)
	server.Close()
	wantDegraded(true)
	call("POST", "/update", `{"clear_embedding":true}`)
	wantDegraded(false)
}
