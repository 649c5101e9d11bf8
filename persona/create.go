package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"eternego/diary"
	"eternego/home"
	"eternego/home/secrets"
	"eternego/persona/channels"
	"eternego/persona/templates"
)

// Birth is what a new persona is made of.
type Birth struct {
	Name     string
	Thinking Model
	Organs   map[string]*Model // the others, by slot
	Channels []channels.Wish
	NoCheck  bool // her models and tokens are not tested
	Offer    bool // her status says that her words may not be saved, until ConfirmPhrase

	Template string // the default one if empty
	Like     string // a persona whose Mind, time zone and search she starts with, in place of Thinking

	from       *templates.Template // in place of Template
	finish     func(*home.Config)  // has the last word on her draft
	searchKey  string
	phraseless bool // nobody is there to be shown a phrase, so she gets none yet
}

// takeAfter has her start with the Mind, time zone and search of another, and copies of their keys. The Mind is not tested again.
func (b *Birth) takeAfter(h *home.Home, other home.Config) error {
	mind := other.Thinking
	key, err := h.Secrets.Resolve(mind.APIKey)
	b.Thinking, b.NoCheck = Model{Provider: mind.Provider, Name: mind.Model, URL: mind.URL, Key: key}, true
	if name := other.Search.Key(); name != "" {
		if key, source, _ := h.Secrets.Find(name); source == secrets.InOwn { // any other source answers her too
			b.searchKey = key
		}
	}
	b.finish = func(config *home.Config) {
		mind.APIKey = config.Thinking.APIKey // her own copy
		config.Thinking, config.Timezone, config.Search = mind, other.Timezone, other.Search
	}
	return err
}

// liken settles what Like stands for.
func (r *Roster) liken(birth *Birth) error {
	if birth.Like == "" {
		return nil
	}
	if birth.Thinking != (Model{}) || len(birth.Organs)+len(birth.Channels) > 0 {
		return refuse(ErrInvalid, "one who is made like another takes no model or channel of her own; give her those afterwards")
	}
	other, err := r.Find(birth.Like)
	if err != nil {
		return err
	}
	return invalid(birth.takeAfter(other.home, other.Brief().Config))
}

// Born is a new persona. Phrase is kept nowhere else.
type Born struct {
	*Persona
	Phrase  diary.Phrase
	Warning string
}

func (r *Roster) nameIsFree(name string) error {
	if name == Only || len(r.named(name)) > 0 {
		return refuse(ErrConflict, "the name %s is taken; choose another", name)
	}
	return nil
}

// Create tests her models, makes her, writes her first diary entry and starts her. If it fails, nothing is left of her.
func (r *Roster) Create(ctx context.Context, birth Birth) (born Born, err error) {
	config := home.DefaultConfig()
	config.ID, config.Name, config.Birthday = uuid.NewString(), strings.TrimSpace(birth.Name), time.Now().Format(time.DateOnly)
	if err := cmp.Or(invalid(home.CheckName(config.Name)), r.nameIsFree(config.Name), r.liken(&birth)); err != nil {
		return born, err
	}
	template, err := r.templateFor(birth)
	if err != nil {
		return born, err
	}
	draft, err := r.Root.NewDraft()
	defer draft.Discard()
	if err != nil {
		return born, err
	}
	draft.ID = config.ID
	models := map[string]*Model{home.Thinking: &birth.Thinking}
	maps.Copy(models, birth.Organs)
	chosen, err := r.choose(ctx, draft.Home, config, Change{Organs: models, NoCheck: birth.NoCheck})
	if err != nil {
		return born, err
	}
	chosen.fill(&config)
	if err := r.furnishChannels(ctx, draft.Home, &config, birth.Channels, !birth.NoCheck); err != nil {
		return born, err
	}
	born.Warning = chosen.warning
	if err = errors.Join(chosen.keep(draft.Home), template.Furnish(draft.Files, &config)); err == nil && birth.finish != nil {
		birth.finish(&config)
	}
	if err == nil && birth.searchKey != "" {
		_, err = draft.Secrets.Set(config.Search.Key(), birth.searchKey)
	}
	if err == nil {
		err = errors.Join(draft.SaveConfig(config), draft.Life.Create(), draft.SaveState(home.State{Status: home.Active, LastNight: time.Now()}))
	}
	if err == nil {
		err = r.awaitAdmitting(ctx)
	}
	if err != nil {
		return born, err
	}
	defer r.admitting.Unlock()
	if err = r.nameIsFree(config.Name); err == nil && !birth.phraseless {
		born.Phrase, _, err = diary.Rekey(ctx, draft.Home, birth.Offer)
	}
	if err == nil {
		r.revokeDelegation(config.Name) // of one who had the name, and was renamed or removed by hand
		_, err = draft.Settle()
	}
	if err != nil {
		return Born{}, errors.Join(err, r.Root.Remove(filepath.Join("diary", config.ID)))
	}
	born.Persona = r.admit(config.ID)
	born.settleMemory()
	return born, nil
}

// awaitAdmitting takes admitting, unless ctx ends first. An architect creates from
// her own goroutine, which whoever holds the lock may be waiting to stop.
func (r *Roster) awaitAdmitting(ctx context.Context) error { return lockUnless(ctx, &r.admitting) }

func lockUnless(ctx context.Context, mu *sync.Mutex) error {
	for ctx.Err() == nil {
		if mu.TryLock() {
			return nil
		}
		time.Sleep(5 * time.Millisecond)
	}
	return ctx.Err()
}

// Templates lists what a persona can be made from.
func (r *Roster) Templates() ([]templates.Template, error) {
	all, err := templates.All(r.Root)
	for i := range all {
		if _, unknown := r.sortTools(all[i].Toolset); len(unknown) > 0 && all[i].Problem == "" {
			all[i].Problem = fmt.Sprintf("the toolset in %s names %q, which is no tool; choose from %s", all[i].Folder, unknown[0], strings.Join(r.toolNames(), ", "))
		}
	}
	return all, err
}

func (r *Roster) templateFor(birth Birth) (*templates.Template, error) {
	if birth.from != nil {
		return birth.from, nil
	}
	all, err := r.Templates()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, template := range all {
		if names = append(names, template.Name); !strings.EqualFold(template.Name, cmp.Or(strings.TrimSpace(birth.Template), templates.Default)) {
			continue
		}
		if template.Problem != "" {
			return nil, refuse(ErrInvalid, "%s", template.Problem)
		}
		return &template, nil
	}
	return nil, refuse(ErrInvalid, "there is no template called %q; choose from %s", birth.Template, strings.Join(names, ", "))
}
