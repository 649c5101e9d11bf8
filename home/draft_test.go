package home

import (
	"testing"
)

func TestARestoreFinishesAfterACrashAtAnyMove(t *testing.T) {
	const aside = "ada-20270102-030405.000"
	moves := [][2]string{
		{"personas/draft", "personas/" + replacing + aside},
		{"personas/ada", "replaced/" + aside},
		{"replaced/" + aside + "/workspace", "personas/" + replacing + aside + "/workspace"},
		{"personas/" + replacing + aside, "personas/ada"},
	}
	for made := 1; made <= len(moves); made++ {
		root, err := OpenRoot(t.TempDir())
		for name, text := range map[string]string{"ada/home/soul.md": "old", "ada/workspace/work": "hers", "draft/home/soul.md": "new"} {
			if err == nil {
				err = root.Personas().Write(name, []byte(text))
			}
		}
		for i := 0; i < made && err == nil; i++ {
			err = root.Move(moves[i][0], moves[i][1])
		}
		if err != nil {
			t.Fatal(err)
		}
		lock, err := root.TryOwn()
		if err != nil {
			t.Fatal(err)
		}
		for name, want := range map[string]string{"personas/ada/home/soul.md": "new", "personas/ada/workspace/work": "hers", "replaced/" + aside + "/home/soul.md": "old"} {
			if got, _ := root.ReadText(name); got != want {
				t.Errorf("after %d moves %s holds %q", made, name, got)
			}
		}
		_ = lock.Release()
	}
}
