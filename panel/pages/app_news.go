package pages

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"time"

	"eternego/home/life"
	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/persona"
)

const (
	mostNews  = 5 // at one look; the badge counts the rest
	newsBytes = 240
)

// news is one notification.
type news struct {
	Tag   string `json:"tag"` // the same in every window
	Title string `json:"title"`
	Body  string `json:"body"`
	Link  string `json:"link"`
	Time  int64  `json:"time"` // Unix milliseconds
	Asks  bool   `json:"asks"`
}

// Now is the daemon's clock in Unix milliseconds. What is older than a page is no news to it.
func (page) Now() int64 { return time.Now().UnixMilli() }

// news sends her open questions and newest unread messages from ?since on, oldest first.
func (s site) news(w http.ResponseWriter, r *http.Request) {
	p, err := s.roster.Find(r.PathValue("id"))
	var all []news
	if err == nil {
		all, err = gatherNews(p, number(r.URL.Query(), "since"))
	}
	if err != nil {
		api.Fail(w, err)
		return
	}
	api.WriteJSON(w, http.StatusOK, all)
}

func gatherNews(p *persona.Persona, since int64) ([]news, error) {
	all := []news{}
	add := func(id int64, at time.Time, thread string, each news) {
		if each.Time = at.UnixMilli(); each.Time < since {
			return
		}
		if thread != life.Main {
			each.Title += " · " + prose.ClipBytes(threadTitle(thread), 60)
		}
		each.Tag, each.Link = fmt.Sprint(p.ID(), " ", each.Asks, id, each.Time), "/persona/"+p.ID()+"/"+threadLink(thread, 0)
		all = append(all, each)
	}
	for thread, count := range p.Unread().Threads {
		messages, err := p.Conversation(thread, 0, 4*mostNews)
		if err != nil {
			return nil, err
		}
		messages = slices.DeleteFunc(messages, func(m life.Message) bool { return m.Role != life.Assistant })
		for _, m := range messages[max(0, len(messages)-min(count, mostNews)):] {
			add(m.ID, m.Time, thread, news{Title: p.Name(), Body: cmp.Or(gist(m.Text), "She sent you a file.")})
		}
	}
	slices.SortStableFunc(all, func(a, b news) int { return cmp.Compare(a.Time, b.Time) })
	all = all[max(0, len(all)-mostNews):]
	questions, err := p.Questions()
	for _, question := range questions {
		add(question.ID, question.Time, question.Thread, news{Title: p.Name() + " asks if she may", Body: prose.ClipBytes(question.Question, newsBytes), Asks: true})
	}
	return all, err
}

// gist returns how her words begin, as they read without Markdown's signs.
func gist(words string) string {
	bare := regexp.MustCompile(`<[^>]*>`).ReplaceAllString(string(Markdown(prose.ClipBytes(words, 8*newsBytes))), "")
	return prose.ClipBytes(prose.Line(html.UnescapeString(bare)), newsBytes)
}
