package persona_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"eternego/organs/organstest"
	"eternego/persona/personatest"
)

func TestALargeGalleryFollowsItsChanges(t *testing.T) {
	w := personatest.New(t, organstest.InOrder())
	media := w.Home.Media()
	put := func(folder, name string, age time.Duration) {
		path, then := folder+"/"+name, time.Now().Add(-age)
		personatest.Must(t, os.WriteFile(path, []byte("x"), 0o600))
		personatest.Must(t, os.Chtimes(path, then, then))
	}
	newest := func(total int, want ...string) {
		t.Helper()
		page, count, err := w.AllMedia(0, len(want))
		var names []string
		for _, each := range page {
			names = append(names, each.Name)
		}
		if err != nil || count != total || !slices.Equal(names, want) {
			t.Errorf("the gallery begins with %v of %d (%v), not %v of %d", names, count, err, want, total)
		}
	}
	newest(0)
	personatest.Must(t, media.Make())
	const files = 2100
	for i := range files {
		put(string(media), fmt.Sprint(i), time.Duration(files-i)*time.Hour)
	}
	newest(files, "2099", "2098", "2097")

	personatest.Must(t, w.DeleteMedia("2098"))
	put(string(media), "sent", 0)
	put(string(media), "copied", 90*time.Minute)
	newest(files+1, "sent", "2099", "copied", "2097")

	put(string(w.Home.Workspace), "draft", 30*time.Minute)
	var named []string
	for _, each := range w.Referables("", 3) {
		named = append(named, each.Name)
	}
	if want := []string{"sent", "draft", "2099"}; !slices.Equal(named, want) {
		t.Errorf("an @ offers %v, not %v", named, want)
	}

	personatest.Must(t, w.DeleteMedia("7"))
	put(string(media), "7", -time.Minute) // sent again, it has the name that it had
	newest(files+1, "7", "sent")
}
