package recall

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"eternego/home/life"
	"eternego/home/sqlite"
)

// These bound the work of a search, whatever the size of her archive.
const (
	maxPostings   = 10_000 // lines read for one term
	wholeTalks    = 20     // the best of those, whose talk is weighed further
	talkLines     = 20     // on either side
	maxCandidates = 300    // lines that are weighed, beside their neighbours
)

// line is a row of the table lines, weighed.
type line struct {
	n, message      int64
	time            time.Time
	length          int
	role            life.Role
	speaker, thread string
	traits          traits
	novel           int     // words in it that the talk before it had not used
	closeness       float64 // of its meaning to the query's, from 0 to 1
	unembedded      bool    // others have a vector and it has none yet
	score           float64 // how well it matches
	worth           float64 // the log of its odds of being wanted, for each character that it takes
}

// posting is where a term stands, and how telling it is.
type posting struct {
	lines  []int64 // ascending
	weight float64
}

func (p *posting) has(n int64) bool {
	_, found := slices.BinarySearch(p.lines, n)
	return found
}

// match returns the newest limit lines between from and to that hold every one
// of terms. Quoted, a term is never syntax: it is letters and digits alone,
// and a * after them stands for any ending.
func (x *Index) match(terms []string, from, to int64, limit int) ([]int64, error) {
	list, err := sqlite.One(x.db, sqlite.Value[[]byte], `SELECT json_group_array(rowid) FROM
		(SELECT rowid FROM terms WHERE terms MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?)`,
		strings.ReplaceAll(`"`+strings.Join(terms, `" "`)+`"`, `*"`, `"*`), from, to, limit)
	if err != nil {
		return nil, err
	}
	var lines []int64
	err = json.Unmarshal(list, &lines)
	slices.Reverse(lines)
	return lines, err
}

func (x *Index) count() (int64, error) {
	return sqlite.One(x.db, sqlite.Value[int64], "SELECT n FROM lines ORDER BY n DESC LIMIT 1")
}

func (x *Index) lines(numbers []int64) ([]line, error) {
	return sqlite.All(x.db, func(row sqlite.Row) (l line, err error) {
		var millis int64
		err = row.Scan(&l.n, &l.message, &millis, &l.length, &l.role, &l.speaker, &l.thread, &l.traits, &l.novel)
		l.time = time.UnixMilli(millis)
		return l, err
	}, "SELECT * FROM lines WHERE n IN (SELECT value FROM json_each(?)) ORDER BY n", sqlite.JSON(numbers))
}

func rarity(found, among float64) float64 { return math.Log(1 + (among-found+0.5)/(found+0.5)) }

// postings reads where each term stands. A term too frequent to read whole is
// read for the newest lines, for the dates asked about, and where it meets the rest.
func (x *Index) postings(terms []string, dated []int64, total int64) ([]posting, error) {
	all := make([]posting, len(terms))
	var frequent []int
	for i, term := range terms {
		lines, err := x.match([]string{term}, 1, total, maxPostings)
		if err != nil {
			return nil, err
		}
		among := total
		if len(lines) == maxPostings {
			among = total - lines[0] + 1
			frequent = append(frequent, i)
		}
		all[i] = posting{lines, rarity(float64(len(lines)), float64(among))}
	}
	for _, i := range frequent {
		unread := all[i].lines[0] - 1
		also := func(with []string, from, to int64) error {
			lines, err := x.match(append(with, terms[i]), from, min(to, unread), maxCandidates)
			all[i].lines = append(all[i].lines, lines...)
			return err
		}
		if len(dated) > 0 {
			if err := also(nil, slices.Min(dated), slices.Max(dated)); err != nil {
				return nil, err
			}
		}
		for _, other := range rarest(all, i) {
			if err := also([]string{terms[other]}, 1, total); err != nil {
				return nil, err
			}
		}
		slices.Sort(all[i].lines)
		all[i].lines = slices.Compact(all[i].lines)
	}
	return all, nil
}

