package recall

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"eternego/home/life"
	"eternego/home/sqlite"
)

// These bound the work of a search, whatever the size of her archive.
const (
	maxPostings   = 10_000 // lines read for one term
	maxCandidates = 300    // lines that are weighed, beside their neighbours
)

// Weights: how much each sign that a line is the one counts, against its own words at 1.
const (
	reach       = 3    // lines on either side that are its neighbours
	answered    = 0.75 // a word in the question right before it
	before      = 0.45 // a word in the line before it
	after       = 0.4  // a word in the line after it
	fading      = 0.75 // for each further line
	sameDay     = 0.3  // the words of its whole day
	bySpeaker   = 1.7  // it was said by the one named
	onDate      = 3.0  // it was said on the date named
	nearDate    = 2.0  // or soon after, when people tell what happened
	datelineFit = 0.3  // it spells the date out
)

// line is a row of the table lines, and its score.
type line struct {
	n, message      int64
	time            time.Time
	length          int
	role            life.Role
	speaker, thread string
	asks            bool
	score           float64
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
// of terms. Quoted, a term is never syntax: it is letters and digits alone.
func (x *Index) match(terms []string, from, to int64, limit int) ([]int64, error) {
	list, err := sqlite.One(x.db, sqlite.Value[[]byte], `SELECT json_group_array(rowid) FROM
		(SELECT rowid FROM terms WHERE terms MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?)`,
		`"`+strings.Join(terms, `" "`)+`"`, from, to, limit)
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
	list, _ := json.Marshal(numbers) // numbers always encode
	return sqlite.All(x.db, func(row sqlite.Row) (l line, err error) {
		var millis int64
		err = row.Scan(&l.n, &l.message, &millis, &l.length, &l.role, &l.speaker, &l.thread, &l.asks)
		l.time = time.UnixMilli(millis)
		return l, err
	}, "SELECT * FROM lines WHERE n IN (SELECT value FROM json_each(?)) ORDER BY n", string(list))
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
				scores[n] *= onDate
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
	for _, each := range best[:min(len(best), maxCandidates)] {
		for n := each.n - reach; n <= each.n+reach; n++ {
			chosen = append(chosen, n)
		}
	}
	slices.Sort(chosen)
	return slices.Compact(chosen)
}

// rank returns the lines that bear on q, best first.
func (x *Index) rank(q Query) ([]line, error) {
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
	postings, err := x.postings(slices.Concat(asked.terms, asked.dateline), dated, total)
	if err != nil {
		return nil, err
	}
	for i := range asked.dateline {
		postings[len(asked.terms)+i].weight *= datelineFit
	}
	lines, err := x.lines(candidates(postings, dated))
	if err != nil {
		return nil, err
	}
	weigh(lines, postings, &asked, q.Now.Location())
	lines = slices.DeleteFunc(lines, func(l line) bool { return l.score == 0 })
	slices.SortFunc(lines, func(a, b line) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.n, a.n)) })
	return lines, nil
}

// telling is how long after a day people still tell of it.
const telling = 7 * 24 * time.Hour

// weigh scores lines, which are in order.
func weigh(lines []line, postings []posting, asked *question, zone *time.Location) {
	day := func(l *line) string { return l.time.In(zone).Format(time.DateOnly) + l.thread }
	days := map[string]map[int]float64{}
	for i := range lines {
		key := day(&lines[i])
		for t := range postings {
			lines[i].score += postings[t].weight * nearness(lines, i, &postings[t])
			if postings[t].has(lines[i].n) {
				if days[key] == nil {
					days[key] = map[int]float64{}
				}
				days[key][t] = postings[t].weight
			}
		}
	}
	for i := range lines {
		l := &lines[i]
		if l.score == 0 && !asked.when.holds(l.time) {
			continue
		}
		topics := days[day(l)]
		for _, t := range slices.Sorted(maps.Keys(topics)) {
			l.score += sameDay * topics[t]
		}
		switch {
		case asked.when.holds(l.time):
			l.score = (l.score + 1) * onDate
		case !asked.when.to.IsZero() && (span{asked.when.to, asked.when.to.Add(telling)}).holds(l.time):
			l.score *= nearDate
		}
		if l.role == asked.role || slices.Contains(asked.speakers, l.speaker) {
			l.score *= bySpeaker
		}
		l.score *= substance(l.length)
	}
}

// substance prefers a line that says something to a brief one, and to one so long that it holds any word.
func substance(length int) float64 {
	const ample = 400.0
	if length <= ample {
		return math.Pow(float64(length+20)/ample, 0.15)
	}
	return math.Pow(ample/float64(length), 0.2)
}

// nearness is 1 if lines[i] holds the term, less if a neighbour in the same talk does, else 0.
func nearness(lines []line, i int, p *posting) float64 {
	l := &lines[i]
	if p.has(l.n) {
		return 1
	}
	near := 0.0
	for j := max(0, i-reach); j <= min(len(lines)-1, i+reach) && l.role != life.Note; j++ {
		other := &lines[j]
		distance := max(other.n-l.n, l.n-other.n)
		if distance > reach || other.thread != l.thread || other.time.Sub(l.time).Abs() > time.Hour || !p.has(other.n) {
			continue
		}
		weight := after
		if j < i {
			weight = before
		}
		if j < i && distance == 1 && other.asks {
			weight = answered
		}
		near = max(near, weight*math.Pow(fading, float64(distance-1)))
	}
	return near
}
