package organstest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"unicode/utf8"

	"eternego/organs"
	"eternego/organs/aloud"
)

// Samples returns the sound in which the fake says text: two bytes for each of its own.
func Samples(text string) []byte {
	var samples []byte
	for _, b := range []byte(text) {
		samples = append(samples, b, 0)
	}
	return samples
}

// lacks answers as a server does that has a job only on another route.
func (m *Model) lacks(w http.ResponseWriter, r *http.Request) bool {
	switch {
	case m.Habit == OlderAzure && strings.HasPrefix(r.URL.Path, "/openai/v1/"):
		return !known(w, r, "")
	case m.Habit == Realtime:
		fail(w, r, Answer{Status: http.StatusNotFound, Error: "Invalid URL (POST " + r.URL.Path + ")"})
		return true
	case (m.Habit == Whisper) != (r.URL.Path == "/inference"):
		http.NotFound(w, r)
		return true
	}
	return false
}

func (m *Model) transcribe(w http.ResponseWriter, r *http.Request) {
	if m.lacks(w, r) || strings.HasSuffix(r.URL.Path, "transcriptions") && !known(w, r, r.FormValue("model")) {
		return
	}
	var sound organs.Media
	file, header, err := r.FormFile("file")
	if err == nil {
		sound.Type = header.Header.Get("Content-Type")
		sound.Data, err = io.ReadAll(file)
		signs := map[string]string{".wav": "RIFF", ".ogg": "OggS", ".flac": "fLaC", ".mp3": "ID3", ".m4a": "ftyp", ".webm": "\x1aE"}
		if sign := signs[path.Ext(header.Filename)]; sign == "" || !bytes.Contains(sound.Data[:min(len(sound.Data), 8)], []byte(sign)) {
			err = fmt.Errorf("invalid file format: %s", header.Filename)
		}
	}
	switch language := r.FormValue("language"); {
	case (language == "auto") != (m.Habit == Whisper):
		err = fmt.Errorf("language %q: only whisper.cpp takes auto, and without it it hears English", language)
	case m.Habit == Whisper && sound.Type != "audio/wav":
		send(w, http.StatusOK, object{"error": "failed to read audio data"})
		return
	}
	heard := Heard{Model: Name, Path: r.URL.Path, Request: organs.Request{Job: organs.Listen, Messages: []organs.Message{{Role: organs.User, Media: []organs.Media{sound}}}}}
	if answer, ok := m.decide(w, r, &heard, err); ok {
		send(w, http.StatusOK, object{"text": answer.Text, "usage": object{"type": "tokens", "input_tokens": len(sound.Data) / 4, "output_tokens": answer.output()}})
	}
}

func checkSpeech(heard *Heard, longest int) error {
	if heard.Voice == "" || utf8.RuneCountInString(heard.Last().Text) > longest {
		return errors.New("a voice is required, and the input must be shorter")
	}
	return nil
}

// speak sends the script's Media, or else the Samples of the text in the format that was asked for.
func (m *Model) speak(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Input, Voice, Text, Language string
		Format                       string                 `json:"response_format"`
		VoiceID                      string                 `json:"voice_id"`
		Output                       struct{ Codec string } `json:"output_format"`
	}
	if m.lacks(w, r) {
		return
	}
	heard, ok := m.read(w, r, &request)
	if !ok {
		return
	}
	text, format, longest := request.Input, request.Format, 4096
	if heard.Voice = request.Voice; r.URL.Path == "/v1/tts" {
		text, format, longest, heard.Voice = request.Text, request.Output.Codec, 15_000, request.VoiceID
	}
	heard.Job, heard.Messages = organs.Speak, []organs.Message{{Role: organs.User, Text: text}}
	err := checkSpeech(&heard, longest)
	if format == "opus" && (m.Habit == NoOpus || r.URL.Path == "/v1/tts") {
		err = refusal("Unsupported audio format: opus")
	}
	answer, ok := m.decide(w, r, &heard, err)
	if !ok {
		return
	}
	made := organs.Media{Type: "audio/ogg", Data: append([]byte("OggS"), Samples(text)...)}
	if format != "opus" {
		made = organs.Media{Type: "audio/wav", Data: aloud.WAV(Samples(text), 24_000)}
		copy(made.Data[4:], "\xff\xff\xff\xff") // it is streamed, so its header knows no length
		copy(made.Data[40:], "\xff\xff\xff\xff")
	}
	sound := cmp.Or(answer.Media, &made)
	w.Header().Set("Content-Type", sound.Type)
	_, _ = w.Write(sound.Data)
}

func (m *Model) draw(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Prompt string
		Format string `json:"response_format"`
	}
	if m.lacks(w, r) {
		return
	}
	heard, ok := m.read(w, r, &request)
	if !ok {
		return
	}
	heard.Job, heard.Messages = organs.Draw, []organs.Message{{Role: organs.User, Text: request.Prompt}}
	var err error
	if request.Format != "" && (service(r) == azure || m.Habit == NewerOpenAI) {
		err = refusal("Unknown parameter: 'response_format'.")
	}
	if answer, ok := m.decide(w, r, &heard, err); ok {
		picture := object{"b64_json": cmp.Or(answer.Media, &organs.Media{}).Data}
		send(w, http.StatusOK, object{"data": []object{picture}, "usage": object{"input_tokens": len(heard.Body) / 4, "output_tokens": answer.output()}})
	}
}