// rarest returns the places of the two most telling terms that stand anywhere, other than the one at except.
func rarest(all []posting, except int) []int {
	var places []int
	for i := range all {
		if i != except && len(all[i].lines) > 0 {
			places = append(places, i)
		}
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Compare(all[b].weight, all[a].weight) })
	return places[:min(2, len(places))]
}

// candidates returns the lines that hold most of what is asked, with their neighbours.
func candidates(postings []posting, dated []int64) []int64 {
	scores := map[int64]float64{}
	for _, p := range postings {
		for _, n := range p.lines {
			scores[n] += p.weight
		}
	}
	if len(dated) > 0 {
		first, last := slices.Min(dated), slices.Max(dated)
		for n := range scores {
			if n >= first && n <= last {
				scores[n] *= 3
			}
		}
	}
	type scored struct {
		n     int64
		score float64
	}
	best := make([]scored, 0, len(scores))
	for n, score := range scores {
		best = append(best, scored{n, score})
	}
	slices.SortFunc(best, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.n, a.n)) })
	chosen := slices.Clone(dated)
	for i, each := range best[:min(len(best), maxCandidates)] {
		around := int64(reach)
		if i < wholeTalks {
			around = talkLines
		}
		for n := each.n - around; n <= each.n+around; n++ {
			chosen = append(chosen, n)
		}
	}
	slices.Sort(chosen)
	return slices.Compact(chosen)
}

// rank returns the lines that bear on q, by its words and by its meaning if that is given, best first.
func (x *Index) rank(q Query, meant *meaning) ([]line, error) {
	speakers, err := sqlite.All(x.db, sqlite.Value[string], "SELECT name FROM speakers")
	if err != nil {
		return nil, err
	}
	asked := q.understand(speakers)
	total, err := x.count()
	if err != nil {
		return nil, err
	}
	var dated []int64
	if !asked.when.to.IsZero() {
		dated, err = sqlite.All(x.db, sqlite.Value[int64], `
			SELECT * FROM (SELECT n FROM lines WHERE time >= ?1 AND time < ?2 ORDER BY time LIMIT ?3) UNION
			SELECT * FROM (SELECT n FROM lines WHERE time >= ?1 AND time < ?2 ORDER BY time DESC LIMIT ?3)`,
			asked.when.from.UnixMilli(), asked.when.to.Add(telling).UnixMilli(), maxCandidates)
		if err != nil {
			return nil, err
		}
	}
	terms := slices.Concat(asked.terms, asked.dateline)
	exact, err := x.postings(terms, dated, total)
	if err != nil {
		return nil, err
	}
	kin, err := x.kin(terms, exact, total)
	if err != nil {
		return nil, err
	}
	for i := len(asked.terms); i < len(terms); i++ {
		exact[i].weight *= datelineFit
		kin[i].weight *= datelineFit
	}
	nearest, err := x.nearestLines(meant)
	if err != nil {
		return nil, err
	}
	lines, err := x.lines(append(candidates(kin, dated), nearest...))
	if err == nil {
		err = x.measure(lines, meant)
	}
	if err != nil {
		return nil, err
	}
	return choose(weigh(lines, exact, kin, &asked, q.Now.Location()), &q), nil
}

// kin widens each term to the words that begin as it does, which finds "finance"
// for "financial" and forgives a slip near a word's end. A frequent term needs no help.
func (x *Index) kin(terms []string, exact []posting, total int64) ([]posting, error) {
	const shared = 5
	all := slices.Clone(exact)
	for i, term := range terms {
		if letters := []rune(term); len(letters) >= shared && unicode.IsLetter(letters[0]) && len(exact[i].lines) < maxPostings {
			lines, err := x.match([]string{string(letters[:shared]) + "*"}, 1, total, maxPostings)
			if err != nil {
				return nil, err
			}
			if len(lines) < maxPostings {
				all[i] = posting{lines, rarity(float64(len(lines)), float64(total))}
			}
		}
	}
	return all, nil
}
