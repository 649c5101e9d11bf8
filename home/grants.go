package home

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"eternego/home/disk"
	"eternego/home/life"
)

const grantsFile = "grants.json"

// Grant is one thing that the person allows her.
type Grant = life.Grant

// The kinds of grant.
const (
	GrantRead     = "read"     // a folder
	GrantWrite    = "write"    // a folder; covers reading
	GrantHost     = "host"     // any request to a public host
	GrantPrivate  = "private"  // any request to a host, even at a private address
	GrantTool     = "tool"     // a power of one tool
	GrantSecret   = "secret"   // one secret for one host, or for her commands: NAME@HOST or NAME@shell
	GrantDelegate = "delegate" // a persona, by her name, or Anyone
)

// Anyone is the target of a grant to delegate to every persona.
const Anyone = "*"

// GrantKinds lists the kinds of grant.
func GrantKinds() []string {
	return []string{GrantRead, GrantWrite, GrantHost, GrantPrivate, GrantTool, GrantSecret, GrantDelegate}
}

// Grants returns what she is always allowed. A grants.json that cannot be read allows nothing.
func (h *Home) Grants() ([]Grant, error) {
	return h.grants.Get(h, func() ([]Grant, error) {
		var grants []Grant
		if err := h.Files.ReadJSON(grantsFile, &grants); err != nil {
			return nil, err
		}
		for i, grant := range grants {
			grants[i].Kind = strings.ToLower(grant.Kind)
			if !slices.Contains(GrantKinds(), grants[i].Kind) || grant.Target == "" {
				text, _ := h.Files.ReadText(grantsFile)
				cause := fmt.Sprintf("a grant of kind %s needs a target, and one of the kinds %s", strconv.Quote(grant.Kind), strings.Join(GrantKinds(), ", "))
				return nil, disk.MistakeAt(h.Files.Path(grantsFile), text, grant.Kind, cause)
			}
		}
		return grants, nil
	})
}

// ChangeGrants stores what change makes of her grants. A file that does not parse is left as it is.
func (h *Home) ChangeGrants(change func([]Grant) []Grant) error {
	h.Changing.Lock()
	defer h.Changing.Unlock()
	defer h.Edited()
	h.Edited()
	grants, err := h.Grants()
	if err != nil {
		return err
	}
	return h.Files.WriteJSON(grantsFile, append([]Grant{}, change(slices.Clone(grants))...))
}

// Allow adds grants that she does not have yet.
func (h *Home) Allow(more ...Grant) error {
	return h.ChangeGrants(func(grants []Grant) []Grant {
		for _, grant := range more {
			if !slices.Contains(grants, grant) {
				grants = append(grants, grant)
			}
		}
		return grants
	})
}
