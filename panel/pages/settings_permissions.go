package pages

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/secrets"
	"eternego/persona"
)

type permissionsView struct {
	Grants    leaf[grantInWords]
	Offers    []grantOffer
	EveryTool bool
	Tools     []toolSwitch
	Secrets   leaf[secretRow]
	Warning   string // about the secrets
	AWS       bool   // some may lie there
}

// grantInWords reads "She may", Before, Named, After.
type grantInWords struct {
	home.Grant
	Before, Named, After string
}

func inWords(grant home.Grant) grantInWords {
	switch name, to, _ := strings.Cut(grant.Target, "@"); {
	case grant.Kind == home.GrantRead:
		return grantInWords{grant, "Read in", grant.Target, ""}
	case grant.Kind == home.GrantWrite:
		return grantInWords{grant, "Read and write in", grant.Target, ""}
	case grant.Kind == home.GrantHost:
		return grantInWords{grant, "Send anything to", grant.Target, ""}
	case grant.Kind == home.GrantPrivate:
		return grantInWords{grant, "Reach", grant.Target, "even at a private address"}
	case gate.AboutPlugin([]home.Grant{grant}):
		return grantInWords{grant, "Use every tool of the plugin", strings.TrimSuffix(grant.Target, gate.EveryTool("")), ""}
	case grant.Kind == home.GrantTool && strings.Contains(grant.Target, "_"):
		return grantInWords{grant, "Use the tool", grant.Target, ""}
	case grant.Kind == home.GrantDelegate && grant.Target == home.Anyone:
		return grantInWords{Grant: grant, Before: "Give tasks to any other persona"}
	case grant.Kind == home.GrantDelegate:
		return grantInWords{grant, "Give tasks to", grant.Target, ""}
	case grant.Kind == home.GrantSecret && to == "shell":
		return grantInWords{grant, "Use the secret", name, "in her commands"}
	case grant.Kind == home.GrantSecret:
		return grantInWords{grant, "Send the secret", name, "to " + to}
	}
	return grantInWords{Grant: grant, Before: cmp.Or(map[string]string{
		gate.ShellNetwork:     "Use the network in her commands",
		gate.ShellUnsandboxed: "Run commands with your full rights, where there is no sandbox",
		gate.Board:            "Set work going on the board unasked, or with outside text before her",
		gate.Remember:         "Remember things while she has outside text before her",
		gate.Schedule:         "Schedule work while she has outside text before her",
		gate.Screen:           "Use your screen, mouse and keyboard, and so do all that you can",
	}[grant.Target], grant.Target)}
}

// grantOffer is a kind of grant, whose target is asked for, or a power.
type grantOffer struct{ Kind, Label, Asks, Example, Power string }

func grantOffers() []grantOffer {
	offers := []grantOffer{
		{Kind: home.GrantRead, Label: "Read in a folder", Asks: "The folder", Example: "~/Documents"},
		{Kind: home.GrantWrite, Label: "Read and write in a folder", Asks: "The folder", Example: "~/Documents"},
		{Kind: home.GrantHost, Label: "Send anything to a site", Asks: "The site", Example: "example.org"},
		{Kind: home.GrantPrivate, Label: "Reach a private address", Asks: "The address", Example: "192.168.1.20:8123"},
		{Kind: home.GrantSecret, Label: "Use a secret", Asks: "Its name, @, and a site or the word shell", Example: "github/token@api.github.com"},
		{Kind: home.GrantDelegate, Label: "Give tasks to another persona", Asks: "Her name, or * for any", Example: "Bo"},
	}
	for _, power := range gate.Powers() {
		offers = append(offers, grantOffer{Kind: home.GrantTool, Label: inWords(home.Grant{Kind: home.GrantTool, Target: power}).Before, Power: power})
	}
	return offers
}

type toolSwitch struct {
	persona.Tool
	Label string
	Needs string // if it is not usable
	Apart bool   // it is no part of "every tool"
}

func toolSwitches(p *persona.Persona) (all []toolSwitch) {
	labels := map[string]string{
		"read_file": "Read files", "write_file": "Write files", "edit_file": "Edit files", "search_files": "Search in files", "read_document": "Read documents",
		"board": "Use the board",
		"shell": "Run commands", "background": "Run long commands", "http_request": "Visit the web", "web_search": "Search the web",
		"recall": "Recall the past", "remember": "Remember on request", "calendar": "Keep her calendar", "load_instruction": "Follow instructions",
		"look": "Look at pictures", "listen": "Listen to recordings", "draw": "Draw", "send": "Send you files, or speak", "screen": "Use the screen",
		"secrets": "See the names of secrets", "think_deeper": "Think deeper", "draft_persona": "Draft new personas",
		"draft_team": "Draft teams", "delegate": "Give tasks to other personas",
	}
	needs := map[string]string{
		"listen": "an Ear", "draw": "an Imagination", "think_deeper": "a Teacher or a deep tier", "screen": "a desktop", "web_search": "a search service",
		"delegate": "another persona",
	}
	for _, tool := range p.Tools() {
		all = append(all, toolSwitch{tool, cmp.Or(labels[tool.Name], tool.Name), cmp.Or(needs[tool.Name], "something that she lacks"), strings.HasPrefix(tool.Name, "draft_")})
	}
	return all
}

type secretRow struct {
	secrets.Glimpse
	Where  string
	Remove string // the route, if it lies in a file of ours
}

func permissionsOf(p *persona.Persona, config *home.Config, aws bool, r *http.Request) permissionsView {
	grants, _ := p.Grants() // her banner tells of a file that cannot be read
	var worded []grantInWords
	for _, grant := range slices.Backward(grants) {
		worded = append(worded, inWords(grant))
	}
	glimpses, warning := p.Secrets().List()
	var rows []secretRow
	for _, each := range glimpses {
		row := map[secrets.Source]secretRow{
			secrets.InOwn: {Where: "Hers alone", Remove: "/secrets/remove"}, secrets.InShared: {Where: "For every persona", Remove: "/api/secrets/remove"},
			secrets.InDotEnv: {Where: "In the file .env"}, secrets.InEnvironment: {Where: "In the environment"}, secrets.InAWS: {Where: "In AWS"},
		}[each.Source]
		row.Glimpse = each
		rows = append(rows, row)
	}
	return permissionsView{sectionOf(worded, r, "grants"), grantOffers(), config.Toolset == nil, toolSwitches(p), sectionOf(rows, r, "secrets"), warning, aws}
}
