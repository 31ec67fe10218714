// Package expr records what users compute, as a graph of lazy nodes with
// concrete shapes. It holds the rules of the tensor language: promotion,
// broadcasting and composite functions. Mistakes are reported here, when the
// operation is recorded.
//
// Nodes are immutable but for getting their value, and are safe to share
// between goroutines.
package expr

import (
	"errors"
	"sync/atomic"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
)

// Names for the plain types of the op table.
type (
	Type  = gftensor.Type
	Shape = gftensor.Shape
	DType = gftensor.DType
)

// MaxScopedElements limits one value inside an edge or node function.
const MaxScopedElements = 1 << 24

// A Node is a tensor: a value, or a way to compute one.
type Node struct {
	Type
	serial uint64
	// scope is the function of one edge or node that the value belongs to, or nil.
	scope *scope
	site  atomic.Pointer[Site]
	state atomic.Pointer[State]
}

// A State is what is known of a node: Def while it is pending, then Data. The
// arguments of a region have neither.
type State struct {
	Def  *Def
	Data *rt.Buffer
	// Origin is whatever the driver keeps about the run that gave Data.
	Origin any
}

// A Def is one operation: a tensor op, or one result of a Call.
type Def struct {
	Op     *gftensor.Op
	Params gftensor.Params
	Call   *Call
	Args   []*Node
}

var serials atomic.Uint64

func newNode(t Type, within *scope, state *State) *Node {
	n := &Node{Type: t, serial: serials.Add(1), scope: within}
	n.state.Store(state)
	return n
}

// FromBuffer returns the tensor that data holds.
func FromBuffer(t Type, data *rt.Buffer) *Node { return newNode(t, nil, &State{Data: data}) }

// State returns the node's present state.
func (n *Node) State() *State { return n.state.Load() }

// Settle gives the node its value and lets go of what it was computed from.
// The first value stays.
func (n *Node) Settle(data *rt.Buffer, origin any) {
	if pending := n.State(); pending.Data == nil {
		n.state.CompareAndSwap(pending, &State{Data: data, Origin: origin})
	}
}

// Scoped reports whether the node stands for one edge or node inside a function.
func (n *Node) Scoped() bool { return n.scope != nil }

// CheckReadable returns an error if the node can never have a value.
func (n *Node) CheckReadable() error {
	if n.scope == nil {
		return nil
	}
	return fault.Type("this tensor stands for every %s at once, so it has no value to read or branch on; "+
		"choose between values with gf.where(mask, a, b)", n.scope.name)
}

// record adds an op whose operands already have the dtypes that it wants.
func record(op *gftensor.Op, p gftensor.Params, args ...*Node) (*Node, error) {
	var within *scope
	types := make([]Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type
		if arg.scope == nil {
			continue
		}
		if arg.scope.closed.Load() || (within != nil && within != arg.scope) {
			return nil, arg.scope.escaped()
		}
		within = arg.scope
	}
	t, err := op.Infer(types, p)
	if errors.As(err, new(gftensor.DTypeError)) {
		return nil, fault.Type("%s: %v", op.Name, err)
	} else if err != nil {
		return nil, fault.Value("%s: %v", op.Name, err)
	}
	if within != nil {
		if err := within.admit(t); err != nil {
			return nil, err
		}
	}
	return newNode(t, within, &State{Def: &Def{Op: op, Params: p, Args: args}}), nil
}

// constant returns a value that is part of the program's text.
func constant(t Type, value gftensor.Literal) *Node {
	p := gftensor.Params{Shape: t.Shape, DType: t.DType, Value: value}
	return newNode(t, nil, &State{Def: &Def{Op: gftensor.Constant, Params: p}})
}

// A chain records several operations and keeps the first error.
type chain struct{ err error }

func (c *chain) keep(n *Node, err error) *Node {
	if c.err == nil {
		c.err = err
	}
	return n
}

func (c *chain) apply(op *gftensor.Op, operands ...Operand) *Node {
	if c.err != nil {
		return nil
	}
	return c.keep(Pointwise(op, operands...))
}

func (c *chain) then(next func() (*Node, error)) *Node {
	if c.err != nil {
		return nil
	}
	return c.keep(next())
}

func (c *chain) result(n *Node) (*Node, error) {
	if c.err != nil {
		return nil, c.err
	}
	return n, nil
}
