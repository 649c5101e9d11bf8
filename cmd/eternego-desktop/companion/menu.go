package companion

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"eternego/cmd/eternego-desktop/system"
	"eternego/home"
	"eternego/home/prose"
	"eternego/panel/icon"
)

const listed = 12 // personas in the menu

// Menu is what the tray shows. It always has the same number of lines in each group.
type Menu struct {
	Icon   icon.Look
	Tip    string
	Groups [][]Line
}

// Line is hidden if it has no Text, and cannot be chosen if it has no Command.
type Line struct{ Text, Command string }

// Menu returns the tray as it should be now.
func (c *Companion) Menu() Menu {
	c.mu.Lock()
	connection, settings, unbound := c.connection, c.settings, c.unbound
	c.mu.Unlock()
	now, skin := connection.now(), home.Skins()[0]
	menu := Menu{Icon: icon.Look{Ground: skin.Raised, Ring: skin.Accents[0], Hard: true}}
	if !now.Connected {
		menu.Icon.Ring = skin.Quiet
	}
	var sum glance
	for _, her := range now.Personas {
		sum.Unread, sum.Waiting = sum.Unread+her.Unread, sum.Waiting || her.Waiting
		if her.Status == string(home.Sick) {
			menu.Icon.Dot = skin.Bad
		}
	}
	if sum.Waiting || sum.Unread > 0 {
		menu.Icon.Dot = skin.Good
	}
	where := headline(settings.URL, now)
	menu.Tip = strings.Join(append([]string{"eternego", where}, sum.waits()...), " · ")

	keyed := func(text string, key system.Key, command string) Line {
		if !settings.NoShortcuts && !slices.ContainsFunc(unbound, func(miss unboundKey) bool { return miss.Key == key }) {
			text += " (" + key.String() + ")"
		}
		return Line{text, command}
	}
	var missed Line
	if len(unbound) > 0 {
		missed = Line{"A shortcut is not available…", Settings}
	}
	menu.Groups = [][]Line{
		append([]Line{{Text: where}}, personaLines(now.Personas)...),
		{keyed("Open eternego", system.Space, Panel), keyed("Quick chat", system.Slash, Quick)},
		{missed, {"Connection settings…", Settings}, {"Quit the tray icon", Quit}},
	}
	return menu
}

func headline(url string, now state) string {
	where := cmp.Or(daemon{url: url}.host(), "this computer")
	switch {
	case now.Connected && url == "":
		return "Local: on this computer"
	case now.Connected:
		return "Connected to " + where
	case now.Problem == nil:
		return "Connecting to " + where + "…"
	case url == "":
		return "Disconnected: eternego is not running"
	}
	return "Disconnected from " + where
}

// personaLines has, of a crowd, first those for whom the person is needed.
func personaLines(all []glance) []Line {
	lines := make([]Line, listed+1)
	if len(all) > listed {
		all = slices.SortedStableFunc(slices.Values(all), func(a, b glance) int { return b.urgency() - a.urgency() })
		lines[listed] = Line{fmt.Sprintf("and %d more…", len(all)-listed), Panel}
	}
	for i, her := range all[:min(len(all), listed)] {
		status := strings.Replace(her.Status, string(home.Hibernate), "hibernating", 1)
		lines[i] = Line{strings.Join(append([]string{label(her.Name), label(status)}, her.waits()...), " · "), chatWith + her.ID}
	}
	return lines
}

func (g glance) urgency() int {
	switch {
	case g.Waiting:
		return 3
	case g.Status == string(home.Sick):
		return 2
	}
	return min(g.Unread, 1)
}

func (g glance) waits() (all []string) {
	if g.Waiting {
		all = append(all, "a question waits")
	}
	if g.Unread > 0 {
		all = append(all, fmt.Sprint(g.Unread, " unread"))
	}
	return all
}

// label makes one short line of a name.
func label(name string) string { return prose.Clip(prose.Plain(name), 40) }
