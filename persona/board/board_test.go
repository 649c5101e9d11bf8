package board

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"eternego/home/sqlite"
)

func TestWhatAIMayNotDo(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		p := r.staffed("work-review")
		own, other := r.add(p, "Weed"), r.add(p, "Water")
		elsewhere := must(r.CreateProject(Key("k", "Editor"), ProjectDraft{Name: "Shed", Persona: "ada"}))
		equal(t, "the switches of a project that AI made", fmt.Sprint(elsewhere.AI, elsewhere.AutoRun), "true false")
		run, key := InRun(r.is(own, Running, "").Run, false), Key("k", "Editor")
		piece := must(r.AddTodo(run, p.ID, TodoDraft{Title: "Fetch a hoe"})).ID
		must(r.SetDependencies(run, piece, []int64{other}))
		hers := must(r.AddNote(run, own, "Begun."))
		equal(t, "its signer", hers.By.Name, "Ada")
		for words, err := range map[string]error{
			"only by its reply":       failure(r.EditTodo(run, own, TodoEdit{Title: new("Rest")})),
			"is neither":              failure(r.AddNote(run, other, "x")),
			"only in its own project": failure(r.AddTodo(run, elsewhere.ID, TodoDraft{Title: "x"})),
			"may not make a project":  failure(r.CreateProject(run, ProjectDraft{Name: "x"})),
			"only on its own todo":    failure(r.RecordArtifact(run, other, ArtifactDraft{Location: "x"})),
			"set the switches":        failure(r.SetSwitches(key, SwitchesEdit{MaxRuns: new(99)})),
			"more of a project":       failure(r.EditProject(key, elsewhere.ID, ProjectEdit{AutoRun: new(true)})),
			"a project's folder":      failure(r.CreateProject(key, ProjectDraft{Name: "x", Folder: t.TempDir()})),
			"edit lanes":              failure(r.EditLane(key, p.Lanes[0].ID, LaneEdit{WIPLimit: new(9)})),
			"change teams":            failure(r.SetTeam(key, p.ID, Team{"x", []string{"ada"}})),
			"delete a project":        r.DeleteProject(key, p.ID),
			"clear hands off":         r.SetHandsOff(key, other, false, ""),
			"another's note":          r.DeleteNote(key, hers.ID),
			"only its signer":         failure(r.EditNote(Person(), hers.ID, "x")),
			"use snapshots":           failure(r.Recover(key, "")),
			"import a board":          failure(r.Import(key, nil)),
			"who is asking":           failure(r.Projects(Actor{})),
		} {
			refused(t, err, ErrForbidden, words)
		}
		check(r.SetHandsOff(run, own, true, "It needs your signature."))
		refused(t, failure(r.Projects(run)), ErrForbidden, "this run is over")
		r.is(own, Parked, "hands off")
		equal(t, "told", r.told[0].Reason, "It is yours now: It needs your signature.")
	})
}

func TestAMirrorFollowsTheChanges(t *testing.T) {
	r, key := newRig(t), Key("k", "Editor")
	p := r.staffed("work-review")
	mirror, cursor := map[int64]Card{}, int64(0)
	follow := func(want int) {
		t.Helper()
		for more := true; more; {
			delta := must(r.Changes(key, cursor, 2))
			for _, gone := range delta.Gone {
				for id, c := range mirror {
					if gone == (Tombstone{"todo", id}) || gone == (Tombstone{"project", c.Project}) {
						delete(mirror, id)
					}
				}
				equal(t, "a tombstone of what it never saw", gone == Tombstone{"todo", 6}, false)
			}
			for _, c := range delta.Todos {
				mirror[c.ID] = c
			}
			cursor, more = delta.Cursor, delta.More
		}
		equal(t, "todos in the mirror", len(mirror), want)
	}
	for range 5 {
		r.add(p, "Weed")
	}
	must(r.EditTodo(Person(), 2, TodoEdit{Parent: new(int64(1))}))
	must(r.SetDependencies(Person(), 3, []int64{2}))
	follow(5)
	check(r.DeleteTodo(Person(), must(r.AddTodo(Person(), p.ID, TodoDraft{Title: "A present", HandsOff: true})).ID))
	check(r.SetHandsOff(Person(), 1, true, ""))
	check(r.DeleteTodo(Person(), 5))
	follow(2)
	equal(t, "what waits on a hidden todo", fmt.Sprint(mirror[3].DependsOn, mirror[3].Reason), "[]It waits on the person.")
	must(r.SetDependencies(key, 3, nil))
	equal(t, "AI lifted an edge that it cannot see", must(r.Todo(Person(), 3)).State, Blocked)
	check(r.DeleteTodo(Person(), 1))
	follow(2)
	must(r.EditProject(Person(), p.ID, ProjectEdit{AI: new(false)}))
	follow(0)
	must(r.EditProject(Person(), p.ID, ProjectEdit{AI: new(true)}))
	check(r.SetHandsOff(Person(), 2, false, ""))
	follow(3)
}

