package organstest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/websocket"

	"eternego/organs"
)

const realtimeVoices = "alloy ash ballad coral echo sage shimmer verse marin cedar"

// realtime is OpenAI's Realtime API, as far as it reads a message aloud. The script's Text, if any, is what it says instead.
func (m *Model) realtime(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close() //nolint:errcheck // nothing more is owed to the caller
	emit := func(event object) { _ = conn.WriteJSON(event) }
	refuse := func(code, message string) {
		emit(object{"type": "error", "error": object{"type": "invalid_request_error", "code": code, "message": message}})
	}
	if name := r.URL.Query().Get("model"); name != Name || m.Habit != Realtime {
		refuse("invalid_model", fmt.Sprintf("Model %q is not supported in realtime mode.", name))
		return
	}
	emit(object{"type": "session.created", "session": object{"type": "realtime", "model": Name}})
	for {
		_, frame, err := conn.ReadMessage()
		if err != nil {
			return
		}
		heard, err := readResponseCreate(frame)
		switch heard.Path = r.URL.Path; {
		case err != nil:
			refuse("unknown_parameter", m.reject(err).Error)
		case !slices.Contains(strings.Fields(realtimeVoices), heard.Voice):
			refuse("invalid_value", fmt.Sprintf("Invalid value: '%s'. Supported values are: %s.", heard.Voice, realtimeVoices))
		case !recite(emit, heard, m.answer(heard)):
			return
		}
	}
}

func readResponseCreate(frame []byte) (Heard, error) {
	var event struct {
		Type     string
		Response struct {
			Conversation, Instructions string
			Modalities                 []string `json:"output_modalities"`
			Audio                      struct {
				Output struct {
					Voice  string
					Format struct {
						Type string
						Rate int
					}
				}
			}
			Input []struct {
				Type, Role string
				Content    []struct{ Type, Text string }
			}
		}
	}
	strict := json.NewDecoder(bytes.NewReader(frame))
	strict.DisallowUnknownFields()
	err := strict.Decode(&event)
	asked, output := event.Response, event.Response.Audio.Output
	if event.Type != "response.create" || !slices.Equal(asked.Modalities, []string{"audio"}) || output.Format.Type != "audio/pcm" || output.Format.Rate != 24_000 {
		err = errors.Join(err, errors.New("it takes response.create, for audio alone, as audio/pcm with a rate of 24000"))
	}
	heard := Heard{Model: Name, Voice: output.Voice, Body: frame, Request: organs.Request{Job: organs.Speak, System: asked.Instructions}}
	for _, item := range asked.Input {
		if item.Type != "message" || item.Role != "user" || len(item.Content) != 1 || item.Content[0].Type != "input_text" {
			return heard, errors.New("an item must be a user's message of input_text")
		}
		heard.Messages = append(heard.Messages, organs.Message{Role: organs.User, Text: item.Content[0].Text})
	}
	return heard, err
}

// recite sends one response, and reports whether the socket stays open.
func recite(emit func(object), heard Heard, answer Answer) bool {
	done := object{"status": "completed", "status_details": nil, "usage": object{"input_tokens": len(heard.Body) / 4, "output_tokens": answer.output()}}
	emit(object{"type": "response.created", "response": object{"status": "in_progress"}})
	if answer.Status != 0 {
		details := object{"type": "failed", "error": object{"type": "invalid_request_error", "message": answer.Error}}
		_ = json.Unmarshal([]byte(answer.Error), &details) // one that is JSON goes as it is
		emit(object{"type": "response.done", "response": object{"status": "failed", "status_details": details}})
		return true
	}
	said := cmp.Or(answer.Text, heard.Last().Text)
	first, second := halves(said)
	for _, half := range []string{first, second} {
		emit(object{"type": "response.output_audio_transcript.delta", "delta": half})
		emit(object{"type": "response.output_audio.delta", "delta": Samples(half)})
	}
	switch {
	case answer.Hang || answer.BreakOff:
		return answer.Hang
	case answer.Cut:
		done["status"], done["status_details"] = "incomplete", object{"type": "incomplete", "reason": "max_output_tokens"}
	case answer.Declined:
		done["status"], done["status_details"] = "incomplete", object{"type": "incomplete", "reason": "content_filter"}
	}
	emit(object{"type": "response.output_audio_transcript.done", "transcript": said})
	emit(object{"type": "response.done", "response": done})
	return true
}
