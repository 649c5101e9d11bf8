package dashboards

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"eternego/home/prose"
	"eternego/persona/dashboards/query"
)

// The kinds of panel.
const (
	Static = "static"
	Header = "header"
	Prompt = "prompt"
	SQL    = "sql"
)

// The ways to show one.
const (
	AsText    = "text"
	AsNumber  = "number"
	AsTable   = "table"
	AsLine    = "line"
	AsBar     = "bar"
	AsPicture = "image"
	AsPDF     = "pdf"
)

// The types of parameter.
const (
	Select    = "select"
	Options   = "options"
	DateRange = "date-range"
)

const (
	maxDashboards = 100
	maxPanels     = 50
	maxParameters = 20 // also of a panel's defaults, rules and files
	maxOptions    = 500
	maxName       = 200 // characters of a title, a label or an option
	maxText       = 100_000
	maxDesign     = 512 << 10 // bytes, so that every export can be imported
	maxValue      = 2100      // bytes of a value that was clicked, which is a cell
)

// Design is a dashboard as it is exported: all that its person made, and nothing that a refresh did.
type Design struct {
	Format int `json:"format,omitempty" doc:"1."`
	DashboardSetup
	Panels []PanelDesign `json:"panels,omitempty"`
}

// DashboardSetup is what a dashboard has beside its panels.
type DashboardSetup struct {
	Title      string      `json:"title"`
	Persona    string      `json:"persona,omitempty" doc:"Who answers its prompts, and whose time zone it keeps."`
	Schedule   string      `json:"schedule,omitempty" doc:"Cron, or any repeat of the calendar, for each panel that has none of its own."`
	Parameters []Parameter `json:"parameters,omitempty"`
}

// Parameter is a filter. Its value fills {key} and {{key}} in panels.
type Parameter struct {
	Key     string   `json:"key"`
	Label   string   `json:"label,omitempty"`
	Type    string   `json:"type" doc:"select, options or date-range, which fills KEY_from and KEY_to."`
	Options []string `json:"options,omitempty"`
	Default string   `json:"default,omitempty" doc:"An option; for a date-range, 30d or 2027-01-01..2027-03-31. Empty is all."`
}

// PanelDesign is what a panel is made to be.
type PanelDesign struct {
	Title    string            `json:"title,omitempty"`
	Kind     string            `json:"kind" doc:"static, header, prompt or sql."`
	Show     string            `json:"show,omitempty" doc:"text, number, table, line, bar, image or pdf."`
	Text     string            `json:"text,omitempty" doc:"The Markdown of a static panel."`
	Files    []string          `json:"files,omitempty" doc:"Of a static panel: names in the media of the persona that by names."`
	By       string            `json:"by,omitempty" doc:"The id of the persona whose words and files a static panel holds."`
	Prompt   string            `json:"prompt,omitempty"`
	Outside  bool              `json:"outside,omitempty" doc:"The prompt came from a plugin or a file, so she takes it as outside text."`
	Source   string            `json:"source,omitempty"`
	SQL      string            `json:"sql,omitempty"`
	Schedule string            `json:"schedule,omitempty" doc:"Empty for that of the dashboard, none for by hand only."`
	Defaults map[string]string `json:"defaults,omitempty" doc:"Values for keys that have no other."`
	Rules    []RowRule         `json:"rules,omitempty"`
	Spot
}

// RowRule has a click on a row set a parameter to what the row holds in a column.
type RowRule struct {
	On     string `json:"on,omitempty" doc:"rowClick."`
	Param  string `json:"param"`
	Column string `json:"column"`
}

// Filtering is what has been picked on a dashboard, by key.
type Filtering struct {
	Chosen  map[string]string `json:"chosen,omitempty" doc:"From the parameter's options."`
	Clicked map[string]string `json:"clicked,omitempty" doc:"From a row. It goes before a chosen value, and is outside text."`
}

