// Package board is lanes of todos that personas work. Every operation takes an Actor and
// enforces what that actor may see and do. A Board is safe for concurrent use.
package board

import (
	"context"
	"errors"
	"time"

	"eternego/home/disk"
)

// MaxImport is the size of the largest export that Import takes.
const MaxImport = 512 << 20

var errUnbuilt = errors.New("the board is not built yet")

// Board is the installation's board.
type Board struct{}

// Open returns the board in root, and touches nothing yet. The caller owns the root.
func Open(root disk.Folder, crew Crew) *Board { return &Board{} }

// Lane finds a lane by its name in any letter case, or its id.
func (p Project) Lane(nameOrID string) (Lane, error) { return Lane{}, errUnbuilt }

// Progress is how a live run reports. It is safe for concurrent use, and does nothing once the run is over.
type Progress struct{}

// Began records her thread, and the model and exact system prompt if they are not "".
func (p *Progress) Began(thread, model, system string) {}

// Event adds to the log; the board sets N and Time, and counts the tool calls.
func (p *Progress) Event(event RunEvent) {}

// Tokens adds to what the run has used.
func (p *Progress) Tokens(in, out int64) {}

// Waiting shows that the run waits for approval of question; "" says that it goes on.
func (p *Progress) Waiting(question string) {}

// Touched records what a tool call named (a path, a URL, a command), so that the run may declare it as an artifact.
func (p *Progress) Touched(text string) {}

// Artifact records a file that one of the run's calls changed.
func (p *Progress) Artifact(draft ArtifactDraft) error { return errUnbuilt }

// Serve is the runner, and takes the nightly snapshot. It returns when ctx has ended and every run is stopped.
func (b *Board) Serve(ctx context.Context) { <-ctx.Done() }

// Close closes the file. Serve has returned.
func (b *Board) Close() error { return nil }

// Wake says that a persona came, went or changed status. It takes no lock and never waits.
func (b *Board) Wake() {}

// Resume lets a persona whose run ended with Later work again now, as when her budget is lifted.
func (b *Board) Resume(persona string) {}

// Subscribe has tell called after each change, for the person's pages. tell must not wait.
func (b *Board) Subscribe(tell func(Stir)) (cancel func()) { return func() {} }

// Switches answers any actor, even while they are off.
func (b *Board) Switches(a Actor) (Switches, error) { return Switches{}, errUnbuilt }

// SetSwitches is the person's alone.
func (b *Board) SetSwitches(a Actor, edit SwitchesEdit) (Switches, error) {
	return Switches{}, errUnbuilt
}

// Projects lists projects by name, archived ones last, with their lanes and counts.
func (b *Board) Projects(a Actor) ([]Project, error) { return nil, errUnbuilt }

// Project returns one, with its lanes and counts.
func (b *Board) Project(a Actor, id int64) (Project, error) { return Project{}, errUnbuilt }

// FindProject takes a name in any letter case, or an id; "" is a run's own project, or the only one.
func (b *Board) FindProject(a Actor, nameOrID string) (Project, error) { return Project{}, errUnbuilt }

// CreateProject makes a project and its folder.
func (b *Board) CreateProject(a Actor, draft ProjectDraft) (Project, error) {
	return Project{}, errUnbuilt
}

// EditProject also switches and archives.
func (b *Board) EditProject(a Actor, id int64, edit ProjectEdit) (Project, error) {
	return Project{}, errUnbuilt
}

// DeleteProject deletes it and its todos for good. Its folder stays.
func (b *Board) DeleteProject(a Actor, id int64) error { return errUnbuilt }

// AddLane adds a lane, by default before a last lane that is the done lane.
func (b *Board) AddLane(a Actor, project int64, edit LaneEdit) (Lane, error) {
	return Lane{}, errUnbuilt
}

// EditLane is the person's alone.
func (b *Board) EditLane(a Actor, id int64, edit LaneEdit) (Lane, error) { return Lane{}, errUnbuilt }

// DeleteLane moves its todos to the new-todo lane and clears the routes to it.
func (b *Board) DeleteLane(a Actor, id int64) error { return errUnbuilt }

