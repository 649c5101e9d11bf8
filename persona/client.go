package persona

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/recall"
	"eternego/persona/board"
	"eternego/persona/board/actions"
)

// The tools that a key has only for the personas that it was given.
const (
	AskPersona   = "ask_persona"
	SearchMemory = "search_memory"
)

const (
	clientPage   = 50
	clientRoom   = 60_000 // bytes; clients cut or refuse a result of much more
	clientRecall = 4000   // characters
)

// Client is an assistant from outside, with what its key allowed when it called.
type Client struct {
	roster *Roster
	key    home.ClientKey
}

// ClientTool is something that a Client may call.
type ClientTool struct {
	Name, Title, Description string
	Schema                   *jsonschema.Schema
	Reads, Destroys          bool
	Open                     bool // it may reach beyond eternego
	Call                     func(context.Context, json.RawMessage) (any, error)
}

// ServesClients reports whether there is an MCP server, which there is not while the installation's switch is off.
func (r *Roster) ServesClients() bool {
	switches, err := r.Board().Switches(board.System())
	return switches.Installation || err != nil // then each call says what is wrong with the board
}

// Tools lists all that the client may call.
func (c *Client) Tools() (tools []ClientTool) {
	for _, action := range actions.All() {
		if !slices.Contains(c.key.Tools, action.Name) {
			continue
		}
		tools = append(tools, ClientTool{
			Name: action.Name, Title: action.Title, Description: action.Description, Schema: action.Schema(), Reads: action.Reads, Destroys: action.Destroys,
			Call: func(_ context.Context, args json.RawMessage) (any, error) {
				call := actions.Call{Board: c.roster.Board(), Actor: board.Key(c.key.ID, c.key.Name), Page: clientPage, Room: clientRoom, Reach: c.reach}
				return call.Do(action, args)
			},
		})
	}
	if askable := c.roster.living(c.key.Ask); len(askable) > 0 {
		tools = append(tools, herTool(askable, "message", c.ask, ClientTool{
			Name: AskPersona, Title: "Ask a persona", Destroys: true, Open: true,
			Description: "Ask a persona something, and wait for her answer. She has her own tools and memory, and keeps nothing of an earlier call, so say all that she needs.",
		}))
	}
	if searchable := c.roster.living(c.key.Search); len(searchable) > 0 {
		tools = append(tools, herTool(searchable, "query", searchFor, ClientTool{
			Name: SearchMemory, Title: "Search a persona's memory", Reads: true,
			Description: "Search all that a persona has heard, said or noted, in plain words that may name dates. The best matches come first.",
		}))
	}
	for i, tool := range tools {
		tools[i].Call = func(ctx context.Context, args json.RawMessage) (result any, err error) {
			err = cycle.Contain(c.roster.Log, func() (err error) {
				result, err = tool.Call(ctx, args)
				return err
			})
			return result, err
		}
	}
	return tools
}

// reach keeps a client from a persona that it may not ask, whom it could else put into a lane and file a todo for.
func (c *Client) reach(all ...string) error {
	for _, who := range all {
		if _, err := among(c.roster.living(c.key.Ask), who); err != nil {
			return errors.New("a key can put into a lane only a persona that it may ask; name none, also through a template or project, and the person can choose one")
		}
	}
	return nil
}

// guest says why a run that those keys had a hand in gets neither her grants nor her archive, or is "" if each may ask her.
func (r *Roster) guest(p *Persona, ids []string) string {
	const why = "Her grants do not count in this run, since some of its text is from "
	if len(ids) == 0 {
		return ""
	}
	keys, _ := r.Root.ClientKeys() // a broken file allows nothing
	for _, id := range ids {
		switch at := slices.IndexFunc(keys, func(key home.ClientKey) bool { return key.ID == id }); {
		case at < 0:
			return why + "an assistant that has no key, and so may not ask her."
		case !slices.Contains(keys[at].Ask, p.ID()):
			return why + "the key " + strconv.Quote(keys[at].Name) + ", which may not ask her; you can allow that on the panel's page /keys."
		}
	}
	return ""
}

