// Package fault defines the errors that users see: each has a kind, which
// Python turns into an exception class, and may have a place in their source.
package fault

import (
	"errors"
	"fmt"
)

// The kinds of error, for errors.Is.
var (
	ErrValue = errors.New("bad value")
	ErrType  = errors.New("bad type")
	ErrField = errors.New("no such field")
	ErrKey   = errors.New("no such key")
	// ErrRuntime is a failure that only running could show.
	ErrRuntime = errors.New("failed while running")
	// ErrIndex is also an ErrValue.
	ErrIndex = fmt.Errorf("%w: bad index", ErrValue)
	// ErrSchedule is also an ErrValue.
	ErrSchedule = fmt.Errorf("%w: illegal schedule", ErrValue)
)

// An Error is a mistake in what the user asked for.
type Error struct {
	Kind    error
	Message string
	File    string // empty if the place is unknown
	Line    int
}

func (e *Error) Error() string {
	if e.File == "" {
		return e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Unwrap returns the kind.
func (e *Error) Unwrap() error { return e.Kind }

// New returns an error of the given kind.
func New(kind error, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Value reports a bad shape, index or number.
func Value(format string, args ...any) error { return New(ErrValue, format, args...) }

// Type reports a bad dtype or a wrong call.
func Type(format string, args ...any) error { return New(ErrType, format, args...) }

// Runtime reports a loop or a solver that did not reach its end.
func Runtime(format string, args ...any) error { return New(ErrRuntime, format, args...) }

// Index reports a subscript that names no element.
func Index(format string, args ...any) error { return New(ErrIndex, format, args...) }
