package documents

import (
	"context"
	"fmt"
	"strings"

	"eternego/home/prose"
	"eternego/home/recall"
	"eternego/organs"
)

// Sizes in tokens.
const (
	surveySize = 1_000_000 // of the longest document that is read whole
	sampleSize = 100_000   // that are read of a longer one
)

// survey reads everything in parts, takes notes on each, and answers from the notes.
func (s *study) survey(ctx context.Context) (string, error) {
	if err := s.look(ctx, maxScans); err != nil {
		return "", err
	}
	clear(s.read)
	room, left, caveat := s.room(callSize), s.passages, ""
	if size(left) > surveySize {
		left = spread(left, sampleSize)
		caveat = "\nIt is too long to be read whole, so this rests on samples and any count or total in it is incomplete; ask again with pages, or compute with shell."
	}
	var batches [][]*passage
	for len(left) > 0 {
		batch := s.take(left, room)
		batches, left = append(batches, batch), left[len(batch):]
	}
	if len(batches) == 1 {
		answer, err := s.ask(ctx, "answer", batches[0])
		if err != nil {
			return "", err
		}
		return answer + s.tally(), nil
	}
	var notes []string
	for i, batch := range batches {
		where := s.place(batch[0], batch[len(batch)-1])
		s.Progress(fmt.Sprintf("reading part %d of %d: %s", i+1, len(batches), where))
		note, err := s.ask(ctx, "notes", batch)
		if err != nil {
			return unfinished(notes), err
		}
		if _, nothing := says(note, notHere); !nothing {
			notes = append(notes, noted("["+where+"]\n"+note, room))
		}
	}
	if len(notes) == 0 {
		return "The answer was not found in what was read." + caveat + s.tally(), nil
	}
	answer, err := s.conclude(ctx, notes, room)
	if err != nil {
		return unfinished(notes), err
	}
	return answer + caveat + s.tally(), nil
}

// noted cuts a note to a third of a call, so that merging notes always leaves fewer.
func noted(note string, room int) string {
	for organs.Tokens(note) > room/3 {
		note = prose.ClipBytes(note, len(note)*3/4)
	}
	return note + "\n\n"
}

// unfinished saves what has been paid for.
func unfinished(notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	return "Notes until then:\n" + strings.Join(notes, "")
}

// conclude merges notes until they fit in one call, and answers from them.
func (s *study) conclude(ctx context.Context, notes []string, room int) (string, error) {
	for organs.Tokens(strings.Join(notes, "")) > room {
		s.Progress(fmt.Sprintf("merging %d notes", len(notes)))
		var merged []string
		for len(notes) > 0 {
			text := ""
			for len(notes) > 0 && organs.Tokens(text+notes[0]) <= room {
				text, notes = text+notes[0], notes[1:]
			}
			note, err := s.call(ctx, "merge", text)
			if err != nil {
				return "", err
			}
			merged = append(merged, noted(note, room))
		}
		notes = merged
	}
	return s.call(ctx, "conclude", strings.Join(notes, ""))
}

// tally counts the question's words exactly, as a model cannot, if it asks for a count.
func (s *study) tally() string {
	const asking = "count times often number occur occurs appear appears mentioned word rows total"
	if !hasAny(" "+s.question, "how many", "how often", " count ") {
		return ""
	}
	topic := recall.NewTopic(s.question, filler+" "+asking)
	_, occurs := s.rank(s.passages, topic)
	var counts []string
	for i, word := range topic.Words {
		counts = append(counts, fmt.Sprintf("%q %s", word, prose.Count(occurs[i], "time")))
	}
	if len(counts) == 0 {
		return ""
	}
	return "\nCounted by program in all the text, in any form of the word: " + prose.Some(counts, mostPlaces) + "."
}
