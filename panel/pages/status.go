package pages

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"eternego/diary"
	"eternego/home"
	"eternego/install"
	"eternego/persona"
)

func statusScreen() screen {
	tabs := []tab{{"now", "Now"}, {"use", "Use"}, {"diary", "Diary"}, {"log", "Log"}, {"lifecycle", "Lifecycle"}}
	return screen{Name: "status", Label: "Status", Tabs: tabs, view: func(p *persona.Persona, data *page, _ *http.Request) (any, error) {
		switch data.Tab {
		case "use":
			spending, err := p.Spending(useDays)
			return useOf(spending), err
		case "log":
			lines, err := install.HerLog(p, logShown)
			for i := range lines {
				lines[i].Message = plainLog(lines[i])
			}
			return lines, err
		case "diary", "lifecycle":
			_, entries, err := p.Diary()
			slices.Reverse(entries)
			if data.Tab == "lifecycle" { // it must work whatever is broken
				err = nil
			}
			return diaryView{p.HasPhrase(), entries}, err
		}
		minutes, err := p.Health()
		return presentOf(data.Her, minutes, data.Zone, p.HasPhrase()), err
	}}
}

type diaryView struct {
	HasPhrase bool
	Entries   []diary.Entry // newest first; pruning bounds them
}

type presentView struct {
	Doing     string
	Stages    map[string]string
	Born      string
	HasPhrase bool
	Day       dayChart
}

// stageWords says what she does in each stage, and in none.
func stageWords() map[string]string {
	return map[string]string{
		"":            "She is awake, and at rest",
		"realize":     "She is taking in what has arrived",
		"understand":  "She is seeing where things stand",
		"recognize":   "She is thinking",
		"learn":       "She is learning something new",
		"decide":      "She is using her tools",
		"reflect":     "She is looking back on how it went",
		"consolidate": "She is going over her day",
		"archive":     "She is putting her day away",
	}
}

func presentOf(her *persona.Status, minutes []persona.Minute, zone *time.Location, hasPhrase bool) presentView {
	view := presentView{Born: her.Config.Birthday, HasPhrase: hasPhrase, Day: dayOf(minutes, zone)}
	if born, err := time.Parse(time.DateOnly, view.Born); err == nil {
		view.Born = born.Format("2 January 2006")
	}
	switch {
	case her.Status == home.Sick:
		view.Doing = "She is sick"
	case her.Status == home.Hibernate:
		view.Doing = "She is hibernating"
	case !her.Running:
		view.Doing = "She is stopped"
	default:
		view.Stages = stageWords()
		view.Doing = cmp.Or(view.Stages[her.Stage], "She is at work")
	}
	return view
}
