package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"eternego/home/prose"
)

// rules derives states and readiness from a world. It stores nothing, and serves one operation, for one reader.
type rules struct {
	*world
	member func(idOrName string) (Member, bool)
	forAI  bool // reasons name nothing that is hidden
	posts  map[int64]*post
	retry  time.Time // the soonest that a persona who was asked about can work again
}

// post is a lane, and who can work it now.
type post struct {
	project *project
	lane    *Lane
	index   int
	able    []Member
	idle    string // why nobody can
	passing bool   // that will pass by itself, so it hides no hand-back
	queued  string // the reason of a todo that is queued here
}

func (r *rules) postOf(t *todo) *post { return r.postAt(t.Project, t.Lane) }

func (r *rules) postAt(project, lane int64) *post {
	if known := r.posts[lane]; known != nil {
		return known
	}
	p := r.projects[project]
	at := &post{project: p, index: slices.IndexFunc(p.Lanes, func(l Lane) bool { return l.ID == lane })}
	at.lane = &p.Lanes[at.index]
	if !at.lane.worked() {
		at.idle = fmt.Sprintf("No persona works the lane %s.", at.lane.Name)
	} else if at.idle = r.off(p); at.idle == "" {
		r.staff(at)
	}
	if at.idle == "" {
		at.queued = cmp.Or(at.lane.Team, at.able[0].Name) + " will start on it when there is room."
	}
	r.posts[lane] = at
	return at
}

// off says which switch keeps a project from running, if one does.
func (w *world) off(p *project) string {
	switch {
	case !w.Switches.Installation:
		return "AI is switched off for this installation."
	case !w.Switches.Account:
		return "AI is switched off for your account."
	case !p.AI:
		return "AI is switched off for this project."
	case p.Archived:
		return "Its project is archived."
	}
	return ""
}

// staff finds those who can work a lane now, or else why nobody can.
func (r *rules) staff(at *post) {
	p, lane := at.project, at.lane
	idle := fmt.Sprintf("%s, who worked the lane %s, was deleted; give the lane another persona.", cmp.Or(lane.PersonaName, "The persona"), lane.Name)
	if lane.Team != "" {
		idle = fmt.Sprintf("The team %s has nobody left; add a persona to it.", lane.Team)
	}
	if lane.Team != "" && lane.Capability != "" {
		idle = fmt.Sprintf("Nobody in the team %s has the capability %q; give it to a member, or change the lane.", lane.Team, lane.Capability)
	}
	for _, id := range p.workers(lane) {
		m, ok := r.member(id)
		switch {
		case !ok, lane.Team != "" && lane.Capability != "" && !hasName(m.Capabilities, lane.Capability):
		case m.Unable != "":
			idle, at.passing = m.Unable, at.passing || !m.Until.IsZero()
			if m.Until.After(time.Now()) && (r.retry.IsZero() || m.Until.Before(r.retry)) {
				r.retry = m.Until
			}
		default:
			at.able = append(at.able, m)
		}
	}
	if len(at.able) == 0 {
		at.idle = idle
	}
}

// workers returns the ids of a lane's persona or team.
func (p *Project) workers(lane *Lane) []string {
	if lane.Persona != "" {
		return []string{lane.Persona}
	}
	if team := p.team(lane.Team); team != nil {
		return team.Members
	}
	return nil
}

// state gives a todo's one state, and the reason. The first match wins.
func (r *rules) state(t *todo) (State, string) {
	switch {
	case t.Archived:
		return Archived, ""
	case t.Done:
		return Done, ""
	}
	if run := r.live[t.ID]; run != nil {
		return Running, run.doing()
	}
	if t.Umbrella {
		return Waiting, r.piecesDone(t)
	}
	at := r.postOf(t)
	back := handedBack(t, at.lane)
	switch {
	case t.HandsOff:
		return Parked, "It is hands off."
	case t.Hidden:
		return Parked, "A todo above it is hands off."
	case at.idle != "" && (back == "" || !at.passing):
		return Parked, at.idle
	case back != "":
		return HandedBack, back
	case r.blocked(t):
		return Blocked, "It waits on " + r.blockers(t) + "."
	case !at.project.AutoRun && !t.Requested:
		return Parked, "Auto-run is off, and nobody has asked for a run."
	}
	return Queued, at.queued
}

