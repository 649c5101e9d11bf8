package providers_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
)

var tools = []organs.Tool{{Name: "shell", Description: "Runs.", Schema: []byte(`{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}`)}}

// subject is one provider in front of a fake server, or of a real one that heeds no script.
type subject struct {
	*testing.T
	model  *model.Model
	config organs.Config
	limit  int // on each reply that has none, since a tiny model may never stop by itself
}

func at(t *testing.T, config organs.Config) subject {
	return subject{T: t, model: model.New(model.InOrder()), config: config}
}

// olderAzure stands beside the kinds: it is azure at a URL that names a deployment.
const olderAzure = "older-azure"

// fake puts a provider in front of a server of its own, which must find no request malformed.
func fake(t *testing.T, provider string) subject {
	s := at(t, organs.Config{Provider: provider, Model: model.Name})
	server := s.model.Serve()
	t.Cleanup(func() {
		server.Close()
		if err := s.model.Malformed(); err != nil {
			t.Error(err)
		}
	})
	switch s.config.URL = server.URL + "/v1/"; provider {
	case "azure":
		s.config.URL = server.URL + "/openai/v1/"
	case olderAzure:
		s.config.Provider, s.config.URL = "azure", server.URL+"/openai/deployments/"+model.Name+"/chat/completions?api-version=2024-10-21"
		s.config, _ = providers.Complete(s.config)
	}
	return s
}

func allProviders() []string {
	names := []string{olderAzure}
	for _, kind := range providers.Kinds() {
		names = append(names, kind.Name)
	}
	return names
}

func eachProvider(t *testing.T, test func(subject)) {
	for _, name := range allProviders() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(fake(t, name))
		})
	}
}

// andAPlugin is eachProvider for what does not depend on HTTP, and so holds for a plugin's provider too.
func andAPlugin(t *testing.T, test func(subject)) {
	eachProvider(t, test)
	t.Run("a plugin's", func(t *testing.T) {
		t.Parallel()
		s := guest(t)
		test(s)
		s.want("what was malformed", s.model.Malformed(), nil)
	})
}

func hello() organs.Request {
	request := organs.Say("Be brief.", "hello")
	request.Tools = tools
	return request
}

// ask returns the reply, and what was heard spoken and thought.
func (s subject) ask(request organs.Request, answers ...model.Answer) (reply organs.Reply, spoken, thought string, err error) {
	s.model.Follow(model.InOrder(answers...))
	request.MaxTokens = cmp.Or(request.MaxTokens, s.limit)
	organ, err := providers.Open(s.config)
	if err != nil {
		s.Fatal(err)
	}
	reply, err = organ.Ask(s.Context(), request, func(delta organs.Delta) {
		switch {
		case delta.Restart:
			spoken += "<restart>"
		case delta.Thinking:
			thought += delta.Text
		default:
			spoken += delta.Text
		}
	})
	return reply, spoken, thought, err
}

func (s subject) want(what string, got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

// replayed reports whether a request held reasoning that a script gave as "hmm". Gemini's goes back only within its signature.
func (s subject) replayed(request int) bool {
	body := string(s.model.Heard()[request].Body)
	return strings.Contains(body, "hmm") || strings.Contains(strings.ReplaceAll(body, `Signature":"`+organs.SkipSignature, ""), "thoughtSignature")
}

// answered returns request with reply and a result for each of its calls.
func answered(request organs.Request, reply organs.Reply) organs.Request {
	request.Messages = append(request.Messages, organs.Message{Role: organs.Assistant, Text: reply.Text, Calls: reply.Calls, Reasoning: reply.Reasoning})
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, organs.Message{Role: organs.Result, Text: "ok", Answers: call})
	}
	return request
}

func TestWordsThoughtsAndCallsGoBothWays(t *testing.T) {
	andAPlugin(t, func(s subject) {
		answer := model.Call("shell", `{"command":"echo é"}`, "shell", `{"command":"ls"}`)
		answer.Chunks, answer.Thinking, answer.Signature = []string{"Let ", "me."}, "hmm", "signed"
		reply, spoken, thought, err := s.ask(hello(), answer)
		s.want("the answer", []any{reply.Text, spoken, thought, err, reply.Usage.Output}, []any{"Let me.", "Let me.", "hmm", nil, 7})
		s.want("the calls", string(reply.Calls[0].Args)+string(reply.Calls[1].Args), `{"command":"echo é"}{"command":"ls"}`)
		_, _, _, err = s.ask(answered(hello(), reply))
		s.want("the second call", err, nil)
		s.want("her reasoning went back", s.replayed(1), true)
	})
}

