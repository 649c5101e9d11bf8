// Package python brings a persona over from the Python Eternego, once: from its
// diary, or from the home that it left in the root. It only reads what that wrote.
package python

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
)

const (
	maxText = 256 << 20 // of a file that is read whole
	// shortestKey keeps the words that stand in for a key on a local server, such as "not-needed", in her talk.
	shortestKey = 12
)

// conversion makes an empty home of this eternego's from the files of a Python one.
type conversion struct {
	ctx  context.Context
	from fs.FS
	to   *home.Home
	soul string
	// where is the folder of from. It is empty for a diary, in which the person can mend nothing.
	where disk.Folder

	status  home.Status
	keys    []string
	taken   map[string]bool // files that are dealt with, and so are not copied
	memory  *memory
	written []life.Message // what she wrote down
	notes   []string       // for the person
}

// Unpack fills an empty home from the files of an opened diary. The caller
// discards the home if it fails. The notes say what was left out.
func Unpack(ctx context.Context, files fs.FS, into *home.Home, soul string) (notes []string, err error) {
	return (&conversion{ctx: ctx, from: files, to: into, soul: soul}).run()
}

func (c *conversion) run() (notes []string, err error) {
	c.taken = map[string]bool{}
	// Her keys are known before any text is written, and the slow copy comes after all that is likely to fail.
	for _, step := range []func() error{
		c.config, c.readMemory, c.to.Life.Create, c.instructions, c.identity, c.calendar, c.gallery, c.talk, c.copyRest, c.state,
	} {
		if err := c.ctx.Err(); err != nil {
			return nil, err
		}
		if err := step(); err != nil {
			return nil, explained(err)
		}
	}
	return c.notes, nil
}

// flaw is a file of hers that cannot be used.
type flaw struct{ file, cause, cure string }

func (f *flaw) Error() string { return f.file + " " + f.cause + "; " + f.cure }

// explained gives a cure to an error that is not about one of her files.
func explained(err error) error {
	if _, known := errors.AsType[*flaw](err); known || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("her new home could not be written (%w); free some disk space or mend the cause", err)
}

// fatal is the error of a file that she cannot do without.
func (c *conversion) fatal(name, cause string) error {
	if c.where == "" {
		return &flaw{name + " in her diary", cause, "use another copy of the diary"}
	}
	return &flaw{c.where.Path(name), cause, "correct it"}
}

// flawed is for any other file that cannot be used. Where the person can mend
// it the conversion stops, so that nothing is lost; a diary is taken without it.
func (c *conversion) flawed(name, cause string) error {
	if c.taken[name] = true; c.where != "" {
		return &flaw{c.where.Path(name), cause, "correct it or move it out of her home"}
	}
	c.notes = append(c.notes, name+" in her diary "+cause+", and was left out")
	return nil
}

func unreadable(err error) string {
	if onDisk, ok := errors.AsType[*fs.PathError](err); ok {
		err = onDisk.Err
	}
	return fmt.Sprintf("cannot be read (%v)", err)
}

func readText(from fs.FS, name string) (string, error) {
	info, err := fs.Stat(from, name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is no plain file")
	case info.Size() > maxText:
		return "", fmt.Errorf("it is larger than %d MiB", maxText>>20)
	}
	data, err := fs.ReadFile(from, name)
	return disk.Text(data), err
}

// text returns a file of hers. A missing one is empty.
func (c *conversion) text(name string) (string, error) {
	text, err := readText(c.from, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", c.flawed(name, unreadable(err))
	}
	return text, nil
}

// take is text for a file that is not to be copied as it is.
func (c *conversion) take(name string) (string, error) {
	c.taken[name] = true
	return c.text(name)
}

// takeJSON returns the value in a file, or a zero one if the file is missing, empty or left out.
func takeJSON[T any](c *conversion, name string) (none T, err error) {
	text, err := c.take(name)
	if err != nil || strings.TrimSpace(text) == "" {
		return none, err
	}
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return none, c.flawed(name, mistake(text, err))
	}
	return value, nil
}

// mistake says where text fails to parse, without quoting it: it may hold keys.
func mistake(text string, err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Sprintf("has the wrong kind of value for %q", wrong.Field)
	}
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("is broken at line %d", 1+strings.Count(text[:min(int(broken.Offset), len(text))], "\n"))
	}
	return "is not the JSON that the Python Eternego writes"
}

// jsonLines returns the values in a file that has one to a line. A line that a crash tore is passed over.
func jsonLines[T any](c *conversion, name string) (values []T, err error) {
	text, err := c.text(name)
	torn := 0
	for line := range strings.Lines(text) {
		var value T
		if json.Unmarshal([]byte(line), &value) == nil {
			values = append(values, value)
		} else if strings.TrimSpace(line) != "" {
			torn++
		}
	}
	if torn > 0 {
		c.notes = append(c.notes, fmt.Sprintf("%d of the lines of %s could not be read", torn, name))
	}
	return values, err
}

// markdown returns the names of the Markdown files in a folder of hers.
func (c *conversion) markdown(folder string) []string {
	names, _ := fs.Glob(c.from, folder+"/[^.]*.md") // copyRest meets a folder that cannot be read
	return names
}

// scrub hides her keys in text: she could read her config, and may have quoted it.
func (c *conversion) scrub(text string) string {
	for _, key := range c.keys {
		text = strings.ReplaceAll(text, key, "[secret]")
	}
	return text
}

func (c *conversion) learnKey(key string) {
	if len(key) >= shortestKey && !slices.Contains(c.keys, key) {
		c.keys = append(c.keys, key)
		slices.SortFunc(c.keys, func(a, b string) int { return len(b) - len(a) }) // one may begin with another
	}
}

func (c *conversion) write(name, text string) error {
	return c.to.Files.Write(name, []byte(c.scrub(text)))
}

// writeDown keeps text from the named place where recall finds it.
func (c *conversion) writeDown(place, text string, at time.Time) {
	if text = strings.TrimSpace(text); text != "" {
		c.written = append(c.written, life.Message{
			Thread: life.Notes, Seq: life.Aside, Time: at, Role: life.Note, Origin: life.FromPersona, Text: text, Detail: life.Detail{Name: place},
		})
	}
}

// modified returns when a file was last written, or else now.
func (c *conversion) modified(name string) time.Time {
	if info, err := fs.Stat(c.from, name); err == nil && info.ModTime().Year() > 2000 {
		return info.ModTime()
	}
	return time.Now()
}

// parseTime reads one of Python's timestamps, or returns otherwise. One without an offset is local.
func parseTime(text string, otherwise time.Time) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
			return at
		}
	}
	return otherwise
}

// state owes her no night, so that arriving costs no call but for talk that she has not consolidated.
func (c *conversion) state() error {
	state := home.State{Status: home.Active, LastNight: time.Now()}
	switch c.status {
	case home.Hibernate:
		state.Status = home.Hibernate
	case home.Sick:
		state.Status, state.Cause = home.Sick, "she was sick when the Python Eternego last ran her; see that her Mind can be reached, and wake her"
	}
	return c.to.SaveState(state)
}
