package persona

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/home/refusal"
)

// Why an errand failed. Each is also an ErrConflict, and its error is a sentence for the person.
var (
	ErrBudget      = errors.New("her budget is spent")
	ErrSick        = errors.New("she is sick")
	ErrHibernating = errors.New("she is not running")
	ErrStuck       = errors.New("she could not finish")
	ErrStopped     = errors.New("it was stopped")
)

// guestRooms is the folder of her cache that holds a room for each errand of a guest, while it lasts.
const guestRooms = "guests"

// Errand is work that something other than her person asks of her.
type Errand struct {
	Kind       string // life.ForBoard, ForPersona, ForClient or ForDashboard
	From       string // who asks, as she and her person are told: "the board", "the dashboard Garden"
	Text       string
	Outside    bool         // Text or Standing holds outside text
	Standing   string       // follows her own system prompt
	Folder     string       // a project's, or one that could be granted, with no link in its path; she works in it
	Grants     []home.Grant // for this thread alone
	Background bool         // it stops at 80% of her budget, and schedules no work
	Unattended bool         // nobody can be asked, so what needs approval is refused

	// These are optional. The goroutine that called Errand calls the first two. Waiting may come from
	// another, for one to whom she has delegated; its calls do not overlap, and none comes after the end.
	Began   func(thread string)
	Events  func(cycle.Event)
	Waiting func(question string) // she waits for her person's approval; "" when she goes on

	format   string                    // of her reply; follows Standing, and is never cut
	question func(reply string) string // optional; what to ask her once more about her reply, or ""
	prompted func(thread, system string)
	lineage  lineage
}

// lineage is what an errand hands down to those that it delegates.
type lineage struct {
	kind    string        // of the first errand
	run     bool          // it began with a run, of scheduled work or of the board, or with other work in the background
	board   int64         // that run, if it is the board's
	guest   string        // that run's, as cycle.Errand has it
	witness cycle.Witness // of that run's calls
	waits   *waits        // of the first errand, and all below it

	depth   int                            // of delegation
	spawned *atomic.Int64                  // tasks since the first call that delegated
	asked   func(*Persona, *life.Approval) // tells those calls of a question
}

// Result is what came of an errand. One that failed has as much of it as she got to.
type Result struct {
	Thread  string
	Reply   string // her last words
	Answer  string // and those that followed, if she was asked once more
	Outside bool   // she had outside text before her, so Reply may hold some
	Model   string

	Input, Cached, Output int // tokens
	ToolCalls             int
}

// Errand has her work in a fresh side thread until she settles with no question open, under her own
// gate, toolset and budget. When it returns, however it ends, nothing of it runs or waits any more.
// It is never resumed, and is no part of her memory.
func (p *Persona) Errand(ctx context.Context, e Errand) (result Result, err error) {
	setting, err := p.checkErrand(&e)
	if err != nil {
		return result, err
	}
	if setting.Guest != "" {
		room := filepath.Join(guestRooms, strings.ToLower(rand.Text()[:8]))
		setting.Room = p.home.Cache.Sub(room)
		defer p.home.Cache.Remove(room) //nolint:errcheck // what stays goes at the next start
	}
	th := p.hold(life.ErrandPrefix + e.Kind + ":" + strings.ToLower(rand.Text()[:12]))
	defer p.release(th)
	r, err := p.takeOn(th, &setting)
	if err != nil {
		return result, err
	}
	defer r.all.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(r.ctx, func() { cancel(ErrHibernating) })()
	watch := &errandWatch{Errand: &e, p: p, result: Result{Thread: th.name}}
	watch.listener, _ = p.Listen(th.name)
	defer watch.listener.Close()

	if err = watch.ask(ctx, e.Text); err == nil && e.question != nil && watch.conclude() == nil {
		if question := e.question(watch.result.Reply); question != "" {
			watch.again = true
			err = watch.ask(ctx, question)
		}
	}
	switch {
	case err == nil:
	case r.ctx.Err() != nil || !p.running():
		err = failed(ErrHibernating, "%s was stopped or restarted before she had finished", p.Name())
	case ctx.Err() != nil:
		err = refusal.Of(errors.Join(ErrConflict, ErrStopped, ctx.Err()), errors.New("it was stopped before she had finished"))
	}
	if left := p.layDown(th, err != nil); left != nil {
		p.log.Warn("an errand could not be closed", "thread", th.name, "cause", left)
	}
	ending := watch.conclude()
	return watch.result, cmp.Or(err, ending)
}

// Errands returns her latest errands, newest first.
func (p *Persona) Errands() ([]life.Lately, error) {
	const listed = 10
	return p.home.Life.Errands(listed)
}

func failed(kind error, format string, args ...any) error {
	return refuse(errors.Join(ErrConflict, kind), format, args...)
}

