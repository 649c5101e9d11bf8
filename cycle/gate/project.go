package gate

import (
	"cmp"
	"path/filepath"
	"strings"
)

// start returns the folder in which a relative path starts. Her prompt names her home from her workspace, wherever she works.
func (g *Gate) start(path string) string {
	if strings.HasPrefix(filepath.ToSlash(path)+"/", "../home/") {
		return string(g.Home.Workspace)
	}
	return cmp.Or(g.Folder, string(g.Home.Workspace))
}

// InProject reports whether path, whose links are followed already, lies in the folder of the project
// that she is working on. That is the one place in the root that is opened to more than one persona.
func (g *Gate) InProject(path string) bool {
	return g.Folder != "" && filepath.Dir(g.Folder) == string(g.Home.Root.Projects()) && within(path, g.Folder)
}
