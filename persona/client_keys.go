package persona

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"eternego/home"
	"eternego/home/prose"
	"eternego/persona/board/actions"
)

const (
	maxClientKeys = 100
	maxKeyDays    = 3650
	keyMark       = "etk_" // begins every key, so that one is known for what it is wherever it turns up
)

// ClientKey is what may be shown of a key of the MCP server.
type ClientKey struct {
	ID      string       `json:"id"`
	Name    string       `json:"name"`
	Start   string       `json:"start" doc:"Its first characters."`
	Created time.Time    `json:"created"`
	Used    time.Time    `json:"last_used,omitzero" doc:"To the minute."`
	Expires time.Time    `json:"expires,omitzero"`
	Expired bool         `json:"expired"`
	Tools   []string     `json:"tools" doc:"The board's tools that are on."`
	Ask     []KeyPersona `json:"ask" doc:"The personas that it may ask."`
	Search  []KeyPersona `json:"search" doc:"Those whose memory it may search."`
}

// Reach says in a few words what the key has.
func (k ClientKey) Reach() string {
	all, reads, writes := actions.All(), 0, 0
	for _, action := range all {
		switch on := slices.Contains(k.Tools, action.Name); {
		case on && action.Reads:
			reads++
		case on:
			writes++
		}
	}
	reach := fmt.Sprintf("%d of the board's %d tools", reads+writes, len(all))
	switch {
	case reads+writes == len(all):
		reach = "all the board's tools"
	case reads+writes == 0:
		reach = "none of the board's tools"
	case writes == 0:
		reach = "tools that only read the board"
	}
	names := func(all []KeyPersona) string {
		if len(all) > 3 {
			return fmt.Sprint(len(all), " personas")
		}
		var names []string
		for _, her := range all {
			names = append(names, her.Name)
		}
		return strings.Join(names, ", ")
	}
	if len(k.Ask) > 0 {
		reach += "; may ask " + names(k.Ask)
	}
	if len(k.Search) > 0 {
		reach += "; may search the memory of " + names(k.Search)
	}
	return reach
}

// KeyPersona is a persona that a key reaches.
type KeyPersona struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// KeySwitches turns parts of a key on or off. What it does not name stays as it is.
type KeySwitches struct {
	Tools  map[string]bool `json:"tools,omitempty" doc:"By the name of one of the board's tools."`
	Ask    map[string]bool `json:"ask,omitempty" doc:"By a persona's id or name: whether it may ask her."`
	Search map[string]bool `json:"search,omitempty" doc:"Likewise, whether it may search her memory."`
}

// KeyWish is a key to be made. It starts with the board's tools and no persona.
type KeyWish struct {
	Name     string `json:"name" doc:"Signs what it writes on the board."`
	Days     int    `json:"days,omitempty" doc:"Until it expires; never, if left out."`
	ReadOnly bool   `json:"read_only,omitempty" doc:"Start with only the tools that change nothing."`
	KeySwitches
}

// MintedKey is a new key, the one time that it is shown.
type MintedKey struct {
	ClientKey
	Key string `json:"key"`
}

func keyDigest(key string) string {
	sum := sha256.Sum256([]byte(key)) // a key is 130 random bits, so a slow hash would add nothing
	return hex.EncodeToString(sum[:])
}

func (r *Roster) shownKey(key home.ClientKey) ClientKey {
	named := func(ids []string) []KeyPersona {
		all := []KeyPersona{}
		for _, p := range r.living(ids) {
			all = append(all, KeyPersona{p.ID(), p.Name()})
		}
		return all
	}
	return ClientKey{key.ID, key.Name, key.Start, key.Created, key.Used, key.Expires, key.Expired(), append([]string{}, key.Tools...), named(key.Ask), named(key.Search)}
}

// living returns those of ids that are on the roster.
func (r *Roster) living(ids []string) (all []*Persona) {
	for _, id := range ids {
		if p := r.byID(id); p != nil {
			all = append(all, p)
		}
	}
	return all
}

