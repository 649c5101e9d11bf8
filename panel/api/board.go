package api

import (
	"context"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"eternego/persona/board"
)

// onBoard adds a route below /api/board. Whoever has the token is the person.
func onBoard[I, O any](r *routes, route, summary string, run func(*board.Board, *I) (O, error)) {
	method, path, _ := strings.Cut(route, " ")
	handle(r, method+" /api/board"+path, summary, func(_ context.Context, in *I) (O, error) {
		return run(r.Roster.Board(), in)
	})
}

// listed has an empty list written as one, and not as null.
func listed[T any](all []T, err error) ([]T, error) { return append([]T{}, all...), err }

// Paged is a part of a long list.
type Paged struct {
	Offset int `query:"offset" minimum:"0"`
	Limit  int `query:"limit" minimum:"0" doc:"All if left out."`
}

// AnyProject names a project in a query.
type AnyProject struct {
	Project string `query:"project" doc:"Its id or name; every project if left out."`
}

func (in AnyProject) find(b *board.Board) (board.Project, error) {
	if in.Project == "" {
		return board.Project{}, nil
	}
	return b.FindProject(board.Person(), OfProject(in).project())
}

// SnapshotChoice names a snapshot to go back to.
type SnapshotChoice struct {
	Snapshot string `json:"snapshot,omitempty" doc:"The newest sound one if left out."`
}

func (r *routes) board() {
	you := board.Person()
	onBoard(r, "GET /switches", "The switches above every project", func(b *board.Board, _ *struct{}) (board.Switches, error) {
		return b.Switches(you)
	})
	onBoard(r, "POST /switches", "Change those of the board's switches that are named", func(b *board.Board, in *body[board.SwitchesEdit]) (board.Switches, error) {
		return b.SetSwitches(you, in.Body)
	})
	onBoard(r, "GET /personas", "The personas who work lanes", func(b *board.Board, _ *struct{}) ([]board.Hand, error) {
		return listed(b.Hands(you))
	})
	type since struct {
		Since time.Time `query:"since"`
	}
	onBoard(r, "GET /spend", "Runs and tokens, by project and persona", func(b *board.Board, in *since) ([]board.Spending, error) {
		return listed(b.Spend(you, in.Since))
	})
	type after struct {
		Cursor int64 `query:"cursor" minimum:"0"`
		Limit  int   `query:"limit" default:"200" minimum:"1" maximum:"1000"`
	}
	onBoard(r, "GET /changes", "What changed on the board after a cursor", func(b *board.Board, in *after) (board.Delta, error) {
		return b.Changes(you, in.Cursor, in.Limit)
	})
	r.boardProjects()
	r.boardLanes()
	r.boardTemplates()
	r.boardLabels()
	r.boardLists()
	r.boardTodos()
	r.boardRecord()
	r.boardArtifacts()
	r.boardCopies()
}

func (r *routes) boardCopies() {
	you := board.Person()
	handleRaw(r, "GET /api/board/export", "A project or the whole board, as a file", func(_ context.Context, in *AnyProject, w http.ResponseWriter) error {
		project, err := in.find(r.Roster.Board())
		if err != nil {
			return err
		}
		file, err := r.Roster.Board().Export(you, project.ID)
		if err != nil {
			return err
		}
		name := strings.TrimSpace(project.Name+" board") + ".json"
		w.Header().Set("Content-Type", asBytes)
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		_, err = w.Write(file)
		return err
	})
	onBoard(r, "POST /import", "Add the projects of an export, all or none", importBoard)
	r.describeForm("/api/board/import", "file")
	onBoard(r, "GET /snapshots", "The nightly copies of the board, newest first", func(b *board.Board, _ *struct{}) ([]board.Snapshot, error) {
		return listed(b.Snapshots(you))
	})
	onBoard(r, "POST /snapshots", "Make today's copy of the board now", func(b *board.Board, _ *struct{}) (board.Snapshot, error) {
		return b.TakeSnapshot(you)
	})
	onBoard(r, "POST /recover", "Move the board aside, and go back to a snapshot", func(b *board.Board, in *body[SnapshotChoice]) (board.Snapshot, error) {
		return b.Recover(you, in.Body.Snapshot)
	})
}

func importBoard(b *board.Board, in *Upload) (board.Arrivals, error) {
	notOne := &Problem{"an import takes one file; send it as multipart/form-data", http.StatusBadRequest}
	var file []byte
	_, err := in.parts(board.MaxImport, nil, func(part *multipart.Part) (err error) {
		if file != nil {
			return notOne
		}
		if file, err = io.ReadAll(part); err != nil {
			return unreadable(err)
		}
		return nil
	})
	switch {
	case err != nil:
		return board.Arrivals{}, err
	case file == nil:
		return board.Arrivals{}, notOne
	}
	return b.Import(board.Person(), file)
}

// schemaName keeps the board's plain words, such as Run and Label, apart from those of other packages.
func schemaName(of reflect.Type, hint string) string {
	if of.PkgPath() == reflect.TypeFor[board.Todo]().PkgPath() {
		return "Board" + of.Name()
	}
	return huma.DefaultSchemaNamer(of, hint)
}
