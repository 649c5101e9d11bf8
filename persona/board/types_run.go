package board

import (
	"context"
	"time"
)

// Crew is the personas, as the board needs them.
type Crew interface {
	// Member finds a persona by id or name. It is called often and under the board's lock,
	// so it is quick and does not call the board. When its answer changes, call Board.Wake.
	Member(idOrName string) (Member, bool)
	// Work does one run and returns when she has settled, or soon after ctx ends.
	// An error fails the run, unless it is a *Later.
	Work(ctx context.Context, job Job, progress *Progress) (Result, error)
	// Tell lets the person know of a hand-back. It is called until it returns nil,
	// and after a crash perhaps again, so it drops a Key that it has seen.
	Tell(ctx context.Context, back HandBack) error
}

// Member is a persona.
type Member struct {
	ID           string
	Name         string
	Model        string
	Capabilities []string
	Unable       string    // why she cannot work, as a sentence with the cure; "" if she can
	Until        time.Time // when that passes by itself, if it does
}

// Job is what a run is given.
type Job struct {
	Run, Todo, Project int64
	Key                string // never the same for two runs, even if the board goes back to a snapshot
	Persona            string // her id
	Title, ProjectName string
	Folder             string // the project's; it exists
	About              string // the project's name, description, context and folder: before her instructions
	Format             string // the reply format: after them
	Message            string // the todo
	Outside            bool   // About or Message holds outside text
	Review             bool   // it is to judge the work of the lane before

	Keys []string // the ids of the keys that wrote any of them, or whose words led to a run that did
}

// Result is how a run ended.
type Result struct {
	Reply   string // her last words
	Answer  string // and those that followed, if she was asked the Question of her Job
	Review  bool   // as that Job has it
	Outside bool   // her context held outside text
}

// Later is the error of a run that was cut short through no fault of the todo, as by her budget.
// The run counts as stopped, and she gets no other before Until (a minute at least) or Board.Resume.
type Later struct {
	Reason  string // a sentence with the cure
	Until   time.Time
	Unbegun bool // her Mind gave no word, so nothing was spent
}

func (l *Later) Error() string { return l.Reason }

// HandBack is a todo that cannot move on without the person.
type HandBack struct {
	Key         string `json:"key"`     // the same each time that this one is told
	Persona     string `json:"persona"` // the id of her whose run was the last
	Todo        int64  `json:"todo"`
	Title       string `json:"title"`
	Project     int64  `json:"project"`
	ProjectName string `json:"project_name"`
	Reason      string `json:"reason"`
	Outside     bool   `json:"outside,omitempty"` // the title or the reason is outside text
}

// RunStatus is how far a run is.
type RunStatus string

// The statuses. A FAIL is ok.
const (
	RunLive    RunStatus = "running"
	RunOK      RunStatus = "ok"
	RunError   RunStatus = "error"
	RunStopped RunStatus = "stopped"
)

// Run is one go by a persona at a todo.
type Run struct {
	ID          int64     `json:"id"`
	Todo        int64     `json:"todo"`
	Project     int64     `json:"project"`
	Lane        string    `json:"lane"`
	LaneID      int64     `json:"lane_id"`
	Persona     string    `json:"persona"`
	PersonaName string    `json:"persona_name"`
	Model       string    `json:"model,omitempty"`
	Thread      string    `json:"thread,omitempty"` // hers, in which it ran
	Status      RunStatus `json:"status"`
	Outcome     string    `json:"outcome,omitempty" enum:"verdict,report,refine,split"`
	Verdict     string    `json:"verdict,omitempty" enum:"PASS,FAIL"`
	Reply       string    `json:"reply,omitempty"`
	Error       string    `json:"error,omitempty"`    // why it failed or was stopped
	Approval    string    `json:"approval,omitempty"` // the question on which it waits
	Pieces      []int64   `json:"pieces,omitempty"`
	TokensIn    int64     `json:"tokens_in"`
	TokensOut   int64     `json:"tokens_out"`
	ToolCalls   int       `json:"tool_calls"`
	Outside     bool      `json:"outside,omitempty"`
	Started     time.Time `json:"started"`
	Ended       time.Time `json:"ended,omitzero"`
	System      string    `json:"system,omitempty"` // the prompts: only from Board.Run, and only to the person
	Message     string    `json:"message,omitempty"`
}

// The kinds of RunEvent. Text that follows text, and thinking that follows thinking, join one event.
const (
	EventText     = "text"
	EventThinking = "thinking"
	EventTool     = "tool" // a call, with its arguments as Text
	EventResult   = "result"
	EventApproval = "approval"
	EventError    = "error"
)

// RunEvent is a line of a run's log.
type RunEvent struct {
	N      int       `json:"n"` // from 1
	Kind   string    `json:"kind"`
	Tool   string    `json:"tool,omitempty"`
	Text   string    `json:"text,omitempty"`
	Failed bool      `json:"failed,omitempty"`
	Time   time.Time `json:"time"`
}

// Spending is the runs of one persona in one project.
type Spending struct {
	Project     int64  `json:"project"`
	ProjectName string `json:"project_name"`
	Persona     string `json:"persona"`
	PersonaName string `json:"persona_name"`
	Runs        int    `json:"runs"`
	TokensIn    int64  `json:"tokens_in"`
	TokensOut   int64  `json:"tokens_out"`
}

// Hand is a persona who works lanes.
type Hand struct {
	ID           string   `json:"id"`
	Name         string   `json:"name"`
	Capabilities []string `json:"capabilities,omitempty"`
	Unable       string   `json:"unable,omitempty"` // why she cannot work now
	Lanes        []int64  `json:"lanes"`
	Running      int      `json:"running"`
}
