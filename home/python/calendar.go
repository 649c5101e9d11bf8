package python

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"eternego/home/life"
)

var (
	// entryName holds the kind, when it is due and when it was made. One that has fired has that day after these.
	entryName  = regexp.MustCompile(`^(reminder|schedule)-(\d{4}-\d\d-\d\d-\d\d-\d\d)(?:-(\d{14}))?`)
	recurrence = regexp.MustCompile(`(?im)^[ \t]*recurrence:[ \t]*(hourly|daily|weekly|monthly)?[ \t]*$\n?`)
)

// calendar stores what is to come, from destiny/, and what has fired, from history/.
func (c *conversion) calendar() error {
	var entries []life.Entry
	for _, name := range slices.Concat(c.markdown("history"), c.markdown("destiny")) {
		entry, ok := parseEntryName(path.Base(name))
		if entry.Done = path.Dir(name) == "history"; !ok {
			if !entry.Done {
				c.notes = append(c.notes, name+" names no time, so it is kept as a file and is not in her calendar")
			}
			continue
		}
		text, err := c.text(name)
		if err != nil {
			return err
		}
		if match := recurrence.FindStringSubmatch(text); match != nil {
			entry.Recurrence = strings.ToLower(match[1])
		}
		if entry.Text = c.scrub(strings.TrimSpace(recurrence.ReplaceAllString(text, ""))); entry.Text == "" {
			continue
		}
		entries = append(entries, entry)
		if entry.Done {
			c.writeDown(entry.Kind, entry.Text, entry.Due)
		} else {
			c.taken[name] = true
			c.writeDown(entry.Kind, entry.Text+entry.Due.Format(" (due 2006-01-02 15:04)"), entry.Created)
		}
	}
	return c.to.Life.Write(func(tx *life.Tx) error {
		for _, entry := range entries {
			if err := tx.Plan(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

// parseEntryName reads the times as this machine's, since they name no zone.
func parseEntryName(name string) (life.Entry, bool) {
	parts := entryName.FindStringSubmatch(name)
	if parts == nil {
		return life.Entry{}, false
	}
	due, bad := time.ParseInLocation("2006-01-02-15-04", parts[2], time.Local)
	created, err := time.ParseInLocation("20060102150405", parts[3], time.Local)
	if err != nil {
		created = time.Now()
	}
	return life.Entry{Kind: parts[1], Due: due, Created: created}, bad == nil
}
