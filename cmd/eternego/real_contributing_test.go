//go:build real && linux

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	model "eternego/organs/organstest"
	"eternego/persona/personatest"
)

// It does what each block of the guide says, in a clone that has this folder's changes too.
func TestRealContributingGuide(t *testing.T) {
	guide, err := os.ReadFile("../../docs/contributing.md")
	personatest.Must(t, err)
	mind := model.New(obliging).Serve()
	defer mind.Close()
	clone := terminal{t: t, folder: t.TempDir(), start: []string{"env", "CREATE=--provider openai-compatible --model scripted --url " + mind.URL}}
	terminal{t: t, folder: "../.."}.run("git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C " + clone.folder)
	clone.run("git init -q; git config user.name Test; git config user.email test@example.com; git add -A; git commit -qm start")

	var said string
	for _, block := range regexp.MustCompile("(?s)(?:`([^`]+)`:\n\n)?```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(guide), -1) {
		switch file, text := filepath.Join(clone.folder, block[1]), block[3]; block[2] {
		case "go":
			personatest.Must(t, os.WriteFile(file, []byte(text), 0o600))
		case "diff":
			source, err := os.ReadFile(file)
			personatest.Must(t, err)
			after, added, _ := strings.Cut(text[1:], "+")
			personatest.Must(t, os.WriteFile(file, []byte(strings.Replace(string(source), after, after+added, 1)), 0o600))
		case "sh":
			said += clone.run(`{ ` + text + `} 2>&1 <<< 'call say_hi {"name":"Grace"}'`)
		}
	}
	for _, want := range []string{"ok  \teternego/cycle/tools", "say_hi Grace", "Result: Hi, Grace!"} {
		if !strings.Contains(said, want) || strings.Contains(said, "no tests to run") {
			t.Errorf("following the guide printed no %q:\n%s", want, said)
		}
	}
	clone.run("test ! -e .dev/daemon.json; git add -A; git commit -qm 'Say hi'; git show --stat --format=", "3 files changed")
	clone.run("echo 'func  odd() {}' >> cycle/tools/hi.go; if git commit -qam odd 2>&1; then exit 1; fi", "cycle/tools/hi.go")
	for _, path := range regexp.MustCompile("`((?:organs|persona|cycle)/[\\w/.]+)`").FindAllStringSubmatch(string(guide), -1) {
		clone.run("test -e " + path[1])
	}
}
