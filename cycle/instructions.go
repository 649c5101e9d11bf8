package cycle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/meanings"
)

const (
	// LoadInstruction is the tool by which she names an intention.
	LoadInstruction = "load_instruction"

	listed      = 40   // intentions that her prompt names, beside the built-in ones
	outsideName = 32   // characters in the name of a skill that is outside text, beyond which only a search shows it
	suggested   = 8    // by one search
	hinted      = 3    // beside a message
	hintedFrom  = 2000 // characters of it
)

// Instructions returns all that she has, after a thorough look, with every hand edit on record.
func (c *Cycle) Instructions() (meanings.View, error) {
	settings, err := c.config()
	if err != nil {
		return meanings.View{}, err
	}
	view := c.view(&settings, c.toolsOf(&settings), true)
	return view, view.Keep()
}

// KeepInstructions puts hand edits on record.
func (c *Cycle) KeepInstructions() {
	if err := c.meanings.Keep(); err != nil {
		c.Log.Warn("an edit to an instruction is not on record yet", "cause", err)
	}
}

// InstructionProblems returns what is wrong with the files in her meanings/.
func (c *Cycle) InstructionProblems() []string { return c.meanings.Problems() }

func (c *Cycle) toolsOf(settings *home.Config) []*Tool {
	tools := slices.DeleteFunc(slices.Clone(c.Tools), func(tool *Tool) bool { return !tool.hers(settings) })
	if c.Lent != nil {
		tools = append(tools, c.Lent(settings)...)
	}
	return tools
}

func (c *Cycle) view(settings *home.Config, tools []*Tool, thorough bool) meanings.View {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	view := c.meanings.View(settings.Skills, names, thorough)
	grants, _ := c.Home.Grants() // a broken file allows nothing, and her status names it
	writable := (&gate.Gate{Home: c.Home, Grants: grants}).Writable()
	for i, e := range view.Entries { // a wildcard, a link or a grant of one skill's folder may reach it on any shelf
		view.Entries[i].Outside = e.Outside || e.Skill() && !e.InRoot() && writable(e.File)
	}
	return view
}

func (t *turn) instructions(thorough bool) meanings.View {
	return t.view(&t.settings, t.tools, thorough)
}

// listing parts what she is offered into what her prompt names and what she must search for. Her own
// instructions are named all or none, and so are her skills, so that having more never makes the prompt longer.
func listing(view meanings.View) (named, unnamed []meanings.Entry) {
	offered := view.Offered()
	own, skills := 0, 0
	for _, e := range offered {
		if e.Source == meanings.Own {
			own++
		} else if e.Skill() {
			skills++
		}
	}
	for _, e := range offered {
		if e.Source == meanings.BuiltIn || e.Source == meanings.Own && own <= listed || own+skills <= listed && (!e.Outside || len(e.Name) <= outsideName) {
			named = append(named, e)
		} else {
			unnamed = append(unnamed, e)
		}
	}
	return named, unnamed
}

// label is an entry in a list. Of one that is outside text it shows only the name.
func label(e meanings.Entry, chars int) string {
	switch {
	case e.Outside:
		return e.Name
	case e.Description == "":
		return e.Intention
	}
	return e.Intention + ": " + prose.Clip(e.Description, chars)
}

// intentions is the part of her prompt that tells her what she can load.
func (t *turn) intentions() string {
	t.KeepInstructions()
	if t.tool(LoadInstruction) == nil {
		return ""
	}
	named, unnamed := listing(t.instructions(false))
	var out strings.Builder
	for _, e := range named {
		out.WriteString("\n- " + label(e, min(160, t.window/200)))
	}
	if len(unnamed) > 0 {
		out.WriteString("\nYou have many more. Before a task, search them by giving load_instruction a few words.")
	}
	if out.Len() == 0 {
		return ""
	}
	return "\n\n# Your instructions, by intention" + out.String()
}

// fitting returns a line to go beside a message that plainly calls for instructions which her prompt does not name.
func (t *turn) fitting(message string) string {
	_, unnamed := listing(t.instructions(false))
	if unnamed = slices.DeleteFunc(unnamed, func(e meanings.Entry) bool { return e.Outside }); len(unnamed) == 0 || t.tool(LoadInstruction) == nil {
		return ""
	}
	var intentions []string
	for _, e := range meanings.Fitting(unnamed, prose.Head(message, hintedFrom), hinted) {
		intentions = append(intentions, e.Intention)
	}
	if len(intentions) == 0 {
		return ""
	}
	return "\n\nSYSTEM: Instructions of yours that may fit: " + strings.Join(intentions, "; ")
}

