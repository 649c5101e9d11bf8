package pages

import (
	"errors"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"time"

	"eternego/home/prose"
	"eternego/persona"
	"eternego/persona/dashboards"
)

// dashboardView is a dashboard's page. The part that is kept up to date needs no more than Dashboard, Filters, Clicks and Tiles.
type dashboardView struct {
	*dashboards.Dashboard
	Filters []filter
	Clicks  []choice
	Tiles   []tile

	Her      string // her name, if she is here
	Sources  []dashboards.NamedSource
	Shelves  []widgetShelf
	Problems []string
}

type filter struct {
	dashboards.Parameter
	Choices  []choice
	From, To string // of a range of days
	Between  bool   // which was picked by its ends
}

type choice struct {
	Value, Label string
	Current      bool
}

type widgetShelf struct {
	Title   string
	Widgets []dashboards.ReadyPanel
}

func (s site) dashboards(mux *http.ServeMux) {
	mux.HandleFunc("GET /dashboards", func(w http.ResponseWriter, _ *http.Request) {
		data := s.page("dashboards", "Dashboards")
		var err error
		if data.View, err = s.roster.Dashboards.List(); err != nil {
			data.Name, data.Problem = "trouble", err.Error()
		}
		send(w, http.StatusOK, data.Name, data)
	})
	mux.HandleFunc("GET /dashboards/{dashboard}", func(w http.ResponseWriter, r *http.Request) {
		d, err := s.roster.Dashboards.Get(r.PathValue("dashboard"))
		if errors.Is(err, persona.ErrNotFound) {
			s.missing()(w, r)
			return
		}
		data := s.page("trouble", "Dashboards")
		if err != nil {
			data.Problem = err.Error()
		} else {
			data.Name, data.Title, data.View = "dashboard", d.Title, s.withDialogs(dashboardOf(s.roster, d))
		}
		send(w, http.StatusOK, data.Name, data)
	})
}

func (s site) withDialogs(view dashboardView) dashboardView {
	if p := living(s.roster, view.Persona); p != nil {
		view.Her = p.Name()
	}
	var widgets []dashboards.ReadyPanel
	widgets, view.Problems = s.roster.Dashboards.Widgets()
	for _, widget := range widgets {
		if last := len(view.Shelves) - 1; last >= 0 && view.Shelves[last].Title == widget.Group {
			view.Shelves[last].Widgets = append(view.Shelves[last].Widgets, widget)
		} else {
			view.Shelves = append(view.Shelves, widgetShelf{widget.Group, []dashboards.ReadyPanel{widget}})
		}
	}
	view.Sources = s.roster.Dashboards.Sources()
	return view
}

// living returns the persona with that id, or nil if she is not here.
func living(roster *persona.Roster, id string) *persona.Persona {
	if id == "" {
		return nil
	}
	p, _ := roster.Find(id) // which is nil with an error
	return p
}

// Dashboard renders the part of a dashboard's page that changes, or nothing if it is gone.
func Dashboard(roster *persona.Roster, id string) template.HTML {
	d, err := roster.Dashboards.Get(id)
	if err != nil {
		return ""
	}
	return render("dashboard-live", dashboardOf(roster, d))
}

// Panels renders some panels of a dashboard, by id. Those that are gone are left out.
func Panels(roster *persona.Roster, id string, panels []int64) map[int64]template.HTML {
	if len(panels) == 0 {
		return nil
	}
	d, err := roster.Dashboards.Get(id, panels...)
	rendered := map[int64]template.HTML{}
	for i := 0; err == nil && i < len(d.Panels); i++ {
		if p := &d.Panels[i]; slices.Contains(panels, p.ID) {
			rendered[p.ID] = render("dashboard-panel", tileOf(roster, d, p))
		}
	}
	return rendered
}

func dashboardOf(roster *persona.Roster, d *dashboards.Dashboard) dashboardView {
	view := dashboardView{Dashboard: d}
	for _, p := range d.Parameters {
		view.Filters = append(view.Filters, filterOf(p, d.Value(p), time.Now().In(d.Zone)))
	}
	for _, key := range slices.Sorted(maps.Keys(d.Clicked)) {
		view.Clicks = append(view.Clicks, choice{Value: key, Label: prose.ClipBytes(d.Clicked[key], 80)})
	}
	for i := range d.Panels {
		view.Tiles = append(view.Tiles, tileOf(roster, d, &d.Panels[i]))
	}
	return view
}

func filterOf(p dashboards.Parameter, value string, now time.Time) filter {
	f := filter{Parameter: p}
	offer := func(option, label string) {
		if !slices.ContainsFunc(f.Choices, func(c choice) bool { return c.Value == option }) {
			f.Choices = append(f.Choices, choice{option, label, option == value})
		}
	}
	if p.Type != dashboards.DateRange {
		if p.Default == "" || value == "" {
			offer("", "All")
		}
		for _, option := range p.Options {
			offer(option, option)
		}
		return f
	}
	offer("1d", "Today")
	for _, each := range []string{"7d", "30d", "90d", "365d", p.Default, value} {
		if last := len(each) - 1; last > 0 && each[last] == 'd' {
			offer(each, fmt.Sprintf("The last %s days", each[:last]))
		}
	}
	if offer("", "All time"); value != "" {
		f.From, f.To, _ = dashboards.Days(value, now)
	}
	f.Between = !slices.ContainsFunc(f.Choices, func(c choice) bool { return c.Current })
	return f
}
