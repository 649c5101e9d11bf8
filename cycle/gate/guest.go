package gate

import (
	"cmp"
	"fmt"

	"eternego/home/disk"
)

// Guest reports whether the work is for one who may not ask her, and so may learn nothing of her person.
func (g *Gate) Guest() bool { return g.Room != "" }

// Closed is the refusal of something of hers in a guest's work.
func Closed(what string) error {
	return fmt.Errorf("%w: %s is closed in this work, since another assistant asked for it; go on without", ErrNever, what)
}

// Workspace returns the one that this work has.
func (g *Gate) Workspace() disk.Folder {
	if g.Guest() {
		return g.Room.Sub("workspace")
	}
	return g.Home.Workspace
}

// scratch returns the folder that holds the HOME and TMPDIR of this work's commands.
func (g *Gate) scratch() string { return cmp.Or(g.Room, g.Home.Cache).Path("shell") }
