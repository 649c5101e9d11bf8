package documents

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/home/prose"
	"eternego/home/recall"
	"eternego/organs"
	"eternego/organs/documents/extract"
)

// Sizes in tokens.
const (
	glanceSize = 2000
	firstSize  = 6000 // of a search's first call; each later one may be twice the one before
	callSize   = 24_000
	leastRoom  = 300
)

const (
	searchCalls = 4
	maxQuestion = 2000 // bytes

	notHere = "NOT HERE"
	readAll = "READ ALL"
)

//go:embed prompts
var prompts embed.FS

func prompt(name string) string {
	text, _ := prompts.ReadFile("prompts/" + name + ".md") // they are built in
	return strings.TrimSpace(string(text))
}

// Researcher is the organs that read for her.
type Researcher struct {
	Organ    organs.Organ
	Eye      func() (organs.Organ, error) // called only for a scanned page
	Scrub    func(string) string          // hides secrets
	Progress func(string)
}

// study is the work on one question.
type study struct {
	Researcher
	*Document
	question string
	chosen   chosen
	passages []*passage
	read     map[[2]int]bool // by part and offset
	window   int
	looked   bool
	blind    error // why the Eye read no more
}

// Answer answers a question about the given pages of a document, or all of it, and says
// what was read for that. With no question it says what the document is. Beside an error may come what was found until then.
func (r Researcher) Answer(ctx context.Context, d *Document, question, pages string) (answer string, err error) {
	s := &study{Researcher: r, Document: d, question: prose.ClipBytes(strings.TrimSpace(question), maxQuestion)}
	if s.chosen, err = d.choose(pages); err != nil {
		return "", err
	}
	if pages == "" {
		s.chosen = d.mentioned(s.question)
	}
	if s.window, err = r.Organ.Window(ctx); err != nil {
		return "", err
	}
	s.gather()
	for range 3 { // a model's context may be smaller than it is said to be
		s.read = map[[2]int]bool{}
		if answer, err = s.answer(ctx); !errors.Is(err, organs.ErrContextFull) {
			break
		}
		s.window = min(s.window, callSize) / 2
	}
	if err != nil && answer == "" {
		return "", err
	}
	return strings.TrimSpace(answer + "\n\n(" + d.outline() + " " + s.account() + s.unseen() + ")"), err
}

func (s *study) gather() {
	s.passages = nil
	for index := range s.Parts {
		if s.chosen.has(index) {
			s.passages = append(s.passages, s.split(index, s.chosen.lines(index))...)
		}
	}
}

// aboutAll reports whether no search can answer a question. In other words and languages, the model says so itself.
func aboutAll(question string) bool {
	const summing = "summarize summarise summary overview tl dr tldr give write short brief main points whole entire text report paper"
	onlySums := len(recall.NewTopic(question, filler+" "+summing).Words) == 0
	return onlySums && hasAny(question, "summar", "overview", "tl;dr", "tldr", "main points") ||
		hasAny(question, "how many", "how often") && hasAny(question, "mention", "occur", "appear")
}

func hasAny(question string, cues ...string) bool {
	return slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(strings.ToLower(question), cue) })
}

func (s *study) answer(ctx context.Context) (string, error) {
	topic := recall.NewTopic(s.question, filler)
	whole, glance := aboutAll(s.question), len(topic.Words) == 0 && s.chosen == nil
	if err := s.look(ctx, s.scansFirst(glance && !whole)); err != nil {
		return "", err
	}
	switch {
	case len(s.passages) == 0:
		return "No text was found.", nil
	case whole:
		return s.survey(ctx)
	case glance || s.question == "":
		if !strings.Contains(s.question, "?") { // such as "here"
			s.question = ""
		}
		room := s.room(glanceSize)
		return s.ask(ctx, "glance", s.take(slices.Concat(s.take(s.passages, room/2), spread(s.passages, room/2), s.passages), room))
	}
	return s.search(ctx, topic)
}

func (s *study) replySize() int { return min(s.window/5, 8000) }

// room is how many tokens of the document one call may hold, if no more than most are wanted.
func (s *study) room(most int) int {
	const instructions = 250
	return max(leastRoom, min(most, s.window-s.replySize()-instructions-organs.Tokens(s.outline()+s.question)))
}

func (p *passage) key() [2]int { return [2]int{p.part, p.offset} }

