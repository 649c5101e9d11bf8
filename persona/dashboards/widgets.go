package dashboards

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"eternego/cycle/plugins"
)

// ReadyPanel is a widget template: a panel that is added in one click.
type ReadyPanel struct {
	ID          string      `json:"id" doc:"SOURCE/WIDGET, or plugin/PLUGIN/WIDGET."`
	Group       string      `json:"group"`
	Description string      `json:"description,omitempty"`
	Panel       PanelDesign `json:"panel"`
}

func builtinWidgets() (all []ReadyPanel) {
	if err := json.Unmarshal([]byte(builtinText("widgets.json")), &all); err != nil {
		panic(err) // it is part of the binary, and a test adds each
	}
	return all
}

// Widgets lists the built-in ones, then those of plugins, and says which plugins' cannot be read.
func (k *Keeper) Widgets() (all []ReadyPanel, problems []string) {
	all = builtinWidgets()
	for _, plugin := range k.plugins.Accepted() {
		widgets, err := plugin.Widgets()
		if err != nil {
			problems = append(problems, err.Error())
		}
		for _, widget := range widgets {
			all = append(all, ReadyPanel{"plugin/" + plugin.ID + "/" + widget.ID, plugin.ID, widget.Description, designOf(plugin.ID, widget)})
		}
	}
	return all, problems
}

func designOf(plugin string, w plugins.Widget) PanelDesign {
	show := lower(w.OutputType)
	switch {
	case show == "chart":
		show = AsBar
	case !slices.Contains([]string{AsText, AsNumber, AsTable, AsLine, AsBar, AsPicture, AsPDF}, show): // html too, since no markup is ever shown as such
		show = ""
	}
	if w.QueryType == SQL {
		return PanelDesign{Title: w.Title, Kind: SQL, Show: show, Source: plugin + "/" + w.DataSource, SQL: w.SQL, Schedule: w.DefaultCron}
	}
	if tooOften := checkSchedule(new(w.DefaultCron), Prompt) != nil; tooOften && checkSchedule(new(w.DefaultCron), SQL) == nil {
		w.DefaultCron = "every 15m"
	}
	return PanelDesign{Title: w.Title, Kind: Prompt, Show: show, Prompt: w.Prompt, Outside: true, Schedule: w.DefaultCron}
}

// AddWidget adds the panel of a widget template.
func (k *Keeper) AddWidget(which, widget string) (string, error) {
	all, _ := k.Widgets()
	at := slices.IndexFunc(all, func(w ReadyPanel) bool { return strings.EqualFold(w.ID, widget) })
	if at < 0 {
		return "", missing("there is no widget %.80q; /api/dashboard-widgets lists them", widget)
	}
	return k.change(which, promptsToo, func(d *Dashboard) error { return d.adopt(all[at].Panel) })
}

// adopt adds a panel with what its blanks lack: a range of days for KEY_from and KEY_to, and an empty default for any other.
func (d *Dashboard) adopt(design PanelDesign) error {
	defaults := map[string]string{}
	for _, key := range d.order(&design).unknown {
		stem := strings.TrimSuffix(strings.TrimSuffix(key, "_from"), "_to")
		if p := d.parameter(stem); stem == key || p != nil && p.Type != DateRange {
			defaults[key] = ""
		} else if p == nil {
			d.Parameters = append(d.Parameters, Parameter{Key: stem, Label: strings.ToUpper(stem[:1]) + stem[1:], Type: DateRange, Default: "30d"})
		}
	}
	maps.Copy(defaults, design.Defaults)
	design.Defaults, design.Row = defaults, unplaced
	return d.add(design)
}

// CreateOverview makes a dashboard of the built-in widgets.
func (k *Keeper) CreateOverview(title, persona string) (id string, err error) {
	if persona, err = k.host.Find(persona); err != nil {
		return "", err
	}
	return k.change("", queriesOnly, func(d *Dashboard) (err error) {
		d.Title, d.Persona = cmp.Or(title, "Overview"), persona
		_, d.Zone = k.host.Who(persona)
		group := ""
		for _, widget := range builtinWidgets() {
			if widget.Group != group {
				group = widget.Group
				err = cmp.Or(err, d.add(PanelDesign{Kind: Header, Title: group}))
			}
			err = cmp.Or(err, d.adopt(widget.Panel))
		}
		return err
	})
}
