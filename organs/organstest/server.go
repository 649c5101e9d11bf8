package organstest

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"

	"eternego/organs"
)

// Habits that only some of the real servers have.
const (
	Mistral     = "Mistral: ids of nine letters, no words right after a result, and thought among the parts of the content"
	DeepSeek    = "DeepSeek: a thought on each of her messages"
	OpenRouter  = "OpenRouter: signed thought that comes in pieces and goes back whole"
	XAI         = "xAI: thought counts in the total, and not in the output"
	Signatures  = "Gemini on its OpenAI-style route: a signature on each step's first call"
	NewerOpenAI = "OpenAI's newer models: no max_tokens, and no response_format for a picture"
	Thoughtless = "OpenAI's other models: no encrypted reasoning"
	NoOpus      = "local voices: no Opus"
	Realtime    = "OpenAI's realtime models: speech over a socket only"
	Whisper     = "whisper.cpp: /inference, and no Opus"
	OlderAzure  = "Azure: sound and pictures on the deployments path only"
)

// The services, as far as their requests tell them apart.
const (
	ollama    = "ollama"
	anthropic = "anthropic"
	gemini    = "gemini"
	azure     = "azure"
	openAI    = "openai"
)

// HostedWindow is the context that Anthropic's and Gemini's fakes state, unless the Model has a Window.
const HostedWindow = 200_000

const unsigned = "Function call is missing a thought_signature in functionCall parts"

var plainID = regexp.MustCompile(`^[\w-]{1,64}$`)

type object = map[string]any

// Serve starts the model on a loopback port, for every provider at the one URL. The caller closes it.
func (m *Model) Serve() *httptest.Server {
	mux := http.NewServeMux()
	for _, root := range []string{"/v1/", "/openai/v1/", "/openai/deployments/{model}/"} {
		mux.HandleFunc("POST "+root+"chat/completions", m.chat)
		mux.HandleFunc("POST "+root+"audio/transcriptions", m.transcribe)
		mux.HandleFunc("POST "+root+"audio/speech", m.speak)
		mux.HandleFunc("POST "+root+"images/generations", m.draw)
	}
	for route, handle := range map[string]http.HandlerFunc{
		"GET /api/tags": m.list, "POST /api/show": m.show, "POST /api/chat": m.chat,
		"GET /v1/models": m.list, "POST /v1/responses": m.respond, "GET /openai/deployments": m.list, "POST /openai/v1/responses": m.respond,
		"POST /v1/stt": m.transcribe, "POST /v1/tts": m.speak, "GET /v1/realtime": m.realtime, "POST /inference": m.transcribe,
		"GET /v1/models/{model}": m.describe, "POST /v1/messages": m.message,
		"GET /v1beta/models": m.list, "GET /v1beta/models/{model}": m.describe, "POST /v1beta/models/{model}": m.generate,
		"POST /upload/v1beta/files": m.upload, "DELETE /v1beta/files/{name}": m.discard,
	} {
		mux.HandleFunc(route, handle)
	}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refused := admit(r, m.Key); refused.Status != 0 {
			fail(w, r, refused)
			return
		}
		mux.ServeHTTP(w, r)
	}))
}

func service(r *http.Request) string {
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/api/"):
		return ollama
	case strings.Contains(path, "/v1beta/"):
		return gemini
	case strings.HasPrefix(path, "/openai/"):
		return azure
	case r.Header.Get("Anthropic-Version") != "" || path == "/v1/messages":
		return anthropic
	}
	return openAI
}

