package gemini

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/genai"

	"eternego/organs"
)

// answer joins the chunks of one generation.
type answer struct {
	config organs.Config
	hear   func(organs.Delta)
	text   strings.Builder
	placed int // how much of text is in parts
	parts  []part
	calls  []organs.Call
	media  *genai.Blob
	usage  organs.Usage
	finish genai.FinishReason
}

func (a *answer) add(chunk *genai.GenerateContentResponse) {
	if spent := chunk.UsageMetadata; spent != nil {
		a.usage = organs.Usage{
			Input: int(spent.PromptTokenCount), Cached: int(spent.CachedContentTokenCount), Output: int(spent.CandidatesTokenCount + spent.ThoughtsTokenCount),
		}
	}
	if chunk.PromptFeedback != nil && chunk.PromptFeedback.BlockReason != "" {
		a.finish = genai.FinishReason(chunk.PromptFeedback.BlockReason)
	}
	if len(chunk.Candidates) == 0 || chunk.Candidates[0] == nil {
		return
	}
	a.finish = cmp.Or(chunk.Candidates[0].FinishReason, a.finish)
	for _, piece := range cmp.Or(chunk.Candidates[0].Content, &genai.Content{}).Parts {
		if piece != nil {
			a.take(piece)
		}
	}
}

// take keeps a signed part apart, since a signature must go back on its own part. Words with none are joined, and thoughts with none are not kept.
func (a *answer) take(piece *genai.Part) {
	if piece.Text != "" {
		a.hear(organs.Delta{Text: piece.Text, Thinking: piece.Thought})
	}
	if piece.InlineData != nil && !piece.Thought {
		a.media = piece.InlineData
	}
	kept := part{Text: &piece.Text, Thought: piece.Thought, Signature: base64.StdEncoding.EncodeToString(piece.ThoughtSignature)}
	if made := piece.FunctionCall; made != nil {
		args := json.RawMessage("{}")
		if made.Args != nil {
			args, _ = json.Marshal(made.Args) // they were read from JSON
		}
		kept.Text, kept.Call = nil, &call{made.ID, made.Name, args}
		a.calls = append(a.calls, organs.Call{ID: cmp.Or(made.ID, rand.Text()[:9]), Name: made.Name, Args: args})
	}
	apart := kept.Call != nil || kept.Signature != ""
	if apart {
		a.place()
	}
	if !piece.Thought {
		a.text.WriteString(piece.Text)
	}
	if apart {
		a.parts, a.placed = append(a.parts, kept), a.text.Len()
	}
}

// place makes a part of the words that are in none yet.
func (a *answer) place() {
	if words := a.text.String()[a.placed:]; words != "" {
		a.parts, a.placed = append(a.parts, part{Text: &words}), a.text.Len()
	}
}

func (a *answer) reply() (organs.Reply, error) {
	reply := organs.Reply{Usage: a.usage}
	switch a.finish {
	case genai.FinishReasonStop:
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		reply.Cut = true
	case "", genai.FinishReasonUnspecified:
		return reply, a.config.Refusal(http.StatusOK, "the answer broke off")
	case genai.FinishReasonMalformedFunctionCall, genai.FinishReasonMalformedResponse, genai.FinishReasonUnexpectedToolCall, genai.FinishReasonTooManyToolCalls:
		return reply, a.config.Garbled(string(a.finish))
	case genai.FinishReasonMissingThoughtSignature:
		return reply, a.config.Refusal(http.StatusBadRequest, "a thought signature is missing")
	default:
		return reply, a.config.Declined(string(a.finish))
	}
	reply.Text, reply.Calls = a.text.String(), a.calls
	if a.place(); slices.ContainsFunc(a.parts, func(p part) bool { return p.Signature != "" }) {
		reply.Reasoning = organs.Verbatim(a.config, reply, a.parts)
	}
	return reply, nil
}
