package cycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
)

// The percentages of her budget at which work stops.
const (
	backgroundShare = 80 // what nobody waits for, so that she can still talk
	nightShare      = 90 // or a board that is busy from midnight on would leave nothing for any night
	wholeShare      = 100
)

// shareKey holds a function, since her person may join a turn that began without them.
type shareKey struct{}

// Background marks work that nobody waits for.
func Background(ctx context.Context) context.Context {
	return context.WithValue(ctx, shareKey{}, func() int { return backgroundShare })
}

// Nightly marks a night that nobody has asked for.
func Nightly(ctx context.Context) context.Context {
	return context.WithValue(ctx, shareKey{}, func() int { return nightShare })
}

func (t *turn) share() int {
	if t.unattended() {
		return backgroundShare
	}
	return wholeShare
}

// Allowance is her budget of one day.
type Allowance struct {
	Day   string `json:"day"`
	Limit int    `json:"limit" doc:"Tokens, with what her person has added for the day; 0 is no limit."`
	Used  int    `json:"used" doc:"Tokens that count toward it; cached ones count a tenth."`
	Free  bool   `json:"free,omitempty" doc:"None of her models has a key or a price, so nothing counts."`
}

// Low reports whether background work has stopped.
func (a Allowance) Low() bool { return a.past(backgroundShare) }

// Spent reports whether every call that counts is refused.
func (a Allowance) Spent() bool { return a.past(wholeShare) }

func (a Allowance) past(share int) bool { return a.Limit > 0 && a.Used*100 >= a.Limit*share }

func (a Allowance) String() string {
	if a.Free && a.Used == 0 {
		return "nothing of a budget, since none of her models has a key or a price"
	}
	if a.Limit == 0 {
		return humanize.Comma(int64(a.Used)) + " tokens today, with no budget"
	}
	return humanize.Comma(int64(a.Used)) + " of today's " + humanize.Comma(int64(a.Limit)) + " tokens"
}

// LiftCure says how a spent budget is lifted.
const LiftCure = "it starts anew at midnight, and `/budget more` or `eternego budget more` adds as much again for today"

// The marks that hold what her person added to a day's budget, and what that budget was.
const liftedDay, liftedBy, liftedFrom = "budget lifted on", "budget lifted by", "budget lifted from"

func dayNumber(day string) int64 {
	midnight, _ := time.Parse(time.DateOnly, day) // Config.Day made it
	return midnight.Unix()
}

// Today returns her budget as it stands.
func Today(h *home.Home, settings *home.Config) (today Allowance, err error) {
	today = Allowance{Day: settings.Day(time.Now()), Limit: settings.Limit(), Free: !settings.Budgeted()}
	if today.Used, err = h.Life.Counted(today.Day); err != nil || today.Limit == 0 {
		return today, err
	}
	on, err := h.Life.Mark(liftedDay)
	if err != nil || on != dayNumber(today.Day) {
		return today, err
	}
	from, err := h.Life.Mark(liftedFrom)
	if err != nil || int64(today.Limit) < from { // whoever lowers it means her to spend less
		return today, err
	}
	by, err := h.Life.Mark(liftedBy)
	today.Limit += int(by)
	return today, err
}

// Lift gives her one more budget for the rest of today, on top of what she has used.
func Lift(h *home.Home, settings *home.Config) error {
	today, err := Today(h, settings)
	if err != nil {
		return err
	}
	return h.Life.Write(func(tx *life.Tx) error {
		return errors.Join(
			tx.SetMark(liftedDay, dayNumber(today.Day)), tx.SetMark(liftedFrom, int64(settings.Limit())),
			tx.SetMark(liftedBy, int64(max(today.Limit, today.Used))), // her limit is her budget and this
		)
	})
}

// meter counts one model's calls for one organ, and holds them to her budget.
type meter struct {
	home  *home.Home
	organ string
	model home.Organ
}

// Begin refuses a call once the budget is reached, counting the calls under way, so she overshoots by one call at most.
func (m meter) Begin(ctx context.Context, estimate int) (func(organs.Usage), error) {
	settings, _ := m.home.Config() // the last good one will do
	counts, day, reserved := settings.Counts(&m.model), settings.Day(time.Now()), 0
	if counts {
		today, err := Today(m.home, &settings)
		if err != nil {
			return nil, err
		}
		day, reserved = today.Day, m.counted(organs.Usage{Input: estimate})
		share, known := ctx.Value(shareKey{}).(func() int)
		err = m.home.Life.Reserve(day, reserved, func(taken int) error {
			switch with := (Allowance{Limit: today.Limit, Used: taken}); {
			case with.Spent():
				return &organs.Fault{Kind: organs.ErrBudget, Sentence: fmt.Sprintf("her daily budget is spent (%s); %s", with, LiftCure)}
			case known && with.past(share()):
				return &organs.Fault{Kind: organs.ErrBudget, Sentence: fmt.Sprintf("the rest of her daily budget is kept for talk (%s used); %s", with, LiftCure)}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return func(used organs.Usage) {
		row := life.Usage{
			Day: day, Organ: m.organ, Provider: m.model.Provider, Model: m.model.Model,
			Calls: 1, Input: used.Input, Cached: used.Cached, Output: used.Output,
		}
		if counts {
			row.Counted = m.counted(used)
		}
		if cost := m.cost(used); cost != nil {
			row.Cost, row.Priced = *cost, 1
		}
		m.home.Life.Spend(row, reserved)
	}, nil
}

// counted is what a call takes of her budget. Cached and embedded tokens, which cost little, count a tenth.
func (m meter) counted(used organs.Usage) int {
	cheap := max(0, min(used.Cached, used.Input))
	if m.organ == home.Embedding {
		cheap = used.Input
	}
	return max(0, used.Input-cheap+(cheap+9)/10) + max(0, used.Output)
}

// cost is nil for a model with no price.
func (m meter) cost(used organs.Usage) *float64 {
	if m.model.Price == (home.Price{}) {
		return nil
	}
	return new(m.model.Price.Of(used.Input, used.Cached, used.Written, used.Output))
}
