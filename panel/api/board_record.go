package api

import (
	"context"
	"net/http"
	"os"

	"eternego/persona"
	"eternego/persona/board"
)

// NoteText is what a note says.
type NoteText struct {
	Text string `json:"text"`
}

func (r *routes) boardRecord() {
	you := board.Person()
	onBoard(r, "GET /todos/{number}/thread", "A todo's notes, reports and verdicts, oldest first", func(b *board.Board, in *OnBoard) ([]board.Remark, error) {
		return listed(b.Thread(you, in.Number))
	})
	onBoard(r, "POST /todos/{number}/notes", "Add a note to a todo's thread", func(b *board.Board, in *withNumber[NoteText]) (board.Remark, error) {
		return b.AddNote(you, in.Number, in.Body.Text)
	})
	onBoard(r, "POST /notes/{number}", "Change a note of your own", func(b *board.Board, in *withNumber[NoteText]) (board.Remark, error) {
		return b.EditNote(you, in.Number, in.Body.Text)
	})
	onBoard(r, "DELETE /notes/{number}", "Delete a note", func(b *board.Board, in *OnBoard) (Done, error) {
		return Done{"deleted"}, b.DeleteNote(you, in.Number)
	})
	onBoard(r, "GET /todos/{number}/history", "Every change to a todo, oldest first", func(b *board.Board, in *OnBoard) ([]board.HistoryEvent, error) {
		return listed(b.History(you, in.Number))
	})
	onBoard(r, "GET /todos/{number}/runs", "A todo's runs, newest first", func(b *board.Board, in *OnBoard) ([]board.Run, error) {
		return listed(b.Runs(you, in.Number))
	})
	onBoard(r, "GET /runs/{number}", "A run, with its exact prompts", func(b *board.Board, in *OnBoard) (board.Run, error) {
		return b.Run(you, in.Number)
	})
	type from struct {
		OnBoard
		From int `query:"from" minimum:"0" doc:"The n of the first to give. The last event of a live run may still grow."`
	}
	onBoard(r, "GET /runs/{number}/events", "A run's newest 500 events", func(b *board.Board, in *from) ([]board.RunEvent, error) {
		return listed(b.RunEvents(you, in.Number, in.From))
	})
}

func (r *routes) boardArtifacts() {
	you := board.Person()
	onBoard(r, "GET /todos/{number}/artifacts", "A todo's artifacts, oldest first", func(b *board.Board, in *OnBoard) ([]board.Artifact, error) {
		return listed(b.Artifacts(you, in.Number))
	})
	onBoard(r, "POST /todos/{number}/artifacts", "Point to a file or link that was made for a todo", func(b *board.Board, in *withNumber[board.ArtifactDraft]) (board.Artifact, error) {
		return b.RecordArtifact(you, in.Number, in.Body)
	})
	type page struct {
		AnyProject
		Paged
	}
	onBoard(r, "GET /artifacts", "Artifacts, newest first, those of deleted todos too", func(b *board.Board, in *page) ([]board.Artifact, error) {
		project, err := in.find(b)
		if err != nil {
			return nil, err
		}
		return listed(b.ProjectArtifacts(you, project.ID, in.Offset, in.Limit))
	})
	onBoard(r, "DELETE /artifacts/{number}", "Remove an artifact; what it points to stays", func(b *board.Board, in *OnBoard) (Done, error) {
		return Done{"deleted"}, b.DeleteArtifact(you, in.Number)
	})
	type file struct {
		OnBoard
		Upload
	}
	handleRaw(r, "GET /api/board/artifacts/{number}/file", "An artifact's file, if it lies in its project's folder", func(_ context.Context, in *file, w http.ResponseWriter) error {
		open := func(string) (*os.File, persona.Media, error) { return r.Roster.OpenArtifact(in.Number) }
		return serveMedia(w, in.request, open, "")
	})
}
