package actions

import (
	"encoding/json"
	"testing"
)

func FuzzArguments(f *testing.F) {
	for i := range All() {
		f.Add(uint8(i), `{"ID":"#3","project_id":null,"title":7}`)
	}
	f.Fuzz(func(t *testing.T, which uint8, raw string) {
		var r ref
		if json.Unmarshal([]byte(raw), &r) == nil {
			r.id()
		}
		args, err := All()[int(which)%len(All())].tidy(json.RawMessage(raw))
		if _, broken := json.Marshal(args); err == nil && broken != nil {
			t.Errorf("%q is tidied into %q", raw, args)
		}
	})
}
