//go:build real && linux

package main

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	model "eternego/organs/organstest"
	"eternego/persona/personatest"
)

// These are not named TestReal…, since check-real must not change the machine. `make check-dist` runs them.

// terminal is one user's shell, in one folder.
type terminal struct {
	t      *testing.T
	folder string
	start  []string // what comes before bash
}

// run runs a script, which must succeed and print each of wants.
func (s terminal) run(script string, wants ...string) string {
	s.t.Helper()
	args := append(append([]string{}, s.start...), "bash", "-euo", "pipefail", "-c", script)
	cmd := exec.Command(args[0], args[1:]...)
	var said bytes.Buffer
	cmd.Dir, cmd.Stderr = s.folder, &said
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s%s", script, err, out, &said)
	}
	for _, want := range wants {
		if !bytes.Contains(out, []byte(want)) {
			s.t.Fatalf("%s printed no %q:\n%s%s", script, want, out, &said)
		}
	}
	return strings.TrimSpace(string(out))
}

// throwAway returns root's terminal in the checkout, and that of a new user who is removed afterwards.
func throwAway(t *testing.T) (admin, user terminal) {
	if _, err := os.Stat("/etc/debian_version"); err != nil || os.Geteuid() != 0 || os.Getenv("ETERNEGO_THROWAWAY") != "1" {
		t.Fatal("this installs a package and adds a user; on a throw-away Debian machine, run it as root with ETERNEGO_THROWAWAY=1")
	}
	if _, err := os.Stat("/usr/bin/eternego"); err == nil {
		t.Fatal("eternego is installed here, and this would remove it; use another machine")
	}
	checkout, err := filepath.Abs("../..")
	personatest.Must(t, err)
	mind := model.New(obliging).Serve()
	t.Cleanup(mind.Close)
	admin = terminal{t: t, folder: checkout}
	name := "ada" + strings.ToLower(rand.Text()[:8])
	folder := "/home/" + name
	admin.run("useradd --create-home --home-dir " + folder + " " + name)
	t.Cleanup(func() { admin.run("userdel --force --remove " + name) })
	user = terminal{t, folder, []string{"setpriv", "--reuid", name, "--regid", name, "--init-groups",
		"env", "-i", "HOME=" + folder, "PATH=" + folder + "/.local/bin:/usr/bin:/bin", "MODEL=" + mind.URL}}
	t.Cleanup(func() { user.run("if command -v eternego; then eternego daemon stop; fi") })
	return admin, user
}

// mainJob has her born, work and sleep under a daemon, and come back on a new root.
func mainJob(user terminal) {
	user.t.Helper()
	user.run(`[ "$(id -u)" != 0 ]; eternego create Ada --provider openai-compatible --model scripted --url $MODEL > words`)
	user.run(`eternego chat --listen 127.0.0.1:0 <<< 'FACT Keeps bees on the roof'; test -e .eternego/daemon.json`, "You said: FACT")
	user.run(`eternego -z 'call write_file {"path":"list.txt","content":"honey"}'`)
	user.run(`eternego -z 'call shell {"command":"tr a-z A-Z < list.txt"}'`, "Result: HONEY")
	user.run(`eternego sleep; eternego daemon stop; cp -r .eternego/diary/* carried`)
	user.run(`eternego restore carried --root new < words`, "Ada is back")
	user.run(`eternego -z prompt --root new`, "\n- Keeps bees on the roof\n")
	user.run(`eternego recall bees --root new`, "FACT Keeps bees on the roof")
}

