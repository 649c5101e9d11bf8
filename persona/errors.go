package persona

import "eternego/home/refusal"

// The kinds of refusal.
var (
	ErrNotFound = refusal.ErrNotFound
	ErrConflict = refusal.ErrConflict
	ErrInvalid  = refusal.ErrInvalid
)

func refuse(kind error, format string, args ...any) error { return refusal.New(kind, format, args...) }

// invalid blames err, if there is one, on what the person gave.
func invalid(err error) error { return refusal.Of(ErrInvalid, err) }
