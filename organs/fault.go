package organs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"eternego/home/prose"
	"eternego/home/secrets"
)

// The kinds of Fault. Inner code asks for these with errors.Is, and never reads a fault's text.
var (
	ErrPassing     = errors.New("passing fault")   // unreachable, overloaded, rate-limited or silent
	ErrContextFull = errors.New("context full")    // a shorter request may work
	ErrRefused     = errors.New("request refused") // the person must change something

	// ErrRejected is a refusal with no known cause. It may be of the messages alone, as a content filter's is.
	ErrRejected     = fmt.Errorf("%w: rejected", ErrRefused)
	ErrUnknownModel = fmt.Errorf("%w: unknown model", ErrRefused)
	ErrUnable       = fmt.Errorf("%w: no job for this model", ErrRefused) // such as a picture for one that cannot see
	ErrNoRoute      = fmt.Errorf("%w: no such route", ErrRefused)

	// Refusals that a change to the request gets round.
	ErrNoTools     = fmt.Errorf("%w: no tool calls", ErrRefused)
	ErrNoSchema    = fmt.Errorf("%w: no output of that form", ErrRefused)
	ErrReasoning   = fmt.Errorf("%w: stale reasoning", ErrRefused)
	ErrUnsigned    = fmt.Errorf("%w: a call with no signature", ErrReasoning)
	ErrUnreasoned  = fmt.Errorf("%w: a message with no thought", ErrReasoning)
	ErrOrder       = fmt.Errorf("%w: the order of the speakers", ErrRejected)
	ErrNoReasoning = fmt.Errorf("%w: the model does not reason", ErrRefused)
	ErrCallID      = fmt.Errorf("%w: the form of a call's id", ErrRefused)
	ErrLimitName   = fmt.Errorf("%w: the name of the output limit", ErrRefused)
	ErrSound       = fmt.Errorf("%w: the format of a recording", ErrUnable)
)

// quotaPause is how long a quota for the day is left alone. It comes back by itself, so it is a passing fault.
const quotaPause = time.Hour

// Fault is a failed call, in a sentence that names the cause and the cure and holds no key.
type Fault struct {
	Kind       error
	Sentence   string
	Quotes     []string // what Sentence has in brackets of the server's own words, which may repeat the conversation
	RetryAfter time.Duration
}

func (f *Fault) Error() string { return f.Sentence }
func (f *Fault) Unwrap() error { return f.Kind }

// Fault returns a fault of this model.
func (c Config) Fault(kind error, format string, args ...any) *Fault {
	return &Fault{Kind: kind, Sentence: secrets.Hide(fmt.Sprintf(format, args...), string(c.Key))}
}

// Broke turns whatever an SDK returned into a *Fault, or the error of ctx.
func (c Config) Broke(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		cause := failed.Err
		for errors.Unwrap(cause) != nil {
			cause = errors.Unwrap(cause)
		}
		return c.Fault(ErrPassing, "nothing answers at %s (%v); start the model's server, or correct the URL", c.URL, cause)
	}
	return c.Refusal(http.StatusOK, err.Error())
}

