package plugins

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	stampDepth = 3
	maxStamped = 500 // entries of a plugin's folder that are looked at

	sourceEndings = ".py .js .mjs .cjs .ts .go .rs .rb .php .pl .lua .sh .ps1 .jar .exe"
	foreignCode   = "node_modules __pycache__ venv vendor target"
)

func isSource(name string) bool {
	return slices.Contains(strings.Fields(sourceEndings), filepath.Ext(name))
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// stampFiles returns what changes with the manifest, the widgets, the files that the command names, and source code.
// Other files are left out, so that a program which writes beside itself is not started again for it.
func (p *Plugin) stampFiles() string {
	digest, left := sha256.New(), maxStamped
	add := func(path string) { digest.Write([]byte(path + stampOf(path))) }
	add(p.Folder.Path(ManifestFile))
	add(p.Folder.Path(widgetsFile))
	for i, word := range p.Command {
		if !filepath.IsAbs(word) {
			word = p.Folder.Path(strings.TrimPrefix(word, "${plugin}"))
		}
		if i == 0 || isSource(word) {
			add(word)
		}
	}
	var walk func(folder string, depth int)
	walk = func(folder string, depth int) {
		entries, _ := os.ReadDir(folder) // what cannot be read cannot run either
		for _, entry := range entries {
			switch left--; {
			case left < 0:
				return
			case entry.Name()[0] == '.' || slices.Contains(strings.Fields(foreignCode), entry.Name()):
			case entry.IsDir() && depth < stampDepth:
				walk(filepath.Join(folder, entry.Name()), depth+1)
			case isSource(entry.Name()):
				add(filepath.Join(folder, entry.Name()))
			}
		}
	}
	walk(string(p.Folder), 1)
	return fmt.Sprintf("%x", digest.Sum(nil)[:12])
}
