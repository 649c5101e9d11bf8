package persona

import (
	"errors"
	"fmt"
)

// The kinds of refusal. Any other error is a fault of the machine.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("not possible as things are")
	ErrInvalid  = errors.New("invalid")
)

// refusal is a sentence for the person, of a kind for the caller.
type refusal struct{ kind, sentence error }

func (r refusal) Error() string   { return r.sentence.Error() }
func (r refusal) Unwrap() []error { return []error{r.kind, r.sentence} }

func refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Errorf(format, args...)}
}

// invalid blames err, if there is one, on what the person gave.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return refusal{ErrInvalid, err}
}
