package cycle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"eternego/home/life"
	"eternego/home/prose"
)

// workBeat is the results of the calls in one reply.
type workBeat struct {
	at      int // where the reply stands in its stretch
	results []life.Message
}

// beats is her work on one request, in order.
type beats []workBeat

func failed(m life.Message) bool { return m.Outcome == life.Failed }

// sameCall ignores the order and spacing of arguments.
func sameCall(a, b *life.Call) bool {
	if a.Name != b.Name || bytes.Equal(a.Args, b.Args) {
		return a.Name == b.Name
	}
	var x, y any
	return json.Unmarshal(a.Args, &x) == nil && json.Unmarshal(b.Args, &y) == nil && reflect.DeepEqual(x, y)
}

func sameResult(a, b life.Message) bool { return a.Text == b.Text && sameCall(a.Call, b.Call) }

// failuresInARow counts the latest beats in which every call failed.
func (w beats) failuresInARow() (count int) {
	for _, beat := range slices.Backward(w) {
		if slices.ContainsFunc(beat.results, func(m life.Message) bool { return !failed(m) }) {
			break
		}
		count++
	}
	return count
}

// failedTwice reports whether a call has just failed as it did in an earlier beat, with no successful change between.
func (w beats) failedTwice() bool {
	changed := func(m life.Message) bool { return m.Changed && m.Outcome == life.OK }
	latest := w[len(w)-1].results
	if slices.ContainsFunc(latest, changed) {
		return false
	}
	for _, beat := range slices.Backward(w[:len(w)-1]) {
		for _, earlier := range slices.Backward(beat.results) {
			if changed(earlier) {
				return false
			}
			if failed(earlier) && slices.ContainsFunc(latest, func(m life.Message) bool { return failed(m) && sameResult(m, earlier) }) {
				return true
			}
		}
	}
	return false
}

// repeats returns how many times over her latest round of beats has come with the same results.
func (w beats) repeats() int {
	most := 1
	for round := 1; round <= longestLoop; round++ {
		alike := 0
		for i := len(w) - 1; i >= round && slices.EqualFunc(w[i].results, w[i-round].results, sameResult); i-- {
			alike++
		}
		most = max(most, 1+alike/round)
	}
	return most
}

// account says from the record, and not from any model, what was and was not done.
func (w beats) account() string {
	var sentences []string
	for _, each := range []struct {
		outcome life.Outcome
		label   string
	}{{life.OK, "Done"}, {life.Failed, "Not done"}, {life.Waiting, "Not run without your approval"}} {
		var calls []string
		for _, beat := range w {
			for _, m := range beat.results {
				if call := "`" + Brief(m.Call.Name, m.Call.Args) + "`"; m.Outcome == each.outcome && !slices.Contains(calls, call) {
					calls = append(calls, call)
				}
			}
		}
		const listed = 5
		if more := len(calls) - listed; more > 0 {
			calls = append(calls[more:], fmt.Sprintf("and %d before them", more))
		}
		if len(calls) > 0 {
			sentences = append(sentences, each.label+": "+strings.Join(calls, ", ")+".")
		}
	}
	return strings.Join(sentences, " ")
}

// Brief names a call in a few words: its tool and what it is aimed at.
func Brief(tool string, args json.RawMessage) string {
	var aim struct {
		Command, URL, Query, Pattern, Path, Intention, Text, To, Name string
		Tasks                                                         []struct{ To string }
	}
	_ = json.Unmarshal(args, &aim) // a call with other arguments goes by its tool alone
	for _, task := range aim.Tasks {
		aim.To = strings.TrimPrefix(aim.To+", "+task.To, ", ")
	}
	if aim.To != "" {
		aim.To = "to " + aim.To
	}
	const most = 80
	if path := []rune(aim.Path); len(path) > most { // its end names the file
		aim.Path = "…" + string(path[len(path)-most+1:])
	}
	for _, text := range []string{aim.Command, aim.URL, aim.Query, aim.Pattern, aim.Path, aim.Intention, aim.Text, aim.To, aim.Name} {
		if text != "" {
			return tool + " " + strings.ReplaceAll(prose.Brief(text, most), "`", "'")
		}
	}
	return tool
}