// wanted returns the instruction that she means, or else those that she may mean. It looks thoroughly before it says that there is none.
func (t *turn) wanted(intention string) (view meanings.View, meant meanings.Entry, alike []meanings.Entry) {
	for _, thorough := range []bool{false, true} {
		view = t.instructions(thorough)
		if e, _ := view.Find(intention); view.Covers(intention) {
			return view, e, nil
		}
	}
	searched := func(m life.Message) bool {
		return m.Call != nil && m.Call.Name == LoadInstruction && m.Outcome == life.OK && meanings.Same(intentionOf(m.Call.Args), intention)
	}
	if slices.ContainsFunc(t.whole(), searched) { // she has seen them, and asks again
		return view, meant, nil
	}
	// What her prompt spells out she has passed over already. A skill's name says too little for that.
	named, unseen := listing(view)
	unseen = append(unseen, slices.DeleteFunc(named, func(e meanings.Entry) bool { return !e.Skill() })...)
	return view, meant, meanings.Search(unseen, intention, suggested)
}

// Load returns the instruction for an intention, or a list of those that come near it.
func (s *Scope) Load(intention string) (string, error) {
	intention = prose.Head(home.Line(intention), meanings.MaxIntention)
	view, meant, alike := s.turn.wanted(intention)
	switch {
	case meant.Instruction != nil:
		return s.load(view, meant)
	case len(alike) > 0:
		list := "None has just that intention. These come near:"
		for _, e := range alike {
			s.Outside = s.Outside || e.Outside && len(e.Name) > outsideName
			list += "\n- " + label(e, 160)
		}
		return list + "\nLoad one by its name. If none fits, ask for the same intention again and you are taught it.", nil
	}
	standing, err := view.Standing(intention)
	if draft := standing.Open; err == nil && draft.Cause == meanings.Learned && s.Gate.Marked {
		s.Outside, s.Echo = true, true
		return fmt.Sprintf("# %s\n%s\n\nThis is for this task only; it is kept if your person accepts it.", draft.Intention, meanings.StepsOf(draft.Text)), nil
	}
	return "", cmp.Or(err, errors.New("you have no such instruction and could not learn it now; go by your own judgement"))
}

func (s *Scope) load(view meanings.View, e meanings.Entry) (string, error) {
	if e.Withheld != "" {
		return "", fmt.Errorf("you cannot use that instruction now, since %s; go by your own judgement", e.Withheld)
	}
	if e.Skill() && !e.InRoot() && s.Gate.Private(e.File) {
		return "", errors.New("that skill lies in a folder that is private; go by your own judgement")
	}
	now, err := view.Open(e)
	if err != nil {
		return "", err
	}
	s.Outside, s.loaded = e.Outside, now.Edition.ID
	return e.Present(now.Document), nil
}

// skillFolders returns the folders of the instructions that are loaded in her context and still offered.
// One that is outside text lies in a folder that she has been granted, and needs no more.
func (t *turn) skillFolders() (folders []string) {
	var view meanings.View
	for _, m := range t.whole() {
		if m.Loaded == 0 {
			continue
		}
		if view.Catalogue == nil {
			view = t.instructions(false)
		}
		edition, _ := t.Home.Life.EditionOf(m.Loaded) // without it she is only asked
		if e, offered := view.Named(edition.Name); offered && e.Folder != "" && !e.Outside && !slices.Contains(folders, e.Folder) {
			folders = append(folders, e.Folder)
		}
	}
	return folders
}

// propose queues a change, and in the same commit tells her person that it waits. The caller holds Changing.
func (c *Cycle) propose(p *life.Proposal, tell bool) error {
	told := life.Message{Thread: life.Main, Seq: life.Aside, Role: life.Assistant, Origin: life.FromPersona, Detail: life.Detail{Report: true}}
	err := c.meanings.Propose(p, func(tx *life.Tx) (err error) {
		what := fmt.Sprintf("a change to the instruction %q", p.Intention)
		switch {
		case p.Marked: // her archive takes these words for her own, so they hold none from outside
			what = "a change to my instructions, written after reading outside text"
		case p.Base == 0:
			what = fmt.Sprintf("a new instruction, %q", p.Intention)
		}
		if tell {
			told.Text = fmt.Sprintf("I propose %s. It waits for you: `eternego instructions proposals %d` shows it, and `accept` or `reject` settles it.", what, p.ID)
			_, err = tx.Add(&told)
		}
		return err
	})
	if err == nil && told.ID != 0 {
		c.Emit(Event{Type: Stored, Thread: life.Main, Said: &told})
	}
	return err
}

// changing runs a change to her instructions that leaves their intentions, and so her prompt, as they are.
func (c *Cycle) changing(change func() error) error {
	c.Home.Changing.Lock()
	defer c.Home.Changing.Unlock()
	return change()
}
