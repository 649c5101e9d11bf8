package python

import (
	"fmt"
	"os"
	"testing"

	"eternego/home"
	"eternego/home/python/pythontest"
)

// left returns a root in which the Python Eternego has left old, with a workspace.
func left(t *testing.T, old files) home.Root {
	t.Helper()
	root := newRoot(t)
	old.Write(t, root.Path("personas", id, "home"))
	files{"quote.txt": "40 euros"}.Write(t, root.Path("personas", id, "workspace"))
	return root
}

func survey(t *testing.T, root home.Root) [2][]string {
	t.Helper()
	ready, unconverted, err := Survey(root)
	must(t, err)
	return [2][]string{ready, unconverted}
}

func wantConverted(t *testing.T, root home.Root, original files) {
	t.Helper()
	want(t, "survey", survey(t, root), [2][]string{{id}, nil})
	h := root.Home(id)
	defer func() { must(t, h.Close()) }()
	want(t, "messages", len(record(t, h)), 7)
	want(t, "workspace", pythontest.Read(t, string(h.Workspace)), files{"quote.txt": "40 euros"})
	want(t, "original", pythontest.Read(t, root.Path("python", id, "home")), original)
	entries, err := root.Personas().List(".")
	must(t, err)
	want(t, "folders in personas", len(entries), 1)
}

func TestConversionFinishesAfterACrashAtAnyMove(t *testing.T) {
	for moved := range 3 {
		t.Run(fmt.Sprint(moved, " moves made"), func(t *testing.T) {
			old := pythontest.Home()
			root := left(t, old)
			s := swapOf(root, id)
			_, err := s.prepare(id, "")
			must(t, err)
			for _, move := range s.moves()[:moved] {
				must(t, s.move(move[0], move[1]))
			}
			if moved == 0 { // she went on living in the Python Eternego
				old["wishes.md"] = "A lathe.\n"
				old.Write(t, root.Path("personas", id, "home"))
			}
			lock, err := root.TryOwn() // which sweeps
			must(t, err)
			defer func() { must(t, lock.Release()) }()
			want(t, "survey", survey(t, root), [2][]string{nil, {id}})
			_, err = ConvertInPlace(root, id, "")
			must(t, err)
			wantConverted(t, root, old)
			want(t, "wishes", pythontest.Read(t, root.Path("personas", id, "home"))["wishes.md"], old["wishes.md"])
		})
	}
}

func TestMovesThatWereMadeCanBeTakenBack(t *testing.T) {
	for moved := range 4 {
		root := left(t, pythontest.Home())
		before := pythontest.Read(t, string(root.Folder))
		s := swapOf(root, id)
		_, err := s.prepare(id, "")
		must(t, err)
		for _, move := range s.moves()[:moved] {
			must(t, s.move(move[0], move[1]))
		}
		must(t, s.undo())
		want(t, fmt.Sprint("the root after undoing ", moved), pythontest.Read(t, string(root.Folder)), before)
	}
}

func TestAPersonaWhoCannotBeConvertedIsUntouched(t *testing.T) {
	for cause, spoil := range map[string]func(home.Root){
		"config.json is broken":  func(r home.Root) { must(t, r.Write("personas/"+id+"/home/config.json", []byte("{"))) },
		"memory.json is broken":  func(r home.Root) { must(t, r.Write("personas/"+id+"/home/memory.json", []byte("[{"))) },
		"learned.json is not":    func(r home.Root) { must(t, r.Write("personas/"+id+"/home/meanings/learned.json", []byte("[]"))) },
		"wishes.md cannot be":    func(r home.Root) { must(t, r.Sub("personas", id, "home", "wishes.md").Make()) },
		"could not be written (": func(r home.Root) { must(t, r.Write("python", []byte("in the way"))) },
	} {
		t.Run(cause, func(t *testing.T) {
			root := left(t, pythontest.Home())
			spoil(root)
			before := pythontest.Read(t, string(root.Folder))
			_, err := ConvertInPlace(root, id, "")
			wantError(t, err, cause)
			want(t, "the root", pythontest.Read(t, string(root.Folder)), before)
		})
	}
}

func TestALinkOutOfHerHomeIsNotFollowed(t *testing.T) {
	root := left(t, pythontest.Home())
	must(t, root.Write("token", []byte("private")))
	if err := os.Symlink(root.Path("token"), root.Path("personas", id, "home", "media", "link.png")); err != nil {
		t.Skip(err)
	}
	_, err := ConvertInPlace(root, id, "")
	wantError(t, err, "link.png", "move it out of her home")
}

func TestEarlierOriginalsAreNotOverwritten(t *testing.T) {
	root := left(t, pythontest.Home())
	files{"home/person.md": "from the first time"}.Write(t, root.Path("python", id))
	_, err := ConvertInPlace(root, id, "")
	must(t, err)
	wantConverted(t, root, pythontest.Home())
	want(t, "earlier originals", len(pythontest.Read(t, root.Path("python")).Holding("from the first time")), 1)
}

func TestSurveyTakesNoDamagedPersonaForAPythonOne(t *testing.T) {
	root := newRoot(t)
	files{
		"a/home/life.db": "", "b/home/config.json": `{"format": 1}`, "c/home/config.json": "{", "c/cache/config.json": "{}", "d/state.json": "{}",
		"deleted/workspace/x": "", "old/home/config.json": "{",
	}.Write(t, string(root.Personas()))
	want(t, "survey", survey(t, root), [2][]string{{"a", "b", "c", "d"}, {"old"}})
}
