package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona/board"
)

// fullFolder makes the path of a folder that is typed here independent of where the daemon was started.
func fullFolder(path *string) (err error) {
	if _, elsewhere := remote(); path != nil && *path != "" && !strings.HasPrefix(*path, "~") && !elsewhere {
		*path, err = filepath.Abs(*path)
	}
	return err
}

func (b *boardCLI) newProject() *cobra.Command {
	var draft board.ProjectDraft
	cmd := onBoard(b, "new PROJECT", "Make a project; --persona puts her in every worked lane", 1, 1, func(a boardAPI, args []string, out *board.Project) error {
		draft.Name, draft.Persona = args[0], b.persona
		if err := cmp.Or(fullFolder(&draft.Folder), fromStdin(&draft.Context)); err != nil {
			return err
		}
		return a.post("/projects", draft, out)
	}, sayProject)
	cmd.Example = `  eternego board new Garden --template work-review --persona Ada
  eternego board new Site --template plan-work-review --lane Plan=Pia,Work=Ada,Review=Rex --folder ~/site`
	cmd.Flags().StringVar(&draft.Template, "template", "", "plain (the default), work-review, plan-work-review, or one that you saved")
	cmd.Flags().StringToStringVar(&draft.Personas, "lane", nil, "who works a lane, as `LANE=PERSONA`")
	cmd.Flags().StringVar(&draft.Description, "description", "", "what it is about")
	cmd.Flags().StringVar(&draft.Context, "context", "", "standing text for every run; - reads it from stdin")
	cmd.Flags().StringVar(&draft.Folder, "folder", "", "the folder that its personas may use; a new one by default")
	cmd.Flags().StringSliceVar(&draft.Labels, "label", nil, "a label; a new name makes one")
	_ = cmd.RegisterFlagCompletionFunc("template", b.completeTemplates) // the flag is there
	return cmd
}

func sayProject(p board.Project) {
	sayFacts([][]string{
		{"Project", fmt.Sprintf("%s (id %d)", p.Name, p.ID)}, {"Switches", projectSwitches(p)}, {"Folder", p.Folder},
		{"Labels", strings.Join(p.Labels, ", ")}, {"Todos", countWords(p.Counts)},
	})
	sayText("Description", p.Description)
	sayText("Context", p.Context)
	sayRows("Lanes", laneRows(p))
}

func projectSwitches(p board.Project) string {
	if p.Archived {
		return "archived"
	}
	return fmt.Sprintf("AI %s, auto-run %s", switchWord(p.AI), switchWord(p.AutoRun))
}

func countWords(c board.Counts) string {
	var parts []string
	for i, n := range []int{c.HandedBack, c.Running, c.Queued, c.Waiting, c.Blocked, c.Parked, c.Done} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", []board.State{board.HandedBack, board.Running, board.Queued, board.Waiting, board.Blocked, board.Parked, board.Done}[i]))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "empty")
}

// projectChange returns a command about the project that its argument or --project names.
func (b *boardCLI) projectChange(name, short string, change func(a boardAPI, route string, out *board.Project) error, plain func(board.Project)) *cobra.Command {
	cmd := onBoard(b, name+" [PROJECT]", short, 0, 1, func(a boardAPI, args []string, out *board.Project) error {
		b.project = cmp.Or(strings.Join(args, ""), b.project)
		return change(a, b.inProject(""), out)
	}, plain)
	cmd.ValidArgsFunction = b.completeProjects
	return cmd
}

func (b *boardCLI) projects() *cobra.Command {
	list := onBoard(b, "projects", "List projects, and change them", 0, 0, func(a boardAPI, _ []string, out *[]board.Project) error {
		return a.get("/projects", out)
	}, rowsOf("There is no project; `eternego board new` makes one.", func(p board.Project) []string {
		return []string{fmt.Sprint(p.ID), p.Name, projectSwitches(p), countWords(p.Counts)}
	}))
	list.Aliases = []string{"project"}
	shelve := func(name, short string, archived bool) *cobra.Command {
		return b.projectChange(name, short, func(a boardAPI, route string, out *board.Project) error {
			return a.post(route, board.ProjectEdit{Archived: &archived}, out)
		}, func(p board.Project) { say("%s: %s.", p.Name, projectSwitches(p)) })
	}
	show := b.projectChange("show", "Show a project and its lanes", func(a boardAPI, route string, out *board.Project) error { return a.get(route, out) }, sayProject)

	var sure bool
	remove := b.projectChange("delete", "Delete a project and its todos for good", func(a boardAPI, route string, out *board.Project) error {
		if !sure || b.project == "" {
			return misuse{errors.New("this cannot be undone, so name the project and give --yes, or archive it")}
		}
		if err := a.get(route, out); err != nil {
			return err
		}
		return a.delete(route)
	}, func(p board.Project) { say("%s is deleted. Its files stay in %s.", p.Name, p.Folder) })
	remove.Flags().BoolVarP(&sure, "yes", "y", false, "you are sure")
	return with(list, show, b.editProject(), remove, shelve("archive", "Put a project away; it runs nothing", true), shelve("restore", "Bring an archived project back", false))
}

