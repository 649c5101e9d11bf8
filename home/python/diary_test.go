package python

import (
	"archive/zip"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"eternego/home/python/pythontest"
)

const (
	id      = pythontest.ID
	otherID = "ffffffff-0000-4000-8000-000000000000"
)

func TestFindingADiaryAndHerID(t *testing.T) {
	day := func(n int) string { return pythontest.Seal(t, nil, time.Date(2026, 4, n, 12, 0, 0, 0, time.Local)) }
	for name, test := range map[string]struct {
		there          files
		path, id, day  string
		file, refusing string
	}{
		"by its name":          {there: files{id + ".diary": day(1)}, path: id + ".diary", file: id + ".diary"},
		"a second download":    {there: files{id + ".diary": day(1), id + " (1).diary": day(2), "words.txt": "river"}, file: id + " (1).diary"},
		"an earlier night":     {there: files{id + ".diary": day(1), id + " (1).diary": day(2)}, day: "2026-04-01", file: id + ".diary"},
		"in capitals":          {there: files{strings.ToUpper(id) + ".DIARY.txt": day(1)}, file: strings.ToUpper(id) + ".DIARY.txt"},
		"by its folder":        {there: files{id + "/mira.diary": day(1)}, path: id, file: "mira.diary"},
		"by the id given":      {there: files{otherID + ".diary": day(1)}, id: " " + strings.ToUpper(id), file: otherID + ".diary"},
		"one of two by id":     {there: files{otherID + ".diary": day(2), id + ".diary": day(1)}, id: id, file: id + ".diary"},
		"with no id":           {there: files{"mira.diary": day(1)}, refusing: "--id"},
		"with a name for it":   {there: files{"mira.diary": day(1)}, id: "Mira", refusing: "not an id"},
		"of two personas":      {there: files{otherID + ".diary": day(2), id + ".diary": day(1)}, refusing: "give one of them"},
		"before it was begun":  {there: files{id + ".diary": day(2)}, day: "2026-04-01", refusing: "no diary as old"},
		"on a day that is not": {there: files{id + ".diary": day(2)}, day: "Tuesday", refusing: "not a day"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			test.there.Write(t, folder)
			found, err := FindDiary(filepath.Join(folder, test.path), test.id, test.day)
			if test.refusing != "" {
				wantError(t, err, test.refusing)
				return
			}
			must(t, err)
			want(t, "diary", []string{filepath.Base(found.Path), found.ID}, []string{test.file, id})
		})
	}
}

func TestLaterEntriesBesideADiaryComeFirst(t *testing.T) {
	path := pythontest.Home().Diary(t, id+".diary")
	folder := filepath.Dir(path)
	want(t, "before", HoldsDiary(folder), true)
	files{"night.age": ageStart + "v1\n"}.Write(t, folder)
	want(t, "the folder, the file and neither", []bool{HoldsDiary(folder), HoldsDiary(path), HoldsDiary(path + "x")}, []bool{false, true, false})
}

func open(t *testing.T, token, id, phrase string) (fs.FS, error) {
	t.Helper()
	folder := t.TempDir()
	files{"her.diary": token}.Write(t, folder)
	found, err := FindDiary(folder, id, "")
	must(t, err)
	return found.Open(phrase)
}

// sealedByPython holds person.md, and was made with Python's zipfile and cryptography packages.
const sealedByPython = "gAAAAABpz6vA9VWaeMLxh-QqbM1i710q-VrWtiHYNbWm_iX0YsuKr-QZe97Mah35xx6fmjD90RxbeVMtGgJr0QAlz9m-TgFftIdi-IdU-v-uCrewUVemwBz6L2WQrNu8r_LfZSWhonzq" +
	"1JAo0o4xv2O98lRv3D7HQHUcKSN6K3JJ-yseBI6XNlEUHUHyHxGwvv3HZ3Z11PqUqLIbzVRukFLqDbGVxNnfAsD38WcN77vI3TreIcsy1kPL-w55EAYpCP7v3nMwGalK"

func TestADiarySealedByPythonOpens(t *testing.T) {
	opened, err := open(t, sealedByPython+"\r\n", id, pythontest.Phrase)
	must(t, err)
	text, err := readText(opened, "person.md")
	must(t, err)
	want(t, "person.md", text, "- Plays in a café\n")
}

func TestADiaryThatCannotBeTrustedIsRefused(t *testing.T) {
	sealed := func(old files, more ...func(*zip.Writer) error) string {
		return pythontest.Seal(t, old.Zip(t, more...), time.Now())
	}
	raw := func(header zip.FileHeader, content string) func(*zip.Writer) error {
		return func(archive *zip.Writer) error {
			header.CompressedSize64, header.CRC32 = uint64(len(content)), crc32.ChecksumIEEE([]byte(content))
			file, err := archive.CreateRaw(&header)
			if err == nil {
				_, err = file.Write([]byte(content))
			}
			return err
		}
	}
	link := zip.FileHeader{Name: "person.md", UncompressedSize64: 2}
	link.SetMode(fs.ModeSymlink)
	good := sealed(pythontest.Home())
	for name, test := range map[string]struct{ token, cause string }{
		"empty":            {"", "cut short or altered"},
		"foreign":          {"Dear diary,", "is no diary"},
		"cut":              {good[:len(good)-7], "cut short or altered"},
		"cut at a block":   {good[:76+64*10], "cut short or altered"},
		"altered":          {good[:200] + good[300:340] + good[240:], "cut short or altered"},
		"no archive":       {pythontest.Seal(t, []byte("words"), time.Now()), "not as the Python Eternego writes"},
		"climbing":         {sealed(files{"media/../../../token": "x"}), "no file of a persona's"},
		"absolute":         {sealed(files{"/tmp/x": "x"}), "no file of a persona's"},
		"with backslashes": {sealed(files{`..\x`: "x"}), "no file of a persona's"},
		"a link":           {sealed(nil, raw(link, "..")), "no file of a persona's"},
		"file and folder":  {sealed(files{"a": "x", "a/b": "x"}), "duplicate"},
		"a bomb":           {sealed(files{"media/zeros": strings.Repeat("\x00", 80<<20)}), "far more than any home"},
		"a lie about size": {sealed(nil, raw(zip.FileHeader{Name: "media/x", UncompressedSize64: 1}, "much more")), "not as the Python Eternego writes"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := open(t, test.token, id, pythontest.Phrase)
			wantError(t, err, "her.diary", test.cause, "another copy")
		})
	}
	_, err := open(t, good, otherID, pythontest.Phrase)
	wantError(t, err, "do not open", otherID)
	_, err = open(t, good, id, strings.Replace(pythontest.Phrase, "river", "zoo", 1))
	wantError(t, err, "do not open", "check the words")
}
