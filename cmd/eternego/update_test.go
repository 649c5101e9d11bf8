//go:build unix

package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"aead.dev/minisign"
	"github.com/rogpeppe/go-internal/testscript"

	model "eternego/organs/organstest"
)

// publish VERSION SCRIPT [forged|damaged] puts a release on $RELEASES whose program runs that script, and then eternego under that version.
func publish(key minisign.PrivateKey) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		self, err := exec.LookPath("eternego")
		ts.Check(err)
		program := fmt.Sprintf("#!/bin/sh\n%s\nTEST_RELEASE=v%s exec %s \"$@\"\n", args[1], args[0], self)
		name := fmt.Sprintf("eternego_%s_%s_%s", args[0], runtime.GOOS, runtime.GOARCH)
		var packed bytes.Buffer
		zipped := gzip.NewWriter(&packed)
		archive := tar.NewWriter(zipped)
		for file, content := range map[string]string{"/eternego": program, "/eternego-desktop": "the companion of " + args[0]} {
			ts.Check(archive.WriteHeader(&tar.Header{Name: name + file, Mode: 0o755, Size: int64(len(content))}))
			_, err = archive.Write([]byte(content))
			ts.Check(err)
		}
		ts.Check(archive.Close())
		ts.Check(zipped.Close())
		sums, signer := fmt.Appendf(nil, "%x  %s.tar.gz\n", sha256.Sum256(packed.Bytes()), name), key
		switch args[len(args)-1] {
		case "forged":
			_, signer, _ = minisign.GenerateKey(rand.Reader)
		case "damaged":
			packed.WriteByte(0)
		}
		for file, data := range map[string][]byte{name + ".tar.gz": packed.Bytes(), "SHA256SUMS": sums, "SHA256SUMS.minisig": minisign.Sign(signer, sums)} {
			ts.Check(os.WriteFile(ts.MkAbs(filepath.Join("releases", file)), data, 0o600))
		}
	}
}

func TestUpdates(t *testing.T) {
	public, private, _ := minisign.GenerateKey(rand.Reader)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/update",
		Setup: func(env *testscript.Env) error {
			var asked atomic.Int64
			files := http.FileServer(http.Dir(filepath.Join(env.WorkDir, "releases")))
			releases := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_ = os.WriteFile(filepath.Join(env.WorkDir, "asked"), fmt.Append(nil, asked.Add(1)), 0o600)
				files.ServeHTTP(w, r)
			}))
			mind := model.New(obliging).Serve()
			root := filepath.Join(env.WorkDir, "root")
			env.Defer(func() {
				releases.Close()
				mind.Close()
				_ = exec.Command("eternego", "daemon", "stop", "--root", root).Run()
			})
			env.Vars = append(env.Vars, "RELEASES="+releases.URL, "KEY="+public.String(), "MODEL="+mind.URL, "TEST_RELEASE=v1.0.0")
			self, err := exec.LookPath("eternego")
			if err != nil {
				return err
			}
			for _, folder := range []string{"releases", "bin"} {
				if err := os.MkdirAll(filepath.Join(env.WorkDir, folder), 0o700); err != nil {
					return err
				}
			}
			// By another process, since a file that this one has open for writing can be "busy" in a child of it.
			return errors.Join(exec.Command("cp", self, filepath.Join(env.WorkDir, "bin")).Run(), newUser(env))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"publish": publish(private)},
	})
}
