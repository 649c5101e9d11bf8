package pages

import (
	"cmp"
	"net/http"
	"slices"

	"eternego/home"
	"eternego/organs"
	"eternego/organs/providers"
	kinds "eternego/persona/templates"
)

// modelPicker is the fields that choose a model. static/picker.js lists the models of the server that they name.
type modelPicker struct {
	ID        string
	Prefix    string // of the fields' names
	Route     string // that lists models
	Providers []providerOption
	Unchosen  string // the label of the option that names no provider, if there is to be one
	Chosen    home.Organ
	KeyHint   string
}

type providerOption struct {
	Name, Title string
	Usual       string // its own URL
	Hers        string // the one at which she has it
}

func providerTitle(name string) string {
	return cmp.Or(map[string]string{
		"ollama": "Ollama", "openai-compatible": "OpenAI-compatible", "anthropic": "Anthropic", "openai": "OpenAI", "gemini": "Gemini", "xai": "xAI", "azure": "Azure",
	}[name], name)
}

func providerOptions(host organs.Host, job organs.Job) (all []providerOption) {
	for _, kind := range providers.All(host) {
		if kind.Does(job) {
			all = append(all, providerOption{Name: kind.Name, Title: providerTitle(kind.Name), Usual: kind.URL})
		}
	}
	return all
}

type onboardingView struct {
	Mind  modelPicker
	Kinds []kinds.Template // the usual one first
}

func (s site) onboarding(mux *http.ServeMux) {
	mux.Handle("GET /onboarding", s.plain(http.StatusOK, "onboarding", "Welcome"))
	step := func(path, name, title, prefix, unchosen string) {
		mux.HandleFunc("GET /onboarding/"+path, func(w http.ResponseWriter, _ *http.Request) {
			data := s.page(name, title)
			view := onboardingView{Mind: modelPicker{ID: "mind", Prefix: prefix, Route: "/api/config/models", Providers: providerOptions(s.roster, organs.Think), Unchosen: unchosen}}
			var err error
			if view.Kinds, err = s.roster.Templates(); err != nil {
				data.Problem = err.Error()
			}
			if at := slices.IndexFunc(view.Kinds, func(t kinds.Template) bool { return t.Name == kinds.Default }); at > 0 {
				view.Kinds = slices.Concat(view.Kinds[at:at+1], view.Kinds[:at], view.Kinds[at+1:])
			}
			data.View = view
			send(w, http.StatusOK, name, data)
		})
	}
	step("create", "create", "A new persona", "thinking_", "")
	step("migrate", "restore", "Restore", "", "The one that she had")
	step("import", "import", "Import", "thinking.", "The one that it names")
}
