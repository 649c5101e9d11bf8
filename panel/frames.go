package panel

import (
	"html/template"
	"iter"
	"path/filepath"
	"strconv"
	"strings"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/organs/media"
	"eternego/panel/api"
	"eternego/panel/pages"
	"eternego/persona"
)

// replayed is how many missed messages are read at a time. A chat that has missed more is told so, and pages through them.
const replayed = 100

// threadView turns her events into frames for one thread.
type threadView struct {
	persona *persona.Persona
	thread  string
	html    bool // it is for a page, which shows her banner and the roster
	chat    bool // and the conversation
	draft   strings.Builder
}

func (v *threadView) frame(kind string, html template.HTML) frame {
	return frame{Event: cycle.Event{Type: kind, Persona: v.persona.ID(), Thread: v.thread}, HTML: html}
}

// opening brings a client up to date from the message with the id after.
func (v *threadView) opening(after string) iter.Seq[frame] {
	return func(yield func(frame) bool) {
		seen, err := strconv.ParseInt(after, 10, 64)
		for more := true; more; {
			var frames []frame
			if more = err == nil; more {
				frames, seen, more = v.missed(seen)
			}
			if !more {
				frames = append(frames, v.present()...)
			}
			for _, each := range frames {
				if !yield(each) {
					return
				}
			}
		}
	}
}

// missed returns the frames of the next messages after that id, and where to go on if there may be more.
func (v *threadView) missed(after int64) (frames []frame, last int64, more bool) {
	missed, _ := v.persona.Since(v.thread, after, replayed) // her status tells of a record that cannot be read
	if more = len(missed) == replayed; more && v.chat {
		return []frame{v.frame("chat_gap", "")}, 0, false
	}
	for _, m := range missed {
		frames, last = append(frames, v.message(&m)), m.ID
		for _, file := range m.Files {
			if m.Role == life.Assistant && !v.chat {
				frames = append(frames, v.file(cycle.SentFile{Name: file.Name, Type: file.Type, Path: filepath.Join(v.persona.Brief().Home, "media", file.Name), Message: m.ID, Words: m.Text}))
			}
		}
	}
	return frames, last, more
}

// present returns how things stand, for a page.
func (v *threadView) present() (frames []frame) {
	if v.chat {
		frames = append(frames, v.words(), v.work())
	}
	if v.html {
		stage := v.frame(cycle.Stage, "")
		stage.Stage = v.persona.Brief().Stage
		frames = append(frames, stage, v.questions(), v.status())
	}
	return frames
}

func (v *threadView) message(m *life.Message) frame {
	next := v.frame("chat_message", "")
	if next.ID, next.Content = m.ID, m.Text; m.Role == life.Person {
		next.Type = "chat_heard"
	}
	if next.Replaces, next.Files = m.Replaces, api.FilesOf(v.persona, m); v.chat {
		next.HTML, next.Key, next.Content = pages.Message(v.persona, m), m.Key, ""
	}
	return next
}

// file follows the frame of the message that it goes with, and has its id.
func (v *threadView) file(sent cycle.SentFile) frame {
	next := v.frame("chat_file", "")
	if media.IsPicture(sent.Type) {
		next.Type = "chat_image"
	} else if strings.HasPrefix(sent.Type, "audio/") {
		next.Type = "chat_audio"
	}
	next.File = &sent
	next.ID, next.Content, next.URL = sent.Message, sent.Words, api.MediaURL(v.persona.ID(), sent.Name)
	if v.chat { // her voice joins a message that is there already
		if m, err := v.persona.MessageByID(sent.Message); err == nil {
			next.HTML = pages.Message(v.persona, m)
		}
	}
	return next
}

func (v *threadView) status() frame {
	status := v.persona.Status()
	next := v.frame(cycle.Status, pages.Banner(status))
	next.Status, next.Cause = status.Status, status.Cause
	return next
}

func (v *threadView) questions() frame { return v.frame("chat_questions", pages.Questions(v.persona)) }

func (v *threadView) words() frame { return v.frame("chat_draft", pages.Markdown(v.draft.String())) }

func (v *threadView) work() frame { return v.frame("chat_work", pages.Working(v.persona, v.thread)) }

func (v *threadView) frames(events []cycle.Event) (frames []frame) {
	saying, working := false, false
	for _, event := range events {
		ours := event.Thread == v.thread
		if v.chat && ours && event.EndsDraft() {
			saying = true
			v.draft.Reset()
		}
		switch {
		case v.html && event.Type == cycle.Status:
			frames = append(frames, v.status())
		case v.html && event.Type == cycle.Approval:
			frames, working = append(frames, v.questions()), true
		case !ours && event.Thread != "" && event.Type != cycle.Approval:
		case event.Type == cycle.Stored:
			frames, working = append(frames, v.message(event.Said)), true
		case event.Type == cycle.Sent:
			frames = append(frames, v.file(*event.File))
		case v.html && (event.Type == cycle.TextDelta || event.Type == cycle.ThinkingDelta):
			if v.chat && event.Text != "" {
				saying = true
				v.draft.WriteString(event.Text)
			}
		default:
			frames, working = append(frames, frame{Event: event}), true
		}
	}
	if v.chat && saying {
		frames = append(frames, v.words())
	}
	if v.chat && working {
		frames = append(frames, v.work())
	}
	return frames
}
