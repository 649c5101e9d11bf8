package channels

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"eternego/home"
	"eternego/home/prose"
	"eternego/home/secrets"
)

const checkPatience = 30 * time.Second

// Wish is a channel to add, or a new token for the one of that kind.
type Wish struct {
	Kind  string
	Token string // or a reference to a secret
	URL   string // the one that she has, if empty
}

// Enrolment is a Wish that can be granted.
type Enrolment struct {
	Wish
	Bot Bot // zero if the service was not asked
}

// Find returns the kind of that name, in any letter case.
func (o Options) Find(name string) (Kind, error) {
	kind, known := o.kind(strings.ToLower(strings.TrimSpace(name)))
	if known {
		return kind, nil
	}
	var names []string
	for _, each := range o.Kinds {
		names = append(names, each.Name)
	}
	return kind, fmt.Errorf("there is no kind of channel called %.40q; choose from %s", name, strings.Join(names, ", "))
}

// Enrol looks a wish over for a persona with that config, and if check is set has the service say who the token is.
func (o Options) Enrol(ctx context.Context, h *home.Home, config *home.Config, wish Wish, check bool) (e Enrolment, err error) {
	kind, err := o.Find(wish.Kind)
	if err != nil {
		return e, err
	}
	e.Wish = Wish{kind.Name, prose.Line(wish.Token), strings.TrimRight(strings.TrimSpace(wish.URL), "/")}
	if at := e.among(config.Channels); at >= 0 && e.URL == "" {
		e.URL = config.Channels[at].URL
	}
	if address, err := url.Parse(e.URL); e.URL != "" && (err != nil || address.Host == "" || address.User != nil || address.Scheme != "http" && address.Scheme != "https") {
		return e, errors.New("the service's address must start with https:// or http://, and hold no password; leave it out for the usual one")
	}
	token := e.Token
	if _, isRef := secrets.Name(token); isRef {
		token, err = h.Secrets.Resolve(token)
	}
	switch {
	case err != nil:
		return e, err
	case token == "" || len(token) > 1000:
		return e, fmt.Errorf("give the token of her %s bot, as the service shows it", kind.Label)
	case !check:
		return e, nil
	}
	ctx, cancel := context.WithTimeout(ctx, checkPatience)
	defer cancel()
	if _, e.Bot, err = o.open(ctx, home.Channel{Type: e.Kind, URL: e.URL}, token, nil); ctx.Err() != nil {
		return e, fmt.Errorf("%s did not answer in time; check the network and try again", kind.Label)
	} else if err != nil {
		return e, errors.New(h.Secrets.Scrub(err.Error(), token))
	}
	return e, nil
}

// among returns the channel that e is a new token for, or -1.
func (e *Enrolment) among(all []home.Channel) int {
	if at := slices.IndexFunc(all, e.Is); at >= 0 {
		return at
	}
	return slices.IndexFunc(all, func(c home.Channel) bool { return c.Type == e.Kind })
}

// Is reports whether a channel is known to be the same bot.
func (e *Enrolment) Is(c home.Channel) bool {
	return e.Bot.ID != "" && c.Bot == e.Bot.ID && c.Type == e.Kind && c.URL == e.URL
}

// Fill puts the channel in config and its token in keys. It stays paired unless it is another bot.
func (e *Enrolment) Fill(config *home.Config, keys home.Keys) {
	all := slices.Clone(config.Channels)
	at := e.among(all)
	if at < 0 {
		at, all = len(all), append(all, home.Channel{Type: e.Kind})
	}
	entry := &all[at]
	if e.Bot.ID != "" { // or else that is learnt when it connects
		entry.SetBot(e.Bot.ID)
	}
	config.Channels, entry.URL, entry.Token = all, e.URL, e.Token
	if _, isRef := secrets.Name(e.Token); !isRef {
		keys.SetToken(all, at, e.Token)
	}
}

// Renew has the channels of a kind connect anew, as with a new token.
func (h *Hub) Renew(kind string) { h.sync(func(l *link) bool { return l.entry.Type == kind }) }
