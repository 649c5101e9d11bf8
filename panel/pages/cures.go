package pages

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"eternego/home"
)

// cure is a link to where the panel does what a sentence asks for.
type cure struct{ Link, Label string }

// cures finds the commands, or the channel, that a sentence names, since those who read it here may have no terminal.
// They are links and never actions, for the sentence may quote outside text.
func cures(id, sentence string) (found []cure) {
	organs, channels := cure{"settings/organs", "See her organs"}, cure{"settings/channels", "See her channels"}
	places := []struct {
		command string
		cure
	}{
		{"secret ", cure{"settings/permissions#secrets", "See her secrets"}},
		{"grant", cure{"settings/permissions", "See her permissions"}},
		{"config set toolset", cure{"settings/permissions#toolset", "See her tools"}},
		{"config set ", cure{"settings/day", "See her settings"}},
		{"channel ", channels},
		{"budget", cure{"status/use", "See her budget"}},
		{"diary ", cure{"status/diary", "See her diary"}},
		{"doctor", cure{"status/now#checkup", "Give her a check-up"}},
		{"memory embed", cure{"memory/feed", "See her archive"}},
		{"instructions proposals", cure{"instructions/proposals", "See what she proposes"}},
		{"instructions ", cure{"instructions", "See her instructions"}},
		{"plugin ", cure{"settings/plugins", "See her plugins"}},
		{"webhook ", cure{"calendar/webhooks", "See her webhooks"}},
		{"wake", cure{"status/lifecycle", "Go to wake her"}},
		{"restart", cure{"status/lifecycle", "Go to restart her"}},
		{"restore", cure{"/onboarding/migrate", "Restore from a diary"}},
		{"calendar runs", cure{"calendar/past", "See how it does"}},
	}
	add := func(c cure) {
		if !strings.HasPrefix(c.Link, "/") {
			c.Link = "/persona/" + url.PathEscape(id) + "/" + c.Link
		}
		if !slices.Contains(found, c) {
			found = append(found, c)
		}
	}
	if subject, _, _ := strings.Cut(sentence, ": "); strings.HasPrefix(subject, "her ") && strings.HasSuffix(subject, " channel") {
		add(channels)
	}
	for _, rest := range strings.Split(sentence, "`eternego ")[1:] {
		command, _, _ := strings.Cut(rest, "`")
		if who, ok := strings.CutPrefix(command, "approvals "); ok {
			found = append(found, cure{"/persona/" + url.PathEscape(who) + "/chat", "See her question"})
		}
		if setting, ok := strings.CutPrefix(command, "config set "); ok {
			if slot, _, _ := strings.Cut(setting, "."); slices.Contains(home.Slots(), slot) {
				add(organs)
				continue
			}
		}
		for _, place := range places {
			if strings.HasPrefix(command, place.command) {
				add(place.cure)
				break
			}
		}
	}
	return found
}

// sendCures gives a script the links for the commands in a sentence that it shows.
func sendCures(w http.ResponseWriter, r *http.Request) {
	send(w, http.StatusOK, "cures", cures(r.PathValue("id"), r.URL.Query().Get("for")))
}
