package board

import (
	"cmp"
	"maps"
	"slices"

	"eternego/home/prose"
	"eternego/home/sqlite"
)

// The steps of which operations and outcomes are made. They check nothing.

// weight says which kind names a history event when one transaction does several things to a todo.
func weight(kind string) int {
	return slices.Index([]string{"edit", "retry", "run", "move", "reopen", "complete", "restore", "archive", "create"}, kind)
}

// log enters a change in a todo's history. An event that is no edit is an arrival,
// and one by the person, a retry or a run request is a touch.
func (c *change) log(t *todo, kind string, by Actor, reason string, fields ...string) {
	c.edit(t)
	event := c.events[t.ID]
	if event == nil {
		event = &HistoryEvent{Todo: t.ID, Kind: kind, By: by, Time: c.now}
		c.events[t.ID] = event
	}
	if weight(kind) > weight(event.Kind) {
		event.Kind = kind
	}
	event.Reason = cmp.Or(event.Reason, prose.Clip(prose.Plain(reason), maxReason))
	for _, field := range fields {
		if !slices.Contains(event.Fields, field) {
			event.Fields = append(event.Fields, field)
		}
	}
	if event.Kind == "create" {
		event.Fields = nil
		return
	}
	if kind != "edit" {
		t.Arrivals++
		t.Finished = ""
	}
	if by.Kind == ByPerson && t.Halt != "" { // the person has seen it, and it may grow again
		t.Origin, t.Generation = 0, 0
	}
	if by.Kind == ByPerson || kind == "retry" || kind == "run" {
		t.Touches++
		t.Attempts, t.Failure, t.Passes, t.Cuts, t.Unbegun, t.Halt = 0, "", 0, 0, 0, ""
	}
}

func (c *change) lastPlace() float64 {
	c.LastPlace++
	return c.LastPlace
}

// file makes a todo of a draft that is checked, without its dependencies. maker is the todo whose run makes it, or nil.
func (c *change) file(p *project, lane *Lane, draft TodoDraft, by Actor, maker *todo, reason string) *todo {
	c.LastTodo++
	t := &todo{
		ID: c.LastTodo, Project: p.ID, Lane: lane.ID, Place: c.lastPlace(), Done: lane.Done,
		Title: draft.Title, Due: draft.Due, Labels: draft.Labels, Parent: draft.Parent, HandsOff: draft.HandsOff, Outside: by.Outside,
	}
	if maker != nil {
		t.Maker, t.Origin, t.Generation = maker.ID, cmp.Or(maker.Origin, maker.ID), maker.Generation+1
	}
	c.log(t, "create", by, reason)
	c.put(t)
	c.veil(t)
	words := texts{Description: draft.Description, Acceptance: draft.Acceptance, Created: c.now, Writers: Writers{"title": by}}
	if draft.Description != "" {
		words.Writers["description"] = by
	}
	if draft.Acceptance != "" {
		words.Writers["acceptance"] = by
	}
	c.exec("INSERT INTO texts VALUES (?, ?)", t.ID, sqlite.JSON(words))
	return t
}

// reword replaces the texts of a todo that an edit names and that differ.
func (c *change) reword(t *todo, edit TodoEdit, by Actor) error {
	words, err := c.textsOf(t)
	if err != nil {
		return err
	}
	title := t.Title
	fields := slices.Concat(
		words.Writers.set("title", &title, edit.Title, by),
		words.Writers.set("description", &words.Description, edit.Description, by),
		words.Writers.set("acceptance", &words.Acceptance, edit.Acceptance, by),
	)
	if len(fields) > 0 {
		c.log(t, "edit", by, "", fields...)
		t.Title, t.Outside = title, words.Writers.outside()
		c.exec("INSERT OR REPLACE INTO texts VALUES (?, ?)", t.ID, sqlite.JSON(words))
	}
	return nil
}

// set changes a text and signs it, and returns its name if it differs. What AI makes of outside text is outside text still.
func (w *Writers) set(name string, text, to *string, by Actor) []string {
	if to == nil || *to == *text {
		return nil
	}
	if *w == nil {
		*w = Writers{}
	}
	by.Outside = by.Outside || by.AI() && (*w)[name].Outside
	if *text, (*w)[name] = *to, by; *to == "" {
		delete(*w, name)
	}
	return []string{name}
}

func (w Writers) outside() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(w)), func(by Actor) bool { return by.Outside })
}

// enter puts a todo last in another lane. Where there is a done lane, that decides whether it is complete.
func (c *change) enter(t *todo, lane *Lane, by Actor, reason string) {
	c.log(t, "move", by, reason)
	t.Lane, t.Place, t.Requested = lane.ID, c.lastPlace(), false
	if c.projects[t.Project].doneLane() != nil {
		c.mark(t, lane.Done, by, reason)
	}
}

