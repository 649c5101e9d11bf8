package dashboards

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"eternego/persona/dashboards/query"
)

// The built-in sources. A plugin's is PLUGIN/SOURCE.
const (
	Usage  = "usage"
	Board  = "board"
	Health = "health"
)

//go:embed builtin
var builtin embed.FS

func builtinText(name string) string {
	data, _ := builtin.ReadFile("builtin/" + name) // it is embedded
	return string(data)
}

func isBuiltIn(source string) bool { return slices.Contains([]string{Usage, Board, Health}, source) }

// NamedSource is a data source.
type NamedSource struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	path  string
}

// Sources lists the built-in ones, then those of plugins.
func (k *Keeper) Sources() []NamedSource {
	all := []NamedSource{{Usage, "Use and spend", ""}, {Board, "The board", ""}, {Health, "Health", ""}}
	for _, plugin := range k.plugins.Accepted() {
		for _, source := range plugin.Sources() {
			all = append(all, NamedSource{lower(plugin.ID + "/" + source.ID), plugin.ID + ": " + source.ID, source.Path})
		}
	}
	return all
}

// opener gets a source ready for a query.
type opener func() (query.Source, error)

// reading returns the openers for one round of queries, which gets each source ready once. It is for one goroutine, and they are for any.
func (k *Keeper) reading() func(id string) opener {
	known := map[string]opener{}
	return func(id string) opener {
		if known[id] == nil {
			known[id] = sync.OnceValues(func() (query.Source, error) { return k.open(id) })
		}
		return known[id]
	}
}

func (k *Keeper) open(id string) (source query.Source, err error) {
	switch id {
	case Usage, Health:
		source.Schema = builtinText(id + ".sql")
		source.Rows, err = k.host.Rows(id)
		return source, err
	case Board:
		source.Schema = builtinText("board.sql")
		if _, none := os.Stat(k.root.Path("board.db")); none == nil {
			source.Path, source.Fill = k.root.Path("board.db"), builtinText("board-fill.sql")
			source.Rows, err = k.host.Rows(id)
		}
		return source, err
	}
	for _, each := range k.Sources() {
		if each.ID == id {
			return query.Source{Path: each.path}, k.checkFile(id, each.path)
		}
	}
	return source, missing("there is no data source %.80q; add the plugin that has it, or edit the panel", id)
}

// checkFile refuses what is no plain file, and any database of eternego's under whatever name.
func (k *Keeper) checkFile(id, path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return missing("the data source %s has no file yet (%s); use its plugin once, and refresh", id, path)
	} else if err != nil || !info.Mode().IsRegular() {
		return invalid("the data source %s is no file that can be read (%s); mend its path in the plugin", id, path)
	}
	root := os.DirFS(k.root.Path())
	for _, pattern := range []string{"*.db*", "snapshots/*.db*", "personas/*/home/*.db*", "personas/*/cache/*.db*"} {
		names, _ := fs.Glob(root, pattern) // the patterns are sound
		for _, name := range names {
			if own, err := fs.Stat(root, name); err == nil && os.SameFile(info, own) {
				return invalid("the data source %s is one of eternego's own files, which no plugin may show; mend its path in the plugin", id)
			}
		}
	}
	return nil
}

// run gives a refusal the kind that says so.
func (k *Keeper) run(ctx context.Context, open opener, request query.Request) (figures *query.Figures, err error) {
	if request.Source, err = open(); err == nil {
		figures, err = k.runner.Run(ctx, request)
	}
	if errors.As(err, new(query.Refusal)) {
		err = invalid("%v", err)
	}
	return figures, err
}

// forPanel asks for as much as a panel keeps.
func (o order) forPanel() query.Request {
	return query.Request{SQL: o.Text, Values: o.Values, Rows: 1000, Bytes: 1 << 20, Cell: 2000}
}

// Try runs the query of a panel that is not stored, with a dashboard's values.
func (k *Keeper) Try(ctx context.Context, which string, design PanelDesign) (*query.Figures, error) {
	d, err := k.load(which)
	if design.Kind = SQL; err == nil {
		err = d.add(design)
	}
	if err != nil {
		return nil, err
	}
	o := d.order(&d.Panels[len(d.Panels)-1].PanelDesign)
	if err := o.check(); err != nil {
		return nil, err
	}
	return k.run(ctx, k.reading()(o.Source), o.forPanel())
}

// SourceTable is a table or view of a source.
type SourceTable struct {
	Name    string         `json:"name"`
	Columns []SourceColumn `json:"columns"`
}

// SourceColumn is one of its columns.
type SourceColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Tables returns what a source has to select from.
func (k *Keeper) Tables(ctx context.Context, source string) ([]SourceTable, error) {
	open := k.reading()(lower(source))
	if isBuiltIn(lower(source)) { // its rows are not needed
		open = func() (query.Source, error) { return query.Source{Schema: builtinText(lower(source) + ".sql")}, nil }
	}
	found, err := k.run(ctx, open, query.Request{Rows: 5000, Bytes: 1 << 20, Cell: maxName})
	if err != nil {
		return nil, err
	}
	tables := []SourceTable{}
	for _, row := range found.Rows {
		if name := fmt.Sprint(row[0]); len(tables) == 0 || tables[len(tables)-1].Name != name {
			tables = append(tables, SourceTable{Name: name})
		}
		last := &tables[len(tables)-1]
		last.Columns = append(last.Columns, SourceColumn{fmt.Sprint(row[1]), strings.ToLower(fmt.Sprint(row[2]))})
	}
	return tables, nil
}
