// Package shipped is the runtime inside a library that `gf build` makes. It checks the arguments of a call from C,
// works out those of the plan, and runs it. It imports no part of the compiler.
package shipped

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/graphfold/graphfold/internal/cpulevel"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/limits"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/service"
)

// A Description is all of a library but its machine code and its constants.
type Description struct {
	// CPU is the level of x86-64 that the kernels need.
	CPU string `json:"cpu"`
	// Kernels has the symbols whose addresses Open takes.
	Kernels   []string   `json:"kernels"`
	Constants []Extent   `json:"constants"`
	Functions []Function `json:"functions"`
}

// An Extent is a range of the bytes of all constants.
type Extent struct{ Offset, Bytes int64 }

// A Function is one entry point.
type Function struct {
	Name       string      `json:"name"`
	Variables  []Variable  `json:"variables"`
	Parameters []Parameter `json:"parameters"`
	// Terms are computed from the variables at each call, in order.
	Terms []Term `json:"terms"`
	Needs []Need `json:"needs"`
	// Programs has one for graphs whose edges are in the order of their rows and, if there are graphs, then one for any.
	Programs []Program `json:"programs"`
}

// A Variable is a size, or a number that the caller gives. A size may be Fixed.
type Variable struct {
	Name  string `json:"name"`
	Fixed *int64 `json:"fixed,omitempty"`
}

// A Kind is a type of parameter.
type Kind string

// The kinds.
const (
	Graph Kind = "graph"
	Input Kind = "input"
	// Cotangent is an input whose rows follow from the others.
	Cotangent Kind = "cotangent"
	Output    Kind = "output"
	Int       Kind = "int"
	Float     Kind = "float"
)

// A Parameter is what a function takes or fills.
type Parameter struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Variables has those of a graph's sources, destinations and edges, of an input's rows unless it has no axes, or of a number.
	Variables []int `json:"variables,omitempty"`
	// Rows is the term for those of a cotangent or an output.
	Rows int `json:"rows,omitempty"`
	// Width is the bytes of an element, and Row the elements of a row. A tensor with no axes is one row.
	Width int64 `json:"width,omitempty"`
	Row   int64 `json:"row,omitempty"`
	// Shape is for messages.
	Shape string `json:"shape,omitempty"`
}

// A Need is a term that must not be 0, and what to say if it is.
type Need struct {
	Term int    `json:"term"`
	Text string `json:"text"`
}

// A Program is a plan with the origins of its arguments. Its results are the outputs, in order.
type Program struct {
	Plan      *rt.Plan  `json:"plan"`
	Arguments []Binding `json:"arguments"`
	// Places has the line of the script for each request of the plan.
	Places []string `json:"places"`

	executable *rt.Executable
}

// A Source is where an argument of a plan comes from.
type Source string

// The sources.
const (
	FromParameter Source = "parameter"
	FromConstant  Source = "constant"
	// FromTerm is a tensor with no axes.
	FromTerm Source = "term"
	// SizeAlone has no buffer.
	SizeAlone Source = "size"
)

// A Binding gives one argument of a plan.
type Binding struct {
	Source Source `json:"source"`
	Index  int    `json:"index,omitempty"`
	// Size is the term for the leading size.
	Size int `json:"size,omitempty"`
	// DType is that of a tensor FromTerm.
	DType string `json:"dtype,omitempty"`
}

// A Library is ready for calls from any number of threads.
type Library struct {
	Description
	constants []*rt.Buffer
	threads   atomic.Int64
}

// ErrCPU is wrapped by the error of a library whose kernels this machine cannot run.
var ErrCPU = errors.New("unsupported CPU")

// Open reads a description. The constants must stay valid, and are never written.
func Open(description, constants []byte, kernels []unsafe.Pointer) (*Library, error) {
	l := new(Library)
	if err := json.Unmarshal(description, &l.Description); err != nil {
		return nil, err
	}
	if lacking := cpulevel.Lacks(l.CPU); lacking != "" {
		return nil, fmt.Errorf("%w: the library needs %s, but this machine lacks %s; build it with a lower --cpu", ErrCPU, l.CPU, lacking)
	}
	for _, c := range l.Constants {
		l.constants = append(l.constants, rt.Borrow(constants[c.Offset:][:c.Bytes], false, nil))
	}
	byName := map[string]rt.Kernel{}
	for i, name := range l.Kernels {
		byName[name] = rt.Kernel{Address: kernels[i]}
	}
	for _, f := range l.Functions {
		for i, p := range f.Programs {
			e := &rt.Executable{Plan: p.Plan, Services: service.All}
			for _, name := range p.Plan.Kernels {
				e.Kernels = append(e.Kernels, byName[name])
			}
			f.Programs[i].executable = e
		}
	}
	return l, nil
}

// SetThreads bounds the threads of the calls that follow; 0 is one a core.
func (l *Library) SetThreads(count int64) error {
	if count < 0 || count > limits.Threads {
		return fault.Value("the thread count is %d; it must be from 0 to %d", count, limits.Threads)
	}
	l.threads.Store(count)
	return nil
}

func (l *Library) threadCount() int {
	if count := l.threads.Load(); count > 0 {
		return int(count)
	}
	return runtime.GOMAXPROCS(0)
}

// A Status is what a function returns to C.
type Status int

// The statuses, which the header repeats.
const (
	OK Status = iota
	BadArgument
	OutOfMemory
	Failed
	UnsupportedCPU
)

// StatusOf classifies an error.
func StatusOf(err error) Status {
	switch {
	case err == nil:
		return OK
	case errors.Is(err, fault.ErrValue):
		return BadArgument
	case errors.Is(err, rt.ErrOutOfMemory):
		return OutOfMemory
	case errors.Is(err, ErrCPU):
		return UnsupportedCPU
	}
	return Failed
}
