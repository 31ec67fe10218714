package mlir

import (
	"fmt"

	"github.com/graphfold/graphfold/capi"
)

// A Location is a place in the user's source.
type Location struct{ uniqued[capi.Location] }

func (c *Context) location(raw capi.Location) Location { return Location{newUniqued(c, raw)} }

func (l Location) get() capi.Location { return l.live("location") }

func (l Location) in(c *Context) capi.Location { return l.liveIn(c, "location") }

// UnknownLoc returns the location of IR that has no source.
func (c *Context) UnknownLoc() Location { return c.location(capi.UnknownLocation(c.live())) }

// FileLoc returns the location file:line:column.
func (c *Context) FileLoc(file string, line, column int) Location {
	if line < 0 || column < 0 {
		misuse("negative position %s:%d:%d", file, line, column)
	}
	return c.location(capi.FileLocation(c.live(), file, line, column))
}

// IsNil reports whether l is the zero handle.
func (l Location) IsNil() bool { return l.ctx == nil }

// Context returns the context that owns l.
func (l Location) Context() *Context { l.get(); return l.ctx }

// Position returns the first file position within l, or zeros if it has none.
func (l Location) Position() (file string, line, column int) { return capi.LocationPosition(l.get()) }

// String returns l in MLIR's syntax.
func (l Location) String() string {
	if l.IsNil() {
		return "<nil>"
	}
	return capi.LocationString(l.get())
}

// Errorf returns a [*Diagnostic] at l. It reports nothing by itself.
func (l Location) Errorf(format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	d := l.diagnostic(cause.Error())
	d.cause = cause
	return d
}

func (l Location) diagnostic(message string) *Diagnostic {
	file, line, column := l.Position()
	return &Diagnostic{File: file, Line: line, Column: column, Message: message}
}
