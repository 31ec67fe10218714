package expr

import (
	"runtime"
	"strings"
)

// A Site is the place in the user's source where a node was recorded. For a
// Go program it holds a few callers and is resolved only when asked.
type Site struct {
	file    string
	line    int
	callers [6]uintptr
}

// At returns the site that a front end gives.
func At(file string, line int) *Site { return &Site{file: file, line: line} }

// Here returns the site of the Go code that called into the library.
func Here() *Site {
	site := new(Site)
	runtime.Callers(3, site.callers[:])
	return site
}

// Position returns the file and line, or "" and 0 if they are unknown.
func (s *Site) Position() (file string, line int) {
	if s == nil {
		return "", 0
	}
	if s.file != "" {
		return s.file, s.line
	}
	for frames, more := runtime.CallersFrames(s.callers[:]), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !inLibrary(frame) {
			return frame.File, frame.Line
		}
	}
	return "", 0
}

func inLibrary(frame runtime.Frame) bool {
	inner, ok := strings.CutPrefix(frame.Function, "github.com/graphfold/graphfold/")
	if !ok || strings.HasSuffix(frame.File, "_test.go") {
		return false
	}
	return strings.HasPrefix(inner, "fold") || strings.HasPrefix(inner, "internal/") || strings.HasPrefix(inner, "python")
}

// Site returns where the node was recorded, or nil.
func (n *Node) Site() *Site { return n.site.Load() }

// Stamp gives a site to n and to the pending nodes behind it that have none. A
// front end's site also replaces that of a Go caller.
func (n *Node) Stamp(site *Site) {
	for unvisited := append(make([]*Node, 0, 16), n); len(unvisited) > 0; {
		next := unvisited[len(unvisited)-1]
		unvisited = unvisited[:len(unvisited)-1]
		if old := next.site.Load(); old != nil && (old.file != "" || site.file == "") {
			continue
		}
		next.site.Store(site)
		if def := next.State().Def; def != nil {
			unvisited = append(unvisited, def.Args...)
		}
	}
}
