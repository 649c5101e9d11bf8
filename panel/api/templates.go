package api

import (
	"context"
	"maps"
	"slices"
	"strings"

	"eternego/home"
	"eternego/persona"
	"eternego/persona/templates"
)

const importPath = "/api/persona/import"

// PersonaTemplate is what a persona can be made from.
type PersonaTemplate struct {
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	Capabilities []string `json:"capabilities"`
	Toolset      []string `json:"toolset" doc:"null is every tool."`
	MemoryScope  string   `json:"memory_scope,omitempty"`
	Soul         string   `json:"soul"`
	Instructions []string `json:"instructions" doc:"The names of their files."`
	BuiltIn      bool     `json:"built_in"`
	Folder       string   `json:"folder,omitempty" doc:"The person's own, laid over ours if it is also built in."`
	Problem      string   `json:"problem,omitempty" doc:"Why it cannot be used, with the cure."`
}

func describeTemplate(t templates.Template) PersonaTemplate {
	instructions := []string{}
	for _, name := range slices.Sorted(maps.Keys(t.Files)) {
		if file, ok := strings.CutPrefix(name, "meanings/"); ok {
			instructions = append(instructions, file)
		}
	}
	return PersonaTemplate{
		t.Name, t.Description, append([]string{}, t.Capabilities...), t.Toolset, t.MemoryScope,
		strings.TrimSpace(string(t.Files[templates.Soul])), instructions, t.BuiltIn, t.Folder, t.Problem,
	}
}

// Personality is an Ethos personality to make a persona of.
type Personality struct {
	Folder   string            `json:"folder" minLength:"1" doc:"The name of its folder, which is its id."`
	Files    map[string][]byte `json:"files" doc:"By their paths in that folder, in base64."`
	Name     string            `json:"name,omitempty" doc:"In place of its own."`
	Thinking Model             `json:"thinking,omitzero" required:"false" doc:"What this leaves out comes from its config.yaml."`
	NoCheck  bool              `json:"no_check,omitempty" doc:"Do not test her model."`
}

// ImportedPersona is a persona who was a personality.
type ImportedPersona struct {
	Created
	Notes []string     `json:"notes" doc:"What did not come over as it was."`
	Reach []home.Grant `json:"reach" doc:"What its fs_reach asks for. None of it is granted: show it to the person, and /grant what they agree to."`
}

func (r *routes) templates() {
	handle(r, "GET /api/templates", "List what a persona can be made from", func(context.Context, *struct{}) (all []PersonaTemplate, err error) {
		found, err := r.Roster.Templates()
		for _, each := range found {
			all = append(all, describeTemplate(each))
		}
		return all, err
	})
	handle(r, "POST "+importPath, "Create a persona from an Ethos personality", func(ctx context.Context, in *offering[Personality]) (ImportedPersona, error) {
		p := in.Body
		her, err := r.Roster.Import(ctx, persona.Arrival{Folder: p.Folder, Files: p.Files, Name: p.Name, Thinking: *p.Thinking.choice(), NoCheck: p.NoCheck, Offer: in.Offer})
		if err != nil {
			return ImportedPersona{}, err
		}
		created := Created{Persona: describe(her.Status()), RecoveryPhrase: string(her.Phrase), Warning: her.Warning}
		return ImportedPersona{created, append([]string{}, her.Notes...), append([]home.Grant{}, her.Reach...)}, nil
	})
}
