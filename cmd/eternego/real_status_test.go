//go:build real

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"eternego/home"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/persona/personatest"
)

// giveHerAPast puts a day of health and a month of use behind her.
func giveHerAPast(v visitor) {
	h := v.root.Home(v.her.ID)
	ago := func(hours float64) time.Time { return time.Now().Add(-time.Duration(hours * float64(time.Hour))) }
	write := func(path string, marks ...home.HealthMark) {
		var lines []byte
		for _, mark := range marks {
			line, _ := json.Marshal(mark)
			lines = append(append(lines, line...), '\n')
		}
		personatest.Must(v.T, os.WriteFile(path, lines, 0o600))
	}
	write(v.root.Path("health.jsonl"), home.HealthMark{Time: ago(14), Was: home.Running}, home.HealthMark{Time: ago(9), Was: home.Off})
	marks := []home.HealthMark{
		{Time: ago(20), Was: home.Running}, {Time: ago(18), Was: home.Hibernating},
		{Time: ago(5), Was: home.Running}, {Time: ago(5), Fault: "sick"}, {Time: ago(4.4), Was: home.Ailing},
	}
	for i, hours := range []float64{23, 22.2, 17, 16.5, 15, 8.7, 8, 5.1, 4.3, 2, 1.2} {
		marks = append(marks, home.HealthMark{Since: ago(hours), Time: ago(hours - float64(i%4)/10)})
	}
	write(h.Base.Path("health.jsonl"), marks...)
	for day := 1; day < 30; day++ {
		for organ, tokens := range map[string]int{home.Thinking: day * 37 % 11 * 31_407, home.Eye: day % 4 * 9_120, home.Night: 24_310} {
			h.Life.Spend(life.Usage{
				Day: ago(float64(24 * day)).Format(time.DateOnly), Organ: organ, Model: map[bool]string{true: markup, false: "big-model"}[organ == home.Eye],
				Calls: 1 + tokens/4000, Priced: 1 + tokens/4000, Input: tokens, Cached: tokens / 2, Output: tokens / 20, Cost: float64(tokens) * 2e-6,
			}, 0)
		}
	}
	personatest.Must(v.T, h.Close())
}

func TestRealStatus(t *testing.T) {
	v := visitAda(t)
	open := func(tab string) {
		v.press(`.tabs a[href$="/` + tab + `"]`)
		v.see(`body[data-live] [aria-current][href$="/`+tab+`"]`, "")
	}
	v.visit("status")
	v.see("#doing", "at rest")
	personatest.Must(t, os.RemoveAll(v.her.Diary))
	v.press("[data-examine]")
	v.see("#checkup .row:has(.bad)", "Her diary has no entry")
	v.see(`#checkup .cure[href$="/status/diary"]`, "See her diary")
	v.see("#checkup h3 + ul", "are free")
	v.inspect("status-new")
	v.press("[data-examine=fix]")
	v.see("#checkup .good", "mended")
	open("use")
	v.see(".nothing", "asked her models nothing")
	open("log")
	v.see(".nothing", "Nothing has been noted")

	giveHerAPast(v)
	open("now")
	v.mind.Follow(model.InOrder(model.Answer{Text: "Once", Hang: true}, model.Say("Stopped.")))
	v.post("/read", api.Reading{Message: "Tell me a story"}, nil)
	v.see(".doing", "She is thinking recognize")
	v.post("/read", api.Reading{Message: "Stop"}, nil)
	v.see("#doing", "at rest")
	v.mind.Follow(model.InOrder(model.Answer{Status: 401, Error: markup}))
	v.post("/read", api.Reading{Message: "And now?"}, nil)
	v.see("#doing", "She is sick")
	v.see("#banner", "refused the key")
	v.see(".lane.faults small", "2")
	v.press("#moments summary")
	v.see("#moments", "eternego did not run")
	v.inspect("status-sick")
	v.mind.Follow(obliging)
	v.press("#banner button")
	v.see("#doing", "at rest")

	v.post("/update", api.Update{Settings: map[string]string{"budget": "1000", "thinking.price.input": "3", "name": "Ada " + markup}}, nil)
	v.say("hello")
	open("use")
	v.see("#budget", "It is spent")
	v.press("#budget button")
	v.see("#budget", "At the mark")
	v.see("#organs", markup)
	v.inspect("status-use")

	personatest.Must(t, v.root.Home(v.her.ID).Base.Remove("diary.pub"))
	open("diary")
	v.inspect("status-no-diary")
	v.press("[data-phrase]")
	words := strings.Fields(v.see(".phrase-step li", "\n"))
	v.press(".phrase-step .primary")
	for i, label := range strings.Split(v.see(".phrase-asked label", "Word"), "\n") {
		var place int
		_, _ = fmt.Sscanf(label, "Word %d", &place)
		v.fill(fmt.Sprintf(".phrase-asked label:nth-child(%d) input", i+1), words[place-1])
	}
	v.press(".phrase-step .primary")
	v.press(`[data-post="/diary/write"]`)
	v.see("#entries li:nth-child(3)", "today")
	v.press("#checking summary")
	backward := slices.Clone(words)
	slices.Reverse(backward)
	v.fill("#verify textarea", strings.Join(backward, " "))
	v.press("#verify button")
	v.see("#verify .error", "words")
	v.fill("#verify textarea", strings.Join(words, " "))
	v.press("#verify button")
	v.see("#verdict", "They open 2 entries, with nothing damaged")
	v.inspect("status-diary")
	if got := evaluate[[]string](v.tab, `Promise.all([...document.querySelectorAll("a[download]")].map(async a => (await (await fetch(a.href)).text()).slice(0, 3)))`); fmt.Sprint(got) != "[age age]" {
		t.Errorf("the exports begin with %q", got)
	}

	open("lifecycle")
	v.press(`[data-post="/sleep"]`)
	v.see("#outcome", "her diary is written")
	v.press(`[data-post="/restart"]`)
	v.see("#outcome", "She has restarted")
	v.press("#hibernate")
	v.see("#state", "hibernating")
	v.press(".acts .primary")
	v.see("#state", "active")
	open("log")
	v.see("#log", "refused the key")
	v.see("#log", "She fell sick")
	v.inspect("status-log")

	open("lifecycle")
	v.press("#deleting summary")
	v.fill("#delete input", "Ada\r")
	v.see("#delete .error", "nothing was deleted")
	v.inspect("status-lifecycle")
	v.fill("#delete input", "ada "+markup)
	v.do(chromedp.KeyEvent("\r"))
	v.see("body:not([data-persona]) h1", "")
	if _, gone := os.Stat(v.her.Home); gone == nil {
		t.Error("her home is still there")
	}
	if kept, _ := os.ReadDir(v.her.Diary); len(kept) < 3 {
		t.Errorf("her diary has %d entries left", len(kept))
	}
}
