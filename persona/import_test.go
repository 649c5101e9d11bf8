package persona_test

import (
	"testing"

	"eternego/home"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

func TestAnImportedPersonalityHasItsSkillsTiersAndSettings(t *testing.T) {
	w := personatest.Empty(t, model.InOrder())
	imported, err := w.Roster.Import(t.Context(), persona.Arrival{
		Folder: "sage", NoCheck: true, Thinking: persona.Model{URL: "http://127.0.0.1:1", Key: "her-key"},
		Files: map[string][]byte{
			"SOUL.md": []byte("I plan."), "toolset.yaml": []byte("- terminal\n- think_deeper\n- vision\n- image_generate\n- route_to_agent\n- list_team\n- scaffold_team\n"),
			"config.yaml": []byte("provider: openai-compat\nmodel: " + model.Name + "\nmodel.deep: big\nmodel.trivial: small\n" +
				"skill_evolution.enabled: true\nskill_evolution.min_tool_calls: 7\nskill_evolution.cooldown_minutes: 5\n"),
			"skills/social/greet/SKILL.md":   []byte("---\nname: greet\ndescription: Use when: someone comes\nrequired_tools: [teleport]\nplatforms: [plan9]\n---\nRun {baseDir}/scripts/hi with Bash."),
			"skills/social/greet/scripts/hi": []byte("#!/bin/sh\necho hello there"), "skills/social/greet/manners.md": []byte("# Manners\nBow."),
		},
	})
	must(t, err)
	w.Become(imported.Persona)
	status := w.Status()
	want(t, "notes", imported.Notes, []string{"in her toolset, terminal is shell, vision is look, image_generate is draw, route_to_agent is delegate, list_team is delegate, scaffold_team is draft_team"})
	want(t, "problems", status.Problems, []string{})
	want(t, "skill_evolution", status.Config.Evolution, home.Evolution{Enabled: true, MinToolCalls: 7, CooldownMinutes: 5})
	for slot, name := range map[string]string{home.Deep: "big", home.Trivial: "small"} {
		tier := status.Config.Organs()[slot]
		key, err := w.Home.Secrets.Resolve(tier.APIKey)
		must(t, err)
		want(t, slot, []string{tier.Model, tier.URL, key}, []string{name, status.Config.Thinking.URL, "her-key"})
	}
	prompt := nextPrompt(w)
	wantIn(t, prompt, "- greet: Use when: someone comes")
	wantOut(t, prompt, "Manners")
	script := w.Home.Files.Path("meanings", "greet", "scripts", "hi")
	wantIn(t, result(w, "load_instruction", "intention", "greet"), "greet/scripts/hi with", "shell for Bash")
	needSandbox(t)
	want(t, "its script", result(w, "shell", "command", script), "hello there\n")
}
