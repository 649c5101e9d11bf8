// Package console is a line that can be edited at the foot of a terminal, while text streams in above it.
package console

import (
	"bufio"
	"bytes"
	"strings"
	"unicode"
)

// Action is what a key does.
type Action int

// The actions. Nothing is that of a key with no meaning here.
const (
	Nothing Action = iota
	Type
	Paste
	Enter
	Tab
	Interrupt // Ctrl-C
	End       // Ctrl-D
	Clear     // Ctrl-L
	left
	right
	up
	down
	wordLeft
	wordRight
	lineStart
	lineEnd
	eraseLeft
	eraseRight
	eraseWord
	eraseToStart
	eraseToEnd
)

// Key is a press of a key, or text that came all at once.
type Key struct {
	Action Action
	Text   string
}

// maxPaste is the most bytes of one paste that are kept. It is past what a message may hold, so a cut one is never sent.
const maxPaste = 2 << 20

// Inert keeps text from a model or a page from steering the terminal.
func Inert(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
}

// readKey waits for the next key of a terminal in raw mode.
func readKey(in *bufio.Reader) (Key, error) {
	r, _, err := in.ReadRune()
	switch {
	case err != nil:
		return Key{}, err
	case r == '\x1b':
		return readEscape(in)
	case r == '\r' || r == '\n':
		if r == '\r' && peek(in) == '\n' {
			_, _ = in.Discard(1) // it is buffered
		}
		if next := peek(in); next >= ' ' || next == '\t' || next == '\r' || next == '\n' { // a paste that the terminal did not mark
			return Key{Paste, "\n"}, nil
		}
		return Key{Action: Enter}, nil
	case r == '\t' && peek(in) >= ' ':
		return Key{Paste, "\t"}, nil
	case r < ' ' || r == '\x7f':
		return Key{Action: control(r)}, nil
	}
	text := []rune{r}
	for next := peek(in); next >= ' ' && next != '\x7f'; next = peek(in) {
		if r, _, err = in.ReadRune(); err != nil {
			return Key{}, err
		}
		text = append(text, r)
	}
	return Key{Type, string(text)}, nil
}

// peek returns the next byte if it has come already, or else 0.
func peek(in *bufio.Reader) byte {
	if next, _ := in.Peek(min(1, in.Buffered())); len(next) > 0 {
		return next[0]
	}
	return 0
}

func control(r rune) Action {
	return map[rune]Action{
		'A': lineStart, 'B': left, 'C': Interrupt, 'D': End, 'E': lineEnd, 'F': right, 'H': eraseLeft, 'I': Tab,
		'K': eraseToEnd, 'L': Clear, 'N': down, 'P': up, 'U': eraseToStart, 'W': eraseWord, '?': eraseLeft,
	}[r^'@']
}

func readEscape(in *bufio.Reader) (Key, error) {
	together := in.Buffered() > 0
	first, err := in.ReadByte()
	alt := map[byte]Key{'\r': {Paste, "\n"}, 'b': {Action: wordLeft}, 'f': {Action: wordRight}, '\x7f': {Action: eraseWord}}
	switch key, known := alt[first]; {
	case err != nil:
		return Key{}, err
	case known && together:
		return key, nil
	case first != '[' && first != 'O' || !together && in.Buffered() == 0: // Escape alone, and then some key
		return Key{}, in.UnreadByte()
	}
	var sequence []byte
	for last := byte(0); last < '@' && len(sequence) < 16; sequence = append(sequence, last) {
		if last, err = in.ReadByte(); err != nil {
			return Key{}, err
		}
	}
	switch string(sequence) {
	case "200~":
		return readPaste(in)
	case "13;2u", "27;2;13~": // Shift-Enter, where a terminal tells it from Enter
		return Key{Paste, "\n"}, nil
	}
	return Key{Action: map[string]Action{
		"A": up, "B": down, "C": right, "D": left, "H": lineStart, "1~": lineStart, "7~": lineStart, "F": lineEnd, "4~": lineEnd, "8~": lineEnd,
		"3~": eraseRight, "1;3C": wordRight, "1;5C": wordRight, "1;3D": wordLeft, "1;5D": wordLeft,
	}[string(sequence)]}, nil
}

func readPaste(in *bufio.Reader) (Key, error) {
	end := []byte("\x1b[201~")
	var text []byte
	for !bytes.HasSuffix(text, end) {
		next, err := in.ReadByte()
		if err != nil {
			return Key{}, err
		}
		if text = append(text, next); len(text) > maxPaste+len(end) {
			text = append(text[:maxPaste], text[maxPaste+1:]...)
		}
	}
	return Key{Paste, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text[:len(text)-len(end)]))}, nil
}
