package cycle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
)

const (
	maxEdits    = 24     // from one answer
	largestPart = 24_000 // tokens of a day read at once; models pass over things in more
)

// ErrNoAnswer is an answer from her Mind that cannot be read.
var ErrNoAnswer = errors.New("her Mind's answer was not the JSON that it was asked for; nothing is lost, and a larger model will do better")

type edit struct {
	File, Op, Old, Text string
	Sources             []int64
}

type folded struct {
	Edits              []edit
	Digest, Unfinished *string
}

func consolidationSchema() json.RawMessage {
	var files []string
	for _, file := range home.IdentityFiles() {
		if !file.Written {
			files = append(files, `"`+file.Key+`"`)
		}
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{"edits":{"type":"array","maxItems":%d,"items":{"type":"object","properties":{`+
		`"file":{"type":"string","enum":[%s]},"op":{"type":"string","enum":["add","replace","remove"]},"old":{"type":"string","maxLength":%[3]d},`+
		`"text":{"type":"string","maxLength":%[3]d},"sources":{"type":"array","maxItems":5,"items":{"type":"integer"}}},`+
		`"required":["file","op","old","text","sources"],"additionalProperties":false}},`+
		`"digest":{"type":"string","maxLength":800},"unfinished":{"type":"string","maxLength":800}},`+
		`"required":["edits","digest","unfinished"],"additionalProperties":false}`, maxEdits, strings.Join(files, ","), home.MaxLine)
}

// parseAnswer reads the JSON object in an answer, whatever stands around it.
func parseAnswer(text string, into any) error {
	if at := strings.IndexByte(text, '{'); at < 0 || json.NewDecoder(strings.NewReader(text[at:])).Decode(into) != nil {
		return ErrNoAnswer
	}
	return nil
}

// consolidation folds her messages into her identity files, a part at a time.
type consolidation struct {
	*Cycle
	settings home.Config
	mind     organs.Organ
	window   int
	focus    string // the thread whose unfinished work is noted
	carry    string
	preface  string // to the messages of each part
	shrunk   int    // how often a part was too large and was halved
}

// consolidate reads every message that she has lived and not consolidated yet. Each part is
// recorded with its edits before any file is touched, so what fails or is
// interrupted changes nothing and is read again later. The caller holds folding.
func (c *Cycle) consolidate(ctx context.Context, focus string) error {
	upTo, err := c.Home.Life.Newest()
	if err != nil {
		return err
	}
	thread, err := c.Home.Life.Thread(focus)
	if err != nil {
		return err
	}
	work := &consolidation{Cycle: c, focus: focus, carry: thread.Carry}
	for {
		if err := c.applyChanges(); err != nil {
			return err
		}
		after, err := c.Home.Life.Consolidated()
		if err != nil {
			return err
		}
		if unread, err := c.Home.Life.Unconsolidated(upTo); err != nil || unread.ID == 0 {
			return err
		}
		if _, err := work.part(ctx, c.Home.Life.Lived(after, upTo)); err != nil {
			return err
		}
	}
}

func (c *Cycle) applyChanges() error {
	c.Home.Changing.Lock()
	defer c.Home.Changing.Unlock()
	return c.Home.ApplyChanges()
}

// errCut is an answer that its output limit ended; a smaller part may need a shorter one.
var errCut = fmt.Errorf("%w", ErrNoAnswer)

// request returns a call with no messages in it yet, and the files that it shows.
func (w *consolidation) request(ctx context.Context) (request organs.Request, identity home.Identity, err error) {
	if w.settings, err = w.config(); err != nil {
		return request, nil, err
	}
	if w.mind, err = w.Organ(w.settings.Thinking); err != nil {
		return request, nil, err
	}
	if w.window, err = w.mind.Window(ctx); err != nil {
		return request, nil, err
	}
	if identity, err = w.Home.Identity(); err != nil {
		return request, nil, err
	}
	preface := w.preface
	if w.carry != "" {
		preface = "Unfinished before these messages: " + w.carry + "\n\n"
	}
	request = organs.Say(prompt("consolidate", "name", w.settings.Name, "files", w.files(identity)), preface)
	request.Schema, request.MaxTokens = consolidationSchema(), min(w.window/4, 8000)
	return request, identity, nil
}

// room is how many tokens of messages go into request.
func (w *consolidation) room(request *organs.Request) int {
	return max(leastRoom, min(largestPart, w.window-request.MaxTokens-request.Tokens())>>w.shrunk)
}

// part consolidates as many of messages as fit one call, or a half or a quarter of that if it was too much, and returns them.
func (w *consolidation) part(ctx context.Context, messages iter.Seq2[life.Message, error]) ([]life.Message, error) {
	for ; ; w.shrunk++ {
		read, err := w.attempt(ctx, messages)
		if tooMuch := errors.Is(err, organs.ErrContextFull) || errors.Is(err, errCut); !tooMuch || w.shrunk == 2 {
			return read, err
		}
	}
}

func (w *consolidation) attempt(ctx context.Context, messages iter.Seq2[life.Message, error]) (read []life.Message, err error) {
	request, identity, err := w.request(ctx)
	if err != nil {
		return nil, err
	}
	part := transcript{room: w.room(&request)}
	for m, err := range messages {
		if err != nil {
			return nil, err
		}
		if !w.transcribe(&part, &m) {
			break
		}
		read = append(read, m)
	}
	if len(read) == 0 {
		return nil, nil
	}
	request.Messages[0].Text += part.text.String()
	reply, err := w.mind.Ask(ctx, request, organs.Unheard)
	if err != nil {
		return nil, err
	}
	w.Emit(spent(reply))
	var answer folded
	if err := parseAnswer(reply.Text, &answer); err != nil && reply.Cut {
		return nil, errCut
	} else if err != nil || answer.Edits == nil && answer.Digest == nil {
		return nil, ErrNoAnswer
	}
	return read, w.record(&answer, read, identity)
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
			out.WriteString("\n" + strings.TrimLeft(head(text, Share(file, w.window))+"\n\n", "\n"))
		}
	}
	return out.String()
}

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
	case m.Given || m.Origin == life.FromOutside && m.Call == nil:
		return ""
	case m.Call != nil:
		who, text = "your work", Brief(m.Call.Name, m.Call.Args)+" → "+string(m.Outcome)
		if m.Origin != life.FromOutside && m.Role == life.Tool && m.Call.Name != "recall" {
			text += ": " + shortened(m.Text, 120)
		}
	case !m.Spoken() && !m.Fed():
		return ""
	case personal(m):
		who, text = "PERSON", clipped(m.Text, room*3/4, "")
	default:
		text = clipped(m.Text, min(1200, room/2), "")
	}
	if m.Fed() {
		who += fedAs(m)
	} else if m.Thread != w.focus {
		who += " (elsewhere)"
	}
	// One line each, so that no message can pass for another.
	return fmt.Sprintf("#%d %s: %s\n", m.ID, who, strings.Join(strings.Fields(text), " "))
}

func (w *consolidation) record(answer *folded, read []life.Message, identity home.Identity) (err error) {
	last := read[len(read)-1]
	done := life.Consolidation{UpTo: last.ID, Day: last.Time.In(w.settings.Zone()).Format(time.DateOnly)}
	if answer.Digest != nil {
		done.Digest = strings.TrimSpace(*answer.Digest)
	}
	if last.Fed() { // her own days are as far along as they were
		if done.UpTo, err = w.Home.Life.Consolidated(); err != nil {
			return err
		}
	} else if answer.Unfinished != nil {
		w.carry = head(strings.TrimSpace(*answer.Unfinished), 2000)
	}
	var changes []life.Change
	for _, each := range answer.Edits[:min(len(answer.Edits), maxEdits)] {
		change, ok := each.change(read, identity)
		if ok && last.Fed() {
			if ok, err = w.newer(change); err != nil {
				return err
			}
		}
		if ok {
			changes = append(changes, change)
		} else {
			w.Log.Info("an edit was dropped", "stage", "consolidate")
		}
	}
	return w.Home.Life.Write(func(tx *life.Tx) error {
		for _, change := range changes {
			if err := tx.Record(change); err != nil {
				return err
			}
		}
		if last.Fed() {
			return errors.Join(tx.Consolidate(done), tx.MarkRead(read))
		}
		return errors.Join(tx.Consolidate(done), tx.Carry(w.focus, w.carry))
	})
}

// personal reports whether m is her person's own words, or a note that they handed to her.
func personal(m *life.Message) bool {
	return m.Origin == life.FromPerson && (m.Role == life.Person || m.Role == life.Note && m.Fed())
}

// change checks an edit. It must cite messages that she has just read, and for
// what she knows about her person, the person's own words.
func (e edit) change(read []life.Message, identity home.Identity) (change life.Change, ok bool) {
	file, ok := home.MemoryFile(e.File)
	change = life.Change{File: file.Key, Cause: life.Consolidated}
	for _, m := range read {
		if slices.Contains(e.Sources, m.ID) && !m.Given && (!file.Cited || personal(&m)) {
			change.Sources = append(change.Sources, m.ID)
		}
	}
	lines := strings.Split(identity[file.Key], "\n")
	if at := home.FindLine(lines, e.Old); at >= 0 && e.Op != "add" {
		change.Old = home.Line(lines[at])
	}
	if e.Op != "remove" {
		change.New = shortened(home.Line(e.Text), home.MaxLine)
		ok = ok && change.New != "" && (change.Old != "" || home.FindLine(lines, change.New) < 0)
	}
	return change, ok && len(change.Sources) > 0 && change.Old != change.New
}
