package pages

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"eternego/home"
)

//go:embed templates static
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": Markdown,
		"accent":   home.Accent,
		"initial":  func(name string) string { return strings.ToUpper(string([]rune(name + "?")[:1])) },
		"sentence": sentence,
		"cures":    cures,
		"howTo":    howTo,
		"when":     when,
		"talk":     threadLink,
		"count":    func(n int) string { return humanize.Comma(int64(n)) },
		"size":     func(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) },
		"json":     object,
		"asset":    asset,
	}).ParseFS(files, "templates/*.html"))
})

// sentence makes an error's words stand by themselves, with what is between backticks as code.
func sentence(text string) template.HTML {
	if first, _, _ := strings.Cut(text, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz,") == "" && first != "eternego" {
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

// object writes keys and values as JSON, for a button's data-body.
func object(keysAndValues ...any) (string, error) {
	fields := map[string]any{}
	for i := 0; i+1 < len(keysAndValues); i += 2 {
		fields[fmt.Sprint(keysAndValues[i])] = keysAndValues[i+1]
	}
	data, err := json.Marshal(fields)
	return string(data), err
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

// style is the colours of every skin, and then the rules that every page has.
func style(skins []home.Skin) []byte {
	var out bytes.Buffer
	for _, s := range skins {
		scheme := map[bool]string{true: "dark", false: "light"}[s.Dark]
		fmt.Fprintf(&out, "[data-skin=%s] { color-scheme: %s; --ground: %s; --raised: %s; --line: %s; --text: %s; --quiet: %s; --good: %s; --bad: %s; --accent: %s; }\n",
			s.Name, scheme, s.Ground, s.Raised, s.Line, s.Text, s.Quiet, s.Good, s.Bad, s.Accents[0])
		for i, accent := range s.Accents {
			fmt.Fprintf(&out, "[data-skin=%s] .accent-%d { --accent: %s; }\n", s.Name, i, accent)
		}
	}
	rules, _ := files.ReadFile("static/style.css") // it is embedded
	return append(out.Bytes(), rules...)
}

// Style sends the style sheet, which the sign-in page needs too.
func Style(skins func() []home.Skin) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = w.Write(style(skins())) // a browser that has gone needs none
	}
}

func static(w http.ResponseWriter, r *http.Request) {
	// Windows may have other types in its registry.
	w.Header().Set("Content-Type", map[string]string{".js": "text/javascript", ".css": "text/css"}[path.Ext(r.URL.Path)]+"; charset=utf-8")
	http.FileServerFS(files).ServeHTTP(w, r)
}

// asset returns the path of a file in static/, or "" if there is none.
func asset(name string) string {
	if _, err := fs.Stat(files, "static/"+name); err != nil {
		return ""
	}
	return "/static/" + name
}
