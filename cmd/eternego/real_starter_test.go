//go:build real && unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"eternego/persona/personatest"
)

// author is someone who writes plugins in a folder, with the binary alone.
type author struct {
	*testing.T
	folder, root string
}

func newAuthor(t *testing.T, root string) author { return author{t, t.TempDir(), root} }

// run runs a command, which must succeed and print each of says, on stdout or stderr.
func (a author) run(args []string, says ...string) {
	a.Helper()
	cmd := exec.Command("eternego", args...)
	cmd.Dir, cmd.Env = a.folder, append(os.Environ(), "ETERNEGO_HOME="+a.root)
	out, err := cmd.CombinedOutput()
	for _, each := range append(says, "") {
		if err != nil || !strings.Contains(string(out), each) {
			a.Fatalf("eternego %q gave %v and this, without %q:\n%s", args, err, each, out)
		}
	}
}

func (a author) do(line string, says ...string) { a.Helper(); a.run(strings.Fields(line), says...) }
func (a author) say(text string, says ...string) {
	a.Helper()
	a.run([]string{"--persona", "Ada", "-z", text}, says...)
}

func (a author) edit(name, old, fresh string) {
	a.Helper()
	path := filepath.Join(a.folder, name)
	text, err := os.ReadFile(path)
	if personatest.Must(a.T, err); !strings.Contains(string(text), old) {
		a.Fatalf("%s lacks %q", name, old)
	}
	personatest.Must(a.T, os.WriteFile(path, []byte(strings.Replace(string(text), old, fresh, 1)), 0o600))
}

func TestRealStartersWorkAndTheGuideIsTrue(t *testing.T) {
	h := newHousehold(t)
	a := newAuthor(t, string(h.root.Folder))
	for name, language := range map[string]string{"dice": "python", "my-own": "javascript"} {
		a.do("plugin new "+name+" --language "+language, "plugin add ./"+name)
		a.do("plugin add ./"+name+" --persona Ada", "answer the command /", name+" works, with 1 tool")
		a.say("/"+name+" wörld", "One moment…\n", "Hello wörld, from Ada's plugin "+name+".")
		a.say(`call `+name+`_count_words {"text":"one two three"}`, "Result: 3 words")
	}

	guide, err := os.ReadFile("../../docs/writing-plugins.md")
	personatest.Must(t, err)
	block := func(language string, at int) string {
		return regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(guide), -1)[at][1]
	}
	a.edit("dice/plugin.py", "\nserve()", "\n"+block("python", 0)+block("python", 1)+"\nserve()")
	a.edit("dice/plugin.json", `  "commands"`, block("json", 0)+`  "commands"`)
	a.do("plugin add ./dice --replace", "be called at the hook before_tool_call", "dice works, with 2 tools")
	a.say(`call dice_roll {"sides":1}`, "Result: 1")
	a.say(`call shell {"command":"git push"}`, "the plugin dice stopped it: pushing is for your person to do")

	y := onTerminal(t, "/", "chat", "ada")
	y.see(`lists commands`)
	y.press("/di")
	y.see(`^> /di\z`)
	y.press("\t")
	y.see(`^> /dice\z`)
	y.press("you\r")
	y.see(`^> /dice you\nOne moment…\nHello you, from Ada's plugin dice.\n>\z`)
	y.press("/help dice\r")
	y.see(`^/dice \[NAME\] +Say hello \[plugin\]`)
}

