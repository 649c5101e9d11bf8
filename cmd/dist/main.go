// Command dist builds the archives and packages of a release into bin/dist. `make dist` runs it, with Go's flags for a release.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// target is a system and an architecture, as Go names them.
type target struct{ system, arch string }

func parseTargets(names []string) (all []target, err error) {
	if len(names) == 0 {
		return nil, errors.New("there is no target; name one, such as TARGETS=linux/amd64")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		system, arch, _ := strings.Cut(name, "/")
		if !slices.Contains([]string{"linux", "darwin", "windows"}, system) || arch != "amd64" && arch != "arm64" {
			return nil, fmt.Errorf("%q is no target; join linux, darwin or windows to amd64 or arm64, as in linux/amd64", name)
		}
		all = append(all, target{system, arch})
	}
	return all, nil
}

func run(names []string) error {
	targets, err := parseTargets(names)
	if err != nil {
		return err
	}
	r := release{source: ".", out: filepath.Join("bin", "dist")}
	if r.version, r.time, err = describe(r.source); err != nil {
		return fmt.Errorf("the version comes from git (%w); build in a clone", err)
	}
	work, err := os.MkdirTemp("", "eternego-dist-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }() // it is the system's to clear otherwise
	// Go leaves a program that is up to date alone, so this machine's is built once though it is asked for twice.
	build := func(t target) (string, error) {
		program := filepath.Join(work, t.system+"-"+t.arch+"-"+t.program())
		_, err := output(r.source, []string{"GOOS=" + t.system, "GOARCH=" + t.arch},
			"go", "build", "-ldflags", "-s -w -X main.release=v"+r.version, "-o", program, "./cmd/eternego")
		return program, err
	}
	r.desktop = func(t target) ([]byte, error) { return r.buildDesktop(t, work) }
	native, err := build(target{runtime.GOOS, runtime.GOARCH})
	if err == nil {
		r.beside, err = companions(r.source, native)
	}
	if err != nil {
		return err
	}
	return r.write(targets, build)
}

// describe returns the version and time of the commit in source. Between tags, the
// version holds that time and not a count of commits, which a shallow clone would get wrong.
func describe(source string) (version string, at time.Time, err error) {
	git := func(args ...string) string {
		out, failed := output(source, nil, "git", args...)
		if err == nil {
			err = failed
		}
		return strings.TrimSpace(string(out))
	}
	commit, stamp, changes := git("rev-parse", "HEAD"), git("log", "-1", "--no-show-signature", "--format=%ct"), git("status", "--porcelain")
	nearest := git("describe", "--tags", "--match", "v[0-9]*.[0-9]*.[0-9]*", "--abbrev=0", "--always")
	tagged := git("rev-parse", nearest+"^{commit}") == commit
	if err != nil {
		return "", at, err
	}
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	at = time.Unix(seconds, 0).UTC()
	version, isTag := strings.CutPrefix(nearest, "v")
	if !isTag {
		version = "0.0.0"
	}
	if !isTag || !tagged || changes != "" {
		version += "+" + at.Format("20060102150405") + ".g" + commit[:12]
	}
	if changes != "" {
		version += ".dirty"
	}
	return version, at, err
}

// companions returns what goes beside every program: the manual, and the completions that the native one prints.
func companions(source, native string) (all []file, err error) {
	manual, err := output(source, nil, "git", "ls-files", "-z", "README.md", "docs")
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(manual), "\x00"), "\x00") {
		data, err := os.ReadFile(filepath.Join(source, name))
		if err != nil {
			return nil, err
		}
		all = append(all, file{name, 0o644, data})
	}
	for _, each := range [][2]string{{"bash", "bash"}, {"fish", "fish"}, {"powershell", "ps1"}, {"zsh", "zsh"}} {
		data, err := output(source, nil, native, "completion", each[0])
		if err != nil {
			return nil, err
		}
		all = append(all, file{"completions/eternego." + each[1], 0o644, data})
	}
	return all, nil
}

// output runs a program in a folder, with env added to the environment.
func output(folder string, env []string, program string, args ...string) ([]byte, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = folder
	var said bytes.Buffer
	cmd.Env, cmd.Stderr = append(cmd.Environ(), env...), &said
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w: %s%s", program, args[0], err, bytes.TrimSpace(said.Bytes()), out)
	}
	return out, nil
}
