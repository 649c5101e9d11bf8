package main

import (
	"os"
	"path/filepath"
	"strings"

	"eternego/home"
	"eternego/panel/icon"
)

const launcher = `[Desktop Entry]
Type=Application
Name=eternego
Comment=AI personas that live on your computer
Exec=eternego-desktop
Icon=eternego
Categories=Utility;
`

// buildDesktop returns eternego-desktop for a target, built in the folder work.
func (r release) buildDesktop(t target, work string) ([]byte, error) {
	flags, program := "-s -w", filepath.Join(work, "desktop")
	if t.system == "windows" {
		flags += " -H windowsgui" // or it would open a console
	}
	if _, err := output(filepath.Join(r.source, "cmd", "eternego-desktop"), []string{"GOOS=" + t.system, "GOARCH=" + t.arch}, "go", "build", "-ldflags", flags, "-o", program, "."); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

// desktopFiles returns the desktop companion and what puts it in a menu. On macOS it needs cgo, so it cannot be cross-built.
func (r release) desktopFiles(t target) ([]file, error) {
	if t.system == "darwin" {
		return nil, nil
	}
	program, err := r.desktop(t)
	files := []file{{strings.Replace(t.program(), "eternego", "eternego-desktop", 1), 0o755, program}}
	if skin := home.Skins()[0]; t.system == "linux" {
		picture := icon.Look{Ground: skin.Raised, Ring: skin.Accents[0]}.PNG(256)
		files = append(files, file{"desktop/eternego.desktop", 0o644, []byte(launcher)}, file{"desktop/eternego.png", 0o644, picture})
	}
	return files, err
}
