package disk

import (
	"bytes"
	"cmp"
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
	Cure  string // if it is not to correct that line
}

func (m *Mistake) Error() string {
	return fmt.Sprintf("%s, line %d: %s; %s", m.File, m.Line, m.Cause, cmp.Or(m.Cure, "correct that line and save the file"))
}

// MistakeAt blames the first line of text that holds word in quotes.
func MistakeAt(file, text, word, cause string) *Mistake {
	at := strings.Index(strings.ToLower(text), strings.ToLower(strconv.Quote(word)))
	return &Mistake{File: file, Line: lineAt(strings.ToLower(text), max(at, 0)), Cause: cause}
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

var (
	syntaxMistake = regexp.MustCompile(`(?s)line (\d+), column \d+: (.*)`)
	embedded      = regexp.MustCompile(`(^|\.)(?:[A-Z]\w*\.)+`) // names of Go's in the path of a key
)

// ParseJSON fills v from text as people type it: comments, trailing commas and
// keys in any letter case are fine. Anything else is a *Mistake in file, also a key
// that is unknown or has two values, because an ignored setting must not pass for a set one.
func ParseJSON(file, text string, v any) error { return parseJSON(file, text, v, false) }

// ParseKeptJSON is ParseJSON for a copy that nobody can correct. Of two values it takes the last, as the release that kept it did.
func ParseKeptJSON(file, text string, v any) error { return parseJSON(file, text, v, true) }

func parseJSON(file, text string, v any, kept bool) error {
	if len(text) > maxJSON || strings.Count(text, "[")+strings.Count(text, "{") > maxNesting {
		return &Mistake{File: file, Line: 1, Cause: "the file is far too large for settings (the limit is 1 MiB and 10,000 entries)"}
	}
	parsed, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		mistake := &Mistake{File: file, Line: 1, Cause: "this is not JSON"}
		if parts := syntaxMistake.FindStringSubmatch(err.Error()); parts != nil {
			line, _ := strconv.Atoi(parts[1])
			mistake.Line = min(line, lineAt(strings.TrimSpace(text), len(text)))
			// What follows "literal" may be a key that was pasted without its quotes.
			if cause, _, literal := strings.Cut(parts[2], "invalid literal"); literal {
				mistake.Cause = cause + "a value is badly quoted"
				if strings.Contains(parts[2], `\`) { // as in a Windows path
					mistake.Cause += `, or has a \ that is not written as \\`
				}
			} else {
				mistake.Cause = cause
			}
		}
		return mistake
	}
	parsed.Standardize()
	if first, second := contradiction(&parsed); first != nil && !kept {
		cause := fmt.Sprintf("%.60q has another value on line %d", first.Value, lineAt(text, first.StartOffset))
		return &Mistake{File: file, Line: lineAt(text, second.StartOffset), Cause: cause, Cure: "keep one of the two"}
	}
	decoder := json.NewDecoder(bytes.NewReader(parsed.Pack()))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(v); err == nil {
		return nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "the file"
		if wrong.Field != "" {
			what = strconv.Quote(embedded.ReplaceAllString(wrong.Field, "$1"))
		}
		return &Mistake{File: file, Line: lineAt(text, int(wrong.Offset)), Cause: what + " must be " + describe(wrong.Type)}
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return MistakeAt(file, text, strings.Trim(key, `"`), "there is no setting called "+key)
	}
	return &Mistake{File: file, Line: 1, Cause: err.Error()}
}

// contradiction returns both places of a key that one object gives two values, if there is one.
func contradiction(root *hujson.Value) (first, second *hujson.Value) {
	bare := func(v hujson.Value) string { return hujson.Value{Value: v.Value}.String() }
	for value := range root.All() {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			continue
		}
		seen := map[string]hujson.ObjectMember{}
		for _, member := range object.Members {
			name, _ := member.Name.Value.(hujson.Literal)
			if earlier, twice := seen[string(name)]; twice && bare(earlier.Value) != bare(member.Value) {
				return &earlier.Name, &member.Name
			}
			seen[string(name)] = member
		}
	}
	return nil, nil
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
	text, err := f.ReadExact(name)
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
