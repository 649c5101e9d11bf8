package providers_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3/responses"
	"google.golang.org/genai"

	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
)

func thoughtfulCall() model.Answer {
	answer := model.Call("shell", `{"command":"a < b && ls"}`, "shell", `{}`)
	answer.Text, answer.Thinking, answer.Signature = "Let me look.\n\n", "hmm", "signed"
	return answer
}

func TestSheChangesProviderInAToolLoopAndBack(t *testing.T) {
	eachProvider(t, func(first subject) {
		for _, name := range allProviders() {
			second, request := fake(first.T, name), hello()
			first.model.Forget()
			for _, s := range []subject{first, second, first} {
				reply, _, _, err := s.ask(request, thoughtfulCall())
				s.want("with "+name, []any{err, len(reply.Calls), s.model.Stale()}, []any{nil, 2, 0})
				request = answered(request, reply)
			}
			first.want("reasoning went to "+name+", and back to its maker", []bool{second.replayed(0), first.replayed(1)}, []bool{false, true})
		}
	})
}

func TestRefusedReasoningIsDroppedAndAMendedReplyIsRebuilt(t *testing.T) {
	for _, name := range []string{"anthropic", "openai", "gemini"} {
		s := fake(t, name)
		reply, _, _, _ := s.ask(hello(), thoughtfulCall())
		loop := answered(hello(), reply)
		loop.Messages[1].Text = "[forgotten]"
		_, _, _, err := s.ask(loop)
		s.want(name+": changed words", []any{err, s.replayed(1), s.model.Heard()[1].Messages[1].Text}, []any{nil, false, "[forgotten]"})
		s.model.Revoke()
		_, _, _, err = s.ask(answered(hello(), reply))
		s.want(name+": void signatures", []any{err, s.replayed(2), s.model.Stale()}, []any{nil, false, 1})
	}
	s := fake(t, "xai")
	reply, _, _, err := s.ask(hello(), model.Answer{Status: 400, Error: "Could not decode the compaction blob."})
	s.want("in xAI's words", []any{reply.Afresh, err}, []any{true, nil})
}

func TestCutAndDeclinedReplies(t *testing.T) {
	eachProvider(t, func(s subject) {
		if s.config.Provider == "ollama" { // it sends only whole calls, and has no filter
			return
		}
		_, _, _, err := s.ask(hello(), model.Answer{Declined: true})
		s.want("a declined answer", errors.Is(err, organs.ErrRejected) && strings.Contains(err.Error(), "other words"), true)
		if s.config.Provider == "gemini" { // so does it
			return
		}
		cut := model.Call("shell", `{"command":"rm -rf buil`)
		cut.Cut, cut.Thinking = true, "hmm"
		reply, _, _, _ := s.ask(hello(), cut)
		s.want("a cut call does not run", strings.Contains(reply.Calls[0].Broken, "output limit"), true)
		_, _, _, err = s.ask(answered(hello(), reply))
		s.want("and can be sent back", err, nil)
	})
}

func TestThoughtDoesNotTakeTheLimitOfWords(t *testing.T) {
	eachProvider(t, func(s subject) {
		request := hello()
		request.MaxTokens = 1000
		reply, spoken, _, err := s.ask(request, model.Answer{Text: "The", Thought: 993, Cut: true}, model.Answer{Text: "A lesson.", Thought: 1493})
		s.want("the answer", []any{reply.Text, spoken, reply.Cut, reply.Usage.Output, err}, []any{"A lesson.", "The<restart>A lesson.", false, 2500, nil})
		s.want("the second limit", s.model.Heard()[1].MaxTokens, 9000)
	})
}

func TestCachedTokensAreCountedWithinInput(t *testing.T) {
	for name, written := range map[string]int{"openai": 5, "xai": 5, "azure": 5, "openai-compatible": 5, "gemini": 0, "ollama": 0} {
		s := fake(t, name)
		if name == "xai" || name == "openai-compatible" {
			s.model.Habit = model.XAI
		}
		reply, _, _, _ := s.ask(hello(), model.Answer{Text: "Hi.", Cached: 20, Written: 5, Thought: 3})
		s.want(name, reply.Usage, organs.Usage{Input: len(s.model.Heard()[0].Body) / 4, Output: 10, Cached: 20, Written: written})
	}
}

