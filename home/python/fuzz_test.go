package python

import (
	"maps"
	"slices"
	"testing"

	"eternego/home/python/pythontest"
)

func FuzzAnyFileOfAHome(f *testing.F) {
	names := slices.Sorted(maps.Keys(pythontest.Home()))
	for i, name := range names {
		f.Add(uint8(i), pythontest.Home()[name])
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		old := pythontest.Home()
		old[names[int(which)%len(names)]] = text
		h, _, err := unpack(t.Context(), t, old)
		if err != nil {
			return
		}
		_, err = h.Config()
		must(t, err)
		must(t, h.Life.Verify())
	})
}

func FuzzNames(f *testing.F) {
	f.Add("schedule-2026-04-06-08-15-20260401090000.md")
	f.Add("gAAAAABpz6vAGTn2")
	f.Fuzz(func(t *testing.T, text string) {
		tokenTime(text)
		if entry, ok := parseEntryName(text); ok && entry.Kind == "" {
			t.Errorf("%q is read as %+v", text, entry)
		}
	})
}
