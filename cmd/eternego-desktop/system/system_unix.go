//go:build unix

package system

import (
	"os"
	"strings"
	"syscall"
)

// Unseen is how to run a command so that it opens no console.
func Unseen() *syscall.SysProcAttr { return nil }

// apart keeps a browser from ending with the terminal that the companion was started in.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// TrayIcon returns a PNG in the form that the tray takes.
func TrayIcon(png []byte) []byte { return png }

// CommandLine writes a command as a person would type it.
func CommandLine(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		if words[i] = word; strings.ContainsAny(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// StartsAtLogin reports whether the companion does.
func (Desktop) StartsAtLogin() bool {
	folder, name, err := loginFile()
	if err == nil {
		_, err = os.Stat(folder.Path(name))
	}
	return err == nil
}

// StartAtLogin has a command run at each login, or none for nil.
func (Desktop) StartAtLogin(command []string) error {
	folder, name, err := loginFile()
	switch {
	case err != nil:
		return err
	case command == nil:
		return folder.Remove(name)
	}
	if err := folder.Make(); err != nil {
		return err
	}
	return folder.Write(name, []byte(loginEntry(command)))
}
