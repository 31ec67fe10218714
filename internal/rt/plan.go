package rt

import "math"

// A Plan is the host code of a program, as plain data. Buffers are numbered:
// first one for each argument, then those that the steps allocate.
type Plan struct {
	Arguments int      `json:"arguments"`
	Buffers   int      `json:"buffers"`
	Kernels   []string `json:"kernels"` // symbol names
	Steps     []Step   `json:"steps"`
	Results   []int    `json:"results"`
}

// A Step is one action of a plan: exactly one field is set.
type Step struct {
	Allocate *Allocate `json:"allocate,omitempty"`
	Launch   *Launch   `json:"launch,omitempty"`
	Free     *Free     `json:"free,omitempty"`
}

// Allocate makes a buffer.
type Allocate struct {
	Buffer int  `json:"buffer"`
	Bytes  Size `json:"bytes"`
}

// Free ends the life of a buffer that the plan allocated.
type Free struct {
	Buffer int `json:"buffer"`
}

// Launch runs a kernel over a number of rows.
type Launch struct {
	Kernel   int       `json:"kernel"`
	Rows     Size      `json:"rows"`
	Operands []Operand `json:"operands"`
	// Work is the rough cost, in element operations, of a row or of one of its edges.
	Work int64 `json:"work"`
	// Offsets, if set, holds the first edge of each row; chunks are balanced by it.
	Offsets *Operand `json:"offsets,omitempty"`
	// Scratch is the bytes that each running call allocates. A kernel cannot survive a refusal, so they are checked first.
	Scratch int64 `json:"scratch,omitempty"`
	// Group, if set, is a number of rows at whose multiples alone a chunk may start.
	Group *Size `json:"group,omitempty"`
}

// An Operand of a kernel is a flat buffer of Size elements of Width bytes each
// or, if Width is 0, just the number Size.
type Operand struct {
	Buffer int   `json:"buffer"`
	Width  int64 `json:"width"`
	Size   Size  `json:"size"`
}

// A SizeOp says how a Size is computed.
type SizeOp string

// The ways to compute a Size.
const (
	Constant SizeOp = "constant" // Value itself
	SizeOf   SizeOp = "argument" // the Size of argument number Value
	Sum      SizeOp = "sum"
	Product  SizeOp = "product"
	Quotient SizeOp = "quotient" // rounded toward zero; 0 for a divisor of 0
)

// A Size is an integer expression over the sizes of the arguments.
type Size struct {
	Op    SizeOp `json:"op"`
	Value int64  `json:"value,omitempty"`
	Args  []Size `json:"args,omitempty"`
}

func (s *Size) eval(args []Value) int64 {
	switch s.Op {
	case Constant:
		return s.Value
	case SizeOf:
		return args[s.Value].Size
	}
	a, b := s.Args[0].eval(args), s.Args[1].eval(args)
	switch {
	case s.Op == Sum:
		return a + b
	case s.Op == Product:
		return saturatingProduct(a, b)
	case b == 0:
		return 0
	}
	return a / b
}

func saturatingProduct(a, b int64) int64 {
	if a > 0 && b > math.MaxInt64/a {
		return math.MaxInt64
	}
	return a * b
}
