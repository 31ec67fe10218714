package spatial

import "fmt"

// Float is the type of coordinates.
type Float interface{ float32 | float64 }

// Points is a set of points, in batches.
type Points[T Float] struct {
	Coordinates []T     // [N, D]
	Labels      []int64 // nil, or [N] in any order; edges join equal labels only
}

// A Query describes a graph between points. No result keeps its slices.
type Query[T Float] struct {
	Dimensions   int
	Destinations Points[T]
	Sources      *Points[T] // nil: the destinations themselves
	ExcludeSelf  bool       // ignored with Sources
	Cutoff       float64    // radius only
	// Cells is nil, or [B, D, D] with vectors as rows. One cell serves all
	// labels; of several, label b has cell b.
	Cells    []T
	Periodic []bool // [B, D], with Cells
	Threads  int
}

// An InputError is a mistake in a Query. The runtime lies below package fault,
// so callers turn it into a fault.Value.
type InputError struct{ Message string }

func (e *InputError) Error() string { return e.Message }

func badInput(format string, args ...any) error {
	return &InputError{fmt.Sprintf(format, args...)}
}
