package cycle

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"

	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
)

const (
	maxEdits    = 24     // that the schema allows in one answer; one that uses them all may have had more
	largestPart = 24_000 // tokens of a day read at once; models pass over things in more
)

// ErrNoAnswer is an answer from her Mind that cannot be read.
var ErrNoAnswer = errors.New("her Mind's answer was not the JSON that it was asked for; nothing is lost, and a larger model will do better")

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
	split    split
	struck   map[int64][]string // lines that came of a message and have left her files since
	shrunk   int                // how often a part was too large and was halved
}

// split is how far she is in a message of her person's that is too long for one call.
type split struct {
	id         int64
	at, pieces int
}

// maxPieces bounds what one pasted log costs. The rest of it is clipped, and recall still finds it.
const maxPieces = 12

// errPiece says that a piece of a message was read, and the next one is due.
var errPiece = errors.New("more of the message is to come")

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
	if w.mind, err = w.organ(&w.settings, home.Night); err != nil {
		return request, nil, err
	}
	if w.window, err = w.mind.Window(ctx); err != nil {
		return request, nil, err
	}
	if identity, err = w.Home.Identity(); err != nil {
		return request, nil, err
	}
	if w.struck, err = w.struckFrom(identity); err != nil {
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
	for most := math.MaxInt; ; {
		read, err := w.attempt(ctx, messages, most)
		switch {
		case errors.Is(err, errPiece):
		case (errors.Is(err, organs.ErrContextFull) || errors.Is(err, errCut)) && w.shrunk < 2:
			w.shrunk++
		case !errors.Is(err, organs.ErrRejected) || len(read) == 0 || !w.takes(ctx):
			return read, err
		case len(read) > 1: // one of them is what her Mind will not read
			most = len(read) / 2
		default:
			w.Log.Warn("her Mind refuses to read a message, which stays in her archive", "stage", "consolidate", "message", read[0].ID)
			return read, w.record(&folded{}, read, nil, true)
		}
	}
}

// takes reports whether her Mind takes the request when no message is in it.
func (w *consolidation) takes(ctx context.Context) bool {
	request, _, err := w.request(ctx)
	if err == nil {
		request.Messages[0].Text, request.MaxTokens = "(no messages)", 16
		_, err = w.mind.Ask(ctx, request, organs.Unheard)
	}
	return err == nil
}

// attempt makes one call on at most that many messages, and returns those that were in it.
func (w *consolidation) attempt(ctx context.Context, messages iter.Seq2[life.Message, error], most int) (read []life.Message, err error) {
	request, identity, err := w.request(ctx)
	if err != nil {
		return nil, err
	}
	part, whole := transcript{room: w.room(&request)}, true
	for m, err := range messages {
		if err != nil {
			return nil, err
		}
		if m.ID == w.split.id {
			m.Text = m.Text[min(w.split.at, len(m.Text)):]
		}
		long := personal(&m) && organs.Tokens(m.Text) > part.room && (m.ID != w.split.id || w.split.pieces < maxPieces)
		if long && len(read) == 0 {
			m.Text, whole = within(m.Text, part.room), false
		}
		if long && len(read) > 0 || !w.transcribe(&part, &m) {
			break
		}
		if read = append(read, m); long || len(read) == most {
			break
		}
	}
	if len(read) == 0 {
		return nil, nil
	}
	if part.text.Len() == 0 { // such as last night's notes, before a message that needs a call to itself
		return read, w.record(&folded{}, read, nil, true)
	}
	request.Messages[0].Text += part.text.String()
	reply, err := w.mind.Ask(ctx, request, organs.Unheard)
	if err != nil {
		return read, err
	}
	var answer folded
	if err := parseAnswer(reply.Text, &answer); err != nil && reply.Cut || len(answer.Edits) == maxEdits && len(read) > 2 && w.shrunk < 2 {
		return nil, errCut
	} else if err != nil || answer.Edits == nil && answer.Digest == nil {
		return nil, ErrNoAnswer
	}
	if err := w.record(&answer, read, identity, whole); err != nil || whole {
		return read, err
	}
	if w.split.id != read[0].ID {
		w.split = split{id: read[0].ID}
	}
	w.split.at, w.split.pieces = w.split.at+len(read[0].Text), w.split.pieces+1
	return nil, cmp.Or(w.applyChanges(), errPiece)
}
