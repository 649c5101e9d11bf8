// Package refusal is the errors that say no to what was asked: a sentence for the person, of a kind for the caller.
package refusal

import (
	"errors"
	"fmt"
)

// The kinds. An error of none of them is a fault of the machine.
var (
	ErrNotFound  = errors.New("not found") // also of what the asker may not see
	ErrConflict  = errors.New("not possible as things are")
	ErrInvalid   = errors.New("invalid")
	ErrForbidden = errors.New("not the asker's to do")
)

type refusal struct{ kind, sentence error }

func (r refusal) Error() string   { return r.sentence.Error() }
func (r refusal) Unwrap() []error { return []error{r.kind, r.sentence} }

// New returns a refusal whose sentence is made as by fmt.Errorf.
func New(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Errorf(format, args...)}
}

// Of gives err a kind, if there is an err.
func Of(kind, err error) error {
	if err == nil {
		return nil
	}
	return refusal{kind, err}
}

// Is reports whether err is a refusal of any kind.
func Is(err error) bool {
	_, is := errors.AsType[refusal](err)
	return is
}