// handedBack says why a lane is done with a todo that is still in it, if it is.
func handedBack(t *todo, lane *Lane) string {
	if t.Attempts > lane.MaxAttempts {
		return fmt.Sprintf("Gave up after %s. %s", prose.Count(t.Attempts, "failed run"), t.Failure)
	}
	return cmp.Or(t.Halt, t.Finished)
}

func (r *rules) piecesDone(t *todo) string {
	done, all := 0, 0
	for piece := range r.pieces[t.ID] {
		if (piece.Archived && !piece.Done) || !r.shows(piece) {
			continue
		}
		if all++; piece.Done {
			done++
		}
	}
	reason := fmt.Sprintf("%d of %s done.", done, prose.Count(all, "piece"))
	if r.blocked(t) {
		reason += " It waits on " + r.blockers(t) + "."
	}
	return reason
}

// blockers names the open todos that one waits on, by number: a title may be outside text.
func (r *rules) blockers(t *todo) string {
	var names []string
	for _, id := range t.DependsOn {
		if on := r.todos[id]; on.open() && r.shows(on) {
			names = append(names, number(id))
		}
	}
	if len(names) > 5 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:4], ", "), len(names)-4)
	}
	return cmp.Or(strings.Join(names, ", "), "the person")
}

// shows reports whether the reader may see a todo.
func (r *rules) shows(t *todo) bool {
	return !r.forAI || !t.Hidden && r.showsProject(r.projects[t.Project])
}

func (r *rules) showsProject(p *project) bool {
	return !r.forAI || p.AI && r.Switches.Installation && r.Switches.Account
}

// ready returns the todo to start next, if there is room for one, and who is to work it.
func (r *rules) ready() (next *todo, worker Member) {
	if len(r.live) >= r.Switches.MaxRuns {
		return nil, worker
	}
	inLane, busy := map[int64]int{}, map[string]int{}
	for _, run := range r.live {
		inLane[run.claim.LaneID]++
		busy[run.claim.Persona]++
	}
	var nextAt *post
	for _, t := range r.all() {
		if !t.open() {
			continue
		}
		at := r.postOf(t)
		if at.idle != "" || inLane[t.Lane] >= at.lane.WIPLimit || next != nil && cmp.Or(at.index-nextAt.index, byPlace(t, next)) > 0 {
			continue
		}
		if state, _ := r.state(t); state == Queued {
			next, nextAt = t, at
		}
	}
	if next == nil {
		return nil, worker
	}
	return next, slices.MinFunc(nextAt.able, func(a, b Member) int {
		return cmp.Or(busy[a.ID]-busy[b.ID], cmp.Compare(r.lastRun[a.ID], r.lastRun[b.ID]))
	})
}

// mustStop says why a run of the todo may not go on, if it may not. t is nil if it was deleted.
func (w *world) mustStop(t *todo) string {
	switch {
	case t == nil:
		return "The todo was deleted."
	case t.Hidden:
		return "The todo was made hands off."
	case t.Archived:
		return "The todo was archived."
	}
	return w.off(w.projects[t.Project])
}

func (c *Counts) add(state State) {
	if state == Archived {
		return
	}
	c.Total++
	switch state {
	case Queued:
		c.Queued++
	case Running:
		c.Running++
	case Waiting:
		c.Waiting++
	case Blocked:
		c.Blocked++
	case Parked:
		c.Parked++
	case HandedBack:
		c.HandedBack++
	case Done:
		c.Done++
	}
}
