package api

import (
	"context"
	"net/http"

	"eternego/home"
	"eternego/home/life"
	"eternego/persona"
)

// Answer is the person's answer to a question.
type Answer struct {
	Answer string `json:"answer" enum:"once,task,always,no"`
	Follow bool   `json:"follow,omitempty" doc:"Stream the events of the turn that comes of it, as /turn does."`
}

func (r *routes) permissions() {
	hers(r, "GET /approvals", "The questions that wait for an answer", func(_ context.Context, p *persona.Persona, _ *Who) ([]life.Approval, error) {
		open, err := p.Questions()
		return append([]life.Approval{}, open...), err
	})
	type answering struct {
		Who
		Question int64 `path:"question"`
		Body     Answer
	}
	hersRaw(r, "POST /approvals/{question}", "Answer a question", func(ctx context.Context, p *persona.Persona, in *answering, w http.ResponseWriter) error {
		turn, err := p.Answer(in.Question, in.Body.Answer)
		if err != nil {
			return err
		}
		if in.Body.Follow {
			return streamTurn(ctx, turn, w)
		}
		turn.Drop()
		WriteJSON(w, http.StatusOK, Done{"answered"})
		return nil
	})
	hers(r, "GET /grants", "What she is always allowed", func(_ context.Context, p *persona.Persona, _ *Who) ([]home.Grant, error) {
		return p.Grants()
	})
	hers(r, "POST /grant", "Allow her something for good", func(_ context.Context, p *persona.Persona, in *with[home.Grant]) (Done, error) {
		return Done{"granted"}, p.Grant(in.Body)
	})
	hers(r, "POST /revoke", "Take a grant back", func(_ context.Context, p *persona.Persona, in *with[home.Grant]) (Done, error) {
		return Done{"revoked"}, p.Revoke(in.Body)
	})
}
