// Package home is what is on disk: the root, and in it each persona's config,
// identity files, record and secrets.
package home

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"eternego/home/disk"
	"eternego/home/secrets"
)

// Root is the folder that holds one installation.
type Root struct {
	disk.Folder
	Sources *secrets.Sources
}

// FindRoot opens $ETERNEGO_HOME, or else ~/.eternego.
func FindRoot() (Root, error) {
	if dir := os.Getenv("ETERNEGO_HOME"); dir != "" {
		return OpenRoot(dir)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return Root{}, fmt.Errorf("there is no home folder (%w); set ETERNEGO_HOME to the folder that eternego should use", err)
	}
	return OpenRoot(filepath.Join(user, ".eternego"))
}

// OpenRoot creates dir if need be and makes it private. The Root's path has no
// symbolic link in it, so paths can be compared with it.
func OpenRoot(dir string) (Root, error) {
	path, err := filepath.Abs(dir)
	if err == nil {
		err = disk.Folder(path).Sub("personas").Make()
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		err = os.Chmod(path, 0o700)
	}
	if disk.Unwritable(err) && !errors.Is(err, os.ErrPermission) { // another folder is no cure for that
		return Root{}, disk.Explain(err)
	}
	if err != nil {
		return Root{}, fmt.Errorf("%s cannot be used (%w); set ETERNEGO_HOME to a folder of your own", dir, err)
	}
	return Root{disk.Folder(path), sources(disk.Folder(path))}, nil
}

// Personas is the folder with one folder for each persona.
func (r Root) Personas() disk.Folder { return r.Sub("personas") }

// Diary is where a persona's diary lies. It outlives her.
func (r Root) Diary(id string) disk.Folder { return r.Sub("diary", id) }

// Projects is the folder with one folder for each project of the board.
func (r Root) Projects() disk.Folder { return r.Sub("projects") }

// LogFile is where the daemon logs.
func (r Root) LogFile() string { return r.Path("logs", "eternego.log") }

// IDs lists the personas that live here.
func (r Root) IDs() ([]string, error) {
	entries, err := r.Personas().List(".")
	var ids []string
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}

// Token returns the API's token, or "" before any owner has made one.
func (r Root) Token() (string, error) {
	token, err := r.ReadText("token")
	return strings.TrimSpace(token), err
}

// EnsureToken returns the token, making one if need be. The caller owns the root.
func (r Root) EnsureToken() (string, error) {
	token, err := r.Token()
	if err != nil || token != "" {
		return token, err
	}
	token = rand.Text() + rand.Text()
	return token, r.Write("token", []byte(token))
}