// admit refuses a key that is wrong or in another service's header, and a version that is missing.
func admit(r *http.Request, key string) Answer {
	own := cmp.Or(map[string]string{anthropic: "X-Api-Key", azure: "Api-Key", gemini: "X-Goog-Api-Key"}[service(r)], "Authorization")
	for _, header := range []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"} {
		if header != own && r.Header.Get(header) != "" {
			return Answer{Status: http.StatusUnauthorized, Error: "unexpected credentials in " + header}
		}
	}
	given, version := r.Header.Get(own), r.URL.Query().Get("api-version")
	switch right := key == "" || given == key && own != "Authorization" || given == "Bearer "+key && own == "Authorization"; {
	case !right && service(r) == gemini:
		return Answer{Status: http.StatusBadRequest, Error: `{"error":{"code":400,"message":"API key not valid: ` + given + `","details":[{"reason":"API_KEY_INVALID"}]}}`}
	case !right:
		return Answer{Status: http.StatusUnauthorized, Error: "Incorrect API key provided: " + given}
	case service(r) == anthropic && r.Header.Get("Anthropic-Version") == "":
		return Answer{Status: http.StatusBadRequest, Error: "anthropic-version: header is required"}
	case strings.HasPrefix(r.URL.Path, "/openai/deployments") && version == "":
		return Answer{Status: http.StatusNotFound, Error: "Resource not found"}
	case strings.HasPrefix(r.URL.Path, "/openai/v1/") && version != "" && version != "preview":
		return Answer{Status: http.StatusBadRequest, Error: "API version not supported"}
	}
	return Answer{}
}

func send(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v)
}

// fail sends an error in the service's own form, or as it is if it is JSON.
func fail(w http.ResponseWriter, r *http.Request, answer Answer) {
	if answer.RetryAfter != "" {
		w.Header().Set("Retry-After", answer.RetryAfter)
	}
	switch {
	case json.Valid([]byte(answer.Error)):
		send(w, answer.Status, json.RawMessage(answer.Error))
	case service(r) == ollama:
		send(w, answer.Status, object{"error": answer.Error})
	case service(r) == gemini:
		send(w, answer.Status, object{"error": object{"code": answer.Status, "message": answer.Error}})
	default:
		send(w, answer.Status, object{"type": "error", "error": object{"message": answer.Error, "type": "invalid_request_error"}})
	}
}

func (m *Model) entry(r *http.Request) object {
	switch window := cmp.Or(m.Window, HostedWindow); service(r) {
	case ollama:
		return object{"name": Name, "model": Name}
	case gemini:
		return object{"name": "models/" + Name, "inputTokenLimit": window, "outputTokenLimit": longestReply, "thinking": true}
	case anthropic:
		thinking := object{"supported": true, "types": object{"adaptive": object{"supported": true}}}
		return object{"id": Name, "type": "model", "max_input_tokens": window, "max_tokens": longestReply, "capabilities": object{"thinking": thinking}}
	}
	return object{"id": Name, "object": "model", "max_model_len": m.Window}
}

func (m *Model) list(w http.ResponseWriter, r *http.Request) {
	if service(r) == ollama || service(r) == gemini {
		send(w, http.StatusOK, object{"models": []object{m.entry(r)}})
	} else {
		send(w, http.StatusOK, object{"object": "list", "data": []object{m.entry(r)}})
	}
}

func (m *Model) describe(w http.ResponseWriter, r *http.Request) {
	if known(w, r, "") {
		send(w, http.StatusOK, m.entry(r))
	}
}

// known refuses any model but the one. One that the path names counts before one that the body does.
func known(w http.ResponseWriter, r *http.Request, model string) bool {
	inPath, _, _ := strings.Cut(r.PathValue("model"), ":")
	switch model = cmp.Or(inPath, model); {
	case model == Name:
		return true
	case service(r) == azure:
		fail(w, r, Answer{Status: http.StatusNotFound, Error: `{"error":{"code":"DeploymentNotFound","message":"The API deployment for this resource does not exist."}}`})
	default:
		fail(w, r, Answer{Status: http.StatusNotFound, Error: fmt.Sprintf("model '%s' not found", model)})
	}
	return false
}

// read takes in the JSON of a request for the model, or refuses it.
func (m *Model) read(w http.ResponseWriter, r *http.Request, request any) (Heard, bool) {
	var asked struct{ Model string }
	body, err := io.ReadAll(r.Body)
	if err = errors.Join(err, json.Unmarshal(body, &asked), json.Unmarshal(body, request)); err != nil {
		fail(w, r, Answer{Status: http.StatusBadRequest, Error: err.Error()})
		return Heard{}, false
	}
	return Heard{Model: Name, Path: r.URL.Path, Body: body}, r.URL.Path == "/v1/tts" || known(w, r, asked.Model)
}

// refusal is of a request that a sound client may well send once. It does not count as malformed.
type refusal string

