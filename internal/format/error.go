package format

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/graphfold/graphfold/internal/rt"
)

// Error reports a file whose content is damaged, ambiguous or unsupported.
type Error struct {
	Path  string
	Line  int // 1-based; 0 when the cause belongs to no single line
	Cause string
}

// Error returns "file:line: cause", or "file: cause" when there is no line.
func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Path + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Cause)
}

// errorAt returns an Error whose Path is left for inFile to fill in.
func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Cause: fmt.Sprintf(format, args...)}
}

// inFile turns any failure into one of the package's kinds of error.
func inFile(path string, err error) error {
	if osErr, ok := errors.AsType[*fs.PathError](err); ok {
		return osErr
	}
	if names, ok := errors.AsType[*TooManyNames](err); ok {
		return names
	}
	if errors.Is(err, rt.ErrOutOfMemory) {
		return fmt.Errorf("%s: %w", path, err)
	}
	content, ok := errors.AsType[*Error](err)
	if !ok {
		content = &Error{Cause: err.Error()}
	}
	if content.Path == "" {
		content.Path = path
	}
	return content
}

// excerpt quotes text from a file, shortened to suit a message.
func excerpt(text []byte) string {
	const limit = 48
	if len(text) > limit {
		return strconv.Quote(string(text[:limit])) + "..."
	}
	return strconv.Quote(string(text))
}
