package feed

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"eternego/home/disk"
	"eternego/home/life"
)

const example = `{"time": "2026-05-08T13:56:00Z", "role": "person", "name": "Ada", "text": "…"}`

// entry is one JSON object of a file. Its fields say which of the three it is.
type entry struct {
	line
	chatGPT
	claude
}

// entries reads JSON objects that follow one another or stand in an array.
func (r Reader) entries(label string, from io.Reader) error {
	text := &counted{from: disk.ExactReader(from)}
	text.values = json.NewDecoder(text)
	listed := text.values.More() && text.ahead(" \t\r\n") == '['
	if listed {
		_, _ = text.values.Token() // the bracket just seen
	}
	thread := "" // of the lines of this file
	for n := 1; text.values.More(); n++ {
		var e entry
		if err := text.values.Decode(&e); err != nil {
			return text.explain(label, listed, n, err)
		}
		messages, within, err := e.messages(r)
		if err != nil {
			return faultf("%s: %w", text.place(label, listed, n), err)
		}
		for _, m := range messages {
			if m.Thread = life.FedPrefix + within; within == "" {
				if thread == "" { // named by when it begins, so a file that has grown or was renamed goes on in it
					thread = life.FedPrefix + digest(4, m.Time.UTC().String())
				}
				m.Thread = thread
			}
			if err := r.pass(m, within); err != nil {
				return err
			}
		}
	}
	return text.end(label, listed)
}

// messages returns what e holds, and the name of its conversation if it is one.
func (e *entry) messages(r Reader) (messages []life.Message, conversation string, err error) {
	switch {
	case e.Mapping != nil:
		messages = e.chatGPT.messages(r.Zone)
		return messages, "chatgpt:" + identify(messages, e.ConversationID, e.ID), nil
	case e.ChatMessages != nil:
		messages, err = e.claude.messages(r.Zone)
		return messages, "claude:" + identify(messages, e.UUID), err
	case e.Role == "" && e.Text == nil:
		return nil, "", errors.New("this is neither a ChatGPT or Claude conversation nor a message; feed the export's zip or its conversations.json, or lines like " + example)
	}
	m, err := e.message(r.Zone)
	return []life.Message{m}, "", err
}

// identify names a conversation by the first id that it has, or else by its words.
func identify(messages []life.Message, ids ...any) string {
	if at := slices.IndexFunc(ids, func(id any) bool { return id != nil && id != "" }); at >= 0 {
		return digest(6, fmt.Sprint(ids[at]))
	}
	var texts []string
	for _, m := range messages {
		texts = append(texts, m.Text)
	}
	return digest(6, texts...)
}

var errTooLarge = errors.New("too large")

// counted is the text under a decoder. It knows which line the decoder is on, and keeps it from holding more than one entry may.
type counted struct {
	from   io.Reader
	values *json.Decoder
	bytes  int64
	lines  int
}

func (c *counted) Read(p []byte) (int, error) {
	if c.bytes-c.values.InputOffset() > maxEntry {
		return 0, errTooLarge
	}
	n, err := c.from.Read(p)
	c.bytes += int64(n)
	c.lines += bytes.Count(p[:n], []byte{'\n'})
	return n, err
}

// ahead returns the decoder's next byte that is not among skipped, or 0.
func (c *counted) ahead(skipped string) byte {
	for rest := bufio.NewReader(c.values.Buffered()); ; {
		if next, err := rest.ReadByte(); err != nil || strings.IndexByte(skipped, next) < 0 {
			return next
		}
	}
}

// line returns the line that the decoder is on, once it has passed over skipped.
func (c *counted) line(skipped string) int {
	rest, _ := io.ReadAll(c.values.Buffered()) // it is in memory
	return 1 + c.lines - bytes.Count(bytes.TrimLeft(rest, skipped), []byte{'\n'})
}

// place says where the nth entry ends, which the decoder has just read.
func (c *counted) place(label string, listed bool, n int) string {
	return placeAt(label, c.line(""), listed, n)
}

// placeAt adds the entry's number in an array, since an export is often one long line.
func placeAt(label string, line int, listed bool, n int) string {
	if listed {
		return fmt.Sprintf("%s, line %d, entry %d", label, line, n)
	}
	return fmt.Sprintf("%s, line %d", label, line)
}

// explain turns the decoder's failure at the nth entry into a sentence.
func (c *counted) explain(label string, listed bool, n int, err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field == "" {
		return faultf("%s: a JSON %s stands where an object should; feed an export as it was downloaded, or lines like %s", c.place(label, listed, n), wrong.Value, example)
	} else if ok {
		field := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		return faultf("%s: %q cannot be a JSON %s; feed an export as it was downloaded, or lines like %s", c.place(label, listed, n), field, wrong.Value, example)
	}
	place := placeAt(label, c.line(" \t\r\n"), listed, n)
	_, syntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, errTooLarge):
		return faultf("%s: it is larger than 64 MiB, which is the limit for one conversation or line; take it out or split it", place)
	case errors.Is(err, disk.ErrEncoding):
		return fault{disk.NotUTF8(label, 1+c.lines)}
	case syntax:
		return faultf("%s: this is not JSON (%w); feed an export as it was downloaded, or lines like %s", place, err, example)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return faultf("%s: the file ends in the middle of its JSON; complete it, or download it again", place)
	}
	return damaged(label, err)
}

// end checks that the file is whole, and that nothing follows its entries.
func (c *counted) end(label string, listed bool) error {
	if listed {
		if _, err := c.values.Token(); err != nil {
			return c.explain(label, false, 0, err)
		}
	}
	switch _, err := c.values.Token(); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return c.explain(label, false, 0, err)
	}
	return faultf("%s: more follows the end of the array; put it in a file of its own", c.place(label, false, 0))
}
