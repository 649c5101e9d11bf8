package actions

import (
	"errors"
	"slices"

	"eternego/persona/board"
)

func projectWrites() []*Action {
	return []*Action{
		write("create_project", "Create a project", "Make a project. It has AI on and auto-run off, so its todos run only when run_todo asks.", createProject),
		write("update_project", "Change a project's texts", "Replace a project's name, description or context.", onProject(updateProject)).destroys(),
		write("save_board_template", "Save a board template", "Save a set of lanes under a name, replacing any of that name. Give lanes, or a project whose lanes to copy.", saveTemplate).destroys(),
		write("apply_board_template", "Apply a board template", "Replace the lanes of a project that has no todos.", onProject(applyTemplate)).destroys(),
	}
}

// staffOf lists who may be given the todos of a project's lanes.
func staffOf(p board.Project) (all []string) {
	for _, lane := range p.Lanes {
		if lane.Persona != "" {
			all = append(all, lane.Persona)
		}
	}
	if slices.ContainsFunc(p.Lanes, func(lane board.Lane) bool { return lane.Team != "" }) {
		for _, team := range p.Teams {
			all = append(all, team.Members...)
		}
	}
	return all
}

// staffBy lists whom a template would put to work in a project with those teams. A persona who is named takes every worked lane.
func (c *Call) staffBy(template, persona string, teams []board.Team) ([]string, error) {
	switch {
	case persona != "":
		return []string{persona}, nil
	case template == "":
		return nil, nil
	}
	laid, err := c.Board.Laid(c.Actor, template)
	laid.Teams = append(laid.Teams, teams...)
	return staffOf(laid), err
}

func (c *Call) changedProject(project board.Project, err error) (any, error) {
	if err != nil {
		c.Outside = c.Outside || errors.Is(err, board.ErrNotFound) // it names the saved templates, which are not signed
		return nil, err
	}
	return c.projectView(project), nil
}

type createProjectArgs struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Context     string `json:"context,omitempty" jsonschema:"standing text that every run in it is given"`
	Template    string `json:"template,omitempty" jsonschema:"from board_templates; plain if left out"`
	Persona     string `json:"persona,omitempty" jsonschema:"who works the template's worked lanes"`
}

func createProject(c *Call, a createProjectArgs) (any, error) {
	staff, err := c.staffBy(a.Template, a.Persona, nil)
	if err == nil {
		err = c.Reach(staff...)
	}
	if err == nil && len(staff) > 0 {
		err = c.allow("a new one")
	}
	if err != nil {
		return c.changedProject(board.Project{}, err)
	}
	draft := board.ProjectDraft{Name: a.Name, Description: a.Description, Context: a.Context, Template: a.Template, Persona: a.Persona}
	return c.changedProject(c.Board.CreateProject(c.Actor, draft))
}

type updateProjectArgs struct {
	aProject
	Name        *string `json:"name,omitempty" jsonschema:"a new one"`
	Description *string `json:"description,omitempty"`
	Context     *string `json:"context,omitempty" jsonschema:"standing text that every run in it is given"`
}

func updateProject(c *Call, project board.Project, a updateProjectArgs) (any, error) {
	if err := c.allow(project.Name); err != nil {
		return nil, err
	}
	return c.changedProject(c.Board.EditProject(c.Actor, project.ID, board.ProjectEdit{Name: a.Name, Description: a.Description, Context: a.Context}))
}

type saveTemplateArgs struct {
	Name        string             `json:"name"`
	Description string             `json:"description,omitempty"`
	Lanes       []board.LayoutLane `json:"lanes,omitempty" jsonschema:"success and failure are indexes into these, from 0; worked marks a lane that is meant to have a persona"`
	NewTodoLane *int               `json:"new_todo_lane,omitempty" jsonschema:"an index into lanes"`
	Project     ref                `json:"project,omitempty" jsonschema:"its name or id, in place of lanes"`
}

func saveTemplate(c *Call, a saveTemplateArgs) (any, error) {
	if a.Project != "" && (a.Lanes != nil || a.Description != "" || a.NewTodoLane != nil) {
		return nil, errors.New("a template that copies a project takes only a name; give lanes or a project, and not both")
	}
	var project board.Project
	var err error
	if a.Project != "" {
		project, err = c.project(a.Project)
	}
	for _, lane := range a.Lanes {
		project.Lanes = append(project.Lanes, board.Lane{Persona: lane.Persona})
	}
	if err == nil {
		err = c.Reach(staffOf(project)...)
	}
	if err == nil {
		err = c.allow("replacing any of that name")
	}
	if err != nil {
		return nil, err
	}
	if a.Project == "" {
		return c.Board.SaveTemplate(c.Actor, board.Layout{Name: a.Name, Description: a.Description, Lanes: a.Lanes, NewTodoLane: a.NewTodoLane})
	}
	return c.Board.SaveAsTemplate(c.Actor, project.ID, a.Name)
}

type applyTemplateArgs struct {
	aProject
	Template string `json:"template" jsonschema:"from board_templates"`
	Persona  string `json:"persona,omitempty" jsonschema:"who works its worked lanes"`
}

func applyTemplate(c *Call, project board.Project, a applyTemplateArgs) (any, error) {
	staff, err := c.staffBy(a.Template, a.Persona, project.Teams)
	if err == nil {
		err = c.Reach(staff...)
	}
	if err == nil {
		err = c.allow(project.Name)
	}
	if err != nil {
		return c.changedProject(project, err)
	}
	return c.changedProject(c.Board.ApplyTemplate(c.Actor, project.ID, a.Template, board.Staffing{Persona: a.Persona}))
}
