package persona

import (
	"os"
	"path"
	"slices"
	"strings"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/recall"
)

// mostLookedAt is how many names of her workspace are searched, the shallowest first.
const mostLookedAt = 5000

// Referable is a file that an @ can name.
type Referable struct {
	Name      string `json:"name" doc:"Its path in her workspace, or its name in her media."`
	Media     bool   `json:"media,omitempty"`
	Reference string `json:"reference" doc:"What to write in a message, the @ included."`
}

// Referables returns the newest limit files of her workspace and media whose names hold each word of query.
func (p *Persona) Referables(query string, limit int) []Referable {
	words := strings.Fields(recall.Fold(query))
	named := func(name string) bool {
		return name[0] != '.' && (len(words) == 0 || holdsAll(recall.Fold(name), words))
	}
	work := shallowFiles(p.home.Workspace, named)
	media, _ := p.gallery.newestFirst(p.home.Media()) // what cannot be read offers nothing
	found := []Referable{}
	for len(found) < limit && len(work)+len(media) > 0 {
		var each Referable
		if len(media) == 0 || len(work) > 0 && newerFirst(work[0], media[0]) <= 0 {
			each, work = Referable{Name: work[0].name, Reference: reference(work[0].name)}, work[1:]
		} else if each, media = (Referable{Name: media[0].name, Media: true}), media[1:]; named(each.Name) {
			each.Reference = reference(home.MediaPath(each.Name))
		}
		if each.Reference != "" {
			found = append(found, each)
		}
	}
	return found
}

func holdsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// shallowFiles returns the wanted ones, newest first. It leaves out what is hidden or cannot be read, and follows no link.
func shallowFiles(folder disk.Folder, wanted func(name string) bool) (files []datedFile) {
	_ = folder.In(func(root *os.Root) error {
		for queue, left := []string{"."}, mostLookedAt; len(queue) > 0 && left > 0; queue = queue[1:] {
			dir, _, err := openKind(root, queue[0], IsFolder)
			if err != nil {
				continue
			}
			entries, _ := dir.ReadDir(left) // within a Root this looks at each
			_ = dir.Close()
			left -= len(entries)
			for _, entry := range entries {
				switch name := path.Join(queue[0], entry.Name()); {
				case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
				case entry.IsDir():
					queue = append(queue, name)
				case entry.Type().IsRegular() && wanted(name):
					if info, gone := entry.Info(); gone == nil {
						files = append(files, datedFile{name, info.ModTime().UnixNano()})
					}
				}
			}
		}
		return nil
	})
	slices.SortFunc(files, newerFirst)
	return files
}

// reference returns the plainest way to write target after an @, or nothing if there is none.
func reference(target string) string {
	for _, quote := range []string{"", `"`, "'"} {
		written := "@" + quote + target + quote
		if read := cycle.References(written); len(read) == 1 && slices.Equal(read[0].Targets, []string{target}) {
			return written
		}
	}
	return ""
}
