package main

import (
	"errors"
	"fmt"
	"strings"

	"eternego/home/sqlite"
	"eternego/panel/api"
	"eternego/persona/dashboards"
)

const millionOrders = `CREATE TABLE orders (id INTEGER PRIMARY KEY, day TEXT, region TEXT, product TEXT, customer INTEGER, units INTEGER, total REAL);
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999999)
INSERT INTO orders SELECT i, date('2025-01-01', '+' || (i / 1370) || ' days'), 'Region ' || (i * 7 % 8), 'Product ' || (i * 31 % 53), i * 7919 % 50021, 1 + i % 5, i * 37 % 9973 / 100.0 FROM n;
CREATE INDEX orders_by_day ON orders (day)`

// benchPanels is twenty panels. Sixteen use the filters, which begin at 90 days, and four read every row.
func benchPanels() (panels []dashboards.PanelDesign) {
	const picked = " FROM orders WHERE day BETWEEN {days_from} AND {days_to} AND ({region} = '' OR region = {region})"
	add := func(show, sql string) {
		panels = append(panels, dashboards.PanelDesign{Title: fmt.Sprint("Panel ", len(panels)+1), Kind: dashboards.SQL, Source: "shop/orders", Show: show, SQL: sql})
	}
	for _, figure := range []string{"count(*)", "sum(total)", "avg(units)", "count(DISTINCT customer)"} {
		add(dashboards.AsNumber, "SELECT "+figure+picked)
		add(dashboards.AsLine, "SELECT day, "+figure+picked+" GROUP BY day")
		add(dashboards.AsBar, "SELECT product, "+figure+picked+" GROUP BY product ORDER BY 2 DESC LIMIT 10")
	}
	for _, order := range []string{"day DESC", "total DESC", "units DESC", "customer"} {
		add(dashboards.AsTable, "SELECT *"+picked+" ORDER BY "+order+" LIMIT 100")
	}
	add(dashboards.AsNumber, "SELECT count(*), sum(total) FROM orders")
	add(dashboards.AsLine, "SELECT day, sum(total) FROM orders GROUP BY day")
	add(dashboards.AsBar, "SELECT region, sum(total) FROM orders GROUP BY region")
	add(dashboards.AsTable, "SELECT * FROM orders ORDER BY total DESC LIMIT 100")
	return panels
}

// inProcess is the floor: the panels' queries that hold only, one after another on an open connection with no limits.
func inProcess(db *sqlite.DB, only, region string) error {
	values := strings.NewReplacer("{days_from}", "'2026-10-03'", "{days_to}", "'2026-12-31'", "{region}", "'"+region+"'")
	for _, panel := range benchPanels() {
		if strings.Contains(panel.SQL, only) {
			if _, err := sqlite.All(db, func(sqlite.Row) (bool, error) { return true, nil }, values.Replace(panel.SQL)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *rig) shop() (*sqlite.DB, error) {
	folder := r.root.Sub("plugins", "shop")
	db := sqlite.Open(folder.Path("orders.db"))
	err := errors.Join(folder.Write("plugin.json", []byte(`{"id": "shop", "contract": "1.0", "data_sources": [{"id": "orders", "path": "orders.db"}]}`)),
		folder.Write("orders.db", nil), db.Script(millionOrders), r.Post(r.ctx, "/api/plugins/shop/accept", struct{}{}, nil))
	return db, err
}

// changeDashboard fails if a panel does.
func (r *rig) changeDashboard(path string, in any) error {
	var d dashboards.Dashboard
	err := r.Post(r.ctx, "/api/dashboards"+path, in, &d)
	for _, panel := range d.Panels {
		if panel.Content.Figures == nil || panel.Error != "" || panel.Outdated {
			return fmt.Errorf("%s was not refreshed: %s", panel.Title, panel.Error)
		}
	}
	return err
}

func (b *bench) dashboards() error {
	return b.withRig(func(r *rig) error {
		db, err := r.shop()
		if err != nil {
			return errors.Join(err, db.Close())
		}
		defer db.Close() //nolint:errcheck // it is thrown away
		regions := []string{"Region 1", "Region 2", "Region 3", "Region 4", "Region 5"}
		var design api.NewDashboard
		design.Title, design.Panels, design.Parameters = "Shop", benchPanels(), []dashboards.Parameter{
			{Key: "days", Type: dashboards.DateRange, Default: "2026-10-03..2026-12-31"}, {Key: "region", Type: dashboards.Select, Options: regions},
		}
		err = r.changeDashboard("", design)
		choose := func(i int) error {
			return r.changeDashboard("/1/filter", dashboards.Filtering{Chosen: map[string]string{"region": regions[i]}})
		}
		for _, each := range []struct {
			name        string
			target      float64
			work, floor func(int) error
		}{
			{"open it", 100, func(int) error { _, err := r.page("/dashboards/1"); return err }, func(int) error { _, err := r.page("/dashboards"); return err }},
			{"refresh all", 0, func(int) error { return r.changeDashboard("/1/refresh", nil) }, func(int) error { return inProcess(db, "", "") }},
			{"change a filter", 0, choose, func(i int) error { return inProcess(db, "{region}", regions[i]) }},
			{"change it back", 100, choose, nil},
		} {
			f := figure{name: "Dashboard of 20 panels over 1,000,000 rows: " + each.name, unit: "ms", target: each.target}
			if err == nil {
				f.value, err = median(len(regions), each.work)
			}
			if err == nil && each.floor != nil {
				f.floor, err = median(3, each.floor)
			}
			if err != nil {
				return err
			}
			b.report(f)
		}
		return nil
	})
}
