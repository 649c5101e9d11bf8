package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"eternego/cmd/eternego/console"
	"eternego/home/disk"
	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona/dashboards"
)

func dashboardPath(which string) string {
	return "/api/dashboards" + client.Segment(which)
}

func (c *cli) dashboard() *cobra.Command {
	list := command("list", "List the dashboards", 0, 0, func(ctx context.Context, _ []string) error {
		var all []dashboards.Listed
		if err := c.get(ctx, "/api/dashboards", &all); err != nil {
			return err
		}
		return c.print(all, func() {
			if len(all) == 0 {
				tell("There is no dashboard yet; `eternego dashboard new --overview` makes one.")
			}
			var rows [][]string
			for _, d := range all {
				rows = append(rows, []string{fmt.Sprint(d.ID), d.Title, fmt.Sprintf("%d panels", d.Panels), d.Persona, cmp.Or(d.Schedule, "by hand")})
			}
			table(rows)
		})
	})
	export := c.dashboardCommand("export DASHBOARD", "Print its design, as import takes it", 1, func(ctx context.Context, args []string) error {
		var design dashboards.Design
		if err := c.get(ctx, dashboardPath(args[0])+"/export", &design); err != nil {
			return err
		}
		out := json.NewEncoder(os.Stdout)
		out.SetEscapeHTML(false)
		out.SetIndent("", "  ")
		return out.Encode(design)
	})
	remove := c.dashboardCommand("delete DASHBOARD", "Delete it with its panels", 1, func(ctx context.Context, args []string) error {
		var done api.Done
		if err := c.post(ctx, dashboardPath(args[0])+"/delete", nil, &done); err != nil {
			return err
		}
		return c.print(done, func() { say("It is deleted.") })
	})
	show := c.dashboardCommand("show DASHBOARD [PANEL]", "Print its panels as they were last refreshed", 2, func(ctx context.Context, args []string) error {
		return c.withPanel(ctx, args, func(_ client.Client, d *dashboards.Dashboard, only int64) error { return c.showDashboard(d, only) })
	})
	return group("dashboard", "Pages of figures, charts and answers", list, c.dashboardNew(), show, c.dashboardRefresh(), c.dashboardCSV(), export, c.dashboardImport(), remove)
}

