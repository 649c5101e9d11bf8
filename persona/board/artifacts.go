package board

import (
	"cmp"
	"mime"
	"path"
	"slices"
	"strings"

	"eternego/home/prose"
	"eternego/home/sqlite"
)

const (
	maxArtifacts = 100 // of one run
	maxLocation  = 4_096
)

func (d ArtifactDraft) tidy() (_ ArtifactDraft, err error) {
	if d.Location, err = bounded("the location", d.Location, maxLocation); err != nil {
		return d, err
	}
	d.Title, d.Action = prose.Clip(prose.Plain(d.Title), maxTitle), cmp.Or(strings.ToLower(d.Action), "created")
	d.MediaType, d.Size = prose.Clip(prose.Plain(d.MediaType), maxName), max(d.Size, 0)
	if d.MediaType == "" && !strings.Contains(d.Location, "://") {
		d.MediaType, _, _ = strings.Cut(mime.TypeByExtension(path.Ext(d.Location)), ";")
	}
	switch {
	case d.Location == "":
		return d, refuse(ErrInvalid, "the artifact has no location; give its path or URL")
	case !slices.Contains([]string{"created", "updated", "moved", "deleted"}, d.Action):
		return d, refuse(ErrInvalid, "%q is not an action; use created, updated, moved or deleted", prose.Clip(d.Action, 40))
	}
	return d, nil
}

// point records an artifact. The same location again, by the same run or by any client, updates it.
func (c *change) point(t *todo, d ArtifactDraft, source string, by Actor) Artifact {
	old, err := row(c.view, scanArtifact, "SELECT id, doc FROM artifacts WHERE todo = ? AND run = ? AND location = ?", t.ID, by.Run, d.Location)
	c.err = cmp.Or(c.err, err)
	a := Artifact{
		ID: old.ID, Project: t.Project, Todo: t.ID, TodoTitle: t.Title, Run: by.Run, Location: d.Location, Title: cmp.Or(d.Title, old.Title),
		MediaType: cmp.Or(d.MediaType, old.MediaType), Size: cmp.Or(d.Size, old.Size), Action: d.Action, Source: cmp.Or(old.Source, source), By: by, Time: c.now,
	}
	a.By.Outside = by.Outside || old.By.Outside
	if by.Run != 0 && old.Action == "created" && a.Action == "updated" {
		a.Action = old.Action // to whoever reads of the run, the file is new
	}
	a.ID = c.putArtifact(a)
	c.stir(t)
	return a
}

func (c *change) putArtifact(a Artifact) int64 {
	return c.insert("INSERT OR REPLACE INTO artifacts VALUES (nullif(?, 0), ?, nullif(?, 0), ?, ?, ?)", a.ID, a.Project, a.Todo, a.Run, a.Location, sqlite.JSON(a))
}

// RecordArtifact takes a run's declaration, or anyone else's unverified pointer.
func (b *Board) RecordArtifact(a Actor, todo int64, draft ArtifactDraft) (Artifact, error) {
	return write(b, a, func(c *change) (Artifact, error) {
		t, err := c.todo(todo)
		if err = cmp.Or(err, tidy(&draft, ArtifactDraft.tidy)); err != nil {
			return Artifact{}, err
		}
		if c.own == nil {
			return c.point(t, draft, "client", c.by), nil
		}
		if t != c.own {
			return Artifact{}, refuse(ErrForbidden, "a run records artifacts only on its own todo, %s", number(c.own.ID))
		}
		if err := c.live[t.ID].declare(draft.Location); err != nil {
			return Artifact{}, err
		}
		return c.point(t, draft, "declared", c.by), nil
	})
}

// Artifacts lists a todo's, oldest first.
func (b *Board) Artifacts(a Actor, todo int64) ([]Artifact, error) {
	return about(b, a, todo, (*view).artifactsOf)
}

func (v *view) artifactsOf(t *todo) ([]Artifact, error) {
	return rows(v, v.scanArtifact, "SELECT id, doc FROM artifacts WHERE todo = ? ORDER BY id", t.ID)
}

func (v *view) scanArtifact(row sqlite.Row) (Artifact, error) {
	a, err := scanArtifact(row)
	if t := v.todos[a.Todo]; t != nil {
		a.TodoTitle = t.Title
	}
	return a, err
}

// ProjectArtifacts lists a project's (0: all), newest first, those of deleted todos too. It is the person's alone.
func (b *Board) ProjectArtifacts(a Actor, project int64, offset, limit int) ([]Artifact, error) {
	return read(b, a, func(v *view) ([]Artifact, error) {
		if err := a.onlyPerson("list a project's artifacts"); err != nil {
			return nil, err
		}
		return rows(v, v.scanArtifact, "SELECT id, doc FROM artifacts WHERE ?1 IN (0, project) ORDER BY id DESC LIMIT ?2 OFFSET ?3", project, cmp.Or(limit, -1), offset)
	})
}

// Artifact returns one.
func (b *Board) Artifact(a Actor, id int64) (Artifact, error) {
	return read(b, a, func(v *view) (Artifact, error) { return v.artifact(id) })
}

func (v *view) artifact(id int64) (Artifact, error) {
	a, err := row(v, v.scanArtifact, "SELECT id, doc FROM artifacts WHERE id = ?", id)
	if err == nil && (a.ID == 0 || v.forAI && !v.sees(a.Todo)) {
		return Artifact{}, refuse(ErrNotFound, "there is no artifact %d; list the todo's artifacts to find its id", id)
	}
	return a, err
}

// DeleteArtifact removes the pointer, and is the person's alone.
func (b *Board) DeleteArtifact(a Actor, id int64) error {
	return b.do(a, func(c *change) error {
		artifact, err := c.artifact(id)
		if err = cmp.Or(err, a.onlyPerson("remove an artifact")); err == nil {
			c.exec("DELETE FROM artifacts WHERE id = ?", id)
			c.stirs = append(c.stirs, Stir{Project: artifact.Project, Todos: without([]int64{artifact.Todo}, 0)})
		}
		return err
	})
}
