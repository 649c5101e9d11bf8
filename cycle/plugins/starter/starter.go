// Package starter is the plugins that `eternego plugin new` writes.
package starter

import (
	"embed"
	"io/fs"
	"strings"
)

// The kinds. The example is in Python, and uses every part of a plugin.
const (
	Python     = "python"
	JavaScript = "javascript"
	Example    = "example"
)

//go:embed python javascript example
var files embed.FS

// Files returns a plugin of that kind and id, by path. program is the name of its interpreter on this machine.
func Files(kind, id, program string) (map[string]string, error) {
	made := map[string]string{}
	fill := strings.NewReplacer("{{id}}", id, "{{command}}", strings.ReplaceAll(id, "-", "_"), "{{program}}", program, "\r\n", "\n")
	folders := []string{kind}
	if kind == Example { // for what the two have in common
		folders = []string{Python, Example}
	}
	for _, folder := range folders {
		err := fs.WalkDir(files, folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := files.ReadFile(path)
			made[strings.TrimPrefix(path, folder+"/")] = fill.Replace(string(data))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return made, nil
}