func TestReasoningGoesOnlyToItsMaker(t *testing.T) {
	eachProvider(t, func(s subject) {
		answer := model.Call("shell", `{"command":"ls"}`)
		answer.Thinking = "hmm"
		reply, _, _, _ := s.ask(hello(), answer)
		s.config.URL = strings.Replace(s.config.URL, "127.0.0.1", "localhost", 1)
		_, _, _, err := s.ask(answered(hello(), reply))
		s.want("error", err, nil)
		s.want("her reasoning went back", s.replayed(1), false)
	})
}

func TestFaultsHaveKinds(t *testing.T) {
	andAPlugin(t, func(s subject) {
		request := hello()
		request.Once = true
		for _, c := range []struct {
			answer model.Answer
			kind   error
			says   string
		}{
			{model.Answer{Status: 429, Error: "slow down"}, organs.ErrPassing, "limiting requests"},
			{model.Answer{Status: 429, Error: "insufficient_quota"}, organs.ErrRefused, "add credit"},
			{model.Answer{Status: 503, Error: "busy"}, organs.ErrPassing, "busy"},
			{model.Answer{Status: 400, Error: "the input length exceeds the context length"}, organs.ErrContextFull, "larger context"},
			{model.Answer{Status: 400, Error: "no thanks"}, organs.ErrRefused, "no thanks"},
			{model.Answer{Text: "half", BreakOff: true}, organs.ErrPassing, "broke off"},
			{model.Answer{Text: "half", Hang: true}, organs.ErrPassing, "said nothing for 200ms"},
		} {
			if c.answer.Hang {
				s.config.Silence = 200 * time.Millisecond
			}
			if _, _, _, err := s.ask(request, c.answer); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) {
				s.Errorf("%+v gave %v, want %v with %q", c.answer, err, c.kind, c.says)
			}
		}
	})
}

func TestARetrySaysNothingTwice(t *testing.T) {
	andAPlugin(t, func(s subject) {
		_, spoken, _, err := s.ask(hello(), model.Answer{Text: "Good mor", BreakOff: true}, model.Answer{Chunks: []string{"Good", " morning."}})
		s.want("the same words again", []any{spoken, err}, []any{"Good morning.", nil})
		_, spoken, _, err = s.ask(hello(), model.Answer{Text: "Good mor", BreakOff: true}, model.Answer{Chunks: []string{"Good", " day."}})
		s.want("other words", []any{spoken, err}, []any{"Good mor<restart>Good day.", nil})
		s.model.Forget()
		_, _, _, err = s.ask(hello(), model.Answer{Status: 429, RetryAfter: "7200"})
		s.want("attempts after a Retry-After of two hours", []any{len(s.model.Heard()), errors.Is(err, organs.ErrPassing)}, []any{1, true})
	})
}

func TestAModelWithoutToolCallsStillUsesTools(t *testing.T) {
	andAPlugin(t, func(s subject) {
		s.model.NoTools = true
		reply, spoken, _, err := s.ask(hello(), model.Answer{Chunks: []string{`{"tool": "sh`, `ell", "arguments": {"command": "ls"}}`}})
		s.want("the call", []any{reply.Calls[0].Name, string(reply.Calls[0].Args), spoken, err}, []any{"shell", `{"command":"ls"}`, "", nil})
		s.want("the schema is JSON", json.Valid(s.model.Heard()[0].Schema), true)
		reply, spoken, _, err = s.ask(answered(hello(), reply), model.Answer{Chunks: strings.Split(`{ "tool": "reply", "arguments": {"text": "[Sat 2027-01-02 14:00 UTC] a \"b\"\n\ud83d\ude00 é" } }`, "")})
		s.want("her words", []any{reply.Text, spoken, err}, []any{"a \"b\"\n😀 é", "a \"b\"\n😀 é", nil})
		s.want("the result", strings.HasPrefix(s.model.Heard()[1].Last().Text, "RESULT of shell:\nok\n"), true)
		reply, spoken, _, _ = s.ask(hello(), model.Answer{Text: `{"tool": "shell", "arguments": {"command": "rm -rf buil`, Cut: true})
		s.want("a cut call", []any{spoken, strings.Contains(reply.Calls[0].Broken, "output limit")}, []any{"", true})
	})
}

