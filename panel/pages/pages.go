// Package pages renders the panel on the server. Its small scripts call the same API as everyone else.
package pages

import (
	"bytes"
	"embed"
	"hash/crc32"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"eternego/home"
	"eternego/home/life"
	"eternego/persona"
)

const (
	shown   = 60 // messages on a page
	accents = 6
)

//go:embed templates static
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": Markdown,
		"accent":   func(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) % accents },
		"initial":  func(name string) string { return strings.ToUpper(string([]rune(name + "?")[:1])) },
		"sentence": sentence,
		"when":     when,
	}).ParseFS(files, "templates/*.html"))
})

// sentence makes an error's words stand by themselves, with what is between backticks as code.
func sentence(text string) template.HTML {
	if first, _, _ := strings.Cut(text, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" && first != "eternego" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	var out strings.Builder
	for i, part := range strings.Split(text+".", "`") {
		if part = template.HTMLEscapeString(part); i%2 == 1 {
			part = "<code>" + part + "</code>"
		}
		out.WriteString(part)
	}
	return template.HTML(out.String())
}

func when(t time.Time, zone *time.Location) string {
	t, now := t.In(zone), time.Now().In(zone)
	switch t.Format(time.DateOnly) {
	case now.Format(time.DateOnly):
		return t.Format("today, 15:04")
	case now.AddDate(0, 0, -1).Format(time.DateOnly):
		return t.Format("yesterday, 15:04")
	case now.AddDate(0, 0, 1).Format(time.DateOnly):
		return t.Format("tomorrow, 15:04")
	}
	return t.Format("2 Jan 2006, 15:04")
}

func render(name string, data any) template.HTML {
	var out bytes.Buffer
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		panic(err) // the templates are part of the binary, and tests render each
	}
	return template.HTML(out.String())
}

func send(w http.ResponseWriter, status int, name string, data any) {
	page := render(name, data)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(page)) // a browser that has gone needs no page
}

// page is what the templates are given.
type page struct {
	Title, Script string
	Everyone      []persona.Status
	Her           *persona.Status
	Zone          *time.Location
	Problem       string

	Messages  []said
	Earlier   int64 // the id to page back from, if there may be more
	Past      bool
	Questions []life.Approval
	Grants    []home.Grant
}

type said struct {
	*life.Message
	Zone *time.Location
}

// Message renders one message of the chat.
func Message(p *persona.Persona, m *life.Message) template.HTML {
	return render("message", said{m, p.Zone()})
}

// Banner renders what is wrong with her, if anything is.
func Banner(status persona.Status) template.HTML { return render("banner", status) }

// Questions renders what waits for approval.
func Questions(p *persona.Persona) template.HTML {
	open, _ := p.Questions() // her banner tells of a record that cannot be read
	return render("questions", open)
}

// SignIn sends the page for a browser that is not signed in.
func SignIn(w http.ResponseWriter, status int, problem string) {
	send(w, status, "signin", page{Title: "Sign in", Problem: problem})
}

// Style sends the style sheet, which the sign-in page needs too.
func Style(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "static/style.css") }

type site struct{ roster *persona.Roster }

// Register adds the pages to mux.
func Register(mux *http.ServeMux, roster *persona.Roster) {
	s := site{roster}
	mux.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".js") { // Windows may have another type in its registry
			w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		}
		http.FileServerFS(files).ServeHTTP(w, r)
	})
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		to := "/onboarding"
		if all := roster.All(); len(all) > 0 {
			to = "/persona/" + all[0].ID() + "/chat"
		}
		http.Redirect(w, r, to, http.StatusSeeOther)
	})
	mux.Handle("GET /onboarding", s.plain(http.StatusOK, "onboarding", "Welcome", ""))
	mux.Handle("GET /onboarding/create", s.plain(http.StatusOK, "create", "A new persona", "create"))
	mux.Handle("GET /onboarding/migrate", s.plain(http.StatusOK, "restore", "Restore", "restore"))
	mux.Handle("GET /persona/{id}/chat", s.hers("chat", chat))
	mux.Handle("GET /persona/{id}/status", s.hers("status", func(p *persona.Persona, _ *http.Request, data *page) {
		data.Grants, _ = p.Grants() // her banner tells of a file that cannot be read
	}))
	mux.Handle("/", s.missing())
}

func (s site) page(title, script string) page {
	data := page{Title: title, Script: script}
	for _, p := range s.roster.All() {
		data.Everyone = append(data.Everyone, p.Brief())
	}
	return data
}

func (s site) plain(status int, name, title, script string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { send(w, status, name, s.page(title, script)) }
}

func (s site) missing() http.HandlerFunc {
	return s.plain(http.StatusNotFound, "missing", "Not found", "")
}

func (s site) hers(name string, fill func(*persona.Persona, *http.Request, *page)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := s.roster.Find(r.PathValue("id"))
		if err != nil {
			s.missing()(w, r)
			return
		}
		data := s.page(p.Name(), name)
		data.Her, data.Zone = new(p.Status()), p.Zone()
		fill(p, r, &data)
		send(w, http.StatusOK, name, data)
	}
}

// chat leaves out what it cannot read; her banner tells why.
func chat(p *persona.Persona, r *http.Request, data *page) {
	before, _ := strconv.ParseInt(r.URL.Query().Get("before"), 10, 64)
	messages, _ := p.Conversation(life.Main, before, shown)
	for i := range messages {
		data.Messages = append(data.Messages, said{&messages[i], data.Zone})
	}
	if len(messages) == shown {
		data.Earlier = messages[0].ID
	}
	if data.Past = before > 0; data.Past {
		data.Script = ""
	}
	data.Questions, _ = p.Questions()
}
