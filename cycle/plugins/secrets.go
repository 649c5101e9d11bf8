package plugins

import (
	"fmt"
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
