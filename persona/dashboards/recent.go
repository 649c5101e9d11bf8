package dashboards

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"eternego/home/sqlite"
)

const recentRoom = 16 << 20 // bytes

// recent is what queries of files gave in the last minute, so that going back to a filter runs nothing.
type recent struct {
	mu      sync.Mutex
	results map[string]result
	size    int
	timer   *time.Timer
}

func (r *recent) get(key string) (result, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	made, ok := r.results[key]
	return made, ok && time.Since(made.made) < freshFor
}

func (r *recent) put(key string, made result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.size += len(made.content); r.results == nil || r.size > recentRoom {
		r.results, r.size = map[string]result{}, len(made.content)
	}
	if r.results[key] = made; r.timer != nil {
		r.timer.Stop()
	}
	r.timer = time.AfterFunc(freshFor, r.drop)
}

func (r *recent) drop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.results = nil; r.timer != nil {
		r.timer.Stop()
	}
}

// stamp changes whenever the database at path is written to.
func stamp(path string) (all string) {
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil && info.Size() > 0 {
			all += fmt.Sprint(name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return all
}

// lookUp runs a job's query. A refresh that was asked for or scheduled always does.
func (k *Keeper) lookUp(ctx context.Context, j *job, open opener) (result, error) {
	source, err := open()
	if err != nil {
		return result{}, err
	}
	key, lasting := j.basis()+stamp(source.Path), source.Schema == ""
	if made, known := k.recent.get(key); known && j.occasion == afterChange {
		return made, nil
	}
	figures, err := k.run(ctx, open, j.forPanel())
	made := result{sqlite.JSON(PanelContent{Figures: figures}), time.Now()}
	if err == nil && lasting {
		k.recent.put(key, made)
	}
	return made, err
}
