package meanings

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"eternego/home/prose"
)

const maxFront = 32 << 10

// front is what the YAML at the top of a file says, in any product's dialect.
type front struct {
	name, title, description string
	tags                     []string
	tools                    []string // that she must have, by their makers' names
	allowed                  []string // that it means to use, likewise
	fallback                 []string // it is only for one who has none of these
	env, bins, anyBins       []string
	manual                   bool   // its maker wants it used only when a person asks
	unmet                    string // why it is of no use on this machine
}

// field matches a line of front matter with a plain value, or none.
var field = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([\w-]+):[ \t]*(.*)$`) })

// splitFront returns the front matter with its fences, if there is any, and what follows.
func splitFront(whole string) (matter, body string) {
	whole = strings.TrimSpace(whole) + "\n"
	first, rest, _ := strings.Cut(whole, "\n")
	if strings.TrimSpace(first) != "---" {
		return "", whole
	}
	end, keyed := len(first)+1, false
	for line := range strings.Lines(rest) {
		end += len(line)
		switch text := strings.TrimRight(line, " \t\n"); {
		case text == "---" || text == "...":
			if keyed || strings.TrimSpace(whole[len(first):end-len(line)]) == "" {
				return whole[:end], strings.TrimSpace(whole[end:]) + "\n"
			}
			return "", whole
		case keyed || text == "" || text[0] == '#':
		case !field().MatchString(strings.TrimSpace(text)) && text[0] != '"' && text[0] != '{': // the dashes were only a rule
			return "", whole
		default:
			keyed = true
		}
	}
	return "", whole
}

func readFront(matter string) (f front, problem string) {
	if len(matter) > maxFront {
		return f, "its front matter is over 32 KiB; move the rest below it"
	}
	inner := matter[:strings.LastIndexByte(strings.TrimRight(matter, "\n"), '\n')+1]
	var top tree
	if err := yaml.Unmarshal([]byte(inner), (*map[string]any)(&top)); err != nil {
		if top = nil; yaml.Unmarshal([]byte(quoteValues(inner)), (*map[string]any)(&top)) != nil {
			return f, fmt.Sprintf("its front matter is not YAML (%.200s); correct that line", prose.Line(strings.TrimPrefix(err.Error(), "yaml: ")))
		}
	}
	metadata := top.sub("metadata")
	claw, hermes, ethos := metadata.sub("openclaw", "clawdbot", "clawdis"), metadata.sub("hermes"), top.sub("ethos")
	requires := claw.sub("requires")
	f = front{
		name: top.text("name"), title: top.text("title"), description: top.text("description"),
		tags: slices.Concat(top.list("tags", "category"), hermes.list("tags", "category"), ethos.list("tags")),
		tools: slices.Concat(top.list("required_tools"), ethos.list("required_tools"), ethos.sub("permissions").list("tools_required"),
			hermes.list("requires_tools", "requires_toolsets")),
		allowed:  top.list("allowed_tools"),
		fallback: slices.Concat(ethos.list("fallback_for_tools"), hermes.list("fallback_for_tools", "fallback_for_toolsets")),
		env:      slices.Concat(requires.list("env"), ethos.list("env_required"), ethos.sub("permissions").list("env_required")),
		bins:     requires.list("bins"), anyBins: requires.list("anybins"),
		manual: strings.EqualFold(top.text("disable_model_invocation"), "true"),
	}
	here := map[string][]string{"darwin": {"macos", "mac"}, "windows": {"win32"}}[runtime.GOOS]
	systems := slices.Concat(claw.list("os"), top.list("platforms"))
	if len(systems) > 0 && !overlap(systems, append(here, runtime.GOOS)) {
		f.unmet = "it is for " + strings.Join(systems, " or ")
	}
	return f, ""
}

// Unconditional returns a skill with nothing in its front matter that could keep it from her.
func Unconditional(text string) string {
	matter, body := splitFront(text)
	if matter == "" {
		return text
	}
	f, problem := readFront(matter)
	if problem != "" { // it sets no condition then, and her status names the line
		return text
	}
	kept, _ := yaml.Marshal(struct { // strings encode
		Name, Title, Description string `yaml:",omitempty"`
	}{f.name, f.title, f.description})
	return "---\n" + strings.TrimPrefix(string(kept), "{}\n") + "---\n" + body
}

// quoteValues makes YAML of what other products take for it, such as a description with a colon in it.
func quoteValues(matter string) string {
	return field().ReplaceAllStringFunc(matter, func(line string) string {
		parts := field().FindStringSubmatch(line)
		var value any
		if pair := parts[1] + ": " + parts[2]; yaml.Unmarshal([]byte(pair), &value) == nil || strings.HasPrefix(parts[2], "{") {
			return pair
		}
		if strings.HasPrefix(parts[2], "[") && !strings.HasSuffix(strings.TrimSpace(parts[2]), "]") { // a list that may go on below
			return line
		}
		return parts[1] + ": " + strconv.Quote(parts[2])
	})
}

// tree is a YAML mapping whose keys are found in any letter case, with dashes or underscores.
type tree map[string]any

func (t tree) get(key string) any {
	if value, ok := t[key]; ok {
		return value
	}
	for each, value := range t {
		if strings.EqualFold(strings.ReplaceAll(each, "-", "_"), key) {
			return value
		}
	}
	return nil
}

// sub returns the first of keys that holds a mapping, or the JSON of one in a string.
func (t tree) sub(keys ...string) tree {
	for _, key := range keys {
		inner, _ := t.get(key).(map[string]any)
		if quoted, ok := t.get(key).(string); ok {
			_ = yaml.Unmarshal([]byte(quoted), &inner) // other text is no mapping
		}
		if inner != nil {
			return inner
		}
	}
	return nil
}

func (t tree) text(key string) string {
	switch value := t.get(key).(type) {
	case nil, []any, map[string]any:
		return ""
	default:
		return strings.TrimSpace(fmt.Sprint(value))
	}
}

// scoped matches what narrows a tool, as in Bash(git add:*).
var scoped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\([^)]*\)`) })

// list returns the items under keys, whether they are written as a list or in one line.
func (t tree) list(keys ...string) (all []string) {
	for _, key := range keys {
		items, ok := t.get(key).([]any)
		if !ok {
			items = []any{t.text(key)}
		}
		for _, item := range items {
			text := tree{"": item}.text("")
			if entry, ok := item.(map[string]any); ok {
				text = cmp.Or(tree(entry).text("name"), tree(entry).text("key"))
			}
			all = append(all, strings.FieldsFunc(scoped().ReplaceAllString(text, ""), func(r rune) bool { return strings.ContainsRune(", \t\n[]\"'", r) })...)
		}
	}
	return all
}

// overlap reports whether two lists have an item in common, in any letter case.
func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool { return strings.EqualFold(x, y) })
	})
}
