package diary

import (
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"time"
)

// withReferred adds the secrets that she refers to and that lie elsewhere, so that she can think on a machine that has nothing.
func (w *writer) withReferred(files []file) []file {
	w.home.Changing.Lock() // her config and its keys are of one moment, or a key could come back with another's URL
	defer w.home.Changing.Unlock()
	config, _ := w.home.Config() // the last good one will do
	if at := slices.IndexFunc(files, func(f file) bool { return f.name == "home/config.json" }); at >= 0 {
		text, _ := files[at].folder.Read(files[at].path) // or else sealing it fails
		files[at].value = string(text)
	}
	for name, value := range w.home.Referred(&config) {
		name = "secrets/" + name
		files = slices.DeleteFunc(files, func(f file) bool { return f.name == name })
		// A stamp from the future is never trusted, so the value is hashed every night.
		files = append(files, file{name: name, value: value + "\n", stamp: stamp{int64(len(value) + 1), math.MaxInt64}})
	}
	return files
}

func (f file) open() (interface {
	io.ReadCloser
	Stat() (fs.FileInfo, error)
}, error) {
	if f.value != "" {
		return inMemory{strings.NewReader(f.value)}, nil
	}
	return os.OpenInRoot(string(f.folder), f.path)
}

// inMemory is a value read as if it were a private file.
type inMemory struct{ *strings.Reader }

func (h inMemory) Stat() (fs.FileInfo, error) { return h, nil }
func (inMemory) Close() error                 { return nil }
func (inMemory) Name() string                 { return "" }
func (inMemory) Mode() fs.FileMode            { return 0o600 }
func (inMemory) ModTime() time.Time           { return time.Now() }
func (inMemory) IsDir() bool                  { return false }
func (inMemory) Sys() any                     { return nil }
