package pages

import (
	"net/http"
	"slices"

	"eternego/cycle/plugins"
	"eternego/persona"
)

type pluginRow struct {
	plugins.Report
	Hers bool
}

func pluginRows(all []plugins.Report, hers []string, r *http.Request) leaf[pluginRow] {
	var rows []pluginRow
	for _, report := range all {
		rows = append(rows, pluginRow{report, slices.Contains(hers, report.ID)})
	}
	return sectionOf(rows, r, "plugins")
}

// Shown is as many of its tools as a page lists.
func (p pluginRow) Shown() []plugins.ToolReport { return p.Tools[:min(len(p.Tools), 40)] }

// Users names those who are allowed it.
func (p pluginRow) Users() string { return someOf(p.Personas) }

func pluginsOf(p *persona.Persona, data *page, r *http.Request) leaf[pluginRow] {
	return pluginRows(p.PluginChoices(), data.Her.Config.Plugins, r)
}
