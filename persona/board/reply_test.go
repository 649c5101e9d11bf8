package board

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"eternego/home/prose"
)

var replies = map[string]string{
	"":                               `ok report ""`,
	"Did it.":                        `ok report "Did it."`,
	"  pass: all met":                `ok verdict PASS "pass: all met"`,
	"Passing thought":                `ok report "Passing thought"`,
	"PASS_RATE is 9":                 `ok report "PASS_RATE is 9"`,
	"❌ FAIL: no tests":               `ok verdict FAIL "❌ FAIL: no tests"`,
	"> [__FAIL__]":                   `ok verdict FAIL "> [__FAIL__]"`,
	"- Fail early":                   `ok report "- Fail early"`,
	"FAILED: no tests":               `ok verdict FAIL "FAILED: no tests"`,
	"No beans.\n**Verdict:** fail":   `ok verdict FAIL "No beans.\n**Verdict:** fail"`,
	"No beans.\n\n**FAIL**":          `ok verdict FAIL "No beans.\n\n**FAIL**"`,
	"Mended:\n--- FAIL: TestA":       `ok report "Mended:\n--- FAIL: TestA"`,
	"Failsafe added":                 `ok report "Failsafe added"`,
	"It would FAIL":                  `ok report "It would FAIL"`,
	"## Verdict: **FAIL**":           `ok verdict FAIL "## Verdict: **FAIL**"`,
	"FAIL\n```todos\nrubbish\n```":   `ok verdict FAIL "FAIL"`,
	"```todos\n[]\n```\nNothing.":    `ok report "Nothing."`,
	"```refine\n[]\n```":             `error  ""`,
	"```refine\n```":                 `error  ""`,
	"```todos\n[{\"title\": 1}]":     `error  ""`,
	"```todos\n[{\"title\": \"A\"},": `error  ""`,

	"So:\r\n```Refine\r\n{\"brief\": \"B\",}\r\n```\r\nok":                               `ok refine "So:\r\nok" |B|`,
	"```refine {\"acceptance\": [\"a\", \"b\"]}```":                                      "ok refine \"\" ||a\nb",
	"~~~todos\n[{\"title\": \" A\\n1 \", \"body\": \"```go\"}, {\"brief\": \"x\"}]\n~~~": "ok refine \"\" A 1|```go|",
	"```todos\n[{\"title\": \"A\"}, {\"title\": \"B\", \"size\": 3}]":                    `ok split "" 2`,
	"````md\n```todos\nlike so\n```\n````":                                               "ok report \"````md\\n```todos\\nlike so\\n```\\n````\"",
	"```refine\n{}\n```\n```refine\nagain\n```":                                          "ok refine \"```refine\\nagain\\n```\" ||",
	"```refine\n{}\n```\n```todos\n[{\"title\": \"A\"}]\n```":                            `error  ""`,
}

func TestRepliesAreReadByTheFormat(t *testing.T) {
	for words, want := range replies {
		o := judge("", Result{Reply: words}, nil)
		got := fmt.Sprintf("%s %s %q", o.status, strings.TrimSpace(o.kind+" "+o.reply.verdict), o.reply.text)
		switch o.kind {
		case "refine":
			d := o.reply.refine.draft()
			got += " " + d.Title + "|" + d.Description + "|" + d.Acceptance
		case "split":
			got += fmt.Sprint(" ", len(o.reply.todos))
		}
		equal(t, fmt.Sprintf("the outcome of %q", words), got, want)
	}
}

func FuzzReply(f *testing.F) {
	for words := range replies {
		f.Add(words)
	}
	f.Fuzz(func(t *testing.T, words string) {
		o := judge("", Result{Reply: words}, nil)
		if (o.status == RunOK) != (o.kind != "") || o.status == RunError && !strings.Contains(o.why, "broke the format") {
			t.Errorf("it is %s, %q, for the reason %q", o.status, o.kind, o.why)
		}
		if o.kind == "split" && (len(o.reply.todos) < 2 || o.reply.refine != nil) || o.kind == "refine" && o.reply.refine == nil {
			t.Errorf("a %s of %+v", o.kind, o.reply)
		}
		for _, piece := range o.reply.todos {
			if title := piece.draft().Title; title == "" || title != prose.Plain(title) || utf8.RuneCountInString(title) > maxTitle {
				t.Errorf("a piece is called %q", title)
			}
		}
		if !strings.Contains(words, "```") && !strings.Contains(words, "~~~") && o.reply.text != strings.TrimSpace(words) {
			t.Errorf("words with no block became %q", o.reply.text)
		}
		if failed := judge("", Result{Reply: "FAIL\n" + words}, nil); failed.status != RunOK || !failed.failed {
			t.Errorf("after FAIL it is %+v", failed)
		}
	})
}
