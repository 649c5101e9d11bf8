package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona/board"
)

func (b *boardCLI) todoCommands() []*cobra.Command {
	step := func(name, route, short string) *cobra.Command {
		return b.todoChange(name+" ID", short, 1, func(a boardAPI, todo string, _ []string, out *board.Todo) error {
			return a.post(todo+route, nil, out)
		})
	}
	reasoned := func(name, short string) *cobra.Command {
		return b.todoChange(name+" ID [WHY...]", short, 1000, func(a boardAPI, todo string, why []string, out *board.Todo) error {
			return a.post(todo+"/"+name, api.TodoReason{Reason: strings.Join(why, " ")}, out)
		})
	}
	return []*cobra.Command{
		b.add(), b.list(), b.show(), b.edit(), b.move(), b.note(), b.depend(), b.handsOff(), b.deleteTodo(),
		step("done", "/complete", "Complete a todo"),
		step("reopen", "/reopen", "Reopen a todo"),
		step("unsplit", "/unsplit", "Make an umbrella an ordinary todo"),
		step("stop", "/stop", "End a todo's run, and set hands off"),
		step("archive", "/archive", "Put a todo away, and stop its run"),
		step("restore", "/restore", "Return an archived todo to its lane"),
		reasoned("retry", "Give a todo's lane another go at it"),
		reasoned("run", "Ask for one run, even with auto-run off"),
	}
}

// todoChange returns a command that changes a todo, and says how it then stands.
func (b *boardCLI) todoChange(use, short string, most int, change func(a boardAPI, todo string, rest []string, out *board.Todo) error) *cobra.Command {
	return byNumber(b, "/todos", use, short, 1, most, change, b.sayStanding)
}

func standing(c board.Card) string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %s", c.State, c.Reason), ": ")
}

func (b *boardCLI) sayStanding(t board.Todo) {
	say("#%d %s is in %s, %s", t.ID, t.Title, t.Lane, standing(t.Card))
	if _, elsewhere := remote(); t.State != board.Queued || elsewhere {
		return
	}
	root, _ := b.findRoot() // the command has just used it
	if _, ok := running(context.Background(), root); !ok {
		warn("nothing is worked until the daemon runs; `eternego` starts it")
	}
}

func (b *boardCLI) add() *cobra.Command {
	var draft board.TodoDraft
	var lane *string
	var after []string
	cmd := onBoard(b, "add TITLE...", "File a todo", 1, 1000, func(a boardAPI, args []string, out *board.Todo) error {
		var laneID *int64
		blockers, err := readNumbers(after)
		if err := cmp.Or(err, fromStdin(&draft.Description, &draft.Acceptance), a.laneIDs(b.inProject(""), map[**int64]*string{&laneID: lane})); err != nil {
			return err
		}
		draft.Title, draft.Lane, draft.DependsOn = strings.Join(args, " "), *cmp.Or(laneID, new(int64)), blockers
		return a.post(b.inProject("/todos"), draft, out)
	}, b.sayStanding)
	cmd.Flags().StringVarP(&draft.Description, "description", "d", "", "what to do, and why; - reads it from stdin")
	cmd.Flags().StringVarP(&draft.Acceptance, "acceptance", "a", "", "what done means; - reads it from stdin")
	cmd.Flags().StringVar(&draft.Due, "due", "", "a date, such as 2030-12-31")
	cmd.Flags().StringSliceVar(&draft.Labels, "label", nil, "a label; a new name makes one")
	cmd.Flags().Int64Var(&draft.Parent, "parent", 0, "the `ID` of the todo that it is a piece of")
	cmd.Flags().StringSliceVar(&after, "depends-on", nil, "the `IDs` of the todos that it waits on")
	cmd.Flags().BoolVar(&draft.HandsOff, "hands-off", false, "keep it from AI")
	textEdit(cmd, &lane, "lane", "where it lands; the new-todo lane by default")
	_ = cmd.RegisterFlagCompletionFunc("lane", b.completeLanes) // the flag is there
	return cmd
}

// fromStdin replaces the one of texts that is "-" by what is piped in.
func fromStdin(texts ...*string) (err error) {
	texts = slices.DeleteFunc(texts, func(text *string) bool { return text == nil || *text != "-" })
	if len(texts) > 1 {
		return misuse{errors.New("only one text can come from stdin; write the other out")}
	} else if len(texts) == 1 {
		*texts[0], err = readInput(1 << 20)
	}
	return err
}

