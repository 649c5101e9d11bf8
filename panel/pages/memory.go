package pages

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/persona"
)

// How many of each are on a page.
const (
	versionsOfAFile = 10
	changesAtOnce   = 40
	daysAtOnce      = 14
)

const longestDigest = 2000 // bytes of a day that are shown among others

func memoryScreen() screen {
	return screen{
		Name: "memory", Label: "Memory",
		Tabs: []tab{{"files", "Her files"}, {"nights", "Nights"}, {"history", "History"}, {"workspace", "Workspace"}, {"media", "Media"}, {"feed", "Feed"}, {"forget", "Forget"}},
		view: func(p *persona.Persona, data *page, r *http.Request) (any, error) {
			switch query := r.URL.Query(); data.Tab {
			case "nights":
				return viewNights(p, query)
			case "history":
				return viewHistory(p, query)
			case "workspace":
				return viewWorkspace(p, query)
			case "media":
				return viewGallery(p, query)
			case "feed":
				return cycle.Standing(&data.Her.Config, home.Night).Price, nil
			case "forget":
				return forgetLabels(), nil
			default:
				return viewHerFiles(p, query)
			}
		},
	}
}

// fileWords is how the panel speaks of an identity file; her prompt has titles of its own.
type fileWords struct{ Title, Empty string }

func wordsForFile(name string) fileWords {
	file, _ := home.FindIdentityFile(name)
	return cmp.Or(map[string]fileWords{
		"soul":          {"Her soul", "Who she is, in your words. She never changes this herself."},
		"person":        {"What she knows about you", "The people, places and facts of your life will gather here as you talk."},
		"traits":        {"How you like things", "Your habits and tastes, once she has noticed them."},
		"wishes":        {"What you wish for", "What you hope for and work towards, once you have told her."},
		"struggles":     {"What you struggle with", "What weighs on you, if you choose to tell her."},
		"persona-trait": {"How she is with you", "The manner that she grows into with you."},
		"permissions":   {"What you allow and forbid", "The standing rules that you give her, in your own words."},
		"notes":         {"Her note to herself", "What she means to pick up next time."},
	}[file.Key], fileWords{Title: name})
}

type herFile struct {
	persona.IdentityFile
	Words fileWords
}

// Full is how much of its size the file takes, in percent.
func (f herFile) Full() int { return (100*utf8.RuneCountInString(f.Text) + f.Size - 1) / f.Size }

type herFilesView struct {
	Files    []herFile
	One      *herFile // whose Versions are shown in their place
	Versions []persona.Earlier
	Older    int64
}

func viewHerFiles(p *persona.Persona, query url.Values) (view herFilesView, err error) {
	name := query.Get("earlier")
	if name == "" {
		files, err := p.IdentityFiles()
		for _, file := range files {
			view.Files = append(view.Files, herFile{file, wordsForFile(file.Key)})
		}
		return view, err
	}
	file, err := p.IdentityFile(name)
	if err != nil {
		return view, err
	}
	view.One = &herFile{file, wordsForFile(file.Key)}
	if view.Versions, err = p.Earlier(name, number(query, "before"), versionsOfAFile+1); len(view.Versions) > versionsOfAFile {
		view.Versions = view.Versions[:versionsOfAFile]
		view.Older = view.Versions[versionsOfAFile-1].ID
	}
	return view, err
}

type nightsView struct {
	Changes []learned // newest first
	Older   int64
	Past    bool
}

type learned struct {
	api.Change
	Day      string // if it is the first of that day on the page
	Title    string // of its file
	Undoable bool
}

// Why says what made the change.
func (l learned) Why() string {
	return map[string]string{
		life.Consolidated: "she thought it over", life.Remembered: "she noted it at once",
		life.Squeezed: "it left to make room, and she can still recall it", life.Undo: "you took a change back",
	}[l.Cause]
}

const longDate = "Monday, 2 January 2006"

func viewNights(p *persona.Persona, query url.Values) (view nightsView, err error) {
	before := number(query, "before")
	changes, err := p.Changes(before, changesAtOnce+1)
	if view.Past = before > 0; len(changes) > changesAtOnce {
		changes = changes[1:]
		view.Older = changes[0].ID
	}
	files, _ := p.IdentityFiles() // her banner tells of one that cannot be read
	lines := map[string][]string{}
	for _, file := range files {
		lines[file.Key] = strings.Split(file.Text, "\n")
	}
	var day string
	for _, c := range slices.Backward(changes) {
		each := learned{Change: api.DescribeChange(c), Title: wordsForFile(c.File).Title}
		if on := c.Time.In(p.Zone()).Format(longDate); on != day {
			each.Day, day = on, on
		}
		each.Undoable = !each.Undone && (home.FindLine(lines[c.File], c.New) >= 0 || c.New == "" && home.FindLine(lines[c.File], c.Old) < 0)
		view.Changes = append(view.Changes, each)
	}
	return view, err
}

type historyView struct {
	Days  []digestOfDay
	Older string
	Past  bool
}

type digestOfDay struct {
	persona.Day
	Cut bool
}

// Title is the day in words.
func (d digestOfDay) Title() string { return d.Date.Format(longDate) }

func viewHistory(p *persona.Persona, query url.Values) (view historyView, err error) {
	before, limit := query.Get("before"), daysAtOnce
	if day, none := time.Parse(time.DateOnly, query.Get("day")); none == nil {
		before, limit = day.AddDate(0, 0, 1).Format(time.DateOnly), 1
	}
	days, err := p.History(before, limit+1)
	if view.Past = before != ""; len(days) > limit {
		days = days[:limit]
		view.Older = days[limit-1].Date.Format(time.DateOnly)
	}
	for _, day := range days {
		cut := limit > 1 && len(day.Digest) > longestDigest
		if cut {
			day.Digest = prose.ClipBytes(day.Digest, longestDigest)
		}
		view.Days = append(view.Days, digestOfDay{day, cut})
	}
	return view, err
}

// forgetLabels gives plain words to the places that forget names.
func forgetLabels() map[string]string {
	labels := map[string]string{life.Main: "Your conversation", life.Notes: "What she wrote down", "meanings": "Her instructions", "proposals": "A proposal for her instructions"}
	for _, file := range home.IdentityFiles() {
		title := wordsForFile(file.Key).Title
		labels[file.Key], labels[file.Name()], labels[home.SharedPlace+file.Name()] = title, title, title+" (shared)"
	}
	return labels
}
