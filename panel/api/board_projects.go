package api

import (
	"eternego/persona/board"
)

// OfProject names a project in a path.
type OfProject struct {
	Project string `path:"project" doc:"Its id, its name in any letter case, or - for the only project."`
}

func (in OfProject) project() string {
	if in.Project == "-" {
		return ""
	}
	return in.Project
}

type withProject[T any] struct {
	OfProject
	Body T
}

// OfLane names a lane in a path.
type OfLane struct {
	OfProject
	Lane string `path:"lane" doc:"Its id, or its name in any letter case."`
}

// Named names a team, a label or a board template in a path.
type Named struct {
	Name string `path:"name"`
}

// TemplateChoice is a board template to give a project, and who works its lanes.
type TemplateChoice struct {
	Template string `json:"template"`
	board.Staffing
}

// TemplateName is what a project's lanes are saved as.
type TemplateName struct {
	Name string `json:"name"`
}

// inProject adds a route below /api/board/projects/{project}.
func inProject[I interface{ project() string }, O any](r *routes, method, path, summary string, run func(*board.Board, board.Project, *I) (O, error)) {
	onBoard(r, method+" /projects/{project}"+path, summary, func(b *board.Board, in *I) (none O, err error) {
		project, err := b.FindProject(board.Person(), (*in).project())
		if err != nil {
			return none, err
		}
		return run(b, project, in)
	})
}

func (r *routes) boardProjects() {
	you := board.Person()
	onBoard(r, "GET /projects", "Every project, with its lanes and counts", func(b *board.Board, _ *struct{}) ([]board.Project, error) {
		return listed(b.Projects(you))
	})
	onBoard(r, "POST /projects", "Make a project", func(b *board.Board, in *body[board.ProjectDraft]) (board.Project, error) {
		return b.CreateProject(you, in.Body)
	})
	inProject(r, "GET", "", "A project, with its lanes and counts", func(b *board.Board, p board.Project, _ *OfProject) (board.Project, error) {
		return b.Project(you, p.ID)
	})
	inProject(r, "POST", "", "Change, switch, archive or restore a project", func(b *board.Board, p board.Project, in *withProject[board.ProjectEdit]) (board.Project, error) {
		return b.EditProject(you, p.ID, in.Body)
	})
	inProject(r, "DELETE", "", "Delete a project and its todos for good; its folder stays", func(b *board.Board, p board.Project, _ *OfProject) (Done, error) {
		return Done{"deleted"}, b.DeleteProject(you, p.ID)
	})
	inProject(r, "POST", "/teams", "Make a team, or replace the one of that name", func(b *board.Board, p board.Project, in *withProject[board.Team]) (board.Team, error) {
		return b.SetTeam(you, p.ID, in.Body)
	})
	type team struct {
		OfProject
		Named
	}
	inProject(r, "DELETE", "/teams/{name}", "Delete a team, which leaves its lanes with nobody", func(b *board.Board, p board.Project, in *team) (Done, error) {
		return Done{"deleted"}, b.DeleteTeam(you, p.ID, in.Name)
	})
}

func (r *routes) boardLanes() {
	you := board.Person()
	inProject(r, "POST", "/lanes", "Add a lane", func(b *board.Board, p board.Project, in *withProject[board.LaneEdit]) (board.Lane, error) {
		return b.AddLane(you, p.ID, in.Body)
	})
	type changing struct {
		OfLane
		Body board.LaneEdit
	}
	inProject(r, "POST", "/lanes/{lane}", "Change or move a lane", func(b *board.Board, p board.Project, in *changing) (board.Lane, error) {
		lane, err := p.Lane(in.Lane)
		if err != nil {
			return lane, err
		}
		return b.EditLane(you, lane.ID, in.Body)
	})
	inProject(r, "DELETE", "/lanes/{lane}", "Delete a lane; its todos go to the new-todo lane", func(b *board.Board, p board.Project, in *OfLane) (Done, error) {
		lane, err := p.Lane(in.Lane)
		if err != nil {
			return Done{}, err
		}
		return Done{"deleted"}, b.DeleteLane(you, lane.ID)
	})
}

func (r *routes) boardTemplates() {
	you := board.Person()
	onBoard(r, "GET /templates", "The board templates", func(b *board.Board, _ *struct{}) ([]board.Layout, error) {
		return listed(b.Templates(you))
	})
	onBoard(r, "POST /templates", "Save a board template, in place of any of that name", func(b *board.Board, in *body[board.Layout]) (board.Layout, error) {
		return b.SaveTemplate(you, in.Body)
	})
	onBoard(r, "DELETE /templates/{name}", "Delete a saved board template", func(b *board.Board, in *Named) (Done, error) {
		return Done{"deleted"}, b.DeleteTemplate(you, in.Name)
	})
	inProject(r, "POST", "/save-template", "Save a project's lanes as a board template", func(b *board.Board, p board.Project, in *withProject[TemplateName]) (board.Layout, error) {
		return b.SaveAsTemplate(you, p.ID, in.Body.Name)
	})
	inProject(r, "POST", "/apply-template", "Give a project that has no todos a template's lanes", func(b *board.Board, p board.Project, in *withProject[TemplateChoice]) (board.Project, error) {
		return b.ApplyTemplate(you, p.ID, in.Body.Template, in.Body.Staffing)
	})
}

func (r *routes) boardLabels() {
	you := board.Person()
	onBoard(r, "GET /labels", "The labels", func(b *board.Board, _ *struct{}) ([]board.Label, error) {
		return listed(b.Labels(you))
	})
	type changing struct {
		Named
		Body board.Label
	}
	onBoard(r, "POST /labels/{name}", "Make, recolour or rename a label", func(b *board.Board, in *changing) (board.Label, error) {
		return b.SetLabel(you, in.Name, in.Body)
	})
	onBoard(r, "DELETE /labels/{name}", "Take a label off everything", func(b *board.Board, in *Named) (Done, error) {
		return Done{"deleted"}, b.DeleteLabel(you, in.Name)
	})
}
