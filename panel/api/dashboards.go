package api

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"eternego/persona"
	"eternego/persona/dashboards"
	"eternego/persona/dashboards/query"
)

// DashboardSocket is the route over which an open dashboard is kept up to date.
const DashboardSocket = "GET /ws/dashboards/{dashboard}"

// NewDashboard is a dashboard to make.
type NewDashboard struct {
	dashboards.Design
	Overview bool `json:"overview,omitempty" doc:"Fill it with the built-in widgets. Only title and persona are read then."`
}

// DashboardFile is an exported dashboard, as people save it.
type DashboardFile struct {
	Name    string `json:"name,omitempty" doc:"Of the file, for the sentence about a mistake in it."`
	Text    string `json:"text"`
	Persona string `json:"persona,omitempty" doc:"In place of the one that it names."`
}

// ImportedDashboard is what an import made.
type ImportedDashboard struct {
	dashboards.Dashboard
	Warning string `json:"warning,omitempty"`
}

// DashboardWidgets is what can be added in one click.
type DashboardWidgets struct {
	Widgets  []dashboards.ReadyPanel `json:"widgets"`
	Problems []string                `json:"problems,omitempty" doc:"Why a plugin's are missing."`
}

// Pinning is a reply to put on a dashboard.
type Pinning struct {
	Message   int64  `json:"message" doc:"Its id in /conversation."`
	Dashboard string `json:"dashboard,omitempty" doc:"An id or a title. Without one, a new dashboard is made."`
	Title     string `json:"title,omitempty" doc:"Of the panel."`
}

// Patience says whether a change of a dashboard waits for the refreshes that it begins.
type Patience struct {
	Wait bool `query:"wait" default:"true" doc:"Answer once no panel is being refreshed. With false they go on afterwards, and the answer has no content."`
}

// WhichDashboard names a dashboard in a path.
type WhichDashboard struct {
	Dashboard string `path:"dashboard" doc:"Its id, or its title in any letter case."`
}

type onDashboard[T any] struct {
	WhichDashboard
	Patience
	Body T
}

// WhichPanel names a panel in a path.
type WhichPanel struct {
	WhichDashboard
	Panel int64 `path:"panel"`
}

// reads adds a route of the dashboards.
func reads[I, O any](r *routes, route, summary string, run func(context.Context, *dashboards.Keeper, *I) (O, error)) {
	handle(r, route, summary, func(ctx context.Context, in *I) (O, error) {
		return run(ctx, r.Roster.Dashboards, in)
	})
}

func (p Patience) patience() Patience { return p }

// after returns the dashboard with that id as a change has left it.
func (p Patience) after(ctx context.Context, k *dashboards.Keeper, id string, err error, only ...int64) (dashboards.Dashboard, error) {
	var d *dashboards.Dashboard
	if err == nil && p.Wait {
		d, err = k.Settled(ctx, id, only...)
	} else if err == nil {
		d, err = k.Get(id, 0)
	}
	if err != nil {
		return dashboards.Dashboard{}, err
	}
	return *d, nil
}

// changes adds a route that changes a dashboard, and answers with it.
func changes[I interface{ patience() Patience }](r *routes, path, summary string, run func(*dashboards.Keeper, *I) (id string, err error)) {
	reads(r, "POST /api/dashboards"+path, summary, func(ctx context.Context, k *dashboards.Keeper, in *I) (dashboards.Dashboard, error) {
		id, err := run(k, in)
		return (*in).patience().after(ctx, k, id, err)
	})
}

func (r *routes) dashboards() {
	reads(r, "GET /api/dashboards", "The dashboards, by title", func(_ context.Context, k *dashboards.Keeper, _ *struct{}) ([]dashboards.Listed, error) {
		return k.List()
	})
	type creating struct {
		Patience
		Body NewDashboard
	}
	changes(r, "", "Make a dashboard, and run its queries", func(k *dashboards.Keeper, in *creating) (string, error) {
		if in.Body.Overview {
			return k.CreateOverview(in.Body.Title, in.Body.Persona)
		}
		return k.Create(in.Body.Design)
	})
	type importing struct {
		Patience
		Body DashboardFile
	}
	reads(r, "POST /api/dashboard-files", "Make a dashboard of an exported file", func(ctx context.Context, k *dashboards.Keeper, in *importing) (ImportedDashboard, error) {
		id, warning, err := k.Import(in.Body.Name, in.Body.Text, in.Body.Persona)
		d, err := in.after(ctx, k, id, err)
		return ImportedDashboard{d, warning}, err
	})
	reads(r, "GET /api/dashboards/{dashboard}", "A dashboard as it was last refreshed; nothing is run", func(_ context.Context, k *dashboards.Keeper, in *WhichDashboard) (dashboards.Dashboard, error) {
		d, err := k.Get(in.Dashboard)
		return *cmp.Or(d, new(dashboards.Dashboard)), err
	})
	reads(r, "GET /api/dashboards/{dashboard}/export", "Its design, which /api/dashboard-files takes", func(_ context.Context, k *dashboards.Keeper, in *WhichDashboard) (dashboards.Design, error) {
		return k.Export(in.Dashboard)
	})
	changes(r, "/{dashboard}", "Replace its title, schedule and parameters", func(k *dashboards.Keeper, in *onDashboard[dashboards.DashboardSetup]) (string, error) {
		return k.Configure(in.Dashboard, in.Body)
	})
	reads(r, "POST /api/dashboards/{dashboard}/delete", "Delete it with its panels", func(_ context.Context, k *dashboards.Keeper, in *WhichDashboard) (Done, error) {
		return Done{"deleted"}, k.Delete(in.Dashboard)
	})
	reads(r, "POST /api/dashboards/{dashboard}/refresh", "Refresh its panels, or one; a panel that fails has an error",
		func(ctx context.Context, k *dashboards.Keeper, in *onDashboard[*dashboards.Wanted]) (dashboards.Dashboard, error) {
			wanted := *cmp.Or(in.Body, new(dashboards.Wanted))
			id, err := k.Refresh(in.Dashboard, wanted)
			if wanted.Panel != 0 {
				return in.after(ctx, k, id, err, wanted.Panel)
			}
			return in.after(ctx, k, id, err)
		})
	changes(r, "/{dashboard}/filter", "Set values, and refresh the panels that use them", func(k *dashboards.Keeper, in *onDashboard[dashboards.Filtering]) (string, error) {
		return k.Filter(in.Dashboard, in.Body)
	})
	type arranging struct {
		Places []dashboards.Placing `json:"places"`
	}
	changes(r, "/{dashboard}/layout", "Move and resize panels", func(k *dashboards.Keeper, in *onDashboard[arranging]) (string, error) {
		return k.Arrange(in.Dashboard, in.Body.Places)
	})
	r.dashboardPanels()
	r.dashboardSources()
	r.describe(func(described *huma.OpenAPI) {
		if r.Frame == nil {
			return
		}
		d, op := document{described}, named(operation(DashboardSocket, "A dashboard as the panel shows it, and then each change"))
		op.Parameters = []*huma.Param{{In: "path", Name: "dashboard", Required: true, Schema: &huma.Schema{Type: "string"}}}
		op.Responses = map[string]*huma.Response{"101": d.response("A websocket, as /ws/system is.", content{asJSON: r.Frame}), "default": d.response("Error", content{asJSON: Problem{}})}
		d.AddOperation(&op)
	})
}