// Dashboard is one as it is now. Its panels are in reading order.
type Dashboard struct {
	ID int64 `json:"id"`
	DashboardSetup
	Filtering
	Panels []Panel `json:"panels"`

	Zone  *time.Location `json:"-"`
	since time.Time      // its schedule was set
}

// Panel is one as it is now.
type Panel struct {
	ID int64 `json:"id"`
	PanelDesign
	Content    PanelContent `json:"content"`
	Refreshed  time.Time    `json:"refreshed,omitzero" doc:"When its content was made."`
	Error      string       `json:"error,omitempty" doc:"Why its last refresh failed. The content is that of an earlier one."`
	Outdated   bool         `json:"outdated,omitempty" doc:"Its content was made from another query, prompt or value of a filter."`
	Refreshing bool         `json:"refreshing,omitempty"`
	Waiting    string       `json:"waiting,omitempty" doc:"What she waits to be allowed."`
	Next       time.Time    `json:"next,omitzero" doc:"Its next scheduled refresh."`

	basis      string    // what its content was made from
	since, ran time.Time // its schedule was set, and last began a refresh
}

// PanelContent is what a panel shows.
type PanelContent struct {
	Text    string         `json:"text,omitempty" doc:"Markdown."`
	Figures *query.Figures `json:"figures,omitempty" doc:"The rows of a query, or the first table in text that is shown as figures."`
	Files   []string       `json:"files,omitempty" doc:"Names in the media of the persona that by names."`
	By      string         `json:"by,omitempty"`
}

// Refreshes reports whether something has to be run for its content.
func (p *PanelDesign) Refreshes() bool { return p.Kind == Prompt || p.Kind == SQL }

// Tabular reports whether it is shown as rows and columns, or from them.
func (p *PanelDesign) Tabular() bool {
	return slices.Contains([]string{AsNumber, AsTable, AsLine, AsBar}, p.Show)
}

// Panel returns the one with that id.
func (d *Dashboard) Panel(id int64) (*Panel, error) {
	if at := slices.IndexFunc(d.Panels, func(p Panel) bool { return p.ID == id }); at >= 0 {
		return &d.Panels[at], nil
	}
	return nil, missing("that dashboard has no panel %d; `eternego dashboard show %d` lists those that it has", id, d.ID)
}

