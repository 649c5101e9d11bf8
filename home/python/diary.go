package python

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fernet/fernet-go"
)

// A diary is one Fernet token around a ZIP of her home. Its key is made of her words, salted with her id.
const (
	iterations = 480_000
	tokenStart = "gAAAAA" // the version, and the high bytes of any time that there will be
	ageStart   = "age-encryption.org/"

	maxDiary = 2 << 30 // a token is opened in memory
	maxFiles = 200_000
	// Unpacked, a diary may take anySize and maxGrowth times its own size. Her most repetitive file, the health log, stays well within that.
	anySize   = 64 << 20
	maxGrowth = 100
)

// ErrNoID is the error of a diary that cannot be opened until the person gives her id.
var ErrNoID = errors.New("this diary opens only with her id, which its name has lost; give the name of her folder in ~/.eternego/personas with --id, or in the field id")

var idPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func idIn(text string) string { return idPattern.FindString(strings.ToLower(text)) }

// Diary is a diary file of the Python Eternego.
type Diary struct {
	Path string
	ID   string
	Time time.Time // zero if the file does not begin as a token
}

// diaries returns the diaries at path, a file or a folder. A folder that
// also holds entries of this eternego's has none: those are the later ones.
func diaries(path string) (found []Diary) {
	paths := []string{path}
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	for _, path := range paths {
		start, isFile := firstBytes(path)
		if strings.HasPrefix(start, ageStart) {
			return nil
		}
		if isFile && (strings.HasPrefix(start, tokenStart) || strings.EqualFold(filepath.Ext(path), ".diary")) {
			absolute, _ := filepath.Abs(path) // without it there is only the name to go by
			found = append(found, Diary{path, cmp.Or(idIn(filepath.Base(path)), folderID(absolute)), tokenTime(start)})
		}
	}
	return found
}

// folderID returns the id in diary/<id>/, if that is where path lies.
func folderID(path string) string {
	if folder := filepath.Base(filepath.Dir(path)); idIn(folder) == folder {
		return folder
	}
	return ""
}

func firstBytes(path string) (start string, isFile bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(path)
	if err != nil {
		return "", true // opening the diary says why
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, 32))
	return string(data), true
}

func tokenTime(start string) time.Time {
	head, _ := base64.URLEncoding.DecodeString(start[:min(len(start), 12)]) // what does not decode is too short
	if len(head) < 9 || !strings.HasPrefix(start, tokenStart) {
		return time.Time{}
	}
	return time.Unix(int64(binary.BigEndian.Uint64(head[1:])), 0)
}

// HoldsDiary reports whether path is a diary of the Python Eternego, or a folder in which one is what there is to restore.
func HoldsDiary(path string) bool { return len(diaries(path)) > 0 }

// FindDiary returns the newest diary at path, or the newest up to a day
// (2006-01-02) if one is given. An id that is given counts for more than a name.
func FindDiary(path, id, day string) (Diary, error) {
	found := diaries(path)
	if typed := strings.TrimSpace(id); typed != "" {
		if id = idIn(typed); id == "" {
			return Diary{}, errors.New("that is not an id; hers is the name of her folder in ~/.eternego/personas, 36 characters with four hyphens")
		}
		if named := slices.DeleteFunc(slices.Clone(found), func(d Diary) bool { return d.ID != id }); len(named) > 0 {
			found = named
		}
	}
	if day != "" {
		until, err := time.ParseInLocation(time.DateOnly, day, time.Local)
		if err != nil {
			return Diary{}, fmt.Errorf("%q is not a day; write it like 2027-01-31", day)
		}
		found = slices.DeleteFunc(found, func(d Diary) bool { return !d.Time.Before(until.AddDate(0, 0, 1)) })
	}
	if len(found) == 0 {
		return Diary{}, errors.New("there is no diary as old as that; a .diary holds one night, and earlier ones are in the git history of her diary folder")
	}
	newest := slices.MaxFunc(found, func(a, b Diary) int { return a.Time.Compare(b.Time) })
	if slices.ContainsFunc(found, func(d Diary) bool { return d.ID != newest.ID }) {
		return Diary{}, errors.New("there are several .diary files, and they may be of different personas; give one of them")
	}
	if newest.ID = cmp.Or(idIn(id), newest.ID); newest.ID == "" {
		return Diary{}, ErrNoID
	}
	return newest, nil
}

// Open returns the files of her home. The whole diary is authentic by then, and
// its names and sizes are safe to unpack. Nothing of it has touched the disk.
func (d Diary) Open(phrase string) (fs.FS, error) {
	name := filepath.Base(d.Path)
	if info, err := os.Stat(d.Path); err == nil && info.Size() > maxDiary {
		return nil, fmt.Errorf("%s is larger than the %d GiB that can be opened; copy her whole ~/.eternego to this machine instead", name, maxDiary>>30)
	}
	token, err := os.ReadFile(d.Path)
	if err != nil {
		return nil, fmt.Errorf("%s %s; give a file that you may read", name, unreadable(err))
	}
	if token = bytes.TrimSpace(token); !whole(token) {
		return nil, fmt.Errorf("%s is cut short or altered, or is no diary; use another copy of it", name)
	}
	key, err := pbkdf2.Key(sha256.New, phrase, []byte(d.ID), iterations, len(fernet.Key{}))
	if err != nil {
		return nil, err
	}
	const forever = 0
	plain := fernet.VerifyAndDecrypt(token, forever, []*fernet.Key{(*fernet.Key)(key)})
	if plain == nil { // a signature does not tell which it is
		what := name
		if !strings.Contains(name, d.ID) {
			what += " as the diary of " + d.ID
		}
		return nil, fmt.Errorf("these words do not open %s; check the words and their order, and if those are right the file is cut short or altered, so use another copy", what)
	}
	archive, err := zip.NewReader(bytes.NewReader(plain), int64(len(plain)))
	if err == nil {
		err = checkArchive(archive, len(plain))
	}
	if err != nil {
		return nil, fmt.Errorf("%s opens but is not as the Python Eternego writes a diary (%w); use another copy of it", name, err)
	}
	return archive, nil
}

// whole reports whether token has the shape of one: a header, blocks of AES, and a signature.
func whole(token []byte) bool {
	const frame, block = 1 + 8 + 16 + 32, 16
	size, err := io.Copy(io.Discard, base64.NewDecoder(base64.URLEncoding, bytes.NewReader(token)))
	return err == nil && bytes.HasPrefix(token, []byte(tokenStart)) && size > frame && (size-frame)%block == 0
}

// checkArchive refuses what cannot be unpacked safely and whole. It can go by
// the sizes that the archive states, since reading fails at the first byte beyond one.
func checkArchive(archive *zip.Reader, size int) error {
	if len(archive.File) > maxFiles {
		return fmt.Errorf("it holds more than %d files", maxFiles)
	}
	room := anySize + maxGrowth*uint64(size)
	for _, file := range archive.File {
		_, err := filepath.Localize(strings.TrimSuffix(file.Name, "/"))
		if err != nil || strings.Contains(file.Name, `\`) || file.Mode().Type()&^fs.ModeDir != 0 {
			return fmt.Errorf("it holds %q, which is no file of a persona's", file.Name)
		}
		if file.UncompressedSize64 > room {
			return errors.New("it would unpack to far more than any home of its size")
		}
		room -= file.UncompressedSize64
	}
	return fs.WalkDir(archive, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() { // a name that is there twice is an error
			return err
		}
		file, err := archive.Open(name)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, file)
		return errors.Join(err, file.Close())
	})
}
