package expr

// findCallers fills in return addresses by following frame pointers. Unwinding,
// as runtime.Callers does, takes longer than all else in recording an operation.
//
//go:noescape
func findCallers(into *callers)
