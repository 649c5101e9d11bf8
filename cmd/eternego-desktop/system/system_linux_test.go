package system

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const awkward = `/home/a b/it's "100%" $x\y`

func TestStartingAtLogin(t *testing.T) {
	config := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", config)
	var d Desktop
	if err := d.StartAtLogin([]string{awkward, "tray"}); err != nil || !d.StartsAtLogin() {
		t.Fatalf("it does not start at login (%v)", err)
	}
	entry, _ := os.ReadFile(filepath.Join(config, "autostart", "eternego-desktop.desktop"))
	if !strings.Contains(string(entry), `Exec="/home/a b/it's \\"100%%\\" \\$x\\\\y" "tray"`+"\n") {
		t.Errorf("the entry is %s", entry)
	}
	if err := d.StartAtLogin(nil); err != nil || d.StartsAtLogin() {
		t.Errorf("it still starts at login (%v)", err)
	}
}

func TestAShellReadsACommandLineBack(t *testing.T) {
	if said, err := exec.Command("sh", "-c", CommandLine([]string{"printf", "%s", awkward})).Output(); string(said) != awkward {
		t.Errorf("the shell read %s (%v)", said, err)
	}
}

func TestWaylandIsNamedAsTheCause(t *testing.T) {
	t.Setenv("WAYLAND_DISPLAY", "wayland-0")
	if err := (Desktop{}).Bind(t.Context(), Slash, nil); err == nil || !strings.Contains(err.Error(), "Wayland") {
		t.Errorf("binding gave %v", err)
	}
}

func TestOnlyABrowserWithAnAppModeGetsIt(t *testing.T) {
	programs := t.TempDir()
	t.Setenv("PATH", programs)
	for _, name := range []string{"xdg-settings", "chromium", "google-chrome-stable", "firefox"} {
		if err := os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\necho $CHOSEN\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for chosen, want := range map[string]string{"chromium_chromium": "chromium", "google-chrome": "google-chrome-stable", "org.chromium.Chromium": "chromium", "firefox": "", "brave-browser": "", "": ""} {
		t.Setenv("CHOSEN", chosen+".desktop")
		if got := strings.TrimPrefix(strings.Join(appBrowser(), " "), programs+"/"); got != want {
			t.Errorf("with %s it runs %q, want %q", chosen, got, want)
		}
	}
}
