package home

import (
	"path/filepath"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"

	"eternego/home/disk"
)

// Watcher notices hand edits in every home of a root.
type Watcher struct {
	notify *fsnotify.Watcher // nil if the system has none to spare
	done   sync.WaitGroup
	mu     sync.Mutex
	homes  map[string]watched // by each folder watched
}

type watched struct {
	home   *Home
	edited func()
}

// NewWatcher starts a watcher. A home that the system refuses to watch is read afresh at every beat.
func NewWatcher() *Watcher {
	w := &Watcher{homes: map[string]watched{}}
	if notify, err := fsnotify.NewWatcher(); err == nil {
		w.notify = notify
		w.done.Go(w.run)
	}
	return w
}

// Folders are watched, not files, because editors save by replacing the file.
func watchedFolders(h *Home) []string { return []string{string(h.Files), h.Files.Path("meanings")} }

// Watch calls edited, which must not block, after each change to the files of h.
func (w *Watcher) Watch(h *Home, edited func()) {
	for _, folder := range watchedFolders(h) {
		w.mu.Lock()
		w.homes[folder] = watched{h, edited}
		w.mu.Unlock()
		if w.notify == nil || w.notify.Add(folder) != nil {
			h.unwatched.Store(true)
		}
	}
	h.Edited()
}

// Forget stops watching h.
func (w *Watcher) Forget(h *Home) {
	for _, folder := range watchedFolders(h) {
		w.mu.Lock()
		delete(w.homes, folder)
		w.mu.Unlock()
		if w.notify != nil {
			_ = w.notify.Remove(folder) // it may be gone already
		}
	}
}

// Close stops the watcher.
func (w *Watcher) Close() {
	if w.notify != nil {
		_ = w.notify.Close()
	}
	w.done.Wait()
}

func (w *Watcher) run() {
	for {
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return
			}
			if !strings.HasPrefix(filepath.Base(event.Name), LifeFile) && !disk.IsPartial(event.Name) {
				w.changed(event)
			}
		case <-w.notify.Errors: // events were lost
			w.mu.Lock()
			for _, each := range w.homes {
				each.tell()
			}
			w.mu.Unlock()
		}
	}
}

func (w *Watcher) changed(event fsnotify.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if folder, ok := w.homes[event.Name]; ok && event.Has(fsnotify.Remove|fsnotify.Rename) {
		folder.home.unwatched.Store(true) // its watch went with it
	}
	if parent, ok := w.homes[filepath.Dir(event.Name)]; ok {
		parent.tell()
	}
}

func (w watched) tell() {
	w.home.Edited()
	w.edited()
}
