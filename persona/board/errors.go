package board

import "eternego/home/refusal"

// The kinds of refusal. What an actor may not see is not found.
var (
	ErrNotFound  = refusal.ErrNotFound
	ErrConflict  = refusal.ErrConflict
	ErrInvalid   = refusal.ErrInvalid
	ErrForbidden = refusal.ErrForbidden
)

func refuse(kind error, format string, args ...any) error { return refusal.New(kind, format, args...) }
