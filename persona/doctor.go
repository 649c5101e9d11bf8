package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/diary"
	"eternego/home"
	"eternego/organs"
	"eternego/organs/providers"
	"eternego/persona/channels"
)

const (
	organPatience = 2 * time.Minute // a local model may have to be loaded
	diaryOverdue  = 48 * time.Hour
)

// The verdicts of a Finding.
const (
	Fine  = "ok"
	Noted = "note" // worth knowing, and no fault
	Wrong = "wrong"
	Fixed = "fixed"
)

// Finding is the result of one of the doctor's checks.
type Finding struct {
	Persona string `json:"persona,omitempty" doc:"Her name, unless it is about the installation."`
	Check   string `json:"check"`
	Verdict string `json:"verdict" enum:"ok,note,wrong,fixed"`
	Text    string `json:"text"`
	Cure    string `json:"cure,omitempty"`
	Fixable bool   `json:"fixable,omitempty" doc:"The doctor cures it when asked to fix."`
}

// Found makes a Finding of a sentence that has its cure, if any, after a semicolon.
func Found(check, verdict, sentence string) Finding {
	sentence = strings.ReplaceAll(sentence, "\n", "; ")
	found, depth := Finding{Check: check, Verdict: verdict, Text: sentence}, 0
	for i, sign := range sentence {
		if depth += strings.Count(string(sign), "(") - strings.Count(string(sign), ")"); depth <= 0 && strings.HasPrefix(sentence[i:], "; ") {
			found.Text, found.Cure = sentence[:i], sentence[i+2:]
			break
		}
	}
	if verdict == Wrong {
		found.Cure = cmp.Or(found.Cure, "mend what it names, and run `eternego doctor` again")
	}
	return found
}

// Judged is Wrong with the sentence of err, or else Fine with the other one.
func Judged(check string, err error, fine string) Finding {
	if err != nil {
		return Found(check, Wrong, err.Error())
	}
	return Finding{Check: check, Verdict: Fine, Text: fine}
}

// Curable is a fault with a safe cure, which is applied if fix is set.
func Curable(check, sentence string, fix bool, cure func() error) Finding {
	found := Found(check, Wrong, sentence)
	if !fix {
		found.Fixable = true
	} else if err := cure(); err != nil {
		found.Text += fmt.Sprintf(", and the doctor could not mend it (%v)", err)
	} else {
		found.Verdict, found.Cure = Fixed, ""
	}
	return found
}

// Examination is what the doctor may do.
type Examination struct {
	Fix     bool `json:"fix,omitempty" doc:"Apply the cures that are safe."`
	NoCalls bool `json:"no_calls,omitempty" doc:"Call none of her models."`
}

// Examine checks her settings, databases, diary, organs and channels. It calls each of her models once, unless she hibernates.
func (p *Persona) Examine(ctx context.Context, e Examination) []Finding {
	config, broken := p.home.Config()
	damage := p.home.Life.Verify()
	all := []Finding{Judged("settings", broken, "config.json can be used"), Judged("record", damage, home.LifeFile+" is whole")}
	if damage == nil { // an entry made of a damaged record would push a good one out
		all = append(all, p.examineIndex(ctx, e.Fix), p.examineDiary(ctx, e.Fix && config.Name != ""))
	}
	switch {
	case p.Brief().Status == home.Hibernate:
		all = append(all, Found("organs", Noted, "she hibernates, so no model was called; wake her with `eternego wake`"))
	case !e.NoCalls:
		all = append(all, p.examineOrgans(ctx, &config)...)
	}
	all = append(all, p.examinePlugins(ctx, &config, e)...)
	status := p.Status()
	for _, channel := range status.Channels {
		all = append(all, p.examineChannel(channel))
	}
	all = append(all, examineStatus(&status, all)...)
	for i := range all {
		all[i].Persona, all[i].Text, all[i].Cure = p.Name(), p.cycle.Scrub(all[i].Text), p.cycle.Scrub(all[i].Cure)
	}
	return all
}

// Examine reads every page of the board and of the dashboards, where they have been used, and names a skin that is chosen in vain.
func (r *Roster) Examine() (all []Finding) {
	if stored, err := r.board.Verify(); stored {
		all = append(all, Judged("board", err, "board.db is whole"))
	}
	if stored, err := r.Dashboards.Verify(); stored {
		all = append(all, Judged("dashboards", err, "dashboards.db is whole"))
	}
	if err := r.checkSkin(); err != nil {
		all = append(all, Found("skin", Noted, err.Error()))
	}
	return all
}

