// Package conformance checks compiled code, through the Go API, against worked
// cases and against the reference evaluator. It holds only tests.
package conformance
