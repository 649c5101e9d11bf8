package board

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"eternego/home/disk"
	"eternego/home/prose"
	"eternego/home/sqlite"
)

// MaxImport is the size of the largest export that Import takes.
const MaxImport = 512 << 20

// Import adds the projects of an export, all or none. MaxImport bounds file.
// A file grants nothing: its projects come with auto-run off and a folder under the root.
func (b *Board) Import(a Actor, file []byte) (Arrivals, error) {
	if err := a.onlyPerson("import a board"); err != nil {
		return Arrivals{}, err
	}
	all, err := parseBundle(file)
	if err != nil {
		return Arrivals{}, err
	}
	return write(b, a, func(c *change) (Arrivals, error) {
		in := &importer{change: c, bundle: all, ids: map[int64]int64{}, runIDs: map[int64]int64{}, Arrivals: Arrivals{Projects: []string{}}}
		err := in.all()
		return in.Arrivals, err
	})
}

func parseBundle(file []byte) (all bundle, err error) {
	if len(file) > MaxImport {
		return all, refuse(ErrInvalid, "the file is larger than %d MiB; export one project at a time", MaxImport>>20)
	}
	text, err := disk.ExactText("the file", file)
	if err != nil {
		return all, refuse(ErrInvalid, "%v", err)
	}
	if err = json.Unmarshal([]byte(text), &all); err != nil && all.Format == "" {
		var plain json.RawMessage
		if mistake := disk.ParseJSON("the file", text, &plain); mistake == nil { // it was edited by hand
			err = json.Unmarshal(plain, &all)
		}
	}
	switch {
	case all.Format == exportFormat && all.Version > exportVersion:
		return all, refuse(ErrInvalid, "the file was exported by a newer eternego; upgrade eternego to import it")
	case err != nil:
		return all, refuse(ErrInvalid, "the file is not a whole export of a board (%v); make one with `eternego board export`", err)
	case all.Format != exportFormat:
		return all, refuse(ErrInvalid, "the file is not an export of a board; make one with `eternego board export`")
	}
	return all, nil
}

// importer gives all that is in a bundle new ids.
type importer struct {
	*change
	Arrivals
	bundle      bundle
	ids, runIDs map[int64]int64 // of todos and of runs: the new by the old
	filed       []*todo
}

func (in *importer) notice(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(in.Notices, sentence) {
		in.Notices = append(in.Notices, sentence)
	}
}

func (in *importer) all() error {
	for _, label := range in.bundle.Labels {
		if in.label(label.Name) < 0 {
			if _, err := in.putLabel(label.Name, label); err != nil {
				return err
			}
		}
	}
	for _, layout := range in.bundle.Templates {
		if _, err := in.template(layout.Name); err == nil {
			in.notice("The template %s is here already, and stays as it is.", prose.Plain(layout.Name))
		} else if _, err := in.saveTemplate(in.restaff(layout)); err != nil {
			return err
		}
	}
	if err := in.number(); err != nil {
		return err
	}
	for _, p := range in.bundle.Projects {
		if err := in.addProject(p); err != nil {
			return err
		}
	}
	if err := in.check(); err != nil {
		return err
	}
	for _, name := range in.Projects {
		for _, p := range in.projects {
			if p.Name == name {
				_ = os.MkdirAll(in.folderOf(p), 0o700) // its first run tries again, and says what is wrong
			}
		}
	}
	return nil
}

// number gives the todos their ids. On a board that never had one they keep theirs, so that "#12" in a text stays true.
func (in *importer) number() error {
	var old []int64
	for _, p := range in.bundle.Projects {
		for _, t := range p.Todos {
			old = append(old, t.ID)
		}
	}
	slices.Sort(old)
	keep := len(old) > 0 && old[0] > in.LastTodo && old[len(old)-1] < 1<<40
	for _, id := range old {
		if in.ids[id] != 0 || id < 1 {
			return refuse(ErrInvalid, "each todo in the file needs an id of its own, and %d is none; export the board again", id)
		}
		if in.LastTodo++; keep {
			in.LastTodo = id
		}
		in.ids[id] = in.LastTodo
	}
	if in.Todos = len(old); !keep && len(old) > 0 {
		in.notice("The todos have new numbers, since theirs were taken.")
	}
	return nil
}

// restaff finds each persona of a template here, by id or else by name.
func (in *importer) restaff(layout Layout) Layout {
	for _, id := range layout.personas() {
		name := cmp.Or(in.bundle.Personas[*id], *id)
		m, ok := in.member(*id)
		if !ok {
			m, ok = in.member(name)
		}
		if *id = m.ID; !ok {
			in.notice("There is no persona called %s here; give her lanes to another.", prose.Clip(prose.Plain(name), maxName))
		}
	}
	return layout
}

