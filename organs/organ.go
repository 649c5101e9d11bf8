// Package organs is her models: one request, one reply and one set of faults,
// whoever provides them. It knows nothing of personas.
package organs

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// DefaultWindow is the context, in tokens, of a model whose size nobody states.
const DefaultWindow = 32_000

// Organ is all that a beat needs from a model.
type Organ interface {
	// Ask streams the answer to hear and then returns it whole. It fails with
	// a *Fault, or with the error of ctx.
	Ask(ctx context.Context, request Request, hear func(Delta)) (Reply, error)
	// Window returns how many tokens a request and its reply may hold together.
	Window(ctx context.Context) (int, error)
}

// Provider is an Organ that speaks one wire format and holds no policy.
type Provider interface {
	Organ
	// Models lists what the server offers.
	Models(ctx context.Context) ([]Model, error)
}

// Model is one entry of a provider's own list.
type Model struct {
	Name       string
	Window     int     // 0 if the list does not say
	Parameters float64 // the same
}

// SameModel reports whether two names mean one model. Ollama lists a name that has no tag with :latest.
func SameModel(a, b string) bool {
	return strings.TrimSuffix(a, ":latest") == strings.TrimSuffix(b, ":latest")
}

// Config is how to reach one model.
type Config struct {
	Provider, Model, URL string
	Key                  Secret
	Window               int           // 0 leaves it to the provider
	Voice                string        // of a model that speaks; empty is the provider's usual one
	BySchema             bool          // the model has no tool calls of its own
	Silence              time.Duration // how long a stream may say nothing; 0 is the default
	Meter                Meter         // optional; it must be comparable
	Host                 Host          // the same
}

// Secret is a value that does not print.
type Secret string

func (Secret) String() string { return "[secret]" }

// MarshalText keeps a Secret out of JSON and logs.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Job is what a model is asked to do. Each but Think takes the last message alone.
type Job string

// The jobs.
const (
	Think  Job = ""       // answer the messages, and look at any pictures in them
	Listen Job = "listen" // write down the recording in Media; a model that can follow Text does
	Speak  Job = "speak"  // say Text aloud
	Draw   Job = "draw"   // make the picture that Text describes
)

// Media is a picture or a sound.
type Media struct {
	Type string // such as image/png or audio/ogg
	Data []byte
}

// Request is one call to a model.
type Request struct {
	Job       Job
	System    string
	Tools     []Tool
	Messages  []Message
	SpeakOnly bool            // the tools are there for the cache's sake and may not be called
	Schema    json.RawMessage // the reply's text must be JSON of this shape
	MaxTokens int             // 0 leaves it to the provider
	Once      bool            // a passing fault is not tried again
}

// Tool is something that the model may call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Role is who speaks in a Message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool"
)

// Message is one step of a conversation. Each Call of an Assistant message is
// answered by one Result message right after it.
type Message struct {
	Role      Role
	Text      string
	Media     []Media // only from the User, and only in a context of its own: a bad one would fail every later turn
	Calls     []Call
	Reasoning json.RawMessage // from Reply.Reasoning
	Answers   Call            // in a Result
}

// Call is the model's wish to use a tool. Args is always a JSON object.
type Call struct {
	ID     string
	Name   string
	Args   json.RawMessage
	Broken string // if set, why it must not run, in words for the model
}

// Reply is a whole answer.
type Reply struct {
	Text      string
	Media     *Media // what was spoken or drawn
	Calls     []Call
	Reasoning json.RawMessage // to be stored, and sent back as it is
	Cut       bool            // the output limit ended it
	Afresh    bool            // the reasoning in the request was refused, and left out
	Usage     Usage
}

// Usage is what a call cost, in tokens.
type Usage struct {
	Input, Output int
	Cached        int // the part of Input that was read from the provider's cache
	Written       int // the part of Input that was written to it, where that costs extra
}

// Delta is the next piece of an answer.
type Delta struct {
	Text     string
	Thinking bool // it is thought, not speech
	Restart  bool // what was spoken so far is void
}

// Say asks one question, in a context of its own.
func Say(system, text string) Request {
	return Request{System: system, Messages: []Message{{Role: User, Text: text}}}
}

// Unheard is for a caller that wants only the whole reply.
func Unheard(Delta) {}

type sealed[T any] struct {
	Maker  string `json:"maker"`
	Blocks T      `json:"blocks"`
}

func (c Config) maker() string { return c.Provider + " " + c.URL + " " + c.Model }

// Seal wraps a provider's reasoning blocks so that they go back only to the model that made them.
func Seal[T any](maker Config, blocks T) json.RawMessage {
	data, _ := json.Marshal(sealed[T]{maker.maker(), blocks}) // they were read from JSON
	return data
}

// Unseal returns the blocks in reasoning, if that model made them.
func Unseal[T any](maker Config, reasoning json.RawMessage) (blocks T) {
	var opened sealed[T]
	if len(reasoning) == 0 || json.Unmarshal(reasoning, &opened) != nil || opened.Maker != maker.maker() {
		return blocks
	}
	return opened.Blocks
}
