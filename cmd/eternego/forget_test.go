package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	model "eternego/organs/organstest"
	"eternego/panel/api"
)

// memoryCLI runs commands in this process, with no daemon and no terminal, against a root that holds Ada.
type memoryCLI struct {
	t    *testing.T
	root string
}

func newMemoryCLI(t *testing.T, script model.Script) memoryCLI {
	t.Setenv("ETERNEGO_URL", "")
	server := model.New(script).Serve()
	t.Cleanup(server.Close)
	c := memoryCLI{t, t.TempDir()}
	c.run(0, "create", "Ada", "--provider", "ollama", "--url", server.URL, "--model", model.Name, "--no-check")
	return c
}

func (c memoryCLI) run(status int, args ...string) (stdout, stderr string) {
	c.t.Helper()
	streams, before, dir := []**os.File{&os.Stdin, &os.Stdout, &os.Stderr}, os.Args, c.t.TempDir()
	defer func() { os.Args = before }()
	for i, name := range []string{"in", "out", "err"} {
		file, err := os.Create(filepath.Join(dir, name))
		if err != nil {
			c.t.Fatal(err)
		}
		defer file.Close()
		defer func(was *os.File) { *streams[i] = was }(*streams[i])
		*streams[i] = file
	}
	os.Args = append([]string{"eternego", "--root", c.root}, args...)
	got := run()
	out, _ := os.ReadFile(filepath.Join(dir, "out"))
	complaint, _ := os.ReadFile(filepath.Join(dir, "err"))
	if got != status {
		c.t.Fatalf("%q ended with %d, want %d:\n%s%s", args, got, status, out, complaint)
	}
	return string(out), string(complaint)
}

// want runs a command, and checks that all that it prints holds each of parts.
func (c memoryCLI) want(status int, command string, parts ...string) {
	c.t.Helper()
	stdout, stderr := c.run(status, strings.Fields(command)...)
	for _, part := range parts {
		if !strings.Contains(stdout+stderr, part) {
			c.t.Errorf("`%s` does not say %q:\n%s%s", command, part, stdout, stderr)
		}
	}
}

func (c memoryCLI) decode(into any, command string) (stderr string) {
	c.t.Helper()
	stdout, stderr := c.run(0, append(strings.Fields(command), "--json")...)
	if err := json.Unmarshal([]byte(stdout), into); err != nil {
		c.t.Fatalf("`%s --json` printed %q: %v", command, stdout, err)
	}
	return stderr
}

func TestForgetShowsFirstAndRemovesWithYes(t *testing.T) {
	c := newMemoryCLI(t, model.InOrder(model.Call("remember", `{"text":"Sees Dr. Quixlón"}`)))
	c.run(0, "-z", "My doctor is Quixlón. I keep bees.")
	c.run(0, "diary", "write")
	c.want(0, "forget quixlon", "My doctor is Quixlón.", "file (person.md): Sees Dr. Quixlón", "Nothing was removed", "--yes", "may still hold it")
	c.want(1, "forget a", "at least three characters")
	c.want(2, "forget", "WORDS")
	var done api.Forgotten
	if c.decode(&done, "forget QUIXLON --yes"); !done.Removed || len(done.Entries) != 1 {
		t.Errorf("forget --yes = %+v, want it removed and one diary entry named", done)
	}
	c.want(0, "forget quixlon", "Nothing that she remembers holds that.")
	c.want(0, "recall bees", "[…] I keep bees.")
	err := filepath.WalkDir(c.root, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(bytes.ToLower(data), []byte("quixl")) {
			t.Errorf("%s holds it", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
