package compatible

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3"

	"eternego/organs"
	"eternego/organs/aloud"
)

const (
	usualVoice = "alloy" // local servers map OpenAI's names to voices of their own
	longestSay = 4096    // characters
	densestSay = 1500    // characters, for a text that is too many tokens at longestSay
)

// speak finds out by itself on which of OpenAI's two routes a model speaks.
func (s *Server) speak(ctx context.Context, request *organs.Request) (organs.Reply, error) {
	text, limit := request.Task().Text, longestSay
	if organs.Tokens(text) > len([]rune(text))/2 {
		limit = densestSay
	}
	if s.realtime.Load() {
		return s.readOut(ctx, text, limit)
	}
	reply, refused := aloud.Speak(s.config, text, limit, s.speech(ctx))
	absent := errors.Is(refused, organs.ErrNoRoute) || errors.Is(refused, organs.ErrUnknownModel)
	if s.config.Provider != "openai" || !absent {
		return reply, refused
	}
	reply, err := s.readOut(ctx, text, limit)
	switch {
	case errors.Is(err, organs.ErrNoRoute): // a gateway with no such socket
		return reply, refused
	case errors.Is(err, organs.ErrUnknownModel):
		return reply, s.config.Fault(organs.ErrUnable, "%s has no model called %q that speaks, or has retired it; give her one of its realtime models, as mouth.name", s.config.URL, s.config.Model)
	}
	s.realtime.Store(err == nil)
	return reply, err
}

func (s *Server) speech(ctx context.Context) aloud.Voice {
	return func(part string, whole bool) (sound []byte, _ organs.Usage, err error) {
		params := openai.AudioSpeechNewParams{Model: s.config.Model, Input: part, ResponseFormat: openai.AudioSpeechNewParamsResponseFormatOpus}
		params.Voice.OfString = openai.String(cmp.Or(s.config.Voice, usualVoice))
		if whole {
			sound, err = s.Post(ctx, "audio/speech", params)
		}
		// A server with no Opus says so in many ways, a failure of its encoder among them.
		if fault, _ := errors.AsType[*organs.Fault](err); !whole || fault != nil && fault.RetryAfter == 0 {
			params.ResponseFormat = openai.AudioSpeechNewParamsResponseFormatWAV
			sound, err = s.Post(ctx, "audio/speech", params)
		}
		return sound, organs.Usage{Input: organs.Tokens(part)}, err
	}
}

func (s *Server) draw(ctx context.Context, request *organs.Request) (organs.Reply, error) {
	params := openai.ImageGenerateParams{Model: s.config.Model, Prompt: request.Task().Text}
	if s.config.Provider != "openai" && s.config.Provider != "azure" { // theirs send the picture anyway, and refuse to be told
		params.ResponseFormat = openai.ImageGenerateParamsResponseFormatB64JSON
	}
	body, err := s.Post(ctx, "images/generations", params)
	if errors.Is(err, organs.ErrNoSchema) && params.ResponseFormat != "" {
		params.ResponseFormat = ""
		body, err = s.Post(ctx, "images/generations", params)
	}
	if err != nil {
		return organs.Reply{}, err
	}
	var drawn struct {
		Data []struct {
			Picture []byte `json:"b64_json"`
		}
		Usage tokens
	}
	_ = json.Unmarshal(body, &drawn) // what does not parse holds no picture
	reply := organs.Reply{Usage: drawn.Usage.usage()}
	for _, each := range drawn.Data {
		if kind := http.DetectContentType(each.Picture); strings.HasPrefix(kind, "image/") {
			reply.Media = &organs.Media{Type: kind, Data: each.Picture}
			return reply, nil
		}
	}
	return reply, s.config.Fault(organs.ErrUnable, "%s sent no picture in its answer; see that %s is a model that draws, on a server that can send b64_json", s.config.URL, s.config.Model)
}
