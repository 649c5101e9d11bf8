package dashboards

import (
	"cmp"
	"slices"
)

// The width of the grid, and the height of the tallest panel.
const (
	Columns = 12
	Tallest = 16
)

// Spot is a place on the grid, counted from 0.
type Spot struct {
	Col int `json:"col,omitempty"`
	Row int `json:"row,omitempty" doc:"It only orders panels: each rises as far as it fits."`
	W   int `json:"w,omitempty" doc:"1 to 12. A new panel without one is given a size and the first free place."`
	H   int `json:"h,omitempty" doc:"1 to 16."`
}

// unplaced is the row of a panel that is yet to be given a place.
const unplaced = 1 << 20

// fit gives a panel that has no size one that suits it.
func (p *PanelDesign) fit() error {
	w, h := 6, 5
	switch {
	case p.Kind == Header:
		w, h = Columns, 1
	case p.Show == AsNumber:
		w, h = 3, 2
	case p.Show == AsText:
		h = 4
	}
	if p.W == 0 {
		p.Spot = Spot{Row: unplaced, W: w, H: p.H}
	}
	p.H = cmp.Or(p.H, h)
	return p.Spot.check()
}

func (s Spot) check() error {
	if s.Col < 0 || s.Row < 0 || s.W < 1 || s.W > Columns-s.Col || s.H < 1 || s.H > Tallest {
		return invalid("that place is off the grid; col and w must stay within %d columns, and h is from 1 to %d", Columns, Tallest)
	}
	return nil
}

func (s Spot) overlaps(o Spot) bool {
	return s.Col < o.Col+o.W && o.Col < s.Col+s.W && s.Row < o.Row+o.H && o.Row < s.Row+s.H
}

// settle has each panel in turn rise to the first row where it fits, as a browser places them, and leaves them in reading order.
func settle(panels []Panel) {
	reading := func(a, b Panel) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Col, b.Col)) }
	slices.SortStableFunc(panels, reading)
	for i := range panels {
		spot := &panels[i].Spot
		roams := spot.Row == unplaced
		if roams {
			spot.Col = 0
		}
		for spot.Row = 0; slices.ContainsFunc(panels[:i], func(p Panel) bool { return p.overlaps(*spot) }); {
			if !roams {
				spot.Row++
			} else if spot.Col++; spot.Col+spot.W > Columns {
				spot.Col, spot.Row = 0, spot.Row+1
			}
		}
	}
	slices.SortStableFunc(panels, reading)
}
