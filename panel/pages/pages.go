// Package pages renders the panel on the server. Its small scripts call the same API as everyone else.
package pages

import (
	"html/template"
	"net/http"
	"slices"
	"time"

	"eternego/home"
	"eternego/persona"
)

// screen is one of her pages. It has the template of its Name, and the script and style sheet of that name if there are any.
type screen struct {
	Name, Label string
	Tabs        []tab // the first is the screen itself
	view        func(*persona.Persona, *page, *http.Request) (any, error)
}

// tab is a part of a screen, at the screen's path and then its Name.
type tab struct{ Name, Label string }

func screens() []screen {
	return []screen{
		chatScreen(),
		memoryScreen(),
		instructionsScreen(),
		calendarScreen(),
		statusScreen(),
		settingsScreen(),
	}
}

// page is what a template is given.
type page struct {
	Title    string
	Name     string // of its template
	Skin     string
	Skins    func() []home.Skin
	Admin    bool // the admin page is served
	AWS      bool // secrets are looked for there
	Everyone []persona.Status
	Problem  string // in place of View

	Her     *persona.Status
	Zone    *time.Location
	Screens []screen
	Screen  screen
	Tab     string
	View    any // what its screen made

	HandedBack int // on the board
}

// Path is where her pages lie.
func (p page) Path() string { return "/persona/" + p.Her.Config.ID }

// Banner renders what is wrong with her, if anything is.
func Banner(status persona.Status) template.HTML { return render("banner", status) }

type site struct{ roster *persona.Roster }

// Register adds the pages to mux.
func Register(mux *http.ServeMux, roster *persona.Roster, version string) {
	s := site{roster}
	mux.HandleFunc("GET /static/{file}", static)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		to := "/onboarding"
		if all := roster.All(); len(all) > 0 {
			to = "/persona/" + all[0].ID() + "/chat"
		}
		http.Redirect(w, r, to, http.StatusSeeOther)
	})
	s.keys(mux)
	s.onboarding(mux)
	s.board(mux)
	s.dashboards(mux)
	s.app(mux)
	mux.Handle("GET /admin", s.admin(version))
	for _, each := range screens() {
		mux.Handle("GET /persona/{id}/"+each.Name, s.hers(each))
		mux.Handle("GET /persona/{id}/"+each.Name+"/{tab}", s.hers(each))
	}
	mux.HandleFunc("GET /persona/{id}/chat/part/{part}", s.chatPart)
	mux.HandleFunc("GET /persona/{id}/cures", sendCures)
	mux.Handle("/", s.missing())
}

func (s site) page(name, title string) page {
	settings, _ := s.roster.Root.Settings() // the daemon reports a broken one when it starts
	data := page{Name: name, Title: title, Skin: s.roster.Skin().Name, Skins: s.roster.Skins, Admin: settings.AdminEnabled, AWS: settings.AWS.Secrets.Enabled}
	data.HandedBack = handedBack(s.roster)
	for _, p := range s.roster.All() {
		data.Everyone = append(data.Everyone, p.Brief())
	}
	return data
}

func (s site) plain(status int, name, title string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { send(w, status, name, s.page(name, title)) }
}

func (s site) missing() http.HandlerFunc { return s.plain(http.StatusNotFound, "missing", "Not found") }

func (s site) hers(screen screen) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := s.roster.Find(r.PathValue("id"))
		name := r.PathValue("tab")
		if err != nil || name != "" && !slices.ContainsFunc(screen.Tabs, func(each tab) bool { return each.Name == name }) {
			s.missing()(w, r)
			return
		}
		data := s.page(screen.Name, p.Name()+" · "+screen.Label)
		data.Her, data.Zone, data.Screens, data.Screen, data.Tab = new(p.Status()), p.Zone(), screens(), screen, name
		if name == "" && len(screen.Tabs) > 0 {
			data.Tab = screen.Tabs[0].Name
		}
		if data.View, err = screen.view(p, &data, r); err != nil {
			data.Name, data.Problem = "trouble", err.Error()
		}
		send(w, http.StatusOK, data.Name, data)
	}
}
