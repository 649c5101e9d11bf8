package recall

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"eternego/home/life"
)

// traits is what kind of thing a line says, whatever it is about.
type traits int

const (
	asks traits = 1 << iota
	tellsTime
	ofSelf
	ofOther
	names
	opens // it is the first after a pause
)

const (
	pause = time.Hour // ends a talk
	fresh = 60        // messages for which a word that was used is not new
)

var timeWords = wordSet("yesterday today tomorrow tonight ago last next recently just since week weekend month year " + weekdays)

// sought returns the traits of a line that would answer a question of these words.
func sought(question []string) (seeks traits) {
	if len(question) == 0 {
		return 0
	}
	if question[0] == "when" || slices.Index(question, "long") == 1 {
		seeks |= tellsTime
	}
	if slices.Contains([]string{"where", "who", "which"}, question[0]) || slices.Contains(question, "name") {
		seeks |= names
	}
	return seeks
}

// reading is what the index keeps of a message.
type reading struct {
	terms  []string
	traits traits
	novel  int
}

// talk reads messages in order, each in the light of those before it.
type talk struct {
	stems stemmer
	used  map[string]int64 // the last message in which each stem stood
	last  time.Time
}

// talkSoFar returns a talk that has read the messages indexed last.
func (x *Index) talkSoFar(stems stemmer) (*talk, error) {
	t := &talk{stems: stems, used: map[string]int64{}}
	recent, err := x.life.Between(x.indexed-fresh, x.indexed, fresh)
	for i := range recent {
		if searchable(&recent[i]) {
			recent[i].Attached = ""
			t.read(&recent[i])
		}
	}
	return t, err
}

func (t *talk) read(m *life.Message) (r reading) {
	if strings.ContainsAny(m.Text, "?？") {
		r.traits |= asks
	}
	if m.Time.Sub(t.last).Abs() > pause {
		r.traits |= opens
	}
	if namesSomething(m.Text) {
		r.traits |= names
	}
	t.last, r.terms = m.Time, words(m.Text)
	for i, word := range r.terms {
		switch word {
		case "i", "my", "me", "we", "our":
			r.traits |= ofSelf
		case "you", "your":
			r.traits |= ofOther
		}
		if timeWords()[word] {
			r.traits |= tellsTime
		}
		r.terms[i] = t.stems.stem(word)
		if at, ok := t.used[r.terms[i]]; (!ok || m.ID-at > fresh) && !common()[word] {
			r.novel++
		}
		t.used[r.terms[i]] = m.ID
	}
	for _, word := range words(m.Attached) {
		r.terms = append(r.terms, t.stems.stem(word))
	}
	return r
}

// namesSomething reports whether a word with a capital follows a plain one, as a name does in the middle of a sentence.
func namesSomething(text string) bool {
	plain := false
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimLeft(word, `"'“‘`)
		first, size := utf8.DecodeRuneInString(word)
		if second, _ := utf8.DecodeRuneInString(word[size:]); plain && unicode.IsUpper(first) && unicode.IsLetter(second) {
			return true
		}
		last, _ := utf8.DecodeLastRuneInString(word)
		plain = unicode.IsLower(first) && unicode.IsLower(last)
	}
	return false
}
