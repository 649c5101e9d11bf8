package providers

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"eternego/organs"
	"eternego/organs/anthropic"
	"eternego/organs/compatible"
	"eternego/organs/gemini"
	"eternego/organs/guest"
	"eternego/organs/ollama"
	"eternego/organs/responses"
)

// Kind is one provider.
type Kind struct {
	Name     string
	URL      string   // the default; empty where each customer has their own
	Local    []string // where its servers usually listen on this machine; none for a hosted service
	NeedsKey bool
	KeyEnv   []string // the usual names of its key's environment variable, for set-up to offer; no provider reads them
	URLEnv   []string // the same for a URL that has no default
	Plugin   string   // that brings it, if it is not built in

	jobs []organs.Job // beside Think
	open func(organs.Config, *url.URL) organs.Provider
}

// Kinds lists the providers.
func Kinds() []Kind {
	all := []organs.Job{organs.Listen, organs.Speak, organs.Draw}
	return []Kind{
		{Name: "ollama", URL: "http://127.0.0.1:11434", Local: []string{"http://127.0.0.1:11434"}, open: ollama.New},
		{Name: "openai-compatible", URL: "http://127.0.0.1:1234", Local: []string{"http://127.0.0.1:1234", "http://127.0.0.1:8080"}, jobs: all, open: compatible.New},
		{Name: "anthropic", URL: "https://api.anthropic.com", NeedsKey: true, KeyEnv: []string{"ANTHROPIC_API_KEY"}, open: anthropic.New},
		{Name: "openai", URL: "https://api.openai.com", NeedsKey: true, KeyEnv: []string{"OPENAI_API_KEY"}, jobs: all, open: responses.New},
		{Name: "gemini", URL: "https://generativelanguage.googleapis.com", NeedsKey: true, KeyEnv: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, jobs: all, open: gemini.New},
		{Name: "xai", URL: "https://api.x.ai", NeedsKey: true, KeyEnv: []string{"XAI_API_KEY"}, jobs: all, open: responses.NewXAI},
		{Name: "azure", NeedsKey: true, KeyEnv: []string{"AZURE_OPENAI_API_KEY"}, URLEnv: []string{"AZURE_OPENAI_ENDPOINT"}, jobs: all, open: responses.NewAzure},
	}
}

// All is Kinds, and then the guests of host, which may be nil.
func All(host organs.Host) []Kind {
	all := Kinds()
	if host == nil {
		return all
	}
	for _, each := range host.Guests() {
		all = append(all, Kind{
			Name: each.Name, URL: "plugin://" + each.Plugin, Plugin: each.Plugin, jobs: each.Jobs,
			open: func(config organs.Config, _ *url.URL) organs.Provider { return guest.New(config, each) },
		})
	}
	return all
}

// Of returns the kind of the provider that config names. Its host is asked only for one that is not built in.
func Of(config organs.Config) (Kind, bool) {
	if kind, ok := Named(config.Provider); ok {
		return kind, true
	}
	for _, kind := range All(config.Host) {
		if strings.EqualFold(kind.Name, strings.TrimSpace(config.Provider)) {
			return kind, true
		}
	}
	return Kind{}, false
}

// Named returns the kind of a built-in provider, however its name is spelled.
func Named(provider string) (Kind, bool) {
	if provider = strings.ToLower(strings.TrimSpace(provider)); provider == "" || provider == "local" {
		provider = "ollama"
	}
	for _, kind := range Kinds() {
		if kind.Name == provider {
			return kind, true
		}
	}
	return Kind{}, false
}

// Does reports whether it has models for a job.
func (k Kind) Does(job organs.Job) bool { return job == organs.Think || slices.Contains(k.jobs, job) }

// Offers reports whether the provider that config names has models for a job.
func Offers(config organs.Config, job organs.Job) bool {
	kind, ok := Of(config)
	return ok && kind.Does(job)
}

// MindListens reports whether the provider's models that think can listen too.
func MindListens(provider string) bool {
	kind, _ := Named(provider)
	return kind.Name == "gemini"
}

// address returns a URL as a person may paste it in its one spelling, and the model that it names, if any.
func (k Kind) address(pasted string) (base *url.URL, model string, ok bool) {
	pasted = cmp.Or(strings.TrimSpace(pasted), k.URL)
	schemeless := !strings.Contains(pasted, "://")
	if schemeless {
		pasted = "http://" + pasted
	}
	base, err := url.Parse(pasted)
	if err != nil || base.Hostname() == "" || base.User != nil || base.Scheme != "http" && base.Scheme != "https" || base.Query().Has("key") {
		return nil, "", false
	}
	if host := base.Hostname(); schemeless && k.NeedsKey && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		base.Scheme = "https" // its key crosses no network in the clear unless the person says so
	}
	base.Path = strings.TrimRight(base.Path, "/")
	switch k.Name {
	case "azure":
		model = responses.AzureAddress(base)
	case "gemini":
		base.Path, _, _ = strings.Cut(base.Path, "/v1beta")
		base.RawQuery = ""
	}
	for _, route := range []string{"/chat/completions", "/responses", "/messages", "/audio/transcriptions", "/audio/speech", "/images/generations", "/inference", "/v1"} {
		if route != "/inference" || base.Path == route { // some gateways have their whole API under a longer path that ends so
			base.Path = strings.TrimSuffix(base.Path, route)
		}
	}
	return base, model, true
}
