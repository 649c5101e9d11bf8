package pages

import (
	"net/http"
	"time"
)

// quickCookie holds the id of the persona whom this browser last had a quick chat with.
const quickCookie = "eternego-quick"

// app adds the pages of the installed panel and of the desktop companion.
func (s site) app(mux *http.ServeMux) {
	mux.HandleFunc("GET /persona/{id}/news", s.news)
	mux.HandleFunc("GET /quick", s.lastQuick)
	quick := s.hers(quickScreen())
	mux.HandleFunc("GET /persona/{id}/quick", func(w http.ResponseWriter, r *http.Request) {
		if p, err := s.roster.Find(r.PathValue("id")); err == nil {
			http.SetCookie(w, &http.Cookie{Name: quickCookie, Value: p.ID(), Path: "/quick", Expires: time.Now().AddDate(1, 0, 0), HttpOnly: true, SameSite: http.SameSiteLaxMode})
		}
		quick(w, r)
	})
}

// quickScreen is her chat, with a script and a style sheet that make it compact.
func quickScreen() screen { return screen{Name: "quick", Label: "Quick chat", view: chatScreen().view} }

func (s site) lastQuick(w http.ResponseWriter, r *http.Request) {
	to := "/onboarding"
	last, _ := r.Cookie(quickCookie) // without one it is the first persona
	for i, p := range s.roster.All() {
		if i == 0 || last != nil && last.Value == p.ID() {
			to = "/persona/" + p.ID() + "/quick"
		}
	}
	http.Redirect(w, r, to, http.StatusSeeOther)
}
