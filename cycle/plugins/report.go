package plugins

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Offer is the tools that a persona gets of one plugin.
type Offer struct {
	*Plugin
	Tools   []Tool
	First   []string // as Shelf.Tools has them
	Clashes []string // for each tool that is left out, a sentence that says why
}

// Offers returns the tools of some plugins. A name belongs to whoever has it first, and taken are eternego's own.
func (s *Shelf) Offers(all []*Plugin, taken []string) (offers []Offer) {
	owners := map[string]string{}
	for _, name := range taken {
		owners[name] = "a tool of eternego's own"
	}
	for _, p := range all {
		offer, ours := Offer{Plugin: p}, "a tool of the plugin "+p.ID
		var listed []Tool
		listed, offer.First = s.Tools(p)
		for _, tool := range listed {
			if owner := owners[tool.Name]; owner == "" {
				owners[tool.Name], offer.Tools = ours, append(offer.Tools, tool)
			} else if len(offer.Clashes) < 3 {
				cure := map[bool]string{true: `list one of the two under "hidden" in its manifest`, false: "add the plugin under another name"}[owner == ours]
				offer.Clashes = append(offer.Clashes, fmt.Sprintf("the plugin %s cannot offer %.64q, since %s is the name of %s; %s", p.ID, tool.Own, tool.Name, owner, cure))
			}
		}
		offers = append(offers, offer)
	}
	return offers
}

// Report is how a plugin is.
type Report struct {
	ID          string         `json:"id"`
	Description string         `json:"description"`
	State       string         `json:"state" enum:"off,ready,running,failing" doc:"It is off until it is accepted, and ready while its program is not needed."`
	Folder      string         `json:"folder"`
	Asks        []string       `json:"asks" doc:"What it may do, each as words that follow 'it wants to'."`
	Pending     []string       `json:"pending" doc:"What it asks for beyond that."`
	Secrets     []SecretReport `json:"secrets"`
	Tools       []ToolReport   `json:"tools"`
	Problems    []string       `json:"problems" doc:"Each with its cause and cure."`
	Waits       bool           `json:"waits,omitempty" doc:"Its manifest is sound, and waits to be accepted."`
	Lacks       []string       `json:"lacks,omitempty" doc:"The secrets that it cannot start without."`
	SignIn      bool           `json:"sign_in,omitempty" doc:"Its server wants a sign-in."`
	SignInAt    string         `json:"sign_in_at,omitempty" doc:"The address to open, while one is under way."`
	Personas    []string       `json:"personas" doc:"The names of those who are allowed it."`
}

// SecretReport is a secret that a plugin asks for, without its value.
type SecretReport struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Given       bool   `json:"given"`
}

// ToolReport is a tool that a plugin has for her.
type ToolReport struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	ReadOnly    bool   `json:"read_only" doc:"She uses it without asking."`
}

func orNone[T any](all []T) []T { return append([]T{}, all...) }

// Report says what a draft would be if it were added now.
func (d *Draft) Report() Report {
	return Report{
		ID: d.ID, Description: oneLine(d.Description, 300), State: "off", Asks: []string{}, Pending: orNone(d.Asks()),
		Secrets: d.secretReports(d.Values), Tools: []ToolReport{}, Problems: []string{}, Personas: []string{},
	}
}

func (m *Manifest) secretReports(given map[string]string) []SecretReport {
	all := []SecretReport{}
	for _, secret := range m.Secrets {
		all = append(all, SecretReport{secret.Name, oneLine(secret.Description, 300), given[secret.Name] != ""})
	}
	return all
}

// Report says how a plugin is, but for who is allowed it. It starts nothing.
func (s *Shelf) Report(offer Offer) Report {
	p, kept := offer.Plugin, s.cacheOf(offer.Plugin)
	given, missing := s.secretsOf(p)
	report := Report{
		ID: p.ID, Description: oneLine(p.Description, 300), State: "ready", Folder: string(p.Folder), Asks: orNone(p.Asks()), Pending: orNone(p.Pending),
		Secrets: p.secretReports(given), Tools: []ToolReport{}, Problems: []string{}, Personas: []string{},
	}
	for _, tool := range offer.Tools {
		report.Tools = append(report.Tools, ToolReport{tool.Name, oneLine(tool.Description, 160), tool.ReadOnly})
	}
	problem := func(format string, args ...any) {
		report.Problems = append(report.Problems, "the plugin "+p.ID+" "+fmt.Sprintf(format, args...))
	}
	switch {
	case p.Mistake != nil && p.Accepted:
		problem("goes on as it was, since its manifest has a mistake: %s", s.scrub(p.Mistake.Error()))
	case p.Mistake != nil:
		problem("cannot be used: %s", s.scrub(p.Mistake.Error()))
	case !p.Accepted:
		problem("%v", errUnaccepted(p))
	case len(p.Pending) > 0:
		problem("now also wants to %s, and goes on without that; agree with `eternego plugin accept %s`", oneLine(strings.Join(p.Pending, " and to "), 300), p.ID)
	}
	report.Waits = p.Mistake == nil && (!p.Accepted || len(p.Pending) > 0)
	if s.Running(p) {
		report.State = "running"
	}
	if !p.Accepted {
		report.State = "off"
	} else if len(missing) > 0 {
		report.State, report.Lacks = "failing", missing
		problem("%v", errMissing(p, missing[0]))
	} else if kept.Trouble != "" && kept.Failed == p.edition() {
		report.State, report.SignIn = "failing", kept.Trouble == errSignIn(p.ID).Error()
		problem("%s", cured(kept.Trouble, p.ID))
	}
	if kept.Junk != "" && !strings.Contains(kept.Trouble, strconv.Quote(kept.Junk)) {
		problem("printed %q, which is not MCP and was passed over; have it write such lines to standard error", kept.Junk)
	}
	if _, err := p.Widgets(); err != nil {
		report.Problems = append(report.Problems, err.Error())
	}
	if l := s.loginOf(p); l != nil && closed(l.over) && l.err != nil && report.SignIn {
		report.Problems = append(report.Problems, l.err.Error())
	} else if l != nil && !closed(l.over) && closed(l.asked) {
		report.SignInAt = l.address
	}
	report.Problems = append(report.Problems, offer.Clashes...)
	return report
}

// cured gives a failure the usual cure, unless it has its own.
func cured(trouble, id string) string {
	if matches(`; [^"]*$`, trouble) {
		return trouble
	}
	return fmt.Sprintf("%s; it is started again when it is needed, or by `eternego plugin check %s`", trouble, id)
}

// Check has a plugin's program, if it has one, list its tools now. Its report tells what came of that.
func (s *Shelf) Check(ctx context.Context, p *Plugin, persona string) (err error) {
	if !p.HasProgram() {
		return nil
	}
	for again := s.Running(p); ; again = false { // one that was up may only have lost its session
		var r *run
		if r, err = s.up(ctx, p, persona); err != nil {
			return p.blame(err)
		}
		listing, done := context.WithTimeout(ctx, startTime)
		if err = r.list(listing); err != nil && ctx.Err() == nil {
			r.fail(fmt.Errorf("does not list its tools (%w)", cmp.Or(context.Cause(r.ctx), err)))
		}
		done()
		s.mu.Lock()
		if !r.called && r.holders == 1 { // it is not needed yet
			r.retire()
		}
		s.mu.Unlock()
		if r.release(); err == nil || !again {
			return p.blame(err)
		}
	}
}
