package gate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"eternego/home"
)

// start returns the folder in which a relative path starts. Her prompt names her home from her workspace, wherever she works.
func (g *Gate) start(path string) string {
	if strings.HasPrefix(filepath.ToSlash(path)+"/", "../home/") {
		return string(g.Home.Workspace)
	}
	return cmp.Or(g.Folder, string(g.Workspace()))
}

// InProject reports whether path, whose links are followed already, lies in the folder of the project
// that she is working on. That is the one place in the root that is opened to more than one persona.
func (g *Gate) InProject(path string) bool {
	return g.Folder != "" && within(filepath.Dir(g.Folder), string(g.Home.Root.Projects())) && within(path, g.Folder) && real(g.Folder) == g.Folder
}

// FolderGrants returns what she needs in order to work in Folder, or says why she cannot.
// A link is refused, since one who works in a folder above it could have put it there.
func (g *Gate) FolderGrants() ([]home.Grant, error) {
	if g.Folder == "" || g.InProject(g.Folder) {
		return nil, nil
	}
	if to := real(g.Folder); to != g.Folder {
		return nil, fmt.Errorf("the folder %s has become a link to %s; choose the project's folder again", g.Folder, to)
	}
	folder, err := g.checkFolder(g.Folder)
	return []home.Grant{{Kind: home.GrantWrite, Target: folder}}, err
}
