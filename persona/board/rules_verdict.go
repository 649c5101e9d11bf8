package board

import (
	"regexp"
	"strings"
	"sync"
)

const askVerdict = "The board cannot tell from your reply whether this todo may go on. " +
	"Answer PASS if its acceptance is met, or else FAIL and what is unmet. Begin with that word."

// failing finds a reply that opens with its failure, or gives FAIL as its verdict on a later line.
var failing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i:\A[^\pL\d-]*(?:fail(?:ed|s|ure)|rejected|not passed)(?:[^\pL\d]|\z))|` +
		`(?im:^[^\pL\d]*(?:final |overall |review )?(?:verdict|result|status|review)[^\pL\d]+fail(?:ed|s|ure)?[^\pL\d]*$)|` +
		`(?m:^[^\pL\d-]*FAIL(?:ED)?[^\pL\d]*$)`)
})

// Question returns what to ask, once, of a run whose reply would pass without saying so: a review
// with no verdict, or a report that reads as a failure. It is "" if the reply can be taken as it is.
func (j *Job) Question(words string) string {
	r := parseReply(words)
	if r.plain() && (j.Review || failing().MatchString(r.text)) {
		return askVerdict
	}
	return ""
}

// plain reports whether a reply is only a report.
func (r reply) plain() bool {
	return r.verdict == "" && r.broken == "" && r.refine == nil && len(r.todos) == 0
}

// answered returns a reply with the verdict that her answer to the Question gives it.
// One that reads as a failure is one, unless she has said PASS.
func (r reply) answered(answer string, review bool) reply {
	if !r.plain() {
		return r
	}
	answer = strings.TrimSpace(answer)
	switch said := verdictOf(answer); {
	case said == "PASS" && !review:
		return r
	case said != "":
		r.verdict = said
	case failing().MatchString(r.text) || failing().MatchString(answer):
		r.verdict = "FAIL"
	default:
		return r
	}
	r.text = strings.TrimSpace(answer + "\n\n" + r.text)
	return r
}

// reviews reports whether t has come to its lane to be judged: the last word on it is that the work is done, and the lane can send it back.
func (v view) reviews(t *todo, thread []Remark) bool {
	done := false
	for _, r := range thread {
		if r.Kind != Note {
			done = r.Kind == Report || r.Pass // a worker may begin her report with PASS
		}
	}
	p := v.projects[t.Project]
	back := p.lane(p.lane(t.Lane).Failure)
	return done && back != nil && back.ID != t.Lane && back.Success == t.Lane
}
