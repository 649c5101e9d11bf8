package actions

import (
	"fmt"

	"eternego/persona/board"
)

func threadWrites() []*Action {
	return []*Action{
		write("add_todo_note", "Write a note", "Put a note on a todo's thread. Its next run reads it.", onTodo(addNote)).inRun(),
		write("edit_todo_note", "Change its own note", "Replace the text of a note that you wrote.", editNote).destroys().inRun(),
		write("delete_todo_note", "Delete its own note", "Delete a note that you wrote.", deleteNote).destroys().inRun(),
		write("record_artifact", "Record an artifact", "Point to a file or link that was made for a todo. A run can name only what one of its calls touched.", onTodo(recordArtifact)).inRun(),
	}
}

// allowWords asks before outside text is put where a todo's next run reads it.
func (c *Call) allowWords(todo board.Todo) error {
	if !c.Actor.Outside {
		return nil
	}
	return c.allowOn(todo)
}

type addNoteArgs struct {
	aTodo
	Text string `json:"text"`
}

func addNote(c *Call, todo board.Todo, a addNoteArgs) (any, error) {
	if err := c.allowWords(todo); err != nil {
		return nil, err
	}
	note, err := c.Board.AddNote(c.Actor, todo.ID, a.Text)
	return object{"id": note.ID, "todo": note.Todo}, err
}

type aNote struct {
	Note int64 `json:"note" jsonschema:"its id"`
}

type editNoteArgs struct {
	aNote
	Text string `json:"text"`
}

func editNote(c *Call, a editNoteArgs) (any, error) {
	if err := c.allow(fmt.Sprint("number ", a.Note)); err != nil {
		return nil, err
	}
	note, err := c.Board.EditNote(c.Actor, a.Note, a.Text)
	return object{"id": note.ID, "todo": note.Todo, "edited": true}, err
}

func deleteNote(c *Call, a aNote) (any, error) {
	return object{"id": a.Note, "deleted": true}, c.Board.DeleteNote(c.Actor, a.Note)
}

type artifactArgs struct {
	aTodo
	Location  string `json:"location" jsonschema:"a path or URL"`
	Title     string `json:"title,omitempty"`
	MediaType string `json:"media_type,omitempty"`
	Size      int64  `json:"size,omitempty" jsonschema:"in bytes"`
	Change    string `json:"change,omitempty" jsonschema:"created (if left out), updated, moved or deleted"`
}

func recordArtifact(c *Call, todo board.Todo, a artifactArgs) (any, error) {
	if err := c.allowWords(todo); err != nil {
		return nil, err
	}
	artifact, err := c.Board.RecordArtifact(c.Actor, todo.ID, board.ArtifactDraft{Location: a.Location, Title: a.Title, MediaType: a.MediaType, Size: a.Size, Action: a.Change})
	return c.artifactView(artifact), err
}
