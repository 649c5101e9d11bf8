package recall

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxWord is the length past which a run of letters is data, such as base64, and is cut.
const maxWord = 64

var (
	//go:embed common.txt
	commonWords string
	//go:embed everyday.txt
	everydayWords string
	//go:embed irregular.txt
	irregularWords string
)

var (
	// common holds the words that say nothing of what a text is about.
	common = wordSet(commonWords)
	// everyday holds the words of small talk, which are never rare however small her archive.
	everyday = wordSet(everydayWords)
)

func wordSet(list string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
}

// irregular takes the forms that a stemmer cannot know, such as "bought", to their base.
var irregular = sync.OnceValue(func() map[string]string {
	bases := map[string]string{}
	for group := range strings.FieldsSeq(irregularWords) {
		forms := strings.Split(group, ",")
		for _, form := range forms[1:] {
			bases[form] = forms[0]
		}
	}
	return bases
})

// Fold returns text without letter case or accents, the form in which texts are compared.
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	plain := strings.Map(func(r rune) rune {
		switch {
		case r >= 0x300 && r <= 0x36f, r >= 0x591 && r <= 0x5bd, r >= 0x64b && r <= 0x652: // accents; Hebrew and Arabic vowel marks
			return -1
		case r == 'ø':
			return 'o'
		case r == 'ł':
			return 'l'
		case r == 'đ':
			return 'd'
		case r == 'ı':
			return 'i'
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(text)))
	return norm.NFC.String(plain)
}

// unspaced reports whether r is of a script that does not end each word with a space.
func unspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// words splits text into folded words. Where a script has no spaces, each pair
// of neighbouring characters counts as a word, and so does each ideograph.
func words(text string) []string {
	var all []string
	var from, to, letters int // of the word at hand
	var last rune
	text = Fold(text)
	end := func() {
		if letters > 0 {
			all = append(all, text[from:to])
		}
		letters = 0
	}
	for at, r := range text {
		if unspaced(r) {
			end()
			if last != 0 {
				all = append(all, string([]rune{last, r}))
			}
			if unicode.In(r, unicode.Han, unicode.Hangul) {
				all = append(all, string(r))
			}
			last = r
			continue
		}
		last = 0
		if !meaningful(r) && (letters == 0 || !unicode.IsMark(r)) {
			end()
			continue
		}
		if letters++; letters == 1 {
			from = at
		}
		if letters <= maxWord {
			to = at + utf8.RuneLen(r)
		}
	}
	end()
	return all
}

// stemmer takes words to their stems, and remembers the ones that it has seen.
type stemmer map[string]string

func (s stemmer) stem(word string) string {
	if known, ok := s[word]; ok {
		return known
	}
	word = strings.Clone(word) // or it would keep its whole text in memory
	base, ok := irregular()[word]
	if !ok {
		base = word
	}
	env := snowballstem.NewEnv(base)
	english.Stem(env)
	s[word] = env.Current()
	return s[word]
}
