package board

import "time"

// Switches are the settings above every project. Both switches start on.
type Switches struct {
	Installation bool `json:"installation"`
	Account      bool `json:"account"`
	MaxRuns      int  `json:"max_runs"` // runs at once on the whole board
}

// SwitchesEdit changes the Switches that it names.
type SwitchesEdit struct {
	Installation *bool `json:"installation,omitempty"`
	Account      *bool `json:"account,omitempty"`
	MaxRuns      *int  `json:"max_runs,omitempty"`
}

// Project is a set of lanes and the todos in them.
type Project struct {
	ID          int64     `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	Context     string    `json:"context,omitempty"` // standing text for its runs
	Folder      string    `json:"folder"`            // which its personas may use
	Labels      []string  `json:"labels,omitempty"`
	AI          bool      `json:"ai"`
	AutoRun     bool      `json:"auto_run"`
	Archived    bool      `json:"archived,omitempty"`
	NewTodoLane int64     `json:"new_todo_lane,omitempty"` // 0 is the first open lane
	Lanes       []Lane    `json:"lanes"`                   // in order
	Teams       []Team    `json:"teams,omitempty"`
	Created     time.Time `json:"created"`
	Writers     Writers   `json:"writers,omitempty"` // of name, description and context
	Outside     bool      `json:"outside,omitempty"` // one of those is outside text
	Counts      Counts    `json:"counts,omitzero"`
}

// Writers says who last wrote each text, by the text's JSON name.
type Writers map[string]Actor

// Counts is how many unarchived todos are in each state.
type Counts struct {
	Total      int `json:"total"`
	Queued     int `json:"queued"`
	Running    int `json:"running"`
	Waiting    int `json:"waiting"`
	Blocked    int `json:"blocked"`
	Parked     int `json:"parked"`
	HandedBack int `json:"handed_back"`
	Done       int `json:"done"`
}

// ProjectDraft is a new project. If the person makes it with personas in its lanes, AI and auto-run start on.
type ProjectDraft struct {
	Name        string            `json:"name"`
	Description string            `json:"description,omitempty"`
	Context     string            `json:"context,omitempty"`
	Folder      string            `json:"folder,omitempty"` // the person's alone; by default a new one under the root's projects
	Labels      []string          `json:"labels,omitempty"`
	Template    string            `json:"template,omitempty"` // plain by default
	Persona     string            `json:"persona,omitempty"`  // for every worked lane
	Personas    map[string]string `json:"personas,omitempty"` // by lane name, before Persona
}

// Staffing says who works the lanes of a template, each by id or name.
type Staffing struct {
	Persona  string            `json:"persona,omitempty"`  // for every worked lane
	Personas map[string]string `json:"personas,omitempty"` // by lane name, before Persona
}

// ProjectEdit changes what it names. AI may change only the name, description and context.
type ProjectEdit struct {
	Name        *string   `json:"name,omitempty"`
	Description *string   `json:"description,omitempty"`
	Context     *string   `json:"context,omitempty"`
	Folder      *string   `json:"folder,omitempty"` // "" is one under the root's projects
	Labels      *[]string `json:"labels,omitempty"`
	AI          *bool     `json:"ai,omitempty"`
	AutoRun     *bool     `json:"auto_run,omitempty"`
	Archived    *bool     `json:"archived,omitempty"`
	NewTodoLane *int64    `json:"new_todo_lane,omitempty"`
}

// Lane is a column of a project. A persona works it, or a team, or nobody.
type Lane struct {
	ID               int64  `json:"id"`
	Name             string `json:"name"`
	Done             bool   `json:"done,omitempty"`
	Persona          string `json:"persona,omitempty"` // her id
	PersonaName      string `json:"persona_name,omitempty"`
	Team             string `json:"team,omitempty"`       // each todo goes to its least busy capable member
	Capability       string `json:"capability,omitempty"` // what makes a member capable; "" is any
	Success          int64  `json:"success,omitempty"`    // a lane's id; 0 is no route
	Failure          int64  `json:"failure,omitempty"`
	ArchiveOnSuccess bool   `json:"archive_on_success,omitempty"`
	WIPLimit         int    `json:"wip_limit"`
	MaxAttempts      int    `json:"max_attempts"`
	Counts           Counts `json:"counts,omitzero"`
}

// LaneEdit changes what it names; "" and 0 clear. A persona takes the place of a team,
// and a success route that of archiving on success, and the other way round.
type LaneEdit struct {
	Name             *string `json:"name,omitempty"`
	Position         *int    `json:"position,omitempty"` // from 0
	Done             *bool   `json:"done,omitempty"`
	Persona          *string `json:"persona,omitempty"` // an id or a name
	Team             *string `json:"team,omitempty"`
	Capability       *string `json:"capability,omitempty"`
	Success          *int64  `json:"success,omitempty"`
	Failure          *int64  `json:"failure,omitempty"`
	ArchiveOnSuccess *bool   `json:"archive_on_success,omitempty"`
	WIPLimit         *int    `json:"wip_limit,omitempty"`
	MaxAttempts      *int    `json:"max_attempts,omitempty"`
}

// Team is a named set of personas on a project.
type Team struct {
	Name    string   `json:"name"`
	Members []string `json:"members"` // ids; names are taken too
}

// Label is a coloured tag. Todos and projects hold labels by name, and a new name makes a new label.
type Label struct {
	Name   string `json:"name"`
	Colour string `json:"colour,omitempty"` // one of Colours
}

// Colours lists what a label can be.
func Colours() []string {
	return []string{"blue", "green", "orange", "purple", "red", "teal", "yellow", "pink", "grey"}
}

// Layout is a board template: a set of lanes to start a project with.
type Layout struct {
	Name        string       `json:"name"`
	Description string       `json:"description,omitempty"`
	BuiltIn     bool         `json:"built_in,omitempty"`
	Lanes       []LayoutLane `json:"lanes"`
	NewTodoLane *int         `json:"new_todo_lane,omitempty"` // an index into Lanes
	Teams       []Team       `json:"teams,omitempty"`
}

// LayoutLane is a lane of a board template. Its routes are indexes into the template's lanes.
type LayoutLane struct {
	Name             string `json:"name"`
	Done             bool   `json:"done,omitempty"`
	Worked           bool   `json:"worked,omitempty"` // it is meant to have a persona
	Persona          string `json:"persona,omitempty"`
	Team             string `json:"team,omitempty"`
	Capability       string `json:"capability,omitempty"`
	Success          *int   `json:"success,omitempty"`
	Failure          *int   `json:"failure,omitempty"`
	ArchiveOnSuccess bool   `json:"archive_on_success,omitempty"`
	WIPLimit         int    `json:"wip_limit,omitempty"`    // 1 by default
	MaxAttempts      *int   `json:"max_attempts,omitempty"` // 3 by default
}

// Snapshot is one night's copy of the board.
type Snapshot struct {
	Name string    `json:"name"`
	Time time.Time `json:"time"`
	Size int64     `json:"size"`
}

// Arrivals is what an import brought.
type Arrivals struct {
	Projects []string `json:"projects"`
	Todos    int      `json:"todos"`
	Notices  []string `json:"notices,omitempty"` // what is not as it was, a sentence each
}
