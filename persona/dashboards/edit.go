package dashboards

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"eternego/home/disk"
	"eternego/home/sqlite"
)

// rerun says which panels a change refreshes, of those that are new or whose query, prompt or values it alters.
type rerun bool

const (
	queriesOnly rerun = false
	promptsToo  rerun = true
)

// change stores what edit makes of a dashboard, or of a new one if which is "", and returns its id.
func (k *Keeper) change(which string, again rerun, edit func(*Dashboard) error) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	before, err := k.original(which)
	if err != nil {
		return "", err
	}
	d := *before
	d.Panels, d.Parameters, d.Filtering = slices.Clone(d.Panels), slices.Clone(d.Parameters), Filtering{map[string]string{}, map[string]string{}}
	maps.Copy(d.Chosen, before.Chosen)
	maps.Copy(d.Clicked, before.Clicked)
	if err := cmp.Or(edit(&d), d.check()); err != nil {
		return "", err
	}
	_, d.Zone = k.host.Who(d.Persona)
	if !k.stored() {
		err = k.store.Create()
	}
	if err == nil {
		err = k.store.Write(func(tx *sqlite.Tx) error { return save(tx, before, &d) })
	}
	if err != nil {
		return "", err
	}
	k.follow(before, &d, again)
	return strconv.FormatInt(d.ID, 10), nil
}

func (k *Keeper) original(which string) (*Dashboard, error) {
	if which != "" {
		return k.load(which)
	}
	all, err := k.outlines()
	if len(all) >= maxDashboards {
		err = invalid("there may be %d dashboards; delete one first", maxDashboards)
	}
	return new(Dashboard), err
}

// follow ends the refreshes that a change has made pointless, and begins those that it calls for.
func (k *Keeper) follow(before, d *Dashboard, again rerun) {
	alike := map[int64]bool{}
	for _, old := range before.Panels {
		p, gone := d.Panel(old.ID)
		if alike[old.ID] = gone == nil && before.order(&old.PanelDesign).basis() == d.order(&p.PanelDesign).basis(); !alike[old.ID] {
			k.callOff(old.ID)
		}
	}
	k.begin(d, afterChange, func(p *Panel) bool { return !alike[p.ID] && (p.Kind == SQL || again == promptsToo) })
	k.host.Changed(d.ID, 0)
	k.mindSoon()
	k.copySoon()
}

// check also drops the values that nothing could set any more.
func (d *Dashboard) check() error {
	if len(d.Panels) > maxPanels {
		return invalid("a dashboard may have %d panels; remove one, or begin another dashboard", maxPanels)
	}
	if err := d.DashboardSetup.check(); err != nil {
		return err
	}
	size := len(sqlite.JSON(d.DashboardSetup))
	for i := range d.Panels {
		size += len(sqlite.JSON(d.Panels[i].PanelDesign))
	}
	if size > maxDesign {
		return invalid("a dashboard may hold 512 KiB of text; shorten a panel, or begin another dashboard")
	}
	maps.DeleteFunc(d.Chosen, func(key, value string) bool { return d.parameter(key) == nil || d.parameter(key).admits(value) != nil })
	maps.DeleteFunc(d.Clicked, func(key, value string) bool { return value == "" || !slices.Contains(d.clickable(), key) })
	settle(d.Panels)
	return nil
}

func (d *Dashboard) parameter(key string) *Parameter {
	if at := slices.IndexFunc(d.Parameters, func(p Parameter) bool { return p.Key == key }); at >= 0 {
		return &d.Parameters[at]
	}
	return nil
}

func (d *Dashboard) add(design PanelDesign) error {
	err := design.check()
	d.Panels = append(d.Panels, Panel{PanelDesign: design})
	return err
}

// Create makes a dashboard and runs its queries. Its prompts wait for a refresh or their schedule.
func (k *Keeper) Create(design Design) (id string, err error) {
	if design.Format > 1 {
		return "", invalid("that dashboard was exported by a newer eternego; upgrade eternego to import it")
	}
	if design.Persona, err = k.host.Find(design.Persona); err != nil {
		return "", err
	}
	return k.change("", queriesOnly, func(d *Dashboard) error {
		d.DashboardSetup = design.DashboardSetup
		for i, panel := range design.Panels {
			if err := d.add(panel); err != nil {
				return fmt.Errorf("panel %d: %w", i+1, err)
			}
		}
		return nil
	})
}