// dashboardCommand returns a command whose first argument is a dashboard's number or title.
func (c *cli) dashboardCommand(use, short string, most int, do action) *cobra.Command {
	cmd := command(use, short, 1, most, do)
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		var all []dashboards.Listed
		var d dashboards.Dashboard
		if len(args) == 0 { // a completion has nowhere to complain
			_ = c.get(cmd.Context(), "/api/dashboards", &all)
		} else if len(args) < most {
			_ = c.get(cmd.Context(), dashboardPath(args[0]), &d)
		}
		for _, each := range all {
			names = append(names, fmt.Sprintf("%d\t%s", each.ID, console.Inert(each.Title)))
		}
		for _, each := range d.Panels {
			names = append(names, fmt.Sprintf("%d\t%s", each.ID, console.Inert(each.Title)))
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

// withPanel finds the dashboard that args name, and the id of the panel if they name one by its number or title.
func (c *cli) withPanel(ctx context.Context, args []string, do func(client.Client, *dashboards.Dashboard, int64) error) error {
	return c.use(ctx, func(daemon client.Client) error {
		var d dashboards.Dashboard
		if err := daemon.Get(ctx, dashboardPath(args[0]), &d); err != nil {
			return err
		}
		if len(args) == 1 {
			return do(daemon, &d, 0)
		}
		found := slices.DeleteFunc(slices.Clone(d.Panels), func(p dashboards.Panel) bool {
			return strconv.FormatInt(p.ID, 10) != args[1] && (!strings.EqualFold(p.Title, args[1]) || p.Kind == dashboards.Header)
		})
		if len(found) != 1 {
			return fmt.Errorf("%d panels are called %q; give the number of one, as `eternego dashboard show %d` has it", len(found), args[1], d.ID)
		}
		return do(daemon, &d, found[0].ID)
	})
}

func (c *cli) showDashboard(d *dashboards.Dashboard, only int64) error {
	d.Panels = slices.DeleteFunc(d.Panels, func(p dashboards.Panel) bool { return only != 0 && p.ID != only })
	return c.print(d, func() {
		say("%s (dashboard %d)", d.Title, d.ID)
		for _, p := range d.Parameters {
			say("%s: %s", p.Key, cmp.Or(d.Value(p), "all"))
		}
		for key, value := range d.Clicked {
			say("%s: %s (clicked)", key, prose.Line(value))
		}
		for i := range d.Panels {
			showPanel(&d.Panels[i])
		}
	})
}

func showPanel(p *dashboards.Panel) {
	about := ""
	if p.Refreshes() {
		about = ", refreshed: " + clock(p.Refreshed) + map[bool]string{true: ", outdated"}[p.Outdated]
	}
	if say("\n%s (panel %d%s)", cmp.Or(p.Title, "Untitled"), p.ID, about); p.Error != "" {
		say("Its last refresh failed: %s.", p.Error)
	}
	if figures := p.Content.Figures; figures != nil {
		rows := [][]string{slices.Clone(figures.Columns)}
		for _, row := range figures.Rows {
			cells := make([]string, len(row))
			for i, value := range row {
				cells[i] = prose.Line(fmt.Sprint(cmp.Or[any](value, "-")))
			}
			rows = append(rows, cells)
		}
		if table(rows); figures.More {
			say("There are more rows; `eternego dashboard csv` prints all.")
		}
	} else if p.Content.Text != "" {
		say("%s", p.Content.Text)
	}
	for _, name := range p.Content.Files {
		say("File: %s", name)
	}
}

func (c *cli) dashboardNew() *cobra.Command {
	var wanted api.NewDashboard
	cmd := command("new [TITLE]", "Make a dashboard", 0, 1, func(ctx context.Context, args []string) error {
		if wanted.Title, wanted.Persona = strings.Join(args, ""), c.persona; wanted.Title == "" && !wanted.Overview {
			return misuse{errors.New("give it a title, or say --overview")}
		}
		var d dashboards.Dashboard
		if err := c.post(ctx, "/api/dashboards", wanted, &d); err != nil {
			return err
		}
		return c.print(d, func() { say("Made dashboard %d, %s.", d.ID, d.Title) })
	})
	cmd.Flags().BoolVar(&wanted.Overview, "overview", false, "fill it with use and spend, the board and health")
	return cmd
}

func (c *cli) dashboardRefresh() *cobra.Command {
	var chosen []string
	cmd := c.dashboardCommand("refresh DASHBOARD [PANEL]", "Refresh its panels, or one, and print them", 2, func(ctx context.Context, args []string) error {
		filtering := dashboards.Filtering{Chosen: map[string]string{}}
		for _, each := range chosen {
			key, value, paired := strings.Cut(each, "=")
			if filtering.Chosen[key] = value; !paired {
				return misuse{errors.New("write --set as KEY=VALUE")}
			}
		}
		return c.withPanel(ctx, args, func(daemon client.Client, d *dashboards.Dashboard, only int64) error {
			path := dashboardPath(strconv.FormatInt(d.ID, 10))
			if len(chosen) > 0 { // the refresh joins what this begins
				if err := daemon.Post(ctx, path+"/filter?wait=false", filtering, nil); err != nil {
					return err
				}
			}
			var after dashboards.Dashboard
			if err := daemon.Post(ctx, path+"/refresh", dashboards.Wanted{Panel: only}, &after); err != nil {
				return err
			}
			if err := c.showDashboard(&after, only); err != nil {
				return err
			}
			if at := slices.IndexFunc(after.Panels, func(p dashboards.Panel) bool { return p.Error != "" }); at >= 0 {
				return fmt.Errorf("panel %d was not refreshed: %s", after.Panels[at].ID, after.Panels[at].Error)
			}
			return nil
		})
	})
	cmd.Flags().StringArrayVar(&chosen, "set", nil, "set a filter first, as KEY=VALUE")
	return cmd
}

func (c *cli) dashboardCSV() *cobra.Command {
	var plain bool
	cmd := c.dashboardCommand("csv DASHBOARD PANEL", "Print all the rows of a panel as CSV", 2, func(ctx context.Context, args []string) error {
		if len(args) < 2 || c.json {
			return misuse{errors.New("name a dashboard and a panel; for JSON, use `eternego dashboard show --json`")}
		}
		return c.withPanel(ctx, args, func(daemon client.Client, d *dashboards.Dashboard, panel int64) error {
			body, err := daemon.Open(ctx, http.MethodGet, fmt.Sprintf("/api/dashboards/%d/panels/%d/csv?plain=%t", d.ID, panel, plain), nil)
			if err != nil {
				return err
			}
			defer body.Close()
			data, err := io.ReadAll(body)
			if err == nil && isTerminal(os.Stdout) {
				say("%s", strings.TrimSpace(strings.ReplaceAll(disk.Text(data), "\r\n", "\n")))
			} else if err == nil {
				_, err = os.Stdout.Write(data)
			}
			return err
		})
	})
	cmd.Flags().BoolVar(&plain, "plain", false, "for a program: leave text as it is, even where a spreadsheet would misread it")
	return cmd
}

func (c *cli) dashboardImport() *cobra.Command {
	return command("import FILE", "Make a dashboard of an exported file; - is standard input", 1, 1, func(ctx context.Context, args []string) error {
		text, err := readText(args, 1<<20)
		if err != nil {
			return err
		}
		var made api.ImportedDashboard
		if err := c.post(ctx, "/api/dashboard-files", api.DashboardFile{Name: args[0], Text: text, Persona: c.persona}, &made); err != nil {
			return err
		}
		defer warn(made.Warning)
		return c.print(made, func() {
			say("Made dashboard %d, %s, with %s.", made.ID, made.Title, prose.Count(len(made.Panels), "panel"))
		})
	})
}
