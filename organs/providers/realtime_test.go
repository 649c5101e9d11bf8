package providers_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/realtime"

	"eternego/organs"
	"eternego/organs/aloud"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
)

func realtimeMouth(t *testing.T) subject {
	s := fake(t, "openai")
	s.model.Habit, s.model.Key, s.config.Key = model.Realtime, "the-right-key", "the-right-key"
	s.model.Follow(asWritten)
	return s
}

func asWritten(model.Heard) model.Answer { return model.Answer{} }

// behind puts a gateway before the model, which lets socket deal with a request for one.
func (s *subject) behind(socket func(w http.ResponseWriter, r *http.Request, onward http.Handler)) {
	target, _ := url.Parse(strings.TrimSuffix(s.config.URL, "/v1/"))
	onward := httputil.NewSingleHostReverseProxy(target)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/realtime" {
			socket(w, r, onward)
		} else {
			onward.ServeHTTP(w, r)
		}
	}))
	s.Cleanup(gateway.Close)
	s.config.URL = gateway.URL
}

func TestARealtimeModelReadsALongTextOverOneSocket(t *testing.T) {
	s, sockets := realtimeMouth(t), make(chan struct{}, 100)
	s.behind(func(w http.ResponseWriter, r *http.Request, onward http.Handler) {
		sockets <- struct{}{}
		onward.ServeHTTP(w, r)
	})
	organ, err := providers.Open(s.config)
	s.want("opening it", err, nil)
	long := strings.TrimSpace(strings.Repeat("The bees are busy on the roof today. ", 100))
	for round := range 2 { // the second time it knows the route
		s.model.Forget()
		reply, err := organ.Ask(s.Context(), task(organs.Speak, long), organs.Unheard)
		var parts []string
		var used organs.Usage
		for _, heard := range s.model.Heard() {
			parts, used = append(parts, heard.Last().Text), organs.Sum(used, organs.Usage{Input: len(heard.Body) / 4, Output: 7})
		}
		s.want("the parts, their use and the sockets", []any{len(parts), strings.Join(parts, " "), reply.Usage, len(sockets), err}, []any{4, long, used, round + 1, nil})
		s.want("they were joined", err == nil && bytes.Equal(reply.Media.Data, aloud.WAV(model.Samples(strings.Join(parts, "")), 24_000)), true)
	}
	s.want("its test", providers.TestJob(s.Context(), s.config, organs.Speak, false), nil)
}

func TestARealtimeFrameIsWhatTheSDKWouldSend(t *testing.T) {
	s := realtimeMouth(t)
	_, _, _, err := s.ask(task(organs.Speak, "Meet at 5."), model.Say("Meet at five."))
	s.want("a number may be spelled out", err, nil)
	heard := s.model.Heard()[0]
	response := realtime.RealtimeResponseCreateParams{
		Conversation: "none", Instructions: openai.String(heard.System), OutputModalities: []string{"audio"},
		Input: []realtime.ConversationItemUnionParam{{OfRealtimeUserMessageItem: &realtime.RealtimeConversationItemUserMessageParam{
			Type: "message", Role: "user", Content: []realtime.RealtimeConversationItemUserMessageContentParam{{Type: "input_text", Text: openai.String("Meet at 5.")}},
		}}},
	}
	response.Audio.Output.Voice.OfString = openai.String("alloy")
	response.Audio.Output.Format.OfAudioPCM = &realtime.RealtimeAudioFormatsAudioPCMParam{Type: "audio/pcm", Rate: 24_000}
	theirs, err := json.Marshal(realtime.ResponseCreateEventParam{Response: response})
	var got, want any
	s.want("reading both", errors.Join(err, json.Unmarshal(heard.Body, &got), json.Unmarshal(theirs, &want)), nil)
	s.want("the frame", got, want)
}

func TestARealtimeMouthSaysWhyItFails(t *testing.T) {
	failed := func(kind, code string) model.Answer {
		return model.Answer{Status: 400, Error: `{"error":{"type":"` + kind + `","code":"` + code + `","message":"No, the-right-key."}}`}
	}
	socket := func(status int) func(*subject) {
		return func(s *subject) {
			onward := s.config.URL + "realtime?model=" + model.Name
			s.behind(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
				if status == 0 {
					<-r.Context().Done()
				} else {
					http.Redirect(w, r, onward, status)
				}
			})
			if status == 0 {
				s.config.Silence = 200 * time.Millisecond
			}
		}
	}
	for name, c := range map[string]struct {
		answer model.Answer
		set    func(*subject)
		kind   error
		says   string
	}{
		"a retired model":  {set: func(s *subject) { s.model.Habit, s.config.Model = "", "tts-1" }, kind: organs.ErrUnable, says: "realtime models, as mouth.name"},
		"an older voice":   {set: func(s *subject) { s.config.Voice = "nova" }, kind: organs.ErrRejected, says: "marin"},
		"a redirect":       {set: socket(http.StatusTemporaryRedirect), kind: organs.ErrUnable, says: "mouth.provider"},
		"a refused socket": {set: socket(http.StatusUnauthorized), kind: organs.ErrRefused, says: "refused the key"},
		"no handshake":     {set: socket(0), kind: organs.ErrPassing, says: "said nothing"},
		"silence":          {answer: model.Answer{Hang: true}, set: func(s *subject) { s.config.Silence = 200 * time.Millisecond }, kind: organs.ErrPassing, says: "said nothing"},
		"a break":          {answer: model.Answer{BreakOff: true}, kind: organs.ErrPassing, says: "middle of a call"},
		"a cut":            {answer: model.Answer{Cut: true}, kind: organs.ErrRejected, says: "before the end"},
		"a filter":         {answer: model.Answer{Declined: true}, kind: organs.ErrRejected, says: "declined"},
		"an answer":        {answer: model.Say("Fine, thank you."), kind: organs.ErrPassing, says: "other words"},
		"no credit":        {answer: failed("insufficient_quota", "insufficient_quota"), kind: organs.ErrRefused, says: "out of credit"},
		"a limit":          {answer: failed("invalid_request_error", "rate_limit_exceeded"), kind: organs.ErrPassing, says: "limiting"},
		"its own failure":  {answer: failed("server_error", ""), kind: organs.ErrPassing, says: "wait a while"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := realtimeMouth(t)
			if c.set != nil {
				c.set(&s)
			}
			reply, _, _, err := s.ask(task(organs.Speak, "How did the night treat you?"), c.answer)
			if reply.Media != nil || !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "the-right-key") {
				t.Errorf("the error is %v", err)
			}
		})
	}
}

func TestARealtimeMouthStopsWhenCancelled(t *testing.T) {
	s := realtimeMouth(t)
	ctx, cancel := context.WithCancel(t.Context())
	s.model.Follow(func(model.Heard) model.Answer {
		cancel()
		return model.Answer{Hang: true}
	})
	s.want("the error", providers.TestJob(ctx, s.config, organs.Speak, false), context.Canceled)
}
