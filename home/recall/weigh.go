package recall

import (
	"cmp"
	"math"
	"slices"
	"time"

	"eternego/home/life"
)

// How much a word counts for a line when it stands in a neighbour, against 1 for its own.
const (
	reach       = 3 // lines on either side
	answered    = 0.75
	before      = 0.45
	after       = 0.4
	fading      = 0.75 // for each further line
	datelineFit = 0.3  // of a word of the date asked about, wherever it stands
)

// What each sign adds to the log of the odds that a line is wanted. They are
// rounded from a fit to long conversations; docs/performance.md has the method.
const (
	byExactWords = 0.7
	byKinWords   = 1.5
	byOwnWords   = -0.6 // together with the two above: an answer is as good as the question that holds the words
	byMeaning    = 3.0
	byItsDay     = 1.2
	byAnyWord    = 0.5
	bySpeaker    = 2.6
	onTheDate    = 4.7
	soonAfter    = 1.8 // people tell of a day within the week
	bySought     = 1.5 // it tells a time when one is asked for, or names something when a name is
	byName       = 0.5
	byNovelty    = 0.5
	bySelf       = 0.4
	byOpening    = 0.4
	byAnswering  = 0.2
	byOther      = -0.2
	byAsking     = -0.3
	byLength     = -1.3 // -1 of this is the room that it takes
)

// telling is how long after a day people still tell of it.
const telling = 7 * 24 * time.Hour

// scaled returns postings with weights that let long and short questions be weighed alike.
func scaled(postings []posting) []posting {
	total := 0.0
	for _, p := range postings {
		if len(p.lines) > 0 {
			total += p.weight
		}
	}
	all := slices.Clone(postings)
	for i := range all {
		all[i].weight /= math.Sqrt(max(total, 1))
	}
	return all
}

// weigh returns those of lines, which are in order, that bear on the question, with their score and worth.
func weigh(lines []line, exact, kin []posting, asked *question, zone *time.Location) (bearing []line) {
	exact, kin = scaled(exact), scaled(kin)
	topical := byDay(lines, exact, zone)
	for i, l := range lines {
		var own, near, nearKin float64
		for t := range exact {
			if exact[t].has(l.n) {
				own += exact[t].weight
			}
			near += exact[t].weight * nearness(lines, i, &exact[t])
			nearKin += kin[t].weight * nearness(lines, i, &kin[t])
		}
		dated := asked.when.holds(l.time)
		told := !asked.when.to.IsZero() && span{asked.when.to, asked.when.to.Add(telling)}.holds(l.time)
		spoke := l.role == asked.role || slices.Contains(asked.speakers, l.speaker)
		if nearKin == 0 && l.closeness == 0 && !dated && (!spoke || topical[i] == 0) && (!told || l.traits&tellsTime == 0) {
			continue
		}
		if l.unembedded { // its words stand in for its meaning, so that it loses nothing
			l.closeness = min(1, own/2)
		}
		l.score = byMeaning*l.closeness + byExactWords*near + byKinWords*nearKin + byAnyWord*math.Log(nearKin+0.2) +
			given(spoke, bySpeaker) + given(dated, onTheDate) + given(told, soonAfter)
		has := func(trait traits) bool { return l.traits&trait != 0 }
		follows := func(trait traits) bool { return i > 0 && lines[i-1].n == l.n-1 && lines[i-1].traits&trait != 0 }
		l.worth = l.score + byOwnWords*own + byItsDay*topical[i] + byNovelty*math.Log1p(float64(l.novel)) + byLength*math.Log(float64(l.length+20)) +
			given(has(asked.seeks&tellsTime), bySought) + given(has(asked.seeks&names), bySought) + given(has(names), byName) +
			given(has(ofSelf), bySelf) + given(has(ofOther), byOther) + given(has(asks), byAsking) +
			given(has(opens) || follows(opens), byOpening) + given(follows(asks), byAnswering)
		bearing = append(bearing, l)
	}
	return bearing
}

func given(holds bool, weight float64) float64 {
	if holds {
		return weight
	}
	return 0
}

// byDay returns for each line how much its day, in its thread, was about the terms.
func byDay(lines []line, terms []posting, zone *time.Location) []float64 {
	type day struct {
		thread       string
		year, number int
	}
	counts, days := map[day][]float64{}, make([]day, len(lines))
	for i, l := range lines {
		local := l.time.In(zone)
		if days[i] = (day{l.thread, local.Year(), local.YearDay()}); counts[days[i]] == nil {
			counts[days[i]] = make([]float64, len(terms))
		}
		for t := range terms {
			counts[days[i]][t] += given(terms[t].has(l.n), 1)
		}
	}
	topical := make([]float64, len(lines))
	for i := range lines {
		for t, count := range counts[days[i]] {
			topical[i] += terms[t].weight * count / (count + 2)
		}
	}
	return topical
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
		if distance > reach || !p.has(other.n) || other.thread != l.thread || other.time.Sub(l.time).Abs() > pause {
			continue
		}
		weight := after
		if j < i {
			weight = before
		}
		if j < i && distance == 1 && other.traits&asks != 0 {
			weight = answered
		}
		near = max(near, weight*math.Pow(fading, float64(distance-1)))
	}
	return near
}

// choose fills the room of q with the best match and the lines most worth their
// length, and puts those first, the best match leading. The rest follow, for an asker who skips some.
func choose(lines []line, q *Query) []line {
	byScore := func(a, b line) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.n, a.n)) }
	if len(lines) == 0 {
		return nil
	}
	best := slices.MinFunc(lines, byScore).n
	slices.SortFunc(lines, func(a, b line) int {
		return cmp.Or(cmp.Compare(given(b.n == best, 1), given(a.n == best, 1)), cmp.Compare(b.worth, a.worth), cmp.Compare(b.n, a.n))
	})
	var chosen, rest []line
	room := q.Chars
	for _, l := range lines {
		if cost := q.cost(l.length + len(l.speaker)); cost <= room || l.n == best {
			chosen, room = append(chosen, l), room-cost
		} else {
			rest = append(rest, l)
		}
	}
	slices.SortFunc(chosen, byScore)
	return append(chosen, rest...)
}
