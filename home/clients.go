package home

import (
	"fmt"
	"time"
)

const (
	clientKeysFile   = "mcp-keys.json"
	clientKeysFormat = 1
)

// ClientKey lets one MCP client in. Its lists name what is on, so a tool that a later release adds starts off.
type ClientKey struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Start   string    `json:"start"`  // the first characters of the key
	SHA256  string    `json:"sha256"` // of the key, which is kept nowhere
	Created time.Time `json:"created"`
	Used    time.Time `json:"last_used,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
	Tools   []string  `json:"tools,omitempty"`  // of the board
	Ask     []string  `json:"ask,omitempty"`    // ids of the personas that it may ask
	Search  []string  `json:"search,omitempty"` // and of those whose memory it may search
}

// Expired reports whether its time is over.
func (k ClientKey) Expired() bool { return !k.Expires.IsZero() && !time.Now().Before(k.Expires) }

type clientKeys struct {
	Format int         `json:"format"`
	Keys   []ClientKey `json:"keys"`
}

// ClientKeys reads mcp-keys.json, which need not exist. A file that cannot be read holds no key.
func (r Root) ClientKeys() ([]ClientKey, error) {
	var file clientKeys
	err := r.ReadJSON(clientKeysFile, &file)
	if file.Format > clientKeysFormat {
		err = fmt.Errorf("%s was written by a newer eternego; update this one", r.Path(clientKeysFile))
	}
	if err != nil {
		return nil, err
	}
	return file.Keys, nil
}

// SetClientKeys replaces mcp-keys.json.
func (r Root) SetClientKeys(keys []ClientKey) error {
	return r.WriteJSON(clientKeysFile, clientKeys{clientKeysFormat, keys})
}
