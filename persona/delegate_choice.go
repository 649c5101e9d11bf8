package persona

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
)

// listedColleagues is how many personas she is shown. The others are reached by name or capability all the same.
const listedColleagues = 40

func leaveFor(p *Persona) home.Grant { return home.Grant{Kind: home.GrantDelegate, Target: p.Name()} }

func (r *Roster) others(s *cycle.Scope) []*Persona {
	return slices.DeleteFunc(r.All(), func(p *Persona) bool { return p.ID() == s.Home.ID })
}

// colleagues lists the other personas as their person has described them.
func (r *Roster) colleagues(s *cycle.Scope) string {
	if s.Gate.Guest() {
		return gate.Closed("the list of personas").Error()
	}
	var lines []string
	others := r.others(s)
	for _, p := range others[:min(len(others), listedColleagues)] {
		config, _ := p.home.Config() // her status tells of a broken one
		line := "- " + p.Name() + ": " + cmp.Or(prose.Brief(config.Description, maxDescription), "not described")
		if len(config.Capabilities) > 0 {
			line += " [" + prose.Brief(strings.Join(config.Capabilities, ", "), maxDescription) + "]"
		}
		if p.unavailable() != "" {
			line += " (cannot work now)"
		}
		lines = append(lines, line)
	}
	if len(others) > listedColleagues {
		lines = append(lines, fmt.Sprintf("and %d more", len(others)-listedColleagues))
	}
	return "The other personas, with their capabilities:\n" + strings.Join(lines, "\n")
}

// assign chooses who does each task. If her person has not allowed all of them, it returns one question for the whole call.
func (r *Roster) assign(s *cycle.Scope, given []assignment) ([]task, error) {
	tasks, others, taken := make([]task, len(given)), r.others(s), map[*Persona]int{}
	var needs []home.Grant
	var wishes []string
	for i, each := range given {
		each.To, each.Task = strings.TrimSpace(each.To), strings.TrimSpace(each.Task)
		if each.To == "" || each.Task == "" {
			return nil, errors.New("give each task both to and task")
		}
		able, err := capable(others, each.To, lineageOf(s).overheard())
		if len(able) == 0 && strings.EqualFold(each.To, s.Config.Name) {
			return nil, errors.New("that is you; do it yourself, or name another")
		}
		if len(able) == 0 {
			return nil, cmp.Or(err, fmt.Errorf("no other persona is called %q or has that capability. %s", prose.Brief(each.To, home.MaxName), r.colleagues(s)))
		}
		barred := func(p *Persona) bool { return s.Gate.Ask("", leaveFor(p)) != nil }
		byLoad(able, taken)
		if slices.ContainsFunc(able, func(p *Persona) bool { return !barred(p) }) {
			able = slices.DeleteFunc(able, barred)
		} else if able = able[:1]; !slices.Contains(needs, leaveFor(able[0])) {
			needs = append(needs, leaveFor(able[0]))
		}
		taken[able[0]]++
		tasks[i] = task{assignment: each, able: able}
		wishes = append(wishes, fmt.Sprintf("give %s this task: %s", able[0].Name(), each.Task))
	}
	return tasks, s.Gate.Ask(strings.Join(wishes, "\n\nand "), needs...)
}

// capable returns the persona of that name, or else those with that capability. If none of them can work, the error says why, unless it must be discreet.
func capable(all []*Persona, to string, discreet bool) ([]*Persona, error) {
	found := slices.DeleteFunc(slices.Clone(all), func(p *Persona) bool { return !sameName(p.Name(), to) })
	if len(found) > 1 {
		return nil, fmt.Errorf("%d personas are called %s; ask your person to rename one", len(found), to)
	}
	if len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(all), func(p *Persona) bool {
			config, _ := p.home.Config() // her status tells of a broken one
			return !slices.ContainsFunc(config.Capabilities, func(word string) bool { return sameName(word, to) })
		})
	}
	var err error
	return slices.DeleteFunc(found, func(p *Persona) bool {
		why := p.unavailable()
		if why != "" && discreet {
			why = p.Name() + " cannot work now."
		}
		if why != "" {
			err = errors.New("that cannot be given until your person has seen to this: " + why)
		}
		return why != ""
	}), err
}

// byLoad puts the least busy first, counting what they are about to be given, and of those the oldest.
func byLoad(all []*Persona, given map[*Persona]int) {
	load, born := map[*Persona]int{}, map[*Persona]string{}
	for _, p := range all {
		config, _ := p.home.Config() // her status tells of a broken one
		load[p], born[p] = p.load()+given[p], config.Birthday
	}
	slices.SortStableFunc(all, func(a, b *Persona) int { return cmp.Or(load[a]-load[b], strings.Compare(born[a], born[b])) })
}

// load counts the threads that she is at work in.
func (p *Persona) load() (threads int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, th := range p.threads {
		if th.errand != nil || th.taken && !life.Errand(th.name) {
			threads++
		}
	}
	return threads
}

// checkDelegate returns a grant to delegate with the name spelled as its persona has it.
func (p *Persona) checkDelegate(grant home.Grant) (home.Grant, error) {
	if grant.Kind != home.GrantDelegate || grant.Target == home.Anyone {
		return grant, nil
	}
	other, err := p.roster.Find(grant.Target)
	switch {
	case err != nil:
		return grant, err
	case other == p:
		return grant, errors.New("she does not delegate to herself; name another persona, or * for all")
	}
	return leaveFor(other), nil
}

// revokeDelegation takes back everyone's leave to delegate to a persona who is gone or renamed, so that none passes to a later one of her name.
func (r *Roster) revokeDelegation(name string) {
	hers := func(grant home.Grant) bool { return grant.Kind == home.GrantDelegate && sameName(grant.Target, name) }
	if len(r.named(name)) > 0 {
		return
	}
	for _, p := range r.All() {
		if grants, _ := p.home.Grants(); !slices.ContainsFunc(grants, hers) { // a broken file allows nothing
			continue
		}
		if err := p.home.ChangeGrants(func(grants []home.Grant) []home.Grant { return slices.DeleteFunc(grants, hers) }); err != nil {
			p.log.Warn("a grant to delegate to a deleted persona stays", "cause", err)
		}
	}
}
