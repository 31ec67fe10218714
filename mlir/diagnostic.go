package mlir

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"

	"github.com/graphfold/graphfold/capi"
)

// A Diagnostic is an error at a place in the user's source. It outlives its
// context. Use [errors.As] to get the first one from an error.
type Diagnostic struct {
	File         string // empty if the place is unknown
	Line, Column int
	Message      string
	Notes        []*Diagnostic

	cause error
}

// Error returns "file:line:column: message", then a line for each note.
func (d *Diagnostic) Error() string {
	text := d.place() + d.Message
	for _, note := range d.Notes {
		text += "\n" + note.place() + "note: " + note.Message
	}
	return text
}

// Unwrap returns the Go error that the diagnostic was made from, if any.
func (d *Diagnostic) Unwrap() error { return d.cause }

// Notef adds a note and returns d.
func (d *Diagnostic) Notef(at Location, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, at.diagnostic(fmt.Sprintf(format, args...)))
	return d
}

func (d *Diagnostic) place() string {
	if d.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d: ", d.File, d.Line, d.Column)
}

// locate returns d's place, or fallback if it has none.
func (d *Diagnostic) locate(fallback Location) capi.Location {
	if d.File == "" {
		return fallback.raw
	}
	return capi.FileLocation(fallback.ctx.raw, d.File, d.Line, d.Column)
}

// capture runs f, which reports success, and returns the errors that MLIR
// reports meanwhile. whenSilent describes a failure that reports none.
func (c *Context) capture(whenSilent string, f func() bool) error {
	var ok bool
	errs := mapSlice(capi.CaptureErrors(c.live(), func() { ok = f() }), func(d capi.Diagnostic) error {
		return c.importDiagnostic(d)
	})
	switch {
	case len(errs) == 1:
		return errs[0]
	case len(errs) == 0 && !ok:
		return &Diagnostic{Message: whenSilent}
	}
	return errors.Join(errs...)
}

func (c *Context) importDiagnostic(raw capi.Diagnostic) *Diagnostic {
	d := c.location(raw.Location).diagnostic(raw.Message)
	for _, note := range raw.Notes {
		// Upstream attaches the whole op in generic form to many errors.
		if !strings.HasPrefix(note.Message, "see current operation") {
			d.Notes = append(d.Notes, c.importDiagnostic(note))
		}
	}
	if cause, ok := c.causes.LoadAndDelete(raw.Message); ok {
		d.cause = cause.(error)
	}
	return d
}

// report hands err to MLIR's diagnostic handlers, at fallback if it has no place.
func report(fallback Location, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && isPlainJoin(err, joined.Unwrap()) {
		for _, part := range joined.Unwrap() {
			report(fallback, part)
		}
		return
	}
	raw := capi.Diagnostic{Location: fallback.raw, Message: err.Error()}
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		raw.Location = d.locate(fallback)
		raw.Message = strings.Replace(raw.Message, d.Error(), d.Message, 1)
		for _, note := range d.Notes {
			raw.Notes = append(raw.Notes, capi.Diagnostic{Location: note.locate(fallback), Message: note.Message})
		}
	}
	if !fallback.ctx.hosted {
		fallback.ctx.causes.Store(raw.Message, err)
	}
	capi.EmitError(raw)
}

// isPlainJoin reports whether err says no more than its parts do.
func isPlainJoin(err error, parts []error) bool {
	return len(parts) > 0 && err.Error() == errors.Join(parts...).Error()
}

// blame turns a plain error into a diagnostic about the named op.
func blame(name string, at Location, err error) error {
	if _, located := errors.AsType[*Diagnostic](err); located || err == nil {
		return err
	}
	return at.Errorf("'%s' op %w", name, err)
}

// answer reports err, if any, and gives the matching answer to the shim.
func answer(at Location, err error) capi.Answer {
	if err != nil {
		report(at, err)
		return capi.No
	}
	return capi.Yes
}

// protect runs f and turns a panic into an error, since it cannot unwind C++.
func protect(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v%s", r, panicSite())
		}
	}()
	return f()
}

// panicSite names the innermost frame outside the runtime and this package.
func panicSite() string {
	own := reflect.TypeFor[Context]().PkgPath() + "."
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	for {
		frame, more := frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, own) {
			return fmt.Sprintf(" (at %s:%d)", filepath.Base(frame.File), frame.Line)
		}
		if !more {
			return ""
		}
	}
}
