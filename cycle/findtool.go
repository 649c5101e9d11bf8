package cycle

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"eternego/home/prose"
	"eternego/home/recall"
)

const (
	catalogueSize = 600 // bytes of her prompt for all her plugins
	foundInFull   = 3
	foundInBrief  = 9
	namesSize     = 2000 // bytes for the names of a plugin's other tools
	listSize      = 8000 // characters within which the list of a plugin's tools also describes them

	destroying = "delete remove erase drop cancel"

	// alike has words that tools and people use for one thing, a group on each line.
	alike = `create add new make open
` + destroying + `
get read fetch show view retrieve see check
list show all what
search find query look lookup
update edit change modify set rename
send post write reply tell
run execute start trigger
image picture photo screenshot
directory folder
email mail
event meeting appointment
issue ticket bug
repository repo
navigate go visit open
page website site`
)

func lenders(tools []*Tool) (all []*Lender) {
	for _, tool := range tools {
		if tool.Lender != nil && !slices.Contains(all, tool.Lender) {
			all = append(all, tool.Lender)
		}
	}
	return all
}

// catalogue names her plugins for her prompt: with all their tools while that is short, and else with a few words each.
func catalogue(tools []*Tool) string {
	all := lenders(tools)
	entries := make([]string, len(all))
	for i, lender := range all {
		entries[i] = lender.Name + " (" + strings.TrimPrefix(prose.Head(lender.Description, 100)+": ", ": ") + strings.Join(lender.Tools, ", ") + ")"
	}
	if whole := strings.Join(entries, "; "); len(whole) <= catalogueSize {
		return whole
	}
	var out strings.Builder
	for i, lender := range all {
		about := cmp.Or(lender.Description, strings.ReplaceAll(" "+strings.Join(lender.Tools, ", "), " "+lender.Name+"_", " ")[1:])
		if room := min(catalogueSize/len(all)-len(lender.Name)-len(" (…); "), 160); len(about) > room {
			about = about[:max(0, strings.LastIndex(about[:max(room, 0)], " "))] + "…"
		}
		entry := strings.TrimSuffix(lender.Name+" ("+about+")", " (…)")
		if out.Len()+len(entry) > catalogueSize {
			return out.String() + fmt.Sprint("and ", len(all)-i, " more")
		}
		out.WriteString(entry + "; ")
	}
	return strings.TrimSuffix(out.String(), "; ")
}

// findTools returns the rare and lent tools that fit a few words, best first. A rare word counts most, and more in a name than in a description.
func findTools(tools []*Tool, words string) (found []*Tool) {
	humps := regexp.MustCompile(`([a-z0-9])([A-Z])`)
	terms := func(text string) []string {
		return recall.Stems(strings.NewReplacer("_", " ", "-", " ", ".", " ").Replace(humps.ReplaceAllString(text, "$1 $2")))
	}
	type candidate struct {
		tool        *Tool
		name, about []string
	}
	var all []candidate
	length := 1.0
	for _, tool := range tools {
		if tool.Hint != "" || tool.Lender != nil {
			c := candidate{tool, terms(tool.Name), terms(prose.Head(tool.Description, 600))}
			all, length = append(all, c), length+float64(len(c.about))
		}
	}
	weigh := func(term string) []float64 {
		weights, holders := make([]float64, len(all)), 0.0
		for i, c := range all {
			times := count(c.about, term)
			if weights[i] = times / (times + 0.5 + 0.5*float64(len(c.about)*len(all))/length); slices.Contains(c.name, term) {
				weights[i] = weights[i]/4 + 0.5 + 1/float64(len(c.name))
			}
			holders += math.Ceil(min(weights[i], 1))
		}
		for i := range weights {
			weights[i] *= math.Log(1 + float64(len(all))/max(holders, 1))
		}
		return weights
	}
	var groups [][]string
	for line := range strings.Lines(alike) {
		groups = append(groups, terms(line))
	}
	filler := terms("a an the my me i to of in on for from with and or is are it this that tool")
	scores := map[*Tool]float64{}
	asked := terms(prose.Head(words, 300) + " " + strings.ToLower(prose.Head(words, 300))) // GitHub is one word too
	for _, term := range slices.Compact(slices.Sorted(slices.Values(asked))) {
		if slices.Contains(filler, term) {
			continue
		}
		best := weigh(term)
		for _, group := range groups {
			for i := 0; i < len(group) && slices.Contains(group, term); i++ {
				for at, weight := range weigh(group[i]) {
					best[at] = max(best[at], 0.7*weight)
				}
			}
		}
		for at, weight := range best {
			scores[all[at].tool] += weight
		}
	}
	destroys := func(some []string) bool {
		return slices.ContainsFunc(terms(destroying), func(term string) bool { return slices.Contains(some, term) })
	}
	for _, c := range all {
		if scores[c.tool] > 0 {
			if destroys(c.name) && !destroys(asked) { // a small model takes the first
				scores[c.tool] /= 2
			}
			found = append(found, c.tool)
		}
	}
	slices.SortStableFunc(found, func(a, b *Tool) int { return cmp.Compare(scores[b], scores[a]) })
	return found
}

func count(terms []string, term string) (times float64) {
	for _, each := range terms {
		if each == term {
			times++
		}
	}
	return times
}

// manuals gives her the first few of what was found in full, and the next in brief. The other
// tools of the likeliest plugin follow by name, since she knows synonyms that no search does.
func manuals(found, all []*Tool) string {
	var lines, others []string
	found = found[:min(len(found), foundInFull+foundInBrief)]
	for i, tool := range found {
		if i < foundInFull && len(tool.schema())+len(tool.Description) < 2500 {
			lines = append(lines, tool.manual())
		} else {
			lines = append(lines, tool.Name+": "+prose.Clip(tool.Description, 90))
		}
	}
	at := slices.IndexFunc(found, isLent)
	for _, tool := range all {
		if at >= 0 && tool.Lender == found[at].Lender && !slices.Contains(found, tool) {
			others = append(others, tool.Name)
		}
	}
	if len(others) > 0 {
		lines = append(lines, "Also of "+found[at].Lender.Name+": "+prose.Clip(strings.Join(others, ", "), namesSize))
	}
	return strings.Join(lines, "\n") + wayOn(all)
}

// wayOn follows a search, or a call of a tool that she lacks. It names every plugin, which her prompt may have no room for.
func wayOn(tools []*Tool) string {
	var names []string
	for _, lender := range lenders(tools) {
		names = append(names, lender.Name)
	}
	if len(names) == 0 {
		return ""
	}
	return "\nTo see all the tools of a plugin, give use_tool its name alone: " + strings.Join(names, ", ")
}

// toolsOfPlugin names every tool of a plugin, each with as much of its description as there is room for. It is "" if she has no such plugin.
func toolsOfPlugin(tools []*Tool, plugin string, room int) string {
	its := slices.DeleteFunc(slices.Clone(tools), func(tool *Tool) bool { return !isLent(tool) || !strings.EqualFold(tool.Lender.Name, plugin) })
	lines := make([]string, len(its))
	for i, tool := range its {
		lines[i] = tool.Name
		if most := min(90, min(room, listSize)/len(its)-len(tool.Name+": …\n")); most >= 20 {
			lines[i] += ": " + prose.Clip(tool.Description, most)
		}
	}
	return strings.Join(lines, "\n")
}