// SetTeam makes a team or replaces the one of that name.
func (b *Board) SetTeam(a Actor, project int64, team Team) (Team, error) { return Team{}, errUnbuilt }

// DeleteTeam leaves its lanes with nobody.
func (b *Board) DeleteTeam(a Actor, project int64, name string) error { return errUnbuilt }

// Hands lists the personas who work lanes.
func (b *Board) Hands(a Actor) ([]Hand, error) { return nil, errUnbuilt }

// Labels lists labels by name.
func (b *Board) Labels(a Actor) ([]Label, error) { return nil, errUnbuilt }

// SetLabel makes, recolours or renames the label called name.
func (b *Board) SetLabel(a Actor, name string, label Label) (Label, error) {
	return Label{}, errUnbuilt
}

// DeleteLabel takes it off everything.
func (b *Board) DeleteLabel(a Actor, name string) error { return errUnbuilt }

// Templates lists the built-in board templates, then the saved ones.
func (b *Board) Templates(a Actor) ([]Layout, error) { return nil, errUnbuilt }

// SaveTemplate replaces a saved one of the same name.
func (b *Board) SaveTemplate(a Actor, layout Layout) (Layout, error) { return Layout{}, errUnbuilt }

// SaveAsTemplate saves a project's lanes.
func (b *Board) SaveAsTemplate(a Actor, project int64, name string) (Layout, error) {
	return Layout{}, errUnbuilt
}

// ApplyTemplate replaces the lanes of a project that has no todos.
func (b *Board) ApplyTemplate(a Actor, project int64, name string, staff Staffing) (Project, error) {
	return Project{}, errUnbuilt
}

// DeleteTemplate deletes a saved one.
func (b *Board) DeleteTemplate(a Actor, name string) error { return errUnbuilt }

// Todos lists in board order: project, lane, position.
func (b *Board) Todos(a Actor, filter Filter) (Cards, error) { return Cards{}, errUnbuilt }

// Columns is filter.Project by lane. Offset and Limit count in each lane, and the done lane has its newest first.
func (b *Board) Columns(a Actor, filter Filter) (Columns, error) { return Columns{}, errUnbuilt }

// HandedBack lists what waits for the person in every project, latest run first.
func (b *Board) HandedBack(a Actor, offset, limit int) (Cards, error) { return Cards{}, errUnbuilt }

// Todo returns one in full, with its pieces and its edges both ways.
func (b *Board) Todo(a Actor, id int64) (Todo, error) { return Todo{}, errUnbuilt }

// AddTodo files a todo.
func (b *Board) AddTodo(a Actor, project int64, draft TodoDraft) (Todo, error) {
	return Todo{}, errUnbuilt
}

// EditTodo changes texts, due date, labels and parent.
func (b *Board) EditTodo(a Actor, id int64, edit TodoEdit) (Todo, error) { return Todo{}, errUnbuilt }

// Move reorders a todo or takes it to another lane.
func (b *Board) Move(a Actor, id int64, move TodoMove) (Todo, error) { return Todo{}, errUnbuilt }

// SetDone completes or reopens a todo.
func (b *Board) SetDone(a Actor, id int64, done bool) (Todo, error) { return Todo{}, errUnbuilt }

// SetDependencies replaces the list of todos that it waits on.
func (b *Board) SetDependencies(a Actor, id int64, on []int64) (Todo, error) {
	return Todo{}, errUnbuilt
}

// SetHandsOff hides a todo from AI. AI needs a reason, and only the person clears it.
func (b *Board) SetHandsOff(a Actor, id int64, on bool, reason string) error { return errUnbuilt }

// Unsplit makes an umbrella an ordinary todo.
func (b *Board) Unsplit(a Actor, id int64) (Todo, error) { return Todo{}, errUnbuilt }

// Retry gives its lane another go.
func (b *Board) Retry(a Actor, id int64, reason string) (Todo, error) { return Todo{}, errUnbuilt }

// RequestRun asks for one run, even with auto-run off.
func (b *Board) RequestRun(a Actor, id int64, reason string) (Todo, error) { return Todo{}, errUnbuilt }

