//go:build real

package providers_test

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"eternego/organs"
	"eternego/organs/media"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
)

func started(t *testing.T, variable string) string {
	if os.Getenv(variable) == "" {
		t.Fatalf("%s is not set; run this with `make check-real`", variable)
	}
	return os.Getenv(variable)
}

// contract runs the neutral cases, but for those about a part of the request that the server is known to ignore.
func contract(t *testing.T, config organs.Config, limit int, lacks ...string) {
	for _, name := range slices.Sorted(maps.Keys(neutral)) {
		if !slices.Contains(lacks, name) {
			t.Run(name, func(t *testing.T) { neutral[name](subject{t, model.New(nil), config, limit}) })
		}
	}
}

// Both servers also offer Anthropic's API and the Responses API, so those providers meet a server that we did not write.
func TestRealLocalServers(t *testing.T) {
	ollama, llama := started(t, "ETERNEGO_REAL_URL"), started(t, "ETERNEGO_REAL_LLAMA_URL")
	for _, c := range []struct {
		server, provider, url string
		lacks                 []string
	}{
		{"Ollama", "ollama", ollama, nil},
		{"Ollama", "openai-compatible", ollama, []string{"a picture"}},
		{"Ollama", "anthropic", ollama, []string{"a picture", "schema"}},
		{"Ollama", "openai", ollama, []string{"a picture"}},
		{"llama.cpp", "openai-compatible", llama, []string{"an unknown model"}},
		{"llama.cpp", "anthropic", llama, []string{"an unknown model", "schema"}},
		{"llama.cpp", "openai", llama, []string{"an unknown model", "schema"}},
	} {
		t.Run(c.server+"/"+c.provider, func(t *testing.T) {
			contract(t, organs.Config{Provider: c.provider, URL: c.url, Model: started(t, "ETERNEGO_REAL_MODEL")}, 48, c.lacks...)
			err := providers.TestJob(t.Context(), organs.Config{Provider: c.provider, URL: c.url, Model: started(t, "ETERNEGO_REAL_MODEL")}, organs.Think, true)
			if !errors.Is(err, organs.ErrUnable) {
				t.Errorf("as an Eye, a model that cannot see gave %v", err)
			}
		})
	}
	s := at(t, organs.Config{Provider: "openai-compatible", URL: llama, Model: started(t, "ETERNEGO_REAL_MODEL")})
	_, _, _, err := s.ask(organs.Say("", strings.Repeat("bees and ", 4000)))
	s.want("a prompt beyond llama.cpp's context", errors.Is(err, organs.ErrContextFull), true)
	for _, job := range []organs.Job{organs.Listen, organs.Speak} {
		if err := providers.TestJob(t.Context(), s.config, job, false); !errors.Is(err, organs.ErrUnable) {
			t.Errorf("asked to %s, llama.cpp gave %v", job, err)
		}
	}
}

func recording(t *testing.T, extension, kind string) organs.Media {
	spoken, coded := filepath.Join(t.TempDir(), "spoken.wav"), filepath.Join(t.TempDir(), "coded."+extension)
	for _, command := range [][]string{
		{"espeak-ng", "-v", "en-us", "-s", "130", "-w", spoken, "Good morning. Please remember that the meeting is on Monday."},
		{"ffmpeg", "-v", "error", "-i", spoken, "-ar", "16000", coded},
	} {
		if said, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v %s", command[0], err, said)
		}
	}
	data, err := os.ReadFile(coded)
	if err != nil {
		t.Fatal(err)
	}
	return organs.Media{Type: kind, Data: data}
}

func (s subject) hears(sound organs.Media) {
	ear, err := providers.Open(s.config)
	if err != nil {
		s.Fatal(err)
	}
	unconfined := func(program *exec.Cmd, _ string) (func(), error) { return func() {}, program.Start() }
	reply, err := media.Fitted(ear, unconfined).Ask(s.Context(), task(organs.Listen, "", sound), organs.Unheard)
	if s.Logf("%s: %q", sound.Type, reply.Text); err != nil || !strings.Contains(strings.ToLower(reply.Text), "remember") {
		s.Errorf("it heard %q, %v", reply.Text, err)
	}
}

func TestRealEar(t *testing.T) {
	s := at(t, organs.Config{Provider: "openai-compatible", URL: started(t, "ETERNEGO_REAL_WHISPER_URL"), Model: "whisper"})
	s.want("its test", providers.TestJob(t.Context(), s.config, organs.Listen, false), nil)
	for extension, kind := range map[string]string{
		"wav": "audio/wav", "mp3": "audio/mpeg", "opus": "audio/ogg", "flac": "audio/flac", "m4a": "audio/mp4", "webm": "audio/webm",
	} {
		s.hears(recording(t, extension, kind))
	}
}

// A service is called, at its usual small cost, only if its key is in the environment. ETERNEGO_REAL_OPENAI_MODEL and its
// like name the model, which is otherwise the first of the list that calls a tool; …_EAR, …_MOUTH and …_IMAGINATION add those.
func TestRealHostedServices(t *testing.T) {
	first := func(variables []string) (value string) {
		for _, variable := range variables {
			value = cmp.Or(value, os.Getenv(variable))
		}
		return value
	}
	for _, kind := range providers.Kinds() {
		if !kind.NeedsKey {
			continue
		}
		t.Run(kind.Name, func(t *testing.T) {
			named := func(what string) string { return os.Getenv("ETERNEGO_REAL_" + strings.ToUpper(kind.Name) + "_" + what) }
			s := at(t, organs.Config{Provider: kind.Name, URL: first(kind.URLEnv), Key: organs.Secret(first(kind.KeyEnv)), Model: named("MODEL")})
			if s.config.Key == "" {
				t.Skipf("%s is not set", kind.KeyEnv[0])
			}
			if s.config.Model == "" {
				s.config.Model = firstThatWorks(t, s.config)
			}
			contract(t, s.config, 0)
			if s.config.Model = named("EAR"); s.config.Model != "" {
				s.hears(recording(t, "opus", "audio/ogg"))
			}
			for job, what := range map[organs.Job]string{organs.Speak: "MOUTH", organs.Draw: "IMAGINATION"} {
				if s.config.Model = named(what); s.config.Model != "" {
					reply, _, _, err := s.ask(task(job, "A bee on a roof."))
					s.want(what, []any{err, reply.Media != nil}, []any{nil, true})
				}
			}
		})
	}
}

func firstThatWorks(t *testing.T, config organs.Config) string {
	server, err := providers.List(t.Context(), config)
	for _, config.Model = range server.Models {
		if tested, warning, err := providers.Test(t.Context(), config); err == nil && warning == "" && !tested.BySchema {
			t.Log("the model is", config.Model)
			return config.Model
		}
	}
	t.Fatalf("none of %d models calls a tool (%v)", len(server.Models), err)
	return ""
}
