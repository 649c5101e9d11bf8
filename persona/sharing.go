package persona

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"eternego/home"
	"eternego/home/life"
	"eternego/home/recall"
)

// settleMemory acts on a new memory scope now, since those who share with her should not wait for her next beat.
func (p *Persona) settleMemory() {
	p.changing.Lock()
	defer p.changing.Unlock()
	p.mu.Lock()
	gone := p.gone
	p.mu.Unlock()
	if gone {
		return
	}
	if err := p.home.SettleMemory(); err != nil {
		p.log.Warn("her memory is still to be moved to its scope", "cause", err)
	}
}

// sharers returns the others with whom she shares her memory.
func (p *Persona) sharers() []*Persona {
	if !p.home.Shares() {
		return nil
	}
	return slices.DeleteFunc(p.roster.All(), func(other *Persona) bool { return other == p || !other.home.Shares() })
}

// sharingNote tells the person that a draft's memory is about to be shared, if it is.
func (r *Roster) sharingNote(draft *home.Home) []string {
	if config, _ := draft.Config(); !strings.EqualFold(config.MemoryScope, home.SharedMemory) {
		return nil
	}
	return []string{r.nowShared()}
}

func (r *Roster) nowShared() string {
	return fmt.Sprintf("she shares what she knows about you, so her lines were merged into %s; `eternego config set memory_scope own` gives her a copy of her own", r.Root.Memory())
}

// strikeForAll keeps the others from recalling a shared line that the person has taken back.
func (p *Persona) strikeForAll(undone life.Change) {
	if file, _ := home.FindIdentityFile(undone.File); !file.Common || undone.New == "" {
		return
	}
	for _, other := range p.sharers() {
		if err := other.home.Life.Write(func(tx *life.Tx) error { return tx.Strike(undone.File, undone.New) }); err != nil {
			other.log.Warn("a line that was undone is still in her recall", "cause", err)
		}
	}
}

// Traces returns what Forget would remove, and changes nothing.
func (p *Persona) Traces(ctx context.Context, words string) (Forgotten, error) {
	return p.withSharers(ctx, words, p.andDashboards((*Persona).ownTraces, false))
}

// Forget removes each sentence that holds words from all that she remembers. If they
// are part of the memory that she shares, or ever were, all who share it forget them.
func (p *Persona) Forget(ctx context.Context, words string) (Forgotten, error) {
	return p.withSharers(ctx, words, p.andDashboards((*Persona).forgetOwn, true))
}

func (p *Persona) withSharers(ctx context.Context, words string, pass func(*Persona, context.Context, string) (Forgotten, error)) (Forgotten, error) {
	phrase, err := recall.NewPhrase(words)
	if err != nil {
		return Forgotten{}, invalid(err)
	}
	others, holding := p.sharers(), p.home.Root.SharedHolding(phrase)
	if len(others) > 0 && len(holding) == 0 && !slices.ContainsFunc(append(others, p), func(each *Persona) bool {
		knew, _ := each.home.KnewOfPerson(phrase) // a record that cannot be read shows nothing
		return knew
	}) {
		others = nil
	}
	all, err := pass(p, ctx, words)
	if !p.home.Shares() {
		all.Elsewhere = append(all.Elsewhere, holding...)
	}
	if err != nil {
		return all, err
	}
	for _, other := range others {
		found, failed := pass(other, context.WithoutCancel(ctx), words)
		if all.add(other.Name(), found); failed != nil {
			err = fmt.Errorf("%s shares her memory, and was not covered: %w", other.Name(), failed)
		}
	}
	onBoard, unread := p.roster.boardTraces(ctx, phrase)
	all.Elsewhere = append(all.Elsewhere, onBoard...)
	return all, cmp.Or(err, unread)
}

// add takes in what was found with another persona, under her name. Each pass covers the shared files, which count once.
func (f *Forgotten) add(name string, found Forgotten) {
	for kind, count := range found.Counts {
		f.Counts[kind] += count
	}
	for _, trace := range found.Listed {
		if trace.Kind == life.InFile && strings.HasPrefix(trace.Place, home.SharedPlace) {
			f.Counts[trace.Kind]--
			continue
		}
		trace.Place = name + ": " + trace.Place
		f.Listed = append(f.Listed, trace)
	}
	f.Elsewhere, f.Entries, f.Diaries = append(f.Elsewhere, found.Elsewhere...), append(f.Entries, found.Entries...), append(f.Diaries, found.Diaries...)
}
