package interp

import (
	"fmt"
	"slices"
	"strings"
)

type tracebackEntry struct {
	file     string
	line     int
	function string // empty for the place of a syntax error
	text     string
}

func (m *Module) entry(line int, function string) tracebackEntry {
	entry := tracebackEntry{file: m.file, line: line, function: function}
	if line >= 1 && line <= len(m.lines) {
		entry.text = strings.TrimSpace(m.lines[line-1])
	}
	return entry
}

func (m *Module) syntaxError(line int, message string) *Exception {
	e := newException(syntaxError, Str(message))
	e.traceback = append(e.traceback, m.entry(line, ""))
	return e
}

// Traceback returns the report that CPython prints for an uncaught exception,
// with its causes. It lists only the frames of the user's files.
func (e *Exception) Traceback() string {
	var out strings.Builder
	e.report(&out, nil)
	return out.String()
}

func (e *Exception) report(out *strings.Builder, seen []*Exception) {
	seen = append(seen, e)
	if e.cause != nil && !slices.Contains(seen, e.cause) {
		e.cause.report(out, seen)
		out.WriteString("\nThe above exception was the direct cause of the following exception:\n\n")
	} else if e.context != nil && !e.hideContext && !slices.Contains(seen, e.context) {
		e.context.report(out, seen)
		out.WriteString("\nDuring handling of the above exception, another exception occurred:\n\n")
	}
	if n := len(e.traceback); n > 0 && e.traceback[n-1].function != "" {
		out.WriteString("Traceback (most recent call last):\n")
	}
	const shownRepeats = 3
	for i := len(e.traceback) - 1; i >= 0; {
		entry, repeats := e.traceback[i], 0
		for ; i >= 0 && e.traceback[i] == entry; i-- {
			repeats++
		}
		text := fmt.Sprintf("  File \"%s\", line %d%s\n    %s\n",
			entry.file, entry.line, pick(entry.function == "", "", ", in "+entry.function), entry.text)
		out.WriteString(strings.Repeat(text, min(repeats, shownRepeats)))
		if repeats > shownRepeats {
			fmt.Fprintf(out, "  [Previous line repeated %d more times]\n", repeats-shownRepeats)
		}
	}
	out.WriteString(e.Error() + "\n")
}
