package home

import "time"

// Status is whether she lives her cycle.
type Status string

// The three statuses. Sleep is not one: she passes through it.
const (
	Active    Status = "active"
	Hibernate Status = "hibernate"
	Sick      Status = "sick"
)

// State is state.json: how she is on this machine. It lies outside her home, so
// it is in no diary and changing it never rewrites a file that the person edits.
type State struct {
	Status    Status    `json:"status"`
	Cause     string    `json:"cause,omitempty"`   // of her sickness, with its cure
	Passing   bool      `json:"passing,omitempty"` // the cause may end by itself
	LastNight time.Time `json:"last_night"`
	// Unread is the newest message of a day whose consolidation her Mind answered with nonsense.
	// It is not asked again until there is a newer one.
	Unread int64 `json:"unread,omitempty"`
	// Converted is what the person should know of her conversion. It is shown until she is given a phrase.
	Converted string `json:"converted,omitempty"`
	// NightProblem is what went wrong in her last night, with its cure.
	NightProblem string `json:"night_problem,omitempty"`
}

// State reads her state. Without one she is active and owed a night.
func (h *Home) State() (State, error) {
	state := State{Status: Active}
	err := h.Base.ReadJSON("state.json", &state)
	return state, err
}

// SaveState stores her state.
func (h *Home) SaveState(state State) error { return h.Base.WriteJSON("state.json", state) }
