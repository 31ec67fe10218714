// Package expr records what users compute, as a graph of lazy nodes with
// concrete shapes. It holds the rules of the tensor language: promotion,
// broadcasting and composite functions. Mistakes are reported here, when the
// operation is recorded.
//
// Nodes are immutable but for getting their value, and are safe to share
// between goroutines.
package expr

import (
	"cmp"
	"errors"
	"slices"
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

// A Node is a tensor: a value, or a way to compute one.
type Node struct {
	Type
	serial uint64
	// scope is the function of one edge or node that the value belongs to, or nil.
	scope *scope
	// body is the innermost function of whole tensors on whose arguments the value depends, or nil.
	body *Body
	// device is where the node is placed, if anywhere.
	device placement
	// tracked says that gradients can flow through the node; at a leaf they stop.
	tracked, leaf bool
	spread        spread
	// cell is where the node is or was the value of a variable, or nil.
	cell Cell
	// standsFor is the argument that the node replaces while its function is recorded, or nil.
	standsFor *Node
	// stream is set on a seed that one gave. drawn says that tensor ops lead from such a seed to the node.
	stream           *Stream
	drawn, drawnOnce bool
	// seam says that a long history was cut after the node.
	seam atomic.Bool
	// used says that another node depends on this one.
	used atomic.Bool
	// indexing holds what is known of the node's value as indices.
	indexing atomic.Pointer[indexing]
	site     atomic.Pointer[Site]
	state    atomic.Pointer[State]
}

// A State is what is known of a node: Def while it is pending, then Data. The
// arguments of a region have neither.
type State struct {
	Def  *Def
	Data *rt.Buffer
	// History is the Def that a tracked node keeps once it has Data.
	History *Def
	// Origin is whatever the driver keeps about the run that gave Data.
	Origin any
}

// A Def is one operation: a tensor op, a Call, a Grad or a Compound. All results of one share it.
type Def struct {
	Op       *gftensor.Op
	Params   gftensor.Params
	Call     *Call
	Grad     *Grad
	Compound *Compound
	// Args is every whole tensor that must have a value first.
	Args []*Node
	// Checks must pass before the operation runs. Their indices are among Args.
	Checks []Check
	// Moves says that the op only takes the value of its argument to another device.
	Moves bool
	// Clamped says that a slice was asked for beyond the ends of its axis, or is empty.
	Clamped bool

	extent extent
	// pending is the state of the results until they have values. Being here, it takes no allocation.
	pending State
}

// Siblings returns all results of an operation, or nil for a tensor op.
func (d *Def) Siblings() []*Node {
	if d.Op != nil {
		return nil
	}
	return *d.results()
}

func (d *Def) results() *[]*Node {
	switch {
	case d.Call != nil:
		return &d.Call.Results
	case d.Grad != nil:
		return &d.Grad.Results
	}
	return &d.Compound.Results
}

// define returns a result of a Def, which is tracked if it is a float and an argument is.
func define(t Type, within *scope, def *Def) *Node {
	def.pending.Def = def
	for _, arg := range def.Args {
		arg.use()
	}
	n := newNode(t, within, &def.pending)
	n.tracked = t.DType.IsFloat() && def.Op != gftensor.Detach && slices.ContainsFunc(def.Args, (*Node).Tracked)
	n.body, n.device, n.spread = innermost(def.Args), firstDevice(def.Args), spreadFrom(def, n.tracked)
	n.drawn = def.Op != nil && slices.ContainsFunc(def.Args, func(arg *Node) bool { return arg.drawn })
	return n
}

var serials atomic.Uint64

// LastSerial returns the serial number of the latest node.
func LastSerial() uint64 { return serials.Load() }

func newNode(t Type, within *scope, state *State) *Node { return new(Node).init(t, within, state) }

func (n *Node) init(t Type, within *scope, state *State) *Node {
	n.Type, n.serial, n.scope = t, serials.Add(1), within
	n.state.Store(state)
	return n
}

// FromBuffer returns the tensor that data holds.
func FromBuffer(t Type, data *rt.Buffer) *Node { return newNode(t, nil, holding(data, nil)) }

// State returns the node's present state.
func (n *Node) State() *State { return n.state.Load() }

// definition returns the Def of a pending node, or the History of one that has its value.
func (n *Node) definition() *Def {
	state := n.State()
	return cmp.Or(state.Def, state.History)
}

// Value returns the data of a node that has it, for a service.
func (n *Node) Value() rt.Value { return rt.Value{Buffer: n.State().Data, Width: n.DType.Bytes()} }

// Settle gives the node its value and, unless gradients may need that, lets go
// of what it was computed from. The first value stays.
func (n *Node) Settle(data *rt.Buffer, origin any) {
	if pending := n.State(); pending.Data == nil {
		settled := holding(data, origin)
		if n.tracked && !n.leaf {
			settled.History = pending.Def
		}
		n.state.CompareAndSwap(pending, settled)
	}
}

// Scoped reports whether the node stands for one edge or node inside a function.
func (n *Node) Scoped() bool { return n.scope != nil }

// CheckReadable returns an error if the node can never have a value.
func (n *Node) CheckReadable() error {
	if n.scope == nil && n.body != nil {
		return cmp.Or(checkOpen([]*Node{n}), n.body.Unreadable())
	} else if n.scope == nil {
		return nil
	}
	return fault.Type("this tensor stands for every %s at once, so it has no value to read or branch on; "+
		"choose between values with gf.where(mask, a, b)", n.scope.name)
}

// record adds an op whose operands already have the dtypes that it wants. One
// that does not take 16-bit floats runs in float32, and its result is rounded back.
func record(op *gftensor.Op, p gftensor.Params, args ...*Node) (*Node, error) {
	half := slices.IndexFunc(args, func(arg *Node) bool { return gftensor.Halves.Has(arg.DType) && !op.Accepts.Has(arg.DType) })
	if half < 0 {
		return recordAsIs(op, p, args)
	}
	var c chain
	widened := make([]*Node, len(args))
	for i, arg := range args {
		widened[i] = c.convert(arg, arg.DType.Computed())
	}
	n := c.then(func() (*Node, error) { return recordAsIs(op, p, widened) })
	if c.err == nil && n.DType == gftensor.Float32 {
		n = c.convert(n, args[half].DType)
	}
	return c.result(n)
}

func recordAsIs(op *gftensor.Op, p gftensor.Params, args []*Node) (*Node, error) {
	if err := checkOperands(args); err != nil {
		return nil, err
	}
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
	if _, ok := errors.AsType[gftensor.DTypeError](err); ok {
		return nil, fault.Type("%s: %v", op.Name, err)
	} else if err != nil {
		return nil, fault.Value("%s: %v", op.Name, err)
	}
	if within != nil {
		if err := within.admit(t); err != nil {
			return nil, err
		}
	}
	def := &Def{Op: op, Params: p, Args: args}
	if within == nil {
		if def.Checks, err = checksOf(def, t); err != nil {
			return nil, err
		}
	}
	return define(t, within, def), nil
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

func (c *chain) convert(x Operand, d DType) *Node {
	return c.then(func() (*Node, error) { return Convert(x, d) })
}

func (c *chain) reshape(x *Node, shape Shape) *Node {
	return c.then(func() (*Node, error) { return Reshape(x, shape) })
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
