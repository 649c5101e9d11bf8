package board

import "time"

// State is what the personas make of a todo.
type State string

// The states of an open todo, and the two words for one that is not open.
const (
	Queued     State = "queued"
	Running    State = "running"
	Waiting    State = "waiting"
	Blocked    State = "blocked"
	Parked     State = "parked"
	HandedBack State = "handed back"
	Done       State = "done"
	Archived   State = "archived"
)

// Card is a todo without its long texts.
type Card struct {
	ID        int64     `json:"id"`
	Title     string    `json:"title"`
	Project   int64     `json:"project"`
	Lane      string    `json:"lane"` // its name
	LaneID    int64     `json:"lane_id"`
	State     State     `json:"state"`
	Reason    string    `json:"reason,omitempty"` // why it is in that state, in a sentence
	Done      bool      `json:"done"`
	Archived  bool      `json:"archived,omitempty"`
	Due       string    `json:"due,omitempty"` // 2006-01-02
	Labels    []string  `json:"labels,omitempty"`
	Parent    int64     `json:"parent,omitempty"`
	DependsOn []int64   `json:"depends_on,omitempty"`
	Umbrella  bool      `json:"umbrella,omitempty"`
	HandsOff  bool      `json:"hands_off,omitempty"` // set on this todo; Reason tells of one above it
	Requested bool      `json:"requested,omitempty"`
	Attempts  int       `json:"attempts,omitempty"`
	Run       int64     `json:"run,omitempty"`      // the live one
	Worker    string    `json:"worker,omitempty"`   // the name of that run's persona
	Approval  string    `json:"approval,omitempty"` // the question on which that run waits
	Outside   bool      `json:"outside,omitempty"`  // its texts or its reason hold outside text
	LastRun   time.Time `json:"last_run,omitzero"`
}

// Todo is one piece of work, in full.
type Todo struct {
	Card
	ProjectName string    `json:"project_name"`
	Description string    `json:"description"`
	Acceptance  string    `json:"acceptance"`
	Writers     Writers   `json:"writers,omitempty"` // of title, description and acceptance
	Created     time.Time `json:"created"`
	Pieces      []Card    `json:"pieces,omitempty"`
	WaitsOn     []Card    `json:"waits_on,omitempty"`
	Blocks      []Card    `json:"blocks,omitempty"` // those that wait on it
}

// TodoDraft is a new todo.
type TodoDraft struct {
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Acceptance  string   `json:"acceptance,omitempty"`
	Lane        int64    `json:"lane,omitempty"` // the new-todo lane by default
	Due         string   `json:"due,omitempty"`
	Labels      []string `json:"labels,omitempty"`
	Parent      int64    `json:"parent,omitempty"`
	DependsOn   []int64  `json:"depends_on,omitempty"`
	HandsOff    bool     `json:"hands_off,omitempty"` // the person's alone
}

// TodoEdit changes what it names; "" and 0 clear.
type TodoEdit struct {
	Title       *string   `json:"title,omitempty"`
	Description *string   `json:"description,omitempty"`
	Acceptance  *string   `json:"acceptance,omitempty"`
	Due         *string   `json:"due,omitempty"`
	Labels      *[]string `json:"labels,omitempty"`
	Parent      *int64    `json:"parent,omitempty"`
}

// TodoMove is where a todo goes. With neither Before nor Position it goes last.
type TodoMove struct {
	Lane     int64  `json:"lane,omitempty"`     // its own by default
	Before   int64  `json:"before,omitempty"`   // a todo of that lane
	Position *int   `json:"position,omitempty"` // among that lane's todos, from 0
	Reason   string `json:"reason,omitempty"`
}

