package api

import (
	"context"

	"eternego/install"
	"eternego/persona"
)

// Checkup is what the doctor found.
type Checkup struct {
	Version  string            `json:"version" doc:"Of the daemon."`
	Findings []persona.Finding `json:"findings"`
}

func (r *routes) doctor() {
	handle(r, "POST /api/doctor", "Check the installation: folders, disk, settings, sandbox, service, board and dashboards", func(ctx context.Context, in *body[persona.Examination]) (Checkup, error) {
		return Checkup{r.Version, append(install.Examine(ctx, r.Roster.Root, in.Body.Fix), r.Roster.Examine()...)}, nil
	})
	handle(r, "GET /api/doctor/stores", "Check only the board and the dashboards", func(context.Context, *struct{}) (Checkup, error) {
		return Checkup{r.Version, append([]persona.Finding{}, r.Roster.Examine()...)}, nil
	})
	hers(r, "POST /doctor", "Check her settings, databases, diary, channels and organs, which are called", func(ctx context.Context, p *persona.Persona, in *with[persona.Examination]) (Checkup, error) {
		return Checkup{r.Version, p.Examine(ctx, in.Body)}, nil
	})
}
