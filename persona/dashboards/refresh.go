package dashboards

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"eternego/cycle"
	"eternego/home/sqlite"
)

const (
	freshFor     = time.Minute      // a built-in source is read again for a page that is opened after this
	longestAsked = 30 * time.Minute // a scheduled prompt, since the others wait for it
)

// occasion is why panels are refreshed.
type occasion int

const (
	onRequest occasion = iota
	afterChange
	onSchedule
)

// job is the one refresh of a panel that is under way. Its result counts only while the keeper's jobs has it.
type job struct {
	order
	dashboard, panel int64
	title            string // of the dashboard
	occasion         occasion
	cancel           context.CancelFunc
	done             chan struct{}
	waiting          string
}

// Wanted says which panels to refresh. The zero value is all of them.
type Wanted struct {
	Panel int64 `json:"panel,omitempty" doc:"Only this one."`
	Stale bool  `json:"stale,omitempty" doc:"Only queries that are outdated or have never run, or read a built-in source over a minute ago. It calls no model."`
}

// Refresh begins to refresh panels. One that is under way already is not begun again.
func (k *Keeper) Refresh(which string, wanted Wanted) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	d, err := k.load(which)
	if err == nil && wanted.Panel != 0 {
		_, err = d.Panel(wanted.Panel)
	}
	if err != nil {
		return "", err
	}
	k.begin(d, onRequest, func(p *Panel) bool {
		if wanted.Panel != 0 && p.ID != wanted.Panel || wanted.Stale && p.Kind != SQL {
			return false
		}
		return !wanted.Stale || p.basis != d.order(&p.PanelDesign).basis() || isBuiltIn(p.Source) && time.Since(p.Refreshed).Abs() > freshFor
	})
	return strconv.FormatInt(d.ID, 10), nil
}

// Settled returns a dashboard once none of those panels, or none at all, is being refreshed.
func (k *Keeper) Settled(ctx context.Context, which string, only ...int64) (*Dashboard, error) {
	for {
		var busy chan struct{}
		k.mu.Lock()
		for _, j := range k.jobs {
			if strconv.FormatInt(j.dashboard, 10) == which && (len(only) == 0 || slices.Contains(only, j.panel)) {
				busy = j.done
			}
		}
		k.mu.Unlock()
		if busy == nil {
			return k.Get(which)
		}
		select {
		case <-busy:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// begin starts a job for each panel that is due. The caller holds mu.
func (k *Keeper) begin(d *Dashboard, why occasion, due func(*Panel) bool) {
	sources := k.reading()
	for i := range d.Panels {
		p := &d.Panels[i]
		if !p.Refreshes() || !due(p) || k.jobs[p.ID] != nil || k.ctx.Err() != nil {
			continue
		}
		ctx, cancel := context.WithCancel(k.ctx)
		j := &job{order: d.order(&p.PanelDesign), dashboard: d.ID, panel: p.ID, title: d.Title, occasion: why, cancel: cancel, done: make(chan struct{})}
		source := sources(j.Source)
		k.jobs[p.ID] = j
		k.all.Go(func() {
			defer close(j.done)
			defer cancel()
			var made result
			err := cycle.Contain(k.log, func() (err error) {
				made, err = k.make(ctx, j, source)
				return err
			})
			k.finish(j, made, err)
		})
		k.host.Changed(d.ID, p.ID)
	}
}

// callOff ends a panel's job, if it has one. The caller holds mu.
func (k *Keeper) callOff(panel int64) {
	if j := k.jobs[panel]; j != nil {
		j.cancel()
		delete(k.jobs, panel)
	}
}

// result is content as it is stored.
type result struct {
	content string
	made    time.Time
}

func (k *Keeper) make(ctx context.Context, j *job, source opener) (result, error) {
	if err := j.check(); err != nil {
		return result{}, err
	}
	if j.Kind == SQL {
		return k.lookUp(ctx, j, source)
	}
	content, err := k.ask(ctx, j)
	return result{sqlite.JSON(content), time.Now()}, err
}

func (k *Keeper) ask(ctx context.Context, j *job) (content PanelContent, err error) {
	turns := k.asking
	if j.occasion == onSchedule {
		turns = k.scheduled
	}
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return content, ctx.Err()
	}
	if j.occasion == onSchedule {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, longestAsked)
		defer cancel()
	}
	content, err = k.host.Ask(ctx, Question{j.Persona, j.title, j.Text, j.outside, j.occasion == onSchedule, func(question string) {
		k.mu.Lock()
		defer k.mu.Unlock()
		j.waiting = question
		k.host.Changed(j.dashboard, j.panel)
	}})
	switch content.Text = cut(content.Text); {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = errors.New("she had not finished after 30 minutes; ask for less")
	case err == nil && content.Text == "" && len(content.Files) == 0:
		err = errors.New("she answered with nothing; refresh it again, or ask in other words")
	}
	return content, err
}

// finish stores what a job made. A failure leaves the content that there was.
func (k *Keeper) finish(j *job, made result, failure error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.jobs[j.panel] != j {
		return
	}
	if delete(k.jobs, j.panel); failure != nil && k.ctx.Err() != nil {
		return
	}
	err := k.store.Write(func(tx *sqlite.Tx) error {
		if failure != nil {
			return tx.Exec("UPDATE panels SET error = ? WHERE id = ?", failure.Error(), j.panel)
		}
		return cmp.Or(tx.Exec("REPLACE INTO contents VALUES (?, ?)", j.panel, made.content),
			tx.Exec("UPDATE panels SET error = '', refreshed = ?, basis = ? WHERE id = ?", made.made.UnixMilli(), j.basis(), j.panel))
	})
	if err != nil {
		k.log.Error("a panel's refresh could not be stored", "dashboard", j.dashboard, "panel", j.panel, "cause", err)
	}
	k.host.Changed(j.dashboard, j.panel)
}
