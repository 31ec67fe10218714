// Package api defines the Python package graphfold, apart from any Python
// implementation. A host implements [Host], makes a [Session], and creates the
// session's [Module]s in its interpreter.
//
// # Adding to the API
//
// A function or method is one table entry: a Python header, a doc and a body.
//
//	def("unsqueeze(self, axis: int) -> Tensor", "Inserts an axis of size 1.", func(c *call) Value {
//		return c.first().tensor().Unsqueeze(c.arg("axis").int())
//	})
//
// The header gives the names and defaults by which a call is bound, and its
// annotations go into the type stubs. In a class, a header without self is a
// static method. Reading an [argument] as the wrong type, [check] and [must] end
// the call with an exception. A body may return a *fold.Tensor, whose error is
// raised and whose operations get the script's line, or the State of any class.
//
// A class whose instances hold Go values is a [Class]. One that scripts
// subclass is written in Python under lib/, listed as a [Source], and calls the
// private module graphfold._native. The table of modules is in module.go.
//
// After a change, `go test ./python/internal/api -update` rewrites python/stubs.
package api
