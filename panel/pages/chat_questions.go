package pages

import (
	"html/template"
	"strings"

	"eternego/home/life"
	"eternego/persona"
)

// asking is a question as the chat puts it.
type asking struct {
	life.Approval
	Who, Where string
	Leave      []grantInWords // what a lasting yes allows
	Detail     stepDetail
}

// Questions renders what waits for approval, in any thread.
func Questions(p *persona.Persona) template.HTML { return questions(p, "") }

// questions renders those of one thread, or of any if it is "".
func questions(p *persona.Persona, thread string) template.HTML {
	open, _ := p.Questions() // her banner tells of a record that cannot be read
	var all []asking
	for _, question := range open {
		if thread != "" && question.Thread != thread {
			continue
		}
		each := asking{Approval: question, Who: p.Name(), Detail: detail(question.Tool, question.Args, "", len(question.Args))}
		if question.Thread != life.Main {
			each.Where = threadTitle(question.Thread)
		}
		for _, need := range question.Needs {
			words := inWords(need)
			words.Before = strings.ToLower(words.Before)
			each.Leave = append(each.Leave, words)
		}
		all = append(all, each)
	}
	return render("chat-questions", all)
}
