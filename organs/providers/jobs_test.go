package providers_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"eternego/organs"
	"eternego/organs/aloud"
	model "eternego/organs/organstest"
	"eternego/organs/providers"
)

func task(job organs.Job, text string, media ...organs.Media) organs.Request {
	return organs.Request{Job: job, Once: true, Messages: []organs.Message{{Role: organs.User, Text: text, Media: media}}}
}

var voiceNote = organs.Media{Type: "audio/ogg", Data: []byte("OggS and so on")}

// eachThatOffers runs test where a job is offered, and sees that elsewhere it is refused with a cure and no call.
func eachThatOffers(t *testing.T, job organs.Job, organ string, test func(subject)) {
	eachProvider(t, func(s subject) {
		if providers.Offers(s.config, job) {
			test(s)
			return
		}
		_, _, _, asked := s.ask(task(job, "a bee", voiceNote))
		for _, err := range []error{asked, providers.TestJob(s.Context(), s.config, job, false)} {
			if !errors.Is(err, organs.ErrUnable) || !strings.Contains(err.Error(), organ+".provider") || len(s.model.Heard()) > 0 {
				s.Errorf("the error is %v", err)
			}
		}
	})
}

func TestTheEyeSeesOrSaysThatItCannot(t *testing.T) {
	andAPlugin(t, func(s subject) {
		reply, _, _, err := s.ask(task(organs.Think, "Which is redder?", red(), red()), model.Say("Neither."))
		s.want("the answer", []any{reply.Text, err}, []any{"Neither.", nil})
		s.want("what it was shown", s.model.Heard()[0].Last(), organs.Message{Role: organs.User, Text: "Which is redder?", Media: []organs.Media{red(), red()}})
		s.want("its test", providers.TestJob(s.Context(), s.config, organs.Think, true), nil)
		s.want("a wrong colour costs one more call, to see that the picture counted", len(s.model.Heard()), 3)
		s.model.Blind = true
		if err := providers.TestJob(s.Context(), s.config, organs.Think, true); !errors.Is(err, organs.ErrUnable) || !strings.Contains(err.Error(), "eye.name") {
			s.Errorf("a blind model gave %v", err)
		}
	})
}

