// Package templates is what a new persona is made from: a template of ours, one
// of the person's, or an Ethos personality.
package templates

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/disk"
)

const (
	// Default is the template of a persona for whom none is named.
	Default = "companion"
	// Soul is the file that says who she is.
	Soul = "soul.md"

	traitsFile = "template.json"
	maxText    = 1 << 20 // bytes of a soul, an instruction or a list of settings
)

//go:embed builtin
var builtin embed.FS

// Traits is template.json: the settings that a template gives her.
type Traits struct {
	Description  string   `json:"description"`
	Capabilities []string `json:"capabilities"`
	Toolset      []string `json:"toolset"` // nil is every tool
	MemoryScope  string   `json:"memory_scope"`
}

// Template is what a persona starts with. She keeps no tie to it.
type Template struct {
	Traits
	Name    string
	Files   map[string][]byte // by their paths in her home
	BuiltIn bool
	Folder  string // the person's, if they have one of this name
	Problem string // why no persona can be made from it, with the cure
}

// Furnish puts the template into a new home and its config.
func (t *Template) Furnish(files disk.Folder, config *home.Config) error {
	config.Description, config.Capabilities, config.Toolset = t.Description, t.Capabilities, t.Toolset
	config.MemoryScope = cmp.Or(strings.ToLower(t.MemoryScope), config.MemoryScope)
	for name, data := range t.Files {
		if err := files.Write(name, data); err != nil {
			return err
		}
		if bytes.HasPrefix(data, []byte("#!")) { // a skill's script, which came without its mode
			_ = os.Chmod(files.Path(name), 0o700) // some file systems have no modes
		}
	}
	return nil
}

// All returns ours and the person's, the default first and then by name. A folder of theirs
// is laid over ours of the same name, file by file and key by key. One with a mistake has a Problem.
func All(root home.Root) ([]Template, error) {
	var all []Template
	ours, err := builtin.ReadDir("builtin")
	for _, entry := range ours {
		t := Template{Name: entry.Name(), BuiltIn: true, Files: map[string][]byte{Soul: []byte(cycle.Soul())}}
		folder, _ := fs.Sub(builtin, "builtin/"+t.Name) // the name is valid
		err = errors.Join(err, t.overlay(folder))
		all = append(all, t)
	}
	theirs, listErr := os.ReadDir(root.Path("templates"))
	if listErr != nil && !errors.Is(listErr, fs.ErrNotExist) {
		return nil, fmt.Errorf("your templates cannot be read (%w); make that a folder that you own", listErr)
	}
	for _, entry := range theirs {
		name, folder := strings.ToLower(entry.Name()), root.Path("templates", entry.Name())
		if info, err := os.Stat(folder); err != nil || !info.IsDir() || name[0] == '.' {
			continue
		}
		at := slices.IndexFunc(all, func(t Template) bool { return t.Name == name })
		if at < 0 {
			at, all = len(all), append(all, Template{Name: name, Files: map[string][]byte{}})
		}
		if err := all[at].adopt(folder); err != nil {
			all[at].Problem = err.Error()
		}
	}
	slices.SortFunc(all, func(a, b Template) int {
		return strings.Compare(strings.TrimPrefix(a.Name, Default), strings.TrimPrefix(b.Name, Default))
	})
	return all, err
}

// adopt lays a folder of the person's over t.
func (t *Template) adopt(folder string) error {
	if t.Folder != "" {
		return fmt.Errorf("%s and %s differ only in letter case; rename one", t.Folder, folder)
	}
	t.Folder = folder
	if err := t.overlay(os.DirFS(folder)); err != nil {
		return err
	}
	if len(t.Files[Soul]) == 0 {
		return fmt.Errorf("%s is missing or empty; write in it who she is", t.path(Soul))
	}
	return nil
}

func (t *Template) path(name string) string { return filepath.Join(t.Folder, name) }

func (t *Template) overlay(folder fs.FS) error {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return fmt.Errorf("%s cannot be read (%w); make it a folder that you own", t.Folder, errors.Unwrap(err))
	}
	for _, entry := range entries {
		switch name := strings.ToLower(entry.Name()); {
		case name == Soul:
			t.Files[Soul], err = t.read(folder, entry.Name())
		case name == traitsFile:
			err = t.readTraits(folder, entry.Name())
		case name == "meanings":
			err = t.readInstructions(folder, entry.Name())
		case name[0] != '.' && !strings.HasPrefix(name, "readme") && slices.Contains([]string{".json", ".yaml", ".yml", ".txt"}, path.Ext(name)):
			// It was surely meant to count, and may be what limits her tools.
			err = fmt.Errorf("%s is no part of a template, which has %s, %s and meanings/; rename it or take it out", t.path(entry.Name()), Soul, traitsFile)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Template) read(folder fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(folder, name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxText) {
		return nil, fmt.Errorf("%s is not a plain file of at most 1 MiB; make it one", t.path(name))
	}
	data, err := fs.ReadFile(folder, name)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w); make it a plain file that you own", t.path(name), errors.Unwrap(err))
	}
	return asText(t.path(name), data)
}

// asText returns a file as UTF-8 that ends in one line break, or as nothing if it is blank.
func asText(name string, data []byte) ([]byte, error) {
	text, err := disk.ExactText(name, data)
	switch text = strings.TrimSpace(text); {
	case len(data) > maxText:
		return nil, fmt.Errorf("%s is over 1 MiB; shorten it", name)
	case text == "":
		return nil, err
	}
	return []byte(text + "\n"), nil
}

func (t *Template) readTraits(folder fs.FS, name string) error {
	if text, err := t.read(folder, name); text == nil { // an empty one must not pass for one that allows every tool
		return cmp.Or(err, fmt.Errorf("%s is empty; write {} in it, or take it out", t.path(name)))
	}
	data, err := fs.ReadFile(folder, name) // with its blank lines, which a mistake's number counts
	if err == nil {
		err = disk.ParseJSON(t.path(name), disk.Text(data), &t.Traits)
	}
	if bad := home.CheckScope(t.MemoryScope); err == nil && bad != nil {
		return disk.MistakeAt(t.path(name), disk.Text(data), "memory_scope", bad.Error())
	}
	for i, tool := range t.Toolset {
		t.Toolset[i] = strings.ToLower(strings.TrimSpace(tool))
	}
	t.Description = home.Line(t.Description)
	return err
}

func (t *Template) readInstructions(folder fs.FS, dir string) error {
	entries, err := fs.ReadDir(folder, dir)
	if err != nil {
		return fmt.Errorf("%s cannot be read (%w); make it a folder that you own", t.path(dir), errors.Unwrap(err))
	}
	for _, entry := range entries {
		if name := strings.ToLower(entry.Name()); name[0] != '.' && path.Ext(name) == ".md" {
			if t.Files["meanings/"+name], err = t.read(folder, dir+"/"+entry.Name()); err != nil {
				return err
			}
			if t.Files["meanings/"+name] == nil { // an empty file takes ours away
				delete(t.Files, "meanings/"+name)
			}
		}
	}
	return nil
}
