package organs

import (
	"fmt"
	"strings"
	"testing"
)

// filtered returns what is said, thought and called when text arrives in pieces of size bytes.
func filtered(text string, size int) (said, thought, called string) {
	f := &speechFilter{tools: []Tool{{Name: "shell"}}, hear: func(delta Delta) {
		switch {
		case delta.Restart:
			said = ""
		case delta.Thinking:
			thought += delta.Text
		default:
			said += delta.Text
		}
	}}
	for at := 0; at < len(text); at += size {
		f.write(text[at:min(len(text), at+size)])
	}
	reply := Reply{Calls: f.finish()}
	repair(&Request{}, &reply)
	for _, call := range reply.Calls {
		called += fmt.Sprintf("%s%s", call.Name, call.Args) + map[bool]string{true: " held;", false: ";"}[call.Broken != ""]
	}
	return said, thought, called
}

const (
	written = `{"name": "shell", "arguments": {"command": "ls"}}`
	tagged  = "<tool_call>\n" + written + "\n</tool_call>"
	parsed  = `shell{"command":"ls"}`
)

var speeches = []struct{ text, said, thought, called string }{
	{"<think>a < b</think>\n\nHello.\n", "Hello.", "a < b", ""},
	{"Well <think>hm</think>yes", "Well yes", "hm", ""},
	{"it was opened for me</think>Hello.", "Hello.", "it was opened for me", ""},
	{"<think>never closed", "", "never closed", ""},
	{"It uses <think> and </think> tags.", "It uses <think> and </think> tags.", "", ""},
	{"Strip up to </think> and keep it.", "Strip up to </think> and keep it.", "", ""},
	{"The <think>s are odd", "The <think>s are odd", "s are odd", ""},
	{"1 < 2 and <thin", "1 < 2 and <thin", "", ""},
	{"Use `<think>` tags", "Use `<think>` tags", "", ""},
	{tagged, "", "", parsed + ";"},
	{"<think>x</think>" + tagged + "\n" + tagged, "", "x", parsed + ";" + parsed + ";"},
	{"[Sat 2027-01-02 14:00 UTC] Hello.", "Hello.", "", ""},
	{"[Sat 2027-01-02 14:00 +0530]\n" + written, "", "", parsed + ";"},
	{"[Sat 2027-01-02] was the day", "[Sat 2027-01-02] was the day", "", ""},
	{"[Sat 2027-01-02 14:00 at the dentist]", "[Sat 2027-01-02 14:00 at the dentist]", "", ""},
	{"[Sat", "[Sat", "", ""},
	{" " + written, "", "", parsed + ";"},
	{`{"name": "shell", "parameters": {"command": "ls"}}`, "", "", parsed + ";"},
	{"<tool_call>" + written[:30], "", "", "shell{} held;"},
	{"I would call: " + tagged, "I would call:", "", parsed + " held;"},
	{"Like this:\n```\n" + tagged + "\n```", "Like this:\n```\n" + tagged + "\n```", "", ""},
	{"```json\n" + written + "\n```", "```json\n" + written + "\n```", "", ""},
	{"> <tool_call>" + written, "> <tool_call>" + written, "", ""},
	{tagged + " is how it looks", tagged + " is how it looks", "", ""},
	{"Let me look.\n<function=shell>\n<parameter=command>\nls\n</parameter>\n</function>\n</tool_call>", "Let me look.", "", "unknown{} held;"},
	{"[TOOL_CALLS][" + written + "]", "", "", "unknown{} held;"},
	{"<|python_tag|>" + written, "", "", "unknown{} held;"},
	{"It writes <function=x> or [TOOL_CALLS] [1].", "It writes <function=x> or [TOOL_CALLS] [1].", "", ""},
	{"```\n<function=shell>\n```", "```\n<function=shell>\n```", "", ""},
	{`{"name": "Ada", "age": 3}`, `{"name": "Ada", "age": 3}`, "", ""},
}

func TestThinkingAndWrittenCallsStayOutOfSpeech(t *testing.T) {
	for _, c := range speeches {
		for size := 1; size <= len(c.text); size++ {
			if said, thought, called := filtered(c.text, size); said != c.said || thought != c.thought || called != c.called {
				t.Fatalf("%q in pieces of %d: said %q, thought %q, called %q", c.text, size, said, thought, called)
			}
		}
	}
}

func FuzzSpeechDoesNotDependOnItsPieces(f *testing.F) {
	for _, c := range speeches {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		said, thought, called := filtered(text, 1)
		if s, th, c := filtered(text, len(text)+1); s != said || th != thought || c != called {
			t.Errorf("whole: %q %q %q; by bytes: %q %q %q", s, th, c, said, thought, called)
		}
	})
}

func FuzzConstrainedWordsArriveWhole(f *testing.F) {
	f.Add("a \"b\"\n😀 \\ \u2028", 3)
	f.Fuzz(func(t *testing.T, words string, size int) {
		words, size = strings.ToValidUTF8(words, ""), 1+max(size, -size)%7&7
		if _, copied := stampAt(words); copied {
			t.Skip()
		}
		heard := ""
		s := &sayStream{hear: func(delta Delta) { heard += delta.Text }}
		answer := []rune(`{"tool": "reply", "arguments": {"text": ` + quoted(words) + `}}`)
		for at := 0; at < len(answer); at += size {
			s.pass(Delta{Text: string(answer[at:min(len(answer), at+size)])})
		}
		if said, _ := s.finish(string(answer)); said != words || heard != words {
			t.Errorf("said %q and heard %q, want %q", said, heard, words)
		}
	})
}
