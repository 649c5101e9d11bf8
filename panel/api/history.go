package api

import (
	"context"
	"time"

	"eternego/persona"
)

// HistoryDay is one day of her history.
type HistoryDay struct {
	Day    string `json:"day" doc:"Such as 2027-01-31."`
	Digest string `json:"digest" doc:"Empty for a day of talk that has none."`
	Before int64  `json:"before,omitempty" doc:"With it, /conversation ends at that day's last message. Absent if nothing was said in main."`
}

func (r *routes) history() {
	type page struct {
		Who
		Limit  int    `query:"limit" default:"30" minimum:"1" maximum:"366"`
		Before string `query:"before" doc:"A day, which is left out."`
	}
	hers(r, "GET /history", "Her digest of each day, newest first", func(_ context.Context, p *persona.Persona, in *page) ([]HistoryDay, error) {
		days, err := p.History(in.Before, in.Limit)
		all := make([]HistoryDay, len(days))
		for i, day := range days {
			if all[i] = (HistoryDay{Day: day.Date.Format(time.DateOnly), Digest: day.Digest}); day.Last != 0 {
				all[i].Before = day.Last + 1
			}
		}
		return all, err
	})
}