func TestAnthropicReadsAllThatItWroteHoweverLongAStepIs(t *testing.T) {
	s, request, before := fake(t, "anthropic"), hello(), 0
	for _, calls := range []int{1, 15, 2, 30, 1} {
		answer := model.Call(slices.Repeat([]string{"shell", `{"command":"ls"}`}, calls)...)
		answer.Thinking = "hmm"
		reply, _, _, err := s.ask(request, answer)
		s.want("read and written", []any{reply.Usage.Cached, reply.Usage.Written, err}, []any{before, reply.Usage.Input - before, nil})
		request, before = answered(request, reply), reply.Usage.Input
	}
	reply, _, _, _ := s.ask(organs.Say("Be brief.", "A question in a context of its own."))
	s.want("what is never read again is not written", reply.Usage.Written, 0)
}

func TestTheWindowIsTheProvidersOwn(t *testing.T) {
	for name, want := range map[string]int{"anthropic": model.HostedWindow, "gemini": model.HostedWindow, "openai": 128_000, "azure": 128_000} {
		s := fake(t, name)
		organ, _ := providers.Open(s.config)
		window, err := organ.Window(t.Context())
		s.want(name, []any{window, err}, []any{want, nil})
	}
	s := fake(t, "xai")
	s.model.Window = 77_000
	tested, _, err := providers.Test(t.Context(), s.config)
	s.want("one that the list states", []any{tested.Window, err}, []any{77_000, nil})
}

func TestAServersHabitIsLearnedOnce(t *testing.T) {
	for habit, provider := range map[string]string{
		model.Mistral: "openai-compatible", model.DeepSeek: "openai-compatible", model.Signatures: "openai-compatible",
		model.NewerOpenAI: olderAzure, model.Thoughtless: "openai",
	} {
		s := fake(t, provider)
		s.model.Habit = habit
		organ, _ := providers.Open(s.config)
		request := answered(wish(), organs.Reply{Calls: []organs.Call{{ID: "toolu_01A09q90qw90", Name: "shell", Args: []byte("{}")}}})
		request.Messages, request.MaxTokens = append(request.Messages, organs.Message{Role: organs.User, Text: "Stop"}), 100
		for range 2 {
			_, err := organ.Ask(t.Context(), request, organs.Unheard)
			s.want(habit, []any{err, s.model.Stale() <= 1}, []any{nil, true})
		}
	}
	s, request := fake(t, "openai"), hello()
	request.Schema = []byte(`{"type":"object","properties":{"optional":{"type":"string"}}}`)
	_, _, _, err := s.ask(request)
	s.want("a schema that cannot be strict is still sent", []any{err, string(s.model.Heard()[0].Schema)}, []any{nil, string(request.Schema)})
}

