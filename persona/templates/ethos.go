package templates

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"eternego/home"
	"eternego/home/disk"
)

// Personality is an Ethos personality in our terms, but for the names in its toolset.
type Personality struct {
	Template
	Provider, URL, Model string
	Tiers                map[string]string // its other models, by slot
	Settings             map[string]string // to be set by their names
	Reach                []home.Grant      // as asked for
	Plugins              []string          // and MCP servers, by its names for them
	Notes                []string          // what did not come over as it was
	id                   string
}

// Note adds to what the person is told.
func (p *Personality) Note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// ParsePersonality reads the files of a personality, given by their paths in the folder of that name.
func ParsePersonality(folder string, files map[string][]byte) (*Personality, error) {
	p := &Personality{Template: Template{Name: folder, Files: map[string][]byte{}}, Tiers: map[string]string{}, Settings: map[string]string{}, id: folder}
	skills, size := map[string][]byte{}, 0
	for _, data := range files {
		size += len(data)
	}
	if len(files) > maxFiles || size > maxFolder {
		return nil, errTooMuch
	}
	var others []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if _, err := filepath.Localize(name); err != nil || name == "." {
			return nil, fmt.Errorf("%q is no path within the folder; give each file's path from there, with / between its parts", name)
		}
		var err error
		switch top, rest, _ := strings.Cut(name, "/"); role(name) {
		case "":
			others = append(others, top)
		case skillsFolder:
			skills[rest] = files[name]
		default:
			err = p.take(name, files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	if p.Files[Soul] == nil {
		return nil, errors.New("there is no SOUL.md with text in it; give the folder of one personality, such as ~/.ethos/personalities/researcher")
	}
	if len(others) > 0 {
		p.Note("these are no part of a persona, and were left out: %s", strings.Join(slices.Compact(others), ", "))
	}
	if p.MemoryScope == home.SharedMemory && p.Files["person.md"] == nil {
		p.Note("Ethos keeps global memory outside this folder; copy what you want of its USER.md into person.md")
	}
	return p, p.takeSkills(skills)
}

// The files of a personality that are not simply copied.
const (
	configFile   = "config.yaml"
	toolsetFile  = "toolset.yaml"
	skillsFolder = "skills"
)

// role returns what a path of a personality is to us: one of the above, a file of her home, or nothing.
func role(name string) string {
	if name = strings.ToLower(name); strings.HasPrefix(name, skillsFolder+"/") {
		return skillsFolder
	}
	return map[string]string{
		"soul.md": Soul, "ethos.md": Soul, "user.md": "person.md", "memory.md": "notes.md",
		"config.yaml": configFile, "config.yml": configFile, "toolset.yaml": toolsetFile, "toolset.yml": toolsetFile,
	}[strings.TrimSuffix(name, ".txt")]
}

func (p *Personality) take(name string, data []byte) error {
	text, err := asText(name, data)
	if err != nil {
		return err
	}
	if role(name) != configFile && role(name) != toolsetFile {
		if text != nil {
			p.Files[role(name)] = text
		}
		return nil
	}
	settings, err := parseFlat(name, disk.Text(data))
	if err != nil {
		return err
	}
	if role(name) == configFile {
		return p.configure(name, settings)
	}
	p.Toolset = []string{} // a file that lists none allows none
	for _, each := range settings {
		if slices.Contains([]string{"", "tools", "toolset"}, strings.ToLower(each.key)) {
			p.Toolset = append(p.Toolset, each.list()...)
		} else {
			p.Note("%s has the key %s, which was left out with all under it", name, each.key)
		}
	}
	if len(p.Toolset) == 0 {
		p.Note("%s lists no tool, so she has only her instructions; `eternego config set toolset all` gives her every tool", name)
	}
	return nil
}

func (p *Personality) configure(file string, settings []setting) error {
	var unknown, safety []string
	for _, each := range settings {
		key, text := strings.ToLower(each.key), each.text()
		switch group, last, _ := strings.Cut(key, "."); {
		case text == "":
		case key == "name":
			p.Name = text
		case key == "description":
			p.Description = text
		case key == "capabilities":
			p.Capabilities = each.list()
		case key == "provider":
			p.Provider, p.URL = provider(strings.ToLower(text))
		case key == "model":
			p.Model = cmp.Or(p.Model, text)
		case key == "model.default":
			p.Model = text
		case key == "model.trivial" || key == "model.deep":
			p.Tiers[last] = text
		case key == "memoryscope":
			if p.MemoryScope = map[string]string{"global": home.SharedMemory, "per-personality": home.OwnMemory}[strings.ToLower(text)]; p.MemoryScope == "" {
				return fmt.Errorf("%s has memoryScope: %s; make it global or per-personality", file, text)
			}
		case key == "fs_reach.read" || key == "fs_reach.write":
			p.reach(last, each.list())
		case key == "mcp_servers" || key == "plugins":
			p.Plugins = append(p.Plugins, strings.Fields(strings.Join(each.list(), " "))...)
		case group == "skill_evolution":
			p.Settings[key] = text
		case group == "safety":
			safety = append(safety, each.key)
		default:
			unknown = append(unknown, cmp.Or(each.key, text))
		}
	}
	if len(safety) > 0 {
		p.Note("nothing enforces %s here; her toolset, her grants and her questions to you do that work", strings.Join(safety, ", "))
	}
	if len(unknown) > 0 {
		p.Note("%s has keys that eternego does not know, which were left out: %s", file, strings.Join(unknown, ", "))
	}
	return nil
}

// provider returns our name for a provider of Ethos's, and its URL if ours would be another.
func provider(name string) (ours, url string) {
	switch name {
	case "openrouter":
		return "openai-compatible", "https://openrouter.ai/api"
	case "openai-compat":
		return "openai-compatible", ""
	}
	return name, ""
}

// reach takes in one list of fs_reach. Her own folder and her skills need no grant here.
func (p *Personality) reach(kind string, targets []string) {
	for _, target := range targets {
		spelled := strings.NewReplacer("${ETHOS_HOME}", "~/.ethos", "${self}", p.id).Replace(target)
		if slices.Contains([]string{"~/.ethos/personalities/" + p.id, "~/.ethos/skills"}, strings.TrimRight(spelled, "/*")) {
			p.Note("fs_reach.%s names %s, for which she has her own home and workspace", kind, target)
		} else {
			p.Reach = append(p.Reach, home.Grant{Kind: kind, Target: spelled})
		}
	}
}
