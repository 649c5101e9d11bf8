package secrets

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	shortestLent   = 4
	shortestTailed = 16
)

// placeholder matches what local servers are given in place of a key. Such words are too ordinary to hide in text.
var placeholder = regexp.MustCompile(`^(?:.{0,5}|[a-z]{0,9}|lm-studio|not-needed|no-key)$`)

// Tail returns all that may be shown of a value: its last four characters, or nothing if it is short.
func Tail(value string) string {
	signs := []rune(strings.TrimSpace(value))
	if len(signs) < shortestTailed {
		return ""
	}
	return string(signs[len(signs)-4:])
}

// Hide returns text with a secret's value replaced, also where it is encoded.
func Hide(text, value string) string {
	if placeholder.MatchString(value) {
		return text
	}
	return hide(text, allForms([]string{value}))
}

// Scrub returns text with the secrets of every source, and each of also, hidden.
func (s *Store) Scrub(text string, also ...string) string { return s.Scrubber(also...)(text) }

// Scrubber is Scrub for many texts that are there already. It reads the secrets once, and so knows none that comes later.
func (s *Store) Scrubber(also ...string) func(text string) string {
	values := slices.Concat(also, s.Sources.values())
	for _, source := range []map[string]string{files(s.Own), files(s.Shared), environment()} {
		values = slices.AppendSeq(values, maps.Values(source))
	}
	values = slices.DeleteFunc(values, placeholder.MatchString)
	s.mu.Lock()
	values = append(values, s.lent...)
	s.mu.Unlock()
	sought := allForms(values)
	return func(text string) string { return hide(text, sought) }
}

// pieces returns a value, and each of its tokens if it is two with a space between, as Slack's are.
func pieces(value string) []string {
	if tokens := strings.Fields(value); len(tokens) == 2 && min(len(tokens[0]), len(tokens[1])) >= shortestTailed {
		return append(tokens, value)
	}
	return []string{value}
}

var unescapeMarkup = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// forms returns a value as it is, and as URLs, JSON, HTML and base64 write it.
func forms(value string) []string {
	query := url.QueryEscape(value)
	quoted, _ := json.Marshal(value) // a string encodes
	inJSON := string(quoted[1 : len(quoted)-1])
	plainJSON := unescapeMarkup.Replace(inJSON)
	all := []string{
		value, query, strings.ReplaceAll(query, "+", "%20"), smallEscapes(query), url.PathEscape(value), (&url.URL{Path: value}).EscapedPath(),
		inJSON, plainJSON, strings.ReplaceAll(plainJSON, "/", `\/`), html.EscapeString(value),
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(value)))
		// Within a longer text, such as user:password, it starts at one of three places in a group. These are the signs that it alone decides.
		for shift := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, shift), value...))
			if own := encoded[(shift*8+5)/6 : (shift+len(value))*8/6]; len(own) >= 7 {
				all = append(all, own)
			}
		}
	}
	return all
}

func smallEscapes(escaped string) string {
	parts := strings.Split(escaped, "%")
	for i, part := range parts[1:] {
		parts[i+1] = strings.ToLower(part[:2]) + part[2:]
	}
	return strings.Join(parts, "%")
}

func unbroken(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r", ""), "\n", "")
}

func allForms(values []string) map[string]bool {
	sought := map[string]bool{}
	for _, value := range values {
		for _, piece := range pieces(value) {
			for _, form := range forms(piece) {
				sought[unbroken(form)] = true
			}
		}
	}
	delete(sought, "")
	return sought
}

// hide looks past line breaks, since base64 and terminals put them anywhere.
func hide(text string, sought map[string]bool) string {
	flat := unbroken(text)
	var spans [][2]int
	for form := range sought {
		for from := 0; ; {
			at := strings.Index(flat[from:], form)
			if at < 0 {
				break
			}
			from += at + len(form)
			spans = append(spans, [2]int{from - len(form), from})
		}
	}
	if spans == nil {
		return text
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	var out strings.Builder
	at, hiddenTo := 0, 0 // places in flat
	for i := range len(text) {
		isBreak := text[i] == '\r' || text[i] == '\n'
		for ; !isBreak && len(spans) > 0 && spans[0][0] == at; spans = spans[1:] {
			if at >= hiddenTo {
				out.WriteString("[secret]")
			}
			hiddenTo = max(hiddenTo, spans[0][1])
		}
		if at >= hiddenTo {
			out.WriteByte(text[i])
		}
		if !isBreak {
			at++
		}
	}
	return out.String()
}
