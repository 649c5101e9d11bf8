package feed

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var exportName = regexp.MustCompile(`(?i)^conversations([-_]\d+)?\.json$`)

// choose names the files of a folder or a zip that are fed. It goes by a list
// of names and follows no link, so keys and config are never opened.
func choose(label string, folder fs.FS) ([]string, error) {
	top, _ := fs.ReadDir(folder, ".") // chooseIn reports a folder that cannot be listed
	base := "."
	top = slices.DeleteFunc(top, func(e fs.DirEntry) bool { return e.Name() == "__MACOSX" || e.Name() == ".DS_Store" })
	if len(top) == 1 && top[0].IsDir() && !isNotes(top[0].Name()+"/any.md") { // a folder that was zipped whole
		base = top[0].Name()
	}
	names, err := chooseIn(folder, base, "workspace", "memory", "memories")
	if err != nil {
		return nil, faultf("%s cannot be listed (%w); see that it is whole, and yours to read", label, err)
	}
	if len(names) == 0 {
		return nil, faultf("%s holds no conversations.json, SOUL.md, USER.md or MEMORY.md; feed the file or folder in it that has the conversations", label)
	}
	return names, nil
}

// chooseIn looks in dir, and in the folders below it that have one of the given names.
func chooseIn(folder fs.FS, dir string, below ...string) (names []string, err error) {
	entries, err := fs.ReadDir(folder, dir)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if at := slices.Index(below, entry.Name()); at >= 0 && entry.IsDir() {
			more, failure := chooseIn(folder, name, below[at+1:]...)
			names, err = append(names, more...), errors.Join(err, failure)
		} else if entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") && (exportName.MatchString(entry.Name()) || isNotes(name)) {
			names = append(names, name)
		}
	}
	return names, err
}

// Open returns a file as it is, and a folder as a zip of only those of its
// files that are fed. The caller closes it.
func Open(at string) (name string, content io.ReadCloser, err error) {
	info, err := os.Stat(at)
	if err == nil && !info.IsDir() {
		content, err = os.Open(at)
	}
	if err != nil {
		return "", nil, faultf("%s cannot be read (%w); name an export, a feed file or an agent's folder", at, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return info.Name(), content, nil
	}
	folder := os.DirFS(at)
	names, err := choose(at, folder)
	if err != nil {
		return "", nil, err
	}
	packed, pipe := io.Pipe()
	go func() { pipe.CloseWithError(pack(pipe, folder, names)) }()
	whole, _ := filepath.Abs(at) // only so that "." has a name
	return filepath.Base(whole), packed, nil
}

func pack(to io.Writer, folder fs.FS, names []string) error {
	archive := zip.NewWriter(to)
	for _, name := range names {
		if err := packOne(archive, folder, name); err != nil {
			return faultf("%s cannot be read (%w); see that it is yours to read", name, err)
		}
	}
	return archive.Close()
}

func packOne(archive *zip.Writer, folder fs.FS, name string) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	info, err := file.Stat()
	if err != nil {
		return err
	}
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Modified: info.ModTime()})
	if err == nil {
		_, err = io.Copy(entry, file)
	}
	return err
}
