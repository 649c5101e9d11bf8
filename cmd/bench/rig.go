package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"eternego/cycle"
	"eternego/home"
	"eternego/organs"
	"eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/panel/client"
)

// rig is a daemon on a fresh root, and the model that its personas think with.
type rig struct {
	client.Client
	ctx    context.Context
	binary string
	root   home.Root
	model  *organstest.Model
	server *httptest.Server
	daemon *exec.Cmd
	phrase string // of the newest persona
}

const task = "Write a note to a file, read it back, and run echo."

// script is small talk of about 200 bytes, the tool task, and an empty consolidation.
func script(heard organstest.Heard) organstest.Answer {
	steps := 0
	for _, m := range slices.Backward(heard.Messages) {
		if m.Role == organs.User {
			if !strings.Contains(m.Text, task) {
				steps = -1
			}
			break
		}
		steps += len(m.Calls)
	}
	switch {
	case heard.Consolidating():
		return organstest.Say(`{"edits":[],"digest":"We talked.","unfinished":""}`)
	case steps == 0:
		return organstest.Call("write_file", `{"path":"note.txt","content":"hello from the bench"}`)
	case steps == 1:
		return organstest.Call("read_file", `{"path":"note.txt"}`)
	case steps == 2:
		return organstest.Call("shell", `{"command":"echo done"}`)
	}
	return organstest.Answer{Chunks: strings.SplitAfterN(fmt.Sprintf("Reply %03d. ", len(heard.Messages)%1000)+strings.Repeat("That sounds like a fine way to spend it. ", 5)[:188]+".", ". ", 4)}
}

func line(n int) string {
	return fmt.Sprintf("Line %03d of our talk: I walked down to the harbour and watched the boats come in.", n%1000)
}

// withRig calls use with a running daemon, and clears it away.
func (b *bench) withRig(use func(*rig) error) error {
	dir, err := os.MkdirTemp("", "eternego-bench")
	if err != nil {
		return err
	}
	r := &rig{ctx: b.ctx, binary: b.binary, model: organstest.New(script)}
	r.server = r.model.Serve()
	defer r.server.Close()
	if r.root, err = home.OpenRoot(dir); err == nil {
		err = r.start()
	}
	if err == nil {
		err = errors.Join(use(r), r.stop(), r.model.Malformed())
	}
	return errors.Join(err, os.RemoveAll(dir))
}

var listening = regexp.MustCompile(`http://[\d.:]+`)

// launch starts a server and returns the URL in its first line.
func launch(cmd *exec.Cmd) (string, error) {
	said, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	first, _ := bufio.NewReader(said).ReadString('\n')
	if url := listening.FindString(first); url != "" {
		return url, nil
	}
	return "", errors.Join(errors.New(first), cmd.Wait())
}

func (r *rig) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, r.binary, append(args, "--root", string(r.root.Folder))...)
	cmd.Env = append(cmd.Environ(), "HOME="+r.root.Path("user"), "USERPROFILE="+r.root.Path("user")) // so that nobody's skills are measured
	return cmd
}

func (r *rig) start() (err error) {
	r.daemon = r.command("daemon", "--listen", "127.0.0.1:0")
	if r.URL, err = launch(r.daemon); err == nil {
		r.Token, err = r.root.Token()
	}
	return err
}

func (r *rig) stop() error {
	return errors.Join(r.Post(r.ctx, "/api/shutdown", nil, nil), r.daemon.Wait())
}

// without calls work while no daemon runs.
func (r *rig) without(work func() error) error {
	if err := r.stop(); err != nil {
		return err
	}
	return errors.Join(work(), r.start())
}

func (r *rig) create(name, provider string) (api.Persona, error) {
	var created api.Created
	defer func() { r.phrase = created.RecoveryPhrase }()
	err := r.Post(r.ctx, "/api/persona/create", api.Creation{
		Name: name, ThinkingProvider: provider, ThinkingModel: organstest.Name, ThinkingURL: r.server.URL, NoCheck: true,
	}, &created)
	return created.Persona, err
}

// say takes one turn in her main thread. A tool that fails is an error.
func (r *rig) say(who, text string) error {
	var failed error
	err := r.Turn(r.ctx, client.Hers(who, "/turn"), api.Talk{Message: text}, func(event cycle.Event) {
		if event.Type == cycle.ToolEnd && !event.OK {
			failed = errors.New(event.Result)
		}
	})
	return errors.Join(err, failed)
}

// private returns the daemon's private memory in MiB, or 0 where there is no /proc.
func (r *rig) private() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.daemon.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	number, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	kib, _ := strconv.ParseFloat(number, 64)
	return kib / 1024
}
