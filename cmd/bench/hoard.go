package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"eternego/home"
	"eternego/home/life"
	"eternego/panel/client"
	"eternego/persona"
	"eternego/persona/calendar"
)

// hoard times all that can be read of one persona, through every interface. At a scale of 1 she has seen a year of heavy use.
func (b *bench) hoard(scale int) error {
	label := map[int]string{0: "New", 1: "A year", 10: "Tenfold"}[scale]
	return b.withRig(func(r *rig) error {
		her, err := r.create("Ada", compatible)
		if err != nil {
			return err
		}
		h := r.root.Home(her.ID)
		for i := range 3 * 365 * scale {
			h.Life.Spend(life.Usage{Day: time.Now().AddDate(0, 0, -1-i/3).Format(time.DateOnly), Organ: home.Thinking, Model: fmt.Sprint("model-", i%3), Calls: 50, Input: 100_000}, 0)
		}
		// Her night writes her history and her search index, as they would be after such a life.
		if err := cmp.Or(r.without(func() error { return errors.Join(pile(h, scale), h.Life.Write(lived(scale)), h.Close()) }), r.Post(r.ctx, client.Hers("", "/sleep"), nil, nil)); err != nil {
			return err
		}
		pages, err1 := r.pages(her.ID)
		routes, err2 := r.routes(her.ID)
		tools, err3 := r.calling(persona.KeySwitches{Ask: map[string]bool{"Ada": true}, Search: map[string]bool{"Ada": true}},
			persona.AskPersona+` {"message":"Good morning."}`, persona.SearchMemory+` {"query":"bapa bebe"}`)
		if err := cmp.Or(err1, err2, err3); err != nil {
			return err
		}
		pages = append(pages, probe{"the gallery, after a change", func(i int) error {
			_, err := r.page("/persona/Ada/memory/media")
			return errors.Join(err, os.WriteFile(h.Media().Path(fmt.Sprint(i, ".txt")), nil, 0o600))
		}})
		commands := r.running("-z hello", "status", "recall bapa", "memory changes", "instructions list", "instructions proposals", "calendar list", "calendar runs",
			"secret list", "approvals", "usage", "diary list", "calendar add tea --when 2090-01-01T09:00")
		err = cmp.Or(b.timeEach(label, 11, []probe{
			{"message to reply", func(i int) error { return r.say("", line(i)) }}, {"the tool task", func(int) error { return r.say("", task) }},
		}), b.slowest(label+": page", 100, pages), b.slowest(label+": route", 100, routes), b.slowest(label+": MCP tool", 100, tools), b.slowest(label+": command", 0, commands),
			r.without(func() error { return b.slowest(label+": command, no daemon", 0, commands) }))
		return cmp.Or(err, b.timeEach(label, 1, r.running("doctor", "sleep", "forget --yes harbour", "diary export --workspace -o ada.age", "restore ada.age --replace")))
	})
}

// pile fills her folders.
func pile(h *home.Home, scale int) (err error) {
	say, err := babble(5), h.Media().Make()
	put := func(n int, path string, text func(i int) string) {
		for i := 0; i < n*scale && err == nil; i++ {
			name := fmt.Sprintf(path, i)
			then := time.Now().Add(-time.Duration(1+i*7919%9973) * time.Hour)
			err = errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text(i)), 0o600), os.Chtimes(name, then, then))
		}
	}
	note := func(int) string { return say(30) }
	put(200, h.Files.Path("meanings", "task-%d.md"), func(i int) string { return fmt.Sprintf("# %s%d\n\n%s\n", say(4), i, say(200)) })
	put(5000, h.Media().Path("sent-%d.bin"), note)
	put(2000, h.Workspace.Path("note-%d.txt"), note)
	put(20, h.Secrets.Own.Path("service-%d"), func(i int) string { return fmt.Sprintf("sk-%d-%s", i, strings.ReplaceAll(say(12), " ", "-")) })
	return err
}

// lived fills her record: a hundred messages to a day in main, each day with its night, and all else that piles up.
func lived(scale int) func(*life.Tx) error {
	return func(tx *life.Tx) (err error) {
		say, now, days := babble(1), time.Now(), 365*scale
		repeat := func(n int, add func(i int) error) {
			for i := 0; i < n && err == nil; i++ {
				err = add(i)
			}
		}
		talk := func(thread string, n int, began time.Time) (last life.Message) {
			repeat(n, func(i int) error {
				last = life.Message{Thread: thread, Seq: int64(i + 1), Time: began.Add(time.Duration(i) * 24 * time.Hour / 100), Role: life.Person, Origin: life.FromPerson, Text: say(15)}
				if i%2 == 1 {
					last.Role, last.Origin, last.Text = life.Assistant, life.FromPersona, say(40)
				}
				if _, err := tx.Add(&last); err != nil || i%100 != 99 {
					return err
				}
				return tx.Consolidate(life.Consolidation{UpTo: last.ID, Day: last.Time.Format(time.DateOnly), Digest: say(40)})
			})
			err = cmp.Or(err, tx.Owe(thread), tx.Settle(thread), tx.Clear(life.Thread{Name: thread, Tail: int64(n), Whole: int64(n)}))
			return last
		}
		began := now.AddDate(0, 0, -days-1)
		repeat(500*scale, func(i int) error { talk(fmt.Sprint("topic ", i), 4, began); return err })
		last := talk(life.Main, 100*days, began)
		repeat(2000*scale, func(i int) error {
			return tx.Record(life.Change{File: "person", New: say(12), Sources: []int64{last.ID - int64(i)}, Cause: life.Consolidated, State: life.Applied})
		})
		repeat(days, func(int) error { return tx.KeepVersion("person.md", []byte(say(300))) })
		repeat(1000*scale, func(i int) error {
			asked := life.Approval{Thread: fmt.Sprint("topic ", i/2), Tool: "shell", Args: []byte(`{"command":"ls"}`), Question: say(12)}
			err := tx.Ask(&asked)
			if i%100 != 0 && err == nil {
				_, err = tx.Advance(&asked, life.Done)
			}
			return err
		})
		repeat(1000*scale-10, func(i int) error { // the calendar has a limit
			due := calendar.OnTheClock(now.Add(time.Duration(60+i*7919%10_000) * time.Minute).Truncate(time.Minute))
			e := life.Entry{Kind: life.Reminder, Text: say(8), Due: due.At, Wall: due.Wall, Start: calendar.StartAt(due), Recurrence: "weekly", Created: began}
			err := tx.SaveEntry(&e)
			for week := 1; week <= 5 && err == nil; week++ {
				at := due.At.AddDate(0, 0, -7*week)
				err = tx.SaveRun(&life.Run{Entry: e.ID, Due: at, Time: at, State: life.RunSent})
			}
			return err
		})
		repeat(20*scale, func(i int) error {
			return tx.Propose(&life.Proposal{Name: fmt.Sprint("idea-", i), Intention: fmt.Sprint("Idea ", i), Text: fmt.Sprintf("# Idea %d\n\n%s", i, say(200)), Reason: say(12)})
		})
		return err
	}
}
