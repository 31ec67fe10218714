package api

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/graphfold/graphfold/fold"
)

// An ErrorClass is the name of a built-in Python exception.
type ErrorClass string

// The exceptions that the API raises.
const (
	AttributeError ErrorClass = "AttributeError"
	// IndexError is raised as a class that is also a ValueError.
	IndexError        ErrorClass = "IndexError"
	KeyboardInterrupt ErrorClass = "KeyboardInterrupt"
	KeyError          ErrorClass = "KeyError"
	MemoryError       ErrorClass = "MemoryError"
	OSError           ErrorClass = "OSError"
	RuntimeError      ErrorClass = "RuntimeError"
	TypeError         ErrorClass = "TypeError"
	ValueError        ErrorClass = "ValueError"
)

// An Exception is what the host should raise. Its traceback gives the place, so Message does not.
type Exception struct {
	Class   ErrorClass
	Message string
	// Errno, if not zero, and Path describe an OSError, and choose its subclass.
	Errno syscall.Errno
	Path  string
}

func (e *Exception) Error() string { return string(e.Class) + ": " + e.Message }

// A hostError is an exception of the host's on its way through Go code.
type hostError struct{ error }

// Inside this package an error travels as a panic of a thrown, up to the nearest attempt.
type thrown struct{ err error }

func raise(class ErrorClass, format string, args ...any) {
	check(&Exception{Class: class, Message: fmt.Sprintf(format, args...)})
}

// check ends the call if there is an error.
func check(err error) {
	if err != nil {
		panic(thrown{err})
	}
}

// must is check for a call that has a result.
func must[T any](result T, err error) T {
	check(err)
	return result
}

// fromHost is must for a call of the Host.
func fromHost[T any](result T, err error) T {
	if err != nil {
		check(hostError{err})
	}
	return result
}

// attempt returns the error that ends fn, or nil. Any other panic is a bug, which scripts see as a RuntimeError.
func attempt(fn func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case thrown:
			err = r.err
		default:
			err = fmt.Errorf("internal error: %v", r)
		}
	}()
	fn()
	return nil
}

var errorClasses = []struct {
	kind  error
	class ErrorClass
}{
	{fold.ErrIndex, IndexError}, {fold.ErrValue, ValueError}, {fold.ErrType, TypeError}, {fold.ErrField, AttributeError},
	{fold.ErrKey, KeyError}, {fold.ErrMemory, MemoryError},
}

// forHost turns any error into an *Exception or the host's own error.
func forHost(err error) error {
	if own, ok := errors.AsType[hostError](err); ok {
		return own.error
	}
	if e, ok := errors.AsType[*Exception](err); ok {
		return e
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return &Exception{Class: KeyboardInterrupt}
	}
	e := &Exception{Class: RuntimeError, Message: err.Error()}
	if mistake, ok := err.(*fold.Error); ok {
		// Indices that had to be computed, schedules and the limits of loops are checked at a later line than the one that used them.
		late := mistake.Kind == fold.ErrIndex || mistake.Kind == fold.ErrRuntime || mistake.Kind == fold.ErrSchedule
		if e.Message = mistake.Message; late && mistake.File != "" && !strings.HasSuffix(mistake.File, ".go") {
			e.Message = mistake.Error()
		}
	}
	for _, known := range errorClasses {
		if errors.Is(err, known.kind) {
			e.Class = known.class
			return e
		}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		e.Class, e.Path = OSError, failure.Path
	}
	if errors.As(err, &e.Errno) {
		e.Class = OSError
	}
	return e
}