// Refusal classifies what a server said when it failed a call. The status is
// 200 for a stream that broke off. This is the only place that reads such text.
func (c Config) Refusal(status int, said string) (refusal *Fault) {
	lower := strings.ToLower(said)
	says := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(lower, phrase) {
				return true
			}
		}
		return false
	}
	said = secrets.Hide(said, string(c.Key)) // before it is cut, which could leave half of one
	quote := cmp.Or(prose.Head(prose.Line(said), 200), http.StatusText(status))
	defer func() { refusal.Quotes = []string{quote} }()
	limited := func() *Fault {
		return c.Fault(ErrPassing, "%s is limiting requests (%s); wait a while, or raise the account's limits", c.URL, quote)
	}
	switch {
	case says("error parsing tool call"): // it goes on with the model's own words, which could be any of those below
		return c.Garbled("a call that cannot be read")
	case status == http.StatusRequestEntityTooLarge || says("context_length_exceeded", "maximum context length", "exceeds the context",
		"exceeds the available context", "prompt is too long", "context window", "greater than the context length",
		"exceed context limit", "maximum prompt length", "exceeds the maximum number of tokens", "request too large for",
		"maximum input length", "max_tokens_per_request", "requests can be in one batch",
		"tokens when context", "cannot truncate prompt", "context size has been exceeded", "reached context length"):
		return c.Fault(ErrContextFull, "the request is larger than the context of %s; give her a model with a larger context", c.Model)
	case says("in_flight_budget"):
		return limited()
	case status == http.StatusPaymentRequired || says("insufficient_quota", "credit balance", "spend_limit", "spending limit",
		"api usage limits", "any credits", "credits are depleted", "billing_hard_limit", "spending cap", "key limit exceeded", "budget limit exceeded"):
		return c.Fault(ErrRefused, "the account at %s is out of credit (%s); add credit, or give her another model", c.URL, quote)
	case says("free_tier") && says("limit: 0,") || says("have a free quota tier"):
		return c.Fault(ErrRefused, "%s is not in the free tier at %s; turn on billing there, or give her another model", c.Model, c.URL)
	case says("anthropic-workspace-id"):
		return c.Fault(ErrRefused, "that key belongs to no workspace at %s; give her one that was made for a single workspace", c.URL)
	case status == http.StatusForbidden && says("moderation", "flagged", "content_policy", "guardrail", "usage guidelines"):
		return c.Declined(quote)
	case status == http.StatusUnauthorized || status == http.StatusForbidden && !says("model_not_found") || says("api_key_invalid", "incorrect api key"):
		return c.Fault(ErrRefused, "%s refused the key (%s); give her a valid one", c.URL, quote)
	case says("support image", "support vision", "support multimodal", "image input", "image_url is only supported", "not a multimodal model"):
		return c.Blind()
	case says("response modalities", "only supports text output", "audio input modality", "support audio"):
		return c.Fault(ErrUnable, "%s is not made for that (%s); choose a model that is", c.Model, quote)
	case says("failed to read audio", "failed to read wav"):
		return c.Fault(ErrSound, "%s cannot read that kind of recording; install ffmpeg on this machine, or start that server with --convert", c.URL)
	case says("does not support tools", "tools param requires", "tool choice requires", "support tool use", "tools are not supported",
		"tools is not supported", "function calling is not enabled"):
		return c.Fault(ErrNoTools, "%s cannot call tools (%s); choose a model that can", c.Model, quote)
	case status == http.StatusTooManyRequests && says("perday"):
		fault := c.Fault(ErrPassing, "the day's quota of %s at %s is used up; wait for tomorrow's, raise it, or give her another model", c.Model, c.URL)
		fault.RetryAfter = quotaPause
		return fault
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return limited()
	case says("deploymentnotfound") || says("model") && (status == http.StatusNotFound || says("model_not_found", "does not exist", "not a valid model", "unknown model", "in realtime mode")):
		return c.UnknownModel(nil)
	case says("requires more system memory"):
		return c.Fault(ErrRefused, "%s does not fit in memory (%s); choose a smaller model or context", c.Model, quote)
	case says("tool call id") && says("length of 9", "length 9"):
		return c.Fault(ErrCallID, "%s refused the ids of her earlier calls (%s); send her to sleep, which clears them", c.URL, quote)
	case says("after role 'tool'", "roles must alternate"):
		return c.Fault(ErrOrder, "%s refused the order of her messages (%s); send her to sleep, which clears them", c.URL, quote)
	case status >= http.StatusInternalServerError || status == http.StatusOK:
		return c.Fault(ErrPassing, "%s failed in the middle of a call (%s); wait a while, or look at that server's log", c.URL, quote)
	case says("max_tokens") && says("max_completion_tokens"):
		return c.Fault(ErrLimitName, "%s refused the limit on her reply (%s); check her model's settings", c.URL, quote)
	case says("encrypted content is not supported"):
		return c.Fault(ErrNoReasoning, "%s has no reasoning to give (%s); check her model's settings", c.Model, quote)
	case says("response_format", "json_schema", "text.format", "output_config", "output format", "json mode", "schema is too complex", "too many states"):
		return c.Fault(ErrNoSchema, "%s cannot constrain its output (%s); choose a model that can", c.URL, quote)
	case says("signature", "reasoning_details", "reasoning_content", "thinking`", "encrypted content", "encrypted_content", "'reasoning'", "compaction blob"):
		kind := ErrReasoning
		if says("missing a thought_signature") {
			kind = ErrUnsigned
		} else if says("reasoning_content") && says("must be passed back", "is missing") {
			kind = ErrUnreasoned
		}
		return c.Fault(kind, "%s refused her earlier reasoning (%s); send her to sleep, which clears it", c.URL, quote)
	case says("unexpected endpoint"):
		return c.Fault(ErrNoRoute, "%s has no such route (%s); correct the URL or the provider", c.URL, quote)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status < http.StatusBadRequest:
		return c.NotAServer()
	default:
		return c.Fault(ErrRejected, "%s refused the request (%s); check her model's settings", c.URL, quote)
	}
}

// NotAServer is the fault of a URL at which something else answers.
func (c Config) NotAServer() *Fault {
	return c.Fault(ErrNoRoute, "what answers at %s is not the API of a model server of kind %s; correct the URL or the provider", c.URL, c.Provider)
}

// Declined is the fault of an answer that the model, or a filter before it, would not give.
func (c Config) Declined(why string) *Fault {
	why = fmt.Sprintf("%.200s", secrets.Hide(why, string(c.Key)))
	fault := c.Fault(ErrRejected, "%s declined to answer (%s); put it in other words, or give her another model", c.Model, why)
	fault.Quotes = []string{why}
	return fault
}

// Garbled is the fault of an answer that the server could not read. The next one may be sound.
func (c Config) Garbled(how string) *Fault {
	return c.Fault(ErrPassing, "%s garbled its answer (%s); if that goes on, give her another model", c.Model, how)
}

// Blind is the fault of a model that takes no pictures.
func (c Config) Blind() *Fault {
	return c.Fault(ErrUnable, "%s cannot look at pictures; give her a model that can, as eye.name", c.Model)
}

// Unable is the fault of a job that the server does not do.
func (c Config) Unable(job Job) *Fault {
	organ := map[Job]string{Listen: "ear", Speak: "mouth", Draw: "imagination"}[job]
	return c.Fault(ErrUnable, "%s at %s cannot %s; give her a provider and a model that can, as %s.provider and %[4]s.name", c.Model, c.URL, job, organ)
}

// UnknownModel is the fault of a model that the server does not have.
func (c Config) UnknownModel(offered []Model) *Fault {
	cure := "choose one that it lists"
	if len(offered) > 0 {
		var names []string
		for _, model := range offered[:min(len(offered), 8)] {
			names = append(names, model.Name)
		}
		cure = "choose one that it has, such as " + strings.Join(names, ", ")
	}
	switch c.Provider {
	case "ollama":
		cure = "get it with `ollama pull " + c.Model + "`, or " + cure
	case "azure":
		cure = "on Azure that is the name of a deployment, so " + cure
	}
	return c.Fault(ErrUnknownModel, "%s has no model called %q; %s", c.URL, c.Model, cure)
}
