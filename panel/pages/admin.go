package pages

import (
	"net/http"
	"strings"

	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/persona"
)

type adminView struct {
	Version, Root string
	Settings      home.Settings
	Personas      leaf[*persona.Persona]
	Days          []adminDay // of those
	Keys          leaf[adminKey]
	Plugins       leaf[pluginRow]
}

// adminDay is how one persona is today.
type adminDay struct {
	persona.Status
	Use     life.Usage
	Tokens  int
	Percent int // of her budget
}

type adminKey struct {
	persona.ProviderKey
	Title, Users string
	First        persona.KeyUse
}

func (s site) admin(version string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		data := s.page("admin", "Admin")
		if !data.Admin {
			s.missing()(w, r)
			return
		}
		view := adminView{Version: version, Root: s.roster.Root.Path(), Personas: sectionOf(s.roster.All(), r, "personas")}
		view.Settings, _ = s.roster.Root.Settings() // a broken file enables nothing
		for _, p := range view.Personas.Rows {
			view.Days = append(view.Days, adminDayOf(p))
		}
		var keys []adminKey
		for _, key := range s.roster.ProviderKeys() {
			keys = append(keys, adminKey{key, providerTitle(key.Provider), keyUsers(key.Uses), key.Uses[0]})
		}
		view.Keys = sectionOf(keys, r, "keys")
		view.Plugins = pluginRows(s.roster.PluginReports(), nil, r)
		data.View = view
		send(w, http.StatusOK, data.Name, data)
	}
}

func adminDayOf(p *persona.Persona) adminDay {
	day := adminDay{Status: p.Brief()}
	spending, _ := p.Spending(1) // a record that cannot be read has made her sick
	for _, usage := range spending.Usage {
		day.Use.Add(usage)
	}
	if day.Tokens = day.Use.Input + day.Use.Output; spending.Budget.Limit > 0 {
		day.Percent = 100 * spending.Budget.Used / spending.Budget.Limit
	}
	return day
}

// Cost is empty where no call had a price.
func (d adminDay) Cost() string { return strings.TrimPrefix(d.Use.Money(), "-") }

func keyUsers(uses []persona.KeyUse) string {
	var names []string
	for _, use := range uses {
		names = append(names, use.Name+"’s "+home.Label(use.Slot))
	}
	return someOf(names)
}

func someOf(names []string) string { return prose.Some(names, 6) }
