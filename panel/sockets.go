package panel

import (
	"cmp"
	"context"
	"html/template"
	"iter"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/panel/api"
	"eternego/panel/pages"
	"eternego/persona"
)

const (
	writePatience = 10 * time.Second // a browser slower than this is dropped, and resumes
	pingEvery     = 30 * time.Second
	redrawEvery   = 40 * time.Millisecond // between two renderings of what she is saying or doing
)

// frame is an event, or one of the chat_ frames.
type frame struct {
	cycle.Event
	ID      int64         `json:"id,omitempty"`
	Content string        `json:"content,omitempty"`
	HTML    template.HTML `json:"html,omitempty"`

	Replaces int64           `json:"replaces,omitempty"` // the voice note that this is the transcript of
	Key      string          `json:"key,omitempty"`      // the sender's id for it
	Files    []api.MediaFile `json:"files,omitempty"`
	URL      string          `json:"url,omitempty"`

	Marks map[string]template.HTML `json:"marks,omitempty"` // what stands beside each name in the roster, by id
	Whole bool                     `json:"whole,omitempty"` // a persona that Marks leaves out has none
}

// listener is one reader's place in a stream of events.
type listener interface {
	Next(context.Context) ([]cycle.Event, error)
	Close()
}

// source is a stream of events, and the frames that a socket makes of it.
type source struct {
	listener listener
	opening  iter.Seq[frame]
	frames   func([]cycle.Event) []frame
}

type sockets struct{ roster *persona.Roster }

func (s sockets) register(mux *http.ServeMux) {
	mux.HandleFunc("GET /ws/system", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("html") {
			s.stream(w, r, s.marks(nil), s.board())
			return
		}
		s.stream(w, r, source{s.roster.Listen(), slices.Values([]frame{}), func(events []cycle.Event) (frames []frame) {
			for _, event := range events {
				frames = append(frames, frame{Event: event})
			}
			return frames
		}})
	})
	mux.HandleFunc(api.DashboardSocket, s.dashboard)
	mux.HandleFunc("GET /ws/{id}", func(w http.ResponseWriter, r *http.Request) {
		p, err := s.roster.Find(r.PathValue("id"))
		if err != nil {
			api.Fail(w, err)
			return
		}
		query := r.URL.Query()
		view := &threadView{persona: p, thread: cmp.Or(query.Get("thread"), life.Main), html: query.Has("html"), chat: query.Has("chat")}
		listener, draft := p.Listen(view.thread)
		view.draft.WriteString(draft)
		sources := []source{{listener, view.opening(query.Get("after")), view.frames}}
		if view.html {
			sources = append(sources, s.marks(view), s.board())
		}
		s.stream(w, r, sources...)
	})
}

// marks keeps a page's roster up to date, and if it is a chat, its mark for her other threads.
func (s sockets) marks(view *threadView) source {
	render := func(some []*persona.Persona, whole bool) []frame {
		frames := []frame{{Event: cycle.Event{Type: "roster"}, Marks: map[string]template.HTML{}, Whole: whole}}
		for _, p := range some {
			status := p.Brief()
			if marks := pages.Marks(status); marks != "" || !whole {
				frames[0].Marks[p.ID()] = marks
			}
			if view != nil && view.chat && p == view.persona {
				frames = append(frames, view.frame("chat_elsewhere", pages.Elsewhere(status.Unread, view.thread)))
			}
		}
		return frames
	}
	listener := s.roster.Listen()
	return source{listener, slices.Values(render(s.roster.All(), true)), func(events []cycle.Event) []frame {
		var changed []*persona.Persona
		for _, event := range events {
			if p, gone := s.roster.Find(event.Persona); gone == nil && event.Type != cycle.Done && !slices.Contains(changed, p) {
				changed = append(changed, p)
			}
		}
		if len(changed) == 0 {
			return nil
		}
		return render(changed, false)
	}}
}

// stream sends the frames of sources, each in its own order, until either side or any source ends.
func (s sockets) stream(w http.ResponseWriter, r *http.Request, sources ...source) {
	for _, each := range sources {
		defer each.listener.Close()
	}
	upgrader := websocket.Upgrader{Error: func(w http.ResponseWriter, _ *http.Request, status int, _ error) {
		api.Refuse(w, status, "this route is a websocket; connect to it as one")
	}}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	var all sync.WaitGroup
	defer func() { cancel(); _ = conn.Close(); all.Wait() }()
	all.Go(func() { // nothing is expected, but pongs and the close must be read
		defer cancel()
		ignore(conn)
	})
	var writing sync.Mutex
	write := func(next frame) error {
		writing.Lock()
		defer writing.Unlock()
		return cmp.Or(conn.SetWriteDeadline(time.Now().Add(writePatience)), conn.WriteJSON(next))
	}
	for _, each := range sources {
		all.Go(func() {
			defer cancel()
			_ = cycle.Contain(s.roster.Log, func() error { return each.pour(ctx, write) }) // a page resumes, whatever ended it
		})
	}
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ping.C:
			if conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writePatience)) != nil {
				return
			}
		}
	}
}

func (s source) pour(ctx context.Context, write func(frame) error) error {
	for frames := s.opening; ; {
		var last frame
		for last = range frames {
			if err := write(last); err != nil {
				return err
			}
		}
		if last.Type == "chat_draft" || last.Type == "chat_work" {
			time.Sleep(redrawEvery)
		}
		events, err := s.listener.Next(ctx)
		if err != nil {
			return err
		}
		frames = slices.Values(s.frames(events))
	}
}
