package plugins

import (
	"encoding/json"
	"reflect"
	"time"
)

// cache is what a plugin's program last said and did. It is kept on disk, so that
// a turn starts no program and a short command can tell of a failure. It can be deleted.
type cache struct {
	Stamp   string    `json:"stamp,omitempty"` // of the files whose program listed Tools
	Tools   []Tool    `json:"tools,omitempty"`
	First   []string  `json:"first,omitempty"` // the tools that it listed first under that stamp
	Way     way       `json:"way,omitempty"`
	Trouble string    `json:"trouble,omitempty"` // why it last failed, until it works again
	Since   time.Time `json:"since,omitzero"`    // when it began to fail
	Tried   time.Time `json:"-"`
	Failed  string    `json:"failed,omitempty"` // the stamp that Trouble is of
	Junk    string    `json:"junk,omitempty"`   // a line of its last run that was not MCP
}

func (s *Shelf) readCache(id string) (kept cache) {
	if data, err := s.folder.Sub(cacheFolder).Read(id + ".json"); err != nil || json.Unmarshal(data, &kept) != nil {
		return cache{}
	}
	return kept
}

// note changes the cache of the plugin that r runs, unless that has changed or gone since.
func (r *run) note(change func(*cache)) {
	s := r.shelf
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.slots[r.plugin.ID]
	if known == nil || known.plugin != r.plugin {
		return
	}
	before := known.cache
	change(&known.cache)
	if before.Tried = known.Tried; reflect.DeepEqual(before, known.cache) {
		return
	}
	data, err := json.Marshal(known.cache)
	if err == nil {
		err = s.folder.Sub(cacheFolder).Write(r.plugin.ID+".json", data)
	}
	if err != nil {
		s.log.Warn("what a plugin said could not be kept", "plugin", r.plugin.ID, "cause", err)
	}
}

func (s *Shelf) cacheOf(p *Plugin) cache {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.slots[p.ID]; known != nil {
		return known.cache
	}
	return cache{}
}
