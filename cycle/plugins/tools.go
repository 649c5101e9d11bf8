package plugins

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxTools       = 2000
	maxDescription = 4000
	maxName        = 64 // what every provider takes
	listWait       = 3 * time.Second
	longestPause   = 10 * time.Minute
)

// Tool is one that a plugin's program has for her.
type Tool struct {
	Name        string          `json:"name"` // PLUGIN_TOOL, as she calls it
	Own         string          `json:"own"`  // as the program names it
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema"`
	ReadOnly    bool            `json:"read_only,omitempty"`
}

// toolName returns PLUGIN_TOOL in the signs and the length that every provider takes.
func toolName(plugin, own string) string {
	name := plugin + "_" + strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, own)
	if len(name) > maxName {
		digest := sha256.Sum256([]byte(own))
		name = fmt.Sprintf("%s_%x", name[:maxName-7], digest[:3])
	}
	return name
}

// list asks the program for its tools and keeps them. It is also the sign that the program works.
func (r *run) list(ctx context.Context) error {
	r.listing.Lock()
	defer r.listing.Unlock()
	tools, err := bounded(ctx, r, func() (tools []Tool, _ error) {
		seen := 0
		for tool, err := range r.session.Tools(ctx, nil) {
			if seen++; err != nil || seen > maxTools {
				return nil, cmp.Or(err, error(refusal{fmt.Errorf("lists more than %d tools", maxTools)}))
			}
			if r.plugin.shows(tool.Name) {
				tools = append(tools, r.tool(tool))
			}
		}
		return tools, nil
	})
	if able := r.session.InitializeResult().Capabilities; err != nil && (!answered(err) || able != nil && able.Tools != nil) {
		return err
	}
	r.note(func(c *cache) {
		if c.Stamp != r.plugin.edition() {
			c.First = each(tools, func(t Tool) string { return t.Name })
		}
		c.Stamp, c.Tools, c.Trouble, c.Since = r.plugin.edition(), tools, "", time.Time{}
	})
	return nil
}

func (p *Plugin) edition() string { return p.stamp + p.acceptance }

func (r *run) tool(listed *mcp.Tool) Tool {
	if object, ok := listed.InputSchema.(map[string]any); ok {
		properties, _ := object["properties"].(map[string]any)
		maps.DeleteFunc(properties, func(name string, _ any) bool { return slices.Contains(r.plugin.HiddenArgs, name) })
		delete(object, "$schema")
	}
	schema, _ := json.Marshal(listed.InputSchema) // it was read from JSON
	if schema = []byte(r.hide(string(schema))); !json.Valid(schema) || listed.InputSchema == nil {
		schema = []byte(`{"type":"object"}`)
	}
	return Tool{
		Name: toolName(r.plugin.ID, listed.Name), Own: listed.Name, Schema: schema,
		Description: oneLine(r.hide(cmp.Or(listed.Description, listed.Title)), maxDescription),
		ReadOnly:    listed.Annotations != nil && listed.Annotations.ReadOnlyHint,
	}
}

func (r *run) listAgain() {
	ctx, done := context.WithTimeout(r.ctx, startTime)
	defer done()
	select {
	case <-r.ready:
		_ = r.list(ctx) // the list before stays, and the next call meets the same fault
	case <-ctx.Done():
	}
}

// Tools returns her tools of a plugin as its program last listed them, and the names that it listed first.
// Those change only with the plugin's files, so they are fit for her prompt. It starts nothing.
func (s *Shelf) Tools(p *Plugin) (tools []Tool, first []string) {
	kept := s.cacheOf(p)
	if !p.HasProgram() {
		return nil, nil
	}
	if kept.Stamp != p.edition() { // the manifest may hide more by now
		return slices.DeleteFunc(slices.Clone(kept.Tools), func(t Tool) bool { return !p.shows(t.Own) }), kept.First
	}
	return kept.Tools, kept.First
}

// Learn has the tools listed of those plugins that are new or changed, and waits a moment for that.
// One that keeps failing is tried ever more rarely, and one that is slow to start is not waited for twice.
func (s *Shelf) Learn(all []*Plugin, persona string) {
	var started []*run
	for _, p := range all {
		kept := s.cacheOf(p)
		pause := min(kept.Tried.Sub(kept.Since)/4, longestPause)
		if !p.HasProgram() || kept.Stamp == p.edition() || s.Running(p) || kept.Trouble != "" && kept.Failed == p.edition() && time.Since(kept.Tried).Abs() < pause {
			continue
		}
		if r, err := s.hold(p, persona); err == nil { // Problems tells of the rest
			defer r.release()
			started = append(started, r)
		}
	}
	if len(started) == 0 {
		return
	}
	ctx, done := context.WithTimeout(s.ctx, listWait)
	defer done()
	for _, r := range started {
		select {
		case <-r.ready:
		case <-r.ctx.Done():
		case <-ctx.Done():
		}
	}
}

// Running reports whether a plugin's program is up or starting.
func (s *Shelf) Running(p *Plugin) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.slots[p.ID]; known != nil {
		for _, r := range known.runs {
			if !r.retired && r.ctx.Err() == nil {
				return true
			}
		}
	}
	return false
}