func TestReorderingNeverRunsOutOfPlaces(t *testing.T) {
	r := newRig(t)
	p := r.staffed("work-review")
	ids := []int64{r.add(p, "a"), r.add(p, "b"), r.add(p, "c")}
	for range 70 {
		must(r.Move(Person(), ids[2], TodoMove{Before: ids[1]}))
		ids[1], ids[2] = ids[2], ids[1]
		all := must(r.Todos(Person(), Filter{})).Todos
		equal(t, "the order", fmt.Sprint([]int64{all[0].ID, all[1].ID, all[2].ID}), fmt.Sprint(ids))
	}
}

func TestAProjectThatIsCalledByANumberIsNeverTakenForAnother(t *testing.T) {
	r := newRig(t)
	must(r.CreateProject(Person(), ProjectDraft{Name: "2"}))
	must(r.CreateProject(Person(), ProjectDraft{Name: "Garden"}))
	equal(t, "the project found", must(r.FindProject(Person(), "2")).Name, "2")
}

func TestAProjectsFolder(t *testing.T) {
	r := newRig(t)
	first := must(r.CreateProject(Person(), ProjectDraft{Name: "../Kitchen Garden"}))
	equal(t, "the folder", first.Folder, r.root.Path("projects", "kitchen-garden"))
	check(r.DeleteProject(Person(), first.ID))
	p := must(r.CreateProject(Key("k", "Editor"), ProjectDraft{Name: "Kitchen garden"}))
	equal(t, "the folder of its namesake", p.Folder, first.Folder+"-2")
	for folder, words := range map[string]string{"beds": "not a full path", r.root.Path("none"): "there is no folder", string(r.root): "own folders", r.root.Path("projects"): "own folders"} {
		refused(t, failure(r.EditProject(Person(), p.ID, ProjectEdit{Folder: &folder})), ErrInvalid, words)
	}
	mine := must(filepath.EvalSymlinks(t.TempDir()))
	equal(t, "a chosen folder", must(r.EditProject(Person(), p.ID, ProjectEdit{Folder: &mine, AutoRun: new(true)})).Folder, mine)

	other := newRig(t)
	must(other.Import(Person(), must(r.Export(Person(), p.ID))))
	came := must(other.FindProject(Person(), ""))
	equal(t, "what an import grants", fmt.Sprint(came.Folder, came.AutoRun), fmt.Sprint(other.root.Path("projects", "kitchen-garden"), false))
}

func TestArtifactsFollowTheirProjectsFolderThroughAnExport(t *testing.T) {
	r, other := newRig(t), newRig(t)
	p := must(r.CreateProject(Person(), ProjectDraft{Name: "Garden"}))
	id, beside := r.add(p, "Plan"), filepath.Join(p.Folder+"-2", "beds.md")
	for _, location := range []string{filepath.Join(p.Folder, "plans", "beds.md"), beside, "https://example.com/beds"} {
		must(r.RecordArtifact(Person(), id, ArtifactDraft{Location: location}))
	}
	must(other.Import(Person(), must(r.Export(Person(), 0))))
	came := must(other.Artifacts(Person(), id))
	for i, want := range []string{"plans/beds.md", beside, "https://example.com/beds"} {
		equal(t, "the location", came[i].Location, want)
	}
}

