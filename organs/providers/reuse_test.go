package providers_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"

	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
)

func TestAConnectionThatALocalServerDroppedIsNoFault(t *testing.T) {
	for _, provider := range []string{"ollama", "openai-compatible", "openai", "anthropic"} {
		behind := model.New(func(model.Heard) model.Answer { return model.Say("Hello.") }).Serve()
		defer behind.Close()
		target, _ := url.Parse(behind.URL)
		var used sync.Map
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, again := used.LoadOrStore(r.RemoteAddr, true); again {
				panic(http.ErrAbortHandler)
			}
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		}))
		defer server.Close()
		organ, err := providers.Open(organs.Config{Provider: provider, Model: model.Name, URL: server.URL})
		request := organs.Say("", "hello")
		request.Once = true
		for i := 0; err == nil && i < 5; i++ {
			_, err = organ.Ask(t.Context(), request, organs.Unheard)
		}
		if err != nil {
			t.Errorf("%s: %v", provider, err)
		}
	}
}
