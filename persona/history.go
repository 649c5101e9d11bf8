package persona

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"eternego/home/disk"
	"eternego/home/life"
)

// Day is one day of her history.
type Day struct {
	Date   time.Time // its noon, in her person's zone
	Digest string
	Last   int64 // its last message in main, or 0 if they did not talk there
}

// History returns the newest limit days before a date such as 2027-01-31, newest first; "" is the present.
// A past day with talk in main counts without a digest too, as all those of the Python Eternego are.
func (p *Persona) History(before string, limit int) (days []Day, err error) {
	if _, err := time.Parse(time.DateOnly, before); err != nil && before != "" {
		return nil, refuse(ErrInvalid, "%.40q is not a date; write it like 2027-01-31", before)
	}
	digested, err := p.digested()
	zone := p.Zone()
	today := time.Now().In(zone).Format(time.DateOnly)
	for before = cmp.Or(before, "9999-12-31"); err == nil && len(days) < limit; {
		var day Day
		var talked, written string
		if talked, day.Last, err = p.lastBefore(before, zone); err != nil {
			break
		}
		if at, _ := slices.BinarySearch(digested, before); at > 0 {
			written = digested[at-1]
		}
		if before = max(talked, written); before == "" {
			break
		}
		if before != talked {
			day.Last = 0
		}
		if before == written {
			day.Digest, err = p.digest(before)
		}
		day.Date, _ = time.ParseInLocation(time.DateTime, before+" 12:00:00", zone) // it is known to be a date
		if day.Digest != "" || day.Last != 0 && before < today {
			days = append(days, day)
		}
	}
	return days, err
}

// digested returns the dates that have a file in history/, in order.
func (p *Persona) digested() (dates []string, err error) {
	entries, err := p.home.Files.List("history")
	for _, entry := range entries {
		name, markdown := strings.CutSuffix(entry.Name(), ".md")
		if _, other := time.Parse(time.DateOnly, name); markdown && other == nil && entry.Type().IsRegular() {
			dates = append(dates, name)
		}
	}
	return dates, err
}

// digest is empty if all of it was forgotten.
func (p *Persona) digest(date string) (string, error) {
	text, err := p.home.Files.ReadText("history/" + date + ".md")
	if err != nil {
		return "", fmt.Errorf("%s cannot be read (%w); make it a plain file that you own", p.home.Files.Path("history", date+".md"), err)
	}
	return strings.TrimSpace(strings.TrimPrefix(text, "# "+date)), nil
}

// lastBefore finds the last message in main before a date, and its day. It halves, since there ids rise with time, and an index would slow every message.
func (p *Persona) lastBefore(date string, zone *time.Location) (day string, last int64, err error) {
	newest, err := p.home.Life.Newest()
	sort.Search(int(newest), func(i int) bool {
		found, failed := p.home.Life.Conversation(life.Main, 0, int64(i)+2, 1)
		if err = cmp.Or(err, failed); len(found) == 0 {
			return false
		}
		on := found[0].Time.In(zone).Format(time.DateOnly)
		if on < date {
			day, last = on, found[0].ID
		}
		return on >= date
	})
	return day, last, err
}

// Earlier is what an identity file said until some time.
type Earlier struct {
	ID    int64
	Until time.Time
	Text  string
}

// Earlier returns the newest limit versions of an identity file before that id, newest first; 0 is the present.
func (p *Persona) Earlier(name string, before int64, limit int) (all []Earlier, err error) {
	file, err := findIdentityFile(name)
	if err != nil {
		return nil, err
	}
	versions, err := p.home.Life.VersionsBefore(file.Name(), before, limit)
	for _, each := range versions {
		all = append(all, Earlier{each.ID, each.Time, strings.TrimSpace(disk.Text(each.Data))})
	}
	return all, err
}
