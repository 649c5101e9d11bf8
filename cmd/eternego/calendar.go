package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"eternego/home/life"
	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/persona/calendar"
)

func (c *cli) calendar() *cobra.Command {
	remove := command("remove ID", "Remove an entry, and stop its work", 1, 1, func(ctx context.Context, args []string) error {
		if err := checkEntryID(args[0], "calendar"); err != nil {
			return err
		}
		return c.book(ctx, "/"+args[0]+"/remove", nil)
	})
	return group("calendar", "Her reminders and scheduled work", c.calendarList(), c.calendarAdd(), c.calendarChange(), remove, c.calendarRuns(), c.calendarExport())
}

func checkEntryID(id, of string) error {
	if n, err := strconv.ParseInt(id, 10, 64); err != nil || n < 1 {
		return misuse{fmt.Errorf("give its number, as `eternego %s list` shows it", of)}
	}
	return nil
}

func (c *cli) book(ctx context.Context, route string, in any) error {
	var booked api.Booked
	if err := c.post(ctx, c.hers("/calendar/entries"+route), in, &booked); err != nil {
		return err
	}
	defer warn(booked.Warning)
	return c.print(booked, func() { say("%s", booked.Confirmation) })
}

// rangeFlags gives cmd --start and --end, and returns them as a query.
func rangeFlags(cmd *cobra.Command) func() string {
	start := cmd.Flags().String("start", "", "from this date or time, such as 2027-03-01")
	end := cmd.Flags().String("end", "", "until before this one")
	return func() string { return "?" + url.Values{"start": {*start}, "end": {*end}}.Encode() }
}

func entryKind(kind string) string { return strings.Replace(kind, life.Schedule, "work", 1) }

// tellZone says so if one of her times is not what this machine's clock shows then.
func tellZone(t time.Time) {
	if t.Format(time.DateTime) != t.Local().Format(time.DateTime) {
		tell("These times are in her zone, UTC%s, and not in this machine's.", t.Format("-07:00"))
	}
}

func (c *cli) calendarList() *cobra.Command {
	var query func() string
	cmd := c.herCommand("list", "List what is to come", func(ctx context.Context) error {
		var all []api.CalendarEntry
		if err := c.get(ctx, c.hers("/calendar/entries"+query()), &all); err != nil {
			return err
		}
		return c.print(all, func() {
			if len(all) == 0 {
				tell("Nothing is to come.")
			} else {
				tellZone(all[0].Next)
			}
			rows := make([][]string, len(all))
			for i, e := range all {
				rows[i] = []string{fmt.Sprint(e.ID), e.Next.Format(calendar.ShortLayout), entryKind(e.Kind), cmp.Or(e.Repeat, "once"), prose.Line(e.Text)}
				if e.Last != "" {
					rows[i][4] += " (last run: " + string(e.Last) + ")"
				}
			}
			table(rows)
		})
	})
	query = rangeFlags(cmd)
	return cmd
}

func appointmentFlags(cmd *cobra.Command, a *api.Appointment) {
	cmd.Flags().StringVar(&a.When, "when", "", `in her time zone: "in 20m", 18:30, "friday 9am", "2027-03-01 09:00"`)
	cmd.Flags().StringVar(&a.Repeat, "repeat", "", `daily, weekdays, "every 2h" and the like, an RRULE, cron, or none`)
	cmd.Flags().StringVar(&a.Kind, "kind", "", "reminder, which is sent as it is, or work, which she does")
}

func (c *cli) calendarAdd() *cobra.Command {
	var a api.Appointment
	cmd := command("add TEXT...", "Add a reminder, or work for her", 1, 1000, func(ctx context.Context, args []string) error {
		if a.Text = strings.Join(args, " "); a.When == "" && a.Repeat == "" {
			return misuse{errors.New("say when, with --when or --repeat")}
		}
		return c.book(ctx, "", a)
	})
	cmd.Example = `  eternego calendar add Take the bread out --when "in 40m"
  eternego calendar add Pay the rent --when "2027-01-31 09:00" --repeat monthly
  eternego calendar add --kind work --repeat "0 8 * * 1-5" "Tell me if https://go.dev/dl lists a new release"`
	appointmentFlags(cmd, &a)
	return cmd
}

