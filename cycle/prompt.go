package cycle

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/organs"
)

//go:embed prompts/*.md
var prompts embed.FS

// prompt returns an embedded prompt with each {{key}} replaced. Values are not looked into.
func prompt(name string, pairs ...string) string {
	text, _ := prompts.ReadFile("prompts/" + name + ".md") // tests render each of them
	for i := 0; i < len(pairs); i += 2 {
		pairs[i] = "{{" + pairs[i] + "}}"
	}
	return strings.TrimSpace(strings.NewReplacer(pairs...).Replace(strings.ReplaceAll(string(text), "\r\n", "\n")))
}

// Soul returns the soul.md that a new persona starts with.
func Soul() string { return prompt("soul") + "\n" }

// Share returns how many characters of an identity file a prompt of that window shows.
func Share(file home.IdentityFile, window int) int {
	share := file.Size * min(max(1, window/8000), 16)
	if file.Rules {
		return 2 * share
	}
	return share
}

// renderPrefix returns the start of her prompt as her files are now, and a
// digest of that and her tools. No clock, counter or map order touches it.
func (t *turn) renderPrefix() (text, basis string, err error) {
	identity, err := t.Home.Identity()
	if err != nil {
		return "", "", err
	}
	var out strings.Builder
	out.WriteString(prompt("system", "name", t.settings.Name, "system", runtime.GOOS))
	for _, file := range home.IdentityFiles() {
		if text := identity[file.Key]; text != "" && (t.Errand.Guest == "" || file.Written || file.Rules) {
			shown := prose.Head(text, Share(file, t.window))
			fmt.Fprintf(&out, "\n\n# %s\n%s", file.Title, shown)
			if shown != text {
				fmt.Fprintf(&out, "\n[%d more characters do not fit here; read_file ../home/%s has them]", utf8.RuneCountInString(text[len(shown):]), file.Name())
			}
		}
	}
	out.WriteString(t.intentions())
	text = t.shaped(out.String())
	digest := sha256.New()
	digest.Write([]byte(text))
	for _, tool := range t.offered() {
		digest.Write([]byte(tool.Name + tool.Description))
		digest.Write(tool.Schema)
	}
	return text, hex.EncodeToString(digest.Sum(nil)[:16]), nil
}

func (t *turn) keepPrefix(prefix life.Prefix) {
	t.prefix = prefix
	t.with(func(tx *life.Tx) error { return tx.SetPrefix(t.thread.Name, t.prefix) })
}

// ownChange runs a change that she makes to her own files. She sees it in her
// context, so it leaves this thread's prefix as it is; an edit by anyone else does not.
func (t *turn) ownChange(change func() error) error {
	t.Home.Changing.Lock()
	defer t.Home.Changing.Unlock()
	_, before, _ := t.renderPrefix() // the next request reports a file that cannot be read
	if err := change(); err != nil {
		return err
	}
	if _, after, _ := t.renderPrefix(); before == t.prefix.Basis && !t.Home.Shares() { // another may have written meanwhile
		t.keepPrefix(life.Prefix{Text: t.prefix.Text, Basis: after, Since: t.prefix.Since})
	}
	return nil
}

// request returns her whole prompt. Between consolidations each one begins with the one before.
func (t *turn) request() (organs.Request, error) {
	text, basis, err := t.renderPrefix()
	if err != nil {
		return organs.Request{}, err
	}
	if basis != t.prefix.Basis && !t.unshaped() {
		t.keepPrefix(life.Prefix{Text: text, Basis: basis, Since: t.stream[len(t.stream)-1].Seq})
	}
	return organs.Request{System: t.prefix.Text + t.standing(), Tools: t.offered(), Messages: t.messages()}, nil
}

// messages renders her context. Whatever the record holds, each call comes with exactly one result and no result without its call.
func (t *turn) messages() (all []organs.Message) {
	whole := t.whole()
	for _, m := range t.stream[:len(t.stream)-len(whole)] {
		if m.Seq > t.thread.Tail && m.Spoken() && (!m.Report || m.Origin != life.FromOutside) {
			m.Beside, m.Calls, m.Reasoning = "", nil, nil
			all = organs.Append(all, t.render(&m))
		}
	}
	if t.thread.Carry != "" && t.thread.Whole > 0 {
		all = organs.Append(all, system("Earlier steps were folded away. Your note on what was unfinished: "+t.thread.Carry))
	}
	for i := range whole {
		m := &whole[i]
		if m.Role == life.Tool || m.Text == "" && len(m.Calls) == 0 {
			continue
		}
		all = organs.Append(all, t.render(m))
		results := whole[i+1:]
		if end := slices.IndexFunc(results, func(m life.Message) bool { return m.Role != life.Tool }); end >= 0 {
			results = results[:end]
		}
		for _, call := range m.Calls {
			result := organs.Message{Role: organs.Result, Text: interrupted, Answers: organs.Call(call)}
			if at := slices.IndexFunc(results, func(r life.Message) bool { return r.Call != nil && r.Call.ID == call.ID }); at >= 0 {
				result.Text = results[at].Text
			}
			all = append(all, result)
		}
	}
	if len(all) == 0 || all[0].Role != organs.User {
		all = slices.Insert(all, 0, system(outOfView))
	}
	if all[len(all)-1].Role == organs.Assistant {
		all = append(all, system("Go on from here."))
	}
	return all
}

func system(text string) organs.Message {
	return organs.Message{Role: organs.User, Text: "SYSTEM: " + text}
}

func (t *turn) render(m *life.Message) organs.Message {
	switch {
	case m.Role == life.Person:
		text := m.Text
		if m.Clipped != "" {
			text = m.Clipped
		}
		return organs.Message{Role: organs.User, Text: m.Time.In(t.settings.Zone()).Format("[Mon 2006-01-02 15:04 MST") + t.whereabouts(m) + "] " + text + m.Beside}
	case m.Role == life.System:
		return system(m.Text)
	case m.Report && m.Shape != "": // any other report stands as her reply, so that what it ended is not taken up again
		return system("Your person was told, in your name: " + m.Text)
	}
	said := organs.Message{Role: organs.Assistant, Text: m.Text}
	if m.Seq > t.prefix.Since {
		said.Reasoning = m.Reasoning
	}
	for _, call := range m.Calls {
		said.Calls = append(said.Calls, organs.Call(call))
	}
	return said
}
