package python

import (
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"eternego/home"
)

// identity carries over who she is, with her hand-over note at the head of her
// notes. Each line is searchable too, since her prompt may not have room for all.
func (c *conversion) identity() error {
	for _, file := range home.IdentityFiles() {
		text, err := c.take(file.Name())
		if err != nil {
			return err
		}
		switch {
		case file.Key == "soul" && strings.TrimSpace(text) == "":
			text = c.soul
		case file.Key == "notes" && c.memory != nil && strings.TrimSpace(c.memory.Context) != "":
			text = strings.TrimSpace(strings.TrimSpace(c.memory.Context)+"\n\n"+text) + "\n"
		case text == "":
			continue
		}
		if err := c.write(file.Name(), text); err != nil {
			return err
		}
		at := c.modified(file.Name())
		for _, line := range file.Searchable(text) {
			c.writeDown(file.Key, line, at)
		}
	}
	return nil
}

// gallery makes what she saw in her pictures searchable.
func (c *conversion) gallery() error {
	const name = "media/gallery.jsonl"
	seen, err := jsonLines[struct{ Source, Answer, Time string }](c, name)
	for _, each := range seen {
		if each.Answer != "" {
			c.writeDown("gallery", each.Answer+" "+mention(each.Source), parseTime(each.Time, c.modified(name)))
		}
	}
	return err
}

// mention names a file of her media as she can open it from her workspace, wherever her home was then.
func mention(source string) string {
	source = strings.ReplaceAll(source, `\`, "/")
	if at := strings.LastIndex(source, "/home/media/"); at >= 0 {
		source = ".." + source[at:]
	} else if strings.HasPrefix(source, "media/") {
		source = "../home/" + source
	}
	return "[file: " + source + "]"
}

// leftBehind matches what stays with the originals: it may hold keys, as a copy of
// her config and a hidden file may, or its name has a power here that it had not there.
var leftBehind = regexp.MustCompile(`(?i)(^|/)\.|^(config|memory|health|grants)[^/]*\.json|^` + regexp.QuoteMeta(home.LifeFile))

// copyRest copies every file that no other step has taken: media, lessons, history, and whatever else she kept.
func (c *conversion) copyRest() error {
	return fs.WalkDir(c.from, ".", func(name string, entry fs.DirEntry, err error) error {
		switch left := name != "." && leftBehind.MatchString(name); {
		case c.ctx.Err() != nil:
			return c.ctx.Err()
		case err != nil:
			return c.flawed(name, unreadable(err))
		case left && entry.IsDir():
			return fs.SkipDir
		case left || entry.IsDir() || c.taken[name]:
			return nil
		}
		return c.copyFile(name)
	})
}

func (c *conversion) copyFile(name string) error {
	info, err := fs.Stat(c.from, name)
	switch {
	case err != nil:
		return c.flawed(name, unreadable(err))
	case !info.Mode().IsRegular():
		return c.flawed(name, "is no plain file")
	case info.Size() <= maxText && slices.Contains([]string{".md", ".txt", ".json", ".jsonl"}, strings.ToLower(path.Ext(name))):
		data, err := fs.ReadFile(c.from, name) // not decoded: a document that she was sent keeps its bytes
		if err != nil {
			return c.flawed(name, unreadable(err))
		}
		return c.write(name, string(data))
	}
	source, err := c.from.Open(name)
	if err != nil {
		return c.flawed(name, unreadable(err))
	}
	defer source.Close() //nolint:errcheck // it was only read
	return c.to.Files.Fill(name, func(file *os.File) error {
		_, err := io.Copy(file, source)
		return err
	})
}
