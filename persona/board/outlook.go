package board

// outlook is how many of a lane's todos would be queued or handed back if its personas could work and no run were live.
// It is saved with each change, so that a process need not read the todos to know that there is nothing to do.
type outlook struct {
	Queued     int `json:"queued,omitempty"`
	HandedBack int `json:"handed_back,omitempty"`
}

// outlooks returns them by lane, and leaves out those with nothing to count.
func (w *world) outlooks() map[int64]outlook {
	still := *w
	still.live = nil
	r := rules{world: &still, posts: map[int64]*post{}}
	for _, p := range w.projects {
		for i, lane := range p.Lanes {
			if lane.worked() && w.off(p) == "" {
				r.posts[lane.ID] = &post{project: p, lane: &p.Lanes[i]}
			}
		}
	}
	all := map[int64]outlook{}
	for _, t := range w.all() {
		if r.posts[t.Lane] == nil {
			continue
		}
		switch state, _ := r.state(t); state {
		case Queued:
			all[t.Lane] = outlook{all[t.Lane].Queued + 1, all[t.Lane].HandedBack}
		case HandedBack:
			all[t.Lane] = outlook{all[t.Lane].Queued, all[t.Lane].HandedBack + 1}
		}
	}
	return all
}

// outlookNow sums the lanes' outlooks, as far as their personas leave them standing.
func (r *rules) outlookNow() (sum outlook) {
	for _, p := range r.projects {
		for _, lane := range p.Lanes {
			each, some := r.Outlooks[lane.ID]
			if !some {
				continue
			}
			if at := r.postAt(p.ID, lane.ID); at.idle == "" {
				sum.Queued, sum.HandedBack = sum.Queued+each.Queued, sum.HandedBack+each.HandedBack
			} else if at.passing {
				sum.HandedBack += each.HandedBack
			}
		}
	}
	return sum
}

// CountHandedBack is the length of the person's HandedBack list. It does not have the todos read.
func (b *Board) CountHandedBack() (int, error) {
	return skim(b, Person(), func(v *view) (int, error) {
		if v.skimmed {
			return v.outlookNow().HandedBack, nil
		}
		return len(v.handedBack()), nil
	})
}
