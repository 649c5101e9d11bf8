package persona

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/refusal"
)

// IdentityFile is one of her identity files as it is now.
type IdentityFile struct {
	home.IdentityFile
	Text, Path string
	Shared     bool
}

// IdentityFiles returns who she is, in the order of her prompt.
func (p *Persona) IdentityFiles() (all []IdentityFile, err error) {
	p.settleMemory()
	p.home.Edited() // an editor must not be given what a watcher has yet to replace
	identity, err := p.home.Identity()
	for _, file := range home.IdentityFiles() {
		folder := p.home.FolderOf(file)
		all = append(all, IdentityFile{file, identity[file.Key], folder.Path(file.Name()), folder != p.home.Files})
	}
	return all, invalid(err)
}

func findIdentityFile(name string) (home.IdentityFile, error) {
	file, ok := home.FindIdentityFile(name)
	if ok {
		return file, nil
	}
	var keys []string
	for _, each := range home.IdentityFiles() {
		keys = append(keys, each.Key)
	}
	return file, refuse(ErrNotFound, "she has no identity file called %q; choose from %s", name, strings.Join(keys, ", "))
}

// IdentityFile returns the one with that name.
func (p *Persona) IdentityFile(name string) (IdentityFile, error) {
	file, err := findIdentityFile(name)
	if err != nil {
		return IdentityFile{}, err
	}
	all, err := p.IdentityFiles()
	return all[slices.Index(home.IdentityFiles(), file)], err
}

// Rewrite replaces an identity file for her next beat, and keeps the version before.
// If seen is given and the file no longer says that, it is left as it is.
func (p *Persona) Rewrite(name, text string, seen *string) (IdentityFile, error) {
	file, err := findIdentityFile(name)
	if err == nil {
		err = p.home.Rewrite(file, text, seen)
	}
	if errors.Is(err, home.ErrStale) {
		err = refusal.Of(ErrConflict, err)
	}
	if err != nil {
		return IdentityFile{}, err
	}
	p.edited()
	return p.IdentityFile(name)
}

// Versions returns what an identity file said before each change that was not made by hand, oldest first.
func (p *Persona) Versions(name string) ([]string, error) {
	file, err := findIdentityFile(name)
	if err != nil {
		return nil, err
	}
	versions, err := p.home.Life.Versions(file.Name())
	texts := make([]string, len(versions))
	for i, version := range versions {
		texts[i] = strings.TrimSpace(disk.Text(version))
	}
	return texts, err
}

// Tool is a tool that there is, and how she stands to it.
type Tool struct {
	Name, Description string
	InToolset         bool
	Usable            bool // her organs and this machine would let it work
}

// Tools lists every tool that a toolset can name.
func (p *Persona) Tools() (all []Tool) {
	config, _ := p.home.Config() // her status tells of a broken one
	for _, tool := range p.roster.tools {
		named := config
		named.Toolset = []string{tool.Name}
		usable := tool.Usable == nil || tool.Usable(&named)
		// One that works only when it is named is no part of "every tool".
		implied := config.Toolset == nil && (!usable || tool.Usable == nil || tool.Usable(&config))
		all = append(all, Tool{tool.Name, tool.Description, implied || slices.Contains(config.Toolset, tool.Name), usable})
	}
	return all
}

func (r *Roster) toolNames() (names []string) {
	for _, tool := range r.tools {
		names = append(names, tool.Name)
	}
	return names
}

// sortTools parts names into those that are tools, each once, and those that are not.
func (r *Roster) sortTools(names []string) (known, unknown []string) {
	known, all := []string{}, r.toolNames()
	for _, name := range names {
		switch {
		case slices.Contains(known, name) || name == cycle.UseTool: // it comes with any rare tool
		case slices.Contains(all, name):
			known = append(known, name)
		default:
			unknown = append(unknown, name)
		}
	}
	return known, unknown
}

// checkReach says why a grant of folders, typed into her grants.json, reaches nothing.
func (p *Persona) checkReach() error {
	grants, _ := p.home.Grants() // her status tells of a broken file
	for _, grant := range grants {
		if grant.Kind != home.GrantRead && grant.Kind != home.GrantWrite {
			continue
		}
		if _, err := (&gate.Gate{Home: p.home}).Check(grant); err != nil {
			return fmt.Errorf("in %s, %w", p.home.Files.Path("grants.json"), err)
		}
	}
	return nil
}
