package board

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/home/prose"
	"eternego/home/sqlite"
)

// lapse ends the runs that a process left behind when it died.
func (c *change) lapse(runs []claim) error {
	for _, run := range runs {
		o := judge(c.mustStop(c.todos[run.Todo]), Result{}, errors.New("eternego ended in the middle of it"))
		if err := c.finish(run, o, false); err != nil {
			return err
		}
	}
	return nil
}

// finish ends a run and applies its outcome to its todo. routed says whether the todo may take a route.
func (c *change) finish(run claim, o outcome, routed bool) error {
	t := c.todos[run.Todo]
	if t == nil {
		c.exec("DELETE FROM runs WHERE id = ?", run.ID)
		return nil
	}
	c.edit(t)
	run.Status, run.Outcome, run.Verdict, run.Outside = o.status, o.kind, o.reply.verdict, run.Outside || o.outside
	run.Approval, run.Ended, run.Lease = "", c.now, claim{}.Lease
	if o.status != RunOK {
		run.Error = prose.Clip(o.why, maxQuoted)
	}
	if o.status == RunStopped {
		c.exec("DELETE FROM artifacts WHERE todo = ? AND run = ?", t.ID, run.ID)
		if o.later != nil && o.later.Unbegun {
			if t.Unbegun++; t.Unbegun >= maxUnbegun {
				t.Halt = fmt.Sprintf("%d of its runs ended before they began; retry it once she can work. %s", t.Unbegun, o.why)
			}
		} else if o.later != nil {
			if t.Cuts++; t.Cuts >= maxCuts {
				t.Halt = fmt.Sprintf("Its runs were cut short %d times; make it smaller, or retry it. %s", t.Cuts, o.why)
			}
		}
	} else if err := c.applyOutcome(t, &run, o, routed && run.Arrivals == t.Arrivals); err != nil {
		return err
	}
	c.saveRun(run)
	lane := c.projects[t.Project].lane(t.Lane)
	if why := handedBack(t, lane); why != "" && t.open() && !t.Umbrella && !t.Hidden && lane.worked() && (o.status != RunStopped || o.later != nil) {
		c.tell(t, run.Persona, why, t.RunOutside)
	}
	return nil
}

// tell queues a hand-back, in the transaction that causes it.
func (c *change) tell(t *todo, persona, reason string, outside bool) {
	p := c.projects[t.Project]
	c.untold = true
	c.exec("INSERT INTO untold (todo, doc) VALUES (?, ?)", t.ID, sqlite.JSON(HandBack{
		Key: rand.Text(), Persona: persona, Todo: t.ID, Title: t.Title, Project: p.ID, ProjectName: p.Name,
		Reason: reason, Outside: outside || t.Outside || p.Writers["name"].Outside,
	}))
}

func (c *change) applyOutcome(t *todo, run *claim, o outcome, routed bool) error {
	by := run.actor(false)
	t.RunOutside = by.Outside || t.RunOutside && t.Failure != "" && !o.failed
	if o.status == RunOK && o.reply.text != "" && o.kind != "split" {
		r := Remark{Kind: Report, Text: prose.Clip(o.reply.text, maxText), By: by}
		if o.reply.verdict != "" {
			r.Kind, r.Pass = Verdict, o.reply.verdict == "PASS"
		}
		c.remark(t, r)
	}
	switch {
	case o.failed:
		c.fail(t, run, o, routed)
		return nil
	case o.kind == "split":
		c.split(t, run, o.reply)
		return nil
	case o.kind == "refine":
		if err := c.refine(t, o.reply.refine.draft(), by); err != nil {
			return err
		}
	}
	if routed {
		c.pass(t, by, o)
	}
	return nil
}

// refine gives t the texts that its live run proposes, but replaces none that the run has not seen.
func (c *change) refine(t *todo, to TodoDraft, by Actor) error {
	words, err := c.textsOf(t)
	if err != nil {
		return err
	}
	over := func(given, now, proposed string) *string {
		if proposed == "" || now != given {
			return nil
		}
		return &proposed
	}
	given := c.live[t.ID].given
	return c.reword(t, TodoEdit{
		Title:       over(given.Title, t.Title, to.Title),
		Description: over(given.Description, words.Description, to.Description),
		Acceptance:  over(given.Acceptance, words.Acceptance, to.Acceptance),
	}, by)
}

func (c *change) fail(t *todo, run *claim, o outcome, routed bool) {
	why := prose.Clip(prose.Plain(o.why), 300)
	if run.Touches == t.Touches {
		t.Attempts++
		t.Failure, t.Judged, t.Passes = why, o.status == RunOK, 0
	}
	if !routed {
		return
	}
	lane := c.projects[t.Project].lane(t.Lane)
	if !c.route(t, lane.Failure, run.actor(false), fmt.Sprintf("It failed in %s. %s", lane.Name, why)) && o.status == RunOK {
		t.Finished = fmt.Sprintf("%s failed it, and the lane %s has nowhere to send it. %s", run.PersonaName, lane.Name, why)
	}
}

