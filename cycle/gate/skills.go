package gate

import (
	"slices"

	"eternego/home"
)

// skills returns the folders of her loaded skills that she may read and run from. One that holds or lies
// in something forbidden is none, but for the places in the root that are meant for instructions.
func (g *Gate) skills() []string {
	if len(g.Skills) == 0 {
		return nil
	}
	forbidden, meant := g.forbidden(), []string{g.Home.Root.Path("skills"), g.Home.Root.Path("plugins"), g.Home.Files.Path("meanings")}
	return slices.DeleteFunc(slices.Clone(g.Skills), func(folder string) bool {
		return real(folder) != folder || holdsAny(folder, forbidden) || under(folder, forbidden) && !under(folder, meant)
	})
}

// skill returns the one of those that holds path, whose links are followed already, or "".
func (g *Gate) skill(path string) string {
	for _, folder := range g.skills() {
		if within(path, folder) {
			return folder
		}
	}
	return ""
}

// Writable returns a quick test of whether a grant to write covers a path whose links are followed already.
func (g *Gate) Writable() func(path string) bool {
	var all []reach
	for _, grant := range g.Grants {
		if grant.Kind == home.GrantWrite {
			all = append(all, g.folders(grant))
		}
	}
	return func(path string) bool {
		return slices.ContainsFunc(all, func(r reach) bool { return r.cover(path) })
	}
}

// Private reports whether path is something that no grant opens.
func (g *Gate) Private(path string) bool { return under(g.resolve(path), g.forbidden()) }
