package recall

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"eternego/home/life"
)

const (
	shortestPhrase = 3   // bytes: three letters, or one ideograph
	longestPhrase  = 500 // characters
	// sentenceReach is how many bytes on either side of a phrase go with it where no sentence ends, as in data.
	sentenceReach = 240
)

// Phrase is words to be found literally, also inside longer words, whatever their
// letter case, accents and spacing. It is not safe for concurrent use.
type Phrase struct {
	folded  string
	letters map[rune]string // the folded form of each character beyond ASCII that it has met
}

// NewPhrase refuses words that would be found nearly everywhere.
func NewPhrase(words string) (*Phrase, error) {
	p := &Phrase{letters: map[rune]string{'’': "'", '‘': "'", '“': `"`, '”': `"`}}
	p.folded = strings.TrimSpace(p.fold(words, nil))
	switch {
	case len(p.folded) < shortestPhrase || !strings.ContainsFunc(p.folded, meaningful):
		return nil, errors.New("that would match nearly everything; give at least three characters, with a letter or a digit among them")
	case utf8.RuneCountInString(words) > longestPhrase:
		return nil, errors.New("that is too long to be found word for word; give a few words that stand in it")
	}
	return p, nil
}

func meaningful(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// fold works a character at a time, so that it can say where in text each byte of its result comes from.
func (p *Phrase) fold(text string, origins *[]int) string {
	var out strings.Builder
	out.Grow(len(text))
	spaced := false
	for at, r := range text {
		switch space := unicode.IsSpace(r); {
		case space && spaced:
		case space:
			out.WriteByte(' ')
		case r < utf8.RuneSelf:
			out.WriteByte(byte(unicode.ToLower(r)))
		default:
			letter, known := p.letters[r]
			if !known {
				letter = norm.NFD.String(Fold(string(r)))
				p.letters[r] = letter
			}
			out.WriteString(letter)
		}
		for spaced = unicode.IsSpace(r); origins != nil && len(*origins) < out.Len(); {
			*origins = append(*origins, at)
		}
	}
	return out.String()
}

// find returns where the phrase stands in text, as offsets of bytes.
func (p *Phrase) find(text string) (places [][2]int) {
	if !strings.Contains(p.fold(text, nil), p.folded) {
		return nil
	}
	var origins []int
	folded := p.fold(text, &origins)
	origins = append(origins, len(text))
	for from := 0; ; from++ {
		at := strings.Index(folded[from:], p.folded)
		if at < 0 {
			return places
		}
		from += at
		if end := from + len(p.folded); origins[end] != origins[end-1] { // not half of a syllable
			places = append(places, [2]int{origins[from], origins[end]})
		}
	}
}

// sentences returns where the sentences that hold the phrase stand in text, in order and apart.
func (p *Phrase) sentences(text string) (all [][2]int) {
	for _, place := range p.find(text) {
		from, to := place[0], place[1]
		for from > 0 && text[from-1] != '\n' && !endsSentence(text, from) && (place[0]-from < sentenceReach || !utf8.RuneStart(text[from])) {
			from--
		}
		for to < len(text) && text[to] != '\n' && !endsSentence(text, to) && (to-place[1] < sentenceReach || !utf8.RuneStart(text[to])) {
			to++
		}
		from = place[0] - len(strings.TrimPrefix(strings.TrimLeft(text[from:place[0]], " \t"), "- "))
		if last := len(all) - 1; last >= 0 && from <= all[last][1] {
			all[last][1] = max(to, all[last][1])
		} else {
			all = append(all, [2]int{from, to})
		}
	}
	return all
}

// unfinished is the stop of an initial, a title or a list's number.
var unfinished = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:(?:^|[\s.(])(?:\pL|(?i:dr|dra|mr|mrs|ms|mme|prof|sr|sra|st|vs))|(?:^|\n) *\d{1,3})\.$`)
})

// endsSentence reports whether one ends right before text[at].
func endsSentence(text string, at int) bool {
	last, _ := utf8.DecodeLastRuneInString(text[:at])
	switch last {
	case '。', '！', '？':
		return true
	case '!', '?':
		return text[at] == ' '
	case '.':
		const lookBack = 12
		return text[at] == ' ' && !unfinished().MatchString(text[max(0, at-lookBack):at])
	}
	return false
}

// Quotes returns the sentences of text that hold the phrase.
func (p *Phrase) Quotes(text string) (quotes []string) {
	for _, place := range p.sentences(text) {
		quotes = append(quotes, text[place[0]:place[1]])
	}
	return quotes
}

// Redact returns text with life.Gap for each sentence that holds the phrase.
func (p *Phrase) Redact(text string) string {
	return p.without(text, func(before, after string) (string, string) { return before + life.Gap, after })
}

// Cut returns text without the sentences that hold the phrase. A line of which nothing else is left goes too.
func (p *Phrase) Cut(text string) string {
	return p.without(text, func(before, after string) (string, string) {
		line := strings.LastIndexByte(before, '\n') + 1
		rest, _, _ := strings.Cut(after[:min(len(after), sentenceReach)], "\n")
		if len(rest) < sentenceReach && !strings.ContainsFunc(before[line:]+rest, meaningful) {
			return before[:line], strings.TrimPrefix(after[len(rest):], "\n")
		}
		if line == len(before) {
			return before, strings.TrimLeft(after, " ")
		}
		return strings.TrimRight(before, " "), after
	})
}

// without takes sentences out until none is left, since closing a gap can spell the phrase anew.
// join is given the text on either side of a gap, as far as the next one, and returns what stays of it.
func (p *Phrase) without(text string, join func(before, after string) (string, string)) string {
	for places := p.sentences(text); len(places) > 0; places = p.sentences(text) {
		var out strings.Builder
		kept := text[:places[0][0]]
		for i, place := range places {
			end := len(text)
			if i+1 < len(places) {
				end = places[i+1][0]
			}
			before, after := join(kept, text[place[1]:end])
			line := strings.LastIndexByte(before, '\n') + 1
			if len(before)-line > 2*sentenceReach { // so that one long line is not copied over and over
				line = len(before) - sentenceReach
			}
			out.WriteString(before[:line])
			kept = before[line:] + after
		}
		text = out.String() + kept
	}
	return text
}