// mark completes or reopens a todo where it is.
func (c *change) mark(t *todo, done bool, by Actor, reason string) {
	switch {
	case done && !t.Done:
		c.log(t, "complete", by, reason)
	case !done && t.Done:
		c.log(t, "reopen", by, reason)
	default:
		return
	}
	t.Done, t.Requested, t.Passes = done, false, 0
}

// setDone completes a todo into the done lane, or reopens it into the first open lane.
func (c *change) setDone(t *todo, done bool, by Actor, reason string) {
	p := c.projects[t.Project]
	lane := p.firstOpenLane()
	if done {
		lane = p.doneLane()
	}
	if lane != nil && lane.ID != t.Lane {
		c.enter(t, lane, by, reason)
	}
	c.mark(t, done, by, reason)
}

func (c *change) archive(t *todo, by Actor, reason string) {
	c.log(t, "archive", by, reason)
	t.Archived, t.Requested = true, false
}

// veil hides from AI, or shows again, a todo and all under it, after its parent or its hands off has changed.
func (c *change) veil(t *todo) {
	hidden := t.HandsOff || t.Parent != 0 && c.todos[t.Parent].Hidden
	if hidden == t.Hidden {
		return
	}
	c.edit(t)
	t.Hidden, t.Requested = hidden, false
	for _, piece := range c.pieces.of(t.ID) {
		c.veil(piece)
	}
}

// settle makes the umbrellas agree with their pieces. Reopening comes first, since it may block one that would else complete.
func (c *change) settle() {
	var near []*todo
	for _, t := range c.edited {
		near = append(near, c.todos[t.ID], c.todos[t.Parent])
		if old := c.oldTodos[t.ID]; old != nil {
			near = append(near, c.todos[old.Parent])
		}
		near = append(near, c.dependents.of(t.ID)...)
	}
	near = slices.DeleteFunc(near, func(t *todo) bool { return t == nil || !t.Umbrella })
	slices.SortFunc(near, byID)
	near = slices.Compact(near)
	for _, t := range near {
		for ; t != nil && t.Umbrella && t.Done && !t.Archived && c.hasOpenPiece(t); t = c.todos[t.Parent] {
			c.setDone(t, false, System(), "One of its pieces is open.")
		}
	}
	for _, t := range near {
		c.fold(t)
	}
}

// fold completes an umbrella whose pieces are done, and then those that waited for it.
func (c *change) fold(t *todo) {
	if t == nil || !t.Umbrella || !t.open() || c.blocked(t) || c.hasOpenPiece(t) {
		return
	}
	away := c.projects[t.Project].lane(t.Lane).ArchiveOnSuccess
	c.setDone(t, true, System(), "All its pieces are done.")
	if away {
		c.archive(t, System(), "")
	}
	c.fold(c.todos[t.Parent])
	for _, dependent := range c.dependents.of(t.ID) {
		c.fold(dependent)
	}
}

// remark adds to a todo's thread.
func (c *change) remark(t *todo, r Remark) Remark {
	r.Todo, r.Time = t.ID, c.now
	r.ID = c.insert("INSERT INTO remarks (todo, doc) VALUES (?, ?)", t.ID, sqlite.JSON(r))
	c.stir(t)
	return r
}

// erase deletes todos for good. What was under one that was hidden stays hidden.
func (c *change) erase(all ...*todo) {
	for _, t := range all {
		c.edit(t)
		c.take(t)
	}
	for _, t := range all {
		for _, piece := range c.pieces.of(t.ID) {
			c.log(piece, "edit", System(), "The todo above it was deleted.", "parent")
			c.relink(piece, 0, piece.DependsOn)
			piece.HandsOff = piece.Hidden
		}
		for _, dependent := range c.dependents.of(t.ID) {
			c.log(dependent, "edit", System(), "A todo that it waited on was deleted.", "depends_on")
			c.relink(dependent, dependent.Parent, without(dependent.DependsOn, t.ID))
		}
		c.exec("UPDATE artifacts SET todo = NULL, doc = json_set(json_remove(doc, '$.todo'), '$.todo_title', ?) WHERE todo = ?", t.Title, t.ID)
		for _, table := range []string{"prompts", "run_events"} {
			c.exec("DELETE FROM "+table+" WHERE run IN (SELECT id FROM runs WHERE todo = ?)", t.ID)
		}
		for _, table := range []string{"texts", "remarks", "history", "runs", "untold"} {
			c.exec("DELETE FROM "+table+" WHERE todo = ?", t.ID)
		}
	}
}

// without returns a copy that lacks one thing.
func without[T comparable](all []T, one T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(each T) bool { return each == one })
}
