package persona

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"eternego/home"
	"eternego/home/disk"
	"eternego/home/refusal"
)

// Skins lists the built-in skins, and then the plugins'.
func (r *Roster) Skins() []home.Skin { return append(home.Skins(), r.pluginSkins()...) }

// Skin returns the skin that is chosen, or the usual one while there is none of that name.
func (r *Roster) Skin() home.Skin {
	settings, _ := r.Root.Settings() // the daemon tells of a broken file
	skin, err := home.SkinNamed(settings.Skin)
	if err != nil && settings.Skin != "" {
		skin, _ = home.SkinNamed(settings.Skin, r.pluginSkins()...)
	}
	return skin
}

// checkSkin says why the skin that settings.json names is not worn, if it is not.
func (r *Roster) checkSkin() error {
	settings, _ := r.Root.Settings() // a broken file has a finding of its own
	if settings.Skin == "" {
		return nil
	}
	_, err := home.SkinNamed(settings.Skin, r.pluginSkins()...)
	return err
}

// SetSkin chooses the skin of the panel and the terminal, for every persona.
func (r *Roster) SetSkin(name string) error {
	skin, err := home.SkinNamed(name, r.pluginSkins()...)
	if err != nil {
		return invalid(err)
	}
	err = r.Root.SetSkin(skin)
	if _, broken := errors.AsType[*disk.Mistake](err); broken {
		return refusal.Of(ErrConflict, err)
	}
	return err
}

func skinNames(p *Persona) []string { return home.SkinNames(p.roster.pluginSkins()...) }

func skinCommand(_ context.Context, p *Persona, _, name string) (Outcome, error) {
	if name == "" {
		return Outcome{Text: fmt.Sprintf("The skin is %s; there are %s.", p.roster.Skin().Name, strings.Join(skinNames(p), ", "))}, nil
	}
	if err := p.roster.SetSkin(name); err != nil {
		return Outcome{}, err
	}
	return Outcome{Text: fmt.Sprintf("The skin is now %s.", p.roster.Skin().Name)}, nil
}
