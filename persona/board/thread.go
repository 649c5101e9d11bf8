package board

import (
	"cmp"
	"slices"

	"eternego/home/sqlite"
)

// Thread lists notes, reports and verdicts, oldest first.
func (b *Board) Thread(a Actor, todo int64) ([]Remark, error) {
	return about(b, a, todo, (*view).thread)
}

func (v *view) thread(t *todo) ([]Remark, error) {
	all, err := rows(v, scanRemark, "SELECT id, doc FROM remarks WHERE todo = ? ORDER BY id", t.ID)
	for i, r := range all {
		if v.hidesAny(r.Pieces) {
			all[i].Text, all[i].Pieces = "Split into pieces.", nil
		}
	}
	return all, err
}

// hidesAny reports whether one of a split's pieces is kept from the actor, and so must be whatever words it.
func (v *view) hidesAny(pieces []int64) bool {
	return v.forAI && slices.ContainsFunc(pieces, func(id int64) bool { return !v.sees(id) })
}

func noteText(text string) (string, error) {
	text, err := bounded("the note", text, maxText)
	if err == nil && text == "" {
		err = refuse(ErrInvalid, "the note is empty; write something")
	}
	return text, err
}

// AddNote signs a note.
func (b *Board) AddNote(a Actor, todo int64, text string) (Remark, error) {
	return write(b, a, func(c *change) (Remark, error) {
		t, err := c.within(todo)
		if err = cmp.Or(err, tidy(&text, noteText)); err != nil {
			return Remark{}, err
		}
		return c.remark(t, Remark{Kind: Note, Text: text, By: c.by}), nil
	})
}

// note finds a note that is about to change.
func (c *change) note(id int64) (Remark, error) {
	r, err := row(c.view, scanRemark, "SELECT id, doc FROM remarks WHERE id = ?", id)
	switch {
	case err != nil:
		return r, err
	case !c.sees(r.Todo):
		return r, refuse(ErrNotFound, "there is no note %d; read the todo's thread to find its id", id)
	case r.Kind != Note:
		return r, refuse(ErrConflict, "a %s is never changed; add a note instead", r.Kind)
	}
	c.stir(c.todos[r.Todo])
	return r, nil
}

// EditNote is its signer's alone.
func (b *Board) EditNote(a Actor, id int64, text string) (Remark, error) {
	return write(b, a, func(c *change) (Remark, error) {
		r, err := c.note(id)
		if err = cmp.Or(err, tidy(&text, noteText)); err != nil {
			return r, err
		}
		if !r.By.is(c.by) {
			return r, refuse(ErrForbidden, "only its signer may edit a note; add one of your own")
		}
		r.Text, r.Edited, r.By.Outside = text, r.Edited || text != r.Text, r.By.Outside || c.by.Outside
		c.exec("UPDATE remarks SET doc = ? WHERE id = ?", sqlite.JSON(r), id)
		return r, nil
	})
}

// DeleteNote is for its signer or the person.
func (b *Board) DeleteNote(a Actor, id int64) error {
	return b.do(a, func(c *change) error {
		r, err := c.note(id)
		if err == nil && !r.By.is(c.by) {
			err = a.onlyPerson("delete another's note")
		}
		if err == nil {
			c.exec("DELETE FROM remarks WHERE id = ?", id)
		}
		return err
	})
}

// History lists every change, oldest first.
func (b *Board) History(a Actor, todo int64) ([]HistoryEvent, error) {
	return about(b, a, todo, (*view).history)
}

func (v *view) history(t *todo) ([]HistoryEvent, error) {
	all, err := rows(v, scanHistory, "SELECT id, doc FROM history WHERE todo = ? ORDER BY id", t.ID)
	for i := range all {
		all[i].Reason = v.discreet(all[i].Reason)
	}
	return all, err
}