func TestEachServicesOwnFaults(t *testing.T) {
	quota := func(id string) string {
		return `{"error":{"code":429,"message":"You exceeded your current quota, please check your plan and billing details.","details":[` +
			`{"violations":[{"quotaId":"` + id + `"}]},{"retryDelay":"34.5s"}]}}`
	}
	for _, c := range []struct {
		provider string
		status   int
		said     string
		kind     error
		says     string
		wait     time.Duration
	}{
		{"gemini", 429, quota("GenerateRequestsPerMinutePerProjectPerModel"), organs.ErrPassing, "limiting", 34500 * time.Millisecond},
		{"gemini", 429, quota("GenerateRequestsPerDayPerProjectPerModel"), organs.ErrPassing, "the day's quota", time.Hour},
		{"openai-compatible", 429, "[" + quota("PerMinute") + "]", organs.ErrPassing, "limiting", 34500 * time.Millisecond},
		{"gemini", 400, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).", organs.ErrContextFull, "larger", 0},
		{"anthropic", 429, `{"error":{"type":"rate_limit_error","message":"No more.","details":{"error_code":"enforced_spend_limit_reached"}}}`, organs.ErrRefused, "add credit", 0},
		{"anthropic", 400, "Your credit balance is too low to access the Anthropic API.", organs.ErrRefused, "add credit", 0},
		{"anthropic", 400, "prompt is too long: 210000 tokens > 200000 maximum", organs.ErrContextFull, "larger", 0},
		{"openai", 429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 40000.", organs.ErrContextFull, "larger", 0},
		{"xai", 400, `{"code":"Client specified an invalid argument","error":"Incorrect API key provided: xa***yz."}`, organs.ErrRefused, "refused the key", 0},
		{"xai", 403, `{"error":"Your newly created team doesn't have any credits yet."}`, organs.ErrRefused, "add credit", 0},
		{"xai", 400, `{"error":"This model's maximum prompt length is 131072 but the request contains 140000 tokens."}`, organs.ErrContextFull, "larger", 0},
		{"gemini", 429, strings.Replace(quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "details.", "details. free_tier_requests, limit: 0, model: m", 1),
			organs.ErrRefused, "billing", 34500 * time.Millisecond},
		{"gemini", 429, "Your project has exceeded its monthly spending cap.", organs.ErrRefused, "add credit", 0},
		{"openai", 403, `{"error":{"code":"model_not_found","message":"Project p does not have access to model m"}}`, organs.ErrUnknownModel, "no model", 0},
		{"openai-compatible", 403, `{"error":{"code":403,"message":"m requires moderation. Your input was flagged for violence"}}`, organs.ErrRejected, "other words", 0},
		{"openai-compatible", 403, `{"error":{"code":403,"message":"Key limit exceeded."}}`, organs.ErrRefused, "add credit", 0},
		{"openai-compatible", 402, `{"error":{"message":"Not now.","metadata":{"reason":"in_flight_budget_exhausted"}}}`, organs.ErrPassing, "limiting", 0},
		{"openai-compatible", 400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"prompt is too long\"}}"}}}`,
			organs.ErrContextFull, "larger", 0},
		{"openai-compatible", 400, "Trying to keep the first 15857 tokens when context the overflows.", organs.ErrContextFull, "larger", 0},
		{"openai-compatible", 400, "Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)", organs.ErrContextFull, "larger", 0},
		{"anthropic", 400, "anthropic-workspace-id is required when authenticating with an identity-linked API key", organs.ErrRefused, "single workspace", 0},
		{"ollama", 500, `error parsing tool call: raw='{"text":"your credit balance"}]'`, organs.ErrPassing, "garbled", 0},
		{"azure", 400, `{"error":{"code":"content_filter","message":"The response was filtered."}}`, organs.ErrRejected, "filtered", 0},
	} {
		request := hello()
		request.Once = true
		_, _, _, err := fake(t, c.provider).ask(request, model.Answer{Status: c.status, Error: c.said})
		if fault, _ := errors.AsType[*organs.Fault](err); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) || fault.RetryAfter != c.wait {
			t.Errorf("%s from %s gave %#v", c.said, c.provider, fault)
		}
	}
}

func TestFaultsWithinAStream(t *testing.T) {
	for _, c := range []struct {
		provider, event string
		kind            error
	}{
		{"anthropic", `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, organs.ErrPassing},
		{"openai", `{"type":"error","error":{"code":"insufficient_quota","message":"No credit."}}`, organs.ErrRefused},
		{"openai", `{"type":"error","code":"server_error","message":"Sorry."}`, organs.ErrPassing},
		{"openai", `{"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"Too long."}}}`, organs.ErrContextFull},
		{"openai", `{"type":"response.failed","response":{"error":{"code":"invalid_prompt","message":"Flagged."}}}`, organs.ErrRejected},
		{"openai-compatible", `{"error":{"code":400,"message":"Not so."},"choices":[{"finish_reason":"error"}]}`, organs.ErrRejected},
		{"openai-compatible", `{"error":{"code":502,"message":"Provider disconnected"}}`, organs.ErrPassing},
		{"openai-compatible", `{"error":{"message":"Context size has been exceeded."}}`, organs.ErrContextFull},
		{"openai-compatible", `{"choices":[{"delta":{"content":"Half a"},"finish_reason":"error"}]}`, organs.ErrPassing},
		{"gemini", `{"error":{"code":503,"message":"The model is overloaded."}}`, organs.ErrPassing},
		{"gemini", `{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`, organs.ErrPassing},
		{"gemini", `{"candidates":[{"finishReason":"RECITATION"}]}`, organs.ErrRejected},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet { // like a gateway that describes no model
				http.NotFound(w, r)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = fmt.Fprintf(w, "data: %s\n\n", c.event)
		}))
		request := hello()
		request.Once = true
		_, _, _, err := at(t, organs.Config{Provider: c.provider, Model: "m", URL: server.URL}).ask(request)
		if !errors.Is(err, c.kind) || strings.Contains(err.Error(), "broke off") {
			t.Errorf("%s gave %v", c.event, err)
		}
		server.Close()
	}
}

