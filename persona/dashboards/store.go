package dashboards

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"eternego/home/sqlite"
)

const file = "dashboards.db"

//go:embed schema.sql
var schema string

func format() sqlite.Format {
	return sqlite.Format{Steps: []string{schema}, Cure: "stop eternego and move that file away; the next start takes your dashboards from " + copyFile}
}

// stored reports whether a dashboard has ever been made.
func (k *Keeper) stored() bool {
	k.found.Do(k.restore)
	_, err := os.Lstat(k.store.Path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Verify reads the whole file, if there is one, and says what is wrong with it.
func (k *Keeper) Verify() (stored bool, err error) {
	if !k.stored() {
		return false, nil
	}
	return true, k.store.Verify()
}

func moment(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}

// outlines returns every dashboard by title, without panels.
func (k *Keeper) outlines() ([]*Dashboard, error) {
	if !k.stored() {
		return nil, nil
	}
	all, err := sqlite.All(k.store, func(row sqlite.Row) (*Dashboard, error) {
		d := &Dashboard{Panels: []Panel{}}
		var setup, filtering []byte
		var since int64
		err := cmp.Or(row.Scan(&d.ID, &setup, &filtering, &since), json.Unmarshal(setup, &d.DashboardSetup), json.Unmarshal(filtering, &d.Filtering))
		_, d.Zone = k.host.Who(d.Persona)
		d.since = moment(since)
		return d, err
	}, "SELECT id, setup, filtering, since FROM dashboards ORDER BY id")
	slices.SortStableFunc(all, func(a, b *Dashboard) int { return strings.Compare(lower(a.Title), lower(b.Title)) })
	return all, k.damaged(err)
}

// furnish gives a dashboard its panels, without their content.
func (k *Keeper) furnish(d *Dashboard) error {
	panels, err := sqlite.All(k.store, func(row sqlite.Row) (p Panel, err error) {
		var design []byte
		var since, ran, refreshed int64
		err = cmp.Or(row.Scan(&p.ID, &design, &since, &ran, &refreshed, &p.basis, &p.Error), json.Unmarshal(design, &p.PanelDesign))
		p.since, p.ran, p.Refreshed = moment(since), moment(ran), moment(refreshed)
		return p, err
	}, "SELECT id, design, since, ran, refreshed, basis, error FROM panels WHERE dashboard = ? ORDER BY id", d.ID)
	d.Panels = append(d.Panels[:0], panels...)
	settle(d.Panels)
	return k.damaged(err)
}

// every returns every dashboard with its panels, without their content.
func (k *Keeper) every() ([]*Dashboard, error) {
	all, err := k.outlines()
	for i := 0; i < len(all) && err == nil; i++ {
		err = k.furnish(all[i])
	}
	return all, err
}

// load returns the dashboard with that id or title, in any letter case, without content.
func (k *Keeper) load(which string) (*Dashboard, error) {
	all, err := k.outlines()
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(all, func(d *Dashboard) bool { return strconv.FormatInt(d.ID, 10) == which }); at >= 0 {
		return all[at], k.furnish(all[at])
	}
	switch all = slices.DeleteFunc(all, func(d *Dashboard) bool { return lower(d.Title) != lower(which) }); len(all) {
	case 0:
		return nil, missing("there is no dashboard %.60q; `eternego dashboard list` shows what there is", which)
	case 1:
		return all[0], k.furnish(all[0])
	}
	return nil, invalid("%d dashboards have that title; give the number of one, as `eternego dashboard list` shows it", len(all))
}

func (k *Keeper) content(panel int64) (content PanelContent, err error) {
	data, err := sqlite.One(k.store, sqlite.Value[[]byte], "SELECT content FROM contents WHERE panel = ?", panel)
	if len(data) > 0 {
		err = json.Unmarshal(data, &content)
	}
	return content, k.damaged(err)
}

// save stores a dashboard and its panels, and gives ids to what is new. What before had and it has not is deleted.
func save(tx *sqlite.Tx, before, d *Dashboard) (err error) {
	now := time.Now().UnixMilli()
	if d.ID == 0 {
		d.ID, err = tx.Insert("INSERT INTO dashboards (setup, filtering, since) VALUES (?, ?, ?)", sqlite.JSON(d.DashboardSetup), sqlite.JSON(d.Filtering), now)
	} else {
		err = tx.Exec("UPDATE dashboards SET setup = ?, filtering = ?, since = iif(?, ?, since) WHERE id = ?",
			sqlite.JSON(d.DashboardSetup), sqlite.JSON(d.Filtering), d.Schedule != before.Schedule, now, d.ID)
	}
	for i := 0; i < len(before.Panels) && err == nil; i++ {
		if _, gone := d.Panel(before.Panels[i].ID); gone != nil {
			err = tx.Exec("DELETE FROM panels WHERE id = ?", before.Panels[i].ID)
		}
	}
	for i := 0; i < len(d.Panels) && err == nil; i++ {
		p := &d.Panels[i]
		old, fresh := before.Panel(p.ID)
		if fresh != nil {
			p.ID, err = tx.Insert("INSERT INTO panels (dashboard, design, since) VALUES (?, ?, ?)", d.ID, sqlite.JSON(p.PanelDesign), now)
			continue
		}
		err = tx.Exec("UPDATE panels SET design = ?, since = iif(?, ?, since) WHERE id = ?", sqlite.JSON(p.PanelDesign), p.Schedule != old.Schedule || p.Kind != old.Kind, now, p.ID)
		if p.Kind != old.Kind {
			err = cmp.Or(err, tx.Exec("DELETE FROM contents WHERE panel = ?", p.ID), tx.Exec("UPDATE panels SET refreshed = 0, basis = '', error = '' WHERE id = ?", p.ID))
		}
	}
	return err
}
