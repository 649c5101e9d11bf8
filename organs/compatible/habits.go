package compatible

import (
	"errors"

	"eternego/organs"
)

// habits is what a server has been found to insist on.
type habits struct {
	shortIDs bool // Mistral's models take call ids of nine letters only
	bridges  bool // and want a word of hers between a result and her person's next
	thoughts bool // DeepSeek and Kimi want a thought on each of her messages, also those that had none
	marks    bool // Gemini wants a signature, or the mark that there is none, on each step's first call
	newLimit bool // OpenAI's reasoning models refuse max_tokens, which is all that many others know
}

// after returns the habits that would get round a refusal.
func (h habits) after(err error) habits {
	return habits{
		shortIDs: h.shortIDs || errors.Is(err, organs.ErrCallID),
		bridges:  h.bridges || errors.Is(err, organs.ErrOrder),
		thoughts: h.thoughts || errors.Is(err, organs.ErrUnreasoned),
		marks:    h.marks || errors.Is(err, organs.ErrUnsigned),
		newLimit: h.newLimit || errors.Is(err, organs.ErrLimitName),
	}
}

// id keeps a server's own odd ids, which its model may need, and shortens those that it would refuse.
func (h habits) id(id string) string {
	const longest = 40
	if len(id) > longest || h.shortIDs && id != "" {
		return organs.ShortID(id)
	}
	return id
}
