package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"eternego/home"
	model "eternego/organs/organstest"
	"eternego/panel/client"
	"eternego/persona/personatest"
)

// The two machines share a disk here, so what lies between them fails the test if a path of the client's ever crosses.
func TestCommandsAgainstAnotherMachine(t *testing.T) {
	mind := model.New(obliging).Serve()
	t.Cleanup(mind.Close)
	root, err := home.OpenRoot(t.TempDir())
	personatest.Must(t, err)
	process, daemon := startDaemon(t, root, "127.0.0.1:0")
	t.Cleanup(func() { _ = process.Wait() })
	address, err := url.Parse(daemon.URL)
	personatest.Must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(address)
	between := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/gone/api/personas" {
			panic(http.ErrAbortHandler)
		}
		body, _ := io.ReadAll(r.Body)
		if strings.Contains(r.RequestURI+string(body), "script-remote") {
			t.Errorf("%s was sent a path of the client's: %.300s", r.URL.Path, body)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(between.Close)

	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", "remote", "remote.txtar")},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "MODEL="+mind.URL, "FAR="+between.URL, "THERE="+string(root.Folder), "SHARED="+t.TempDir(),
				"ETERNEGO_URL="+between.URL+"/", "ETERNEGO_TOKEN="+daemon.Token+"\r\n", "GORACE=atexit_sleep_ms=0",
				"HOME="+filepath.Join(env.WorkDir, "user"), "ETERNEGO_HOME="+filepath.Join(env.WorkDir, "root"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// fetch FILE saves what lies at the address that stdout gives.
			"fetch": func(ts *testscript.TestScript, _ bool, args []string) {
				_, path, _ := strings.Cut(ts.ReadFile("stdout"), between.URL)
				body, err := client.Client{URL: between.URL, Token: daemon.Token}.Open(t.Context(), http.MethodGet, strings.Fields(path + " /")[0], nil)
				ts.Check(err)
				defer body.Close()
				data, err := io.ReadAll(body)
				ts.Check(err)
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o600))
			},
		},
	})
}