// cardList returns a command that lists the todos of a route. There may be tens of thousands,
// so their JSON is passed on as it came, and for a table only what it shows is read.
func (b *boardCLI) cardList(use, short, none string, route func(boardAPI) (string, error)) *cobra.Command {
	cmd := command(use, short, 0, 0, func(ctx context.Context, _ []string) error {
		var page strings.Builder
		err := b.use(ctx, func(daemon client.Client) error {
			path, err := route(boardAPI{ctx, daemon})
			if err != nil {
				return err
			}
			answer, err := daemon.Open(ctx, http.MethodGet, "/api/board"+path, nil)
			if err != nil {
				return err
			}
			defer answer.Close()
			_, err = io.Copy(&page, answer)
			return err
		})
		switch todos := gjson.Get(page.String(), "todos"); {
		case err != nil:
		case !todos.IsArray():
			err = errors.New("the answer is no list of todos; check that ETERNEGO_URL is the address of an eternego")
		case b.json:
			_, err = fmt.Println(todos.Raw)
		default:
			rowsOf(none, func(card gjson.Result) []string { return cardRow(skimmed(card)) })(todos.Array())
		}
		return err
	})
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	return cmd
}

// skimmed reads what cardRow shows.
func skimmed(card gjson.Result) (c board.Card) {
	texts := map[string]*string{"title": &c.Title, "lane": &c.Lane, "state": (*string)(&c.State), "reason": &c.Reason, "due": &c.Due}
	for key, value := range card.ForEach {
		if text := texts[key.Str]; text != nil {
			*text = value.Str
		} else if key.Str == "id" {
			c.ID = value.Int()
		} else if key.Str == "labels" {
			c.Labels = eachOf(value.Array(), gjson.Result.String)
		}
	}
	return c
}

func cardRow(c board.Card) []string {
	text := c.Title
	for _, label := range c.Labels {
		text += " [" + label + "]"
	}
	if c.Due != "" {
		text += " (due " + c.Due + ")"
	}
	if c.Reason != "" && c.State != board.Queued {
		text += " · " + c.Reason
	}
	return []string{fmt.Sprint("#", c.ID), c.Lane, string(c.State), prose.Line(text)}
}

func (b *boardCLI) list() *cobra.Command {
	var cmd *cobra.Command
	filters := []string{"lane", "state", "label", "search", "due-by", "parent", "open", "archived", "limit", "offset"}
	var states []string
	for _, state := range board.States() {
		states = append(states, strings.ReplaceAll(string(state), " ", "-"))
	}
	cmd = b.cardList("list", "List todos in board order", "There is no such todo; `eternego board add` files one.", func(a boardAPI) (string, error) {
		query := url.Values{"project": {b.project}}
		for _, name := range filters {
			if flag := cmd.Flags().Lookup(name); flag.Changed {
				query.Set(strings.ReplaceAll(name, "-", "_"), flag.Value.String())
			}
		}
		if query.Has("state") {
			state := strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(query.Get("state")))
			if state != "" && !slices.Contains(states, state) {
				return "", misuse{fmt.Errorf("no todo is %q; choose from %s", state, strings.Join(states, ", "))}
			}
			query.Set("state", strings.ReplaceAll(state, "-", " "))
		}
		if query.Has("lane") && b.project == "" {
			var only board.Project
			if err := a.get(b.inProject(""), &only); err != nil {
				return "", err
			}
			query.Set("project", fmt.Sprint(only.ID))
		}
		return "/todos?" + query.Encode(), nil
	})
	cmd.Flags().String("lane", "", "only those in this lane")
	cmd.Flags().String("state", "", "only those in one of the states "+strings.Join(states, ", "))
	cmd.Flags().String("label", "", "only those with this label")
	cmd.Flags().String("search", "", "only those whose title, description or acceptance has all these words")
	cmd.Flags().String("due-by", "", "only open ones that are due on this date or sooner")
	cmd.Flags().Int64("parent", 0, "only the pieces of this todo")
	cmd.Flags().Bool("open", false, "leave out those that are done")
	cmd.Flags().Bool("archived", false, "the archived ones, in place of the others")
	cmd.Flags().Uint("limit", 0, "the most to show; all by default")
	cmd.Flags().Uint("offset", 0, "how many to skip")
	offer(cmd, "state", states...)
	_ = cmd.RegisterFlagCompletionFunc("lane", b.completeLanes) // the flag is there
	return cmd
}

func (b *boardCLI) edit() *cobra.Command {
	var edit board.TodoEdit
	var parent *string
	cmd := b.todoChange("edit ID", "Change a todo; what is left out stays, and \"\" clears", 1, func(a boardAPI, todo string, _ []string, out *board.Todo) (err error) {
		if parent != nil {
			if edit.Parent = new(int64); *parent != "" && *parent != "none" {
				*edit.Parent, err = readNumber(*parent)
			}
		}
		if edit == (board.TodoEdit{}) {
			return misuse{errors.New("say what to change, such as --title")}
		}
		if err = cmp.Or(err, fromStdin(edit.Description, edit.Acceptance)); err != nil {
			return err
		}
		return a.post(todo, edit, out)
	})
	textEdit(cmd, &edit.Title, "title", "its title")
	textEdit(cmd, &edit.Description, "description", "what to do, and why; - reads it from stdin")
	textEdit(cmd, &edit.Acceptance, "acceptance", "what done means; - reads it from stdin")
	textEdit(cmd, &edit.Due, "due", "a date, such as 2030-12-31")
	textEdit(cmd, &parent, "parent", "the todo that it is a piece of")
	listEdit(cmd, &edit.Labels, "label", "all its labels")
	return cmd
}

