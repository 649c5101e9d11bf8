package api

import (
	"context"

	"eternego/persona"
	"eternego/persona/board/actions"
)

// MCPRoute is where the MCP server answers. It lies outside the door, since it takes keys.
const MCPRoute = "POST /mcp"

// KeyTool is one of the board's tools, which a key has a switch for.
type KeyTool struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Reads       bool   `json:"read_only"`
}

// WhichKey names a key in a path.
type WhichKey struct {
	Key string `path:"key" doc:"Its id, or its name in any letter case."`
}

func (r *routes) keys() {
	type change struct {
		WhichKey
		Body persona.KeySwitches
	}
	handle(r, "GET /api/keys", "The keys of the MCP server, without their values", func(context.Context, *struct{}) ([]persona.ClientKey, error) {
		return r.Roster.ClientKeys()
	})
	handle(r, "POST /api/keys", "Make a key; no later answer holds it", func(_ context.Context, in *body[persona.KeyWish]) (persona.MintedKey, error) {
		return r.Roster.MintKey(in.Body)
	})
	handle(r, "GET /api/keys/{key}", "One key, without its value", func(_ context.Context, in *WhichKey) (persona.ClientKey, error) {
		return r.Roster.ClientKey(in.Key)
	})
	handle(r, "POST /api/keys/{key}", "Switch a key's tools and personas on or off", func(_ context.Context, in *change) (persona.ClientKey, error) {
		return r.Roster.SwitchKey(in.Key, in.Body)
	})
	handle(r, "POST /api/keys/{key}/revoke", "End a key for good", func(_ context.Context, in *WhichKey) (Done, error) {
		return Done{"revoked"}, r.Roster.RevokeKey(in.Key)
	})
	handle(r, "GET /api/mcp/tools", "The board's tools, which a key has a switch for", func(context.Context, *struct{}) (all []KeyTool, _ error) {
		for _, action := range actions.All() {
			all = append(all, KeyTool{action.Name, action.Title, action.Description, action.Reads})
		}
		return all, nil
	})
}