func TestRealExampleUsesEveryPart(t *testing.T) {
	a := newAuthor(t, t.TempDir()) // with no daemon
	a.do("plugin new --example")
	a.do("plugin add ./expenses", "provide models as abacus", "expenses works, with 2 tools")
	a.do("create Ada --provider abacus --model beads", "Ada is born")
	a.do("plugin allow expenses")
	a.say("hello", "I only count.")
	a.say("spent 4.50 on coffee", "Noted 4.50 for coffee.")
	a.say("How much have I spent?", "· expenses_totals", "coffee: 4.50")
	a.say("/spent today", "Adding it up…", "coffee: 4.50")
	a.do("recall spent coffee", "spent 4.50 on coffee")
	a.do("instructions list", "Reviewing spending")
	a.do("config set skin banknote")
	a.do("config get skin", "banknote")
	count := `import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute("SELECT COUNT(*), MIN(persona), MIN(tokens) > 0 FROM tokens").fetchone())`
	if out, err := exec.Command("python3", "-c", count, filepath.Join(a.root, "plugins", ".data", "expenses", "book.db")).CombinedOutput(); string(out) != "3 Ada 1\n" {
		t.Errorf("the void hook wrote %q, %v", out, err)
	}
}

func TestRealExampleInThePanel(t *testing.T) {
	v := visitAda(t)
	v.visit("chat")
	a := newAuthor(t, string(v.root.Folder))
	a.do("plugin new --example")
	a.do("plugin add ./expenses")
	a.do("grant tool expenses_add_expense")
	a.say(`call expenses_add_expense {"amount":-1,"kind":"food"}`, "stopped it: an expense must be more than nothing")
	a.say(`call expenses_add_expense {"amount":62.4,"kind":"Groceries"}`, "Noted 62.40 for groceries.")
	a.say("prompt", "keeps an expense book", "Reviewing spending")

	const box = "#say textarea"
	v.fill(box, "spent 4.50 on coffee\r")
	v.see(".message", "From the plugin expenses")
	v.fill(box, "/spe")
	v.see("#menu", "Add up what you have spent [plugin]")
	v.fill(box, "/spent all\r")
	v.see("#command", "Adding it up…\ngroceries: 62.40\ncoffee: 4.50")
	v.inspect("plugin-command")
	v.fill(box, "/skin banknote\r")
	v.see("html[data-skin=banknote] #command", "The skin is now banknote.")
	if ground := evaluate[string](v.tab, `getComputedStyle(document.documentElement).getPropertyValue("--ground")`); ground != "#0d1712" {
		t.Errorf("the page, which is older than the skin, has the ground %q", ground)
	}
	a.do("dashboard new Money")
	for _, widget := range []string{"by-kind", "advice"} {
		personatest.Must(t, v.Post(t.Context(), "/api/dashboards/1/widgets", map[string]string{"widget": "plugin/expenses/" + widget}, nil))
	}
	a.do("dashboard refresh Money", "groceries", "You said: Look at this month's totals")
	v.do(chromedp.Navigate(v.panel + "/dashboards/1"))
	v.see("main table", "groceries")
	v.inspect("plugin-widgets")

	v.visit("settings/appearance")
	v.see("[data-wear=banknote][aria-pressed=true]", "Banknote")
	v.inspect("plugin-skin")
	v.do(chromedp.Navigate(v.panel + "/onboarding/create"))
	v.see(".picker select", "abacus")
	evaluate[bool](v.tab, `Object.assign(document.querySelector(".picker select"), {value: "abacus"}).dispatchEvent(new Event("change", {bubbles: true}))`)
	v.see(".picker [name$=model]", "beads")
}

func TestRealExampleDressesTheTerminal(t *testing.T) {
	t.Setenv("COLORTERM", "truecolor")
	t.Setenv("NO_COLOR", "")
	a := newAuthor(t, string(newHousehold(t).root.Folder))
	a.do("plugin new --example")
	a.do("plugin add ./expenses")
	a.do("config set skin banknote")
	y := onTerminal(t, "/", "chat", "ada")
	y.see(`^Ada · scripted`)
	y.screen.Lock()
	defer y.screen.Unlock()
	for row := range y.screen.Cursor().Y {
		if cell := y.screen.Cell(0, row); cell.Char == 'A' && cell.FG>>8&0xff > cell.FG&0xff+8 { // more green than blue
			return
		}
	}
	t.Error("the first line is as grey as in the usual skin")
}
