package cycle

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"eternego/home/life"
)

// given reports whether address stands word for word in what her person said or brought, or in a result.
// With outside text before her she could have put it into a result herself, so then none counts once she
// has passed it to a tool, only the web's once she has changed something, and never one that is an Echo.
func (t *turn) given(address string) bool {
	holds := func(text string) bool { return strings.Contains(text, address) }
	passes := func(call life.Call) bool {
		var args any
		_ = json.Unmarshal(call.Args, &args) // a call with broken ones does not run
		text := strings.ToLower(fmt.Sprint(args))
		return slices.ContainsFunc(spellings(address), func(each string) bool { return strings.Contains(text, each) })
	}
	marked, forgeable, hers := false, false, false
	for _, m := range t.stream {
		marked = marked || m.Seq > t.thread.Whole && m.Outside()
		forgeable = forgeable || marked && m.Changed
		hers = hers || marked && slices.ContainsFunc(m.Calls, passes)
		counts := m.Role == life.Person && (m.Origin != life.FromOutside || !life.Errand(m.Thread)) // or she could have another open it for her
		if m.Outcome == life.OK && !hers && !m.Echo {
			counts = !forgeable || m.Origin == life.FromOutside && slices.Contains([]string{"http_request", "web_search"}, m.Call.Name)
		}
		brought, _, _ := strings.Cut(m.Beside, cameToMind) // what follows may be her own words
		if counts && (holds(m.Text) || holds(m.Attached) || holds(brought)) {
			return true
		}
	}
	return false
}

// spellings returns what she may have written for a service to come back with address.
func spellings(address string) []string {
	_, rest, _ := strings.Cut(strings.ToLower(strings.TrimSuffix(address, "/")), "://")
	if plain, err := url.PathUnescape(rest); err == nil {
		return []string{rest, plain}
	}
	return []string{rest}
}
