package plugins

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"eternego/home/disk"
)

const (
	widgetsFile = "widgets.yaml"
	maxWidgets  = 1 << 20 // bytes
)

// Widget is a template for a panel of a dashboard.
type Widget struct {
	ID          string `yaml:"id"`
	Title       string `yaml:"title"`
	Description string `yaml:"description"`
	QueryType   string `yaml:"queryType"` // "sql" or "prompt"
	DataSource  string `yaml:"dataSource"`
	SQL         string `yaml:"sql"`
	Prompt      string `yaml:"prompt"`
	OutputType  string `yaml:"outputType"`
	DefaultCron string `yaml:"defaultCron"`
}

// Sources returns its data sources with whole paths. A relative path is in its data folder,
// unless only its own folder has that file. One that leads to another's files in the root is left out.
func (p *Plugin) Sources() (sources []DataSource) {
	for _, source := range p.DataSources {
		if !filepath.IsAbs(source.Path) {
			made, shipped := p.Data.Path(source.Path), p.Folder.Path(source.Path)
			if source.Path = made; !disk.Exists(made) && disk.Exists(shipped) {
				source.Path = shipped
			}
		}
		if real, err := filepath.EvalSymlinks(source.Path); err == nil {
			source.Path = real
		}
		if !disk.Within(source.Path, p.root) || disk.Within(source.Path, string(p.Data)) || disk.Within(source.Path, string(p.Folder)) {
			sources = append(sources, source)
		}
	}
	return sources
}

// Widgets reads widgets.yaml, which is a list, alone or under the key "widgets". It need not exist.
func (p *Plugin) Widgets() ([]Widget, error) {
	text, err := p.Folder.ReadText(widgetsFile)
	var widgets []Widget
	if err == nil {
		widgets, err = parseWidgets(text, p.DataSources)
	}
	if err != nil {
		return nil, fmt.Errorf("the plugin %s has a mistake in %s: %w", p.ID, p.Folder.Path(widgetsFile), err)
	}
	return widgets, nil
}

func parseWidgets(text string, sources []DataSource) (widgets []Widget, err error) {
	if len(text) > maxWidgets {
		return nil, errors.New("it is larger than 1 MiB")
	}
	var file yaml.Node
	if err = yaml.Unmarshal([]byte(text), &file); err == nil && len(file.Content) > 0 {
		list := file.Content[0]
		if list.Kind == yaml.MappingNode && len(list.Content) == 2 && strings.EqualFold(list.Content[0].Value, "widgets") {
			list = list.Content[1]
		}
		err = list.Decode(&widgets)
	}
	if err != nil {
		return nil, fmt.Errorf("it must be a list of widgets (%s)", oneLine(strings.TrimPrefix(err.Error(), "yaml: "), 200))
	}
	for i := range widgets {
		if err := widgets[i].settle(sources); err != nil {
			return nil, fmt.Errorf("widget %d %w", i+1, err)
		}
	}
	if _, err := twice(each(widgets, func(w Widget) string { return w.ID })).blame(); err != nil {
		return nil, err
	}
	return widgets, nil
}

// settle fills in what can be left out, and says what is missing.
func (w *Widget) settle(sources []DataSource) error {
	w.QueryType = strings.TrimPrefix(strings.ToLower(w.QueryType), "agent-")
	if w.QueryType == "sql" && w.DataSource == "" && len(sources) == 1 {
		w.DataSource = sources[0].ID
	}
	switch {
	case w.ID == "" || w.Title == "":
		return errors.New("needs an id and a title")
	case w.QueryType != "sql" && w.QueryType != "prompt":
		return errors.New("needs a queryType of sql or prompt")
	case w.QueryType == "sql" && w.SQL == "" || w.QueryType == "prompt" && w.Prompt == "":
		return errors.New("needs its " + w.QueryType)
	case w.QueryType == "sql" && !slices.ContainsFunc(sources, func(d DataSource) bool { return d.ID == w.DataSource }):
		return fmt.Errorf("reads the data source %.40q, which the manifest does not name", w.DataSource)
	}
	return nil
}