func (p *Persona) examineIndex(ctx context.Context, fix bool) Finding {
	damaged, err := p.home.Recall.Verify()
	if len(damaged) == 0 {
		return Judged("index", err, "her search index is whole")
	}
	return Curable("index", fmt.Sprintf("her search index is damaged (%s); stop her and delete %s, which is made anew from her record", strings.Join(damaged, ", "), p.home.Cache), fix, func() error {
		defer p.followMeaning()
		return p.home.Recall.Rebuild(ctx, damaged)
	})
}

// examineDiary allows for the nights in which nothing had changed, and so nothing was written.
func (p *Persona) examineDiary(ctx context.Context, fix bool) Finding {
	if err := diary.PhraseTrouble(p.home); err != nil {
		return Judged("diary", err, "")
	}
	write := func() error {
		_, err := p.WriteDiary(ctx)
		return err
	}
	folder, entries, err := p.Diary()
	if err != nil {
		return Found("diary", Wrong, fmt.Sprintf("her diary cannot be read (%v); make %s a folder of yours", err, folder))
	}
	if len(entries) == 0 {
		return Curable("diary", "her diary has no entry; write one with `eternego diary write`", fix, write)
	}
	written := entries[len(entries)-1].Time
	current := written
	p.mu.Lock()
	if p.state.NightProblem == "" && p.state.LastNight.After(written) {
		current = p.state.LastNight
	}
	p.mu.Unlock()
	newest, err := p.home.Life.Newest()
	for m, unread := range p.home.Life.All(newest-1, newest) {
		if err = errors.Join(err, unread); err == nil && m.Time.After(current) && time.Since(current) > diaryOverdue {
			return Curable("diary", fmt.Sprintf("her diary lacks the last %d days; write it with `eternego diary write`", time.Since(current)/(24*time.Hour)), fix, write)
		}
	}
	return Judged("diary", err, "her last entry is from "+written.Local().Format("2006-01-02 15:04"))
}

// examineOrgans asks a model that fills several slots with the same job only once.
func (p *Persona) examineOrgans(ctx context.Context, config *home.Config) (all []Finding) {
	filled, asked := config.Organs(), map[home.Organ]error{}
	for _, name := range home.Slots() {
		slot := filled[name]
		if slot == nil || slot.Model == "" {
			continue
		}
		ctx, done := context.WithTimeout(ctx, organPatience)
		err, known := asked[*slot]
		if name == home.Embedding || name == home.Eye || jobOf(name) != organs.Think {
			_, err = p.test(ctx, name, *slot)
		} else if !known {
			var reached organs.Config
			if reached, err = cycle.Reach(p.home, *slot); err == nil {
				err = providers.TestJob(ctx, reached.With(p.roster), organs.Think, false)
			}
			asked[*slot] = err
		}
		if done(); errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("%s did not answer within %v; look at its server, or give her a smaller model", slot.Model, organPatience)
		}
		found := Judged(name, err, slot.Model+" at "+address(slot)+" answers")
		found.Text = home.Label(name) + ": " + found.Text
		all = append(all, found)
	}
	return all
}

// examineChannel goes by what its connection has met, and asks the service nothing.
func (p *Persona) examineChannel(c channels.Condition) Finding {
	hers := "her " + c.Label + " channel"
	switch {
	case p.roster.Brief:
		return Found(c.ID, Noted, "no daemon runs, so "+hers+" is not connected; start one with `eternego launch`, and ask again")
	case !c.Running:
		return Found(c.ID, Noted, hers+" is off while she hibernates or is stopped; run `eternego wake`")
	case c.Trouble != "":
		return Found(c.ID, Wrong, c.Problem())
	case c.LastReceive.IsZero():
		return Found(c.ID, Noted, hers+" is still connecting; ask again in a minute")
	case c.Silent():
		return Found(c.ID, Wrong, fmt.Sprintf("%s has been silent for %d minutes; check this machine's connection, and run `eternego restart`", hers, time.Since(c.LastReceive)/time.Minute))
	case !c.Paired:
		return Found(c.ID, Noted, hers+" is not paired, so it hears nobody; write to "+c.Bot+", and give its code to `eternego channel pair`")
	}
	return Judged(c.ID, nil, c.Bot+" is connected and paired")
}

// examineStatus returns what her status says that was not found before.
func examineStatus(status *Status, before []Finding) (all []Finding) {
	add := func(sentence string) {
		found := Found("status", Wrong, sentence)
		if !slices.ContainsFunc(before, func(f Finding) bool { return f.Verdict == Wrong && strings.HasPrefix(found.Text, f.Text) }) {
			all = append(all, found)
		}
	}
	if status.Status == home.Sick {
		add("she is sick: " + status.Cause + "; then run `eternego wake`")
	}
	for _, problem := range status.Problems {
		add(problem)
	}
	if status.Status != home.Sick && len(status.Problems) == 0 {
		all = append(all, Judged("status", nil, "her status shows no problem"))
	}
	return all
}