func (r refusal) Error() string { return string(r) }

// decide returns the script's answer, unless it has failed the request, for that answer or for what is wrong.
func (m *Model) decide(w http.ResponseWriter, r *http.Request, heard *Heard, wrong error) (answer Answer, ok bool) {
	if wrong == nil && service(r) != ollama { // its client keeps only part of a schema
		wrong = checkTools(heard.Tools)
	}
	if said, fair := errors.AsType[refusal](wrong); fair {
		answer = Answer{Status: http.StatusBadRequest, Error: string(said)}
	} else if wrong != nil {
		answer = m.reject(wrong)
	} else {
		answer = m.answer(*heard)
	}
	if answer.Status != 0 {
		fail(w, r, answer)
	}
	return answer, answer.Status == 0
}

// goesOn reports whether a stream gets its proper end, after hanging if it is to.
func goesOn(w http.ResponseWriter, r *http.Request, answer Answer) bool {
	if answer.Hang {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
	return !answer.BreakOff && !answer.Hang
}

// emit sends one server-sent event, named by its type if it has one.
func emit(w http.ResponseWriter, event object) {
	w.Header().Set("Content-Type", "text/event-stream")
	data, _ := json.Marshal(event)
	if kind, ok := event["type"]; ok {
		_, _ = fmt.Fprintf(w, "event: %s\n", kind)
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
}

func (a Answer) output() int { return 7 + a.Thought }

// stated is the output that a server reports beside its total.
func (m *Model) stated(answer Answer) int {
	if m.Habit == XAI {
		answer.Thought = 0
	}
	return answer.output()
}

func (a Answer) thinks() bool { return a.Thinking != "" || a.Signature != "" }

func halves(text string) (string, string) {
	letters := []rune(text)
	return string(letters[:len(letters)/2]), string(letters[len(letters)/2:])
}

func digest(of ...any) string {
	data, _ := json.Marshal(of)
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// sign returns a signature that only this model and service take, and only for the same content.
func (m *Model) sign(by, label string, content any) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return fmt.Sprintf("%s|%s|%s", label, digest(by, fmt.Sprintf("%p", m)), digest(content, m.revoked))
}

// verify refuses a signature that is stale with those words. One from another maker is malformed.
func (m *Model) verify(by, signature string, content any, words string) error {
	label, _, _ := strings.Cut(signature, "|")
	switch right := m.sign(by, label, content); {
	case signature == right:
		return nil
	case !strings.HasPrefix(signature, right[:strings.LastIndexByte(right, '|')]):
		return fmt.Errorf("%s was sent reasoning that it did not make: %q", by, signature)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stale++
	return refusal(words)
}

// Revoke makes void every signature that Anthropic's, Gemini's and the Responses fakes have given.
func (m *Model) Revoke() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.revoked++
}

// Stale returns how many signatures it has refused as void or missing.
func (m *Model) Stale() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stale
}

// openAIContent reads a string, or parts of the given types.
func openAIContent(content json.RawMessage, text, image string) (message organs.Message, err error) {
	if json.Unmarshal(content, &message.Text) == nil {
		return message, nil
	}
	var parts []struct {
		Type, Text string
		Image      any `json:"image_url"`
	}
	err = json.Unmarshal(content, &parts)
	for _, part := range parts {
		if inner, ok := part.Image.(object); ok && image == "image_url" {
			part.Image = inner["url"]
		}
		head, encoded, _ := strings.Cut(fmt.Sprint(part.Image), ";base64,")
		data, _ := base64.StdEncoding.DecodeString(encoded)
		switch picture := (organs.Media{Type: strings.TrimPrefix(head, "data:"), Data: data}); part.Type {
		case text:
			message.Text += part.Text
		case image:
			message.Media, err = append(message.Media, picture), errors.Join(err, checkPicture(picture))
		default:
			err = errors.Join(err, fmt.Errorf("invalid value: '%s'", part.Type))
		}
	}
	return message, err
}

func checkPicture(picture organs.Media) error {
	if kind := http.DetectContentType(picture.Data); kind != picture.Type || len(picture.Data) > 5<<20 {
		return fmt.Errorf("the picture is too large, or is %s and not %s", kind, picture.Type)
	}
	return nil
}
