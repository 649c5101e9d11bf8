package meanings

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Offered returns the entries that she can load.
func (v View) Offered() []Entry {
	return slices.DeleteFunc(slices.Clone(v.Entries), func(e Entry) bool { return e.Withheld != "" })
}

// Named returns the entry that she is offered under a Name.
func (v View) Named(name string) (Entry, bool) {
	if at := slices.IndexFunc(v.Entries, func(e Entry) bool { return e.Name == name && e.Withheld == "" }); at >= 0 {
		return v.Entries[at], true
	}
	return Entry{}, false
}

// Find returns the entry that an intention or an ID means, near-duplicates included.
// One that she is offered comes before one that is withheld.
func (v View) Find(intention string) (Entry, bool) {
	name, wanted := Name(intention), gistOf(intention)
	if source, rest, ok := strings.Cut(strings.ToLower(strings.TrimSpace(intention)), "/"); ok {
		rest = Name(rest)
		if at := slices.IndexFunc(v.Entries, func(e Entry) bool { return e.Source == source && e.Name == rest }); at >= 0 {
			return v.Entries[at], true
		}
	}
	for _, offered := range []bool{true, false} {
		for _, matches := range []func(Entry) bool{
			func(e Entry) bool { return e.Name == name },
			func(e Entry) bool { return e.gist.same(wanted) },
			func(e Entry) bool { return e.title == name },
		} {
			if at := slices.IndexFunc(v.Entries, func(e Entry) bool { return (e.Withheld == "") == offered && matches(e) }); at >= 0 && name != "" {
				return v.Entries[at], true
			}
		}
	}
	return Entry{}, false
}

// Search returns up to limit of entries that may be what a few words ask for, best first.
// One must hold all of those words or two of them, or they must hold all of its intention.
func Search(entries []Entry, words string, limit int) []Entry {
	terms := gistOf(words).terms
	return ranked(entries, terms, limit, func(e Entry, named, described int) bool {
		return named+described >= min(2, len(terms)) || named == len(e.gist.terms)
	})
}

// Fitting returns up to limit of entries that a message plainly calls for: it holds most of the intention.
func Fitting(entries []Entry, message string, limit int) []Entry {
	terms := gistOf(message).terms
	most := func(e Entry) bool { return 3*common(e.gist.terms, terms) >= 2*len(e.gist.terms) }
	if !slices.ContainsFunc(entries, most) {
		return nil
	}
	return ranked(entries, terms, limit, func(e Entry, named, described int) bool { return most(e) && named+described >= 2 })
}

// ranked weighs each of the sorted terms by how few entries have it, and double in an intention.
func ranked(entries []Entry, terms []string, limit int, enough func(e Entry, named, described int) bool) []Entry {
	type match struct {
		Entry
		named, described []string
		weight           float64
	}
	var matches []match
	holders := map[string]float64{}
	among := func(own, except []string) (found []string) {
		for _, term := range own {
			if _, asked := slices.BinarySearch(terms, term); asked && !slices.Contains(except, term) {
				found = append(found, term)
				holders[term]++
			}
		}
		return found
	}
	for _, e := range entries {
		m := match{Entry: e, named: among(e.gist.terms, nil)}
		if !e.broken {
			m.described = among(e.about(), m.named)
		}
		if len(m.named)+len(m.described) > 0 && enough(e, len(m.named), len(m.described)) {
			matches = append(matches, m)
		}
	}
	for i, m := range matches {
		for _, term := range slices.Concat(m.named, m.named, m.described) {
			matches[i].weight += math.Log(1 + float64(len(entries))/holders[term])
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(len(a.gist.terms), len(b.gist.terms)))
	})
	best := make([]Entry, min(limit, len(matches)))
	for i := range best {
		best[i] = matches[i].Entry
	}
	return best
}