func TestTestingAModelNamesCauseAndCure(t *testing.T) {
	eachProvider(t, func(s subject) {
		page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>hello</html>")) }))
		defer page.Close()
		closed := httptest.NewServer(nil)
		closed.Close()
		s.model.Key, s.config.Key = "the-right-key", "the-right-key"
		for says, change := range map[string]func(*organs.Config){
			"start the model's server, or correct the URL": func(c *organs.Config) { c.URL = closed.URL },
			"correct the URL or the provider":              func(c *organs.Config) { c.URL = page.URL },
			"the model's URL cannot be used":               func(c *organs.Config) { c.URL = "ftp://x" },
			"choose one that it has, such as scripted":     func(c *organs.Config) { c.Model = "other" },
			"[secret]": func(c *organs.Config) { c.Key = "the-wrong-key" },
			"choose one of ollama, openai-compatible, anthropic": func(c *organs.Config) { c.Provider = "other" },
		} {
			config := s.config
			change(&config)
			if _, _, err := providers.Test(s.Context(), config); err == nil || !strings.Contains(err.Error(), says) {
				s.Errorf("the error is %v, want one with %q", err, says)
			}
		}
		_, warning, err := providers.Test(s.Context(), s.config)
		s.want("a model that calls nothing", []any{strings.Contains(warning, "did not call a tool"), err}, []any{true, nil})
		s.model.Follow(model.InOrder(model.Say("I see no tools."), model.Say(`{"tool":"ping","arguments":{"word":"hello"}}`)))
		tested, warning, err := providers.Test(s.Context(), s.config)
		s.want("a server that ignores tools", []any{tested.BySchema, warning, err}, []any{true, "", nil})
	})
}

func TestOllamaNeverTruncatesSilently(t *testing.T) {
	s := fake(t, "ollama")
	_, _, _, err := s.ask(organs.Say("", strings.Repeat("word ", 4*model.OllamaDefaultWindow)))
	s.want("a prompt beyond the server's default", err, nil)
	for _, field := range []string{`"num_ctx":16384`, `"truncate":false`, `"shift":false`} {
		s.want(field, strings.Contains(string(s.model.Heard()[0].Body), field), true)
	}
	_, _, _, err = s.ask(organs.Say("", strings.Repeat("word ", 20_000)))
	s.want("a prompt beyond hers", errors.Is(err, organs.ErrContextFull), true)
	s.want("requests", len(s.model.Heard()), 1)
	s.config.Window = 10 * model.OllamaLargestWindow
	organ, _ := providers.Open(s.config)
	window, _ := organ.Window(t.Context())
	s.want("a context beyond the model's", window, model.OllamaLargestWindow)
}

func TestOddOpenAIStreams(t *testing.T) {
	const end = `data: {"choices":[{"delta":{},"finish_reason":"tool_calls"}]}` + "\n\n"
	call := func(fields string) string {
		return `data: {"choices":[{"delta":{"tool_calls":[{` + fields + `}]}}]}` + "\n\n"
	}
	whole := `"function":{"name":"shell","arguments":"{}"}`
	for name, c := range map[string]struct {
		kind, body string
		calls      int
		says       string
	}{
		"always index 0":            {"text/event-stream", call(`"index":0,"id":"a",`+whole) + call(`"index":0,"id":"b",`+whole) + end, 2, ""},
		"no index and no id":        {"text/event-stream", ": comment\n\n" + call(whole) + call(whole) + end, 2, ""},
		"bare arguments, no reason": {"text/event-stream", call(`"function":{"name":"shell","arguments":{}}`) + "data: [DONE]\n\n", 1, ""},
		"not streamed":              {"application/json", `{"choices":[{"message":{"tool_calls":[{` + whole + `}]},"finish_reason":"stop"}]}`, 1, ""},
		"an error inside 200":       {"text/event-stream", `data: {"error":{"message":"upstream fell over"}}` + "\n\n", 0, "upstream fell over"},
		"an error as a 200":         {"application/json", `{"error":"Unexpected endpoint"}`, 0, "Unexpected endpoint"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			_, _ = w.Write([]byte(c.body))
		}))
		request := hello()
		request.Once = true
		reply, _, _, err := at(t, organs.Config{Provider: "openai-compatible", URL: server.URL}).ask(request)
		if len(reply.Calls) != c.calls || (err == nil) != (c.says == "") || err != nil && !strings.Contains(err.Error(), c.says) || c.calls == 2 && reply.Calls[0].ID == reply.Calls[1].ID {
			t.Errorf("%s gave %+v, %v", name, reply.Calls, err)
		}
		server.Close()
	}
}