func (r *routes) dashboardPanels() {
	changes(r, "/{dashboard}/panels", "Add a panel, and refresh it", func(k *dashboards.Keeper, in *onDashboard[dashboards.PanelDesign]) (string, error) {
		return k.AddPanel(in.Dashboard, in.Body)
	})
	type editing struct {
		WhichPanel
		Patience
		Body dashboards.PanelDesign
	}
	changes(r, "/{dashboard}/panels/{panel}", "Replace a panel's design; without a w it keeps its place", func(k *dashboards.Keeper, in *editing) (string, error) {
		return k.EditPanel(in.Dashboard, in.Panel, in.Body)
	})
	type removing struct {
		WhichPanel
		Patience
	}
	changes(r, "/{dashboard}/panels/{panel}/remove", "Remove a panel", func(k *dashboards.Keeper, in *removing) (string, error) {
		return k.RemovePanel(in.Dashboard, in.Panel)
	})
	type exporting struct {
		WhichPanel
		Plain bool `query:"plain" doc:"For a program: no byte order mark, and no apostrophe before text that a spreadsheet would misread."`
	}
	handleRaw(r, "GET /api/dashboards/{dashboard}/panels/{panel}/csv", "All the rows of a panel; its query is run again", func(ctx context.Context, in *exporting, w http.ResponseWriter) error {
		title, figures, err := r.Roster.Dashboards.Whole(ctx, in.Dashboard, in.Panel)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": cmp.Or(strings.ToValidUTF8(title[:min(len(title), 100)], ""), "panel") + ".csv"}))
		return dashboards.WriteCSV(w, figures, in.Plain)
	})
	hers(r, "POST /pin", "Put a reply of hers on a dashboard", func(ctx context.Context, p *persona.Persona, in *with[Pinning]) (dashboards.Dashboard, error) {
		id, err := p.Pin(in.Body.Message, in.Body.Dashboard, in.Body.Title)
		return Patience{}.after(ctx, r.Roster.Dashboards, id, err)
	})
	type paged struct {
		Who
		Name string `path:"filename"`
	}
	hersRaw(r, "GET /media/{filename}/page", "The first page of a PDF of her media, as a picture", func(ctx context.Context, p *persona.Persona, in *paged, w http.ResponseWriter) error {
		picture, err := p.FirstPage(ctx, in.Name)
		if err == nil {
			w.Header().Set("Content-Type", "image/jpeg")
			_, err = w.Write(picture)
		}
		return err
	})
}

func (r *routes) dashboardSources() {
	reads(r, "GET /api/dashboard-sources", "The data sources: built in, and of plugins", func(_ context.Context, k *dashboards.Keeper, _ *struct{}) ([]dashboards.NamedSource, error) {
		return k.Sources(), nil
	})
	type named struct {
		Source string `query:"source" required:"true"`
	}
	reads(r, "GET /api/dashboard-sources/tables", "The tables and columns of a data source", func(ctx context.Context, k *dashboards.Keeper, in *named) ([]dashboards.SourceTable, error) {
		return k.Tables(ctx, in.Source)
	})
	type trying struct {
		WhichDashboard
		Body dashboards.PanelDesign
	}
	reads(r, "POST /api/dashboards/{dashboard}/query", "Run the query of a panel that is not stored", func(ctx context.Context, k *dashboards.Keeper, in *trying) (query.Figures, error) {
		figures, err := k.Try(ctx, in.Dashboard, in.Body)
		return *cmp.Or(figures, new(query.Figures)), err
	})
	reads(r, "GET /api/dashboard-widgets", "The widget templates: built in, and of plugins", func(_ context.Context, k *dashboards.Keeper, _ *struct{}) (all DashboardWidgets, _ error) {
		all.Widgets, all.Problems = k.Widgets()
		return all, nil
	})
	type adopting struct {
		Widget string `json:"widget"`
	}
	changes(r, "/{dashboard}/widgets", "Add the panel of a widget template", func(k *dashboards.Keeper, in *onDashboard[adopting]) (string, error) {
		return k.AddWidget(in.Dashboard, in.Body.Widget)
	})
}
