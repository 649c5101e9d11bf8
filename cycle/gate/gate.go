// Package gate decides what she may do. Her tools reach files, hosts and the
// shell only through it, so nothing rests on what a model was told.
package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/home"
	"eternego/home/disk"
)

// The powers that a grant of kind tool can name.
const (
	ShellNetwork     = "shell-network"     // commands may use the network
	ShellUnsandboxed = "shell-unsandboxed" // commands may run where there is no sandbox
	Remember         = "remember"          // she may remember while outside text is before her
	Schedule         = "schedule"          // and add, change or remove scheduled work
	Screen           = "screen"            // she may see the screen, and use the mouse and keyboard
)

// Board is the power to steer the board while outside text is before her, or in work that nobody watches.
const Board = "board"

// Powers lists what a grant of kind tool can name.
func Powers() []string {
	return []string{ShellNetwork, ShellUnsandboxed, Remember, Schedule, Screen, Board}
}

// ErrNever is a refusal that no grant lifts.
var ErrNever = errors.New("never allowed")

// Question is the error of a call that needs the person's approval. The call has done nothing yet.
type Question struct {
	Text  string // for the person: what she wants to do
	Needs []home.Grant
}

func (q *Question) Error() string { return "needs approval: " + q.Text }

// Gate judges one call.
type Gate struct {
	Home    *home.Home
	Grants  []home.Grant
	Marked  bool                  // her context holds outside text
	Room    disk.Folder           // if not "", the work is a guest's, and has this in place of all her own folders
	Given   func(url string) bool // the URL stands word for word in something that she was given
	Net     Net
	Skills  []string          // the folders of the skills that she has loaded
	Folder  string            // where she works in this thread, if not in her workspace
	Writing func(path string) // optional; told of each file that is opened for writing

	Reached  bool // a host has been connected to, so what comes of the call may hold its words
	rewrites bool // a file that may hold outside text has been opened for writing
}

// Ask returns a *Question for those of needs that she has not been granted, or nil.
func (g *Gate) Ask(text string, needs ...home.Grant) error {
	if needs = slices.DeleteFunc(needs, g.granted); len(needs) > 0 {
		return &Question{text, needs}
	}
	return nil
}

func (g *Gate) granted(need home.Grant) bool {
	return slices.ContainsFunc(g.Grants, func(grant home.Grant) bool {
		switch need.Kind {
		case home.GrantRead, home.GrantWrite:
			return (grant.Kind == need.Kind || grant.Kind == home.GrantWrite) && g.folders(grant).cover(need.Target)
		case home.GrantHost, home.GrantPrivate:
			return (grant.Kind == need.Kind || grant.Kind == home.GrantPrivate) && strings.EqualFold(grant.Target, need.Target)
		case home.GrantDelegate:
			return grant.Kind == need.Kind && (grant.Target == home.Anyone || strings.EqualFold(grant.Target, need.Target))
		default:
			return grant == need
		}
	})
}

// Check returns a grant in the form in which it is stored, or says why it cannot be one.
func (g *Gate) Check(grant home.Grant) (home.Grant, error) {
	grant.Kind, grant.Target = strings.ToLower(grant.Kind), strings.TrimSpace(grant.Target)
	var err error
	switch grant.Kind {
	case home.GrantRead, home.GrantWrite:
		grant.Target, err = g.checkReach(grant.Target)
	case home.GrantHost, home.GrantPrivate:
		grant.Target, err = checkHost(grant.Target)
	case home.GrantSecret:
		grant.Target, err = checkSecret(grant.Target)
	case home.GrantDelegate:
		if grant.Target == "" {
			err = errors.New("name the persona that she may delegate to, or * for all")
		}
	case home.GrantTool:
		if !slices.Contains(Powers(), grant.Target) && !g.ofPlugin(grant.Target) {
			err = fmt.Errorf("there is no power called %q; choose from %s, or name a plugin's tool", grant.Target, strings.Join(Powers(), ", "))
		}
	default:
		err = fmt.Errorf("there is no grant of kind %q; choose from %s", grant.Kind, strings.Join(home.GrantKinds(), ", "))
	}
	return grant, err
}