// Filter picks todos. Each field that is set narrows it.
type Filter struct {
	Project  int64  `json:"project,omitempty"` // 0 is every project that is not archived
	Lane     int64  `json:"lane,omitempty"`
	Parent   int64  `json:"parent,omitempty"`
	State    State  `json:"state,omitempty"`
	Label    string `json:"label,omitempty"`
	Search   string `json:"search,omitempty"`   // words that are all in its title, description or acceptance; or #id
	DueBy    string `json:"due_by,omitempty"`   // open, and due on this day or sooner
	Open     bool   `json:"open,omitempty"`     // not done
	Archived bool   `json:"archived,omitempty"` // the archived ones, in place of the others
	Offset   int    `json:"offset,omitempty"`
	Limit    int    `json:"limit,omitempty"` // 0 is all
}

// Cards is a page of todos.
type Cards struct {
	Todos []Card `json:"todos"`
	Total int    `json:"total"` // how many match, on all pages
}

// Columns is a project as a page shows it.
type Columns struct {
	Project Project `json:"project"`
	Lanes   []Cards `json:"lanes"` // one for each of Project.Lanes
}

// RemarkKind is what stands on a todo's thread.
type RemarkKind string

// The kinds of remark. Only a finishing run makes a report or a verdict.
const (
	Note    RemarkKind = "note"
	Report  RemarkKind = "report"
	Verdict RemarkKind = "verdict"
)

// Remark is a note, a report or a verdict.
type Remark struct {
	ID     int64      `json:"id"`
	Todo   int64      `json:"todo"`
	Kind   RemarkKind `json:"kind"`
	Text   string     `json:"text"`
	Pass   bool       `json:"pass,omitempty"`   // of a verdict
	Pieces []int64    `json:"pieces,omitempty"` // of the report of a split
	By     Actor      `json:"by"`
	Time   time.Time  `json:"time"`
	Edited bool       `json:"edited,omitempty"`
}

// HistoryEvent is all that one transaction did to one todo.
type HistoryEvent struct {
	ID     int64     `json:"id"`
	Todo   int64     `json:"todo"`
	Kind   string    `json:"kind" enum:"create,move,complete,reopen,edit,retry,run,archive,restore"`
	From   string    `json:"from,omitempty"` // the lanes' names at the time
	To     string    `json:"to,omitempty"`
	Fields []string  `json:"fields,omitempty"`
	By     Actor     `json:"by"`
	Reason string    `json:"reason,omitempty"`
	Time   time.Time `json:"time"`
}

// Artifact points to a file or link that was made.
type Artifact struct {
	ID        int64     `json:"id"`
	Project   int64     `json:"project"`
	Todo      int64     `json:"todo,omitempty"` // 0 once the todo is deleted for good
	TodoTitle string    `json:"todo_title"`
	Run       int64     `json:"run,omitempty"`
	Location  string    `json:"location"`
	Title     string    `json:"title,omitempty"`
	MediaType string    `json:"media_type,omitempty"`
	Size      int64     `json:"size,omitempty"`
	Action    string    `json:"action" enum:"created,updated,moved,deleted"`
	Source    string    `json:"source" enum:"detected,declared,client"` // a client's is unverified
	By        Actor     `json:"by"`
	Time      time.Time `json:"time"`
}

// ArtifactDraft is a new artifact.
type ArtifactDraft struct {
	Location  string `json:"location"`
	Title     string `json:"title,omitempty"`
	MediaType string `json:"media_type,omitempty"`
	Size      int64  `json:"size,omitempty"`
	Action    string `json:"action,omitempty"` // created by default; or updated, moved, deleted
}

// Delta is what changed after a cursor. A todo's edges come with it. Apply Gone first.
type Delta struct {
	Projects []Project   `json:"projects"`
	Todos    []Card      `json:"todos"`
	Gone     []Tombstone `json:"gone"`
	Cursor   int64       `json:"cursor"` // to ask with next
	More     bool        `json:"more"`
}

// Tombstone is a todo, or a project with all its todos, that the reader can no longer see.
type Tombstone struct {
	Kind string `json:"kind" enum:"project,todo"`
	ID   int64  `json:"id"`
}

// Stir tells a live page what to read again. The zero Stir is about the whole board.
type Stir struct {
	Project int64   `json:"project,omitempty"`
	Todos   []int64 `json:"todos,omitempty"`
	Run     int64   `json:"run,omitempty"` // set when nothing but this run's events changed
}
