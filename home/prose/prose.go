// Package prose fits text into a sentence, a line or a prompt. No cut falls inside a character.
package prose

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Line joins the words of text with single spaces.
func Line(text string) string { return strings.Join(strings.Fields(text), " ") }

// Plain is Line, with nothing in it that steers a terminal.
func Plain(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\uFEFF'
	}), " ")
}

// Head returns the first chars characters of text.
func Head(text string, chars int) string {
	if len(text) <= chars {
		return text
	}
	for at := range text {
		if chars--; chars < 0 {
			return text[:at]
		}
	}
	return text
}

// Clip cuts text to so many characters, the last of which then says so.
func Clip(text string, chars int) string {
	if len(Head(text, chars)) == len(text) {
		return text
	}
	return Head(text, chars-1) + "…"
}

// Brief is the start of text, on one line.
func Brief(text string, chars int) string { return Clip(Line(text), chars) }

// HeadBytes returns at most size bytes of text.
func HeadBytes(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for back := 1; back < utf8.UTFMax && size > 0 && !utf8.RuneStart(text[size]); back++ {
		size--
	}
	return text[:size]
}

// ClipBytes keeps at most size bytes of text, and adds a sign if there were more.
func ClipBytes(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

// Count is "1 todo" or "1,200 todos".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return humanize.Comma(int64(n)) + " " + thing
}

// Some lists the first of names, and counts the rest.
func Some(names []string, most int) string {
	if more := len(names) - most; more > 0 {
		names = append(slices.Clip(names[:most]), fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

// Fence quotes text in Markdown, so that nothing in it can close the quotation.
func Fence(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + text + "\n" + fence
}
