package pages

import (
	"cmp"
	"errors"
	"html/template"
	"net/http"
	"strconv"
	"time"

	"eternego/persona"
	"eternego/persona/board"
)

// boardPage is a page of the board in the making, and what its template is given.
type boardPage struct {
	page
	Heading string
	Links   []boardLink
	Project board.Project
	Labels  []board.Label

	roster  *persona.Roster
	board   *board.Board
	you     board.Actor
	request *http.Request
	number  int64 // in its path
}

type boardLink struct {
	Label, Path string
	Current     bool
	Count       int
}

// board adds the pages of the board. Each has the template "board-" and its name.
func (s site) board(mux *http.ServeMux) {
	add := func(path, name string, view func(*boardPage) (any, error)) {
		mux.HandleFunc("GET /board"+path, func(w http.ResponseWriter, r *http.Request) { s.sendBoard(w, r, name, view) })
	}
	add("", "projects", (*boardPage).projects)
	add("/new", "new", (*boardPage).layouts)
	add("/handed-back", "handed-back", (*boardPage).handedBack)
	add("/templates", "templates", (*boardPage).layouts)
	add("/settings", "settings", (*boardPage).settings)
	add("/projects/{number}", "lanes", ofProject((*boardPage).lanes))
	add("/projects/{number}/new", "new-todo", ofProject((*boardPage).newTodo))
	add("/projects/{number}/list", "list", ofProject(func(p *boardPage) (any, error) { return p.list(false) }))
	add("/projects/{number}/archive", "list", ofProject(func(p *boardPage) (any, error) { return p.list(true) }))
	add("/projects/{number}/artifacts", "artifacts", ofProject((*boardPage).artifacts))
	add("/projects/{number}/settings", "project", ofProject((*boardPage).projectSettings))
	add("/todos/{number}", "todo", (*boardPage).todo)
	add("/runs/{number}", "run", (*boardPage).run)
	add("/artifacts/{number}", "artifact", (*boardPage).artifact)
}

func (s site) sendBoard(w http.ResponseWriter, r *http.Request, name string, view func(*boardPage) (any, error)) {
	p := &boardPage{page: s.page("board", ""), Heading: "Board", roster: s.roster, board: s.roster.Board(), you: board.Person(), request: r}
	p.number, _ = strconv.ParseInt(r.PathValue("number"), 10, 64) // nothing has the id 0
	if p.Zone = time.Local; len(p.Everyone) > 0 {
		if first, err := s.roster.Find(p.Everyone[0].Config.ID); err == nil {
			p.Zone = first.Zone()
		}
	}
	p.link("/board", boardLink{Label: "Projects"}, boardLink{Label: "Handed back", Path: "/handed-back", Count: p.HandedBack},
		boardLink{Label: "Templates", Path: "/templates"}, boardLink{Label: "Settings", Path: "/settings"})
	var err error
	if p.Labels, err = p.board.Labels(p.you); err == nil {
		p.View, err = view(p)
	}
	status := http.StatusOK
	switch {
	case errors.Is(err, board.ErrNotFound):
		status, name, p.Problem = http.StatusNotFound, "missing", err.Error()
	case errors.Is(err, board.ErrInvalid):
		status, name, p.Problem = http.StatusBadRequest, "missing", err.Error()
	case err != nil:
		status, name, p.Problem = http.StatusInternalServerError, "trouble", err.Error()
		p.View, _ = p.board.Snapshots(p.you) // the first trouble is the one to tell
	}
	p.Title = cmp.Or(p.Title, p.Heading)
	send(w, status, "board-"+name, p)
}

func (p *boardPage) link(base string, links ...boardLink) {
	for i := range links {
		links[i].Path = base + links[i].Path
		links[i].Current = links[i].Path == p.request.URL.Path
	}
	p.Links = links
}

// enter makes it a page of that project.
func (p *boardPage) enter(project int64) (err error) {
	if p.Project, err = p.board.Project(p.you, project); err != nil {
		return err
	}
	p.Heading = p.Project.Name
	p.link(p.Home(), boardLink{Label: "Lanes"}, boardLink{Label: "List", Path: "/list"}, boardLink{Label: "Artifacts", Path: "/artifacts"},
		boardLink{Label: "Archive", Path: "/archive"}, boardLink{Label: "Settings", Path: "/settings"})
	return nil
}

func ofProject(view func(*boardPage) (any, error)) func(*boardPage) (any, error) {
	return func(p *boardPage) (any, error) {
		if err := p.enter(p.number); err != nil {
			return nil, err
		}
		return view(p)
	}
}

// Route is the project's path below /board, and below /api/board.
func (p *boardPage) Route() string { return "/projects/" + strconv.FormatInt(p.Project.ID, 10) }

// Home is the address of the project's lanes.
func (p *boardPage) Home() string { return "/board" + p.Route() }

// handedBack counts what waits for the person. The board's own pages tell of one that cannot be read.
func handedBack(roster *persona.Roster) int {
	count, _ := roster.Board().CountHandedBack()
	return count
}

// BoardMark renders what stands beside the board in the roster.
func BoardMark(roster *persona.Roster) template.HTML { return render("board-mark", handedBack(roster)) }
