package compatible

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"eternego/organs"
)

const (
	transcriptions = "audio/transcriptions"
	inference      = "../inference" // whisper.cpp's own route, beside /v1
)

// Post sends params to a route, and returns the answer's body.
func (s *Server) Post(ctx context.Context, route string, params any, options ...option.RequestOption) (body []byte, err error) {
	client := openai.Client{Options: s.options}
	if err := client.Post(ctx, route, params, &body, options...); err != nil {
		return nil, s.config.Broke(ctx, err)
	}
	var failed struct{ Error any }
	if bytes.HasPrefix(body, []byte("{")) && json.Unmarshal(body, &failed) == nil && failed.Error != nil {
		return nil, s.config.Complaint(body, http.StatusBadRequest)
	}
	return body, nil
}

// listen finds out by itself whether the server is whisper.cpp's. That one has a route of its own,
// and takes all speech for English unless it is told to tell.
func (s *Server) listen(ctx context.Context, request *organs.Request) (organs.Reply, error) {
	sound, err := request.Recording(s.config)
	if err != nil {
		return organs.Reply{}, err
	}
	route := s.whisper.Load()
	if route == nil {
		var response *http.Response
		reply, err := s.Transcribe(ctx, transcriptions, sound, openai.AudioTranscriptionNewParams{Model: s.config.Model}, option.WithResponseInto(&response))
		switch {
		case s.config.Provider != "openai-compatible":
			return reply, err
		case errors.Is(err, organs.ErrNoRoute):
			route = new(inference)
		case errors.Is(err, organs.ErrSound) || response != nil && response.Header.Get("Server") == "whisper.cpp":
			route = new(transcriptions)
		default:
			return reply, err
		}
	}
	reply, err := s.Transcribe(ctx, *route, sound, openai.AudioTranscriptionNewParams{Language: openai.String("auto")})
	if err == nil {
		s.whisper.Store(route)
		// It breaks lines even within words, and has a word for silence.
		reply.Text = strings.TrimSpace(strings.NewReplacer("\n", "", "[BLANK_AUDIO]", "").Replace(reply.Text))
	}
	return reply, err
}

// Transcribe uploads a recording to a route that answers with its text.
func (s *Server) Transcribe(ctx context.Context, route string, sound organs.Media, params openai.AudioTranscriptionNewParams, options ...option.RequestOption) (organs.Reply, error) {
	params.File = openai.File(bytes.NewReader(sound.Data), "recording."+extension(sound), sound.Type)
	body, err := s.Post(ctx, route, params, options...)
	if err != nil {
		return organs.Reply{}, err
	}
	var written struct {
		Text  *string
		Usage tokens
	}
	if json.Unmarshal(body, &written) != nil || written.Text == nil {
		return organs.Reply{}, s.config.NotAServer()
	}
	return organs.Reply{Text: strings.TrimSpace(*written.Text), Usage: written.Usage.usage()}, nil
}

// tokens is the usage of a job. A service that bills by the second or the picture leaves it empty.
type tokens struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

func (t tokens) usage() organs.Usage { return organs.Usage{Input: t.Input, Output: t.Output} }

// extension is what servers tell the format by.
func extension(sound organs.Media) string {
	kind, _, _ := strings.Cut(sound.Type, ";")
	kind = strings.TrimPrefix(kind[strings.IndexByte(kind, '/')+1:], "x-")
	return cmp.Or(map[string]string{"mpeg": "mp3", "mp4": "m4a", "wave": "wav", "opus": "ogg"}[kind], kind)
}