func lower(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

func checkName(name *string, what string) error {
	if *name = prose.Line(*name); utf8.RuneCountInString(*name) > maxName {
		return invalid("%s may have %d characters; shorten it", what, maxName)
	}
	return nil
}

func checkKey(key *string) error {
	*key = strings.TrimSpace(*key)
	if *key == "" || len(*key) > 40 || keyLength(*key) != len(*key) {
		return invalid("%.50q cannot be a key; use up to 40 letters, digits and _, and begin with a letter", *key)
	}
	return nil
}

// check tidies it as it is stored, or says what is wrong.
func (s *DashboardSetup) check() error {
	if err := cmp.Or(checkName(&s.Title, "a title"), checkSchedule(&s.Schedule, SQL)); err != nil {
		return err
	}
	if s.Schedule == byHand {
		s.Schedule = ""
	}
	switch {
	case s.Title == "":
		return invalid("a dashboard needs a title; give it one")
	case len(s.Parameters) > maxParameters:
		return invalid("a dashboard may have %d filters; remove some", maxParameters)
	}
	taken := map[string]bool{today: true}
	for i := range s.Parameters {
		p := &s.Parameters[i]
		if err := p.check(); err != nil {
			return err
		}
		for key := range p.values("", time.Time{}) {
			if taken[key] {
				return invalid("the key %s is taken; give that filter another", key)
			}
			taken[key] = true
		}
	}
	return nil
}

func (p *Parameter) check() error {
	if err := cmp.Or(checkKey(&p.Key), checkName(&p.Label, "a label"), checkName(&p.Default, "a default")); err != nil {
		return err
	}
	switch p.Type, p.Label = lower(p.Type), cmp.Or(p.Label, p.Key); {
	case p.Type == DateRange:
		p.Options = nil
	case p.Type != Select && p.Type != Options:
		return invalid("the filter %s has the type %.40q; choose select, options or date-range", p.Key, p.Type)
	case len(p.Options) > maxOptions:
		return invalid("the filter %s may have %d options; remove some", p.Key, maxOptions)
	}
	given := p.Options
	p.Options = nil
	for _, option := range given {
		if err := checkName(&option, "an option"); err != nil {
			return err
		}
		if option != "" && !slices.Contains(p.Options, option) {
			p.Options = append(p.Options, option)
		}
	}
	if p.Type != DateRange && len(p.Options) == 0 {
		return invalid("the filter %s has nothing to choose from; give it some options", p.Key)
	}
	return p.admits(p.Default)
}

// check tidies it as it is stored, with nothing that its kind does not use, or says what is wrong.
func (p *PanelDesign) check() error {
	given := *p
	*p = PanelDesign{Title: given.Title, Kind: lower(given.Kind), Show: lower(given.Show), Defaults: given.Defaults, Rules: slices.Clone(given.Rules), Spot: given.Spot}
	shows, needs := []string{AsText, AsNumber, AsTable, AsLine, AsBar, AsPicture, AsPDF}, ""
	switch p.Kind {
	case Header:
		if p.Show, p.Rules = AsText, nil; strings.TrimSpace(p.Title) == "" {
			needs = "a title"
		}
	case Static:
		if p.Text, p.Files, p.By = strings.TrimSpace(given.Text), given.Files, given.By; p.Text == "" && (len(p.Files) == 0 || p.By == "") {
			needs = "some text, or a file of hers"
		}
	case Prompt:
		if p.Prompt, p.Outside, p.Schedule = strings.TrimSpace(given.Prompt), given.Outside, given.Schedule; p.Prompt == "" {
			needs = "something to ask her"
		}
	case SQL:
		p.Source, p.SQL, p.Schedule, p.Show, shows = lower(given.Source), strings.TrimSpace(given.SQL), given.Schedule, cmp.Or(p.Show, AsTable), shows[:5]
		if p.Source == "" || p.SQL == "" {
			needs = "a data source and a query"
		}
	default:
		return invalid("there is no kind of panel called %.40q; choose static, header, prompt or sql", p.Kind)
	}
	switch p.Show = cmp.Or(p.Show, AsText); {
	case needs != "":
		return invalid("that panel needs %s; fill it in", needs)
	case !slices.Contains(shows, p.Show):
		return invalid("that panel cannot be shown as %.40q; choose from %s", p.Show, strings.Join(shows, ", "))
	case len(p.Text)+len(p.Prompt)+len(p.SQL) > maxText:
		return invalid("a panel's text, prompt or query may have 100,000 bytes; shorten it")
	case max(len(p.Defaults), len(p.Rules), len(p.Files)) > maxParameters:
		return invalid("a panel may have %d defaults, rules and files each; remove some", maxParameters)
	}
	return cmp.Or(checkName(&p.Title, "a title"), checkSchedule(&p.Schedule, p.Kind), p.checkKeys(), p.fit())
}

func (p *PanelDesign) checkKeys() error {
	defaults := map[string]string{}
	for key, value := range p.Defaults {
		if err := cmp.Or(checkKey(&key), checkName(&value, "a default")); err != nil {
			return err
		}
		defaults[key] = value
	}
	p.Defaults = defaults
	for i := range p.Rules {
		rule := &p.Rules[i]
		if err := cmp.Or(checkKey(&rule.Param), checkName(&rule.Column, "a column's name")); err != nil {
			return err
		}
		if rule.On = cmp.Or(rule.On, "rowClick"); !strings.EqualFold(rule.On, "rowClick") || rule.Column == "" {
			return invalid(`a rule needs a column and a param, and is "on": "rowClick"; mend the one for %s`, rule.Param)
		}
	}
	return nil
}
