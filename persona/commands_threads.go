package persona

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/home/prose"
)

const listedThreads = 20

// LatestThread returns the thread that /new last made of that one, or else that one.
func (p *Persona) LatestThread(thread string) (string, error) { return p.home.Life.Latest(thread) }

// stamped splits a thread's name into its stem and the time that /new gave it, if it did.
func stamped(name string) (stem string, at time.Time) {
	cut := max(0, len(name)-len(life.Stamp))
	at, err := time.Parse(life.Stamp, name[cut:])
	if err != nil {
		return name, time.Time{}
	}
	return name[:cut], at
}

// newCommand leaves a side thread for a fresh one. Main cannot be left behind, since
// reminders, the panel and every channel live in it, so there her context is cleared.
func newCommand(ctx context.Context, p *Persona, thread, _ string) (Outcome, error) {
	if thread == life.Main {
		return Outcome{Text: "She starts afresh. What was said stays in her record, and she can recall it."}, p.afresh(ctx)
	}
	stem, _ := stamped(thread)
	latest, err := p.LatestThread(stem)
	if err != nil {
		return Outcome{}, err
	}
	fresh := Words{Text: "/new", Thread: stem + time.Now().In(p.Zone()).Format(life.Stamp)}
	if _, at := stamped(latest); fresh.Thread <= latest { // within a second, or the clock was set back
		fresh.Thread = stem + at.Add(time.Second).Format(life.Stamp)
	}
	if err = fresh.check(); err == nil {
		err = p.home.Life.Write(func(tx *life.Tx) error { return tx.Begin(fresh.Thread) })
	}
	return Outcome{fmt.Sprintf("The fresh thread is %s; /threads %s goes back.", fresh.Thread, thread), &cycle.Move{Thread: fresh.Thread}}, err
}

// afresh clears her context in main. It waits for a turn that has had its last word, and for no other.
func (p *Persona) afresh(ctx context.Context) error {
	for {
		quiet := false
		err := p.whenQuiet(life.Main, func() error {
			quiet = true
			return p.cycle.Afresh(life.Main)
		})
		if quiet {
			return err
		}
		if main, err := p.home.Life.Thread(life.Main); err != nil {
			return err
		} else if main.Busy {
			return refuse(ErrConflict, "she is in the middle of a turn; let her finish, or /stop her first")
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func threadNames(p *Persona) []string {
	threads, _ := p.Threads(listedThreads) // her status tells of a record that cannot be read
	names := []string{life.Main}
	for _, each := range threads {
		if each.Name != life.Main {
			names = append(names, each.Name)
		}
	}
	return names
}

func threadsCommand(_ context.Context, p *Persona, thread, name string) (Outcome, error) {
	if name != "" {
		return p.goToThread(name)
	}
	threads, err := p.Threads(listedThreads)
	if !slices.ContainsFunc(threads, func(each life.Lately) bool { return each.Name == thread }) {
		threads = slices.Insert(threads, 0, life.Lately{Name: thread, Time: time.Now()})
	}
	var rows []string
	for _, each := range threads {
		said := prose.Line(each.Said)
		rows = append(rows, fmt.Sprintf("%s\t%s\t%.40s", pointed(each.Name, each.Name == thread), p.clock(each.Time), said))
	}
	return Outcome{Text: columns(rows)}, err
}

func (p *Persona) goToThread(name string) (Outcome, error) {
	known := threadNames(p)
	if at := slices.IndexFunc(known, func(each string) bool { return strings.EqualFold(each, name) }); at >= 0 && !slices.Contains(known, name) {
		name = known[at]
	}
	if err := (&Words{Text: "/threads", Thread: name}).check(); err != nil {
		return Outcome{}, err
	}
	said, err := p.Conversation(name, 0, 1)
	text := "The thread is " + name + "."
	if len(said) == 0 {
		text += " Nothing has been said in it yet."
	}
	return Outcome{text, &cycle.Move{Thread: name}}, err
}
