package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"eternego/cycle/gate"
	"eternego/diary"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/python"
	"eternego/persona/channels"
)

// Return is how a persona comes back.
type Return struct {
	Path    string            // a diary folder, one entry, or a Python Eternego diary
	Phrase  string            // as typed
	ID      string            // hers, for a Python Eternego diary whose name has lost it
	Day     string            // the newest night up to this day, if not the newest of all
	Replace bool              // a living persona of the same id is moved aside
	Organs  map[string]*Model // in place of those that she had, by slot

	Channels []channels.Wish // new tokens, which are not tested
}

// Restored is a persona who has come back.
type Restored struct {
	*Persona
	Night time.Time
	Notes []string // what the person should know
}

// opened is a diary that her words have opened.
type opened struct {
	id     string
	night  time.Time
	moved  bool // it was written on another machine
	unpack func(into *home.Home) (notes []string, err error)
}

func (r *Roster) openDiary(ctx context.Context, back Return, phrase diary.Phrase) (opened, error) {
	if python.HoldsDiary(back.Path) {
		return openPythonDiary(ctx, back, phrase)
	}
	night, err := diary.Choose(ctx, back.Path, back.Day, phrase)
	if err != nil {
		return opened{}, err
	}
	unpack := func(into *home.Home) ([]string, error) { return nil, night.Unpack(ctx, into.Base) }
	return opened{night.ID, night.When(), night.Machine != diary.Machine(r.Root), unpack}, nil
}

// Restore brings a persona back from her diary, whether or not her Mind can be reached. If it fails, nothing has changed.
func (r *Roster) Restore(ctx context.Context, back Return) (restored Restored, err error) {
	phrase, err := diary.ParsePhrase(back.Phrase)
	if err != nil {
		return restored, invalid(err)
	}
	source, err := r.openDiary(ctx, back, phrase)
	if err != nil {
		return restored, invalid(err)
	}
	r.admitting.Lock()
	defer r.admitting.Unlock()
	living := r.byID(source.id)
	if living != nil && !back.Replace {
		return restored, refuse(ErrConflict, "%s already lives here; restore with --replace to move her present home aside", living.Name())
	}
	draft, err := r.Root.NewDraft()
	defer draft.Discard()
	if err != nil {
		return restored, err
	}
	draft.ID, restored.Night = source.id, source.night
	began := time.Now()
	if restored.Notes, err = source.unpack(draft.Home); err != nil {
		return restored, invalid(err)
	}
	if err := keepMarks(draft.Home, living, began); err != nil {
		return restored, invalid(err)
	}
	notes, err := r.resettle(ctx, draft.Home, back.Organs, source.moved)
	if err != nil {
		return restored, invalid(err)
	}
	bots, err := r.resettleChannels(ctx, draft.Home, source.moved, back.Channels)
	if err != nil {
		return restored, err
	}
	var taken []string
	last, err := r.lastLeave(source, living)
	if last != nil && err == nil {
		taken, err = r.narrow(draft.Home, last, back.Channels)
	}
	if err != nil {
		return restored, err
	}
	restored.Notes = slices.Concat(restored.Notes, notes, bots, taken, r.sharingNote(draft.Home))
	if err := diary.Lock(draft.Home, phrase); err != nil {
		return restored, err
	}
	if living != nil { // words that were replaced may have leaked
		if other, err := diary.KeepLock(living.home, draft.Home); err != nil {
			return restored, err
		} else if other {
			restored.Notes = append(restored.Notes, "her diary goes on under her newest words, not these; if those are lost, run `eternego diary new-phrase`")
		}
	}
	if living != nil {
		_ = r.dismiss(living) // her record may be damaged; that is what a restore is for
	}
	aside, err := draft.Settle()
	if err != nil && living == nil {
		return restored, err
	}
	if aside != "" {
		restored.Notes = append(restored.Notes, "her home as it was is now in "+aside)
	}
	restored.Persona = r.admit(source.id)
	if err != nil {
		return restored, err
	}
	if name := restored.Name(); len(r.named(name)) > 1 {
		restored.Notes = append(restored.Notes, fmt.Sprintf("another persona is called %s too; rename this one with `eternego config set name NEW --persona %s`", name, source.id))
	}
	_, unwritten := restored.WriteDiary(ctx)
	if err := errors.Join(unwritten, r.Root.Remove(leaveFile(source.id)), restored.home.Recall.CatchUp(ctx)); err != nil {
		restored.Notes = append(restored.Notes, err.Error())
	}
	return restored, nil
}

// resettle makes an unpacked home safe to wake: nothing that was under way
// happens again, and on another machine no path is trusted to mean what it did.
func (r *Roster) resettle(ctx context.Context, h *home.Home, models map[string]*Model, moved bool) (notes []string, err error) {
	owed, err := h.Life.Owed()
	if err != nil {
		return nil, err
	}
	err = h.Life.Write(func(tx *life.Tx) error {
		err := errors.Join(tx.Abandon(), tx.Restored(time.Now()))
		for _, thread := range owed {
			_, failed := tx.Add(notice(thread, "restored", "I was restored from my diary with something unfinished here. I have not gone on with it; ask again if you want me to."))
			err = errors.Join(err, failed)
		}
		return err
	})
	if err := cmp.Or(err, h.MendConfig()); err != nil {
		return nil, err
	}
	config, _ := h.Config() // it has just been read
	chosen, err := r.choose(ctx, h, config, Change{Organs: models, NoCheck: true})
	if err == nil {
		chosen.fill(&config)
		err = chosen.keep(h)
	}
	if err != nil {
		return nil, err
	}
	if moved && config.DiaryCopy != "" { // the machine that she came from may still be writing there
		notes = append(notes, "her diary is no longer copied; if she now lives only here, run `eternego config set diary_copy "+config.DiaryCopy+"`")
		config.DiaryCopy = ""
	}
	if len(models) > 0 || len(notes) > 0 {
		if err := h.SaveConfig(config); err != nil {
			return nil, err
		}
	}
	grants, broken := h.Grants()
	kept := slices.DeleteFunc(slices.Clone(grants), func(g home.Grant) bool {
		return moved && (g.Kind == home.GrantRead || g.Kind == home.GrantWrite || g.Kind == home.GrantPrivate || g.Target == gate.ShellUnsandboxed)
	})
	if broken != nil && moved {
		err = h.Files.Move("grants.json", "grants.json.broken")
	} else if dropped := len(grants) - len(kept); dropped > 0 {
		notes = append(notes, fmt.Sprintf("%d of her grants named things on her old machine and were dropped; she asks again when she needs them", dropped))
		err = h.ChangeGrants(func([]home.Grant) []home.Grant { return kept })
	}
	return notes, errors.Join(err, h.SaveState(home.State{Status: home.Active, LastNight: time.Now()}))
}
