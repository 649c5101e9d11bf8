package persona

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"eternego/home/life"
	"eternego/persona/calendar"
)

// Limits on her webhooks. The last three are of each.
const (
	maxWebhooks     = 20
	MaxWebhookBody  = 64 << 10 // bytes
	webhookHourly   = 30       // calls
	webhookUnserved = 10       // calls whose work has not ended
)

const webhookWork = "Tell your person what this is about, if it matters to them."

// Why a call of a webhook is refused.
var (
	ErrWebhookKey  = errors.New("that is not the key of a webhook; `eternego webhook add` makes one")
	ErrWebhookBusy = fmt.Errorf("a webhook takes %d calls an hour, and %d that she has not finished with; send it again later", webhookHourly, webhookUnserved)
)

// AddWebhook makes a webhook that sets her to work on text. Its key is stored only as a hash, so this is the one time that it is seen.
func (p *Persona) AddWebhook(text string) (hook Booked, key string, err error) {
	if strings.TrimSpace(text) == "" {
		text = webhookWork
	}
	if text, err = entryText(text); err != nil {
		return hook, "", invalid(err)
	}
	key = "hook_" + rand.Text()
	err = p.sit(func(s *sitting) error {
		if all, err := s.tx.Entries(life.Webhook); err != nil {
			return err
		} else if len(all) >= maxWebhooks {
			return refuse(ErrConflict, "she has %d webhooks, which is the limit; remove one first", maxWebhooks)
		}
		hook.Entry = life.Entry{Kind: life.Webhook, Text: text, Due: s.now, Created: s.now, Done: true, Key: keyDigest(key)}
		return s.tx.SaveEntry(&hook.Entry)
	})
	hook.Warning = p.unkept()
	return hook, key, err
}

// Webhooks returns her webhooks, oldest first.
func (p *Persona) Webhooks() ([]life.Entry, error) { return p.home.Life.Webhooks() }

// RemoveWebhook revokes a webhook's key, and stops the work that its calls began.
func (p *Persona) RemoveWebhook(id int64) error {
	return p.sit(func(s *sitting) error {
		if e, err := s.tx.Entry(id); err != nil {
			return err
		} else if e.Kind != life.Webhook {
			return refuse(ErrNotFound, "she has no webhook %d; `eternego webhook list` shows those that she has", id)
		}
		return s.remove(id, "")
	})
}

// Webhook is a webhook whose key has been shown.
type Webhook struct {
	persona *Persona
	id      int64
}

// Webhook returns the webhook that a key opens. Its refusal does not say whether there is such a persona.
func (r *Roster) Webhook(persona, key string) (Webhook, error) {
	if p := r.byID(persona); p != nil && key != "" && !r.Brief {
		all, _ := p.Webhooks() // her status tells of a record that cannot be read
		hash := []byte(keyDigest(key))
		if at := slices.IndexFunc(all, func(e life.Entry) bool { return subtle.ConstantTimeCompare([]byte(e.Key), hash) == 1 }); at >= 0 {
			return Webhook{p, all[at].ID}, nil
		}
	}
	return Webhook{}, ErrWebhookKey
}

// Call stores a call, whose body is outside text, and wakes her. The same delivery, if one is named, twice is one call.
func (w Webhook) Call(body, delivery string) error {
	p := w.persona
	if !p.running() {
		return refuse(ErrConflict, "she is not running; send it again when she has been woken")
	}
	err := p.sit(func(s *sitting) error {
		e, err := s.tx.Entry(w.id)
		if err != nil {
			return err
		} else if e.ID == 0 {
			return ErrWebhookKey
		}
		opening := life.Message{Text: calendar.Opening(fmt.Sprintf("Your webhook %d was called.", e.ID), e.Text)}
		if opening.Attached = strings.ToValidUTF8(body, "\uFFFD"); delivery != "" {
			opening.Key = fmt.Sprint(life.RunPrefix, "call:", e.ID, ":", keyDigest(delivery))
			if known, err := s.tx.Has(opening.Key); known || err != nil {
				return err
			}
		}
		lately, err := s.tx.RunsSince(e.ID, s.now.Add(-time.Hour))
		live, failed := s.tx.LiveRuns()
		if err := errors.Join(err, failed); err != nil {
			return err
		}
		if lately >= webhookHourly || len(slices.DeleteFunc(live, func(r life.Run) bool { return r.Entry != e.ID })) >= webhookUnserved {
			return ErrWebhookBusy
		}
		return s.open(&e, s.now, opening)
	})
	if err == nil {
		p.mindCalendarBy(time.Now())
	}
	return err
}
