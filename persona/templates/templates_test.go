package templates

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"eternego/home"
	"eternego/home/hometest"
)

func want(t *testing.T, what string, got, expected any) {
	t.Helper()
	if !reflect.DeepEqual(got, expected) {
		t.Errorf("%s = %#v, want %#v", what, got, expected)
	}
}

var wantIn = hometest.Holds

func TestThePersonsTemplatesLieOverOurs(t *testing.T) {
	root, err := home.OpenRoot(t.TempDir())
	want(t, "error", err, nil)
	for name, text := range map[string]string{
		"Reviewer/SOUL.md": "\xff\xfeH\x00i\x00\r\x00\n\x00", "Reviewer/meanings/reviewing-work.md": "", "Reviewer/README.txt": "mine",
		"engineer/template.json": "{\"Toolset\": [\"Shell\",], // only this\r\n}",
		"poet/soul.md":           "I rhyme.", "poet/Meanings/Odes.MD": "# Odes",
		"mute/template.json": "{}", "typo/soul.md": "x", "typo/template.json": "\n{\n\"tools\": []}",
		"yaml/soul.md": "x", "yaml/toolset.yaml": "- read_file", "latin/soul.md": "caf\xe9",
	} {
		want(t, "error", root.Write("templates/"+name, []byte(text)), nil)
	}
	all, err := All(root)
	want(t, "error", err, nil)
	named := func(name string) Template {
		return all[slices.IndexFunc(all, func(t Template) bool { return t.Name == name })]
	}
	want(t, "reviewer's files", named("reviewer").Files, map[string][]byte{Soul: []byte("Hi\n")})
	wantIn(t, fmt.Sprint(named("reviewer").Toolset), "read_file search_files")
	want(t, "engineer's tools", named("engineer").Toolset, []string{"shell"})
	wantIn(t, string(named("engineer").Files[Soul])+named("engineer").Description, "software", "tests code")
	want(t, "poet's files", named("poet").Files, map[string][]byte{Soul: []byte("I rhyme.\n"), "meanings/odes.md": []byte("# Odes\n")})
	for name, cause := range map[string]string{"mute": "soul.md is missing", "typo": "template.json, line 3", "yaml": "toolset.yaml is no part", "latin": "save it as UTF-8"} {
		wantIn(t, named(name).Problem, cause)
	}
}

func personality(files ...string) (*Personality, error) {
	all := map[string][]byte{"SOUL.md": []byte("I plan.")}
	for pair := range slices.Chunk(files, 2) {
		all[pair[0]] = []byte(pair[1])
	}
	return ParsePersonality("sage", all)
}

func TestAConfigReadsTheSameHoweverItIsTyped(t *testing.T) {
	for _, text := range []string{
		"name: Sage\ndescription: Plans: long ones\nmodel: qwen3:8b\nmodel.deep: big\ncapabilities: a, b\nfs_reach.read: ~/x y, /${self}\nplugins:   # none\n",
		"\ufeff---\r\nName : 'Sage' # her\r\n\r\ndescription: \"Plans: long ones\"\r\nmodel.default: qwen3:8b\r\nmodel.deep:\tbig\r\ncapabilities: \"a\", \"b\",\r\nfs_reach.read: \"~/x y, /${self}\"",
		"name: Sage\ndescription: >\n  Plans:\n  long ones\nmodel:\n  default: qwen3:8b\n  deep: big\ncapabilities: [a, b]\nfs_reach:\n  read:\n  - ~/x y\n  - /${self}\n",
	} {
		p, err := personality("config.yaml", text)
		if err != nil {
			t.Fatal(err)
		}
		want(t, text, fmt.Sprintf("%q", []any{p.Name, p.Description, p.Model, p.Tiers, p.Capabilities, p.Reach, p.Notes}),
			`["Sage" "Plans: long ones" "qwen3:8b" map["deep":"big"] ["a" "b"] [{"read" "~/x y"} {"read" "/sage"}] []]`)
	}
}

func TestAToolsetIsUnrestrictedOnlyWhenItsFileIsAbsent(t *testing.T) {
	for text, expected := range map[string][]string{
		"# hers\n- a # first\n\n  - \"b\"\r\n": {"a", "b"}, "tools:\n  - a\n": {"a"}, "[a, b]": {"a", "b"}, "# none\n": {}, "": {},
	} {
		p, _ := personality("Toolset.yml", text)
		want(t, text, p.Toolset, expected)
	}
	p, _ := personality()
	want(t, "toolset", p.Toolset, []string(nil))
}

func TestSkillsBecomeInstructions(t *testing.T) {
	p, err := personality(
		"skills/tidy.md", "# Tidying\nPut it away.", "skills/office/tidy/SKILL.md", "---\nname: Filing\ndescription: For papers\n---\nSee rules.txt.",
		"skills/office/tidy/rules.txt", "A to Z", "skills/shed/tidy/skill.md", "---\nrequired_tools: [broom]\n---\nSweep.", "skills/pending/new.md", "x", "skills/stray.png", "x",
	)
	want(t, "error", err, nil)
	want(t, "files", p.Files, map[string][]byte{
		Soul: []byte("I plan.\n"), "meanings/tidy.md": []byte("# Tidying\nPut it away.\n"), "meanings/tidy/rules.txt": []byte("A to Z"),
		"meanings/tidy/SKILL.md": []byte("---\nname: Filing\ndescription: For papers\n---\nSee rules.txt.\n"), "meanings/tidy-2/SKILL.md": []byte("---\n---\nSweep.\n"),
	})
	wantIn(t, fmt.Sprint(p.Notes), "stray.png")
}

func TestABadPersonalityIsRefusedWithItsCause(t *testing.T) {
	for cause, files := range map[string][]string{
		"config.yaml, line 3": {"config.yaml", "\nname: x\nwhat is this"}, "no SOUL.md": {"SOUL.md", " "}, "global or per-personality": {"config.yaml", "memoryScope: mine"},
		"no path within": {"skills/x/../../grants.json", "[]"}, "16 MiB": {"skills/x/big", strings.Repeat("x", maxFolder)},
	} {
		_, err := personality(files...)
		wantIn(t, fmt.Sprint(err), cause)
	}
	folder, private := t.TempDir(), filepath.Join(t.TempDir(), "private")
	want(t, "error", os.WriteFile(private, []byte("x"), 0o600), nil)
	if os.Symlink(private, filepath.Join(folder, "USER.md")) == nil {
		_, err := ReadPersonality(folder)
		wantIn(t, fmt.Sprint(err), "USER.md is not a plain file within the folder")
	}
}

func FuzzPersonality(f *testing.F) {
	f.Add("name: 'a' # b\nsafety:\n  x: >\n    y\n- [z]\ncapabilities: \"")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := personality("config.yaml", text, "toolset.yaml", text, "skills/x.md", text)
		if err == nil && (p.Toolset == nil || strings.Contains(p.Description, "\n")) {
			t.Errorf("%q gave %+v", text, p)
		}
	})
}
