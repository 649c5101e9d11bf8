package pages

import (
	"html/template"
	"path"
	"slices"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/persona"
)

// longestShown is the size past which the rest of a message is fetched when it is asked for.
const longestShown = 30_000

// said is a message as the chat shows it.
type said struct {
	*life.Message
	Zone   *time.Location
	Words  string // none if its text only stands for its files
	Partly bool
	Label  string // of what is not her own reply
	Plain  bool   // eternego said it for her
	Shown  []shownFile
	Cures  []cure
	Work   string // what the turn that it ends came to
}

type shownFile struct {
	URL, Label string
	Kind       string // picture, sound or file
	Voice      bool
}

// Message renders one message of the chat, whole.
func Message(p *persona.Persona, m *life.Message) template.HTML {
	return render("chat-message", say(p, m, true))
}

func say(p *persona.Persona, m *life.Message, whole bool) said {
	s := said{Message: m, Zone: p.Zone(), Words: m.Text, Plain: m.Report && m.Shape != life.ToldNews}
	for _, file := range m.Files {
		if m.Text == cycle.Wordless(m.Files) || strings.HasPrefix(m.Text, "(a ") && strings.HasSuffix(m.Text, ": "+file.Name+")") {
			s.Words = ""
		}
		s.Shown = append(s.Shown, shownFile{api.MediaURL(p.ID(), file.Name), givenName(file.Name), shownAs(file.Type), file.Voice})
	}
	if s.Partly = !whole && len(s.Words) > longestShown; s.Partly {
		s.Words = prose.ClipBytes(s.Words, longestShown)
	}
	switch {
	case m.Shape == life.ToldReminder:
		s.Label, s.Words = "Reminder", strings.TrimPrefix(s.Words, "Reminder: ")
	case m.Shape == life.ToldNews:
		s.Label = "From her scheduled work"
	case m.Shape == life.ToldBoard:
		s.Label = "From the board"
	case m.Report && m.Claimed != "":
		s.Label = "From the plugin " + m.Claimed
	case m.Report:
		s.Label, s.Cures = "Notice", cures(p.ID(), m.Text)
		if at := strings.LastIndex(s.Words, ": `eternego instructions proposals "); at > 0 { // its link says the rest
			s.Words = s.Words[:at] + "."
		}
	case life.Scheduled(m.Thread) && m.Role == life.Person:
		s.Label = "From her calendar"
	case m.Opening():
		s.Label = "From " + m.Name
	case m.Fed():
		s.Label = m.Name
	}
	if e := m.Effort; e != nil && e.Steps+e.Calls > 0 {
		s.Work = summary(e)
	}
	return s
}

// shownAs takes for a picture only what browsers draw.
func shownAs(kind string) string {
	switch {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/bmp"}, kind):
		return "picture"
	case strings.HasPrefix(kind, "audio/"):
		return "sound"
	}
	return "file"
}

// givenName takes the digest out of the name of a file of her media.
func givenName(name string) string {
	const digest = 10
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	if at := strings.LastIndexByte(stem, '-'); at > 0 && len(stem) == at+1+digest && strings.Trim(stem[at+1:], "0123456789abcdef") == "" {
		return stem[:at] + extension
	}
	return name
}