func TestAServerThatDropsPicturesIsFoundOut(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"choices":[{"message":{"content":"Green."}}],"usage":{"prompt_tokens":30}}`))
	}))
	defer server.Close()
	if err := providers.TestJob(t.Context(), organs.Config{Provider: "openai-compatible", Model: "m", URL: server.URL}, organs.Think, true); !errors.Is(err, organs.ErrUnable) {
		t.Errorf("the error is %v", err)
	}
}

func TestTheEarWritesDown(t *testing.T) {
	eachThatOffers(t, organs.Listen, "ear", func(s subject) {
		for kind, start := range map[string]string{
			"audio/ogg": "OggS", "audio/wav": "RIFF", "audio/mpeg": "ID3", "audio/flac": "fLaC", "audio/mp4": "....ftyp", "audio/webm": "\x1aE",
		} {
			s.model.Forget()
			sound := organs.Media{Type: kind, Data: []byte(start + " and so on")}
			reply, _, _, err := s.ask(task(organs.Listen, "Who speaks?", sound), model.Say(" Say <think> twice.\n"))
			s.want(kind, []any{reply.Text, reply.Usage.Output, err}, []any{"Say <think> twice.", 7, nil})
			heard := s.model.Heard()[0]
			s.want("what it was played", []any{heard.Job, heard.Last().Media}, []any{organs.Listen, []organs.Media{sound}})
			s.want("it was asked the question", heard.Last().Text == "Who speaks?", providers.MindListens(s.config.Provider))
		}
		s.want("its test", providers.TestJob(s.Context(), s.config, organs.Listen, false), nil)
		_, _, _, err := s.ask(task(organs.Listen, "no recording"))
		s.want("with nothing to hear", errors.Is(err, organs.ErrRejected), true)
	})
}

func TestWhispersOwnServerIsFound(t *testing.T) {
	s := fake(t, "openai-compatible")
	s.model.Habit = model.Whisper
	reply, _, _, err := s.ask(task(organs.Listen, "", organs.Media{Type: "audio/wav", Data: aloud.WAV(nil, 16_000)}), model.Say(" Guten Mor\ngen.\n [BLANK_AUDIO]\n"))
	s.want("the words", []any{reply.Text, err}, []any{"Guten Morgen.", nil})
	if _, _, _, err = s.ask(task(organs.Listen, "", voiceNote)); !errors.Is(err, organs.ErrUnable) || !strings.Contains(err.Error(), "install ffmpeg") {
		t.Errorf("Opus gave %v", err)
	}
}

func TestALongRecordingGoesToGeminiAsAFileAndIsDeleted(t *testing.T) {
	s := fake(t, "gemini")
	long := organs.Media{Type: "audio/ogg", Data: bytes.Repeat([]byte("OggS"), 17<<20/4)}
	reply, _, _, err := s.ask(task(organs.Listen, "", long), model.Say("At length."))
	s.want("the words, and the files left", []any{reply.Text, err, s.model.Uploads()}, []any{"At length.", nil, 0})
	s.want("it arrived whole", bytes.Equal(s.model.Heard()[0].Last().Media[0].Data, long.Data), true)
}

func TestTheMouthSpeaks(t *testing.T) {
	eachThatOffers(t, organs.Speak, "mouth", func(s subject) {
		want := organs.Media{Type: "audio/ogg", Data: append([]byte("OggS"), model.Samples("Good morning.")...)}
		wav := organs.Media{Type: "audio/wav", Data: aloud.WAV(model.Samples("Good morning."), 24_000)}
		if s.config.Provider == "gemini" || s.config.Provider == "xai" {
			want = wav
		}
		reply, _, _, err := s.ask(task(organs.Speak, "Good morning."))
		s.want("a short text", []any{reply.Media, err, reply.Usage.Input > 0}, []any{&want, nil, true})

		s.model.Forget()
		s.model.Habit, s.config.Voice = model.NoOpus, "her-own"
		reply, _, _, err = s.ask(task(organs.Speak, "Good morning."))
		s.want("where there is no Opus", []any{reply.Media, err, s.model.Heard()[0].Voice}, []any{&wav, nil, "her-own"})

		s.model.Forget()
		long := strings.TrimSpace(strings.Repeat("The bees are busy on the roof today. ", 500))
		reply, _, _, err = s.ask(task(organs.Speak, long))
		var parts []string
		for _, heard := range s.model.Heard() {
			parts = append(parts, heard.Last().Text)
		}
		s.want("it was said in parts that end with a sentence", []any{len(parts) > 1, strings.Join(parts, " ") == long, parts[0][len(parts[0])-6:]}, []any{true, true, "today."})
		s.want("they were joined", err == nil && bytes.Equal(reply.Media.Data, aloud.WAV(model.Samples(strings.Join(parts, "")), 24_000)), true)
		s.want("its test", providers.TestJob(s.Context(), s.config, organs.Speak, false), nil)
	})
}

func TestTheImaginationDraws(t *testing.T) {
	eachThatOffers(t, organs.Draw, "imagination", func(s subject) {
		s.want("its test, which draws nothing", []any{providers.TestJob(s.Context(), s.config, organs.Draw, false), len(s.model.Heard())}, []any{nil, 0})
		for _, s.model.Habit = range []string{"", model.NewerOpenAI} {
			reply, _, _, err := s.ask(task(organs.Draw, "a red square"), model.Answer{Media: new(red())})
			s.want("the picture", []any{reply.Media, err, reply.Usage.Output, s.model.Heard()[0].Last().Text}, []any{new(red()), nil, 7, "a red square"})
		}
		_, _, _, err := s.ask(task(organs.Draw, "a red square"), model.Say("I would rather not."))
		s.want("no picture is a refusal", errors.Is(err, organs.ErrRefused), true)
		s.config.Model = "script"
		s.want("an unknown model", errors.Is(providers.TestJob(s.Context(), s.config, organs.Draw, false), organs.ErrUnknownModel), true)
		s.config.Model, s.model.Key = model.Name, "the-right-key"
		s.want("no key", strings.Contains(providers.TestJob(s.Context(), s.config, organs.Draw, false).Error(), "refused the key"), true)
	})
}

func TestAzureFindsJobsOnTheOlderPath(t *testing.T) {
	s := fake(t, "azure")
	s.model.Habit = model.OlderAzure
	reply, _, _, err := s.ask(task(organs.Listen, "", voiceNote), model.Say("Heard."))
	s.want("the words", []any{reply.Text, err, s.model.Heard()[0].Path}, []any{"Heard.", nil, "/openai/deployments/scripted/audio/transcriptions"})
}

func TestEmbeddings(t *testing.T) {
	eachProvider(t, func(s subject) {
		weights, served := model.Weights{Seed: 1, Dimensions: 8}, &model.Embedder{Key: "the-right-key"}
		served.Load(model.Name, weights)
		server := served.Serve()
		defer server.Close()
		_, path, _ := strings.Cut(strings.TrimPrefix(s.config.URL, "http://"), "/")
		s.config.URL, s.config.Key = server.URL+"/"+path, "the-right-key"
		embedder, err := providers.OpenEmbedder(s.config)
		if s.config.Provider == "anthropic" || s.config.Provider == "xai" {
			s.want("it has none", err != nil && strings.Contains(err.Error(), "no embedding models"), true)
			return
		}
		texts := append(slices.Repeat([]string{"bees"}, 40), "honey")
		vectors, err := embedder.Embed(s.Context(), texts)
		if err != nil {
			s.Fatal(err)
		}
		s.want("the vectors", [][]float32{vectors[0], vectors[40]}, [][]float32{weights.Vector("bees"), weights.Vector("honey")})
	})
}
