package pages

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"eternego/persona"
	"eternego/persona/board"
)

type projectsView struct {
	Switches board.Switches
	Projects leaf[board.Project]
}

func (p *boardPage) projects() (any, error) {
	switches, err1 := p.board.Switches(p.you)
	all, err2 := p.board.Projects(p.you)
	return projectsView{switches, leafOf(p.request, "page", leafRows, all, itself)}, cmp.Or(err1, err2)
}

// layoutView is a board template, as a form offers it.
type layoutView struct {
	board.Layout
	Title  string
	Chosen bool
	Seats  []seat
}

// seat is a lane that wants a persona, and the id of her who is suggested for it.
type seat struct {
	Lane, Persona string
	Taken         bool // the template names someone, who can only be replaced
}

func (p *boardPage) layouts() (any, error) {
	all, err := p.board.Templates(p.you)
	usual := "plan-work-review"
	if len(p.Everyone) == 0 {
		usual = "plain"
	}
	chosen := cmp.Or(p.request.URL.Query().Get("template"), usual)
	titles := map[string]string{"plain": "Plain", "work-review": "Work and review", "plan-work-review": "Plan, work and review"}
	var views []layoutView
	for _, layout := range all {
		v := layoutView{Layout: layout, Title: cmp.Or(titles[layout.Name], layout.Name), Chosen: layout.Name == chosen}
		for _, lane := range layout.Lanes {
			if lane.Team == "" && (lane.Worked || lane.Persona != "") && len(p.Everyone) > 0 {
				v.Seats = append(v.Seats, seat{lane.Name, p.suited(lane), lane.Persona != ""})
			}
		}
		views = append(views, v)
	}
	return views, err
}

// suited returns the persona that a template names for a lane, or one called after it, as Planner is after Plan, or the first.
func (p *boardPage) suited(lane board.LayoutLane) string {
	at := slices.IndexFunc(p.Everyone, func(s persona.Status) bool {
		return s.Config.ID == lane.Persona || strings.EqualFold(s.Config.Name, lane.Persona)
	})
	if at < 0 {
		at = slices.IndexFunc(p.Everyone, func(s persona.Status) bool {
			return strings.Contains(strings.ToLower(s.Config.Name), strings.ToLower(lane.Name))
		})
	}
	return p.Everyone[max(0, at)].Config.ID
}

type projectView struct {
	Lanes   []laneSettings
	Teams   []teamSettings // and last, a new one
	Layouts any            // while it has no todos
}

type laneSettings struct {
	board.Lane
	Place, Before, After int // After is 0 for the last
	Passed, Failed       string
	Gone                 bool // its persona no longer exists
	Open                 bool // the person came for this one
}

type teamSettings struct {
	Name    string
	Members []teamMember // everyone
	Names   string       // of those who are in it
}

type teamMember struct {
	ID, Name string
	In       bool
}

func (p *boardPage) projectSettings() (any, error) {
	var v projectView
	names := map[int64]string{}
	for _, lane := range p.Project.Lanes {
		names[lane.ID] = lane.Name
	}
	for i, lane := range p.Project.Lanes {
		_, gone := p.roster.Find(lane.Persona)
		v.Lanes = append(v.Lanes, laneSettings{
			Lane: lane, Place: i, Before: i - 1, After: (i + 1) % len(p.Project.Lanes), Passed: names[lane.Success], Failed: names[lane.Failure],
			Gone: lane.Persona != "" && gone != nil, Open: lane.ID == number(p.request.URL.Query(), "lane"),
		})
	}
	for _, team := range append(slices.Clone(p.Project.Teams), board.Team{}) {
		each := teamSettings{Name: team.Name}
		var in []string
		for _, her := range p.Everyone {
			member := teamMember{her.Config.ID, her.Config.Name, slices.Contains(team.Members, her.Config.ID)}
			if each.Members = append(each.Members, member); member.In {
				in = append(in, member.Name)
			}
		}
		each.Names = strings.Join(in, ", ")
		v.Teams = append(v.Teams, each)
	}
	archived, err := p.board.Todos(p.you, board.Filter{Project: p.Project.ID, Archived: true, Limit: 1})
	if err == nil && archived.Total+p.Project.Counts.Total == 0 {
		v.Layouts, err = p.layouts()
	}
	return v, err
}

type boardSettings struct {
	Switches  board.Switches
	Labels    leaf[board.Label]
	Colours   []string
	Spend     leaf[spendRow]
	Snapshots []board.Snapshot
}

type spendRow struct {
	board.Spending
	Tokens int
}

func (p *boardPage) settings() (any, error) {
	switches, err1 := p.board.Switches(p.you)
	spend, err2 := p.board.Spend(p.you, time.Now().AddDate(0, 0, -30))
	snapshots, err3 := p.board.Snapshots(p.you)
	return boardSettings{
		Switches: switches, Labels: leafOf(p.request, "labels", leafRows, p.Labels, itself), Colours: board.Colours(), Snapshots: snapshots,
		Spend: leafOf(p.request, "spend", leafRows, spend, func(s board.Spending) spendRow { return spendRow{s, int(s.TokensIn + s.TokensOut)} }),
	}, cmp.Or(err1, err2, err3)
}
