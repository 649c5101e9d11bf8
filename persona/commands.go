package persona

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"eternego/cycle"
	"eternego/home/life"
)

// Command is a slash command. It is the same on every surface.
type Command struct {
	Name        string
	Aliases     []string
	Usage       string // of its argument; empty if it takes none
	Description string
	Plugin      string // that brings it, if it is not built in
	// Choices, if set, lists what the argument can be, for completion. It must be quick.
	Choices func(p *Persona) []string
	// Run gets the argument as it was typed. It works whatever her status is, or says why not.
	Run func(ctx context.Context, p *Persona, thread, argument string) (Outcome, error)
}

// Outcome is what a Command says, and where it sends the surface, if anywhere.
type Outcome struct {
	Text string      `json:"text,omitempty" doc:"Plain text. It is no part of her record."`
	Move *cycle.Move `json:"move,omitempty"`
}

// Caller is where a command was written.
type Caller struct {
	Platform string       // terminal, panel, api, or a kind of channel
	Interim  func(string) // optional; gets what a plugin's command says before it ends
}

// Commands lists the built-in slash commands, in the order of /help.
func Commands() []Command {
	return []Command{
		{Name: "help", Usage: "[COMMAND]", Description: "List these commands", Run: helpCommand},
		{Name: "new", Description: "Start afresh; what was said stays in her record", Run: newCommand},
		{Name: "threads", Aliases: []string{"thread"}, Usage: "[NAME]", Description: "List her threads, or go to one", Choices: threadNames, Run: threadsCommand},
		{Name: "persona", Aliases: []string{"personality"}, Usage: "[NAME]", Description: "List the personas, or go to one", Choices: personaNames, Run: personaCommand},
		{Name: "status", Description: "Show how she is", Run: statusCommand},
		{Name: "model", Usage: "[NAME | default]", Description: "List her models, or have one answer in this thread", Choices: modelNames, Run: modelCommand},
		{Name: "tier", Usage: "trivial | default | deep", Description: "Take her next turn on that tier", Choices: tierNames, Run: tierCommand},
		{Name: "usage", Description: "Show what her models were asked today", Run: usageCommand},
		{Name: "budget", Usage: "[more | TOKENS | off]", Description: "Show her daily budget, add to it for today, or set it", Run: budgetCommand},
		{Name: "stop", Description: "Stop what she is doing in this thread", Run: stopCommand},
		{Name: "sleep", Description: "Have her consolidate her day and write her diary", Run: sleepCommand},
		{Name: "wake", Description: "Wake her from sickness or hibernation", Run: wakeCommand},
		{Name: "skin", Usage: "[default | mono | paper]", Description: "Show the skin of the panel and the terminal, or choose one", Choices: skinNames, Run: skinCommand},
		{Name: "exit", Aliases: []string{"quit"}, Description: "Leave the chat", Run: exitCommand},
	}
}

func (c *Command) names() []string { return append([]string{c.Name}, c.Aliases...) }

// slashed splits text that has the form of a command. A path with more to it, such as /etc/hosts, has not.
func slashed(text string) (word, argument string, ok bool) {
	word, ok = strings.CutPrefix(strings.TrimSpace(text), "/")
	if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
		word, argument = word[:end], strings.TrimSpace(word[end:])
	}
	const longest = 32
	foreign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	return word, argument, ok && len(word) <= longest && !strings.ContainsFunc(word, foreign) && (word != "" || argument == "")
}

// commandName spells a command's name as every chat service can list it.
func commandName(word string) string { return strings.ReplaceAll(strings.ToLower(word), "-", "_") }

// nearest returns the command whose name is most like word, that name, and how many slips of the hand lie between them.
func nearest(commands []Command, word string) (best Command, name string, slips int) {
	letters := func(text string) []rune { return slices.Sorted(slices.Values([]rune(text))) }
	word = commandName(word)
	for _, command := range commands {
		for _, each := range command.names() {
			edits := levenshtein.ComputeDistance(word, each)
			if edits > 1 && (strings.HasPrefix(each, word) || slices.Equal(letters(word), letters(each))) {
				edits = 1
			}
			if name == "" || edits < slips {
				best, name, slips = command, each, edits
			}
		}
	}
	return best, name, slips
}

// Leaves reports whether text is the command that leaves a chat, which must work with no daemon too.
func Leaves(text string) bool {
	word, argument, ok := slashed(text)
	if !ok || argument != "" {
		return false
	}
	command, _, slips := nearest(Commands(), word)
	return slips == 0 && command.Name == "exit"
}

// Obey runs text if it is a slash command, and returns nil for talk. A surface offers it only what the
// person wrote, before Hear or Talk. A mistyped command is refused, and never run on a guess.
func (p *Persona) Obey(ctx context.Context, thread, text string) (*Outcome, error) {
	return p.ObeyFrom(ctx, Caller{}, thread, text)
}

// ObeyFrom is Obey for a surface that says which it is, or shows interim messages.
func (p *Persona) ObeyFrom(ctx context.Context, caller Caller, thread, text string) (*Outcome, error) {
	word, argument, ok := slashed(text)
	if !ok {
		return nil, nil
	}
	words := Words{Text: text, Thread: thread}
	if strings.EqualFold(word, "stop") { // the one thing that a thread of work takes
		words.Text = word
	}
	if err := words.check(); err != nil {
		return nil, err
	}
	command, name, slips := nearest(Commands(), word)
	if word != "" && slips > 0 { // no plugin stands between her person and /stop
		command, name, slips = nearest(p.commands(caller), word)
	}
	fits := argument == "" || command.Usage != "" || command.Plugin != "" || command.Name == "stop" // however it is put, a stop stops
	if word == "" || slips == 0 && fits {
		outcome, err := command.Run(ctx, p, words.Thread, argument)
		return &outcome, err
	}
	const asTalk = "to say it to her, put a word or a backtick first"
	_, noPath := os.Lstat("/" + word)
	switch {
	case slips == 0:
		return nil, refuse(ErrInvalid, "/%s takes nothing after it; %s", name, asTalk)
	case noPath == nil, strings.ContainsFunc(word, unicode.IsDigit):
	case slips <= min(2, (len(word)+1)/3) && (argument == "" || command.Usage != ""):
		return nil, refuse(ErrInvalid, "there is no command /%s; the nearest is /%s", word, name)
	case argument == "":
		return nil, refuse(ErrInvalid, "there is no command /%s; /help lists them, and %s", word, asTalk)
	}
	return nil, nil
}

// Threads returns the threads that were talked in last, the newest first.
func (p *Persona) Threads(limit int) ([]life.Lately, error) { return p.home.Life.Threads(limit) }