func (b *boardCLI) move() *cobra.Command {
	var move board.TodoMove
	cmd := b.todoChange("move ID [LANE]", "Take a todo to another lane, or reorder it", 2, func(a boardAPI, todo string, lane []string, out *board.Todo) error {
		if len(lane) == 0 && move.Before == 0 && move.Position == nil {
			return misuse{errors.New("give a lane, --before or --position")}
		}
		if len(lane) > 0 {
			var p board.Project
			err := a.get(todo, out)
			if err == nil {
				err = a.get(fmt.Sprint("/projects/", out.Project), &p)
			}
			to, missing := p.Lane(lane[0])
			if err = cmp.Or(err, missing); err != nil {
				return err
			}
			move.Lane, *out = to.ID, board.Todo{}
		}
		return a.post(todo+"/move", move, out)
	})
	cmd.Flags().Int64Var(&move.Before, "before", 0, "the todo of that lane that it goes before")
	cmd.Flags().StringVar(&move.Reason, "reason", "", "why, for its history and its next run")
	countEdit(cmd, &move.Position, "position", "its place in the lane, from 0")
	return cmd
}

func (b *boardCLI) note() *cobra.Command {
	write := func(under, use, short, route string) *cobra.Command {
		return byNumber(b, under, use, short, 2, 10_000, func(a boardAPI, at string, words []string, out *board.Remark) error {
			text := strings.Join(words, " ")
			if err := fromStdin(&text); err != nil {
				return err
			}
			return a.post(at+route, api.NoteText{Text: text}, out)
		}, func(r board.Remark) { say("Note %d is on #%d.", r.ID, r.Todo) })
	}
	return with(write("/todos", "note ID TEXT...", "Add a note to a todo's thread; - reads it from stdin", "/notes"),
		write("/notes", "edit NOTE TEXT...", "Change a note of your own", ""),
		b.numberRemover("/notes", "remove NOTE", "Delete a note"))
}

func (b *boardCLI) depend() *cobra.Command {
	var remove bool
	cmd := b.todoChange("depend ID ON...", "Have a todo wait on others", 1001, func(a boardAPI, todo string, rest []string, out *board.Todo) error {
		named, err := readNumbers(rest)
		if err == nil && len(named) == 0 && !remove {
			err = misuse{errors.New("say which todos it waits on")}
		}
		var now board.Todo
		if err == nil {
			err = a.get(todo, &now)
		}
		if err != nil {
			return err
		}
		on := slices.DeleteFunc(now.DependsOn, func(id int64) bool { return len(named) == 0 || slices.Contains(named, id) })
		if !remove {
			on = append(on, named...)
		}
		return a.post(todo+"/dependencies", api.TodoDependencies{On: append([]int64{}, on...)}, out)
	})
	cmd.Flags().BoolVar(&remove, "remove", false, "wait on these no longer; with none named, on any")
	return cmd
}

func (b *boardCLI) handsOff() *cobra.Command {
	var lift bool
	cmd := b.todoChange("hands-off ID [WHY...]", "Keep a todo, and all under it, from AI", 1000, func(a boardAPI, todo string, why []string, out *board.Todo) error {
		return a.post(todo+"/hands-off", api.TodoHandsOff{On: !lift, Reason: strings.Join(why, " ")}, out)
	})
	cmd.Flags().BoolVar(&lift, "clear", false, "let AI see and work it again")
	return cmd
}

func (b *boardCLI) deleteTodo() *cobra.Command {
	var forGood bool
	cmd := byNumber(b, "/todos", "delete ID", "Archive a todo, or delete it for good", 1, 1, func(a boardAPI, todo string, _ []string, out *board.Todo) error {
		if !forGood {
			return a.post(todo+"/archive", nil, out)
		}
		if err := a.get(todo, out); err != nil {
			return err
		}
		return a.delete(todo)
	}, func(t board.Todo) {
		if forGood {
			say("#%d %s is deleted, with its thread, history and runs.", t.ID, t.Title)
		} else {
			say("#%d %s is archived; --for-good deletes it.", t.ID, t.Title)
		}
	})
	cmd.Flags().BoolVar(&forGood, "for-good", false, "also remove its thread, history and runs; this cannot be undone")
	return cmd
}