// among finds a persona without a word about those that are not offered.
func among(offered []*Persona, who string) (*Persona, error) {
	who = strings.TrimSpace(who)
	found := slices.DeleteFunc(slices.Clone(offered), func(p *Persona) bool {
		return who != "" && !strings.EqualFold(p.ID(), who) && !strings.EqualFold(p.Name(), who)
	})
	if len(found) != 1 {
		return nil, fmt.Errorf("name one persona of those that this key is given: %s", namesOf(offered))
	}
	return found[0], nil
}

// namesOf lists names, with an id where two are alike.
func namesOf(personas []*Persona) string {
	seen, names := map[string]int{}, make([]string, len(personas))
	for _, p := range personas {
		seen[strings.ToLower(p.Name())]++
	}
	for i, p := range personas {
		if names[i] = strconv.Quote(p.Name()); seen[strings.ToLower(p.Name())] > 1 {
			names[i] += " by her id " + p.ID()
		}
	}
	return strings.Join(names, ", ")
}

// herTool completes a tool that takes one of some personas, and a text under the name field.
func herTool(offered []*Persona, field string, run func(context.Context, *Persona, string) (any, error), tool ClientTool) ClientTool {
	tool.Schema = &jsonschema.Schema{Type: "object", Required: []string{field}, Properties: map[string]*jsonschema.Schema{
		field: {Type: "string"}, "persona": {Type: "string", Description: "one of " + namesOf(offered)},
	}}
	if len(offered) > 1 {
		tool.Schema.Required = append(tool.Schema.Required, "persona")
	}
	tool.Call = func(ctx context.Context, raw json.RawMessage) (any, error) {
		var args map[string]any
		_ = json.Unmarshal(raw, &args) // what is no object lacks the field
		text, _ := args[field].(string)
		who, named := args["persona"].(string)
		if strings.TrimSpace(text) == "" || !named && args["persona"] != nil {
			return nil, fmt.Errorf("the form is %s {%s, persona?}, both as text", tool.Name, field)
		}
		p, err := among(offered, who)
		if err != nil {
			return nil, err
		}
		p.begin()
		return run(ctx, p, text)
	}
	return tool
}

// ask is background work that nobody attends: a client can neither spend the last of her budget nor put questions to her person.
func (c *Client) ask(ctx context.Context, p *Persona, message string) (any, error) {
	result, err := p.Errand(ctx, Errand{
		Kind: life.ForClient, From: "the assistant " + strconv.Quote(c.key.Name), Text: message, Outside: true, Background: true, Unattended: true,
	})
	if err != nil {
		return nil, p.discreetly(err)
	}
	return map[string]string{"persona": p.Name(), "reply": p.cycle.Scrub(result.Reply)}, nil
}

// discreetly words the failure of an errand for one who is not her person. The cause may name her provider's address, or paths of this machine.
func (p *Persona) discreetly(err error) error {
	switch {
	case errors.Is(err, ErrBudget):
		return failed(ErrBudget, "%s has spent her budget for today; her person can give her more", p.Name())
	case errors.Is(err, ErrHibernating) || errors.Is(err, ErrStopped) || errors.Is(err, ErrInvalid):
		return err
	case errors.Is(err, ErrStuck):
		return failed(ErrStuck, "%s could not finish; her person can see why in the panel", p.Name())
	}
	return failed(ErrSick, "%s cannot think right now; her person can see why in the panel", p.Name())
}

func searchFor(ctx context.Context, p *Persona, query string) (any, error) {
	type match struct {
		Time time.Time `json:"time"`
		Role life.Role `json:"role"`
		Name string    `json:"name,omitempty"`
		Text string    `json:"text"`
	}
	found, _, err := p.Search(ctx, query, clientRecall)
	matches, scrub := []match{}, p.Scrubber()
	for _, m := range found { // her person may have pasted a key
		matches = append(matches, match{m.Time.UTC().Truncate(time.Second), m.Role, m.Name, recall.Excerpt(scrub(m.Text), query, clientRecall)})
	}
	return map[string]any{"persona": p.Name(), "matches": matches}, err
}
