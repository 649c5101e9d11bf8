package board

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/home/bell"
	"eternego/home/prose"
	"eternego/home/sqlite"
)

const (
	maxEvents    = 500
	maxEventText = 4_000
	maxTouched   = 1 << 20                // bytes of what a run's calls named
	stirEvery    = 200 * time.Millisecond // while text streams
)

// claim is a Run as it is kept.
type claim struct {
	Run
	Lease    time.Time `json:"lease,omitzero"`
	Touches  int       `json:"touches,omitempty"` // its todo's, at the start
	Arrivals int       `json:"arrivals,omitempty"`
	Keys     string    `json:"keys,omitempty"` // as in its Actor
}

func (c *claim) actor(outside bool) Actor {
	return Actor{Kind: ByRun, ID: c.Persona, Name: c.PersonaName, Run: c.ID, Outside: outside || c.Outside, Keys: c.Keys}
}

// Progress is how a live run reports. It is safe for concurrent use, never waits for the board
// or the disk, and does nothing once the run is over.
type Progress struct {
	claim   claim // as it began; never changed
	job     Job
	given   TodoDraft       // its todo's texts, as they are in the job
	ctx     context.Context // ends when it is stopped
	cancel  context.CancelFunc
	serving <-chan struct{} // closes with the runner
	publish func(...Stir)
	urgent  bell.Bell // there is something to save before the next renewal

	mu        sync.Mutex
	run       Run
	events    []RunEvent
	saved     int // the N of the newest event that is on disk, perhaps in part
	artifacts []ArtifactDraft
	locations map[string]bool
	touched   strings.Builder
	stirred   time.Time
	why       string // it was stopped
	over      bool
}

// update changes the run while it is live.
func (p *Progress) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.over {
		change()
	}
}

// Began records her thread, and the model and exact system prompt if they are not "".
func (p *Progress) Began(thread, model, system string) {
	p.update(func() {
		p.run.Thread, p.run.Model, p.run.System = thread, cmp.Or(model, p.run.Model), cmp.Or(system, p.run.System)
	})
}

// Event adds to the log; the board sets N and Time, and counts the tool calls.
func (p *Progress) Event(event RunEvent) {
	stir := false
	p.update(func() {
		event.N, event.Time, event.Text = 1, time.Now(), prose.Clip(event.Text, maxEventText)
		joined := false
		if n := len(p.events); n > 0 {
			last := &p.events[n-1]
			event.N = last.N + 1
			joined = (event.Kind == EventText || event.Kind == EventThinking) && last.Kind == event.Kind && len(last.Text) < maxEventText
			if joined {
				last.Text += event.Text
			}
		}
		if !joined {
			p.events = append(p.events[max(len(p.events)+1-maxEvents, 0):], event)
		}
		if event.Kind == EventTool {
			p.run.ToolCalls++
		}
		if stir = !joined || event.Time.Sub(p.stirred) >= stirEvery; stir {
			p.stirred = event.Time
		}
	})
	if stir {
		p.publish(Stir{Project: p.claim.Project, Todos: []int64{p.claim.Todo}, Run: p.claim.ID})
	}
}

// Tokens adds to what the run has used.
func (p *Progress) Tokens(in, out int64) {
	p.update(func() { p.run.TokensIn, p.run.TokensOut = p.run.TokensIn+in, p.run.TokensOut+out })
}

// Waiting shows that the run waits for approval of question; "" says that it goes on.
func (p *Progress) Waiting(question string) {
	p.update(func() { p.run.Approval = prose.Clip(question, maxReason) })
	p.publish(Stir{Project: p.claim.Project, Todos: []int64{p.claim.Todo}})
}

// Touched records what a tool call named (a path, a URL, a command), so that the run may declare it as an artifact.
func (p *Progress) Touched(text string) {
	p.update(func() {
		if p.touched.Len() < maxTouched {
			p.touched.WriteString(prose.Clip(text, maxLocation) + "\x00")
		}
	})
}

// Artifact records a file that one of the run's calls changed.
func (p *Progress) Artifact(draft ArtifactDraft) error {
	draft, err := draft.tidy()
	p.update(func() {
		if err == nil {
			err = p.count(draft.Location)
		}
		if err == nil {
			p.artifacts = append(p.artifacts, draft)
			p.urgent.Ring()
		}
	})
	return err
}

func (p *Progress) count(location string) error {
	if !p.locations[location] && len(p.locations) >= maxArtifacts {
		return refuse(ErrConflict, "a run records at most %d artifacts; name the rest in your reply", maxArtifacts)
	}
	p.locations[location] = true
	return nil
}

func (p *Progress) declare(location string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.locations[location] && !strings.Contains(p.touched.String(), location) {
		return refuse(ErrInvalid, "no tool call of this run touched %q; record only what you made, by the path or URL that you used", prose.Clip(location, maxTitle))
	}
	return p.count(location)
}

// now is the run as it stands.
func (p *Progress) now() Run {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.run
}

func (p *Progress) eventsFrom(n int) []RunEvent {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(append([]RunEvent{}, p.events...), func(e RunEvent) bool { return e.N < n })
}

// stop ends the run's context. The first reason stands.
func (p *Progress) stop(why string) {
	p.update(func() { p.why = cmp.Or(p.why, why) })
	p.cancel()
}

func (p *Progress) stopped() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.why
}

// doing is the reason of a todo that is running.
func (p *Progress) doing() string {
	switch name := p.claim.PersonaName; {
	case p.stopped() != "":
		return name + " is stopping."
	case p.now().Approval != "":
		return name + " waits for your approval."
	default:
		return name + " is working on it."
	}
}

// keep writes the events and artifacts that are not on disk yet, and returns the run for its caller to save.
func (c *change) keep(p *Progress, outside bool) claim {
	p.mu.Lock()
	kept, artifacts, saved := p.claim, slices.Clone(p.artifacts), p.saved
	kept.Run = p.run
	p.mu.Unlock()
	for _, event := range p.eventsFrom(saved) {
		c.exec("INSERT OR REPLACE INTO run_events VALUES (?, ?, ?)", kept.ID, event.N, sqlite.JSON(event))
		saved = event.N
	}
	c.exec("DELETE FROM run_events WHERE run = ? AND n <= ?", kept.ID, saved-maxEvents)
	c.exec("UPDATE prompts SET system = ?1 WHERE run = ?2 AND system != ?1", kept.System, kept.ID)
	for _, draft := range artifacts {
		c.point(c.todos[kept.Todo], draft, "detected", kept.actor(outside))
	}
	c.committed = append(c.committed, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.saved, p.artifacts = saved, p.artifacts[len(artifacts):]
	})
	return kept
}

// saveRun writes a run without its prompts, and returns its id.
func (c *change) saveRun(run claim) int64 {
	run.System, run.Message = "", ""
	return c.insert("INSERT OR REPLACE INTO runs VALUES (nullif(?, 0), ?, ?, ?, ?)", run.ID, run.Todo, run.Started.UnixMilli(), run.Status == RunLive, sqlite.JSON(run))
}
