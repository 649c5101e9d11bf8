// Package sandbox runs her commands confined by the operating system. It never judges a command by its text.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"eternego/home/disk"
)

// Policy is what one command may reach.
type Policy struct {
	Dir     string // where it starts
	Scratch string // holds its own HOME and TMPDIR
	Read    []string
	Write   []string
	Network bool // IP sockets only
	Bare    bool // there is no sandbox, and the person has agreed
	Secrets []Secret
}

// Secret reaches a command as a variable of its environment, and so is in no command line that eternego makes.
type Secret struct {
	Ref   string // what stands for it in the command's text
	Value string
}

// Run runs command and returns its exit status. When it returns, no process
// that the command started is left; ending ctx kills them all at once.
func Run(ctx context.Context, policy Policy, command string, output io.Writer) (int, error) {
	user, temp := filepath.Join(policy.Scratch, "home"), filepath.Join(policy.Scratch, "tmp")
	if err := makeScratch(disk.Folder(policy.Scratch)); err != nil {
		return 0, err
	}
	if !disk.Exists(policy.Dir) {
		return 0, errors.New("there is no folder " + policy.Dir)
	}
	env := append(inherited(policy.Network), "HOME="+user, "USERPROFILE="+user, "TMPDIR="+temp, "TEMP="+temp, "TMP="+temp, "TERM=dumb")
	for i, secret := range policy.Secrets {
		name := fmt.Sprint("SECRET_", i+1) // never a name of her choosing, which could steer the launcher before it is confined
		env, command = append(env, name+"="+secret.Value), strings.ReplaceAll(command, secret.Ref, variable(name))
	}
	cmd := shell(policy, command)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = policy.Dir, output, output, 100*time.Millisecond
	cmd.Env = env
	kill, err := start(cmd, policy)
	if err != nil {
		return 0, err
	}
	defer kill()
	defer context.AfterFunc(ctx, kill)()
	err = cmd.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); exited || errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return cmd.ProcessState.ExitCode(), errors.Join(err, context.Cause(ctx))
}

// makeScratch also gives git a name to commit under, since her person's settings are out of reach.
func makeScratch(scratch disk.Folder) error {
	if !disk.Exists(scratch.Path("home")) {
		if err := scratch.Write("home/.gitconfig", []byte("[user]\n\tname = eternego\n\temail = eternego@localhost\n")); err != nil {
			return err
		}
	}
	return scratch.Sub("tmp").Make()
}

// inherited is the only part of the daemon's environment that a command sees.
func inherited(network bool) (env []string) {
	for _, name := range strings.Fields("HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR") {
		if value := os.Getenv(name); network && value != "" && !strings.Contains(value, "@") { // with an @ it holds a password
			env = append(env, name+"="+value)
		}
	}
	for _, name := range strings.Fields("PATH LANG LC_ALL LC_CTYPE TZ USER JAVA_HOME GOROOT SystemRoot ComSpec PATHEXT") {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	if rustup := rustup(); rustup != "" {
		env = append(env, "RUSTUP_HOME="+rustup)
	}
	return env
}

// rustup returns where the programs behind ~/.cargo/bin lie, if there are any.
func rustup() string {
	user, err := os.UserHomeDir()
	if path := filepath.Join(user, ".rustup"); err == nil && disk.Exists(path) {
		return path
	}
	return ""
}

// Shut reports whether the system itself keeps this user from reading path.
func Shut(path string) bool {
	file, err := os.Open(path)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, os.ErrPermission)
}

// Programs returns the folders that programs need to read: the system's, and the toolchains on PATH.
func Programs() []string {
	user, _ := os.UserHomeDir()
	user, _ = filepath.EvalSymlinks(user)
	personal := func(path string) bool {
		return strings.HasPrefix(user+"/", strings.TrimSuffix(path, "/")+"/") || path == filepath.Join(user, ".local") || path == os.TempDir()
	}
	folders := strings.Fields(systemFolders)
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) || strings.HasPrefix(dir, "/usr/") {
			continue
		}
		folders = append(folders, dir)
		parent := filepath.Dir(filepath.Clean(dir))
		marks := strings.Fields("libexec pkg/tool pyvenv.cfg conda-meta installs lib/node_modules lib/jrt-fs.jar")
		if resolved, _ := filepath.EvalSymlinks(parent); !personal(resolved) &&
			slices.ContainsFunc(marks, func(mark string) bool { return disk.Exists(filepath.Join(parent, mark)) }) {
			folders = append(folders, parent)
		}
	}
	var real []string
	for _, folder := range append(folders, rustup()) {
		if path, err := filepath.EvalSymlinks(folder); err == nil && folder != "" && !personal(path) && !slices.Contains(real, path) {
			real = append(real, path)
		}
	}
	return real
}
