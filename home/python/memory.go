package python

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"eternego/home/life"
)

// memory is memory.json: her context, what she has consolidated out of it since her last sleep, and her note.
type memory struct {
	Messages []oldMessage
	Archive  [][]oldMessage
	Context  string
}

type oldMessage struct {
	Content string
	Channel *oldChannel
	Prompt  *struct{ Role string } // nil until she has perceived it
	Media   oldMedia
}

func (m *memory) all() []oldMessage { return append(slices.Concat(m.Archive...), m.Messages...) }

// readMemory also keeps any bot token that her messages hold and her config no longer does.
func (c *conversion) readMemory() error {
	memories, err := takeJSON[[]memory](c, "memory.json")
	if err != nil || len(memories) == 0 {
		return err
	}
	c.memory = &memories[0]
	earlier := 0
	for _, m := range c.memory.all() {
		if m.Channel == nil {
			continue
		}
		if token := strings.TrimSpace(m.Channel.Credentials.Token); len(token) >= shortestKey && !slices.Contains(c.keys, token) {
			earlier++
			if _, err := c.to.Secrets.Set(fmt.Sprintf("channels/earlier-%d/token", earlier), token); err != nil {
				return err
			}
			c.learnKey(token)
		}
	}
	return nil
}

// toolStep begins a call or its result. They stay behind, since those tools are not the ones that she has here.
var toolStep = regexp.MustCompile(`^(TOOL_RESULT\n|\{\s*"(tools|abilities)\.)`)

// remembered returns the talk in her memory, which has no times.
func (m *memory) remembered() (lines []line) {
	all := m.all()
	for i, each := range all {
		l := line{role: life.Person, text: tidy(cmp.Or(each.Content, each.Media.Caption)), file: each.Media.Source, live: i >= len(all)-len(m.Messages)}
		switch {
		case l.text == "" && l.file == "", each.Channel == nil && toolStep.MatchString(l.text):
			continue
		case each.Prompt != nil && each.Prompt.Role == "assistant":
			l.role = life.Assistant
		case each.Prompt != nil && each.Channel == nil: // unless the transcript has it from the person
			l.role = life.System
		}
		lines = append(lines, l)
	}
	return lines
}

// merge marks the lines of the transcript that were in her context, and adds
// those that only her memory holds, each after the line that it followed there.
func merge(transcript, remembered []line, otherwise time.Time) []line {
	type words struct {
		hers bool
		text string
	}
	// Her memory reaches back before her last sleep only if that night failed; older talk that is alike is not the same.
	today := slices.IndexFunc(transcript, func(l line) bool { return l.today })
	if today < 0 {
		today = len(transcript)
	}
	places := map[words][]int{}
	for i := max(0, today-len(remembered)); i < len(transcript); i++ {
		said := words{transcript[i].role == life.Assistant, transcript[i].text}
		places[said] = append(places[said], i)
	}
	if len(transcript) > 0 {
		otherwise = transcript[len(transcript)-1].time
	}
	for i, l := range slices.Backward(remembered) {
		said := words{l.role == life.Assistant, l.text}
		if n := len(places[said]); n > 0 {
			twin := &transcript[places[said][n-1]]
			twin.live, places[said] = l.live, places[said][:n-1]
			remembered[i].time, otherwise = twin.time, twin.time.Add(-time.Millisecond)
		}
	}
	for _, l := range remembered {
		if l.time.IsZero() {
			l.time = otherwise
			transcript = append(transcript, l)
		}
		otherwise = l.time
	}
	sortByTime(transcript)
	return transcript
}

// talk fills her record. What was in her context is there again and is all
// that she has yet to consolidate. She owes no turn, even to unanswered words.
func (c *conversion) talk() error {
	lines, err := c.transcript()
	if err != nil {
		return err
	}
	if c.memory != nil {
		lines = merge(lines, c.memory.remembered(), c.modified("memory.json"))
	}
	live := slices.IndexFunc(lines, func(l line) bool { return l.live || l.today && c.memory == nil })
	if live < 0 {
		live = len(lines)
	}
	var past, context []life.Message
	for i, l := range lines {
		switch {
		case i >= live:
			context = append(context, l.message(int64(len(context)+1)))
		case l.role == life.System:
			c.writeDown("memory", l.text, l.time)
		default:
			past = append(past, l.message(life.Aside))
		}
	}
	return c.to.Life.Write(func(tx *life.Tx) error {
		last, err := c.add(tx, append(c.written, past...))
		if err == nil && last.ID != 0 {
			err = tx.Consolidate(life.Consolidation{UpTo: last.ID, Day: last.Time.Format(time.DateOnly)})
		}
		if err == nil {
			_, err = c.add(tx, context)
		}
		if err == nil { // a thread is begun by owing it a turn
			err = tx.Owe(life.Main)
		}
		if err == nil {
			err = tx.Settle(life.Main)
		}
		return err
	})
}

func (c *conversion) add(tx *life.Tx, messages []life.Message) (last life.Message, err error) {
	for _, last = range messages {
		last.Text = c.scrub(last.Text)
		if _, err := tx.Add(&last); err != nil {
			return last, err
		}
	}
	return last, nil
}

func (l line) message(seq int64) life.Message {
	m := life.Message{Thread: life.Main, Seq: seq, Time: l.time, Role: l.role, Origin: life.FromPersona, Text: l.text}
	if l.role == life.Person {
		m.Origin = life.FromPerson
	}
	switch {
	case l.file == "":
	case l.text != "" && l.role == life.Person:
		m.Beside = "\n" + mention(l.file)
	default:
		m.Text = strings.TrimSpace(l.text + "\n" + mention(l.file))
	}
	return m
}
