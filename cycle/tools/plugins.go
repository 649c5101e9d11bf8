package tools

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/cycle/plugins"
	"eternego/home/prose"
	"eternego/organs/media"
)

const maxLentFiles = 16 // in one result

// Lent returns what a plugin offers as tools of hers.
func Lent(shelf *plugins.Shelf, offer plugins.Offer) (all []*cycle.Tool) {
	lender := &cycle.Lender{Name: offer.ID, Description: prose.Line(offer.Description), Tools: offer.First}
	for _, tool := range offer.Tools {
		effect := cycle.Writes
		if tool.ReadOnly {
			effect = cycle.Reads
		}
		all = append(all, lender.Lend(tool.Name, tool.Description, tool.Schema, effect, func(ctx context.Context, s *cycle.Scope, args map[string]any) (string, error) {
			return callPlugin(ctx, s, shelf, offer.Plugin, tool, args)
		}))
	}
	return all
}

func callPlugin(ctx context.Context, s *cycle.Scope, shelf *plugins.Shelf, plugin *plugins.Plugin, tool plugins.Tool, args map[string]any) (string, error) {
	for _, name := range plugin.HiddenArgs {
		delete(args, name)
	}
	if err := s.Gate.Plugin(ctx, gate.PluginCall{Plugin: plugin.ID, Tool: tool.Name, Args: args, ReadOnly: tool.ReadOnly, AskOnce: plugin.AskOnce, Proxied: plugin.Proxied()}); err != nil {
		return "", err
	}
	s.Outside = true // an error can quote the program too
	began, told := time.Now(), time.Time{}
	var telling sync.Mutex
	result, err := shelf.Call(ctx, plugins.Call{Plugin: plugin.ID, Tool: tool.Own, Args: args, Persona: s.Home.ID, Gate: s.Gate, Progress: func(p plugins.Progress) {
		telling.Lock()
		defer telling.Unlock()
		if p.Message == "" && p.Total > 0 {
			p.Message = fmt.Sprintf("%g of %g", p.Done, p.Total)
		}
		if p.Message != "" && time.Since(told) >= time.Second {
			told = time.Now()
			s.Progress(cycle.User, fmt.Sprintf("%.200s", p.Message))
		}
	}})
	if result.Unanswered && !tool.ReadOnly {
		err = fmt.Errorf("%w; whether it took effect is unknown", err)
	}
	if err != nil {
		return "", err
	}
	text, err := keepFiles(s, plugin.ID, result)
	if len(result.Refused) > 0 { // first, since a long result is cut
		text = fmt.Sprintf("[A page tried to reach a private address, which was refused. If your person wants that, they can allow it with: %.600s]\n%s", cycle.GrantCommand(s.Config.Name, result.Refused), text)
	}
	if len(result.Files) > 0 && tool.ReadOnly {
		err = errors.Join(err, s.Gate.Wrote(began, true))
	}
	if result.Failed {
		err = errors.Join(errors.New(tool.Name+" failed"), err)
	}
	return text, err
}

// keepFiles puts a result's files into her workspace, and returns its text with their paths.
func keepFiles(s *cycle.Scope, plugin string, result plugins.Result) (string, error) {
	lines := []string{result.Text}
	for i, file := range result.Files {
		if i == maxLentFiles {
			lines = append(lines, fmt.Sprintf("[%d more files were left out]", len(result.Files)-i))
			break
		}
		digest := sha256.Sum256(file.Data)
		kind := media.Type(file.Data[:min(len(file.Data), media.Head)])
		name, err := s.Save(path.Join("plugins", media.Named(fmt.Sprintf("%s-%x", plugin, digest[:4]), kind)), file.Data)
		if err != nil {
			return strings.Join(lines, "\n"), err
		}
		lines = append(lines, fmt.Sprintf("[%s, kept in your workspace as %s]", kind, name))
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), nil
}
