package fold

import (
	"errors"

	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
)

// An Error is a mistake in a program: its Kind, a Message, and the File and Line that caused it.
type Error = fault.Error

// The kinds of error.
var (
	// ErrValue is a bad shape, index, number or file.
	ErrValue = fault.ErrValue
	// ErrIndex is the ErrValue of a subscript that names no element.
	ErrIndex = fault.ErrIndex
	// ErrSchedule is the ErrValue of a Schedule that a kernel cannot run with.
	ErrSchedule = fault.ErrSchedule
	// ErrType is a bad dtype or a wrong call.
	ErrType = fault.ErrType
	// ErrField is the use of a field that the call was not given.
	ErrField = fault.ErrField
	// ErrKey is a request for a stage or a kind of code that there is not.
	ErrKey = fault.ErrKey
	// ErrRuntime is a loop that reached its limit, or the gradient of a solve that failed.
	ErrRuntime = fault.ErrRuntime
	// ErrMemory is an allocation that cannot be had.
	ErrMemory = rt.ErrOutOfMemory
)

// placed gives an Error that has no place that of the user's call.
func placed(err error) error {
	if mistake, ok := errors.AsType[*Error](err); ok && mistake == err && mistake.File == "" {
		located := *mistake
		located.File, located.Line = expr.Here().Position()
		return &located
	}
	return err
}
