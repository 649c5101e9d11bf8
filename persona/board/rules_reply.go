package board

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode"

	"eternego/home/disk"
	"eternego/home/prose"
)

// reply is a run's last words, read by the reply format.
type reply struct {
	text    string // without the blocks
	verdict string // PASS, FAIL or ""
	refine  *proposal
	todos   []proposal
	broken  string // what is wrong with a block
}

// proposal is a todo as a reply words it.
type proposal struct {
	Title       passage   `json:"title"`
	Description passage   `json:"description"`
	Brief       passage   `json:"brief"`
	Body        passage   `json:"body"`
	Acceptance  passage   `json:"acceptance"`
	DependsOn   []passage `json:"dependsOn"`
}

// passage is text, which a model may give as a list of lines.
type passage string

func (p *passage) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) == nil {
		*p = passage(strings.Join(lines, "\n"))
		return nil
	}
	return json.Unmarshal(data, (*string)(p))
}

func (p proposal) draft() TodoDraft {
	return TodoDraft{
		Title:       prose.Clip(prose.Plain(string(p.Title)), maxTitle),
		Description: prose.Clip(strings.TrimSpace(string(cmp.Or(p.Description, p.Brief, p.Body))), maxText),
		Acceptance:  prose.Clip(strings.TrimSpace(string(p.Acceptance)), maxText),
	}
}

func parseReply(words string) reply {
	rest, blocks := cutBlocks(words)
	r := reply{text: strings.TrimSpace(rest)}
	r.verdict = verdictOf(r.text)
	if block, ok := blocks["refine"]; ok {
		if r.refine = new(proposal); !parseBlock(block, '{', r.refine) {
			r.broken = "its refine block is not a JSON object with the texts title, description and acceptance"
		}
	}
	if block, ok := blocks["todos"]; ok && !parseBlock(block, '[', &r.todos) {
		r.broken = "its todos block is not a JSON list of objects, each with a title"
	}
	r.todos = slices.DeleteFunc(r.todos, func(p proposal) bool { return p.draft().Title == "" })
	return r
}

func parseBlock(block string, opening byte, into any) bool {
	var plain json.RawMessage
	return disk.ParseJSON("", block, &plain) == nil && len(plain) > 0 && plain[0] == opening && json.Unmarshal(plain, into) == nil
}

// cutBlocks takes out the first fenced block tagged refine and the first tagged todos. One that is quoted inside another block stays.
func cutBlocks(words string) (rest string, blocks map[string]string) {
	blocks = map[string]string{}
	var kept, block strings.Builder
	var fence, tag string // of the open block; tag is set if it is being cut out
	for line := range strings.Lines(words) {
		bare := strings.TrimSpace(line)
		if fence == "" {
			fence, tag, bare = opening(bare)
			if _, again := blocks[tag]; again || tag != "refine" && tag != "todos" {
				tag = ""
			}
		}
		closes := fence != "" && strings.HasSuffix(bare, fence)
		if closes {
			bare = strings.TrimRight(bare, fence[:1])
		}
		if tag == "" {
			kept.WriteString(line)
		} else {
			block.WriteString(bare + "\n")
			blocks[tag] = block.String() // copies nothing
		}
		if closes {
			fence, tag = "", ""
			block.Reset()
		}
	}
	return kept.String(), blocks
}

// opening reads a line that may open a fenced block.
func opening(line string) (fence, tag, rest string) {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", "", line
	}
	info := strings.TrimLeft(line, line[:1])
	fence, info = line[:len(line)-len(info)], strings.TrimSpace(info)
	rest = strings.TrimLeftFunc(info, inWord)
	return fence, strings.ToLower(info[:len(info)-len(rest)]), rest
}

// verdictOf reads the first word. It looks through marks, emoji and a "Verdict:", lest a FAIL in bold pass as a report.
func verdictOf(text string) string {
	for range 2 {
		text = strings.TrimLeftFunc(text, func(r rune) bool { return r == '_' || r != '-' && !inWord(r) }) // a list may begin with any word
		rest := strings.TrimLeftFunc(text, inWord)
		word := strings.ToUpper(strings.TrimRight(text[:len(text)-len(rest)], "_"))
		if word == "PASS" || word == "FAIL" {
			return word
		} else if word != "VERDICT" {
			break
		}
		text = rest
	}
	return ""
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// outcome is what a run comes to.
type outcome struct {
	status  RunStatus
	kind    string // of one that is ok: verdict, report, refine or split
	why     string // it was stopped, or failed
	failed  bool   // an attempt, which takes the failure route
	later   *Later
	reply   reply
	outside bool
}

// What follows one of these is the cause as her Mind or the machine gave it, which may name her provider's address.
const (
	runFailed = "The run failed: "
	runCut    = "The run was cut short: "
)

// judge finds the outcome of a run; stopped is why it was stopped, if it was. The first match wins.
func judge(stopped string, result Result, err error) outcome {
	if stopped != "" {
		return outcome{status: RunStopped, why: stopped}
	}
	if later, ok := errors.AsType[*Later](err); ok {
		return outcome{status: RunStopped, why: runCut + later.Reason, later: later}
	}
	failure := outcome{status: RunError, failed: true, outside: result.Outside}
	if err != nil {
		failure.why = runFailed + strings.TrimSuffix(err.Error(), ".") + "."
		return failure
	}
	r := parseReply(result.Reply).answered(result.Answer, result.Review)
	o := outcome{status: RunOK, kind: "report", reply: r, outside: result.Outside}
	switch {
	case r.verdict == "FAIL":
		o.kind, o.failed, o.why = "verdict", true, r.text
	case r.broken != "":
		failure.why = "The reply broke the format: " + r.broken + "."
		return failure
	case r.refine != nil && len(r.todos) > 0:
		failure.why = "The reply broke the format: it has both a refine block and a todos block."
		return failure
	case len(r.todos) > 1:
		o.kind = "split"
	case len(r.todos) == 1:
		o.kind, o.reply.refine = "refine", &r.todos[0]
	case r.refine != nil:
		o.kind = "refine"
	case r.verdict != "":
		o.kind = "verdict"
	}
	return o
}
