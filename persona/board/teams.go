package board

import (
	"slices"

	"eternego/home/prose"
)

func (p *Project) team(name string) *Team {
	if i := slices.IndexFunc(p.Teams, func(t Team) bool { return sameName(t.Name, name) }); i >= 0 {
		return &p.Teams[i]
	}
	return nil
}

func (p *Project) noTeam(name string) error {
	return refuse(ErrNotFound, "there is no team called %q here; make it first", prose.Clip(name, maxName))
}

// SetTeam makes a team or replaces the one of that name.
func (b *Board) SetTeam(a Actor, projectID int64, team Team) (Team, error) {
	return shape(b, a, projectID, "change teams", func(c *change, p *project) (Team, error) {
		name, err := line("the team's name", team.Name, maxName)
		if err != nil {
			return Team{}, err
		}
		if err := between("the number of members", len(team.Members), 1, maxMembers); err != nil {
			return Team{}, err
		}
		if p.team(name) == nil {
			p.Teams = append(p.Teams, Team{Name: name})
		}
		kept := p.team(name)
		before := kept.Members
		kept.Members = []string{}
		for _, who := range team.Members {
			m, err := c.persona(who)
			if err != nil && !slices.Contains(before, who) { // one who was deleted just drops out
				return Team{}, err
			}
			if err == nil && !slices.Contains(kept.Members, m.ID) {
				kept.Members = append(kept.Members, m.ID)
			}
		}
		return Team{kept.Name, slices.Clone(kept.Members)}, between("the number of teams", len(p.Teams), 1, maxLanes)
	})
}

// DeleteTeam leaves its lanes with nobody.
func (b *Board) DeleteTeam(a Actor, projectID int64, name string) error {
	_, err := shape(b, a, projectID, "change teams", func(_ *change, p *project) (none struct{}, err error) {
		if p.team(name) == nil {
			return none, p.noTeam(name)
		}
		p.Teams = slices.DeleteFunc(p.Teams, func(t Team) bool { return sameName(t.Name, name) })
		for i := range p.Lanes {
			if lane := &p.Lanes[i]; sameName(lane.Team, name) {
				lane.Team, lane.Capability = "", ""
			}
		}
		return none, nil
	})
	return err
}

// present returns the teams with those of their members who are here, by id. here finds one.
func present(teams []Team, here func(string) (Member, bool)) ([]Team, error) {
	var all []Team
	if len(teams) > maxLanes {
		return nil, between("the number of teams", len(teams), 0, maxLanes)
	}
	for _, team := range teams {
		name, err := line("the team's name", team.Name, maxName)
		if err != nil {
			return nil, err
		}
		members := []string{}
		for _, who := range page(team.Members, 0, maxMembers) {
			if m, ok := here(who); ok && !slices.Contains(members, m.ID) {
				members = append(members, m.ID)
			}
		}
		all = append(all, Team{name, members})
	}
	return all, nil
}

// Hands lists the personas who work lanes.
func (b *Board) Hands(a Actor) ([]Hand, error) {
	return read(b, a, func(v *view) ([]Hand, error) {
		lanes := map[string][]int64{}
		for _, p := range v.allProjects() {
			for _, lane := range p.Lanes {
				for _, id := range p.workers(&lane) {
					lanes[id] = append(lanes[id], lane.ID)
				}
			}
		}
		running := map[string]int{}
		for id, run := range v.live {
			if v.sees(id) {
				running[run.claim.Persona]++
			}
		}
		hands := []Hand{}
		for id, hers := range lanes {
			if m, ok := v.member(id); ok {
				hands = append(hands, Hand{m.ID, m.Name, m.Capabilities, m.Unable, hers, running[id]})
			}
		}
		slices.SortFunc(hands, func(a, b Hand) int { return byName(a.Name, b.Name) })
		return hands, nil
	})
}
