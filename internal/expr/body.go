package expr

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/graphfold/graphfold/internal/fault"
)

// A Body is a recorded function of whole tensors, such as the step of a loop. It
// holds only what depends on its arguments: all else that it reads is computed once, before it.
type Body struct {
	Args    []*Node
	Steps   []Step
	Results []*Node

	// serial is later for a body that is inside another.
	serial uint64
	closed atomic.Bool
	// ahead says that it is a function of a library, and no part of a Compound.
	ahead bool
}

// A Function is what a Body is recorded from.
type Function func(body *Body) ([]*Node, error)

// A Compound is an operation that is a loop, the root of an equation, a search for a graph, or a reduction over ranks.
type Compound struct {
	Kind     CompoundKind
	Operands []*Node
	Bodies   []*Body
	// Limit is the count of a loop's steps, or the most of them.
	Limit int64
	// Name is the service of a Search, the solver of a Root, or the kind of an AllReduce.
	Name    string
	Results []*Node
}

// A CompoundKind says what the operands and the bodies of a Compound are.
type CompoundKind int

// The kinds.
const (
	// Repeat takes the first state, and has the step.
	Repeat CompoundKind = iota + 1
	// While and WhileOrLimit also have the condition, after the step. Only the first fails at its limit.
	While
	WhileOrLimit
	// Root takes a solution and whether it is one. It has the residual, the inverse
	// of its Jacobian, and unless that is symmetric the inverse of the transpose.
	Root
	// Search takes the operands of its service, and gives a graph's handle and any arrays.
	Search
	// AllReduce takes a tensor, and gives its reduction over all ranks.
	AllReduce
)

// Body returns the innermost body on whose arguments the node depends, or nil.
func (n *Node) Body() *Body { return n.body }

func innermost(nodes []*Node) (body *Body) {
	for _, n := range nodes {
		if n.body != nil && (body == nil || n.body.serial > body.serial) {
			body = n.body
		}
	}
	return body
}

// checkOpen returns an error if a node belongs to a body whose recording is over.
func checkOpen(nodes []*Node) error {
	at := slices.IndexFunc(nodes, func(n *Node) bool { return n.body != nil && n.body.closed.Load() })
	if at < 0 {
		return nil
	} else if nodes[at].body.ahead {
		return fault.Value("this tensor was kept from another call of the function; while a library is built, a function must keep nothing of its arguments")
	}
	return fault.Value("a tensor made inside a loop or a solver is used outside it; carry it in the loop's state instead")
}

// argument returns a new argument. Any float may come to depend on a parameter in a later step.
func (b *Body) argument(t Type) *Node {
	n := newNode(t, nil, &State{})
	n.body, n.tracked, b.Args = b, t.DType.IsFloat(), append(b.Args, n)
	return n
}

// recordBody runs a function on arguments of some types. The body still has to be sealed.
func recordBody(types []Type, function Function) (b *Body, err error) {
	b = &Body{serial: serials.Add(1)}
	for _, t := range types {
		b.argument(t)
	}
	returned := false
	defer func() { b.closed.Store(!returned) }()
	b.Results, err = function(b)
	returned = true
	return b, err
}

// Open reports whether the body is still being recorded.
func (b *Body) Open() bool { return !b.closed.Load() }

// recent returns the pending steps behind some nodes that were recorded in the body's time.
func (b *Body) recent(nodes []*Node) []Step {
	return collect(nodes, func(n *Node) *Def {
		if n.serial > b.serial {
			return n.State().Def
		}
		return nil
	})
}

// seeds returns those behind some nodes that an unrolled loop would take anew at each step.
func (b *Body) seeds(nodes []*Node) []*Node {
	return slices.DeleteFunc(reached(nodes, b.recent(nodes)), func(n *Node) bool {
		return n.serial < b.serial || n.stream == nil || n.stream.made > b.serial || n.stream.seededSince(b.serial)
	})
}

// Varies reports whether a node, made while the body is recorded, is another at each of its steps.
func (b *Body) Varies(n *Node) bool {
	return n.body != nil || len(b.seeds([]*Node{n})) > 0 || b.readsSize(n)
}

// seal ends the recording, and returns what the body reads from outside, with the checks of that.
func (b *Body) seal() (captured []*Node, checks []Check, err error) {
	b.closed.Store(true)
	b.Steps = collect(b.Results, func(n *Node) *Def {
		if n.body == b {
			return n.State().Def
		}
		return nil
	})
	captured = slices.DeleteFunc(reached(b.Results, b.Steps), func(n *Node) bool { return n.body == b })
	for _, step := range b.Steps {
		for _, check := range step.Checks {
			if step.Begins() && check.Index.body != b {
				if check.Site == nil {
					check.Site = step.Node.Site()
				}
				checks = append(checks, check)
			}
		}
	}
	return captured, checks, checkWhole(captured)
}

func checkWhole(nodes []*Node) error {
	if at := slices.IndexFunc(nodes, (*Node).Scoped); at >= 0 {
		return fault.Type("a loop or a solver works on whole tensors, so it cannot use a value of one %s", nodes[at].scope.name)
	}
	return checkOpen(nodes)
}

// finish seals the bodies, and gives the compound results of some types.
func (c *Compound) finish(types []Type) error {
	def := &Def{Compound: c, Args: slices.Clone(c.Operands)}
	err := checkWhole(c.Operands)
	for _, body := range c.Bodies {
		captured, checks, sealErr := body.seal()
		if def.Args, def.Checks = append(def.Args, captured...), append(def.Checks, checks...); err == nil {
			err = sealErr
		}
	}
	def.Args = distinct(def.Args)
	reached := slices.Clone(def.Args)
	for _, body := range c.Bodies {
		reached = append(reached, body.Results...)
	}
	_, mixed := CommonDevice(reached)
	if err = cmp.Or(err, mixed); err != nil {
		return err
	}
	if def.extent, err = c.measure(); err != nil {
		return err
	}
	for i, t := range types {
		c.Results = append(c.Results, define(t, nil, def))
		c.Results[i].device = firstDevice(reached)
	}
	return nil
}

// Nested returns some steps, each followed by those in its bodies.
func Nested(steps []Step) []Step {
	if !slices.ContainsFunc(steps, func(step Step) bool { return step.Compound != nil }) {
		return steps
	}
	var all []Step
	for _, step := range steps {
		if all = append(all, step); step.Compound != nil && step.Ends() {
			for _, body := range step.Compound.Bodies {
				all = append(all, Nested(body.Steps)...)
			}
		}
	}
	return all
}

// An enclosureObserver is an Observer of a call that wants to know what the call became a part of.
type enclosureObserver interface {
	Enclosed(call *Call, result *Node)
}

func tellObservers(steps []Step, result *Node) {
	for _, step := range Nested(steps) {
		if step.Call != nil && step.Ends() {
			if observer, ok := step.Call.Observer.(enclosureObserver); ok {
				observer.Enclosed(step.Call, result)
			}
		}
	}
}