func TestABadImportAddsNothing(t *testing.T) {
	r := newRig(t)
	file := func(todos string) string {
		return `{"format": "eternego board", "version": 1, "projects": [{"name": "A", "lanes": [{"id": 1, "name": "L"}], "todos": [` + todos + `]}]}`
	}
	for text, words := range map[string]string{
		"":   "not a whole export",
		"{}": "not an export",
		`{"format": "eternego board", "version": 2, "projects": 7}`: "newer eternego",
		file("")[:60]: "not a whole export",
		file(`{"id": 1, "lane": 2, "title": "a"}`):       "a lane that the file lacks",
		file(`{"id": 1, "lane": 1}`):                     "title is empty",
		file(`{"id": 1, "lane": 1}, {"id": 1}`):          "an id of its own",
		file(`{"id":1,"lane":1,"title":"a","parent":1}`): "a piece of itself",
		file(`{"id":1,"lane":1,"title":"a","depends_on":[2]}, {"id":2,"lane":1,"title":"b","depends_on":[1]}`): "a cycle",
	} {
		if _, err := r.Import(Person(), []byte(text)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("importing %s gives %v, want %q", text, err, words)
		}
	}
	equal(t, "projects", len(must(r.Projects(Person()))), 0)
	byHand := "\uFEFF// mine\r\n" + file(`{"ID": 4, "lane": 1, "Title": "a", "thread": [{"text": "b"}]},`)
	equal(t, "todos of a file that was edited by hand", must(r.Import(Person(), []byte(byHand))).Todos, 1)
	equal(t, "what its thread holds", must(r.Thread(Person(), 4))[0].Kind, Note)
}

func TestAFailedCommitChangesNothing(t *testing.T) {
	r := newRig(t)
	p := r.staffed("work-review")
	id := r.add(p, "Weed")
	check(r.store.Script("CREATE TRIGGER full BEFORE INSERT ON head BEGIN SELECT raise(FAIL, 'the disk is full'); END"))
	if _, err := r.SetDone(Person(), id, true); err == nil {
		t.Fatal("it was written")
	}
	if run, _, err := r.claim(context.Background()); run != nil || err == nil {
		t.Fatal("a run began that is not on record")
	}
	equal(t, "the state", must(r.Todo(Person(), id)).State, Queued)
}

func TestANewerBoardIsLeftAlone(t *testing.T) {
	r := newRig(t)
	r.staffed("work-review")
	r.reopen()
	db := sqlite.Open(r.store.Path)
	check(db.Script("PRAGMA user_version = 99"))
	check(db.Close())
	if _, err := r.Projects(Person()); err == nil || !strings.Contains(err.Error(), "newer eternego") {
		t.Errorf("it says %v", err)
	}
}

// The files in testdata/format-1 were written by the first release with a board, in the middle of a run. They are never changed.
func TestTheFirstFormatStillOpens(t *testing.T) {
	for _, name := range []string{"board.db", "export.json"} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, file := newRig(t), must(os.ReadFile(filepath.Join("testdata", "format-1", name)))
				if name == fileName {
					check(r.root.Write(fileName, file))
					equal(t, "the attempts of the todo that was running", must(r.Todo(Person(), 3)).Attempts, 1)
				} else {
					must(r.Import(Person(), file))
					must(r.EditProject(Person(), 1, ProjectEdit{AutoRun: new(true)}))
				}
				whole := r.is(1, Waiting, "1 of 2 pieces")
				equal(t, "its texts", fmt.Sprint(whole.Title, whole.Description, whole.Acceptance, whole.Due, whole.Labels), "Plant beansIn the south bed.Two rows.2000-05-01[spring]")
				equal(t, "the verdict", must(r.Thread(Person(), 2))[1].Pass, true)
				equal(t, "the artifact", must(r.Artifacts(Person(), 2))[0].Location, "bed.md")
				equal(t, "the events", must(r.RunEvents(Person(), must(r.Runs(Person(), 2))[1].ID, 0))[0].Tool, "write_file")
				equal(t, "the history", must(r.History(Person(), 2))[2].Kind, "complete")
				equal(t, "outside text", r.is(4, HandedBack, "no glass").Outside, true)
				refused(t, failure(r.Todo(Key("k", "Editor"), 5)), ErrNotFound, "")
				equal(t, "the saved template", must(r.Templates(Person()))[3].Teams[0].Name, "Diggers")
				r.replies(func(Job) string { return "PASS" })
				r.serve()
				r.is(1, Done, "")
				equal(t, "the next id", r.add(Project{ID: 1}, "Harvest"), 6)
			})
		})
	}
}
