package persona

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/persona/board"
	"eternego/persona/board/actions"
)

const (
	boardPage = 20
	boardRoom = 6000 // bytes
)

// boardArgs is an action, with that action's own arguments beside it.
type boardArgs struct {
	Action string `json:"action,omitempty"`
	rest   map[string]json.RawMessage
}

// UnmarshalJSON also takes the arguments from an object of their own, where models often put them.
// It drops nulls, which they write for what they mean to leave alone.
func (a *boardArgs) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, &a.rest); err != nil {
		return err
	}
	_ = json.Unmarshal(a.rest["action"], &a.Action) // it is text or absent, by the schema
	delete(a.rest, "action")
	for _, name := range []string{"args", "arguments"} {
		var inner map[string]json.RawMessage
		if json.Unmarshal(a.rest[name], &inner) == nil {
			delete(a.rest, name)
			maps.Copy(a.rest, inner)
		}
	}
	maps.DeleteFunc(a.rest, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return nil
}

// action allows for the words that small models use, and for none. No such word means a change that cannot be taken back.
func (a boardArgs) action() string {
	word, todo := strings.ToLower(strings.TrimSpace(a.Action)), a.rest["todo"] != nil || a.rest["id"] != nil
	switch word {
	case "":
		if a.rest["title"] == nil || todo {
			break
		}
		fallthrough
	case "add", "add_todo", "file", "create", "new":
		return "file_todo"
	case "create_todo":
		if a.rest["lane"] == nil {
			return "file_todo"
		}
	case "list", "list_todos", "show", "get", "get_todo", "read", "check", "status":
		if todo {
			return "request"
		}
		return "todos"
	case "move", "retry", "run", "archive", "restore", "update":
		return word + "_todo"
	case "note", "add_note", "comment":
		return "add_todo_note"
	}
	return word
}

func (r *Roster) boardTool() *cycle.Tool {
	const description = "Todos in projects, which you and other personas work. Give an action with its arguments beside it: " +
		"file_todo {title, description?, acceptance?, project?}; todos {project?, state?}; request {todo}, for one in full; help, for all the others."
	return cycle.NewTool("board", description, cycle.Writes, func(_ context.Context, s *cycle.Scope, a boardArgs) (string, error) {
		run := r.RunOf(s)
		offered := boardActions(s, run != 0)
		action := actions.Named(a.action())
		switch word := a.action(); {
		case slices.Contains(offered, action):
			return r.useBoard(s, run, action, a)
		case word == "help" || word == "" && len(a.rest) == 0:
			return boardHelp(offered), nil
		case action != nil:
			return boardHelp(offered), fmt.Errorf("%s is not yours to use in this work; say in your reply what is needed", action.Name)
		default:
			return boardHelp(offered), fmt.Errorf("the board has no action %q", prose.Brief(word, 40))
		}
	}).Rare("{action, title}: add, list todos")
}

// boardActions lists what she may call here. A client changes the board with its own key, and never through her.
func boardActions(s *cycle.Scope, inRun bool) []*actions.Action {
	return slices.DeleteFunc(slices.Clone(actions.All()), func(action *actions.Action) bool {
		if inRun {
			return !s.Config.BoardTools.Has(action.Name, action.InRun, action.Reads)
		}
		return !action.Reads && s.Errand().Root == life.ForClient
	})
}

func boardHelp(offered []*actions.Action) string {
	if len(offered) == 0 {
		return "You have no action on the board in this work."
	}
	lines := []string{"The actions. A todo goes by its id or whole title, a project or lane by its name. request reads one todo, and todo_notes its reports."}
	for _, action := range offered {
		lines = append(lines, strings.NewReplacer(", offset?, limit?", "", "offset?, limit?", "").Replace(action.Form()))
	}
	return strings.Join(lines, "\n")
}

func (r *Roster) useBoard(s *cycle.Scope, run int64, action *actions.Action, a boardArgs) (string, error) {
	call := actions.Call{
		Board: r.Board(), Actor: board.Persona(s.Home.ID, s.Config.Name, s.Gate.Marked), Self: s.Home.ID, Page: boardPage, Room: min(boardRoom, s.Budget*3/4),
		Reach: func(who ...string) error { return r.askToStaff(s, who) },
	}
	// A todo is an instruction to a persona, so neither outside text nor work that nobody watches gives one without her person.
	why := ""
	switch background, _ := s.Attendance(); {
	case run != 0 && (action.InRun || !s.Gate.Marked): // the board keeps a run to its own pieces
	case s.Gate.Marked:
		why = "after reading outside text"
	case background || s.InRun():
		why = "in work that you did not just ask for"
	}
	if run != 0 {
		call.Actor = board.InRun(run, s.Gate.Marked)
	}
	call.Actor.Overheard = lineageOf(s).overheard()
	if why != "" {
		call.Allow = func(wish string) error {
			what, details, _ := strings.Cut(wish, "\n")
			if strings.ContainsFunc(details, unseen) {
				return errors.New("that holds characters that your person could not see; write it in plain text")
			}
			return s.Gate.Ask(strings.TrimSpace(fmt.Sprintf("%s on the board, %s\n%s", what, why, details)), home.Grant{Kind: home.GrantTool, Target: gate.Board})
		}
	}
	if title := a.rest["title"]; title != nil && action.Name == "todos" && a.rest["search"] == nil { // the one argument that her prompt names
		a.rest["search"] = title
		delete(a.rest, "title")
	}
	args, err := json.Marshal(a.rest)
	if err != nil {
		return "", err
	}
	result, err := call.Do(action, args)
	if s.Outside, s.Echo = call.Outside, true; err != nil { // she may have written a URL there herself
		return "", err
	}
	return prose.JSON(result)
}

// askToStaff asks for her leave to delegate to those whom she would put into lanes, since she could then file todos for them.
func (r *Roster) askToStaff(s *cycle.Scope, all []string) error {
	if s.Gate.Guest() && len(all) > 0 { // her own other runs too
		return gate.Closed("the work of other runs")
	}
	var needs []home.Grant
	var names []string
	for _, who := range all {
		p, err := r.Find(home.Line(who))
		if err != nil {
			return err
		}
		if p.ID() != s.Home.ID && !slices.Contains(names, p.Name()) && s.Gate.Ask("", leaveFor(p)) != nil {
			needs, names = append(needs, leaveFor(p)), append(names, p.Name())
		}
	}
	return s.Gate.Ask("put "+strings.Join(names, " and ")+" into a lane on the board, where she can file work for them", needs...)
}

// unknownBoardTools returns the names in her board_tools that stand for nothing.
func unknownBoardTools(config *home.Config) []string {
	return slices.DeleteFunc(config.BoardTools.Names(), func(name string) bool { return actions.Named(name) != nil })
}