func TestDistFromTheDeb(t *testing.T) {
	admin, user := throwAway(t)
	admin.run("make dist TARGETS=linux/" + runtime.GOARCH + "; cd bin/dist; sha256sum -c SHA256SUMS")
	t.Cleanup(func() { admin.run("dpkg --purge eternego") })
	admin.run("dpkg -i bin/dist/*.deb")
	version := strings.ReplaceAll(admin.run("dpkg-query -W -f '${Version}' eternego"), "~", "-")
	user.run("command -v eternego; eternego version", "/usr/bin/eternego", "eternego v"+version+"\n")
	user.run(". /usr/share/bash-completion/completions/eternego; complete -p eternego", "__start_eternego")
	mainJob(user)

	const everything = "find .eternego -type f -exec sha256sum {} + | sort"
	before := user.run(everything, "person.md", "life.db")
	admin.run("dpkg --purge eternego; test ! -e /usr/bin/eternego -a ! -e /usr/share/doc/eternego")
	if after := user.run(everything); after != before {
		t.Errorf("her files were\n%s\nand after the purge are\n%s", before, after)
	}
	admin.run("dpkg -i bin/dist/*.deb")
	user.run("eternego -z prompt", "\n- Keeps bees on the roof\n")

	// The same commit, in another folder at a later time. A checkout with changes is no commit, so there it takes two clones.
	sums := func() string {
		return admin.run("umask 077; git clone -q file://$PWD " + t.TempDir() + "/clone && cd $_; make -s dist TARGETS=linux/" + runtime.GOARCH + " >&2; cat bin/dist/SHA256SUMS")
	}
	first := admin.run("cat bin/dist/SHA256SUMS")
	if strings.HasSuffix(version, ".dirty") {
		first = sums()
	}
	if second := sums(); first != second {
		t.Errorf("one build gave\n%s\nand another\n%s", first, second)
	}
}

// Signed by minisign itself. The program that she starts with is the same source under an older version.
func TestDistUpdatesFromALocalServer(t *testing.T) {
	admin, user := throwAway(t)
	keys := t.TempDir()
	admin.run("make dist TARGETS=linux/" + runtime.GOARCH + "; minisign -G -W -p " + keys + "/pub -s " + keys + "/key; minisign -S -s " + keys + "/key -m bin/dist/SHA256SUMS")
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(admin.folder, "bin", "dist"))))
	defer server.Close()
	user.run("mkdir -p .local/bin")
	admin.run("go build -ldflags '-X main.release=v0.0.0-old' -o " + user.folder + "/.local/bin/eternego ./cmd/eternego")
	user.run(`eternego create Ada --provider openai-compatible --model scripted --url $MODEL; eternego chat --listen 127.0.0.1:0 <<< 'I keep bees'`)
	user.run("eternego update from "+server.URL+" --key "+admin.run("tail -n 1 "+keys+"/pub")+"; eternego update", "eternego went from v0.0.0-old to v")
	packed := admin.run("tar xOf bin/dist/eternego_*.tar.gz --wildcards '*/eternego' | sha256sum")
	user.run(`sha256sum < /proc/$(sed -n 's/.*"pid": *//p' .eternego/daemon.json | tr -dc 0-9)/exe`, packed)
	user.run("eternego update; eternego recall bees; ls -A .local/bin | wc -l", "there is nothing newer", "I keep bees", "\n1\n")
}

// Root builds, since Go's caches are root's. The clone is gone before she is born.
func TestDistFromAGitURL(t *testing.T) {
	admin, user := throwAway(t)
	builder := terminal{t: t, folder: t.TempDir()}
	builder.start = []string{"env", "ETERNEGO_URL=", "ETERNEGO_HOME=" + builder.folder + "/root", "PATH=" + builder.folder + "/bin:" + os.Getenv("PATH")}
	builder.run(`mkdir root bin; echo '{"listen": "127.0.0.1:0"}' > root/settings.json; ln -s /bin/true bin/xdg-open`)
	builder.run("git clone -q 'file://" + admin.folder + "' eternego")
	builder.run(`cd eternego; trap 'bin/eternego daemon stop' EXIT; eval "$(grep -m 1 '^make ' README.md)"`, "/signin?code=")
	builder.run("install -D eternego/bin/eternego " + user.folder + "/.local/bin/eternego; rm -r eternego")
	mainJob(user)
}
