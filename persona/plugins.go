package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/cycle/plugins"
	"eternego/cycle/tools"
	"eternego/home"
	"eternego/home/refusal"
	"eternego/persona/templates"
)

// PluginWish is what to add: one of a command, a URL, a folder, JSON, or the browser.
type PluginWish struct {
	Name     string            `json:"name,omitempty" doc:"Needed for a command or a URL."`
	Command  []string          `json:"command,omitempty"`
	URL      string            `json:"url,omitempty"`
	Line     string            `json:"line,omitempty" doc:"A command, a URL or a folder, as one line. No shell sees it."`
	Folder   string            `json:"folder,omitempty" doc:"The whole path of a plugin's folder, which is copied."`
	JSON     string            `json:"json,omitempty" writeOnly:"true" doc:"The text of an mcpServers object."`
	Browser  bool              `json:"browser,omitempty" doc:"Playwright's server. command may then name npx."`
	Chromium string            `json:"chromium,omitempty" doc:"The browser's program, if it is not found."`
	Env      map[string]string `json:"env,omitempty" writeOnly:"true"`
	Headers  map[string]string `json:"headers,omitempty" writeOnly:"true"`
	Token    string            `json:"token,omitempty" writeOnly:"true" doc:"A bearer token for the URL."`

	Timeout  int      `json:"timeout,omitempty" minimum:"0" maximum:"86400" doc:"Seconds for a call of a server's tool."`
	Personas []string `json:"personas,omitempty" doc:"Who is allowed it."`
	Replace  bool     `json:"replace,omitempty"`
	Preview  bool     `json:"preview,omitempty" doc:"Only say what it asks for."`
	Hold     bool     `json:"hold,omitempty" doc:"Add it, and leave it off until it is accepted."`
	Shown    []string `json:"shown,omitempty" doc:"What a preview said. If it asks for more by now, it is refused."`
}

func (w PluginWish) drafts() ([]plugins.Draft, error) {
	one := func(d plugins.Draft, err error) ([]plugins.Draft, error) { return []plugins.Draft{d}, err }
	w.Name = strings.ToLower(strings.TrimSpace(w.Name))
	switch line := strings.TrimSpace(w.Line); {
	case line == "":
	case plugins.IsURL(line):
		w.URL = line
	case plugins.IsFolder(line):
		w.Folder = line
	default:
		w.Command = plugins.Words(line)
	}
	switch {
	case (w.Token != "" || len(w.Headers) > 0) && w.URL == "":
		return nil, errors.New("a token or a header is for a URL; give any other plugin its key as a variable")
	case w.Timeout != 0 && w.Folder != "":
		return nil, fmt.Errorf("a plugin in a folder sets its own timeout; change it in its %s", plugins.ManifestFile)
	case w.Browser:
		d, err := plugins.Browser(strings.Join(w.Command, " "), w.Chromium)
		d.Timeout = cmp.Or(w.Timeout, d.Timeout)
		return one(d, err)
	case w.JSON != "":
		drafts, err := plugins.FromJSON(w.JSON, w.Name)
		for i := range drafts {
			drafts[i].Timeout = w.Timeout
		}
		plugins.Give(drafts, w.Env)
		return drafts, err
	case w.Folder != "":
		d, err := plugins.FromFolder(w.Folder)
		if err == nil && w.Name != "" && w.Name != d.ID {
			err = fmt.Errorf("the plugin in that folder is called %s; leave the name out, or change the id in its %s", d.ID, plugins.ManifestFile)
		}
		drafts := []plugins.Draft{d}
		plugins.Give(drafts, w.Env)
		return drafts, err
	case w.Name == "":
		return nil, errors.New("the server needs a name, which its tools will start with; give it a short one")
	}
	server := plugins.Server{Command: w.Command, URL: w.URL, Env: w.Env, Headers: map[string]string{}}
	if maps.Copy(server.Headers, w.Headers); w.Token != "" {
		server.Headers["Authorization"] = "Bearer " + strings.TrimPrefix(strings.TrimSpace(w.Token), "Bearer ")
	}
	d, err := server.Draft(w.Name)
	d.Timeout = w.Timeout
	return one(d, err)
}

