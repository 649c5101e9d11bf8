package dashboards

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"eternego/home/life"
	"eternego/home/sqlite"
	"eternego/persona/dashboards/query"
)

// InDashboard is the kind of a trace on a dashboard.
const InDashboard = "dashboard"

// forgetting is one pass over the dashboards. It changes what it has loaded, which is stored only if it is to remove.
type forgetting struct {
	phrase    life.Phrase
	hers      func(persona string) bool
	quotes    []string
	traces    []life.Trace
	elsewhere []string
}

// Forget finds a phrase on the dashboards whose persona is hers, and in her words on any other, and with remove takes
// each sentence that holds it out of the file. A query or a filter would break, so those are only named, as elsewhere.
func (k *Keeper) Forget(phrase life.Phrase, hers func(persona string) bool, remove bool) (traces []life.Trace, elsewhere []string, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	all, err := k.every()
	f := &forgetting{phrase: phrase, hers: hers}
	for i := 0; i < len(all) && err == nil; i++ {
		err = k.forgetOn(f, all[i], remove)
	}
	if err == nil && hers("") { // they are nobody's
		var left []string
		left, err = k.leftBeside()
		f.elsewhere = append(f.elsewhere, left...)
	}
	if err != nil || !remove || !k.stored() {
		return f.traces, f.elsewhere, err
	}
	k.recent.drop()
	if err := cmp.Or(k.root.Remove(copyFile), k.copyNow()); err != nil {
		return f.traces, f.elsewhere, err
	}
	return f.traces, f.elsewhere, k.store.Alone(func() error { // the log holds earlier states, also of panels that are gone
		busy, err := sqlite.One(k.store, func(row sqlite.Row) (busy bool, err error) {
			return busy, row.Scan(&busy, new(int), new(int))
		}, "PRAGMA wal_checkpoint(TRUNCATE)")
		if err == nil && busy {
			err = errors.New("another program is reading " + k.store.Path)
		}
		return err
	})
}

// leftBeside returns the files from before an upgrade, or from one that was undone. Their format is not this release's, so they are not searched.
func (k *Keeper) leftBeside() (paths []string, err error) {
	entries, err := k.root.List(".")
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, file+".") && name != copyFile {
			paths = append(paths, k.root.Path(name))
		}
	}
	return paths, err
}

func (k *Keeper) forgetOn(f *forgetting, d *Dashboard, remove bool) error {
	found, whole := len(f.traces), f.hers(d.Persona)
	place := d.Title
	if whole {
		f.redact(&d.Title)
		maps.DeleteFunc(d.Clicked, func(_, value string) bool { return f.redact(&value) })
		f.note(place)
		f.leave(sqlite.JSON(d.Parameters), "the filters of dashboard %d", d.ID)
	}
	var changed []*Panel
	for i := range d.Panels {
		p := &d.Panels[i]
		var err error
		if p.Content, err = k.content(p.ID); err != nil {
			return err
		}
		title := p.Title
		if whole || p.By != "" && f.hers(p.By) {
			f.design(&p.PanelDesign)
			f.redact(&p.Error)
			f.leave(p.SQL+" "+sqlite.JSON(p.Defaults), "the query or defaults of panel %d on dashboard %d", p.ID, d.ID)
		}
		if whole || p.Content.By != "" && f.hers(p.Content.By) {
			f.content(&p.Content)
		}
		if f.note(strings.TrimSuffix(place+": "+title, ": ")) {
			changed = append(changed, p)
		}
		if remove && whole && p.Kind == Prompt { // its answer may be on the way
			k.callOff(p.ID)
		}
	}
	if !remove {
		return nil
	}
	defer k.host.Changed(d.ID, 0)
	if len(f.traces) == found {
		return nil
	}
	return k.store.Write(func(tx *sqlite.Tx) error {
		err := save(tx, d, d)
		for _, p := range changed {
			err = cmp.Or(err, tx.Exec("UPDATE contents SET content = ? WHERE panel = ?", sqlite.JSON(p.Content), p.ID), tx.Exec("UPDATE panels SET error = ? WHERE id = ?", p.Error, p.ID))
		}
		return err
	})
}

func (f *forgetting) redact(text *string) bool {
	quotes := f.phrase.Quotes(*text)
	if len(quotes) > 0 {
		*text, f.quotes = f.phrase.Redact(*text), append(f.quotes, quotes...)
	}
	return len(quotes) > 0
}

// note makes a trace of what has been found since the last one, if anything has.
func (f *forgetting) note(place string) bool {
	if len(f.quotes) == 0 {
		return false
	}
	f.traces, f.quotes = append(f.traces, life.Trace{Kind: InDashboard, Place: place, Quotes: f.quotes[:min(len(f.quotes), 20)]}), nil
	return true
}

func (f *forgetting) leave(text, format string, args ...any) {
	if len(f.phrase.Quotes(text)) > 0 {
		f.elsewhere = append(f.elsewhere, fmt.Sprintf(format, args...))
	}
}

func (f *forgetting) files(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return f.redact(&name) })
}

func (f *forgetting) design(p *PanelDesign) {
	f.redact(&p.Title)
	f.redact(&p.Text)
	if p.Files = f.files(p.Files); f.redact(&p.Prompt) { // what is left may make no sense, so it is not asked unseen
		p.Schedule = byHand
	}
}

func (f *forgetting) content(c *PanelContent) {
	f.redact(&c.Text)
	c.Files = f.files(c.Files)
	figures := cmp.Or(c.Figures, new(query.Figures))
	for i := range figures.Columns {
		f.redact(&figures.Columns[i])
	}
	for _, row := range figures.Rows {
		for i, cell := range row {
			text, _ := cell.(string)
			if number, ok := cell.(json.Number); ok {
				text = string(number)
			}
			if f.redact(&text) {
				row[i] = text
			}
		}
	}
}
