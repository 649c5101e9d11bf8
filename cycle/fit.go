package cycle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"unicode/utf8"

	"eternego/home/prose"
	"eternego/organs"
)

const (
	resultBudget = 80_000 // characters, for all the calls of one reply
	leastRoom    = 200    // tokens of messages that are sent even if they do not seem to fit
	outOfView    = "Earlier talk is out of view; recall finds it."

	// Spilled and SpilledOutside are the workspace folders that hold what was cut from results.
	Spilled        = ".results"
	SpilledOutside = Spilled + "/outside"
)

// budget is the result budget, or about a quarter of her context if that is less.
func (t *turn) budget() int { return min(resultBudget, t.window*3/4) }

// room is how many tokens her messages may take beside the prefix and her reply.
func (t *turn) room(request *organs.Request) int {
	prefix := organs.Request{System: request.System, Tools: request.Tools}
	return max(leastRoom, t.window-min(t.window/4, 16_000)-prefix.Tokens())
}

func tokens(messages []organs.Message) (total int) {
	for i := range messages {
		total += messages[i].Tokens()
	}
	return total
}

// clipped returns text in about chars characters: its start, a marker, and its end, where errors stand.
func clipped(text string, chars int, where string) string {
	total := utf8.RuneCountInString(text)
	if total <= chars {
		return text
	}
	marker := fmt.Sprintf("\n[truncated — %d chars total%s]\n", total, where)
	keep := max(chars-utf8.RuneCountInString(marker), 40)
	if keep >= total {
		return text
	}
	return prose.Head(text, keep-keep/4) + marker + text[len(prose.Head(text, total-keep/4)):]
}

// fitted clips text to chars and puts the whole of it in her workspace. The
// file is named by its content, so that equal results stay equal.
func (t *turn) fitted(text string, chars int, outside bool) string {
	if utf8.RuneCountInString(text) <= chars {
		return text
	}
	name := fmt.Sprintf("%.8x.txt", sha256.Sum256([]byte(text)))
	if outside {
		name = path.Join(SpilledOutside, name)
	} else {
		name = path.Join(Spilled, name)
	}
	name, err := t.save(name, []byte(text))
	if err != nil {
		return clipped(text, chars, "; the rest could not be saved")
	}
	return clipped(text, chars, "; all of it is in "+name)
}

// fit is the last resort, for when folding has failed or was not enough: it
// leaves the oldest messages out of one request. Her record keeps them all.
func fit(messages []organs.Message, room int) []organs.Message {
	size := tokens(messages)
	if size <= room {
		return messages
	}
	// The latest words to her stay, and so does her latest step since.
	asked, step := 0, 0
	for i, m := range messages {
		if m.Role == organs.User {
			asked = i
		}
		if m.Role != organs.Result {
			step = i
		}
	}
	kept := []organs.Message{system(outOfView)}
	dropping := true
	for i, m := range messages {
		opens := m.Role == organs.User || m.Role == organs.Assistant && i > asked
		if dropping = dropping && i != step && (!opens || size > room); dropping && i != asked {
			size -= m.Tokens()
			continue
		}
		m.Reasoning = nil
		kept = organs.Append(kept, m)
	}
	for limit := room * 4; tokens(kept) > room && limit > leastRoom/2; limit = limit * 3 / 4 {
		for i := range kept {
			kept[i].Text, kept[i].Calls = clipped(kept[i].Text, limit, ""), slices.Clone(kept[i].Calls)
			for j, call := range kept[i].Calls {
				if len(call.Args) > limit {
					kept[i].Calls[j].Args = json.RawMessage(`{"omitted":"the arguments are too long to show"}`)
				}
			}
		}
	}
	return kept
}
