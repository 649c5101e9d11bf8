package main

import (
	"context"
	"slices"
	"strings"

	"eternego/home"
	"eternego/panel/api"
)

const (
	skinKey       = "skin"
	settingsRoute = "/api/settings"
)

// takeSkin parts the keys and values of `config set` into the skin, which is the installation's, and those that are hers.
func (c *cli) takeSkin(ctx context.Context, args []string) (chosen *api.Appearance, hers []string, err error) {
	for pair := range slices.Chunk(args, 2) {
		if !strings.EqualFold(pair[0], skinKey) {
			hers = append(hers, pair...)
			continue
		}
		skin, err := home.SkinNamed(pair[1])
		if err != nil { // it may be a plugin's
			var all []home.Skin
			if err = c.get(ctx, "/api/skins", &all); err == nil {
				skin, err = home.SkinNamed(pair[1], all[min(len(all), len(home.Skins())):]...)
			}
		}
		if err != nil {
			return nil, nil, err
		}
		chosen = &api.Appearance{Skin: skin.Name}
	}
	return chosen, hers, nil
}

func (c *cli) getSkin(ctx context.Context) error {
	var chosen api.Appearance
	if err := c.get(ctx, settingsRoute, &chosen); err != nil {
		return err
	}
	return c.print(chosen.Skin, func() { say("%s", chosen.Skin) })
}

// dress gives the screen the skin that is chosen now, and her accent.
func (s *chat) dress(ctx context.Context) {
	ctx, done := context.WithTimeout(ctx, chatPatience)
	defer done()
	var chosen api.Appearance
	if s.daemon.Get(ctx, settingsRoute, &chosen) == nil {
		skin, _ := home.SkinNamed(chosen.Skin) // a newer daemon may have more
		if chosen.Colours != nil && chosen.Colours.Check() == nil {
			skin = *chosen.Colours
		}
		s.screen.Wear(skin, home.Accent(s.room.her.ID))
	}
}
