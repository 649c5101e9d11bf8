package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/persona/board"
)

func (b *boardCLI) export() *cobra.Command {
	var path string
	cmd := command("export", "Write the board, or the one --project, as JSON", 0, 0, func(ctx context.Context, _ []string) error {
		if err := b.download(ctx, "/api/board/export"+b.query(), path); err != nil || path == "-" {
			return err
		}
		return b.print(map[string]string{"file": path}, func() { tell("It is in %s. The files in the projects' folders are not.", path) })
	})
	cmd.Flags().StringVarP(&path, "output", "o", "-", "the file to write; - is stdout")
	return cmd
}

func (b *boardCLI) importBoard() *cobra.Command {
	cmd := onBoard(b, "import FILE", "Add the projects of an export, all or none", 1, 1, func(a boardAPI, args []string, out *board.Arrivals) error {
		switch info, err := os.Stat(args[0]); {
		case err != nil || info.IsDir():
			return fmt.Errorf("there is no file %s; give one that `eternego board export` wrote", args[0])
		case info.Size() > board.MaxImport:
			return fmt.Errorf("%s is larger than %d MiB; export one project at a time", args[0], board.MaxImport>>20)
		}
		answer, err := a.daemon.Upload(a.ctx, "/api/board/import", nil, "file", args)
		if err != nil {
			return err
		}
		defer answer.Close()
		return json.NewDecoder(answer).Decode(out)
	}, func(came board.Arrivals) {
		say("Imported %s with %s.", prose.Count(len(came.Projects), "project"), prose.Count(came.Todos, "todo"))
		for _, notice := range came.Notices {
			tell("%s", notice)
		}
	})
	cmd.ValidArgsFunction = nil
	return cmd
}

func snapshotRow(s board.Snapshot) []string {
	return []string{s.Name, clock(s.Time), humanize.IBytes(uint64(s.Size))}
}

func (b *boardCLI) snapshots() *cobra.Command {
	list := onBoard(b, "snapshots", "List the nightly copies of the board, or take one", 0, 0, func(a boardAPI, _ []string, out *[]board.Snapshot) error {
		return a.get("/snapshots", out)
	}, rowsOf("There is none yet; `eternego board snapshots take` makes one.", snapshotRow))
	list.Aliases = []string{"snapshot"}
	return with(list, onBoard(b, "take", "Make today's copy now", 0, 0, func(a boardAPI, _ []string, out *board.Snapshot) error {
		return a.post("/snapshots", nil, out)
	}, func(s board.Snapshot) { table([][]string{snapshotRow(s)}) }))
}

func (b *boardCLI) recover() *cobra.Command {
	return onBoard(b, "recover [SNAPSHOT]", "Go back to a snapshot, by default the newest sound one", 0, 1, func(a boardAPI, args []string, out *board.Snapshot) error {
		return a.post("/recover", api.SnapshotChoice{Snapshot: strings.Join(args, "")}, out)
	}, func(s board.Snapshot) {
		say("The board is as it was at %s. The one that it replaces is kept beside it, as board.db.aside-….", clock(s.Time))
		tell("Auto-run is off in any project that had todos queued then, since they may have been done already.")
	})
}
