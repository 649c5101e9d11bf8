package persona

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/home"
	"eternego/home/refusal"
	"eternego/home/secrets"
	"eternego/persona/channels"
)

// Channels returns how each of her channels is.
func (p *Persona) Channels() []channels.Condition {
	config, _ := p.home.Config() // her status tells of a broken one
	return p.hub.Conditions(&config)
}

// ChannelKinds returns the chat services that she can be on.
func (p *Persona) ChannelKinds() []channels.Kind { return p.hub.Kinds }

func (p *Persona) channel(is func(home.Channel) bool) channels.Condition {
	config, _ := p.home.Config() // it was saved just now
	if at := slices.IndexFunc(config.Channels, is); at >= 0 {
		return p.hub.Conditions(&config)[at]
	}
	return channels.Condition{}
}

// AddChannel tests a token, and gives her a channel with it or puts it in the one of that kind that she has.
func (p *Persona) AddChannel(ctx context.Context, wish channels.Wish) (channels.Condition, error) {
	config, err := p.home.Config()
	if err != nil {
		return channels.Condition{}, refusal.Of(ErrConflict, err)
	}
	enrolment, err := p.roster.enrol(ctx, p.home, &config, wish, true)
	if err == nil {
		err = p.home.ChangeKeys(func(config *home.Config, keys home.Keys) error {
			enrolment.Fill(config, keys)
			return nil
		})
	}
	if err != nil {
		return channels.Condition{}, err
	}
	p.hub.Renew(enrolment.Kind)
	p.announce()
	added := p.channel(enrolment.Is)
	added.Bot = enrolment.Bot.Name
	return added, nil
}

// enrol refuses a bot that another persona has, since each would take messages from the other.
func (r *Roster) enrol(ctx context.Context, h *home.Home, config *home.Config, wish channels.Wish, check bool) (channels.Enrolment, error) {
	enrolment, err := r.Channels.Enrol(ctx, h, config, wish, check)
	if err != nil {
		return enrolment, invalid(err)
	}
	if other := r.botOwner(h, enrolment.Is); other != nil {
		return enrolment, refuse(ErrConflict, "that bot is %s's; make another, since each persona needs her own", other.Name())
	}
	return enrolment, nil
}

// botOwner returns a persona who has such a channel, other than the one of h.
func (r *Roster) botOwner(h *home.Home, is func(home.Channel) bool) *Persona {
	for _, other := range r.All() {
		if theirs, _ := other.home.Config(); other.ID() != h.ID && slices.ContainsFunc(theirs.Channels, is) {
			return other
		}
	}
	return nil
}

// resettleChannels puts in the tokens that are renewed, leaves a bot with the persona who has been given it since, and warns of an original that may still run.
func (r *Roster) resettleChannels(ctx context.Context, draft *home.Home, moved bool, renewed []channels.Wish) (notes []string, err error) {
	config, _ := draft.Config() // resettle has read it
	if len(renewed) > 0 {
		if err := r.furnishChannels(ctx, draft, &config, renewed, false); err != nil {
			return nil, err
		}
		if err := draft.SaveConfig(config); err != nil {
			return nil, err
		}
	}
	var kept []home.Channel
	for _, entry := range config.Channels {
		hers := channels.Enrolment{Wish: channels.Wish{Kind: entry.Type, URL: entry.URL}, Bot: channels.Bot{ID: entry.Bot}}
		if other := r.botOwner(draft, hers.Is); other != nil && !renews(renewed, entry) {
			notes = append(notes, fmt.Sprintf("her %s bot is %s's now, so she is back without it; give her another with `eternego channel add %[1]s`", entry.Type, other.Name()))
		} else {
			kept = append(kept, entry)
		}
	}
	if len(kept) < len(config.Channels) {
		config.Channels = kept
		err = draft.SaveConfig(config)
	}
	if moved && len(kept) > 0 {
		notes = append(notes, fmt.Sprintf("her channels (%s) connect from here; if she still runs where she came from, stop her there or run `eternego channel remove` here, "+
			"or else your messages are split between the two or acted on by both", strings.Join(config.ChannelIDs(), ", ")))
	}
	return notes, err
}

// furnishChannels gives channels to a persona who is not on the roster yet.
func (r *Roster) furnishChannels(ctx context.Context, h *home.Home, config *home.Config, wishes []channels.Wish, check bool) error {
	keys := home.Keys{}
	for _, wish := range wishes {
		enrolment, err := r.enrol(ctx, h, config, wish, check)
		if err != nil {
			return err
		}
		enrolment.Fill(config, keys)
	}
	return h.Keep(keys)
}

// Pair gives a channel to the account that its bot has told code.
func (p *Persona) Pair(code string) (channels.Condition, error) {
	if p.roster.Brief {
		return channels.Condition{}, refuse(ErrConflict, "eternego is not running, so no bot can have given a code; start it with `eternego launch`, and write to the bot")
	}
	entry, err := p.hub.Pair(code)
	if errors.Is(err, channels.ErrNoCode) {
		return channels.Condition{}, invalid(err)
	} else if err != nil {
		return channels.Condition{}, err
	}
	p.announce()
	return p.channel(func(c home.Channel) bool { return c.Token == entry.Token }), nil
}

// Unpair has a channel hear nobody until it is paired again.
func (p *Persona) Unpair(name string) error {
	return p.changeChannel(name, func(config *home.Config, at int) { config.Channels[at].Unpair() })
}

// RemoveChannel disconnects a channel and deletes the token that was saved with it.
func (p *Persona) RemoveChannel(name string) error {
	var token string
	err := p.changeChannel(name, func(config *home.Config, at int) {
		token, _ = secrets.Name(config.Channels[at].Token)
		if config.Channels = slices.Delete(config.Channels, at, at+1); slices.Contains(config.Keys(), token) {
			token = ""
		}
	})
	if err == nil && strings.HasPrefix(token, "channels/") && strings.HasSuffix(token, "/token") {
		_, err = p.home.Secrets.Remove(token)
	}
	return err
}

// changeChannel finds a channel by its id, or as the Python Eternego did by its chat.
func (p *Persona) changeChannel(name string, change func(config *home.Config, at int)) error {
	err := p.home.ChangeConfig(func(config *home.Config) error {
		at := slices.Index(config.ChannelIDs(), strings.ToLower(name))
		if at < 0 && name != "" {
			at = slices.IndexFunc(config.Channels, func(c home.Channel) bool { return c.Chat == name })
		}
		if at < 0 {
			return refuse(ErrNotFound, "she has no channel called %.40q; `eternego channel list` shows hers", name)
		}
		config.Channels = slices.Clone(config.Channels)
		change(config, at)
		return nil
	})
	if err == nil {
		p.hub.Sync()
		p.announce()
	}
	return err
}
