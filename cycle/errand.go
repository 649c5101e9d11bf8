package cycle

import (
	"slices"
	"strings"

	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
)

// Errand is what a thread is given when something other than her person asks for its work. It is
// not in her record, so it ends with the process.
type Errand struct {
	From     string       // who asks, in a few words
	Standing string       // follows her prefix in the system prompt
	Folder   string       // where she works in place of her workspace
	Grants   []home.Grant // for this thread alone
	Run      bool         // it is a run of the board, or was delegated by a run of any kind
}

// standing returns what follows her prefix. The prefix itself is that of all her threads.
func (t *turn) standing() string {
	e := t.Errand
	if e.From == "" {
		return ""
	}
	parts := []string{"", prompt("errand", "from", e.From)}
	if e.Folder != "" {
		parts[1] += " " + prompt("errand-folder", "folder", e.Folder, "workspace", string(t.Home.Workspace))
	}
	if e.Standing != "" {
		parts = append(parts, clipped(e.Standing, t.budget(), ""))
	}
	return strings.Join(parts, "\n\n")
}

// fitAround is fit for a thread that is never folded: however long an errand grows, she still sees what she was asked.
func (t *turn) fitAround(messages []organs.Message, room int) []organs.Message {
	kept := fit(messages, room)
	if !life.Errand(t.thread.Name) || !slices.ContainsFunc(messages[1:], func(m organs.Message) bool { return m.Role == organs.User }) ||
		strings.Contains(kept[0].Text, messages[0].Text) {
		return kept
	}
	opening := messages[0]
	opening.Text = clipped(opening.Text, room*2, "")
	kept = []organs.Message{opening}
	for _, m := range fit(messages, max(leastRoom, room-opening.Tokens())) {
		kept = organs.Append(kept, m)
	}
	return kept
}

// InRun reports whether the call is part of a run, of scheduled work or of the board, however far it was delegated.
func (s *Scope) InRun() bool { return life.Scheduled(s.Thread.Name) || s.turn.Errand.Run }

// Attendance reports whether nobody waits for the call's work, and whether nobody can be asked to approve any of it.
func (s *Scope) Attendance() (background, unattended bool) {
	return s.turn.unattended(), lastWords(s.turn.stream).Unattended
}
