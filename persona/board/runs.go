package board

import (
	"cmp"
	"slices"
	"time"

	"eternego/home/sqlite"
)

// scanRun reads a run as it stands now and as the actor may see it, without its prompts.
func (v *view) scanRun(row sqlite.Row) (Run, error) {
	kept, err := scanClaim(row)
	run := kept.Run
	if live := v.live[run.Todo]; live != nil && live.claim.ID == run.ID {
		run = live.now()
	}
	run.System, run.Message, run.Error = "", "", v.discreet(run.Error)
	if v.hidesAny(run.Pieces) {
		run.Reply, run.Pieces = "", nil
	}
	return run, err
}

// Runs lists a todo's runs, newest first.
func (b *Board) Runs(a Actor, todo int64) ([]Run, error) { return about(b, a, todo, (*view).runs) }

func (v *view) runs(t *todo) ([]Run, error) {
	return rows(v, v.scanRun, "SELECT id, doc FROM runs WHERE todo = ? ORDER BY id DESC", t.ID)
}

// Run returns one; the person gets its prompts too.
func (b *Board) Run(a Actor, id int64) (Run, error) {
	return read(b, a, func(v *view) (Run, error) { return v.run(id) })
}

func (v *view) run(id int64) (Run, error) {
	run, err := row(v, v.scanRun, "SELECT id, doc FROM runs WHERE id = ?", id)
	if err == nil && !v.sees(run.Todo) {
		return Run{}, refuse(ErrNotFound, "there is no run %d; list the todo's runs to find its id", id)
	}
	if err != nil || v.forAI {
		return run, err
	}
	if live := v.liveRun(id); live != nil {
		return live.now(), nil
	}
	_, err = row(v, func(row sqlite.Row) (struct{}, error) {
		return struct{}{}, row.Scan(&run.System, &run.Message)
	}, "SELECT system, message FROM prompts WHERE run = ?", id)
	return run, err
}

// RunEvents returns those of its newest 500 whose N is from or more. The last of a live run may still grow.
func (b *Board) RunEvents(a Actor, run int64, from int) ([]RunEvent, error) {
	return read(b, a, func(v *view) ([]RunEvent, error) {
		found, err := v.run(run)
		if err != nil {
			return nil, err
		}
		if found.Outcome == "split" && found.Reply == "" { // its words would tell of a piece that is hidden
			return []RunEvent{}, nil
		}
		events, err := v.runEvents(run, from)
		for i, event := range events {
			if event.Kind == EventError && v.overheard {
				events[i].Text = "The person can see what went wrong."
			}
		}
		return events, err
	})
}

func (v *view) runEvents(run int64, from int) ([]RunEvent, error) {
	if live := v.liveRun(run); live != nil {
		return live.eventsFrom(from), nil
	}
	return rows(v, scanValue[RunEvent], "SELECT doc FROM run_events WHERE run = ? AND n >= ? ORDER BY n", run, from)
}

// Spend sums runs by project and persona.
func (b *Board) Spend(a Actor, since time.Time) ([]Spending, error) {
	return read(b, a, func(v *view) ([]Spending, error) {
		type pair struct {
			project int64
			persona string
		}
		sums := map[pair]Spending{}
		_, err := rows(v, func(row sqlite.Row) (struct{}, error) {
			run, err := v.scanRun(row)
			if key := (pair{run.Project, run.Persona}); err == nil && v.sees(run.Todo) {
				sum := sums[key]
				sums[key] = Spending{
					run.Project, v.projects[run.Project].Name, run.Persona, run.PersonaName,
					sum.Runs + 1, sum.TokensIn + run.TokensIn, sum.TokensOut + run.TokensOut,
				}
			}
			return struct{}{}, err
		}, "SELECT id, doc FROM runs WHERE started >= ? ORDER BY started", since.UnixMilli())
		all := []Spending{}
		for _, sum := range sums {
			all = append(all, sum)
		}
		slices.SortFunc(all, func(a, b Spending) int {
			return cmp.Or(byName(a.ProjectName, b.ProjectName), byName(a.PersonaName, b.PersonaName))
		})
		return all, err
	})
}