func (c *change) pass(t *todo, by Actor, o outcome) {
	p := c.projects[t.Project]
	lane, next := p.lane(t.Lane), p.lane(p.lane(t.Lane).Success)
	did := map[string]string{"verdict": "passed", "refine": "refined", "report": "finished"}[o.kind]
	reason := fmt.Sprintf("%s %s it in %s", by.Name, did, lane.Name)
	if next != nil && !next.Done {
		reason += ", and it goes on to " + next.Name
	}
	switch {
	case lane.ArchiveOnSuccess && !c.blocked(t):
		c.setDone(t, true, by, reason+".")
		c.archive(t, by, "")
	case c.route(t, lane.Success, by, reason+"."):
		if t.Passes++; t.open() && next.worked() && circling(t, p) {
			t.Halt = fmt.Sprintf("It passed %d times in a row without reaching an end, so the success routes go in a circle; change one of them, then retry it.", t.Passes)
		}
	case lane.ArchiveOnSuccess || next != nil && next.Done:
		t.Finished = fmt.Sprintf("%s %s it, but by then it waited on another todo; complete it when that is done.", by.Name, did)
	default:
		t.Finished = fmt.Sprintf("%s %s it, and the lane %s has nowhere to send it.", by.Name, did, lane.Name)
	}
}

// route sends a todo on and reports whether it went. A blocked one never goes into the done lane.
func (c *change) route(t *todo, to int64, by Actor, reason string) bool {
	lane := c.projects[t.Project].lane(to)
	if lane == nil || to == t.Lane || lane.Done && c.blocked(t) {
		return false
	}
	c.enter(t, lane, by, reason)
	return true
}

// split makes t an umbrella, unless it was completed meanwhile or the splitting has run away. Its report lists the pieces either way.
func (c *change) split(t *todo, run *claim, r reply) {
	by, p := run.actor(false), c.projects[t.Project]
	heading := fmt.Sprintf("Split into %d pieces:", len(r.todos))
	runaway := c.runaway(t, len(r.todos))
	if runaway != "" {
		t.Halt = fmt.Sprintf("%s wants to split it into %d pieces, but %s; do it or split it yourself, or retry it to let her go on.", by.Name, len(r.todos), runaway)
		if run.Arrivals == t.Arrivals {
			t.Finished = t.Halt
		}
	}
	var pieces []*todo
	var lines []string
	for _, proposed := range r.todos {
		draft := proposed.draft()
		if runaway != "" || t.Done {
			heading, lines = "Proposed these pieces, which were not filed:", append(lines, "- "+draft.Title)
			continue
		}
		draft.Parent = t.ID
		piece := c.file(p, piecesLane(p, run.LaneID), draft, by, t, "It is a piece of "+number(t.ID)+".")
		pieces, run.Pieces = append(pieces, piece), append(run.Pieces, piece.ID)
		lines = append(lines, fmt.Sprintf("- %s %s", number(piece.ID), piece.Title))
	}
	lines = append(lines, c.link(pieces, r.todos)...)
	if r.text != "" {
		kind := Report
		if r.verdict != "" {
			kind = Verdict
		}
		c.remark(t, Remark{Kind: kind, Pass: kind == Verdict, Text: prose.Clip(r.text, maxText), Pieces: run.Pieces, By: by})
	}
	c.remark(t, Remark{Kind: Report, Text: prose.Clip(heading+"\n"+strings.Join(lines, "\n"), maxText), Pieces: run.Pieces, By: by})
	if pieces == nil {
		return
	}
	c.log(t, "edit", by, fmt.Sprintf("Split into %d pieces.", len(pieces)), "umbrella")
	t.Umbrella = true
	if run.Arrivals == t.Arrivals {
		t.Finished = fmt.Sprintf("%s split it, and you took it back; retry it to have it worked.", by.Name)
	}
	c.untangle(t)
}

// link gives new pieces the dependencies that they name among themselves, but for those that would close a cycle.
// It returns a line for each of those.
func (c *change) link(pieces []*todo, proposed []proposal) (dropped []string) {
	for i, piece := range pieces {
		for _, title := range page(proposed[i].DependsOn, 0, maxOffspring) {
			name := proposal{Title: title}.draft().Title
			j := slices.IndexFunc(pieces, func(other *todo) bool { return other.Title == name })
			if j < 0 || j == i || slices.Contains(piece.DependsOn, pieces[j].ID) {
				continue
			}
			before := piece.DependsOn
			c.relink(piece, piece.Parent, slices.Sorted(slices.Values(append(slices.Clone(before), pieces[j].ID))))
			if loop(c.awaited, piece) != nil {
				c.relink(piece, piece.Parent, before)
				dropped = append(dropped, fmt.Sprintf("- %s does not wait on %s, since that would make a cycle.", number(piece.ID), number(pieces[j].ID)))
			}
		}
	}
	return dropped
}

// untangle drops the dependencies that a new umbrella cannot have: its own on its pieces, and those by which a piece would wait for it.
func (c *change) untangle(t *todo) {
	drop := func(from *todo, id int64) {
		c.log(from, "edit", System(), "A dependency was dropped, since a split made it a cycle.", "depends_on")
		c.relink(from, from.Parent, without(from.DependsOn, id))
	}
	for _, id := range t.DependsOn {
		if c.todos[id].Parent == t.ID {
			drop(t, id)
		}
	}
	for circle := loop(c.awaited, t); circle != nil; circle = loop(c.awaited, t) {
		i := len(circle) - 2
		for !slices.Contains(circle[i].DependsOn, circle[i+1].ID) { // parents form no cycle, so there is one
			i--
		}
		drop(circle[i], circle[i+1].ID)
	}
}