func (in *importer) addProject(from bundledProject) error {
	p := &project{Project: Project{ID: in.projectID(), AI: from.AI, Archived: from.Archived, Created: from.Created}}
	in.editProject(p)
	in.projects[p.ID] = p
	if err := cmp.Or(
		in.describe(p, ProjectEdit{Name: &from.Name, Description: &from.Description, Context: &from.Context, Labels: &from.Labels}),
		in.lay(&p.Project, in.restaff(from.layout()), in.LastLane+1),
	); err != nil {
		return err
	}
	in.LastLane += int64(len(p.Lanes))
	in.Projects = append(in.Projects, p.Name)
	p.Writers, p.Outside = from.Writers, from.Writers.outside()
	if strings.HasPrefix(from.Folder, projectsFolder+"/") {
		p.Folder = in.freeFolder(path.Base(from.Folder), false)
	} else {
		p.Folder = in.freeFolder(p.Name, true)
		in.notice("%s has a new folder; if you want %s again, choose it in the project's settings.", p.Name, prose.Clip(prose.Plain(from.Folder), maxTitle))
	}
	if from.AutoRun {
		in.notice("Auto-run is off in %s until you switch it on.", p.Name)
	}
	slices.SortStableFunc(from.Todos, func(a, b bundledTodo) int { return byPlace(&a.todo, &b.todo) })
	for _, t := range from.Todos {
		at := slices.IndexFunc(from.Lanes, func(l Lane) bool { return l.ID == t.Lane })
		if at < 0 {
			return refuse(ErrInvalid, "the todo %q is in a lane that the file lacks; export the board again", prose.Clip(t.Title, 40))
		}
		if err := in.addTodo(p, &p.Lanes[at], t); err != nil {
			return err
		}
	}
	for _, a := range from.Artifacts {
		a.ID, a.Project, a.Todo, a.Run, a.By = 0, p.ID, in.ids[a.Todo], in.runIDs[a.Run], in.signed(a.By)
		in.putArtifact(a)
	}
	return nil
}

func (in *importer) addTodo(p *project, lane *Lane, from bundledTodo) error {
	t := new(from.todo)
	if err := in.tidy(TodoEdit{&t.Title, &from.Description, &from.Acceptance, &t.Due, &t.Labels, nil}); err != nil {
		return err
	}
	t.ID, t.Project, t.Lane, t.Place = in.ids[t.ID], p.ID, lane.ID, in.lastPlace()
	t.Parent, t.Maker, t.Origin, t.DependsOn = in.ids[t.Parent], in.ids[t.Maker], in.ids[t.Origin], in.renumbered(t.DependsOn)
	t.Requested, t.Hidden, t.Outside = false, false, from.Writers.outside()
	if p.doneLane() != nil {
		t.Done = lane.Done
	}
	if len(t.DependsOn) < len(from.DependsOn) {
		in.notice("Dependencies on todos that are not in the file were dropped.")
	}
	in.edit(t)
	in.put(t)
	in.filed = append(in.filed, t)
	for _, run := range from.Runs {
		in.addRun(t, run)
	}
	for name, by := range from.Writers {
		from.Writers[name] = in.signed(by)
	}
	in.exec("INSERT INTO texts VALUES (?, ?)", t.ID, sqlite.JSON(from.texts))
	for _, r := range from.Thread {
		r.Todo, r.Kind, r.Pieces, r.By = t.ID, cmp.Or(r.Kind, Note), in.renumbered(r.Pieces), in.signed(r.By)
		in.exec("INSERT INTO remarks (todo, doc) VALUES (?, ?)", t.ID, sqlite.JSON(r))
	}
	for _, event := range from.History {
		event.Todo, event.By = t.ID, in.signed(event.By)
		in.exec("INSERT INTO history (todo, doc) VALUES (?, ?)", t.ID, sqlite.JSON(event))
	}
	return nil
}

func (in *importer) addRun(t *todo, from bundledRun) {
	run := from.Run
	run.ID, run.Todo, run.Project, run.LaneID, run.Pieces = 0, t.ID, t.Project, 0, in.renumbered(run.Pieces)
	if run.Status == RunLive {
		run.Status, run.Error, run.Approval = RunStopped, "The board was exported in the middle of it.", ""
	}
	id := in.saveRun(claim{Run: run})
	in.runIDs[from.ID] = id
	in.exec("INSERT INTO prompts VALUES (?, ?, ?)", id, run.System, run.Message)
	for _, event := range from.Events {
		in.exec("INSERT OR REPLACE INTO run_events VALUES (?, ?, ?)", id, event.N, sqlite.JSON(event))
	}
}

func (in *importer) signed(by Actor) Actor {
	by.Run = in.runIDs[by.Run]
	return by
}

func (in *importer) renumbered(old []int64) []int64 {
	var ids []int64
	for _, id := range old {
		if in.ids[id] != 0 {
			ids = append(ids, in.ids[id])
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// check holds the file to the rules that every operation keeps.
func (in *importer) check() error {
	if err := in.whole(in.filed); err != nil {
		return refuse(ErrInvalid, "%v; export the board again", err)
	}
	if circle := loop(func(t *todo) []*todo { return in.pieces.of(t.ID) }, in.filed...); circle != nil {
		return refuse(ErrInvalid, "the todo %q is a piece of itself; export the board again", prose.Clip(circle[0].Title, 40))
	}
	for _, t := range in.filed {
		in.veil(t)
	}
	return in.noLoop(in.filed...)
}
