package board

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
)

const (
	exportFormat  = "eternego board"
	exportVersion = 1
)

// bundle is an export.
type bundle struct {
	Format    string            `json:"format"`
	Version   int               `json:"version"`
	Personas  map[string]string `json:"personas,omitempty"` // names by id, to find them on another machine
	Labels    []Label           `json:"labels,omitempty"`
	Templates []Layout          `json:"templates,omitempty"`
	Projects  []bundledProject  `json:"projects"`
}

type bundledProject struct {
	Project
	Todos     []bundledTodo `json:"todos"`
	Artifacts []Artifact    `json:"artifacts,omitempty"`
}

type bundledTodo struct {
	todo
	texts
	Thread  []Remark       `json:"thread,omitempty"`
	History []HistoryEvent `json:"history,omitempty"`
	Runs    []bundledRun   `json:"runs,omitempty"`
}

type bundledRun struct {
	Run
	Events []RunEvent `json:"events,omitempty"`
}

// Export returns a project (0: the whole board) as JSON.
func (b *Board) Export(a Actor, project int64) ([]byte, error) {
	all, err := read(b, a, func(v *view) (bundle, error) { return v.bundle(project) })
	if err != nil {
		return nil, err
	}
	return json.Marshal(all)
}

func (v *view) bundle(only int64) (bundle, error) {
	all := bundle{Format: exportFormat, Version: exportVersion, Personas: map[string]string{}, Labels: v.Labels, Projects: []bundledProject{}}
	if err := v.by.onlyPerson("export the board"); err != nil {
		return all, err
	}
	projects := v.allProjects()
	templates, err := v.templates()
	if all.Templates = templates[len(builtIn()):]; only != 0 {
		p, err := v.project(only)
		if err != nil {
			return all, err
		}
		projects, all.Templates = []*project{p}, nil
	}
	layouts, used := slices.Clone(all.Templates), map[string]bool{}
	for _, p := range projects {
		artifacts, failed := rows(v, v.scanArtifact, "SELECT id, doc FROM artifacts WHERE project = ? ORDER BY id", p.ID)
		for i, a := range artifacts { // the folder will be elsewhere after an import
			if name, outside := filepath.Rel(v.folderOf(p), a.Location); outside == nil && filepath.IsLocal(name) {
				artifacts[i].Location = filepath.ToSlash(name)
			}
		}
		each := bundledProject{Project: p.clone(), Todos: []bundledTodo{}, Artifacts: artifacts}
		labels := slices.Clone(p.Labels)
		for _, t := range v.todosOf(p) {
			whole, unread := v.bundleTodo(t)
			each.Todos, labels, failed = append(each.Todos, whole), append(labels, t.Labels...), cmp.Or(failed, unread)
		}
		for _, name := range labels {
			used[name] = true
		}
		all.Projects, layouts, err = append(all.Projects, each), append(layouts, p.layout()), cmp.Or(err, failed)
	}
	if only != 0 {
		all.Labels = slices.DeleteFunc(slices.Clone(all.Labels), func(l Label) bool { return !used[l.Name] })
	}
	for _, layout := range layouts {
		for _, id := range layout.personas() {
			if m, ok := v.member(*id); ok {
				all.Personas[*id] = m.Name
			}
		}
	}
	return all, err
}

// personas points to each place where the template names a persona.
func (l Layout) personas() []*string {
	var all []*string
	for i := range l.Lanes {
		if l.Lanes[i].Persona != "" {
			all = append(all, &l.Lanes[i].Persona)
		}
	}
	for _, team := range l.Teams {
		for i := range team.Members {
			all = append(all, &team.Members[i])
		}
	}
	return all
}

func (v *view) bundleTodo(t *todo) (bundledTodo, error) {
	words, err1 := v.textsOf(t)
	thread, err2 := v.thread(t)
	history, err3 := v.history(t)
	runs, err := v.runs(t)
	whole := bundledTodo{todo: *t, texts: words, Thread: thread, History: history}
	for _, listed := range slices.Backward(runs) {
		run, err4 := v.run(listed.ID)
		events, err5 := v.runEvents(listed.ID, 0)
		whole.Runs, err = append(whole.Runs, bundledRun{run, events}), cmp.Or(err, err4, err5)
	}
	return whole, cmp.Or(err1, err2, err3, err)
}