// Stop ends the todo's live run and sets hands off, so that it does not start again.
func (b *Board) Stop(a Actor, todo int64) error { return errUnbuilt }

// Archive puts a todo away and stops its run.
func (b *Board) Archive(a Actor, id int64) (Todo, error) { return Todo{}, errUnbuilt }

// Restore returns it to its lane.
func (b *Board) Restore(a Actor, id int64) (Todo, error) { return Todo{}, errUnbuilt }

// DeleteTodo deletes for good, with thread, history and runs. Artifacts stay.
func (b *Board) DeleteTodo(a Actor, id int64) error { return errUnbuilt }

// Thread lists notes, reports and verdicts, oldest first.
func (b *Board) Thread(a Actor, todo int64) ([]Remark, error) { return nil, errUnbuilt }

// AddNote signs a note.
func (b *Board) AddNote(a Actor, todo int64, text string) (Remark, error) {
	return Remark{}, errUnbuilt
}

// EditNote is its signer's alone.
func (b *Board) EditNote(a Actor, id int64, text string) (Remark, error) { return Remark{}, errUnbuilt }

// DeleteNote is for its signer or the person.
func (b *Board) DeleteNote(a Actor, id int64) error { return errUnbuilt }

// History lists every change, oldest first.
func (b *Board) History(a Actor, todo int64) ([]HistoryEvent, error) { return nil, errUnbuilt }

// Runs lists a todo's runs, newest first.
func (b *Board) Runs(a Actor, todo int64) ([]Run, error) { return nil, errUnbuilt }

// Run returns one; the person gets its prompts too.
func (b *Board) Run(a Actor, id int64) (Run, error) { return Run{}, errUnbuilt }

// RunEvents returns those of its newest 500 whose N is from or more. The last of a live run may still grow.
func (b *Board) RunEvents(a Actor, run int64, from int) ([]RunEvent, error) { return nil, errUnbuilt }

// Artifacts lists a todo's, oldest first.
func (b *Board) Artifacts(a Actor, todo int64) ([]Artifact, error) { return nil, errUnbuilt }

// ProjectArtifacts lists a project's (0: all), newest first, those of deleted todos too. It is the person's alone.
func (b *Board) ProjectArtifacts(a Actor, project int64, offset, limit int) ([]Artifact, error) {
	return nil, errUnbuilt
}

// Artifact returns one.
func (b *Board) Artifact(a Actor, id int64) (Artifact, error) { return Artifact{}, errUnbuilt }

// RecordArtifact takes a run's declaration, or anyone else's unverified pointer.
func (b *Board) RecordArtifact(a Actor, todo int64, draft ArtifactDraft) (Artifact, error) {
	return Artifact{}, errUnbuilt
}

// DeleteArtifact removes the pointer, and is the person's alone.
func (b *Board) DeleteArtifact(a Actor, id int64) error { return errUnbuilt }

// Changes pages through what changed after cursor: 200 by default, 1,000 at most.
func (b *Board) Changes(a Actor, cursor int64, limit int) (Delta, error) { return Delta{}, errUnbuilt }

// Spend sums runs by project and persona.
func (b *Board) Spend(a Actor, since time.Time) ([]Spending, error) { return nil, errUnbuilt }

// Export returns a project (0: the whole board) as JSON.
func (b *Board) Export(a Actor, project int64) ([]byte, error) { return nil, errUnbuilt }

// Import adds the projects of an export, all or none. MaxImport bounds file.
func (b *Board) Import(a Actor, file []byte) (Arrivals, error) { return Arrivals{}, errUnbuilt }

// Snapshots lists the nightly copies, newest first, even if the board is damaged.
func (b *Board) Snapshots(a Actor) ([]Snapshot, error) { return nil, errUnbuilt }

// TakeSnapshot makes today's now.
func (b *Board) TakeSnapshot(a Actor) (Snapshot, error) { return Snapshot{}, errUnbuilt }

// Recover moves board.db aside and goes back to a snapshot; "" is the newest sound one.
func (b *Board) Recover(a Actor, snapshot string) (Snapshot, error) { return Snapshot{}, errUnbuilt }
