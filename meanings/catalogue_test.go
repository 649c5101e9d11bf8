package meanings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"eternego/home"
	"eternego/home/disk"
)

type rig struct {
	*Catalogue
	t    testing.TB
	user disk.Folder
}

func newRig(t testing.TB) rig {
	root, err := home.OpenRoot(t.TempDir())
	h, user := root.Home("ada"), real(t.TempDir())
	t.Cleanup(func() { _ = h.Close() })
	if err := errors.Join(err, h.Furnish(), h.Life.Create()); err != nil {
		t.Fatal(err)
	}
	return rig{Open(h, NewLibrary(user)), t, disk.Folder(user)}
}

// put writes a file that is not fresh.
func (r rig) put(folder disk.Folder, name, text string) {
	path, old := folder.Path(name), time.Now().Add(-time.Hour)
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	for ; path != string(folder); path = filepath.Dir(path) {
		err = errors.Join(err, os.Chtimes(path, old, old))
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) wantOffered(settings home.Skills, tools string, ids ...string) {
	r.t.Helper()
	var got []string
	for _, e := range r.View(settings, strings.Fields(tools), false).Offered() {
		if e.Source != BuiltIn {
			got = append(got, e.ID())
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(ids))) {
		r.t.Errorf("with %+v and %q she is offered %q, want %q", settings, tools, got, ids)
	}
}

func TestSkillsAreFoundWhereTheyLie(t *testing.T) {
	r := newRig(t)
	for _, name := range strings.Fields(`.claude/skills/flat.md .claude/skills/nested/SKILL.md .claude/skills/scope/deep/skill.md .ethos/skills/both.md
		.claude/skills/both/SKILL.md .claude/skills/README.md .claude/skills/nested/reference.md .claude/skills/nested/inner/SKILL.md .claude/skills/.hidden/SKILL.md
		.claude/skills/pending/waiting.md .claude/skills/pending/x/SKILL.md .openclaw/skills/claw/SKILL.md .config/opencode/skills/code/SKILL.md
		.hermes/skills/a/b/herm/SKILL.md mine/own.md work/.claude/skills/proj/SKILL.md work/.opencode/skills/proj2.md`) {
		r.put(r.user, name, "1. Do it.")
	}
	r.put(r.home.Root.Folder, "skills/all.md", "1. Do it.")
	usual := []string{"shared/all", "claude/flat", "claude/nested", "claude/deep", "ethos/both"}
	r.wantOffered(home.Skills{}, "", usual...)
	r.wantOffered(home.Skills{OpenClaw: true, OpenCode: true, Hermes: true, Folders: []string{"~/mine"}}, "",
		append(usual, "openclaw/claw", "opencode/code", "hermes/herm", "folder/own")...)
	if err := r.home.Allow(home.Grant{Kind: home.GrantRead, Target: r.user.Path("work")}); err != nil {
		t.Fatal(err)
	}
	r.wantOffered(home.Skills{}, "", append(usual, "project/proj", "project/proj2")...)
}

func TestASkillIsOfferedOnlyWithWhatItNeeds(t *testing.T) {
	r := newRig(t)
	t.Setenv("SKILL_KEY", "set")
	self, _ := os.Executable()
	for name, matter := range map[string]string{
		"ethos":     "required_tools: [terminal, read_file]\ntags: [Code]",
		"claude":    "allowed-tools: Bash(git add:*), Read, WebSearch, TodoWrite",
		"hermes":    "version: 1.0\ncategory: code\nmetadata:\n  hermes:\n    requires_toolsets: [web]",
		"fallback":  "ethos:\n  fallback_for_tools: [web_extract]",
		"permitted": "ethos:\n  permissions:\n    tools_required: [github_issues]\n  env_required:\n    - name: SKILL_KEY",
		"claw":      fmt.Sprintf(`metadata: {"clawdbot": {"os": [%q], "requires": {"env": ["SKILL_KEY"], "anyBins": ["no-such-program", %q]}}}`, runtime.GOOS, filepath.ToSlash(self)),
		"no-os":     "metadata:\n  openclaw:\n    os: [plan9]",
		"no-bin":    "metadata:\n  openclaw:\n    requires: {bins: [no-such-program]}",
		"no-env":    "metadata:\n  clawdis:\n    requires: {env: [NO_SUCH_VARIABLE]}",
		"manual":    "disable-model-invocation: true",
		"torn":      "required_tools: [shell\n  x: : y",
	} {
		r.put(r.user, ".claude/skills/"+name+"/SKILL.md", "---\nname: "+name+"\n"+matter+"\n---\n1. Do it.")
	}
	const all = "shell read_file http_request github_issues"
	r.wantOffered(home.Skills{}, "read_file", "claude/claw", "claude/fallback")
	r.wantOffered(home.Skills{}, all, "claude/claw", "claude/ethos", "claude/claude", "claude/hermes", "claude/permitted")
	r.wantOffered(home.Skills{Mode: "tags", Tags: []string{"code"}, Allow: []string{"claw"}, Deny: []string{"claude/ethos"}}, all, "claude/claw", "claude/hermes")
	r.wantOffered(home.Skills{Mode: "explicit", Allow: []string{"Manual", "ethos", "claw"}, Deny: []string{"claw"}}, "", "claude/manual")
	r.wantOffered(home.Skills{Mode: "none", Allow: []string{"claw"}}, all)
	r.wantOffered(home.Skills{Deny: []string{"claude/*"}}, all)
}

func TestABeatLooksAtLittleAndStillFindsEveryChange(t *testing.T) {
	r := newRig(t)
	for n := range 200 {
		r.put(r.user, fmt.Sprintf(".claude/skills/s%d/SKILL.md", n), "1. Do it.")
	}
	has := func(c *Catalogue, name string) (Entry, bool) { return c.View(home.Skills{}, nil, false).Named(name) }
	first, _ := has(r.Catalogue, "s0")
	if others, _ := has(Open(r.home.Root.Home("bea"), r.library), "s0"); others.Instruction != first.Instruction {
		t.Error("a second persona has a copy of her own")
	}
	r.library.shelf(r.user.Path(".claude/skills"), "").next = 0
	if err := os.WriteFile(r.user.Path(".claude/skills/s99/SKILL.md"), []byte("---\nname: renamed\n---\nx"), 0o600); err != nil {
		t.Fatal(err)
	}
	beats := 1
	for _, found := has(r.Catalogue, "renamed"); !found && beats < 100; _, found = has(r.Catalogue, "renamed") {
		beats++
	}
	if want := 400/glance + 1; beats != want {
		t.Errorf("an edit to the last of 200 was seen at beat %d, want %d", beats, want)
	}
	if err := r.user.Write(".claude/skills/new/SKILL.md", []byte("x")); err != nil {
		t.Fatal(err)
	}
	if _, found := has(r.Catalogue, "new"); !found {
		t.Error("a new skill is not there at the next beat")
	}
	if same, _ := has(r.Catalogue, "s0"); same.Instruction != first.Instruction {
		t.Error("a file that has not changed was read again")
	}
}

func TestALinkMakesNoSkillOfAnotherFile(t *testing.T) {
	r := newRig(t)
	r.put(r.user, "store/linked/SKILL.md", "1. Do it.")
	r.put(r.user, "private/diary.md", "# Diary")
	r.put(r.user, "private/key", "# Key")
	r.put(r.home.Root.Folder, "personas/bea/home/person.md", "# Bea's person")
	link := func(target, name string) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(r.user.Path(name)), 0o700), os.Symlink(target, r.user.Path(name))); err != nil {
			t.Skip("links cannot be made here:", err)
		}
	}
	link(r.user.Path("store/linked"), ".claude/skills/linked")
	link(r.user.Path("private/diary.md"), ".claude/skills/leak/SKILL.md")
	link(r.user.Path("private/key"), ".claude/skills/key.md")
	link(r.user.Path(".claude/skills"), ".claude/skills/loop")
	link(r.user.Path("private/diary.md"), "work/.claude/skills/diary.md")
	link(r.home.Root.Path("personas/bea/home"), "work/.opencode/skills")
	if err := r.home.Allow(home.Grant{Kind: home.GrantWrite, Target: r.user.Path("work")}); err != nil {
		t.Fatal(err)
	}
	r.wantOffered(home.Skills{}, "", "claude/linked")
}

func TestEveryBuiltInNamesItsTools(t *testing.T) {
	r := newRig(t)
	if offered := r.View(home.Skills{}, nil, false).Offered(); len(offered) != 0 {
		t.Errorf("with no tools she is offered %s", offered[0].ID())
	}
	for _, e := range r.View(home.Skills{}, nil, false).Entries {
		if _, offered := r.View(home.Skills{}, e.needs, false).Named(e.Name); !offered || e.Problem != "" {
			t.Errorf("%s is not offered with %q: %s", e.ID(), e.needs, e.Problem)
		}
	}
}

func TestAnInstructionIsNotNamedAsADevice(t *testing.T) {
	r := newRig(t)
	if err := r.View(home.Skills{}, nil, false).Learn("Aux", "The cable.", "Plug it in."); err != nil {
		t.Fatal(err)
	}
	if !disk.Exists(r.own.path("aux_.md")) || !r.View(home.Skills{}, nil, false).Covers("Aux") {
		t.Error("it is not kept as aux_.md and found by its intention")
	}
}
