package providers_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
)

func TestThoughtIsReadInEachServersForm(t *testing.T) {
	for _, habit := range []string{model.Mistral, model.OpenRouter} {
		s := fake(t, "openai-compatible")
		s.model.Habit = habit
		call := thoughtfulCall()
		call.Signature = "" // that one is Gemini's
		reply, spoken, thought, err := s.ask(hello(), call)
		s.want(habit, []any{spoken, thought, err}, []any{"Let me look.", "hmm", nil})
		again, _, _, err := s.ask(answered(hello(), reply))
		s.want("what goes back is taken", []any{again.Afresh, err}, []any{false, nil})
	}
}

// streaming is a provider in front of a server that answers each request with those events, and tells sent its body.
func streaming(t *testing.T, config organs.Config, sent *strings.Builder, events ...string) subject {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent.Reset()
		_ = r.Write(sent)
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = w.Write([]byte("data: " + strings.Join(events, "\n\ndata: ") + "\n\n"))
	}))
	t.Cleanup(server.Close)
	config.URL = server.URL
	return at(t, config)
}

func TestClaudeIsCachedBehindAGateway(t *testing.T) {
	call := func(id string) organs.Reply {
		return organs.Reply{Calls: []organs.Call{{ID: id, Name: "shell", Args: []byte("{}")}, {ID: id + "2", Name: "shell", Args: []byte("{}")}}}
	}
	for _, c := range []struct {
		model   string
		request organs.Request
		marks   int
	}{
		{"anthropic/claude", hello(), 2},
		{"anthropic/claude", answered(hello(), call("a")), 3},
		{"anthropic/claude", answered(answered(answered(hello(), call("a")), call("b")), call("c")), 4},
		{"anthropic/claude", organs.Say("Be brief.", "A question in a context of its own."), 0},
		{"mistral", hello(), 0},
	} {
		var sent strings.Builder
		s := streaming(t, organs.Config{Provider: "openai-compatible", Model: c.model}, &sent, `{"choices":[{"delta":{"content":"Hi."},"finish_reason":"stop"}]}`)
		_, _, _, err := s.ask(c.request)
		s.want(c.model, []any{strings.Count(sent.String(), `"cache_control":{"type":"ephemeral"}`), err}, []any{c.marks, nil})
	}
}

func TestTwoMessagesOfOneResponseAreKeptApart(t *testing.T) {
	const begun = `{"type":"response.output_item.added","item":{"type":"message"}}`
	s := streaming(t, organs.Config{Provider: "openai", Model: "m"}, new(strings.Builder), begun, `{"type":"response.output_text.delta","delta":"Let me see."}`,
		begun, `{"type":"response.output_text.delta","delta":"Four."}`, `{"type":"response.completed"}`)
	reply, _, _, err := s.ask(hello())
	s.want("her words", []any{reply.Text, err}, []any{"Let me see.\n\nFour.", nil})
}

func TestTheContextOfLMStudioIsLearned(t *testing.T) {
	s := saying(fake(t, "openai-compatible"), map[string]string{"/api/v1/models": `{"models":[` +
		`{"key":"other","loaded_instances":[{"id":"other","config":{"context_length":512}}]},` +
		`{"key":"scripted","max_context_length":262144,"loaded_instances":[{"id":"scripted","config":{"context_length":4096}}]}]}`})
	tested, _, err := providers.Test(t.Context(), s.config)
	s.want("its context", []any{tested.Window, err}, []any{4096, nil})
}