// ClientKeys lists the keys of the MCP server, oldest first.
func (r *Roster) ClientKeys() ([]ClientKey, error) {
	keys, err := r.Root.ClientKeys()
	shown := make([]ClientKey, len(keys))
	for i, key := range keys {
		shown[i] = r.shownKey(key)
	}
	return shown, err
}

// ClientKey returns the key with that id or name.
func (r *Roster) ClientKey(which string) (ClientKey, error) {
	keys, err := r.Root.ClientKeys()
	if err != nil {
		return ClientKey{}, err
	}
	at, err := findKey(keys, which)
	if err != nil {
		return ClientKey{}, err
	}
	return r.shownKey(keys[at]), nil
}

func findKey(keys []home.ClientKey, which string) (int, error) {
	which = norm.NFC.String(strings.TrimSpace(which))
	at := slices.IndexFunc(keys, func(key home.ClientKey) bool { return key.ID == which || strings.EqualFold(key.Name, which) })
	if at < 0 { // which is not repeated, since it may be the key itself
		return 0, refuse(ErrNotFound, "there is no key of that name; `eternego key list` shows them")
	}
	return at, nil
}

// changeKeys stores what change makes of the keys, unless it fails.
func (r *Roster) changeKeys(change func([]home.ClientKey) ([]home.ClientKey, error)) error {
	r.keying.Lock()
	defer r.keying.Unlock()
	keys, err := r.Root.ClientKeys()
	if err == nil {
		keys, err = change(keys)
	}
	if err != nil {
		return err
	}
	return r.Root.SetClientKeys(keys)
}

// MintKey makes a key. Only its hash is stored, so what this returns cannot be had again.
func (r *Roster) MintKey(wish KeyWish) (MintedKey, error) {
	secret := keyMark + rand.Text() + rand.Text()[:6] // as many more as are shown
	key := home.ClientKey{
		ID: strings.ToLower(rand.Text()[:12]), Name: norm.NFC.String(strings.TrimSpace(wish.Name)),
		Start: secret[:len(keyMark)+6], SHA256: keyDigest(secret), Created: time.Now().UTC().Truncate(time.Second),
	}
	switch {
	case home.CheckName(key.Name) != nil || !strings.ContainsFunc(key.Name, func(sign rune) bool { return unicode.In(sign, unicode.L, unicode.N) }):
		return MintedKey{}, refuse(ErrInvalid, "a key's name is one line of up to %d characters, with a letter or digit; name it after the program that will use it", home.MaxName)
	case wish.Days < 0 || wish.Days > maxKeyDays:
		return MintedKey{}, refuse(ErrInvalid, "a key can last 1 to %d days; leave the days out for one that never expires", maxKeyDays)
	case wish.Days > 0:
		key.Expires = key.Created.AddDate(0, 0, wish.Days)
	}
	for _, action := range actions.All() {
		if action.Reads || !wish.ReadOnly {
			key.Tools = append(key.Tools, action.Name)
		}
	}
	if err := r.switchKey(&key, wish.KeySwitches); err != nil {
		return MintedKey{}, err
	}
	err := r.changeKeys(func(keys []home.ClientKey) ([]home.ClientKey, error) {
		if _, free := findKey(keys, key.Name); free == nil {
			return nil, refuse(ErrConflict, "there is a key called %q already; choose another name, or revoke that one", key.Name)
		}
		if len(keys) >= maxClientKeys {
			return nil, refuse(ErrConflict, "there are %d keys, which is the limit; revoke one that is no longer used", maxClientKeys)
		}
		return append(keys, key), nil
	})
	if err != nil {
		return MintedKey{}, err
	}
	return MintedKey{r.shownKey(key), secret}, nil
}

