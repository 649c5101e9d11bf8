package pages

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"eternego/home/life"
	"eternego/meanings"
	"eternego/persona"
)

// instructionPage is one instruction: as it is, being edited, or in one of its versions.
type instructionPage struct {
	persona.Instruction
	Address, Route       string
	Title, Kind, Whose   string
	Unused               string // why she is not offered it
	Unreadable           string // what is wrong with a file of which nothing can be shown
	Off, Hidden, Editing bool
	Present              instructionVersion
	History              leaf[instructionVersion]

	Shown   *instructionVersion
	From    int // the version that Shown is compared with
	Changes instructionChanges
	Outcome leaf[instructionUse]
}

func instructionPageOf(p *persona.Persona, data *page, r *http.Request) (*instructionPage, error) {
	query := r.URL.Query()
	one := &instructionPage{Address: query.Get("name"), Route: "/instructions/" + url.PathEscape(query.Get("name"))}
	var err error
	switch one.Instruction, err = p.Instruction(one.Address); {
	case errors.Is(err, persona.ErrInvalid):
		one.Unreadable = err.Error()
		return one, nil
	case errors.Is(err, persona.ErrNotFound):
		return nil, errors.New("she has no such instruction; look for it under “What she knows”")
	case err != nil:
		return nil, err
	case one.Removed():
		last := one.Versions[len(one.Versions)-1]
		one.Title, one.Whose, one.Steps = last.Intention, "Removed", meanings.StepsOf(last.Text)
	default:
		one.Kind, one.Whose = instructionKindOf(one.Source, one.Edition.Hers)
		one.Title, one.Unused, one.Off = one.Intention, instructionWithheld(one.Withheld), slices.Contains(data.Her.Config.Skills.Deny, one.ID())
		if one.Hidden = one.Edition.ID == 0; one.Hidden { // the versions are those of the one that hides it
			return one, nil
		}
		one.Editing = query.Has("edit")
	}
	versions := make([]instructionVersion, len(one.Versions))
	for i, each := range one.Versions {
		versions[len(versions)-1-i] = instructionVersion{each, i + 1, i+1 == len(versions) && !one.Removed()}
	}
	one.Present, one.History = versions[0], leafOf(r, "page", 10, versions, itself)
	if !query.Has("version") {
		return one, nil
	}
	numbered := func(key string, otherwise int) int {
		number, _ := strconv.Atoi(query.Get(key)) // anything else is none
		return min(max(1, cmp.Or(number, otherwise)), len(versions))
	}
	one.Shown = &versions[len(versions)-numbered("version", len(versions))]
	one.From = numbered("from", one.Shown.Number-1)
	uses := slices.Clone(one.Shown.Uses)
	slices.Reverse(uses)
	one.Outcome = leafOf(r, "page", leafRows, uses, func(use life.Use) instructionUse { return instructionUse{use} })
	diff, err := p.CompareInstruction(one.Address, one.From, one.Shown.Number)
	one.Changes = instructionChangesOf(diff)
	return one, err
}

type instructionVersion struct {
	persona.Version
	Number int
	InUse  bool
}

func (v instructionVersion) Steps() string { return meanings.StepsOf(v.Text) }

// Origin says how it came to be.
func (v instructionVersion) Origin() string {
	return map[string]string{
		meanings.Learned: "She learned it", meanings.Revised: "She revised it after some trouble", meanings.Evolved: "Her Teacher wrote it from how her work went",
		meanings.RolledBack: "An earlier wording returned, as it had done better", meanings.Written: "You wrote it", meanings.Edited: "You edited it",
		meanings.Reverted: "You brought an earlier wording back", meanings.Supplied: "As it came",
	}[v.Cause]
}

func (v instructionVersion) Went() string {
	smooth := 0
	for _, use := range v.Uses {
		if meanings.Score(use) == 1 {
			smooth++
		}
	}
	if smooth == len(v.Uses) {
		return instructionUses(smooth, smooth)
	}
	return fmt.Sprintf("%s (score %.2f of 1)", instructionUses(len(v.Uses), smooth), meanings.Mean(v.Uses))
}

// Left says how many more uses its probation lasts, or is empty if it is not on probation.
func (v instructionVersion) Left() string {
	if !v.InUse || v.Trial != meanings.OnProbation {
		return ""
	}
	return english.Plural(max(1, meanings.Probation-len(v.Uses)), "more use", "")
}

type instructionUse struct{ life.Use }

func (u instructionUse) Went() string {
	switch actions := english.Plural(u.Calls, "action", ""); {
	case !u.Finished:
		return "She got stuck or was stopped, after " + actions
	case u.Failures > 0:
		return fmt.Sprintf("She finished, but %d of %s failed", u.Failures, actions)
	default:
		return "She finished in " + actions + ", with no trouble"
	}
}
