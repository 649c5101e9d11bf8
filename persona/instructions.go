package persona

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/refusal"
	"eternego/meanings"
)

// Version is one wording of an instruction, with how its uses went. They are numbered from 1.
type Version struct {
	life.Edition
	Uses []life.Use
}

// Instruction is all that is known of one instruction. Of one that was removed, only its versions are.
type Instruction struct {
	meanings.Current
	Lesson   string
	Versions []Version
}

// Removed reports whether only the instruction's versions are left.
func (i Instruction) Removed() bool { return i.Instruction == nil }

// instructed runs work on her instructions as they are now, while nothing else changes them.
func (p *Persona) instructed(work func(meanings.View) error) error {
	p.home.Changing.Lock()
	defer p.home.Changing.Unlock()
	view, err := p.cycle.Instructions()
	if err != nil {
		return err
	}
	return work(view)
}

// keepInstructions puts a hand edit on record as soon as it is saved.
func (p *Persona) keepInstructions() {
	p.home.Changing.Lock()
	defer p.home.Changing.Unlock()
	p.cycle.KeepInstructions()
}

// Listed is an instruction in a list. Its Edition is zero unless it is a file of hers.
type Listed struct {
	meanings.Entry
	Edition life.Edition
}

// Instructions returns her own instructions, the built-in ones and the skills, whether or not she is offered them.
func (p *Persona) Instructions() (all []Listed, err error) {
	err = p.instructed(func(view meanings.View) (err error) {
		all = make([]Listed, len(view.Entries))
		for i := 0; err == nil && i < len(all); i++ {
			if all[i].Entry = view.Entries[i]; all[i].Source == meanings.Own && all[i].Withheld == "" {
				all[i].Edition, err = p.home.Life.LatestEdition(all[i].Name)
			}
		}
		return err
	})
	return all, err
}

// Knowledge returns her identity files, and the instructions that she is offered with their text.
func (p *Persona) Knowledge() (identity home.Identity, all []meanings.Current, err error) {
	if identity, err = p.home.Identity(); err != nil {
		return nil, nil, err
	}
	err = p.instructed(func(view meanings.View) error {
		for _, e := range view.Offered() {
			if doc, gone := e.Read(); gone == nil {
				all = append(all, meanings.Current{Entry: e, Document: doc})
			}
		}
		return nil
	})
	return identity, all, err
}

// Instruction returns the one with that intention, name or id.
func (p *Persona) Instruction(name string) (Instruction, error) {
	return p.changeInstruction(func(meanings.View) (string, error) { return name, nil })
}

// changeInstruction returns the instruction that change names, as it is afterwards.
func (p *Persona) changeInstruction(change func(meanings.View) (name string, err error)) (found Instruction, err error) {
	err = p.instructed(func(view meanings.View) error {
		name, err := change(view)
		if err == nil {
			view, err = p.cycle.Instructions()
		}
		if err == nil {
			found, err = p.lookUp(view, name)
		}
		return err
	})
	return found, err
}

func (p *Persona) lookUp(view meanings.View, name string) (found Instruction, err error) {
	key := meanings.Name(name)
	if e, known := view.Find(name); known {
		if found.Current, err = view.Inspect(e); err != nil {
			return found, invalid(err)
		}
		key, found.Lesson = e.Name, view.Lesson(e)
	}
	editions, err := p.home.Life.Editions(key)
	for i := 0; err == nil && i < len(editions); i++ {
		found.Versions = append(found.Versions, Version{Edition: editions[i]})
		found.Versions[i].Uses, err = p.home.Life.UsesOf(editions[i].ID)
	}
	if err == nil && found.Removed() && len(editions) == 0 {
		err = refuse(ErrNotFound, "she has no instruction called %.120q; `eternego instructions list` shows those that she has", name)
	}
	return found, err
}

// present is lookUp for an instruction that is to be changed.
func (p *Persona) present(view meanings.View, name string) (Instruction, error) {
	found, err := p.lookUp(view, name)
	if err == nil && found.Removed() {
		err = refuse(ErrNotFound, "%q was removed; `eternego instructions revert %s` brings it back", found.Versions[0].Intention, found.Versions[0].Name)
	}
	return found, err
}

func hidden(i Instruction) error {
	return refuse(ErrConflict, "%s is hidden by another instruction with its intention; change that one, as %s", i.ID(), i.Name)
}

// AddInstruction gives her one of the person's. Without an intention, the text's heading is that.
func (p *Persona) AddInstruction(intention, text string) (Instruction, error) {
	return p.changeInstruction(func(view meanings.View) (string, error) { return view.Add(intention, disk.Text([]byte(text))) })
}

// EditInstruction replaces the text of one. If from is not 0 it is the version that was edited, and a later one is not overwritten.
func (p *Persona) EditInstruction(name, text string, from int) (Instruction, error) {
	return p.changeInstruction(func(view meanings.View) (string, error) {
		old, err := p.present(view, name)
		switch {
		case err != nil:
			return "", err
		case old.Edition.ID == 0:
			return "", hidden(old)
		case from != 0 && from != len(old.Versions):
			return "", refuse(ErrConflict, "%q has changed since version %d; edit it again as it is now", old.Intention, from)
		}
		return view.Edit(old.Current, disk.Text([]byte(text)))
	})
}

// version returns the one with that number.
func (i Instruction) version(number int) (life.Edition, error) {
	if number < 1 || number > len(i.Versions) {
		return life.Edition{}, refuse(ErrNotFound, "there is no such version: it has had %d, which `eternego instructions show` lists", len(i.Versions))
	}
	return i.Versions[number-1].Edition, nil
}

