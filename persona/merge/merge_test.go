package merge

import (
	"slices"
	"strings"
	"testing"
)

func TestMergeEdits(t *testing.T) {
	for name, c := range map[string][4]string{
		"nobody else":            {"a|b", "b||a|c", "a|b", "b||a|c"},
		"both add":               {"a", "a|m", "a|t", "a|m|t"},
		"both begin":             {"", "m", "t", "m|t"},
		"both add the same":      {"a", "a|x", "a|x", "a|x"},
		"other lines":            {"a|b|c", "A|b|c", "a|b|C", "A|b|C"},
		"one line in two ways":   {"a|b|c", "a|m|c", "a|t|c", "a|m|t|c"},
		"each removes one":       {"a|b|c", "b|c", "a|b", "b"},
		"removed and reworded":   {"a|b", "a", "a|B", "a|B"},
		"emptied":                {"a|b", "", "a|b|t", "t"},
		"they reorder":           {"a|b|c", "a|b|c|m", "c|b|a", "c|m|b|a"},
		"I reorder":              {"a|b|c", "c|b|a", "a|b|c|t", "c|t|b|a"},
		"paragraphs":             {"a||b", "a||m||b", "a||b||t", "a||m||b||t"},
		"under its heading":      {"#x|a||#y|b", "#x|a||#y|b|m", "#x|a|t||#y|b", "#x|a|t||#y|b|m"},
		"a line that is doubled": {"a|-|b", "a|-|b|-|m", "t|a|-|b", "t|a|-|b|-|m"},
	} {
		lines := func(i int) []string { return linesOf(strings.ReplaceAll(c[i], "|", "\r\n")) }
		if got := strings.Join(mergeEdits(lines(0), lines(1), lines(2)), "|"); got != c[3] {
			t.Errorf("%s: got %q, want %q", name, got, c[3])
		}
	}
}

func FuzzMergeEditsLosesNoNewLine(f *testing.F) {
	f.Add("a\nb", "a\nm\n\nb", "b\nt\nt")
	f.Fuzz(func(t *testing.T, was, mine, theirs string) {
		merged := mergeEdits(linesOf(was), linesOf(mine), linesOf(theirs))
		for _, line := range slices.Concat(linesOf(mine), linesOf(theirs)) {
			kept := slices.Contains(linesOf(mine), line) && slices.Contains(linesOf(theirs), line)
			if strings.TrimSpace(line) != "" && (kept || !slices.Contains(linesOf(was), line)) && !slices.Contains(merged, line) {
				t.Errorf("%q is not in %q", line, merged)
			}
		}
	})
}
