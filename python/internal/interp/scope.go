package interp

import "slices"

type scopeKind int

const (
	moduleScope scopeKind = iota
	classScope
	functionScope
	comprehensionScope
)

// classCell is the variable through which methods reach their class.
const classCell = "__class__"

// scope records the variables of a unit. A class body keeps its attributes in
// a dict, so its only variables are classCell and temporaries.
type scope struct {
	kind       scopeKind
	parent     *scope
	locals     []string // parameters first
	globals    []string
	nonlocals  []string
	attributes []string // the names that a class body assigns
	cells      []string // locals that inner scopes use
	free       []string // outer variables that this scope or inner ones use
}

// bind notes an assignment to name.
func (s *scope) bind(name string) {
	if s.kind != moduleScope && !s.declares(name) {
		intern(&s.locals, name)
	}
}

// declares reports whether a global or nonlocal statement names the variable.
func (s *scope) declares(name string) bool {
	return slices.Contains(s.globals, name) || slices.Contains(s.nonlocals, name)
}

// temporary reserves a local slot that no name refers to.
func (s *scope) temporary() int {
	s.locals = append(s.locals, ".temporary")
	return len(s.locals) - 1
}

// owner returns the scope that holds the variable, or nil for a global.
func (s *scope) owner(name string) *scope {
	if slices.Contains(s.attributes, name) {
		return nil // until it is assigned, an attribute's name means the global
	}
	for at := s; at != nil; at = at.parent {
		if slices.Contains(at.globals, name) && (at == s || at.kind != classScope) {
			break
		}
		if slices.Contains(at.locals, name) {
			return at
		}
	}
	return nil
}

// capture makes a variable of an outer scope reachable from s.
func (s *scope) capture(name string) {
	owner := s.owner(name)
	if owner == nil || owner == s {
		return
	}
	intern(&owner.cells, name)
	for at := s; at != owner; at = at.parent {
		intern(&at.free, name)
	}
}