func (p *Persona) checkErrand(e *Errand) (cycle.Errand, error) {
	e.Text, e.From = strings.ToValidUTF8(e.Text, "\uFFFD"), prose.Brief(home.Line(cmp.Or(e.From, "another program")), maxLabel)
	e.lineage.kind, e.lineage.waits = cmp.Or(e.lineage.kind, e.Kind), cmp.Or(e.lineage.waits, &waits{show: e.Waiting})
	e.lineage.run = e.lineage.run || e.Background && e.Kind != life.ForPersona // or each refresh of a dashboard could schedule more work
	setting := cycle.Errand{
		From: e.From, Standing: strings.ToValidUTF8(e.Standing, "\uFFFD"), Format: e.format, Folder: e.Folder, Prompted: e.prompted,
		Root: e.lineage.kind, Run: e.lineage.run, Guest: e.lineage.guest, Witness: e.lineage.witness, Lineage: e.lineage,
	}
	switch {
	case !slices.Contains([]string{life.ForBoard, life.ForPersona, life.ForClient, life.ForDashboard}, e.Kind):
		return setting, fmt.Errorf("there is no kind of errand called %q", e.Kind)
	case strings.TrimSpace(e.Text) == "":
		return setting, refuse(ErrInvalid, "there is nothing to ask her; say what she is to do")
	case len(e.Text)+len(e.Standing) > MaxMessage:
		return setting, refuse(ErrInvalid, "she can be asked 1 MiB at a time; put more in a file")
	}
	g := &gate.Gate{Home: p.home, Folder: e.Folder}
	grants, err := g.FolderGrants()
	for i := 0; err == nil && i < len(e.Grants); i++ {
		var grant home.Grant
		grant, err = g.Check(e.Grants[i])
		grants = append(grants, grant)
	}
	setting.Grants = grants
	return setting, invalid(err)
}

// takeOn makes an errand part of her running, which the caller ends with all.Done.
func (p *Persona) takeOn(th *thread, e *cycle.Errand) (*run, error) {
	if !p.running() {
		return nil, failed(ErrHibernating, "%w", p.notRunning())
	}
	if cause := p.unable(); cause != nil {
		return nil, p.tooSick(cause.Error())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.run == nil {
		return nil, failed(ErrHibernating, "she has just been stopped; try again when she runs")
	}
	th.errand = e
	p.run.all.Add(1)
	return p.run, nil
}

func (p *Persona) tooSick(cause string) error {
	return failed(ErrSick, "%s cannot think right now: %s", p.Name(), p.cycle.Scrub(cause))
}

// layDown ends an errand. If it was cut short, that waits until her tools are killed. Otherwise she may still be reflecting on it.
func (p *Persona) layDown(th *thread, cutShort bool) error {
	p.mu.Lock()
	th.errand = nil
	p.mu.Unlock()
	if !cutShort {
		return p.home.Life.Write(func(tx *life.Tx) error { return tx.Clear(life.Thread{Name: th.name}) })
	}
	th.brake.Abandon()
	th.turning.Lock()
	defer th.turning.Unlock()
	p.mu.Lock()
	th.owed = false
	p.mu.Unlock()
	return p.closeErrand(th.name)
}

// closeErrand cancels the questions of an errand whose asker has gone, and settles it with no model. No turn may be under way in it.
func (p *Persona) closeErrand(thread string) error {
	var cancelled []life.Approval
	err := p.home.Life.Write(func(tx *life.Tx) (err error) {
		cancelled, err = tx.CancelQuestions(thread)
		return cmp.Or(err, tx.Clear(life.Thread{Name: thread}))
	})
	if err != nil {
		return err
	}
	for i := range cancelled {
		p.emit(cycle.Event{Type: cycle.Approval, Thread: thread, Approval: &cancelled[i]})
	}
	return p.cycle.GiveUp(thread, cycle.Unheard)
}

// closeErrands closes those that a crash left waiting for an answer.
func (p *Persona) closeErrands() error {
	open, err := p.home.Life.Questions()
	for _, question := range open {
		if err == nil && life.Errand(question.Thread) && p.errandIn(question.Thread) == nil {
			err = p.whenQuiet(question.Thread, func() error { return p.closeErrand(question.Thread) })
		}
	}
	return err
}

// errandIn returns the errand that is under way in a thread, or nil.
func (p *Persona) errandIn(thread string) *cycle.Errand {
	p.mu.Lock()
	defer p.mu.Unlock()
	if th := p.threads[thread]; th != nil {
		return th.errand
	}
	return nil
}

// lineageOf returns what a call hands down. It travels with the turn, so no call outlives the limits that it sets.
func lineageOf(s *cycle.Scope) lineage {
	if above, ok := s.Errand().Lineage.(lineage); ok {
		return above
	}
	return lineage{run: s.InRun()}
}
