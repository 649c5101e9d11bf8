package dashboards

import (
	"slices"
	"time"

	"eternego/home/sqlite"
	"eternego/persona/calendar"
)

// byHand is the schedule of a panel that does not follow its dashboard's.
const byHand = "none"

// floor is how often a schedule may refresh a panel of that kind.
func floor(kind string) time.Duration {
	if kind == Prompt {
		return 15 * time.Minute
	}
	return time.Minute
}

func series(schedule string, since time.Time, zone *time.Location) (*calendar.Series, error) {
	return calendar.Read(calendar.StartAt(calendar.OnTheClock(since.Truncate(time.Minute).In(zone))), schedule, zone)
}

func checkSchedule(schedule *string, kind string) error {
	tidy := calendar.Tidy(*schedule)
	if tidy == "" && lower(*schedule) != "" {
		*schedule = byHand
		return nil
	}
	*schedule = tidy
	times, err := series(tidy, time.Now(), time.UTC)
	switch {
	case err != nil:
		return invalid("%v", err)
	case tidy != "" && times.First(time.Now()).At.IsZero():
		return invalid("%q never comes round; give a schedule that does", tidy)
	case times.Gap() < floor(kind):
		return invalid("that is too often; a schedule may ask her every 15 minutes, and run a query every minute")
	}
	return nil
}

// next returns when a schedule is to refresh a panel, or zero. If times were missed it is
// the first of them, and the one refresh that follows stands for them all.
func (d *Dashboard) next(p *Panel) time.Time {
	schedule, start := p.Schedule, p.since
	if schedule == "" {
		schedule, start = d.Schedule, d.since
	}
	start, since := rewound(start), rewound(p.since)
	if !p.Refreshes() || schedule == "" || schedule == byHand {
		return time.Time{}
	}
	times, err := series(schedule, start, d.Zone)
	if err != nil {
		return time.Time{}
	}
	const leeway = 30 * time.Second // a timer runs out a little after its time
	past := []time.Time{start.Add(time.Millisecond), since.Add(time.Millisecond)}
	if p.ran.Before(time.Now().Add(time.Minute)) { // or the clock has been set back
		past = append(past, p.ran.Add(floor(p.Kind)-leeway))
	}
	return times.First(slices.MaxFunc(past, time.Time.Compare)).At
}

// rewound takes a time from before the clock went back into the past, to a year that has the same weekdays.
func rewound(t time.Time) time.Time {
	for time.Until(t) > 24*time.Hour {
		t = t.AddDate(-28, 0, 0)
	}
	return t
}

// KeepTime has schedules kept from now on. Call it again when the machine has slept, since timers do not count that.
func (k *Keeper) KeepTime() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.timed = true; k.stored() {
		k.mindSoon()
	}
}

// mindSoon is called with mu held.
func (k *Keeper) mindSoon() { k.mindIn(0) }

func (k *Keeper) mindIn(wait time.Duration) {
	if k.timer != nil {
		k.timer.Stop()
	}
	if k.timed && k.ctx.Err() == nil {
		k.timer = time.AfterFunc(wait, k.mind)
	}
}

// mind begins what is due, and sets the one timer for what is due next.
func (k *Keeper) mind() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.ctx.Err() != nil {
		return
	}
	var coming []time.Time
	all, err := k.every()
	for i := 0; i < len(all) && err == nil; i++ {
		err = k.beginDue(all[i])
		for _, p := range all[i].Panels {
			if next := all[i].next(&p); !next.IsZero() {
				coming = append(coming, next)
			}
		}
	}
	if err != nil {
		k.log.Error("dashboards are not refreshed for an hour", "cause", err)
		k.mindIn(time.Hour)
	} else if len(coming) > 0 {
		k.mindIn(time.Until(slices.MinFunc(coming, time.Time.Compare)))
	}
}

// beginDue records each refresh before it begins, so that no crash or restart repeats one.
func (k *Keeper) beginDue(d *Dashboard) error {
	now := time.Now()
	var due []*Panel
	for i := range d.Panels {
		if next := d.next(&d.Panels[i]); !next.IsZero() && !next.After(now) {
			due = append(due, &d.Panels[i])
		}
	}
	if len(due) == 0 {
		return nil
	}
	err := k.store.Write(func(tx *sqlite.Tx) (err error) {
		for i := 0; i < len(due) && err == nil; i++ {
			due[i].ran, err = now, tx.Exec("UPDATE panels SET ran = ? WHERE id = ?", now.UnixMilli(), due[i].ID)
		}
		return err
	})
	if err == nil {
		k.begin(d, onSchedule, func(p *Panel) bool { return slices.Contains(due, p) })
	}
	return err
}
