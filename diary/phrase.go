// Package diary writes, checks and restores the encrypted copy of a persona
// that her 24 words open on any machine.
package diary

import (
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"filippo.io/age"
	"github.com/agnivade/levenshtein"
	"github.com/btcsuite/btcutil/bech32"
	"github.com/tyler-smith/go-bip39"

	"eternego/home/disk"
	"eternego/home/recall"
)

const (
	phraseWords = 24
	maxTyped    = 4096
	// keyLabel is part of the format: another label is another key.
	keyLabel = "eternego diary v1"
)

// Phrase is a recovery phrase: 24 words of the BIP-39 English list, with single spaces between.
type Phrase string

// newPhrase draws a phrase.
func newPhrase() (Phrase, error) {
	entropy, err := bip39.NewEntropy(256)
	if err != nil {
		return "", err
	}
	words, err := bip39.NewMnemonic(entropy)
	return Phrase(words), err
}

// ParsePhrase reads a phrase as people keep one: in any letter case, numbered,
// on many lines, with commas, or with each word cut to four letters or more. It may
// stand under a title, beside a note, or in the JSON that her creation printed.
func ParsePhrase(typed string) (Phrase, error) {
	if len(typed) > maxTyped {
		return "", errors.New("that is far longer than a recovery phrase; give only her 24 words")
	}
	words, err := phraseIn(recall.Fold(disk.Text([]byte(typed))))
	if err != nil {
		return "", err
	}
	list := bip39.GetWordList()
	for i, word := range words {
		at, exact := slices.BinarySearch(list, word)
		if !exact && (len(word) < 4 || at == len(list) || !strings.HasPrefix(list[at], word)) {
			return "", fmt.Errorf("word %d, %q, is not a recovery word; the nearest is %q, so check how it is written", i+1, word, nearest(word, list))
		}
		words[i] = list[at]
	}
	if len(words) != phraseWords {
		return "", fmt.Errorf("a recovery phrase has %d words and this has %d; give all of her words, in order", phraseWords, len(words))
	}
	return Phrase(strings.Join(words, " ")), nil
}

// phraseIn returns the words of the one part of text that has as many as a phrase, or else all its words.
func phraseIn(text string) ([]string, error) {
	all := inOrder(text)
	var found []string
	for _, gap := range []string{"\n\n", "\n", `"`, ":"} {
		_, afterTitle, _ := strings.Cut(strings.TrimSpace(text), gap)
		for _, part := range append(strings.Split(text, gap), afterTitle) {
			switch words := inOrder(part); {
			case len(words) != phraseWords:
			case found != nil && !slices.Equal(words, found):
				return nil, errors.New("that seems to hold more than one recovery phrase; give only her 24 words")
			default:
				found = words
			}
		}
	}
	if found == nil {
		return all, nil
	}
	return found, nil
}

// inOrder returns the words of text. If each has a number of its own they follow those, as when a sheet in columns is copied row by row.
func inOrder(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	numbers := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	if len(numbers) != len(words) {
		return words
	}
	ordered := make([]string, len(words))
	for i, number := range numbers {
		n, _ := strconv.Atoi(number) // too many digits are no place
		if n < 1 || n > len(words) || ordered[n-1] != "" {
			return words
		}
		ordered[n-1] = words[i]
	}
	return ordered
}

func nearest(word string, list []string) string {
	distance := func(candidate string) int {
		edits := 2 * levenshtein.ComputeDistance(word, candidate)
		if len(word) >= 4 && strings.HasPrefix(candidate, word[:4]) { // four letters tell the words apart
			edits -= 3
		}
		return edits
	}
	return slices.MinFunc(list, func(a, b string) int { return distance(a) - distance(b) })
}

// Identity returns the age identity that the phrase stands for.
func (p Phrase) Identity() (*age.HybridIdentity, error) {
	key, err := hkdf.Key(sha256.New, bip39.NewSeed(string(p), ""), nil, keyLabel, 32)
	if err != nil {
		return nil, err
	}
	fives, err := bech32.ConvertBits(key, 8, 5, true)
	if err != nil {
		return nil, err
	}
	encoded, err := bech32.Encode("age-secret-key-pq-", fives)
	if err != nil {
		return nil, err
	}
	return age.ParseHybridIdentity(strings.ToUpper(encoded))
}

// Wrong is the error of a phrase that opens nothing. The checksum is
// only a hint here, since phrases from the Python Eternego have none.
func (p Phrase) Wrong() error {
	if !bip39.IsMnemonicValid(string(p)) {
		return errors.New("these words do not open this diary, and their checksum suggests that one is mistyped or out of order; check them against what you wrote down")
	}
	return errors.New("these words do not open this diary; give the recovery phrase of the persona who wrote it")
}
