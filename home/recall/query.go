package recall

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/home/life"
)

const (
	maxQuery = 2000 // bytes that are read of a query
	maxTerms = 32
)

// Query is what to look for. Its Text is plain words, never search syntax.
type Query struct {
	Text    string
	Now     time.Time                // in the person's zone; "yesterday" counts from it
	Chars   int                      // how much to return: each message counts its name, its text and 2
	Longest int                      // optional: a message counts no more than this, because the asker will cut it
	Self    string                   // her name
	Skip    func(*life.Message) bool // optional: what the asker has already
}

// cost is how much of Chars a message takes whose name and text have that length.
func (q *Query) cost(length int) int { return min(length, cmp.Or(q.Longest, length)) + 2 }

// question is a Query understood.
type question struct {
	terms    []string // what it is about
	dateline []string // the words of its dates, which a message may also spell out
	when     span
	speakers []string
	role     life.Role
	seeks    traits // of a line that would answer it
}

var speaking = sync.OnceValue(func() *regexp.Regexp {
	const verbs = `(?:say|said|tell|told|mention|ask|suggest|recommend|write|wrote|promise)`
	return regexp.MustCompile(`\b(i|you) ` + verbs)
})

func (q Query) understand(speakers []string) question {
	text := Fold(strings.ToValidUTF8(q.Text[:min(len(q.Text), maxQuery)], ""))
	var asked question
	var rest string
	asked.when, rest = dates(text, q.Now)
	if who := speaking().FindStringSubmatch(rest); who != nil {
		asked.role = map[string]life.Role{"i": life.Person, "you": life.Assistant}[who[1]]
	}
	all := words(rest)
	asked.seeks = sought(all)
	if !asked.when.to.IsZero() {
		asked.seeks |= tellsTime
	}
	topic := slices.Clone(all)
	named := func(name string) bool {
		parts := words(name)
		if len(parts) == 0 || common()[parts[0]] || !slices.Contains(all, parts[0]) {
			return false
		}
		topic = slices.DeleteFunc(topic, func(word string) bool { return slices.Contains(parts, word) })
		return true
	}
	asked.speakers = slices.DeleteFunc(speakers, func(name string) bool { return !named(name) })
	if named(q.Self) && len(asked.speakers) == 0 {
		asked.role = life.Assistant
	}
	asked.dateline = terms(slices.DeleteFunc(words(text), func(word string) bool { return common()[word] || slices.Contains(all, word) }))
	asked.terms = terms(slices.DeleteFunc(topic, func(word string) bool { return common()[word] }))
	if len(asked.terms) == 0 && asked.when.to.IsZero() {
		asked.terms = terms(all) // common words and names are all that there is to go by
	}
	return asked
}

// terms returns the distinct stems of words.
func terms(words []string) []string {
	var all []string
	stems := stemmer{}
	for _, word := range words {
		if stem := stems.stem(word); len(all) < maxTerms && !slices.Contains(all, stem) {
			all = append(all, stem)
		}
	}
	return all
}
