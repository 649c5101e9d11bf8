package board

import (
	"os"
	"testing"
)

func FuzzAnImportIsWholeOrNothing(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/format-1/export.json")))
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, err := parseBundle(file); err != nil {
			return
		}
		r := newRig(t)
		_, err := r.Import(Person(), file)
		r.reopen()
		if projects := must(r.Projects(Person())); err != nil && len(projects) > 0 {
			t.Errorf("a refused file has left %d projects", len(projects))
		}
		check(failure(newRig(t).Import(Person(), must(r.Export(Person(), 0)))))
	})
}