// AddPlugins adds what a wish names, and tries each program. One that fails stays, and its report says why.
func (r *Roster) AddPlugins(ctx context.Context, wish PluginWish) (reports []plugins.Report, err error) {
	drafts, err := wish.drafts()
	if err != nil {
		return nil, invalid(err)
	}
	var allowed []*Persona
	for _, who := range wish.Personas {
		p, err := r.Find(who)
		if err != nil {
			return nil, err
		}
		allowed = append(allowed, p)
	}
	var ids []string
	for i := range drafts {
		d := &drafts[i]
		if wish.Replace {
			r.Plugins.Inherit(d)
		} else if err := r.Plugins.Free(d); err != nil {
			return nil, refusal.Of(ErrConflict, err)
		}
		if wish.Shown != nil && slices.ContainsFunc(d.Asks(), func(ask string) bool { return !slices.Contains(wish.Shown, ask) }) {
			return nil, refuse(ErrConflict, "the plugin %s has changed since it was shown; look at it again", d.ID)
		}
		reports, ids = append(reports, d.Report()), append(ids, d.ID)
	}
	if wish.Preview {
		return reports, nil
	}
	var added []*plugins.Plugin
	for _, d := range drafts {
		plugin, err := r.Plugins.Add(d, !wish.Hold)
		if err != nil {
			return nil, invalid(err)
		}
		added = append(added, plugin)
		for _, p := range allowed {
			if err := p.AllowPlugin(d.ID, true); err != nil {
				return nil, err
			}
		}
	}
	r.tryPlugins(ctx, added, "")
	return slices.DeleteFunc(r.PluginReports(), func(report plugins.Report) bool { return !slices.Contains(ids, report.ID) }), nil
}

// tryPlugins starts their programs side by side. Their reports tell what came of it.
func (r *Roster) tryPlugins(ctx context.Context, all []*plugins.Plugin, persona string) {
	var trying sync.WaitGroup
	for _, plugin := range all {
		trying.Go(func() { _ = r.Plugins.Check(ctx, plugin, persona) })
	}
	trying.Wait()
}

func (r *Roster) offers(all []*plugins.Plugin) []plugins.Offer {
	return r.Plugins.Offers(all, append(r.toolNames(), cycle.UseTool))
}

// PluginReports says how every plugin is.
func (r *Roster) PluginReports() []plugins.Report {
	users := map[string][]string{}
	for _, p := range r.All() {
		config, _ := p.home.Config() // her status tells of a broken one
		for _, id := range config.Plugins {
			users[id] = append(users[id], config.Name)
		}
	}
	reports := []plugins.Report{}
	for _, offer := range r.offers(r.Plugins.All()) {
		report := r.Plugins.Report(offer)
		report.Problems = append(report.Problems, r.clashes([]*plugins.Plugin{offer.Plugin})...)
		report.Personas = append(report.Personas, users[offer.ID]...)
		reports = append(reports, report)
	}
	return reports
}

// PluginChoices says how every plugin is that she could be allowed.
func (p *Persona) PluginChoices() []plugins.Report { return p.roster.PluginReports() }

// WithPlugin does something to one plugin, and says how it is afterwards.
func (r *Roster) WithPlugin(id string, do func(*plugins.Plugin) error) (plugins.Report, error) {
	plugin, err := r.Plugins.Get(id)
	if err != nil {
		return plugins.Report{}, refusal.Of(ErrNotFound, err)
	}
	if err := do(plugin); err != nil {
		return plugins.Report{}, invalid(err)
	}
	for _, report := range r.PluginReports() {
		if report.ID == plugin.ID {
			return report, nil
		}
	}
	return plugins.Report{}, refuse(ErrNotFound, "the plugin %s has just been removed", plugin.ID)
}

// CheckPlugin makes a change to a plugin, if one is given, and then tries its program.
func (r *Roster) CheckPlugin(ctx context.Context, id string, change func(*plugins.Plugin) error) (plugins.Report, error) {
	return r.WithPlugin(id, func(plugin *plugins.Plugin) (err error) {
		if change != nil {
			if err := change(plugin); err != nil {
				return err
			}
		}
		if plugin, err = r.Plugins.Get(id); err == nil {
			r.tryPlugins(ctx, []*plugins.Plugin{plugin}, "")
		}
		return err
	})
}

// RemovePlugin first takes it from every persona, so that a later one of its name inherits nothing.
func (r *Roster) RemovePlugin(id string, purge bool) error {
	if _, err := r.Plugins.Get(id); err == nil {
		for _, p := range r.All() {
			if err := p.AllowPlugin(id, false); err != nil {
				return err
			}
		}
	}
	err := r.Plugins.Remove(id, purge)
	if errors.Is(err, plugins.ErrUnknown) {
		return refusal.Of(ErrNotFound, err)
	}
	return err
}

