package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"eternego/panel/client"
	"eternego/persona/board"
)

// boardCLI is the flags that the board's commands share.
type boardCLI struct {
	*cli
	project string
}

func (c *cli) board() *cobra.Command {
	b := &boardCLI{cli: c}
	cmd := group("board", "Todos in lanes, which personas work")
	cmd.Example = `  eternego board new Garden --template work-review --persona Ada
  eternego board add "Plan the beds" --project Garden --acceptance "beds.md names a crop for each bed"
  eternego board list --project Garden`
	cmd.PersistentFlags().StringVar(&b.project, "project", "", "its name or id; not needed when there is only one")
	_ = cmd.RegisterFlagCompletionFunc("project", b.completeProjects) // the flag is there
	addUnder(cmd, "Todos:", b.todoCommands()...)
	addUnder(cmd, "What happened:", b.recordCommands()...)
	addUnder(cmd, "Projects:", b.newProject(), b.projects(), b.lanes(), b.teams(), b.labels(), b.templates(), b.switches())
	addUnder(cmd, "Copies:", b.export(), b.boardWide(b.importBoard()), b.snapshots(), b.boardWide(b.recover()))
	return cmd
}

// boardWide has a command refuse --project, which would promise that it keeps to one.
func (b *boardCLI) boardWide(cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.MatchAll(cmd.Args, func(*cobra.Command, []string) error {
		if b.project != "" {
			return misuse{errors.New("this is about the whole board, so it takes no --project")}
		}
		return nil
	})
	return cmd
}

// boardAPI is the routes below /api/board, for the length of one command.
type boardAPI struct {
	ctx    context.Context
	daemon client.Client
}

func (a boardAPI) get(route string, out any) error {
	return a.daemon.Get(a.ctx, "/api/board"+route, out)
}

func (a boardAPI) post(route string, in, out any) error {
	return a.daemon.Post(a.ctx, "/api/board"+route, in, out)
}

func (a boardAPI) delete(route string) error {
	answer, err := a.daemon.Open(a.ctx, http.MethodDelete, "/api/board"+route, nil)
	if err != nil {
		return err
	}
	return answer.Close()
}

// onBoard returns a command that fetches a result through the API and then prints it.
func onBoard[T any](b *boardCLI, use, short string, least, most int, fetch func(a boardAPI, args []string, out *T) error, plain func(T)) *cobra.Command {
	cmd := command(use, short, least, most, func(ctx context.Context, args []string) error {
		var result T
		if err := b.use(ctx, func(daemon client.Client) error { return fetch(boardAPI{ctx, daemon}, args, &result) }); err != nil {
			return err
		}
		return b.print(result, func() { plain(result) })
	})
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	return cmd
}

// remover returns a command that deletes what route makes of its argument.
func (b *boardCLI) remover(use, short string, route func(string) string) *cobra.Command {
	return onBoard(b, use, short, 1, 1, func(a boardAPI, args []string, out *map[string]string) error {
		*out = map[string]string{"removed": args[0]}
		return a.delete(route(args[0]))
	}, func(done map[string]string) { tell("%s is removed.", done["removed"]) })
}

// with gives a command that lists something the commands that change it.
func with(list *cobra.Command, members ...*cobra.Command) *cobra.Command {
	list.AddCommand(members...)
	return list
}

// inProject returns a route of the project named by --project.
func (b *boardCLI) inProject(route string) string {
	return "/projects" + client.Segment(cmp.Or(b.project, "-")) + route
}

// query begins a query that --project narrows.
func (b *boardCLI) query() string { return "?project=" + url.QueryEscape(b.project) }

// laneIDs finds lanes of a project by name, for the flags that were given; "" and "none" are 0.
func (a boardAPI) laneIDs(projectRoute string, ids map[**int64]*string) error {
	var p board.Project
	for id, name := range ids {
		if name == nil {
			continue
		}
		if p.ID == 0 {
			if err := a.get(projectRoute, &p); err != nil {
				return err
			}
		}
		lane, err := p.Lane(*name)
		if err != nil && *name != "" && !strings.EqualFold(*name, "none") {
			return err
		}
		*id = &lane.ID
	}
	return nil
}

// readNumber reads the number of a todo, a note, a run or an artifact.
func readNumber(text string) (int64, error) {
	n, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(text), "#"), 10, 64)
	if err != nil || n < 1 {
		return 0, misuse{fmt.Errorf("%q is not a number; give the one that the list shows", text)}
	}
	return n, nil
}

func readNumbers(texts []string) (all []int64, err error) {
	all = []int64{}
	for _, text := range texts {
		n, wrong := readNumber(text)
		all, err = append(all, n), cmp.Or(err, wrong)
	}
	return all, err
}

