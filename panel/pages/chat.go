package pages

import (
	"cmp"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
	"eternego/panel/api"
	"eternego/persona"
)

const shown = 60 // messages on a page

type chatView struct {
	Thread, Title string
	Closed        bool // it is a record, and nothing can be said in it
	Ear, Mouth    bool
	At            int64 // the message that was asked for
	Stretch       chatStretch
	Questions     template.HTML
	Elsewhere     template.HTML
}

// chatStretch is a run of messages, and whether there are more on either side.
type chatStretch struct {
	Messages       []said
	Earlier, Later bool
}

// number reads a number of the query. What is none, or is below 0, is 0.
func number(query url.Values, key string) int64 {
	n, _ := strconv.ParseInt(query.Get(key), 10, 64)
	return max(0, min(n, 1<<53))
}

// readStretch returns the messages around ?at, before ?before, after ?after, or else the newest.
func readStretch(p *persona.Persona, thread string, query url.Values) (s chatStretch, err error) {
	before, after, size := number(query, "before"), number(query, "after"), shown
	if at := number(query, "at"); at > 0 {
		before, after, size = at+1, at, shown/2
	}
	var older, newer []life.Message
	if before > 0 || after == 0 {
		older, err = p.Conversation(thread, before, size+1)
		if s.Earlier = len(older) > size; s.Earlier {
			older = older[1:]
		}
	}
	if after > 0 && err == nil {
		newer, err = p.Since(thread, after, size+1)
		if s.Later = len(newer) > size; s.Later {
			newer = newer[:size]
		}
	}
	for _, m := range slices.Concat(older, newer) {
		s.Messages = append(s.Messages, say(p, &m, false))
	}
	return s, err
}

func threadTitle(name string) string {
	switch {
	case name == life.Main:
		return "Main conversation"
	case life.Scheduled(name):
		return "Scheduled work"
	case life.Errand(name):
		return cmp.Or(map[string]string{
			life.ForBoard: "Board work", life.ForPersona: "Delegated task", life.ForDashboard: "Dashboard work",
		}[life.ErrandKind(name)], "For an assistant")
	case strings.HasPrefix(name, life.FedPrefix):
		return "A conversation that she was fed"
	case strings.HasPrefix(name, "api:"):
		return "A call by another program"
	}
	return name
}

// chatScreen leaves out what it cannot read; her banner tells why.
func chatScreen() screen {
	return screen{Name: "chat", Label: "Chat", view: func(p *persona.Persona, data *page, r *http.Request) (any, error) {
		query := r.URL.Query()
		thread := cmp.Or(query.Get("thread"), life.Main)
		view := chatView{
			Thread: thread, Title: threadTitle(thread), At: number(query, "at"), Questions: Questions(p), Elsewhere: Elsewhere(data.Her.Unread, thread),
			Closed: life.Work(thread) || strings.HasPrefix(thread, life.FedPrefix) || thread == life.Notes,
			Ear:    cycle.Has(&data.Her.Config, home.Ear), Mouth: cycle.Has(&data.Her.Config, home.Mouth),
		}
		view.Stretch, _ = readStretch(p, thread, url.Values{"at": query["at"]})
		return view, nil
	}}
}

// chatPart sends a piece of the chat that its scripts fetch when it is needed.
func (s site) chatPart(w http.ResponseWriter, r *http.Request) {
	p, err := s.roster.Find(r.PathValue("id"))
	if err != nil {
		api.Fail(w, err)
		return
	}
	var view any
	part, query := r.PathValue("part"), r.URL.Query()
	switch thread := cmp.Or(query.Get("thread"), life.Main); part {
	case "stretch":
		view, err = readStretch(p, thread, query)
	case "threads":
		view, err = listThreads(p, thread)
	case "hits":
		view, err = searchTalk(r.Context(), p, query.Get("q"))
	case "message", "work", "step":
		var m *life.Message
		if m, err = p.MessageByID(number(query, "id")); err != nil {
			break
		}
		switch part {
		case "message":
			view = say(p, m, true)
		case "work":
			view, err = endedWork(p, m)
		default:
			view = storedDetail(m)
		}
	default:
		s.missing()(w, r)
		return
	}
	if err != nil {
		api.Fail(w, err)
		return
	}
	send(w, http.StatusOK, "chat-"+part, view)
}

// Marks renders what stands beside her name in the roster.
func Marks(status persona.Status) template.HTML { return render("marks", status) }

// Elsewhere renders the mark for what is unread in her other threads.
func Elsewhere(unread persona.Unread, thread string) template.HTML {
	return render("unread", unread.Messages-unread.Threads[thread])
}
