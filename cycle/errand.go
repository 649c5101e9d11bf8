package cycle

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
	"eternego/organs"
)

// Errand is what a thread is given when something other than her person asks for its work. It is
// not in her record, so it ends with the process.
type Errand struct {
	From     string       // who asks, in a few words
	Standing string       // follows her prefix in the system prompt
	Format   string       // of her reply; follows Standing, and is never cut
	Folder   string       // where she works in place of her workspace
	Grants   []home.Grant // for this thread alone
	Guest    string       // if not "", why her grants and what she knows of her person are closed to it, as a sentence for her person
	Room     disk.Folder  // a guest's work has it in place of her workspace and her commands' HOME
	Root     string       // the kind of the errand that it began with, however far it was delegated
	Run      bool         // it is a run of the board, or was delegated by a run of any kind

	Lineage  any                         // its maker's, who reads it back from a Scope
	Prompted func(thread, system string) // optional; given the system prompt of a turn's first call
	Witness  Witness                     // optional
}

// Witness is called before each call of a tool, and what it returns after it. Calls may run side by side.
type Witness func(tool *Tool, args json.RawMessage, g *gate.Gate) (after func(ran bool))

// call runs a tool, before her errand's Witness if it has one.
func (t *turn) call(ctx context.Context, tool *Tool, scope *Scope, args json.RawMessage) (text string, err error) {
	if t.Errand.Witness != nil {
		after := t.Errand.Witness(tool, args, scope.Gate)
		defer func() { after(err == nil) }()
	}
	return tool.run(ctx, scope, args)
}

// standing returns what follows her prefix. The prefix itself is that of all her threads.
func (t *turn) standing() string {
	e := t.Errand
	if e.From == "" {
		return ""
	}
	parts := []string{"", prompt("errand", "from", e.From)}
	if e.Folder != "" {
		parts[1] += " " + prompt("errand-folder", "folder", e.Folder, "workspace", string(t.workspace()))
	}
	if e.Standing != "" {
		parts = append(parts, clipped(e.Standing, t.budget(), ""))
	}
	if e.Format != "" {
		parts = append(parts, e.Format)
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

func (t *turn) workspace() disk.Folder {
	return (&gate.Gate{Home: t.Home, Room: t.Errand.Room}).Workspace()
}

// save writes a file into her workspace, and returns the path by which her tools find it in this thread.
func (t *turn) save(name string, data []byte) (string, error) {
	workspace := t.workspace()
	err := workspace.Write(name, data)
	if t.Errand.Folder != "" { // a relative path would start there
		name = workspace.Path(name)
	}
	return name, err
}

// Save writes a file into her workspace, and returns the path by which her tools find it.
func (s *Scope) Save(name string, data []byte) (string, error) { return s.turn.save(name, data) }

// Errand returns the errand that the call is part of, or a zero one.
func (s *Scope) Errand() *Errand { return &s.turn.Errand }

// Fit clips one part of a result, as a whole one would be: all of it goes to a file that she can read.
func (s *Scope) Fit(text string, chars int, outside bool) string {
	return s.turn.fitted(text, chars, outside)
}

// InRun reports whether the call is part of a run, of scheduled work or of the board, however far it was delegated.
func (s *Scope) InRun() bool { return life.Scheduled(s.Thread.Name) || s.turn.Errand.Run }

// Attendance reports whether nobody waits for the call's work, and whether nobody can be asked to approve any of it.
func (s *Scope) Attendance() (background, unattended bool) {
	return s.turn.unattended(), lastWords(s.turn.stream).Unattended
}
