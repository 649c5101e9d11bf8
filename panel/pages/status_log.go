package pages

import (
	"cmp"
	"strings"

	"eternego/cycle"
	"eternego/home"
	"eternego/install"
)

const logShown = 100 // lines

// plainLog says in a sentence what a line of the log says in a word and its last detail.
func plainLog(line install.LogLine) string {
	last := line.Details[strings.LastIndexByte(line.Details, '=')+1:]
	switch line.Message {
	case "status":
		return cmp.Or(map[home.Status]string{home.Active: "she woke", home.Sick: "she fell sick", home.Hibernate: "she began to hibernate"}[home.Status(last)], "her status changed")
	case "stage":
		return cmp.Or(strings.Replace(stageWords()[last], "She is", "she was", 1), "she began a stage")
	case "reflex":
		return cmp.Or(map[string]string{
			cycle.Stopped:    "you said Stop, so she rested",
			cycle.Circle:     "she spoke twice without coming to an end, so she rested",
			cycle.Unfinished: "her reply was empty or cut off, so she was asked to finish it",
			cycle.Stuck:      "her calls kept failing, so she rested",
			cycle.Looping:    "she went on in circles, so she rested",
			cycle.Long:       "she had used all her beats, so she asked whether to go on",
			cycle.Failing:    "her calls failed, so she was told to try another way",
			cycle.Loop:       "she was told that she was going in circles",
			cycle.Silent:     "she had long worked in silence, so she was asked to report",
			cycle.Unguided:   "the screen was open with no instruction, so she was asked to load one",
		}[last], "a reflex stepped in")
	case "panic":
		return "eternego met a fault in its own code"
	}
	return line.Message
}
