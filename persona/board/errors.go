package board

import (
	"errors"
	"fmt"
)

// The kinds of refusal. Any other error is a fault of the machine. What an actor may not see is not found.
var (
	ErrNotFound  = errors.New("not found")
	ErrConflict  = errors.New("not possible as things are")
	ErrInvalid   = errors.New("invalid")
	ErrForbidden = errors.New("not this actor's to do")
)

// refusal is a sentence for the reader, of a kind for the caller.
type refusal struct {
	kind     error
	sentence string
}

func (r refusal) Error() string { return r.sentence }
func (r refusal) Unwrap() error { return r.kind }

func refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}
