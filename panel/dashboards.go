package panel

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"eternego/cycle"
	"eternego/panel/pages"
	"eternego/persona"
)

// dashboard sends an open page its dashboard, and then each panel or all of it again, as it is after a change.
func (s sockets) dashboard(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("dashboard")
	if d, err := s.roster.Dashboards.Get(id, 0); err == nil { // events name it by its id, and never by its title
		id = strconv.FormatInt(d.ID, 10)
	}
	whole := func() []frame {
		return []frame{{Event: cycle.Event{Type: persona.DashboardChanged}, HTML: pages.Dashboard(s.roster, id)}}
	}
	listener := s.roster.Listen()
	s.stream(w, r, source{listener, slices.Values(whole()), func(events []cycle.Event) (frames []frame) {
		var changed []int64
		for _, event := range events {
			if of, part, _ := strings.Cut(event.Message, "/"); event.Type == persona.DashboardChanged && of == id {
				panel, err := strconv.ParseInt(part, 10, 64)
				if err != nil {
					return whole()
				}
				changed = append(changed, panel)
			}
		}
		for panel, html := range pages.Panels(s.roster, id, changed) {
			frames = append(frames, frame{Event: cycle.Event{Type: "dashboard_panel"}, ID: panel, HTML: html})
		}
		return frames
	}})
}
