package recall_test

import (
	"strings"
	"testing"

	"eternego/home/recall"
)

func TestForgettingTakesTheSentenceOfALiteralPhrase(t *testing.T) {
	data := strings.Repeat("é", 500)
	for _, each := range []struct{ phrase, text, redacted, cut string }{
		{"jose", "Hi. I saw JOSÉ today! Bye.", "Hi. […] Bye.", "Hi. Bye."},
		{"José", "- One\n- Jose\u0301's dog\n- Two\n", "- One\n- […]\n- Two\n", "- One\n- Two\n"},
		{"jose", "- José cooks. Ana bakes.", "- […] Ana bakes.", "- Ana bakes."},
		{"okafor", "I see Dr. J. Okafor weekly. It helps.", "[…] It helps.", "It helps."},
		{"rua  das flores", "At Rua\n  das Flores 3. Ring.", "[…] Ring.", "Ring."},
		{"strasse", "1. Die Straße\n2. Weiter", "[…]\n2. Weiter", "2. Weiter"},
		{"o'neil", "Ask O’Neil", "[…]", ""},
		{"東京", "晴れです。東京に行く。またね。", "晴れです。[…]またね。", "晴れです。またね。"},
		{"하", "한국", "한국", "한국"},
		{"a.*b", "axxb. And a.*b too.", "axxb. […]", "axxb."},
		{`"cat" OR dog`, "cat dog", "cat dog", "cat dog"},
		{"key", "The key! Fine. Keys again? Done.", "[…] Fine. […] Done.", "Fine. Done."},
		{"one two", "one\nSay one two.\ntwo", "one\n[…]\ntwo", ""},
		{"pin", data + "pin" + data, data[:760] + "[…]" + data[:760], data[:760] + data[:760]},
	} {
		phrase, err := recall.NewPhrase(each.phrase)
		if err != nil {
			t.Fatal(err)
		}
		if got := phrase.Redact(each.text); got != each.redacted {
			t.Errorf("%q redacted of %q = %q, want %q", each.text, each.phrase, got, each.redacted)
		}
		if got := phrase.Cut(each.text); got != each.cut {
			t.Errorf("%q cut of %q = %q, want %q", each.text, each.phrase, got, each.cut)
		}
	}
}

func FuzzForgettingLeavesNoMatch(f *testing.F) {
	f.Add("aba", "ababa. ab\xffa ABA\naba")
	f.Add("a […", "a a a. a […]")
	f.Add("ß. ß", "SS. ss. \u0301ß.")
	f.Fuzz(func(t *testing.T, words, text string) {
		phrase, err := recall.NewPhrase(words)
		if err != nil {
			return
		}
		for _, left := range []string{phrase.Redact(text), phrase.Cut(text)} {
			if len(phrase.Quotes(left)) > 0 || len(phrase.Quotes(text)) == 0 && left != text {
				t.Errorf("%q without %q = %q", text, words, left)
			}
		}
	})
}
