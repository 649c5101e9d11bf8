package sqlite

import (
	"path/filepath"
	"testing"
)

func TestAStoreSyncsThroughTheDrivesCache(t *testing.T) {
	store := OpenStore(filepath.Join(t.TempDir(), "a.db"), Format{Steps: []string{"CREATE TABLE words (text)"}})
	defer store.Close() //nolint:errcheck // it only read
	if err := store.Create(); err != nil {
		t.Fatal(err)
	}
	for pragma, want := range map[string]int{"synchronous": 2, "fullfsync": 1} {
		if got, err := One(store, Value[int], "PRAGMA "+pragma); got != want || err != nil {
			t.Errorf("%s = %d, %v; want %d", pragma, got, err, want)
		}
	}
}
