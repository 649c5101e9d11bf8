package prose

import "testing"

func TestTextIsFittedInWholeCharacters(t *testing.T) {
	names := []string{"a", "b", "c"}
	for i, each := range [][2]string{
		{Line(" a\n\tb  c "), "a b c"},
		{Plain("\uFEFFa\x1b[2J\xffb"), "a [2J\uFFFDb"},
		{Head("żółw", 3), "żół"},
		{Head("żółw", -1), ""},
		{Clip("żółw", 4), "żółw"},
		{Clip("żółw", 3), "żó…"},
		{Clip("żółw", 0), "…"},
		{Clip("", 0), ""},
		{Brief("one\n two three", 8), "one two…"},
		{HeadBytes("żółw", 3), "ż"},
		{HeadBytes("\x80\x80", 1), ""},
		{ClipBytes("żółw", 7), "żółw"},
		{ClipBytes("żółw", 5), "żó…"},
		{Count(1, "todo"), "1 todo"},
		{Count(1200, "todo"), "1,200 todos"},
		{Some(names, 1), "a, and 2 more"},
		{Some(names, 3), "a, b, c"},
		{Fence("", "```\nx"), "``````\n```\nx\n``````"},
	} {
		if each[0] != each[1] {
			t.Errorf("case %d is %q, want %q", i+1, each[0], each[1])
		}
	}
}
