package persona

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"eternego/cycle"
	"eternego/diary"
	"eternego/home"
	"eternego/home/secrets"
	"eternego/persona/channels"
)

// Status is how she is, and what needs her person's hand.
type Status struct {
	Config    home.Config
	Status    home.Status
	Cause     string // of her sickness, with its cure
	Running   bool
	Stage     string            // of her main thread; empty at rest
	Problems  []string          // that do not stop her, each with its cure
	KeyEnds   map[string]string // the last characters of her keys, by slot
	Channels  []channels.Condition
	NextNight time.Time
	LastDiary time.Time
	Home      string
	Workspace string
	Diary     string
	Unread    Unread
}

// Moment words a time of a Status, which is in her zone, and says how far that is from UTC.
func Moment(t time.Time) string {
	if t.IsZero() {
		return "none"
	}
	return t.Format("2006-01-02 15:04 UTC-07:00")
}

// Brief returns what is known of her without reading her files: all but LastDiary and some Problems.
func (p *Persona) Brief() Status {
	config, broken := p.home.Config()
	p.mu.Lock()
	state, running := p.state, p.run != nil
	p.mu.Unlock()
	status := Status{
		Config: config, Status: state.Status, Cause: state.Cause, Stage: p.events.currentStage(), Problems: []string{},
		Home: string(p.home.Files), Workspace: string(p.home.Workspace), Diary: string(p.home.Root.Diary(p.ID())),
	}
	switch {
	case config.Name == "":
		status.Config.Name, status.Status, status.Cause = p.ID(), home.Sick, broken.Error()
	case broken != nil:
		status.Problems = append(status.Problems, broken.Error()+" (she keeps her last good settings meanwhile)")
	}
	if state.NightProblem != "" {
		status.Problems = append(status.Problems, state.NightProblem)
	}
	if state.Converted != "" {
		status.Problems = append(status.Problems, state.Converted)
	}
	status.Channels = p.hub.Conditions(&config)
	for _, channel := range status.Channels {
		if channel.Trouble != "" {
			status.Problems = append(status.Problems, channel.Problem())
		}
	}
	if running && config.Name != "" {
		status.NextNight = config.NightAfter(time.Now()).In(config.Zone())
	}
	status.Unread = p.Unread()
	status.Config.ID, status.Running = p.ID(), running && status.Status == home.Active
	return status
}

// Status returns all that is known of how she is.
func (p *Persona) Status() Status {
	status := p.Brief()
	p.mu.Lock()
	gone := p.gone
	p.mu.Unlock()
	if gone { // her files are not to be looked at
		return status
	}
	note := func(err error) {
		if err != nil && err.Error() != status.Cause {
			status.Problems = append(status.Problems, err.Error())
		}
	}
	note(p.home.Life.Check())
	note(p.home.Root.Sources.Mistake())
	_, err := p.home.Grants()
	note(err)
	note(p.checkReach())
	identity, err := p.home.Identity()
	note(err)
	for _, file := range home.IdentityFiles() {
		if size := utf8.RuneCountInString(identity[file.Key]); size > cycle.Share(file, p.body.window(status.Config.Thinking)) {
			note(fmt.Errorf("%s has %d characters, more than her prompt has room for, so she must open the file to see its end; shorten it to about %d",
				p.home.FolderOf(file).Path(file.Name()), size, file.Size))
		}
		if strings.ContainsRune(identity[file.Key], utf8.RuneError) {
			note(fmt.Errorf("%s was not saved as UTF-8, so she reads some of its letters as \uFFFD; save it as UTF-8, and retype any that show so",
				p.home.FolderOf(file).Path(file.Name())))
		}
	}
	_, unknown := p.roster.sortTools(status.Config.Toolset)
	for _, name := range unknown {
		note(fmt.Errorf("her toolset names %q, which is no tool; correct it in %s", name, p.home.Files.Path("config.json")))
	}
	for _, name := range unknownBoardTools(&status.Config) {
		note(fmt.Errorf("her board_tools names %q, which the board does not have; `eternego key tools` lists those that it has", name))
	}
	if degraded := p.home.Recall.Degraded(p.cycle.Embedder(status.Config)); degraded != "" {
		status.Problems = append(status.Problems, degraded)
	}
	status.Problems = append(status.Problems, p.strains(&status.Config)...)
	status.Problems = append(status.Problems, p.cycle.InstructionProblems()...)
	status.Problems = append(status.Problems, p.pluginProblems(&status.Config)...)
	status.Problems = append(status.Problems, p.partProblems()...)
	status.KeyEnds = map[string]string{}
	for name, slot := range status.Config.Organs() {
		key, err := p.home.Secrets.Resolve(slot.APIKey)
		status.KeyEnds[name] = secrets.Tail(key)
		note(err)
	}
	note(diary.PhraseTrouble(p.home))
	if _, entries, _ := p.Diary(); len(entries) > 0 { // a folder that cannot be read has none
		status.LastDiary = entries[len(entries)-1].Time.In(status.Config.Zone())
	}
	return status
}

// announce tells listeners to look at her status again.
func (p *Persona) announce() {
	status := p.Brief()
	p.emit(cycle.Event{Type: cycle.Status, Status: status.Status, Cause: status.Cause})
	p.roster.board.Resume(p.ID()) // her person may have lifted her budget, or mended her Mind
}

// edited is called, and must not block, when someone has changed a file of hers.
func (p *Persona) edited() {
	const quiet = 100 * time.Millisecond // editors save in several steps
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.settling == nil {
		p.settling = time.AfterFunc(quiet, func() {
			p.mu.Lock()
			gone := p.gone
			p.mu.Unlock()
			if !gone {
				p.keepInstructions()
				p.hub.Sync()
				p.announce()
				p.callAll()
				p.followMeaning()
				p.nudge.Ring()
				p.settleMemory()
			}
			if !gone && !p.roster.Brief { // her time zone is that of her dashboards
				p.roster.Dashboards.KeepTime()
			}
		})
	}
	p.settling.Reset(quiet)
}