// take returns the first of some passages that have not been read, as many as there is room for and at least one.
func (s *study) take(passages []*passage, room int) (taken []*passage) {
	var before *passage
	for _, p := range passages {
		if s.read[p.key()] || slices.Contains(taken, p) {
			continue
		}
		if room -= p.tokens; !p.follows(before) {
			room -= organs.Tokens(p.head + s.Parts[p.part].Name)
		}
		if room < 0 && before != nil {
			break
		}
		taken, before = append(taken, p), p
	}
	return taken
}

func (s *study) ask(ctx context.Context, task string, passages []*passage) (string, error) {
	answer, err := s.call(ctx, task, s.shown(passages))
	for _, p := range passages {
		s.read[p.key()] = err == nil
	}
	return answer, err
}

func (s *study) call(ctx context.Context, task, text string) (string, error) {
	asked := cmp.Or(s.question, "What is this document?")
	task = strings.ReplaceAll(prompt(task), "PLACE", strings.Replace(s.Unit, extract.Sheet, "sheet and row", 1))
	request := organs.Say(prompt("researcher"), s.Scrub(s.outline()+"\n\n"+text+task+"\n\nQuestion: "+asked))
	request.MaxTokens = s.replySize()
	reply, err := s.Organ.Ask(ctx, request, organs.Unheard)
	switch text = strings.TrimSpace(reply.Text); {
	case err != nil:
		return "", err
	case text == "":
		return "", errors.New("the Researcher gave no answer; ask again, or give her another with `eternego config set researcher.name MODEL`")
	case reply.Cut:
		text += " [cut off]"
	}
	return text, nil
}

// says reports whether a reply is that signal, and returns what follows it.
func says(reply, signal string) (rest string, ok bool) {
	reply = strings.Trim(reply, "*_`\"'[]#>. ")
	if rest, ok = strings.CutPrefix(reply, signal); ok {
		return rest, true
	}
	return "", strings.HasSuffix(reply, signal) || strings.EqualFold(reply, signal)
}

// search reads the passages that are likeliest to hold the answer, and more of them until one does.
func (s *study) search(ctx context.Context, topic *recall.Topic) (string, error) {
	for call := range searchCalls {
		room := s.room(min(firstSize<<call, callSize))
		if all := s.take(s.passages, room); call == 0 && len(all) == len(s.passages) {
			return s.ask(ctx, "answer", all)
		}
		best, _ := s.rank(s.passages, topic)
		rest := s.passages
		if call == 0 && len(best) > 0 { // more would cost, and distract a small model
			rest = rest[:1]
		}
		batch := s.take(slices.Concat(withNeighbours(best, s.passages), rest), room)
		if len(batch) == 0 {
			break
		}
		s.Progress("reading " + s.places(batch))
		reply, err := s.ask(ctx, "search", batch)
		if _, all := says(reply, readAll); all {
			return s.survey(ctx)
		}
		others, missing := says(reply, notHere)
		if err != nil || !missing {
			return s.pointed(reply, best, batch), err
		}
		if err := s.look(ctx, maxScans); err != nil {
			return "", err
		}
		topic = recall.NewTopic(prose.ClipBytes(others, 200)+" "+s.question, filler)
	}
	return "The answer was not found in what was read.", nil
}

// pointed adds where the question's words matched best, since a small model may name no page.
func (s *study) pointed(reply string, best, batch []*passage) string {
	if at := slices.IndexFunc(best, func(p *passage) bool { return slices.Contains(batch, p) }); at >= 0 && reply != "" {
		return reply + "\nThe closest match is at " + s.place(best[at], best[at]) + "."
	}
	return reply
}

// account says from the record, and not from any model, how much was read.
func (s *study) account() string {
	read := slices.DeleteFunc(slices.Clone(s.passages), func(p *passage) bool { return !s.read[p.key()] })
	of := "its text"
	if s.chosen != nil {
		of = "the text asked for"
	}
	switch share := 100 * size(read) / max(size(s.passages), 1); {
	case len(read) == 0:
		return "Nothing was read."
	case len(read) == len(s.passages) && s.chosen == nil:
		return "All of its text was read."
	case len(read) == len(s.passages):
		return "Only this was read: " + s.places(read) + "."
	case share == 0:
		return fmt.Sprintf("Under 1%% of %s was read, from %s.", of, s.places(read))
	default:
		return fmt.Sprintf("Only %d%% of %s was read, from %s.", share, of, s.places(read))
	}
}
