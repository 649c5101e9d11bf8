package persona

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/home/recall"
	"eternego/organs/documents"
	"eternego/persona/dashboards"
)

// DashboardChanged is the type of the roster's event for that. Its Message is the
// dashboard's id, and then a slash and a panel's id if only that one's content is new.
const DashboardChanged = "dashboard"

// dashboardHost is the roster, as dashboards need it.
type dashboardHost struct{ *Roster }

func (r *Roster) openDashboards() {
	r.Dashboards, r.pdfs = dashboards.Open(r.Root, r.Plugins, dashboardHost{r}, r.Log), documents.NewReader()
}

func (h dashboardHost) Find(who string) (string, error) {
	if who == "" {
		if all := h.All(); len(all) > 0 {
			return all[0].ID(), nil
		}
		return "", nil
	}
	p, err := h.Roster.Find(who)
	if err != nil {
		return "", err
	}
	return p.ID(), nil
}

func (h dashboardHost) Who(id string) (string, *time.Location) {
	if p := h.byID(id); p != nil {
		return p.Name(), p.Zone()
	}
	return "", time.Local
}

func (h dashboardHost) Changed(dashboard, panel int64) {
	what := strconv.FormatInt(dashboard, 10)
	if panel != 0 {
		what += "/" + strconv.FormatInt(panel, 10)
	}
	h.events.send(cycle.Event{Type: DashboardChanged, Message: what})
}

// Ask refuses what needs approval in a scheduled refresh, since nobody is looking.
func (h dashboardHost) Ask(ctx context.Context, q dashboards.Question) (dashboards.PanelContent, error) {
	content := dashboards.PanelContent{By: q.Persona}
	p := h.byID(q.Persona)
	if p == nil {
		return content, refuse(ErrNotFound, "this dashboard has no persona to ask; choose one in its settings")
	}
	p.begin()
	result, err := p.Errand(ctx, Errand{
		Kind: life.ForDashboard, From: "the dashboard " + q.Dashboard, Text: q.Text, Outside: q.Outside,
		Background: q.Scheduled, Unattended: q.Scheduled, Waiting: q.Waiting,
		Events: func(event cycle.Event) {
			if event.Type == cycle.Sent && len(content.Files) < MaxFiles && !slices.Contains(content.Files, event.File.Name) {
				content.Files = append(content.Files, event.File.Name)
			}
		},
	})
	content.Text = strings.TrimSpace(result.Reply)
	return content, err
}

// Pin puts a reply of hers on a dashboard, or on a new one if that is "", and returns the dashboard's id.
func (p *Persona) Pin(message int64, dashboard, title string) (string, error) {
	m, err := p.MessageByID(message)
	if err != nil {
		return "", err
	}
	if m.Role != life.Assistant || m.Text == "" && len(m.Files) == 0 {
		return "", refuse(ErrInvalid, "message %d is no reply of hers; pin one that is", message)
	}
	reply := dashboards.PanelContent{Text: m.Text, By: p.ID()}
	for _, file := range m.Files {
		if reply.Files = append(reply.Files, file.Name); strings.HasSuffix(m.Text, ": "+file.Name+")") {
			reply.Text = ""
		}
	}
	if title == "" {
		title = "From " + p.Name() + m.Time.In(p.Zone()).Format(", 2 January")
	}
	return p.roster.Dashboards.Pin(dashboard, title, reply)
}

// FirstPage draws the first page of a PDF of her media as a JPEG.
func (p *Persona) FirstPage(ctx context.Context, name string) ([]byte, error) {
	file, found, err := p.OpenMedia(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if found.Type != "application/pdf" {
		return nil, refuse(ErrInvalid, "%.120q is no PDF; name one that is", name)
	}
	return p.roster.pdfs.FirstPage(ctx, documents.Source{Name: name, File: file, Compiled: p.home.Root.Sub("cache", "pdfium")})
}

// forgetPass is what is done for each persona who is to forget a phrase.
type forgetPass = func(*Persona, context.Context, string) (Forgotten, error)

// andDashboards has a pass cover her dashboards too. That for p also covers those whose persona is gone, which nobody else could.
func (p *Persona) andDashboards(pass forgetPass, remove bool) forgetPass {
	return func(her *Persona, ctx context.Context, words string) (Forgotten, error) {
		found, err := pass(her, ctx, words)
		if err != nil {
			return found, err
		}
		phrase, _ := recall.NewPhrase(words) // the pass has taken it
		traces, elsewhere, err := p.roster.Dashboards.Forget(phrase, func(id string) bool { return id == her.ID() || her == p && p.roster.byID(id) == nil }, remove)
		if len(traces) > 0 {
			found.Counts[dashboards.InDashboard] = len(traces)
		}
		const listed = 200
		found.Listed, found.Elsewhere = append(found.Listed, traces[:min(len(traces), listed)]...), append(found.Elsewhere, elsewhere...)
		return found, err
	}
}
