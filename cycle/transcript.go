package cycle

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/organs"
)

// transcript is the messages of one part, as her Mind reads them. No outside text is in it, so none can reach her memory.
type transcript struct {
	text         strings.Builder
	room, tokens int
	day          string
}

// transcribe adds m to t if it fits, as the first always does.
func (w *consolidation) transcribe(t *transcript, m *life.Message) (fits bool) {
	line := w.line(m, t.room)
	if on := m.Time.In(w.settings.Zone()).Format("Monday 2006-01-02"); line != "" && on != t.day {
		line, t.day = "— "+on+"\n"+line, on
	}
	tokens := t.tokens + organs.Tokens(line)
	if tokens > t.room && t.text.Len() > 0 {
		return false
	}
	t.tokens = tokens
	t.text.WriteString(line)
	return true
}

func (w *consolidation) line(m *life.Message, room int) string {
	who, text := "you", ""
	switch {
	case m.Given || m.Refused || m.Origin == life.FromOutside && m.Call == nil:
		return ""
	case m.Call != nil && m.Call.Name == "remember" && m.Outcome != life.OK: // or her night would keep what her person has not allowed
		return ""
	case m.Call != nil:
		who, text = "your work", Brief(m.Call.Name, m.Call.Args)+" → "+string(m.Outcome)
		if m.Origin != life.FromOutside && m.Role == life.Tool && m.Call.Name != "recall" {
			text += ": " + prose.Clip(m.Text, 120)
		}
	case !m.Spoken() && !m.Fed():
		return ""
	case personal(m):
		if who, text = "PERSON", m.Text; organs.Tokens(text) > room {
			text = clipped(text, room*3/4, "")
		}
	default:
		text = clipped(m.Text, min(1200, room/2), "")
	}
	if m.Fed() {
		who += fedAs(m)
	} else if m.Thread != w.focus {
		who += " (elsewhere)"
	}
	// One line each, so that no message can pass for another.
	line := fmt.Sprintf("#%d %s: %s\n", m.ID, who, prose.Line(text))
	for _, struck := range w.struck[m.ID] {
		line += "Taken out of your files since, so do not add it again: " + struck + "\n"
	}
	return line
}

// within returns as much of the start of text as fits in room tokens, to the end of a sentence if it can.
func within(text string, room int) string {
	start := prose.Head(text, room*4)
	for organs.Tokens(start) > room {
		start = prose.Head(start, utf8.RuneCountInString(start)*9/10)
	}
	if end := strings.LastIndexAny(start, ".\n"); end > len(start)/2 {
		return start[:end+1]
	}
	return start
}

// files shows her identity files, and how full each is.
func (w *consolidation) files(identity home.Identity) string {
	var out strings.Builder
	for _, file := range home.IdentityFiles() {
		if text := identity[file.Key]; !file.Written {
			fmt.Fprintf(&out, "## %s: %s", file.Key, strings.ToLower(file.Title))
			if utf8.RuneCountInString(text) > file.Size*4/5 {
				out.WriteString(" (nearly full: merge or remove lines before you add any)")
			}
			out.WriteString("\n" + strings.TrimLeft(prose.Head(text, Share(file, w.window))+"\n\n", "\n"))
		}
	}
	return out.String()
}
