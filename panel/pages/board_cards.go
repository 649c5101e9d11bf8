package pages

import (
	"html/template"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"eternego/home/prose"
	"eternego/persona/board"
)

// reasonBytes is how much of a reason a card shows. The todo's own page has all of it.
const reasonBytes = 240

// todoCard is a todo as lanes and lists show it.
type todoCard struct {
	board.Card
	Word, Tone string // its state, and that state's class
	Why        template.HTML
	Tags       []board.Label
	Day        string // on which it is due
	Late       bool
	Where      string // its project, in a list of several
	AutoRun    bool   // of that project
}

// tally is how many todos are in a state.
type tally struct {
	State      board.State
	Word, Tone string
	Count      int
}

func toneOf(state board.State) string { return "is-" + strings.ReplaceAll(string(state), " ", "-") }

func stateWord(state board.State) string {
	return strings.ToUpper(string(state[:1])) + string(state[1:])
}

// reasonOf is sentence for words that may have their own ending.
func reasonOf(text string) template.HTML {
	text = strings.TrimSpace(text)
	if last, _ := utf8.DecodeLastRuneInString(text); text != "" && !strings.ContainsRune(".?!…", last) {
		return sentence(text)
	}
	return template.HTML(strings.TrimSuffix(string(sentence(text)), "."))
}

func (p *boardPage) card(c board.Card) todoCard {
	card := todoCard{Card: c, Word: stateWord(c.State), Tone: toneOf(c.State), Why: reasonOf(prose.ClipBytes(c.Reason, reasonBytes)), Tags: p.Tags(c.Labels)}
	if c.Approval != "" {
		card.Word, card.Tone = "Asks you", "is-asking"
	}
	if due, err := time.Parse(time.DateOnly, c.Due); err == nil {
		now := time.Now().In(p.Zone)
		card.Late = c.Due < now.Format(time.DateOnly) && !c.Done && !c.Archived
		switch {
		case c.Due == now.Format(time.DateOnly):
			card.Day = "today"
		case c.Due == now.AddDate(0, 0, 1).Format(time.DateOnly):
			card.Day = "tomorrow"
		case due.Year() == now.Year():
			card.Day = due.Format("2 Jan")
		default:
			card.Day = due.Format("2 Jan 2006")
		}
	}
	return card
}

// Tags gives labels their colours.
func (p *boardPage) Tags(names []string) (tags []board.Label) {
	for _, name := range names {
		if at := slices.IndexFunc(p.Labels, func(l board.Label) bool { return l.Name == name }); at >= 0 {
			tags = append(tags, p.Labels[at])
		}
	}
	return tags
}

// States lists every state, the most pressing first, with how many of c are in it.
func (*boardPage) States(c board.Counts) []tally {
	all := []tally{
		{State: board.HandedBack, Count: c.HandedBack}, {State: board.Running, Count: c.Running}, {State: board.Queued, Count: c.Queued},
		{State: board.Blocked, Count: c.Blocked}, {State: board.Waiting, Count: c.Waiting}, {State: board.Parked, Count: c.Parked},
		{State: board.Done, Count: c.Done},
	}
	for i, each := range all {
		all[i].Word, all[i].Tone = stateWord(each.State), toneOf(each.State)
	}
	return all
}

// labelChoice is a label in a form.
type labelChoice struct {
	board.Label
	Held bool
}

// maxLabelChoices is how many labels a form offers beside those that are held. Any other can be typed.
const maxLabelChoices = 40

// Choices lists the labels that a form offers.
func (p *boardPage) Choices(held []string) (all []labelChoice) {
	for i, label := range p.Labels {
		if has := slices.Contains(held, label.Name); has || i < maxLabelChoices {
			all = append(all, labelChoice{label, has})
		}
	}
	return all
}