// RevertInstruction brings a version back as a new one. 0 is the one before the present, or the last of an instruction that was removed.
// A built-in instruction or a skill that was removed leaves her deny list.
func (p *Persona) RevertInstruction(name string, number int) (Instruction, error) {
	config, _ := p.home.Config() // her status tells of a broken one
	if old, err := p.Instruction(name); err == nil && number == 0 && !old.Removed() && old.Source != meanings.Own && slices.Contains(config.Skills.Deny, old.ID()) {
		if err := p.home.ChangeConfig(func(config *home.Config) error {
			config.Skills.Deny = slices.DeleteFunc(slices.Clone(config.Skills.Deny), func(id string) bool { return id == old.ID() })
			return nil
		}); err != nil {
			return old, invalid(err)
		}
		return p.Instruction(old.ID())
	}
	return p.changeInstruction(func(view meanings.View) (string, error) {
		old, err := p.lookUp(view, name)
		if err != nil {
			return "", err
		}
		if !old.Removed() && old.Edition.ID == 0 {
			return "", hidden(old)
		}
		if number == 0 {
			if number = len(old.Versions) - 1; old.Removed() {
				number++
			}
		}
		to, err := old.version(number)
		if err != nil {
			return "", err
		}
		return view.Revert(old.Entry, to)
	})
}

// CompareInstruction returns a unified diff of two versions. A to of 0 is the present one, and a from of 0 the one before to.
func (p *Persona) CompareInstruction(name string, from, to int) (string, error) {
	found, err := p.Instruction(name)
	if err != nil {
		return "", err
	}
	if to == 0 {
		to = len(found.Versions)
	}
	if from == 0 {
		from = max(1, to-1)
	}
	newer, err := found.version(to)
	if err != nil {
		return "", err
	}
	older, err := found.version(from)
	return difference(fmt.Sprint("version ", from), older.Text, fmt.Sprint("version ", to), newer.Text), err
}

func difference(oldName, old, newName, new string) string {
	lines := func(text string) []byte { return []byte(strings.TrimLeft(strings.TrimSpace(text)+"\n", "\n")) }
	_, unified, _ := strings.Cut(string(diff.Diff(oldName, lines(old), newName, lines(new))), "\n")
	return unified
}

// RemoveInstruction deletes a file of hers and keeps its versions. A built-in instruction or a skill goes on her deny list.
func (p *Persona) RemoveInstruction(name string) (removed meanings.Entry, err error) {
	err = p.instructed(func(view meanings.View) (err error) {
		var known bool
		if removed, known = view.Find(name); !known {
			_, err = p.present(view, name)
		} else if removed.Source == meanings.Own {
			err = view.Remove(removed)
		}
		return err
	})
	if err != nil || removed.Source == meanings.Own {
		return removed, err
	}
	return removed, invalid(p.home.ChangeConfig(func(config *home.Config) error {
		if !slices.Contains(config.Skills.Deny, removed.ID()) {
			config.Skills.Deny = append(slices.Clone(config.Skills.Deny), removed.ID())
		}
		return nil
	}))
}

// Proposal is a change to an instruction that she has proposed.
type Proposal struct {
	life.Proposal
	Diff string // from the version that it replaces
}

// Proposals returns those that wait, or all, oldest first.
func (p *Persona) Proposals(all bool) (found []life.Proposal, err error) {
	states := []string{life.Proposed}
	if all {
		states = append(states, life.Accepted, life.Rejected, life.Overtaken)
	}
	err = p.instructed(func(meanings.View) (err error) {
		found, err = p.home.Life.Proposals(states...)
		return err
	})
	return found, err
}

// Proposal returns one, with what it would change.
func (p *Persona) Proposal(id int64) (Proposal, error) {
	return p.settleProposal(id, func(meanings.View, int64) error { return nil })
}

// AcceptProposal makes its change, unless the instruction has changed since.
func (p *Persona) AcceptProposal(id int64) (Proposal, error) {
	return p.settleProposal(id, meanings.View.Accept)
}

// RejectProposal closes one for good.
func (p *Persona) RejectProposal(id int64) (Proposal, error) {
	return p.settleProposal(id, meanings.View.Reject)
}

func (p *Persona) settleProposal(id int64, settle func(meanings.View, int64) error) (found Proposal, err error) {
	err = p.instructed(func(view meanings.View) (err error) {
		if err = settle(view, id); err == nil {
			found.Proposal, err = view.Proposal(id)
		}
		if err != nil {
			return err
		}
		found, err = p.Proposed(found.Proposal)
		return err
	})
	return found, err
}

// Evolve runs the evolver on the text of an eval file, or with none on her own record. It also returns how many tasks of the file were skipped.
func (p *Persona) Evolve(ctx context.Context, eval *string) (done cycle.Evolution, skipped int, err error) {
	var tasks []meanings.Task
	if eval != nil {
		if tasks, skipped, err = meanings.ParseEval(*eval); err != nil || len(tasks) == 0 {
			return done, skipped, err
		}
	}
	p.mu.Lock()
	r := p.run
	p.mu.Unlock()
	if r == nil {
		return done, skipped, p.notRunning()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.ctx, cancel)()
	if done, err = p.cycle.Evolve(ctx, tasks); err != nil {
		err = refusal.Of(ErrConflict, fmt.Errorf("the evolver stopped after %d proposals (%w); run it again for the rest", len(done.Proposals), err))
	}
	return done, skipped, err
}