// Import makes a dashboard of an exported file, for that persona or else the one that it names.
// Its prompts are outside text. The warning says what it will spend, and what it lacks here.
func (k *Keeper) Import(name, text, persona string) (id, warning string, err error) {
	var design Design
	if err := disk.ParseJSON(cmp.Or(name, "the file"), strings.TrimPrefix(text, "\uFEFF"), &design); err != nil {
		return "", "", invalid("%v", err)
	}
	var notes []string
	if _, absent := k.host.Find(design.Persona); persona == "" && absent != nil {
		notes, design.Persona = append(notes, fmt.Sprintf("%.60s is not here, so see who answers it in its settings", design.Persona)), ""
	}
	design.Persona = cmp.Or(persona, design.Persona)
	for i := range design.Panels {
		p := &design.Panels[i]
		if p.Outside = true; lower(p.Kind) == Prompt && !slices.Contains([]string{"", byHand}, cmp.Or(p.Schedule, design.Schedule)) {
			notes = append(notes, fmt.Sprintf("the panel %.60q asks her on a schedule, which takes from her budget", p.Title))
		}
	}
	id, err = k.Create(design)
	return id, strings.Join(notes[:min(len(notes), 5)], "; "), err
}

// Configure replaces a dashboard's title, schedule and parameters, and its persona if one is named.
func (k *Keeper) Configure(which string, setup DashboardSetup) (id string, err error) {
	if setup.Persona != "" {
		if setup.Persona, err = k.host.Find(setup.Persona); err != nil {
			return "", err
		}
	}
	return k.change(which, queriesOnly, func(d *Dashboard) error {
		setup.Persona = cmp.Or(setup.Persona, d.Persona)
		d.DashboardSetup = setup
		return nil
	})
}

// Delete deletes a dashboard with its panels.
func (k *Keeper) Delete(which string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	d, err := k.load(which)
	if err == nil {
		err = k.store.Write(func(tx *sqlite.Tx) error { return tx.Exec("DELETE FROM dashboards WHERE id = ?", d.ID) })
	}
	if err == nil {
		k.follow(d, &Dashboard{ID: d.ID}, queriesOnly)
	}
	return err
}

// AddPanel adds a panel, and begins its first refresh.
func (k *Keeper) AddPanel(which string, design PanelDesign) (string, error) {
	return k.change(which, promptsToo, func(d *Dashboard) error { return d.add(design) })
}

// EditPanel replaces a panel's design. Without a w it keeps its place.
func (k *Keeper) EditPanel(which string, panel int64, design PanelDesign) (string, error) {
	return k.change(which, promptsToo, func(d *Dashboard) error {
		p, err := d.Panel(panel)
		if err != nil {
			return err
		}
		if design.W == 0 {
			design.Spot = p.Spot
		}
		p.PanelDesign = design
		return p.check()
	})
}

// RemovePanel removes a panel.
func (k *Keeper) RemovePanel(which string, panel int64) (string, error) {
	return k.change(which, queriesOnly, func(d *Dashboard) error {
		_, err := d.Panel(panel)
		d.Panels = slices.DeleteFunc(d.Panels, func(p Panel) bool { return p.ID == panel })
		return err
	})
}

// Placing is where a panel is to be.
type Placing struct {
	ID int64 `json:"id"`
	Spot
}

// Arrange moves and resizes panels. The others make room.
func (k *Keeper) Arrange(which string, places []Placing) (string, error) {
	return k.change(which, queriesOnly, func(d *Dashboard) error {
		var moved []Panel
		for _, place := range places {
			p, err := d.Panel(place.ID)
			if err = cmp.Or(err, place.check()); err != nil {
				return err
			}
			p.Spot = place.Spot
			moved = append(moved, *p)
			d.Panels = slices.DeleteFunc(d.Panels, func(p Panel) bool { return p.ID == place.ID })
		}
		d.Panels = append(moved, d.Panels...) // of two in one place, the one that was put there stays
		return nil
	})
}

// Filter sets values, and refreshes the panels that use them. To choose one ends a click for its key, as does clicking "".
func (k *Keeper) Filter(which string, picked Filtering) (string, error) {
	return k.change(which, promptsToo, func(d *Dashboard) error {
		for key, value := range picked.Chosen {
			if d.parameter(key) == nil {
				return invalid("that dashboard has no filter with the key %.50q; add one in its settings", key)
			}
			if err := d.parameter(key).admits(value); err != nil {
				return err
			}
			d.Chosen[key] = value
			delete(d.Clicked, key)
		}
		for key, value := range picked.Clicked {
			switch d.Clicked[key] = value; {
			case !slices.Contains(d.clickable(), key):
				return invalid("no row of that dashboard sets %.50q; give a panel a rule for it", key)
			case len(value) > maxValue:
				return invalid("that value is too long to filter by; have the rule use another column")
			}
		}
		return nil
	})
}

// Pin puts a reply of hers on a dashboard, or on a new one if which is "".
func (k *Keeper) Pin(which, title string, reply PanelContent) (string, error) {
	return k.change(which, queriesOnly, func(d *Dashboard) error {
		if d.ID == 0 {
			d.Title, d.Persona = "Pinned", reply.By
		}
		return d.add(PanelDesign{Title: title, Kind: Static, Text: cut(reply.Text), Files: reply.Files[:min(len(reply.Files), maxParameters)], By: reply.By})
	})
}

// cut keeps as much of a reply as a panel holds.
func cut(text string) string {
	const more = "\n\n*(The rest was too long for a panel.)*"
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText-len(more)], "") + more
}