// SwitchKey changes what a key may do, from its next call on.
func (r *Roster) SwitchKey(which string, switches KeySwitches) (changed ClientKey, err error) {
	err = r.changeKeys(func(keys []home.ClientKey) ([]home.ClientKey, error) {
		at, err := findKey(keys, which)
		if err == nil {
			err = r.switchKey(&keys[at], switches)
			changed = r.shownKey(keys[at])
		}
		return keys, err
	})
	return changed, err
}

func (r *Roster) switchKey(key *home.ClientKey, switches KeySwitches) error {
	herID := func(who string) (string, error) {
		p, err := r.Find(who)
		if err != nil {
			return "", err
		}
		return p.ID(), nil
	}
	toolName := func(name string) (string, error) {
		if action := actions.Named(name); action != nil {
			return action.Name, nil
		}
		return "", refuse(ErrInvalid, "the board has no tool called %q; `eternego key tools` lists them", prose.Brief(name, 64))
	}
	return errors.Join(flip(&key.Tools, switches.Tools, toolName), flip(&key.Ask, switches.Ask, herID), flip(&key.Search, switches.Search, herID))
}

// flip puts into a list what is switched on and takes out what is switched off, each under the name that resolve gives it.
func flip(list *[]string, switches map[string]bool, resolve func(string) (string, error)) error {
	for _, given := range slices.Sorted(maps.Keys(switches)) {
		name, err := resolve(given)
		switch {
		case err != nil:
			return err
		case !switches[given]:
			*list = slices.DeleteFunc(*list, func(each string) bool { return each == name })
		case !slices.Contains(*list, name):
			*list = append(*list, name)
		}
	}
	return nil
}

// RevokeKey ends a key for good. What it wrote on the board stays, under its name.
func (r *Roster) RevokeKey(which string) error {
	return r.changeKeys(func(keys []home.ClientKey) ([]home.ClientKey, error) {
		at, err := findKey(keys, which)
		if err != nil {
			return nil, err
		}
		return slices.Delete(keys, at, at+1), nil
	})
}

// ClientWith returns the MCP client that holds secret, with what it may do as of now, and notes the use.
func (r *Roster) ClientWith(secret string) (*Client, error) {
	digest := []byte(keyDigest(strings.TrimSpace(secret)))
	holds := func(key home.ClientKey) bool { return subtle.ConstantTimeCompare([]byte(key.SHA256), digest) == 1 }
	keys, err := r.Root.ClientKeys()
	if err != nil { // the caller is a stranger so far, and is told no path
		r.Log.Warn("no key of the MCP server holds", "cause", err)
		return nil, errors.New("eternego cannot read its keys; `eternego key list` says why")
	}
	at := slices.IndexFunc(keys, holds)
	switch {
	case at < 0:
		return nil, errors.New("that is not a key of this eternego, or it was revoked; make one with `eternego key new NAME`")
	case keys[at].Expired():
		return nil, fmt.Errorf("that key expired on %s; revoke it, and make another with `eternego key new NAME`", keys[at].Expires.Format(time.DateOnly))
	case time.Since(keys[at].Used).Abs() >= time.Minute:
		err = r.changeKeys(func(keys []home.ClientKey) ([]home.ClientKey, error) {
			if at := slices.IndexFunc(keys, holds); at >= 0 {
				keys[at].Used = time.Now().UTC().Truncate(time.Second)
			}
			return keys, nil
		})
	}
	if err != nil {
		r.Log.Warn("the use of a key was not noted", "key", keys[at].Name, "cause", err)
	}
	return &Client{r, keys[at]}, nil
}

// LocalClient is an MCP client that came with the daemon's token. It is AI like any other, with the board's tools and no persona.
func (r *Roster) LocalClient() *Client {
	key := home.ClientKey{ID: "local", Name: "Local client"}
	for _, action := range actions.All() {
		key.Tools = append(key.Tools, action.Name)
	}
	return &Client{r, key}
}
