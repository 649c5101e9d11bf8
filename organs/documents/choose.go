package documents

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"eternego/home/prose"
	"eternego/home/recall"
	"eternego/organs/documents/extract"
)

// chosen is the parts that a question is about, each with the ranges of its rows or lines. Nil is all of them.
type chosen map[int][][2]int

func (c chosen) has(part int) bool { return c == nil || c[part] != nil }

func (c chosen) lines(part int) func(int) bool {
	return func(line int) bool {
		return c == nil || slices.ContainsFunc(c[part], func(r [2]int) bool { return r[0] <= line && line <= r[1] })
	}
}

// choice matches a name, a number or a range, or a name with a range, each with or without words such as "pages".
var choice = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:pages?|slides?|sheets?|chapters?|sections?)\b|pp?\.)?\s*(.*?)[\s:!]*(rows?|lines?)?\s*(?:(\d{1,9})\s*(?:(-|–|to)\s*(\d{1,9})?)?)?$`)
})

func (d *Document) named(name string) int {
	name = strings.Trim(name, `"' `)
	return slices.IndexFunc(d.Parts, func(part extract.Part) bool {
		return name != "" && recall.Fold(strings.TrimSuffix(part.Name, " (hidden)")) == name
	})
}

// mention matches what a question says of pages or slides, as in "pages 3, 5 and 9-12".
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(page|slide)s? (\d+(?:(?: ?[-–] ?| to |, ?| and )\d+)*)`)
})

// mentioned returns the pages or slides that a question names, or nil.
func (d *Document) mentioned(question string) chosen {
	var lists []string
	for _, match := range mention().FindAllStringSubmatch(strings.ToLower(question), -1) {
		if match[1] == d.Unit {
			lists = append(lists, strings.ReplaceAll(match[2], "and", ","))
		}
	}
	c, _ := d.choose(strings.Join(lists, ",")) // a number beyond its pages may be one that is printed on them
	return c
}

// choose reads a list such as "3-5, 9", "Sales" or "Sales rows 2-40". A number is a place in the file, not what is printed on a page.
func (d *Document) choose(list string) (chosen, error) {
	every := [2]int{0, math.MaxInt}
	folded := strings.TrimSpace(recall.Fold(list))
	items := strings.Split(folded, ",")
	if d.named(folded) >= 0 {
		items = []string{folded}
	} else if folded == "" || folded == "all" {
		return nil, nil
	}
	c := chosen{}
	for _, item := range items {
		item = prose.Line(item)
		if part := d.named(item); part >= 0 && (d.Unit != extract.Page || strings.Trim(item, "0123456789") != "") {
			c[part] = append(c[part], every)
			continue
		}
		match := choice().FindStringSubmatch(item)
		from, _ := strconv.Atoi(match[3]) // none is 0
		to, _ := strconv.Atoi(match[5])
		if match[4] == "" {
			to = from
		} else if to == 0 {
			to = math.MaxInt
		}
		part := d.named(match[1])
		if match[1] == "" && d.lined() && len(d.Parts) == 1 && (to > 1 || match[2] != "") {
			part = 0
		}
		switch {
		case part >= 0 && from == 0:
			c[part] = append(c[part], every)
		case part >= 0 && d.lined() && from <= to:
			c[part] = append(c[part], [2]int{from, to})
		case match[1] == "" && match[2] == "" && from >= 1 && from <= min(to, len(d.Parts)):
			for part := from - 1; part < min(to, len(d.Parts)); part++ {
				c[part] = [][2]int{every}
			}
		default:
			return nil, fmt.Errorf(`pages cannot be %q; give numbers such as "3-5, 9", or a name, with rows if you like ("Sales 2-40"). %s`, prose.ClipBytes(item, 80), d.outline())
		}
	}
	return c, nil
}
