package persona

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/persona/calendar"
)

const listedEntries = 40

type calendarArgs struct {
	Text   string `json:"text,omitempty"`
	When   string `json:"when,omitempty" jsonschema:"local, as said: in 20m, 7:30, friday 9am, 2030-05-01"`
	Repeat string `json:"repeat,omitempty" jsonschema:"if asked: daily, every 2h, RRULE, cron"`
	Kind   string `json:"kind,omitempty" jsonschema:"reminder (text is sent), or work (you do text)"`
	Action string `json:"action,omitempty" jsonschema:"add (default), list, change or remove"`
	ID     int64  `json:"id,omitempty"`
}

// action allows for the words that small models use in place of the four.
func (a calendarArgs) action() string {
	switch word := strings.ToLower(strings.TrimSpace(a.Action)); {
	case word == "" && a == (calendarArgs{}), word == "show":
		return "list"
	case word == "" && a.ID == 0, word == "remind", word == "set", word == "create", word == "schedule":
		return "add"
	case word == "update", word == "edit":
		return "change"
	case word == "delete", word == "cancel":
		return "remove"
	default:
		return word
	}
}

func (r *Roster) calendarTool() *cycle.Tool {
	return cycle.NewTool("calendar", "Remind your person at a time, or schedule work for later.", cycle.Writes, func(_ context.Context, s *cycle.Scope, a calendarArgs) (string, error) {
		p := r.byID(s.Home.ID)
		if p == nil || s.Gate.Guest() {
			return "", gate.Closed("your calendar")
		}
		return p.useCalendar(s, a)
	})
}

var repeatWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:hourly|daily|weekly|monthly|yearly|weekdays|weekends|every day)\b`)
})

func (p *Persona) useCalendar(s *cycle.Scope, a calendarArgs) (_ string, err error) {
	by := author{s.Thread.Name, s.Gate.Marked, func(before, after *life.Entry) error { return mayBook(s, before, after) }}
	if word := repeatWord().FindString(a.When); word != "" && a.Repeat == "" { // models put it where their person did
		a.When, a.Repeat = strings.TrimPrefix(strings.TrimSpace(strings.Replace(a.When, word, "", 1)), "at "), word
	}
	asked := Appointment{a.Kind, a.Text, a.When, a.Repeat}
	var booked Booked
	switch action := a.action(); {
	case action == "list":
		return p.listCalendar(s, a)
	case action == "add":
		booked, err = p.book(0, asked, by)
	case action != "change" && action != "remove":
		return "", errors.New("the action is one of add, list, change and remove")
	case a.ID == 0:
		list, _ := p.listCalendar(s, calendarArgs{}) // the error to tell is the one below
		return list, errors.New("give the id of the entry, from this list")
	case action == "change":
		booked, err = p.book(a.ID, asked, by)
	default:
		booked, err = p.unbook(a.ID, by)
	}
	if err != nil {
		return "", err
	}
	if s.Outside = booked.Outside; booked.Warning != "" {
		booked.Sentence += "\nBut " + booked.Warning + "."
	}
	s.Progress(cycle.User, booked.Sentence)
	return booked.Sentence, nil
}

// mayBook is the gate of her calendar. Work is an instruction to her later self, so outside text
// gives her none without her person, and work makes nothing that would make more.
func mayBook(s *cycle.Scope, before, after *life.Entry) error {
	wasWork, isWork := before.Kind == life.Schedule, after != nil && after.Kind == life.Schedule
	switch {
	case s.InRun() && after != nil && (wasWork || isWork || before.Recurrence != "" || after.Recurrence != ""):
		return errors.New("scheduled work and runs can only set single reminders and remove entries; for more, ask your person in your reply")
	case !wasWork && !isWork, !s.Gate.Marked && (wasWork || !before.Outside):
		return nil
	}
	wish := fmt.Sprintf("remove scheduled work %d, after reading outside text: %s", before.ID, before.Text)
	if after != nil {
		verb := "add"
		if before.ID != 0 {
			verb = fmt.Sprintf("replace %s %d (%s) with", kindName(before.Kind), before.ID, prose.Brief(before.Text, 60))
		}
		wish = fmt.Sprintf("%s %s for %s, after reading outside text: %s", verb, kindName(after.Kind), timing(after, s.Config.Zone()), after.Text)
	}
	return s.Gate.Ask(wish, home.Grant{Kind: home.GrantTool, Target: gate.Schedule})
}

// listCalendar shows her what is to come. If that is too much, a text or a time narrows it.
func (p *Persona) listCalendar(s *cycle.Scope, a calendarArgs) (string, error) {
	now := time.Now().In(s.Config.Zone())
	all, err := p.Upcoming(Period{})
	if err != nil {
		return "", err
	}
	narrow := len(all) > listedEntries
	if _, from, unread := calendar.Begin(a.When, "", "", now); narrow && unread == nil {
		year, month, day := from.At.Date()
		if all, err = p.Upcoming(Period{Start: time.Date(year, month, day, 0, 0, 0, 0, now.Location())}); err != nil {
			return "", err
		}
	}
	lines := []string{"It is " + calendar.Show(now) + "."}
	for _, e := range all {
		if e.Kind == life.CheckIn || narrow && !strings.Contains(strings.ToLower(e.Text), strings.ToLower(a.Text)) {
			continue
		}
		if len(lines) > listedEntries {
			lines = append(lines, "[there are more; list with a text or a when to find them]")
			break
		}
		line := fmt.Sprintf("id %d, %s, %s", e.ID, kindName(e.Kind), calendar.Show(e.Next))
		if e.Recurrence != "" {
			line += ", repeats " + e.Recurrence
		}
		if e.Last != "" {
			line += ", last run " + string(e.Last)
		}
		lines, s.Outside = append(lines, line+": "+prose.Brief(e.Text, max(100, s.Budget/(2*len(all))))), s.Outside || e.Outside
	}
	if len(lines) == 1 {
		lines = append(lines, "Nothing is to come.")
	}
	return strings.Join(lines, "\n"), nil
}