// AllowPlugin switches a plugin on or off for her. Switching it off takes back her grants of its tools.
func (p *Persona) AllowPlugin(id string, allow bool) error {
	id = strings.ToLower(id)
	config, _ := p.home.Config() // a change fails on a broken one
	_, unknown := p.roster.Plugins.Get(id)
	has := slices.Contains(config.Plugins, id)
	if unknown != nil && (allow || !has) {
		return refusal.Of(ErrNotFound, unknown)
	}
	if !allow {
		if err := p.revokePlugin(id); err != nil {
			return invalid(err)
		}
	}
	defer p.absentGuards() // so that her next diary knows of it
	if has == allow {
		return nil
	}
	defer p.edited()
	return invalid(p.home.ChangeConfig(func(config *home.Config) error {
		if config.Plugins = slices.DeleteFunc(slices.Clone(config.Plugins), func(each string) bool { return each == id }); allow {
			config.Plugins = append(config.Plugins, id)
		}
		return nil
	}))
}

func (p *Persona) revokePlugin(id string) error {
	all := p.roster.Plugins.All()
	its := func(grant home.Grant) bool {
		return grant.Kind == home.GrantTool && strings.HasPrefix(grant.Target, id+"_") && !slices.ContainsFunc(all, func(other *plugins.Plugin) bool {
			return len(other.ID) > len(id) && strings.HasPrefix(grant.Target, other.ID+"_")
		})
	}
	if grants, _ := p.home.Grants(); !slices.ContainsFunc(grants, its) { // a broken file allows nothing
		return nil
	}
	return p.home.ChangeGrants(func(grants []home.Grant) []home.Grant { return slices.DeleteFunc(grants, its) })
}

// lent returns the tools of the plugins that she is allowed.
func (p *Persona) lent(config *home.Config) (all []*cycle.Tool) {
	allowed := p.roster.Plugins.Allowed(config)
	if len(allowed) == 0 {
		return nil
	}
	p.roster.Plugins.Learn(allowed, p.ID())
	for _, offer := range p.roster.offers(allowed) {
		all = append(all, tools.Lent(p.roster.Plugins, offer)...)
	}
	return all
}

// pluginProblems returns what is wrong with the plugins that her settings name.
func (p *Persona) pluginProblems(config *home.Config) (problems []string) {
	var hers []*plugins.Plugin
	for _, id := range config.Plugins {
		if plugin, err := p.roster.Plugins.Get(id); err == nil {
			hers = append(hers, plugin)
		} else {
			problems = append(problems, fmt.Sprintf("she is allowed the plugin %.40s, which is not here; add it, or run `eternego plugin deny %.40[1]s`", id))
		}
	}
	for _, guard := range p.absentGuards() {
		problems = append(problems, fmt.Sprintf("none of her tools runs while the plugin %s, which guards her calls, is not in force; add or accept it, or run `eternego plugin deny %[1]s`", guard.Plugin))
	}
	for _, offer := range p.roster.offers(hers) {
		problems = append(problems, p.roster.Plugins.Report(offer).Problems...)
	}
	return problems
}

// examinePlugins starts her plugins, unless told to call nothing. Her status then tells of those that fail.
func (p *Persona) examinePlugins(ctx context.Context, config *home.Config, e Examination) (all []Finding) {
	if e.NoCalls {
		return nil
	}
	allowed := p.roster.Plugins.Allowed(config)
	p.roster.tryPlugins(ctx, allowed, p.ID())
	for _, offer := range p.roster.offers(allowed) {
		if len(p.roster.Plugins.Report(offer).Problems) == 0 {
			all = append(all, Judged("plugins", nil, "the plugin "+offer.ID+" works"))
		}
	}
	return all
}

// writer returns the name of a persona who can change a file without asking, or "".
func (r *Roster) writer(path string) string {
	for _, p := range r.All() {
		grants, _ := p.home.Grants() // a broken file allows nothing
		if (&gate.Gate{Home: p.home, Grants: grants}).CanChange(path) {
			return p.Name()
		}
	}
	return ""
}

// carryPlugins allows her those of a personality's servers and plugins that are here.
func (r *Roster) carryPlugins(her *templates.Personality, config *home.Config) {
	var missing []string
	for _, name := range her.Plugins {
		if plugin, err := r.Plugins.Get(plugins.Slug(name)); err != nil {
			missing = append(missing, name)
		} else if !slices.Contains(config.Plugins, plugin.ID) {
			config.Plugins = append(config.Plugins, plugin.ID)
		}
	}
	if len(config.Plugins) > 0 {
		her.Note("she is allowed the plugins that it names: %s", strings.Join(config.Plugins, ", "))
	}
	if len(missing) > 0 {
		her.Note("it names servers and plugins that are not here, which `eternego plugin add` can give her: %s", strings.Join(missing, ", "))
	}
}
