package gate

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"eternego/cycle/sandbox"
	"eternego/home"
	"eternego/home/secrets"
)

// Shell returns what a command may reach. folder, if not empty, is where it wants to work instead
// of her workspace. One that she may only read is enough, unless she says that she means to write.
func (g *Gate) Shell(command, folder string, write, network bool) (sandbox.Policy, error) {
	policy := sandbox.Policy{Dir: g.resolve(folder), Scratch: g.scratch(), Network: network, Bare: !sandbox.Available()}
	workspace := real(string(g.Workspace()))
	var needs []home.Grant
	var wishes []string
	if !within(policy.Dir, workspace) && !g.InProject(policy.Dir) && (write || g.skill(policy.Dir) == "" && !g.granted(home.Grant{Kind: home.GrantRead, Target: policy.Dir})) {
		if _, err := g.checkFolder(policy.Dir); err != nil {
			return policy, err
		}
		needs, wishes = append(needs, home.Grant{Kind: home.GrantWrite, Target: policy.Dir}), append(wishes, " in "+policy.Dir)
	}
	if policy.Bare {
		needs, wishes = append(needs, home.Grant{Kind: home.GrantTool, Target: ShellUnsandboxed}), append(wishes, " with your full rights, since this machine has no sandbox")
	} else if network {
		needs, wishes = append(needs, home.Grant{Kind: home.GrantTool, Target: ShellNetwork}), append(wishes, " with the network")
	}
	lent, err := g.borrow(command)
	if err != nil {
		return policy, err
	}
	if len(lent) > 0 {
		needs, wishes = append(needs, lent.needs(toCommands)...), append(wishes, " with "+lent.String())
	}
	if err := g.Ask("run a command"+strings.Join(wishes, ",")+": "+command, needs...); err != nil {
		return policy, err
	}
	for _, name := range lent.names() {
		policy.Secrets = append(policy.Secrets, sandbox.Secret{Ref: secrets.Ref(name), Value: lent[name]})
	}
	forbidden := g.forbidden()
	policy.Read = append(programs(sandbox.Programs(), forbidden), g.skills()...)
	policy.Write = []string{workspace, policy.Scratch}
	if g.InProject(g.Folder) {
		policy.Write = append(policy.Write, g.Folder)
	}
	for _, grant := range g.Grants {
		switch grant.Kind {
		case home.GrantRead:
			policy.Read = append(policy.Read, g.folders(grant).carve(forbidden)...)
		case home.GrantWrite:
			policy.Write = append(policy.Write, g.folders(grant).carve(forbidden)...)
		}
	}
	return policy, g.Workspace().Make()
}

// programs returns what may be read of folders that hold programs.
func programs(folders, forbidden []string) (allowed []string) {
	// What the system itself keeps from this user needs no rule of ours.
	readable := slices.DeleteFunc(slices.Clone(forbidden), func(path string) bool {
		if !under(path, folders) && !holdsAny(path, folders) {
			return true
		}
		_, err := os.Lstat(path)
		return err != nil || sandbox.Shut(path)
	})
	for _, path := range folders {
		allowed = append(allowed, carve(path, readable)...)
	}
	return allowed
}

// Confine starts a program that parses a file from outside. Where there is a sandbox,
// it can read that file and the system's programs, write nothing, and use no network.
func (g *Gate) Confine(program *exec.Cmd, file string) (end func(), err error) {
	folders := append(sandbox.Programs(), real(program.Path))
	for _, path := range []string{program.Path, real(program.Path)} { // one that is installed apart from the system has its libraries beside it
		for _, name := range []string{"lib", "lib64", "Cellar"} {
			folders = append(folders, real(filepath.Join(path, "..", "..", name)))
		}
	}
	return sandbox.Start(program, sandbox.Policy{Read: append(programs(folders, g.forbidden()), real(file)), Bare: !sandbox.Available()})
}

// Ventures reports whether all that a command prints is outside text: it has the network or a project's
// folder, or works in a folder of her person's. Any other is watched. This marks; it confines nothing.
func (g *Gate) Ventures(policy sandbox.Policy) bool {
	return policy.Network || g.Folder != "" || !within(policy.Dir, real(string(g.Workspace()))) || policy.Bare
}

// carve returns paths that cover all of path but what is forbidden. A sandbox
// only allows, so a folder that holds something forbidden is allowed entry by entry.
func carve(path string, forbidden []string) (allowed []string) {
	switch {
	case under(path, forbidden):
		return nil
	case !holdsAny(path, forbidden):
		return []string{path}
	}
	inside := slices.DeleteFunc(slices.Clone(forbidden), func(each string) bool { return !within(each, path) })
	entries, _ := os.ReadDir(path) // what cannot be listed is not allowed
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			allowed = append(allowed, carve(filepath.Join(path, entry.Name()), inside)...)
		}
	}
	return allowed
}