func (c *cli) calendarChange() *cobra.Command {
	var a api.Appointment
	cmd := command("change ID [TEXT...]", "Change an entry; what is left out stays", 1, 1000, func(ctx context.Context, args []string) error {
		if err := checkEntryID(args[0], "calendar"); err != nil {
			return err
		}
		if a.Text = strings.Join(args[1:], " "); a == (api.Appointment{}) {
			return misuse{errors.New("give a new text, --when, --repeat or --kind")}
		}
		return c.book(ctx, "/"+args[0], a)
	})
	appointmentFlags(cmd, &a)
	return cmd
}

func (c *cli) calendarRuns() *cobra.Command {
	var query func() string
	var limit int
	cmd := command("runs [ID]", "Show what came of her entries and webhooks, or of one", 0, 1, func(ctx context.Context, args []string) error {
		route := fmt.Sprint("/calendar/runs", query(), "&limit=", limit)
		for _, id := range args {
			if err := checkEntryID(id, "calendar"); err != nil {
				return err
			}
			route += "&entry=" + id
		}
		var all []api.CalendarRun
		if err := c.get(ctx, c.hers(route), &all); err != nil {
			return err
		}
		return c.print(all, func() {
			if len(all) == 0 {
				tell("Nothing has come due.")
			} else {
				tellZone(all[0].Due)
			}
			rows := make([][]string, len(all))
			for i, r := range all {
				rows[i] = []string{fmt.Sprint(r.Entry), r.Due.Format(calendar.ShortLayout), entryKind(r.Kind), string(r.Outcome), prose.Line(cmp.Or(r.Result, r.Text))}
				if r.Skipped > 1 {
					rows[i][3] += fmt.Sprint(" ×", r.Skipped)
				}
			}
			table(rows)
		})
	})
	query = rangeFlags(cmd)
	cmd.Flags().IntVar(&limit, "limit", 50, "the most to show")
	return cmd
}

func (c *cli) calendarExport() *cobra.Command {
	var path string
	cmd := c.herCommand("export", "Write what is to come as iCalendar", func(ctx context.Context) error {
		if err := c.download(ctx, c.hers("/calendar.ics"), path); err != nil || path == "-" {
			return err
		}
		return c.print(map[string]string{"file": path}, func() { tell("Her calendar is in %s.", path) })
	})
	cmd.Flags().StringVarP(&path, "output", "o", "-", "the file to write; - is stdout")
	return cmd
}

// daemonURL returns where the daemon answers, or will when it runs.
func (c *cli) daemonURL(ctx context.Context) string {
	if daemon, ok := remote(); ok {
		return daemon.URL
	}
	root, _ := c.findRoot() // a command has just used it
	if daemon, ok := running(ctx, root); ok {
		return daemon.URL
	}
	settings, _ := root.Settings() // the daemon tells of broken ones when it starts
	return "http://" + settings.Listen
}

func (c *cli) webhook() *cobra.Command {
	add := command("add [WHAT SHE IS TO DO...]", "Make a webhook, and show its key once", 0, 1000, func(ctx context.Context, args []string) error {
		var hook api.Webhook
		if err := c.post(ctx, c.hers("/webhooks"), api.WebhookWork{Text: strings.Join(args, " ")}, &hook); err != nil {
			return err
		}
		defer warn(hook.Warning)
		return c.print(hook, func() {
			say("Webhook %d is made. Its key is shown only now:\n\n  curl -H 'Authorization: Bearer %s' -d 'what happened' %s%s", hook.ID, hook.Key, c.daemonURL(ctx), hook.Path)
		})
	})
	list := c.herCommand("list", "List her webhooks", func(ctx context.Context) error {
		var all []api.Webhook
		if err := c.get(ctx, c.hers("/webhooks"), &all); err != nil {
			return err
		}
		return c.print(all, func() {
			if len(all) == 0 {
				tell("She has no webhook; `eternego webhook add` makes one.")
			}
			var rows [][]string
			for _, hook := range all {
				rows = append(rows, []string{fmt.Sprint(hook.ID), clock(hook.Created), hook.Path, prose.Line(hook.Text)})
			}
			table(rows)
		})
	})
	remove := command("remove ID", "Revoke a webhook's key", 1, 1, func(ctx context.Context, args []string) error {
		var done api.Done
		if err := checkEntryID(args[0], "webhook"); err != nil {
			return err
		}
		if err := c.post(ctx, c.hers("/webhooks/"+args[0]+"/remove"), nil, &done); err != nil {
			return err
		}
		return c.print(done, func() { tell("Its key opens nothing now.") })
	})
	return group("webhook", "Let another program wake her", add, list, remove)
}
