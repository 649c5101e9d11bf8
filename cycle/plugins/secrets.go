package plugins

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// SecretName is the name, among the installation's secrets, of one that a plugin asks for.
func SecretName(plugin, secret string) string { return "plugins/" + plugin + "/" + secret }

// secretsOf returns the values that the person has given to a plugin, and the names that it cannot do without and lacks.
// They lie under its own name, so no manifest can ask for another's.
func (s *Shelf) secretsOf(p *Plugin) (given map[string]string, missing []string) {
	given = map[string]string{}
	for _, secret := range p.Secrets {
		if value, _, err := s.root.Secrets().Find(SecretName(p.ID, secret.Name)); err == nil {
			given[secret.Name] = value
		} else if !secret.Optional {
			missing = append(missing, secret.Name)
		}
	}
	return given, missing
}

func errMissing(p *Plugin, secret string) error {
	return fmt.Errorf("needs the secret %s; give it with `eternego plugin secret %s %[1]s`", secret, p.ID)
}

func errUnaccepted(p *Plugin) error {
	return fmt.Errorf("is off until you accept it; `eternego plugin show %s` says what it asks for, and `eternego plugin accept %[1]s` agrees", p.ID)
}

func (s *Shelf) checkSecret(m *Manifest, name, value string) error {
	if !slices.Contains(m.secretNames(), name) {
		return fmt.Errorf("the plugin %s asks for no secret %.40q; it asks for %s", m.ID, name, cmp.Or(strings.Join(m.secretNames(), ", "), "none"))
	}
	if err := s.root.Secrets().Check(SecretName(m.ID, name), value); err != nil {
		return fmt.Errorf("%s of the plugin %s cannot be kept: %w", name, m.ID, err)
	}
	return nil
}

// SetSecret gives a plugin a secret that it asks for. If it asks for one only, name may be empty.
func (s *Shelf) SetSecret(p *Plugin, name, value string) error {
	if name == "" && len(p.Secrets) == 1 {
		name = p.Secrets[0].Name
	} else if name == "" && len(p.Secrets) > 1 {
		return fmt.Errorf("the plugin %s has several secrets; name one of %s", p.ID, strings.Join(p.secretNames(), ", "))
	}
	err := s.checkSecret(&p.Manifest, name, value)
	if err == nil {
		_, err = s.root.Secrets().Set(SecretName(p.ID, name), value)
	}
	return err
}