func (b *boardCLI) editProject() *cobra.Command {
	var edit board.ProjectEdit
	var lane *string
	cmd := b.projectChange("edit", "Change a project or its switches; what is left out stays", func(a boardAPI, route string, out *board.Project) error {
		if err := cmp.Or(fullFolder(edit.Folder), fromStdin(edit.Context), a.laneIDs(route, map[**int64]*string{&edit.NewTodoLane: lane})); err != nil {
			return err
		}
		if edit == (board.ProjectEdit{}) {
			return misuse{errors.New("say what to change, such as --auto-run on")}
		}
		return a.post(route, edit, out)
	}, sayProject)
	textEdit(cmd, &edit.Name, "name", "its name")
	textEdit(cmd, &edit.Description, "description", "what it is about")
	textEdit(cmd, &edit.Context, "context", "standing text for every run; - reads it from stdin")
	textEdit(cmd, &edit.Folder, "folder", `the folder that its personas may use; "" is a new one`)
	textEdit(cmd, &lane, "new-todo-lane", "where a todo lands when nobody says where")
	listEdit(cmd, &edit.Labels, "label", "all its labels")
	switchEdit(cmd, &edit.AI, "ai", "whether AI may see and work it")
	switchEdit(cmd, &edit.AutoRun, "auto-run", "whether ready todos start by themselves")
	return cmd
}

// allSwitches is what `board switches` gives.
type allSwitches struct {
	board.Switches
	Projects []board.Project `json:"projects"`
}

func (b *boardCLI) switches() *cobra.Command {
	var edit board.SwitchesEdit
	var ofProject board.ProjectEdit
	cmd := onBoard(b, "switches", "Show or set the AI switches and auto-run", 0, 0, func(a boardAPI, _ []string, out *allSwitches) (err error) {
		if ofProject != (board.ProjectEdit{}) {
			err = a.post(b.inProject(""), ofProject, nil)
		}
		if err == nil && edit != (board.SwitchesEdit{}) {
			err = a.post("/switches", edit, nil)
		}
		return cmp.Or(err, a.get("/switches", &out.Switches), a.get("/projects", &out.Projects))
	}, func(s allSwitches) {
		table([][]string{{"Installation", switchWord(s.Installation)}, {"Account", switchWord(s.Account)}, {"Runs at once", fmt.Sprint(s.MaxRuns)}})
		sayRows("Projects", eachOf(s.Projects, func(p board.Project) []string { return []string{p.Name, projectSwitches(p)} }))
	})
	switchEdit(cmd, &edit.Installation, "installation", "AI on the board, for this installation")
	switchEdit(cmd, &edit.Account, "account", "AI on the board, for your account")
	switchEdit(cmd, &ofProject.AI, "ai", "AI in the project")
	switchEdit(cmd, &ofProject.AutoRun, "auto-run", "whether the project's ready todos start by themselves")
	countEdit(cmd, &edit.MaxRuns, "max-runs", "how many runs there may be at once")
	return cmd
}

func (b *boardCLI) labels() *cobra.Command {
	row := func(l board.Label) []string { return []string{l.Name, l.Colour} }
	list := onBoard(b, "labels", "List labels, and change them", 0, 0, func(a boardAPI, _ []string, out *[]board.Label) error {
		return a.get("/labels", out)
	}, rowsOf("There is no label; --label on a todo makes one.", row))
	list.Aliases = []string{"label"}
	var label board.Label
	set := onBoard(b, "set NAME", "Make, recolour or rename a label", 1, 1, func(a boardAPI, args []string, out *board.Label) error {
		return a.post("/labels"+client.Segment(args[0]), label, out)
	}, func(l board.Label) { table([][]string{row(l)}) })
	set.Flags().StringVar(&label.Name, "name", "", "a new name")
	set.Flags().StringVar(&label.Colour, "colour", "", strings.Join(board.Colours(), ", "))
	offer(set, "colour", board.Colours()...)
	remove := b.remover("remove NAME", "Take a label off everything", func(name string) string { return "/labels" + client.Segment(name) })
	return with(list, b.boardWide(set), b.boardWide(remove))
}

func (b *boardCLI) templates() *cobra.Command {
	row := func(l board.Layout) []string {
		return []string{l.Name, strings.Join(eachOf(l.Lanes, func(lane board.LayoutLane) string { return lane.Name }), ", "), l.Description}
	}
	list := onBoard(b, "templates", "List board templates, save one or apply one", 0, 0, func(a boardAPI, _ []string, out *[]board.Layout) error {
		return a.get("/templates", out)
	}, rowsOf("", row))
	list.Aliases = []string{"template"}
	keep := onBoard(b, "save NAME", "Save the project's lanes as a template", 1, 1, func(a boardAPI, args []string, out *board.Layout) error {
		return a.post(b.inProject("/save-template"), api.TemplateName{Name: args[0]}, out)
	}, func(l board.Layout) { table([][]string{row(l)}) })
	var lanes map[string]string
	apply := onBoard(b, "apply NAME", "Give a project that has no todos a template's lanes", 1, 1, func(a boardAPI, args []string, out *board.Project) error {
		return a.post(b.inProject("/apply-template"), api.TemplateChoice{Template: args[0], Staffing: board.Staffing{Persona: b.persona, Personas: lanes}}, out)
	}, sayProject)
	apply.Flags().StringToStringVar(&lanes, "lane", nil, "who works a lane, as `LANE=PERSONA`")
	remove := b.remover("remove NAME", "Delete a saved template", func(name string) string { return "/templates" + client.Segment(name) })
	apply.ValidArgsFunction, remove.ValidArgsFunction = b.completeTemplates, b.completeTemplates
	return with(list, keep, apply, remove)
}
