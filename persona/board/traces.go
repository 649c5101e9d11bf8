package board

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"eternego/home/disk"
	"eternego/home/sqlite"
)

const maxTraces = 200

// everyText lists all that is written in a board.db, as JSON, with the place by which the person knows it.
const everyText = `SELECT 'a label', doc -> 'labels' FROM head WHERE doc -> 'labels' IS NOT NULL
UNION ALL SELECT 'the template ' || name, doc FROM templates
UNION ALL SELECT 'project ' || id, doc FROM projects
UNION ALL SELECT 'todo #' || id, doc FROM todos
UNION ALL SELECT 'todo #' || todo, doc FROM texts
UNION ALL SELECT 'todo #' || todo, doc FROM remarks
UNION ALL SELECT 'todo #' || todo, doc FROM history
UNION ALL SELECT 'todo #' || todo, doc FROM untold
UNION ALL SELECT 'todo #' || todo, doc FROM runs
UNION ALL SELECT 'todo #' || todo, json_array(system, message) FROM prompts JOIN runs ON id = run
UNION ALL SELECT 'todo #' || todo, run_events.doc FROM run_events JOIN runs ON id = run
UNION ALL SELECT 'artifact ' || id, doc FROM artifacts`

// Traces names the places on the board, and its copies, that have a text for which holds is true.
// A file that cannot be searched is named as it is. It reads by itself, so that no run waits for it.
func (b *Board) Traces(ctx context.Context, holds func(text string) bool) ([]string, error) {
	b.copying.Lock()
	defer b.copying.Unlock()
	var all []string
	if _, err := os.Lstat(b.root.Path(fileName)); !errors.Is(err, fs.ErrNotExist) {
		places, err := placesIn(ctx, b.root.Path(fileName), maxTraces, holds)
		for _, place := range places {
			all = append(all, place+" on the board")
		}
		if err != nil {
			all = append(all, b.root.Path(fileName))
		}
	}
	snapshots, err := b.Snapshots(System())
	for _, snapshot := range snapshots {
		path := b.root.Path(snapshotsFolder, snapshot.Name)
		if places, err := placesIn(ctx, path, 1, holds); err != nil || len(places) > 0 {
			all = append(all, path)
		}
	}
	beside, unlisted := b.root.List(".")
	for _, entry := range beside {
		if strings.HasPrefix(entry.Name(), fileName+".") { // from before a recovery or an upgrade
			all = append(all, b.root.Path(entry.Name()))
		}
	}
	return all, cmp.Or(ctx.Err(), err, unlisted)
}

// placesIn searches one file, and fails once it has found the most that are asked for.
func placesIn(ctx context.Context, path string, most int, holds func(string) bool) (places []string, err error) {
	db := sqlite.Open(path)
	_, err = sqlite.All(db, func(row sqlite.Row) (none struct{}, err error) {
		var place, doc string
		if err = row.Scan(&place, &doc); err == nil && !slices.Contains(places, place) && anyText(gjson.Parse(doc), holds) {
			if places = append(places, place); len(places) == most {
				err = fmt.Errorf("there are %d places or more", most)
			}
		}
		return none, cmp.Or(err, ctx.Err())
	}, everyText)
	return places, errors.Join(err, db.Close())
}

func anyText(value gjson.Result, holds func(string) bool) bool {
	if value.Type != gjson.JSON {
		return value.Type == gjson.String && holds(value.Str)
	}
	for _, inner := range value.ForEach {
		if anyText(inner, holds) {
			return true
		}
	}
	return false
}

// Folders is where the projects' folders lie that the person did not choose.
func (b *Board) Folders() disk.Folder { return b.root.Sub(projectsFolder) }
