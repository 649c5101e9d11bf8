package board

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"eternego/home/disk"
)

// crew is personas whose work a test decides.
type crew struct {
	mu       sync.Mutex
	members  []Member
	work     func(context.Context, Job, *Progress) (Result, error)
	jobs     []Job
	told     []HandBack
	cantTell error
}

func newCrew() *crew {
	return &crew{members: []Member{
		{ID: "ada", Name: "Ada", Model: "small", Capabilities: []string{"Go"}},
		{ID: "bo", Name: "Bo", Capabilities: []string{"go", "prose"}},
		{ID: "cy", Name: "Cy"},
	}}
}

func (c *crew) Member(idOrName string) (Member, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.members {
		if m.ID == idOrName || strings.EqualFold(m.Name, idOrName) {
			return m, true
		}
	}
	return Member{}, false
}

func (c *crew) Work(ctx context.Context, job Job, progress *Progress) (Result, error) {
	c.mu.Lock()
	c.jobs = append(c.jobs, job)
	work := c.work
	c.mu.Unlock()
	return work(ctx, job, progress)
}

func (c *crew) Tell(_ context.Context, back HandBack) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cantTell == nil && !slices.ContainsFunc(c.told, func(seen HandBack) bool { return seen.Key == back.Key }) {
		c.told = append(c.told, back)
	}
	return c.cantTell
}

func (c *crew) set(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *crew) worked() (n int) {
	c.set(func() { n = len(c.jobs) })
	return n
}

func (c *crew) handBacks() (n int) {
	c.set(func() { n = len(c.told) })
	return n
}

// replies has each run answer at once.
func (c *crew) replies(reply func(Job) string) {
	c.set(func() {
		c.work = func(_ context.Context, job Job, _ *Progress) (Result, error) { return Result{Reply: reply(job)}, nil }
	})
}

func untilStopped(ctx context.Context, _ Job, _ *Progress) (Result, error) {
	<-ctx.Done()
	return Result{}, ctx.Err()
}

// rig is a board in a folder of its own.
type rig struct {
	*Board
	*crew
	t    *testing.T
	stop func()
}

func newRig(t *testing.T) *rig {
	root := disk.Folder(must(filepath.EvalSymlinks(t.TempDir())))
	r := &rig{crew: newCrew(), t: t, stop: func() {}}
	r.Board, r.crew.work = Open(root, r.crew), untilStopped
	t.Cleanup(func() {
		r.stop()
		_ = r.Close()
	})
	return r
}

// serving runs a test in a bubble of time, with the runner going.
func serving(t *testing.T, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.serve()
		test(t, r)
	})
}

func (r *rig) serve() {
	ctx, cancel := context.WithCancel(context.Background())
	var served sync.WaitGroup
	served.Go(func() { r.Serve(ctx) })
	r.stop = func() { cancel(); served.Wait() }
}

// reopen is a new process, without a runner.
func (r *rig) reopen() {
	r.stop()
	check(r.Close())
	r.Board = Open(r.root, r.crew)
}

// staffed makes a project of a built-in template, in which Ada works, Bo reviews and Cy plans.
func (r *rig) staffed(template string) Project {
	who := map[string]string{"Work": "ada", "Review": "bo"}
	if template == "plan-work-review" {
		who["Plan"] = "cy"
	}
	return must(r.CreateProject(Person(), ProjectDraft{Name: "Garden", Template: template, Personas: who}))
}

func (r *rig) add(p Project, title string) int64 {
	return must(r.AddTodo(Person(), p.ID, TodoDraft{Title: title})).ID
}

// is waits until all is quiet, and checks a todo's state and a part of its reason.
func (r *rig) is(id int64, state State, reason string) Todo {
	r.t.Helper()
	synctest.Wait()
	got := must(r.Todo(Person(), id))
	if got.State != state || !strings.Contains(got.Reason, reason) {
		r.t.Fatalf("#%d in %s is %s (%s), want %s (%s)", id, got.Lane, got.State, got.Reason, state, reason)
	}
	return got
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func failure[T any](_ T, err error) error { return err }

func refused(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one that is %q and says %q", err, kind, words)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
