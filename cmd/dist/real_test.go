//go:build real && linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"eternego/home/hometest"
)

var must = hometest.Must

// shell runs a script, which must succeed, in a folder.
func shell(t *testing.T, folder, script string) string {
	t.Helper()
	out, err := output(folder, []string{"TZ=UTC", "LC_ALL=C", "GIT_CONFIG_GLOBAL=/dev/null"}, "bash", "-euo", "pipefail", "-c", script)
	must(t, err)
	return strings.TrimSpace(string(out))
}

// standIns writes a release of all six targets whose programs only hold their target's name.
func standIns(t *testing.T) (out string) {
	targets, err := parseTargets(strings.Fields("linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"))
	must(t, err)
	r := release{source: "../..", out: t.TempDir(), version: "1.2.0-rc1", time: time.Date(2026, 3, 4, 5, 6, 8, 0, time.UTC)}
	r.desktop = func(each target) ([]byte, error) { return []byte("tray of " + each.system), nil }
	r.beside, err = companions(r.source, "echo")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(r.out, "eternego_1.1.0_linux_amd64.deb"), nil, 0o600))
	must(t, r.write(targets, func(each target) (string, error) {
		path := filepath.Join(t.TempDir(), "program")
		return path, os.WriteFile(path, []byte(each.system+"/"+each.arch), 0o600)
	}))
	return r.out
}

func TestDistPacksEveryTargetTheSameEachTime(t *testing.T) {
	out := standIns(t)
	expect := func(script string, wants ...string) {
		t.Helper()
		got := strings.Join(strings.Fields(shell(t, out, script)), " ")
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s gave no %q in:\n%s", script, want, got)
			}
		}
	}
	expect(`echo "$(sha256sum -c SHA256SUMS | grep -c ': OK$') of $(ls | wc -l)."`, "10 of 11.")
	for arch, inRPM := range map[string]string{"amd64": "x86_64", "arm64": "aarch64"} {
		for _, system := range []string{"linux", "darwin"} {
			name := "eternego_1.2.0-rc1_" + system + "_" + arch
			expect("tar xOf "+name+".tar.gz "+name+"/{eternego,completions/eternego.zsh}", system+"/"+arch+"completion zsh")
			expect("tar tvf "+name+".tar.gz", "-rwxr-xr-x 0/0", "2026-03-04 05:06 "+name+"/eternego ", name+"/docs/install.md")
		}
		name := "eternego_1.2.0-rc1_windows_" + arch
		expect("unzip -p "+name+".zip "+name+"/{eternego.exe,completions/eternego.ps1}", "windows/"+arch+"completion powershell")
		expect("unzip -p "+name+".zip "+name+"/eternego-desktop.exe", "tray of windows")

		name = "eternego_1.2.0-rc1_linux_" + arch
		everywhere := []string{"/usr/bin/eternego-desktop", "/usr/share/applications/eternego.desktop", "/usr/share/bash-completion/completions/eternego", "/usr/share/fish/vendor_completions.d/eternego.fish", "/usr/share/doc/eternego/docs/install.md"}
		expect("dpkg-deb -f "+name+".deb", "Version: 1.2.0~rc1 ", "Architecture: "+arch)
		expect("dpkg-deb -c "+name+".deb", append(everywhere, "-rwxr-xr-x root/root 11 2026-03-04 05:06 ./usr/bin/eternego", "/zsh/vendor-completions/_eternego")...)
		expect("dpkg-deb --fsys-tarfile "+name+".deb | tar xO ./usr/bin/eternego", "linux/"+arch)
		expect("rpm -qpi "+name+".rpm", "Version : 1.2.0~rc1 ", "Architecture: "+inRPM, "Build Host : localhost")
		expect("rpm -qplv "+name+".rpm", append(everywhere, "-rwxr-xr-x 1 root root 11 ", "/zsh/site-functions/_eternego")...)
		expect("rpm2archive - < "+name+".rpm | tar xzO ./usr/bin/eternego", "linux/"+arch)
	}

	time.Sleep(2 * time.Second) // a zip's clock ticks no faster
	defer syscall.Umask(syscall.Umask(0o077))
	t.Setenv("TZ", "Asia/Tokyo")
	if first, second := shell(t, out, "cat SHA256SUMS"), shell(t, standIns(t), "cat SHA256SUMS"); first != second {
		t.Errorf("first:\n%s\nlater, elsewhere and under another umask:\n%s", first, second)
	}
}

func TestDistVersionsRiseWithTheCommits(t *testing.T) {
	source := t.TempDir()
	if _, _, err := describe(source); err == nil {
		t.Error("a folder that is no clone has a version")
	}
	const commit = "git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m change"
	before := "0"
	for _, step := range [][2]string{
		{"git init -q; GIT_COMMITTER_DATE=2026-03-04T07:06:08+02:00 " + commit, "0.0.0+20260304050608.gHEAD"},
		{"git tag v1.2.0; git tag very-good", "1.2.0"},
		{"touch new", "1.2.0+20260304050608.gHEAD.dirty"},
		{"rm new; GIT_COMMITTER_DATE=2026-03-05T00:00:00Z " + commit, "1.2.0+20260305000000.gHEAD"},
		{"git tag v1.2.1", "1.2.1"},
	} {
		want := strings.Replace(step[1], "HEAD", shell(t, source, step[0]+"; git rev-parse --short=12 HEAD"), 1)
		version, _, err := describe(source)
		if version != want || err != nil {
			t.Fatalf("after %s the version is %q (%v), want %s", step[0], version, err, want)
		}
		shell(t, source, "dpkg --compare-versions "+before+" lt "+version)
		before = version
	}
}

func TestDistRefusesWhatIsNoTarget(t *testing.T) {
	for _, names := range [][]string{nil, {"linux"}, {"macos/arm64"}, {"linux/amd64", "linux/386"}} {
		if _, err := parseTargets(names); err == nil {
			t.Errorf("%q is taken", names)
		}
	}
}
