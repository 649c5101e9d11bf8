package board

// ActorKind is what sort of hand an Actor is.
type ActorKind string

// The kinds of actor. A key, a run and a persona in chat are AI.
const (
	ByPerson  ActorKind = "person"
	ByKey     ActorKind = "key"
	ByRun     ActorKind = "run"
	ByPersona ActorKind = "persona"
	BySystem  ActorKind = "system"
)

// Actor is who does an operation, and afterwards the signature on what it wrote. The zero Actor may do nothing.
type Actor struct {
	Kind    ActorKind `json:"kind"`
	ID      string    `json:"id,omitempty"`      // of the key or the persona
	Name    string    `json:"name,omitempty"`    // the same, as people know it
	Run     int64     `json:"run,omitempty"`     // of a run
	Outside bool      `json:"outside,omitempty"` // it writes outside text, or with outside text before it
	Keys    string    `json:"keys,omitempty"`    // of a run: the ids of the keys whose words led to it, with spaces between

	Overheard bool `json:"-"` // what it reads may reach an MCP client, so it is told no more than one
}

// Person may do everything.
func Person() Actor { return Actor{Kind: ByPerson} }

// Key is an MCP client. All that it writes is outside text.
func Key(id, name string) Actor { return Actor{Kind: ByKey, ID: id, Name: name, Outside: true} }

// Persona is a persona who acts in chat; outside says that her context holds outside text.
func Persona(id, name string, outside bool) Actor {
	return Actor{Kind: ByPersona, ID: id, Name: name, Outside: outside}
}

// InRun is a run, which can act only while it is live. The board fills in its persona.
func InRun(run int64, outside bool) Actor { return Actor{Kind: ByRun, Run: run, Outside: outside} }

// System is the board itself.
func System() Actor { return Actor{Kind: BySystem} }

// AI reports whether hands off and the switches bind the actor.
func (a Actor) AI() bool { return a.Kind != ByPerson && a.Kind != BySystem }

// String names the actor to the person.
func (a Actor) String() string {
	switch a.Kind {
	case ByPerson:
		return "you"
	case BySystem:
		return "the board"
	}
	return a.Name
}

// is reports whether both are the same signer.
func (a Actor) is(other Actor) bool {
	return a.Kind == other.Kind && a.ID == other.ID && a.Run == other.Run
}
