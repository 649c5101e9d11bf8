package pages

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"eternego/persona/board"
)

// glimpse is how many of a live run's last events its todo's page shows.
const glimpse = 6

type todoView struct {
	board.Todo
	Shown    todoCard
	Why      template.HTML
	Worked   bool // someone works its lane
	Above    *todoCard
	Live     *runView
	Pieces   leaf[todoCard]
	WaitsOn  leaf[todoCard]
	Blocks   leaf[todoCard]
	Thread   leaf[board.Remark]
	Runs     leaf[runView]
	Files    leaf[artifactView]
	History  leaf[happening]
	Finished int // of its pieces
	Counted  int // those, and the open ones
}

// Without returns what it would wait on with one todo less.
func (v todoView) Without(id int64) []int64 {
	return slices.DeleteFunc(append([]int64{}, v.DependsOn...), func(each int64) bool { return each == id })
}

// happening is an event of a todo's history, in words.
type happening struct {
	board.HistoryEvent
	Who, What string
	Why       template.HTML
}

func (p *boardPage) todo() (any, error) {
	todo, err := p.board.Todo(p.you, p.number)
	if err != nil {
		return nil, err
	}
	if err := p.enter(todo.Project); err != nil {
		return nil, err
	}
	p.Title = todo.Title
	v := todoView{Todo: todo, Shown: p.card(todo.Card), Why: reasonOf(todo.Reason)}
	v.Worked = slices.ContainsFunc(p.Project.Lanes, func(l board.Lane) bool { return l.ID == todo.LaneID && l.Persona+l.Team != "" })
	cards := func(key string, all []board.Card) leaf[todoCard] {
		return leafOf(p.request, key, leafRows, all, p.card)
	}
	v.Pieces, v.WaitsOn, v.Blocks = cards("pieces", todo.Pieces), cards("waits", todo.WaitsOn), cards("blocks", todo.Blocks)
	for _, piece := range todo.Pieces {
		if piece.Done {
			v.Finished++
		}
		if piece.Done || !piece.Archived {
			v.Counted++
		}
	}
	if parent, err := p.board.Todo(p.you, todo.Parent); err == nil {
		v.Above = new(p.card(parent.Card))
	}
	if todo.Run != 0 {
		live, err := p.runOf(todo.Run)
		if err != nil {
			return nil, err
		}
		live.Log = live.Log[max(0, len(live.Log)-glimpse):]
		v.Live = &live
	}
	return v, p.record(&v)
}

// record adds all that happened to a todo. The first page of each list has its newest.
func (p *boardPage) record(v *todoView) error {
	thread, err1 := p.board.Thread(p.you, v.ID)
	runs, err2 := p.board.Runs(p.you, v.ID)
	files, err3 := p.board.Artifacts(p.you, v.ID)
	history, err4 := p.board.History(p.you, v.ID)
	for _, piece := range v.Pieces.Rows { // what its pieces made is its result too
		more, err := p.board.Artifacts(p.you, piece.ID)
		files, err3 = append(files, more...), cmp.Or(err3, err)
	}
	slices.SortFunc(files, func(a, b board.Artifact) int { return cmp.Compare(b.ID, a.ID) })
	slices.Reverse(thread)
	slices.Reverse(history)
	v.Thread = leafOf(p.request, "thread", leafRows, thread, itself)
	slices.Reverse(v.Thread.Rows)
	v.Runs = leafOf(p.request, "runs", leafRows, runs, p.runRow)
	v.Files = leafOf(p.request, "files", leafRows, latestOf(files), p.artifactRow)
	v.History = leafOf(p.request, "history", leafRows, history, happeningOf)
	return cmp.Or(err1, err2, err3, err4)
}

// latestOf keeps the first of each location, so that a file that three runs changed is listed once.
func latestOf(newestFirst []board.Artifact) []board.Artifact {
	seen := map[string]bool{}
	return slices.DeleteFunc(newestFirst, func(a board.Artifact) (again bool) {
		again, seen[a.Location] = seen[a.Location], true
		return again
	})
}

// Signer names who wrote something, to begin a line.
func (*boardPage) Signer(by board.Actor) string { return signer(by) }

func signer(by board.Actor) string {
	return cmp.Or(map[board.ActorKind]string{board.ByPerson: "You", board.BySystem: "The board", board.ByKey: "The key " + by.Name}[by.Kind], by.Name)
}

func happeningOf(e board.HistoryEvent) happening {
	what := map[string]string{
		"create": "filed it", "move": "moved it", "complete": "completed it", "reopen": "reopened it", "edit": "changed it",
		"retry": "asked for another try", "run": "asked for a run", "archive": "archived it", "restore": "restored it",
	}[e.Kind]
	fields := strings.NewReplacer("depends_on", "dependencies", "due", "due date", "_", " ").Replace(strings.Join(e.Fields, ", "))
	switch {
	case e.Kind == "edit" && fields != "":
		what = "changed: " + fields
	case e.Kind == "create" && e.To != "":
		what += " in " + e.To
	case e.From != "" && e.To != "" && e.From != e.To:
		what += fmt.Sprintf(" from %s to %s", e.From, e.To)
	}
	return happening{e, signer(e.By), what, reasonOf(e.Reason)}
}