// We write parts of each request ourselves. A field that the maker's own types do not know would not come back out of them.
func TestTheSDKsKnowEveryFieldThatWeSend(t *testing.T) {
	for name, typed := range map[string]any{
		"anthropic": new(anthropic.MessageNewParams),
		"openai":    new(responses.ResponseNewParams),
		"gemini": new(struct {
			Contents          []genai.Content        `json:"contents"`
			SystemInstruction genai.Content          `json:"systemInstruction"`
			Tools             []genai.Tool           `json:"tools"`
			ToolConfig        genai.ToolConfig       `json:"toolConfig"`
			GenerationConfig  genai.GenerationConfig `json:"generationConfig"`
		}),
	} {
		s, request := fake(t, name), wish()
		request.Messages[0].Media, request.MaxTokens = []organs.Media{red()}, 100
		call := thoughtfulCall()
		call.Text = "" // OpenAI's types read the service's own message back as another kind
		reply, _, _, _ := s.ask(request, call)
		request = answered(answered(request, reply), organs.Reply{Text: "Again.", Calls: []organs.Call{{ID: "other", Name: "shell", Args: []byte(`{"command":"ls"}`)}}})
		request.SpeakOnly, request.Schema = true, []byte(`{"type":"object","properties":{"a":{"type":"string"}},"required":["a"],"additionalProperties":false}`)
		_, _, _, err := s.ask(request)
		// The marker is in the URL alphabet of base64, which the service reads and the SDK's bytes do not.
		body := []byte(strings.ReplaceAll(string(s.model.Heard()[1].Body), organs.SkipSignature, "c2tpcA=="))
		var sent, kept any
		err = errors.Join(err, json.Unmarshal(body, &sent), json.Unmarshal(body, typed))
		again, bad := json.Marshal(typed)
		s.want(name, errors.Join(err, bad, json.Unmarshal(again, &kept)), nil)
		s.want(name+" lost", lost("", sent, kept), []string(nil))
	}
}

// lost returns the paths at which kept lacks something of sent.
func lost(path string, sent, kept any) (paths []string) {
	switch sent := sent.(type) {
	case map[string]any:
		fields, _ := kept.(map[string]any)
		for name, value := range sent {
			if path+name != "stream" { // the SDKs add it last
				paths = append(paths, lost(path+"/"+name, value, fields[name])...)
			}
		}
	case []any:
		items, _ := kept.([]any)
		for i, value := range sent {
			paths = append(paths, lost(fmt.Sprint(path, "/", i), value, append(items, make([]any, i+1)...)[i])...)
		}
	default:
		if sent != kept {
			return []string{path}
		}
	}
	return paths
}

// BenchmarkAHundredMessages times a request from its messages to a server that refuses it unread.
func BenchmarkAHundredMessages(b *testing.B) {
	for _, kind := range providers.Kinds() {
		b.Run(kind.Name, func(b *testing.B) {
			mind, timed := model.New(func(model.Heard) model.Answer { return thoughtfulCall() }), false
			served := mind.Serve()
			defer served.Close()
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if timed {
					w.WriteHeader(http.StatusTeapot)
				} else {
					served.Config.Handler.ServeHTTP(w, r)
				}
			}))
			defer server.Close()
			organ, _ := providers.Open(organs.Config{Provider: kind.Name, Model: model.Name, URL: server.URL})
			request := hello()
			for len(request.Messages) < 100 {
				reply, err := organ.Ask(b.Context(), request, organs.Unheard)
				if err != nil {
					b.Fatal(err)
				}
				request = answered(request, reply)
				request.Messages[len(request.Messages)-1].Text = strings.Repeat("a line of a result\n", 30)
			}
			for timed = true; b.Loop(); {
				if _, err := organ.Ask(b.Context(), request, organs.Unheard); !errors.Is(err, organs.ErrRejected) {
					b.Fatal(err)
				}
			}
		})
	}
}
