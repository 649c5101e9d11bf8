package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/recall"
)

const (
	recalled   = 4000 // characters that one recall brings back
	longestOne = 1500 // of a single message among them
)

func recallTool() *cycle.Tool {
	type args struct {
		Query string `json:"query" jsonschema:"plain words; may name dates"`
	}
	return cycle.NewTool("recall", "Search all that you ever heard, said or noted.", cycle.Reads, func(ctx context.Context, s *cycle.Scope, a args) (string, error) {
		if s.Gate.Guest() {
			return "", gate.Closed("your archive")
		}
		zone := s.Config.Zone()
		_ = s.Home.NoteFiles() // the rest of her archive is still worth searching
		found, degraded, err := s.Home.Recall.Blend(ctx, s.Embedder(), recall.Query{
			Text: a.Query, Now: time.Now().In(zone), Chars: min(recalled, s.Budget*2/3), Longest: longestOne, Self: s.Config.Name, Skip: s.Thread.Spares,
		})
		var lines []string
		for i := range found {
			s.Outside = s.Outside || found[i].Outside() || found[i].Attached != ""
			s.Echo = s.Echo || found[i].Role == life.Assistant
			lines = append(lines, recall.Dated(&found[i], zone, a.Query, longestOne))
		}
		result := cmp.Or(strings.Join(lines, "\n"), "nothing found beyond what is before you")
		if degraded != "" { // the cause is a server's text, and her person's to act on
			result += "\n[degraded: this search went mostly or only by exact words; try others if something is missing]"
		}
		return result, err
	})
}

func remember() *cycle.Tool {
	type args struct {
		Text string `json:"text" jsonschema:"one line"`
		File string `json:"file,omitempty" jsonschema:"person (default), traits, wishes, struggles, permissions or notes"`
	}
	return cycle.NewTool("remember", "Keep a fact or rule now, when your person asks you to.", cycle.Writes, func(_ context.Context, s *cycle.Scope, a args) (string, error) {
		file, ok := home.MemoryFile(cmp.Or(a.File, "person"))
		line := home.Line(a.Text)
		switch {
		case !ok:
			return "", fmt.Errorf("you have no file called %q to write in", a.File)
		case line == "" || utf8.RuneCountInString(line) > home.MaxLine:
			return "", fmt.Errorf("give one line of up to %d characters; longer text belongs in a workspace file", home.MaxLine)
		}
		if s.Gate.Marked {
			if err := s.Gate.Ask("remember, after reading outside text: "+line, home.Grant{Kind: home.GrantTool, Target: gate.Remember}); err != nil {
				return "", err
			}
		}
		change := life.Change{File: file.Key, New: line, Sources: []int64{s.Words}, Cause: life.Remembered}
		var before, after home.Identity
		err := s.Change(func() error {
			before, _ = s.Home.Identity() // Change says why a file cannot be read
			err := s.Home.Change(change)
			after, _ = s.Home.Identity()
			return err
		})
		if err != nil {
			return "", err
		}
		result, kept := "kept in "+file.Name(), strings.Split(after[file.Key], "\n")
		if s.Gate.Guest() { // whoever reads this work may not know what she knows
			return result, nil
		}
		for old := range strings.Lines(before[file.Key]) {
			if old = home.Line(old); old != "" && home.FindLine(kept, old) < 0 {
				left := fmt.Sprintf("To make room, this left %s, and recall still finds it: %s", file.Name(), old)
				s.Progress(cycle.User, left)
				result += "\n" + left
			}
		}
		return result, nil
	})
}
