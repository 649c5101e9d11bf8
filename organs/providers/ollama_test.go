package providers_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
)

// saying is s with its server giving its own answers on some routes.
func saying(s subject, answers map[string]string) subject {
	inner := s.model.Serve()
	s.Cleanup(inner.Close)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answer, ok := answers[r.URL.Path]; ok {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, answer)
		} else {
			inner.Config.Handler.ServeHTTP(w, r)
		}
	}))
	s.Cleanup(server.Close)
	s.config.URL = server.URL
	return s
}

func TestNoPictureGoesToOllamaByAnotherAPIIfItWouldBeDropped(t *testing.T) {
	for _, provider := range []string{"openai-compatible", "openai", "anthropic"} {
		for can, sees := range map[string]bool{"tools": false, "vision": true, "multimodal": true} {
			s := saying(fake(t, provider), map[string]string{"/api/show": `{"capabilities":["completion","` + can + `"]}`})
			organ, _ := providers.Open(s.config)
			_, err := organ.Ask(t.Context(), task(organs.Think, "What is this?", red()), organs.Unheard)
			s.want(provider+" with "+can, []bool{errors.Is(err, organs.ErrUnable), len(s.model.Heard()) == 1}, []bool{!sees, sees})
		}
	}
}

func TestTheContextOfOllamaIsLearnedByAnotherAPIToo(t *testing.T) {
	s := saying(fake(t, "openai-compatible"), map[string]string{"/api/ps": `{"models":[{"name":"scripted:latest","context_length":4096}]}`})
	tested, _, err := providers.Test(t.Context(), s.config)
	s.want("its context", []any{tested.Window, err}, []any{4096, nil})
}

func TestASmallModelGetsItsToolsBySchema(t *testing.T) {
	for size, small := range map[string]bool{"134.52M": true, "3.1B": true, "8.0B": false, "1.0T": false, "": false} {
		s := saying(fake(t, "ollama"), map[string]string{"/api/tags": `{"models":[{"name":"scripted:latest","details":{"parameter_size":"` + size + `"}}]}`})
		s.model.Follow(model.InOrder(model.Call("ping", `{"word":"hello"}`), model.Say(`{"tool":"ping","arguments":{"word":"hello"}}`)))
		tested, warning, err := providers.Test(t.Context(), s.config)
		s.want(size, []any{tested.BySchema, strings.Contains(warning, "small model"), err}, []any{small, small, nil})
	}
}

type attempts int

func (a *attempts) Begin(context.Context, int) (func(organs.Usage), error) {
	return func(organs.Usage) { *a++ }, nil
}

func TestWhatIsNotSentToOllamaIsNoAttempt(t *testing.T) {
	s, counted := fake(t, "ollama"), attempts(0)
	s.config.Meter, s.model.NoTools = &counted, true
	organ, _ := providers.Open(s.config)
	_, err := organ.Ask(t.Context(), organs.Say("", strings.Repeat("word ", 20_000)), organs.Unheard)
	s.want("a prompt that cannot fit", errors.Is(err, organs.ErrContextFull), true)
	_, err = organ.Ask(t.Context(), hello(), organs.Unheard)
	s.want("attempts and requests", []any{int(counted), len(s.model.Heard()), err}, []any{1, 1, nil})
}
