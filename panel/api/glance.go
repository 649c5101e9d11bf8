package api

import (
	"context"

	"eternego/home"
)

// Glance is as much of a persona as a tray icon shows.
type Glance struct {
	ID      string      `json:"id"`
	Name    string      `json:"name"`
	Status  home.Status `json:"status" enum:"active,hibernate,sick"`
	Unread  int         `json:"unread" doc:"Messages of hers."`
	Waiting bool        `json:"waiting" doc:"A question waits for approval."`
}

func (r *routes) glance() {
	handle(r, "GET /api/glance", "Each persona's status, and what waits for her person", func(context.Context, *struct{}) ([]Glance, error) {
		all := []Glance{}
		for _, p := range r.Roster.All() {
			s := p.Brief()
			all = append(all, Glance{s.Config.ID, s.Config.Name, s.Status, s.Unread.Messages, s.Unread.Waiting})
		}
		return all, nil
	})
}