// byNumber is onBoard for a command whose first argument is a number below under, such as "/todos". fetch gets its route.
func byNumber[T any](b *boardCLI, under, use, short string, least, most int, fetch func(a boardAPI, route string, rest []string, out *T) error, plain func(T)) *cobra.Command {
	cmd := onBoard(b, use, short, least, most, func(a boardAPI, args []string, out *T) error {
		n, _ := readNumber(args[0]) // checked below
		route := fmt.Sprint(under, "/", n)
		if under == "/todos" && b.project != "" {
			if err := a.sameProject(route, b.inProject("")); err != nil {
				return err
			}
		}
		return fetch(a, route, args[1:], out)
	}, plain)
	cmd.Args = cobra.MatchAll(cmd.Args, func(_ *cobra.Command, args []string) error {
		_, err := readNumber(args[0])
		return err
	})
	if under == "/todos" {
		cmd.ValidArgsFunction = b.completeTodos
	}
	return cmd
}

// sameProject refuses a todo of another project, since numbers run through the whole board.
func (a boardAPI) sameProject(todoRoute, projectRoute string) error {
	var t board.Todo
	var p board.Project
	if err := cmp.Or(a.get(projectRoute, &p), a.get(todoRoute, &t)); err != nil || t.Project == p.ID {
		return err
	}
	return fmt.Errorf("#%d is in the project %s, not in %s; check its number, or leave out --project", t.ID, t.ProjectName, p.Name)
}

// numberRemover is remover for what has a number.
func (b *boardCLI) numberRemover(under, use, short string) *cobra.Command {
	return byNumber(b, under, use, short, 1, 1, func(a boardAPI, route string, _ []string, out *map[string]string) error {
		*out = map[string]string{"removed": strings.TrimPrefix(route, under+"/")}
		return a.delete(route)
	}, func(map[string]string) { tell("It is removed.") })
}

// editFlag is a flag that sets its field of an edit only if it is given.
type editFlag[T any] struct {
	field **T
	kind  string
	parse func(string) (T, error)
}

func (f editFlag[T]) String() string { return "" }
func (f editFlag[T]) Type() string   { return f.kind }
func (f editFlag[T]) Set(text string) error {
	value, err := f.parse(text)
	*f.field = &value
	return err
}

func textEdit(cmd *cobra.Command, field **string, name, usage string) {
	cmd.Flags().Var(editFlag[string]{field, "string", func(text string) (string, error) { return text, nil }}, name, usage)
}

func countEdit(cmd *cobra.Command, field **int, name, usage string) {
	cmd.Flags().Var(editFlag[int]{field, "int", func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil {
			err = errors.New("give a whole number")
		}
		return n, err
	}}, name, usage)
}

func listEdit(cmd *cobra.Command, field **[]string, name, usage string) {
	cmd.Flags().Var(editFlag[[]string]{field, "strings", func(text string) (all []string, _ error) {
		if *field != nil {
			all = **field
		}
		return append(all, strings.Split(text, ",")...), nil
	}}, name, usage)
}

func switchEdit(cmd *cobra.Command, field **bool, name, usage string) {
	cmd.Flags().Var(editFlag[bool]{field, "on|off", func(text string) (bool, error) {
		on, ok := map[string]bool{"on": true, "yes": true, "true": true, "off": false, "no": false, "false": false}[strings.ToLower(text)]
		if !ok {
			return false, errors.New("give on or off")
		}
		return on, nil
	}}, name, usage)
	offer(cmd, name, "on", "off")
}

// offer completes a flag with words.
func offer(cmd *cobra.Command, flag string, words ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag is there
}

// completing completes with what names makes of a route's answer. A completion has nowhere to complain.
func completing[T any](b *boardCLI, cmd *cobra.Command, route string, names func(T) []string) ([]string, cobra.ShellCompDirective) {
	var answer T
	_ = b.get(cmd.Context(), "/api/board"+route, &answer)
	return names(answer), cobra.ShellCompDirectiveNoFileComp
}

func eachOf[T, U any](all []T, of func(T) U) []U {
	made := make([]U, len(all))
	for i, each := range all {
		made[i] = of(each)
	}
	return made
}

func (b *boardCLI) completeProjects(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return completing(b, cmd, "/projects", func(all []board.Project) []string {
		return eachOf(all, func(p board.Project) string { return p.Name })
	})
}

func (b *boardCLI) completeLanes(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return completing(b, cmd, b.inProject(""), func(p board.Project) []string {
		return eachOf(p.Lanes, func(l board.Lane) string { return l.Name })
	})
}

func (b *boardCLI) completeTemplates(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return completing(b, cmd, "/templates", func(all []board.Layout) []string {
		return eachOf(all, func(l board.Layout) string { return l.Name })
	})
}

func (b *boardCLI) completeTodos(cmd *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 && cmd.Name() == "move" {
		return b.completeLanes(cmd, args, begun)
	}
	return completing(b, cmd, fmt.Sprint("/todos", b.query(), "&limit=200&archived=", cmd.Name() == "restore"), func(cards board.Cards) []string {
		return eachOf(cards.Todos, func(c board.Card) string { return fmt.Sprint(c.ID, "\t", c.Title) })
	})
}

// rowsOf prints a table with a row for each thing, or says that there is none.
func rowsOf[T any](none string, row func(T) []string) func([]T) {
	return func(all []T) {
		if len(all) == 0 {
			tell("%s", none)
		}
		table(eachOf(all, row))
	}
}

func switchWord(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
