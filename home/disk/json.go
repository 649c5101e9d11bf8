package disk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	maxJSON    = 1 << 20
	maxNesting = 10_000 // opening brackets; the parser recurses on each
)

// Mistake is something wrong in a file that a person may edit.
type Mistake struct {
	File  string
	Line  int
	Cause string
}

func (m *Mistake) Error() string {
	return fmt.Sprintf("%s, line %d: %s; correct that line and save the file", m.File, m.Line, m.Cause)
}

// MistakeAt blames the first line of text that holds word in quotes.
func MistakeAt(file, text, word, cause string) *Mistake {
	at := strings.Index(strings.ToLower(text), strings.ToLower(strconv.Quote(word)))
	return &Mistake{file, lineAt(strings.ToLower(text), max(at, 0)), cause}
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

var syntaxMistake = regexp.MustCompile(`(?s)line (\d+), column \d+: (.*)`)

// ParseJSON fills v from text as people type it: comments, trailing commas and
// keys in any letter case are fine. Anything else is a *Mistake in file, an
// unknown key too, because a misspelt setting must not pass for a set one.
func ParseJSON(file, text string, v any) error {
	if len(text) > maxJSON || strings.Count(text, "[")+strings.Count(text, "{") > maxNesting {
		return &Mistake{file, 1, "the file is far too large for settings (the limit is 1 MiB and 10,000 entries)"}
	}
	plain, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		mistake := &Mistake{file, 1, "this is not JSON"}
		if parts := syntaxMistake.FindStringSubmatch(err.Error()); parts != nil {
			line, _ := strconv.Atoi(parts[1])
			mistake.Line = min(line, lineAt(strings.TrimSpace(text), len(text)))
			// What follows "literal" may be a key that was pasted without its quotes.
			if cause, _, literal := strings.Cut(parts[2], "invalid literal"); literal {
				mistake.Cause = cause + "a value is badly quoted"
			} else {
				mistake.Cause = cause
			}
		}
		return mistake
	}
	decoder := json.NewDecoder(bytes.NewReader(plain))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(v); err == nil {
		return nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "the file"
		if wrong.Field != "" {
			what = strconv.Quote(wrong.Field)
		}
		return &Mistake{file, lineAt(text, int(wrong.Offset)), what + " must be " + describe(wrong.Type)}
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return MistakeAt(file, text, strings.Trim(key, `"`), "there is no setting called "+key)
	}
	return &Mistake{file, 1, err.Error()}
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list in [ ]"
	case reflect.Struct, reflect.Map:
		return "an object in { }"
	default:
		return "a whole number without quotes"
	}
}

// ReadJSON fills v from a file, as ParseJSON does. A missing or empty file leaves v as it is.
func (f Folder) ReadJSON(name string, v any) error {
	text, err := f.ReadText(name)
	if err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	return ParseJSON(f.Path(name), text, v)
}

// WriteJSON stores v in a form that is pleasant to edit.
func (f Folder) WriteJSON(name string, v any) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return err
	}
	return f.Write(name, out.Bytes())
}
