package tools

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home/disk"
)

const (
	maxEdited = 32 << 20 // bytes of a file that edit_file takes
	markRoom  = 120      // characters of a page kept for the line that says how to go on
)

// missing is the path of a file that is not there.
type missing string

func (m missing) Error() string { return "there is no such file as " + string(m) }
func (missing) Unwrap() error   { return fs.ErrNotExist }

// open opens a plain file or a folder. It never waits on a pipe or a device.
func open(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, missing(filepath.Join(root.Name(), name))
	} else if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		err = fmt.Errorf("%s is not a plain file", name)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// markRead marks a result that holds text of a file from outside: a document of the person's, a page that was spilled, or her copy of one.
func markRead(s *cycle.Scope, place *gate.Place, name string) {
	s.Echo = s.Echo || place.Exposed(name)
	s.Outside = s.Outside || s.Echo || place.Foreign || wasSent(place, name) || strings.Contains(filepath.ToSlash(name), cycle.SpilledOutside)
}

// textOf returns a reader of a file's text, or false if it is not text.
func textOf(file io.Reader) (*bufio.Reader, bool) {
	text := bufio.NewReaderSize(disk.TextReader(file), 8192)
	start, _ := text.Peek(4096) // a short file is shorter
	return text, !strings.ContainsRune(string(start), 0)
}

// otherEncoding follows a page that has lost letters. It fits in markRoom too.
const otherEncoding = "\n[\uFFFD was not UTF-8; try read_document]"

func readFile() *cycle.Tool {
	type args struct {
		Path   string `json:"path" jsonschema:"as it was named to you, such as notes.txt"`
		Line   int    `json:"line,omitempty" jsonschema:"to start at"`
		Offset int    `json:"offset,omitempty" jsonschema:"characters to skip"`
	}
	return cycle.NewTool("read_file", "Read a text file, or list a folder.", cycle.Reads, func(ctx context.Context, s *cycle.Scope, a args) (string, error) {
		place, err := s.Gate.Open(a.Path, false)
		if err != nil {
			return "", err
		}
		defer place.Root.Close()
		file, info, err := open(place.Root, place.Name)
		if err != nil {
			return "", err
		}
		defer file.Close()
		if markRead(s, place, place.Name); info.IsDir() {
			return list(place)
		}
		if isDocument(file) {
			return "", fmt.Errorf("%s is a document, not plain text; use read_document", a.Path)
		}
		text, ok := textOf(file)
		if !ok {
			return "", fmt.Errorf("%s is not text (%d bytes)", a.Path, info.Size())
		}
		shown, err := page(ctx, text, a.Line, a.Offset, s.Budget-markRoom, info.Size())
		if strings.ContainsRune(shown, utf8.RuneError) {
			shown += otherEncoding
		}
		return shown, err
	})
}

func list(place *gate.Place) (string, error) {
	entries, err := fs.ReadDir(place.Root.FS(), filepath.ToSlash(place.Name))
	var names []string
	for _, entry := range entries {
		switch {
		case place.Hidden(filepath.Join(place.Name, entry.Name())):
		case entry.IsDir():
			names = append(names, entry.Name()+"/")
		default:
			names = append(names, entry.Name())
		}
	}
	return strings.Join(names, "\n"), err
}

// page returns up to chars characters from a line or an offset, and says how to get the next page.
func page(ctx context.Context, text *bufio.Reader, line, offset, chars int, size int64) (string, error) {
	var out strings.Builder
	for at, onLine := 0, 1; ; at++ {
		r, _, err := text.ReadRune()
		if errors.Is(err, io.EOF) {
			return out.String(), nil
		}
		if err != nil || at%(1<<20) == 0 && ctx.Err() != nil {
			return "", errors.Join(err, ctx.Err())
		}
		if at >= offset && onLine >= line {
			if chars--; chars < 0 {
				return fmt.Sprintf("%s\n[truncated — the file has %d bytes; go on with offset %d]", out.String(), size, at), nil
			}
			out.WriteRune(r)
		}
		if r == '\n' {
			onLine++
		}
	}
}

func save(place *gate.Place, text string) error {
	if info, err := place.Root.Stat(place.Name); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder", place.Path)
	}
	return disk.Replace(place.Root, place.Name, func(file *os.File) error {
		_, err := file.WriteString(text)
		return err
	})
}

func writeFile() *cycle.Tool {
	type args struct {
		Path    string `json:"path" jsonschema:"as it was named to you, such as notes.txt"`
		Content string `json:"content"`
	}
	return cycle.NewTool("write_file", "Create a file or replace all of it.", cycle.Writes, func(_ context.Context, s *cycle.Scope, a args) (string, error) {
		place, err := s.Gate.Open(a.Path, true)
		if err != nil {
			return "", err
		}
		defer place.Root.Close()
		if err := save(place, a.Content); err != nil {
			return "", err
		}
		return fmt.Sprintf("wrote %d bytes to %s", len(a.Content), a.Path), nil
	})
}

func editFile() *cycle.Tool {
	type args struct {
		Path string `json:"path"`
		Old  string `json:"old" jsonschema:"exact text that occurs once"`
		New  string `json:"new"`
	}
	return cycle.NewTool("edit_file", "Replace one passage in a file.", cycle.Writes, func(_ context.Context, s *cycle.Scope, a args) (string, error) {
		place, err := s.Gate.Open(a.Path, true)
		if err != nil {
			return "", err
		}
		defer place.Root.Close()
		file, _, err := open(place.Root, place.Name)
		if err != nil {
			return "", err
		}
		data, err := io.ReadAll(io.LimitReader(file, maxEdited+1))
		if err := errors.Join(err, file.Close()); err != nil {
			return "", err
		}
		text := string(data) // its own bytes, so that all but the passage stays as it was
		if strings.Count(text, "\r\n")*2 > strings.Count(text, "\n") {
			windows := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
			a.Old, a.New = windows.Replace(a.Old), windows.Replace(a.New)
		}
		switch count := strings.Count(text, a.Old); {
		case len(data) > maxEdited:
			return "", errors.New("the file is over 32 MiB; change it with shell")
		case strings.ContainsRune(text, 0):
			return "", errors.New("the file is not UTF-8 text; change it with shell")
		case count == 0:
			return "", errors.New("old is not in the file; read it again and copy the passage exactly")
		case count > 1:
			return "", fmt.Errorf("old occurs %d times; include more of the text around it", count)
		}
		if err := save(place, strings.Replace(text, a.Old, a.New, 1)); err != nil {
			return "", err
		}
		return "edited " + a.Path, nil
	})
}
