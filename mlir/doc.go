// Package mlir is MLIR for Go programmers: IR, rewrite patterns, passes,
// compilation to machine code, and a kit that defines a dialect in Go alone.
//
// # Ownership
//
// [Context], [Module], [PassManager] and [Library] own memory and have a Close
// method, which may be called more than once. Closing a context closes its
// modules and pass managers.
//
// Everything else is a borrowed handle: a small comparable value that can be a
// map key, and whose zero value is nil. A [Type], [Attribute] or [Location]
// lives as long as its context, and equal ones compare equal. An [Operation],
// [Value], [Block] or [Region] lives until it is erased or its module is
// closed. Handles given to a callback are for that call only.
//
// # Errors
//
// Bad input, such as text that does not parse or IR that does not verify, gives
// an error that holds one or more of [*Diagnostic]. A mistake by the caller
// panics with a message that starts "mlir:": a nil, closed or erased handle, an
// index out of range, a getter of the wrong kind, an unknown op name, or handles
// from different contexts. An error or panic in a callback (a verifier, fold,
// pattern or pass) becomes a diagnostic, and fails the call that ran it.
//
// One mistake is not caught: using a handle, from before a pass or pattern
// driver ran, to IR that upstream code erased. Find the IR again afterwards.
//
// # Concurrency
//
// Use a context and all that is in it from one goroutine at a time. Different
// contexts are independent, and may share dialects and passes. The callbacks of
// a dialect or pass must be safe to call concurrently.
package mlir
