//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"eternego/cycle"
	"eternego/cycle/sandbox"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/hometest"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
	"eternego/persona/personatest"
)

var comesTrue = hometest.Eventually

func TestACrashInterruptsABackgroundCommandForGood(t *testing.T) {
	if !sandbox.Available() {
		t.Skip("this machine has no sandbox")
	}
	mind := model.New(obliging)
	server := mind.Serve()
	defer server.Close()
	w := personatest.Empty(t, nil)
	born, err := w.Roster.Create(t.Context(), persona.Birth{Name: "Ada", NoCheck: true, Thinking: persona.Model{Provider: "openai-compatible", Name: model.Name, URL: server.URL}})
	personatest.Must(t, err)
	personatest.Must(t, w.Roster.Close())
	workspace := w.Roster.Root.Home(born.ID()).Workspace
	personatest.Must(t, syscall.Mkfifo(workspace.Path("held"), 0o600))

	process, daemon := startDaemon(t, w.Roster.Root, "127.0.0.1:0")
	talk := api.Talk{Message: `call background {"command":"echo begun >> runs; sleep 1000 > held"}`}
	personatest.Must(t, daemon.Turn(t.Context(), client.Hers("", "/turn"), talk, func(cycle.Event) {}))
	held, err := os.Open(workspace.Path("held"))
	personatest.Must(t, err)
	defer held.Close()
	var listed []api.BackgroundCommand
	if err := daemon.Get(t.Context(), client.Hers("", "/background"), &listed); err != nil || len(listed) != 1 || listed[0].Thread != "main" {
		t.Fatalf("her commands = %v, %v", listed, err)
	}
	personatest.Must(t, process.Process.Kill())
	_ = process.Wait()
	_, _ = held.Read(make([]byte, 1)) // it returns when the command is dead
	mind.Forget()

	process, daemon = startDaemon(t, w.Roster.Root, "127.0.0.1:0")
	defer process.Wait()         //nolint:errcheck // it is killed
	defer process.Process.Kill() //nolint:errcheck // it runs
	comesTrue(t, "her person is told", func() bool {
		var talk struct{ Messages []struct{ Content string } }
		personatest.Must(t, daemon.Get(t.Context(), client.Hers("", "/conversation"), &talk))
		return strings.Contains(talk.Messages[len(talk.Messages)-1].Content, "> held` was interrupted")
	})
	if runs, _ := workspace.ReadText("runs"); runs != "begun\n" || len(mind.Heard()) > 0 {
		t.Errorf("its runs = %q, and her Mind was called %d times", runs, len(mind.Heard()))
	}
}

func TestAHangUpReadsAWSAnew(t *testing.T) {
	root, err := home.OpenRoot(t.TempDir())
	personatest.Must(t, err)
	bin := disk.Folder(t.TempDir())
	personatest.Must(t, os.WriteFile(bin.Path("aws"), []byte(`#!/bin/sh
case "$*" in "secretsmanager list-secrets "*" --region=north") cat "${0%/*}/list" ;; *) exit 252 ;; esac`), 0o700))
	t.Setenv("PATH", string(bin)+":"+os.Getenv("PATH"))
	personatest.Must(t, root.Write("settings.json", []byte(`{"aws": {"secrets": {"enabled": true, "region": "north", "prefix": "bees/"}}}`)))
	process, daemon := startDaemon(t, root, "127.0.0.1:0")
	defer process.Wait()         //nolint:errcheck // it is killed
	defer process.Process.Kill() //nolint:errcheck // it runs
	lists := func(name string) bool {
		personatest.Must(t, bin.Write("list", []byte(`{"SecretList": [{"Name": "bees/`+name+`"}]}`)))
		var listed api.Secrets
		personatest.Must(t, daemon.Get(t.Context(), "/api/secrets", &listed))
		for _, each := range listed.Secrets {
			if each.Name == name {
				return true
			}
		}
		return false
	}
	if !lists("first") || lists("second") {
		t.Fatal("the first answer was not kept")
	}
	personatest.Must(t, process.Process.Signal(syscall.SIGHUP))
	comesTrue(t, "it is read anew", func() bool { return lists("second") })
}
