package organs

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
)

var plainSigns = regexp.MustCompile(`^[\w-]+$`)

// plainName reports whether every hosted service takes it as the name of a tool or the id of a call.
func plainName(name string) bool { return len(name) <= 64 && plainSigns.MatchString(name) }

// ShortID returns a stand-in for the id of a call, in the one form that every server accepts. It is always the same one.
func ShortID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:])[:9]
}

// PlainID returns the id of a call, or its ShortID if another provider made it in a form that hosted services refuse.
func PlainID(id string) string {
	if plainName(id) {
		return id
	}
	return ShortID(id)
}

// wellFormed makes every call safe to store and to send back: an id of its own,
// a legal name, and arguments that are one JSON object.
type wellFormed struct{ Organ }

func (w wellFormed) Ask(ctx context.Context, request Request, hear func(Delta)) (Reply, error) {
	reply, err := w.Organ.Ask(ctx, request, hear)
	if request.SpeakOnly {
		reply.Calls = nil
	}
	repair(&request, &reply)
	return reply, err
}

func repair(request *Request, reply *Reply) {
	if len(reply.Calls) == 0 {
		return
	}
	taken := map[string]bool{"": true}
	for _, message := range request.Messages {
		taken[message.Answers.ID] = true
	}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		if taken[call.ID] {
			call.ID = rand.Text()[:9] // the one form that every server accepts
		}
		taken[call.ID] = true
		if !plainName(call.Name) {
			call.Name, call.Broken = "unknown", "that is not the name of a tool"
		}
		var args bytes.Buffer
		whole := json.Compact(&args, call.Args) == nil && args.Bytes()[0] == '{'
		switch blank := len(bytes.TrimSpace(call.Args)) == 0; {
		case whole:
			call.Args = args.Bytes()
			continue
		case reply.Cut:
			call.Broken = "your output limit cut the arguments off; make the call again with less in it, in several calls if need be"
		case !blank:
			call.Broken = "the arguments are not one valid JSON object; make the call again"
		}
		call.Args = json.RawMessage("{}")
	}
}
