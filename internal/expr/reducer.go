package expr

import (
	"fmt"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
)

// A Reducer says how the messages of a row combine: Name is sum, mean, max or min.
type Reducer struct {
	Name string
	// Empty is what a row with no edge gives, except for sum.
	Empty Number
}

func (r Reducer) String() string {
	if r.Name == "sum" {
		return "sum"
	}
	return fmt.Sprintf("%s(empty=%s)", r.Name, r.Empty)
}

// An Algebra is a reducer recorded for one type of message.
type Algebra struct {
	Name        string
	Commutative bool
	// Params are the whole tensors that the four regions read.
	Params                            []*Node
	Identity, Lift, Combine, Finalize Region
}

type function = func(args []*Node) ([]*Node, error)

// rules are the four functions of an algebra; a state is a list of tensors.
type rules struct{ identity, lift, combine, finalize function }

func (r Reducer) record(message Type) (*Algebra, error) {
	rules, err := r.rules(message)
	if err != nil {
		return nil, err
	}
	a := &Algebra{Name: r.Name, Commutative: true}
	params := (*captures)(&a.Params)
	if a.Identity, err = trace("row", nil, params, rules.identity); err != nil {
		return nil, err
	}
	state := typesOf(a.Identity.Results)
	if a.Lift, err = trace("edge", []Type{message}, params, rules.lift); err != nil {
		return nil, err
	}
	if a.Combine, err = trace("edge", append(state, state...), params, rules.combine); err != nil {
		return nil, err
	}
	a.Finalize, err = trace("row", state, params, rules.finalize)
	return a, err
}

func (r Reducer) rules(message Type) (rules, error) {
	d := message.DType
	switch r.Name {
	case "sum":
		if d == gftensor.Bool {
			d = gftensor.Int64
		}
		return monoid(gftensor.Add, Type{Shape: message.Shape, DType: d}, gftensor.Literal{}), nil
	case "mean":
		total := monoid(gftensor.Add, Type{Shape: message.Shape, DType: summedForMean(d)}, gftensor.Literal{})
		return r.counted(total, floating(d), func(c *chain, total, edges *Node) *Node { return c.apply(gftensor.Div, total, edges) })
	case "max":
		return r.counted(monoid(gftensor.Maximum, message, d.Lowest()), d, nil)
	case "min":
		return r.counted(monoid(gftensor.Minimum, message, d.Highest()), d, nil)
	}
	return rules{}, fault.Value("there is no reducer named %q", r.Name)
}

// monoid combines messages, converted to the state's dtype, with one op.
func monoid(op *gftensor.Op, state Type, identity gftensor.Literal) rules {
	single := func(n *Node, err error) ([]*Node, error) { return []*Node{n}, err }
	return rules{
		identity: func([]*Node) ([]*Node, error) { return single(constant(state, identity), nil) },
		lift:     func(message []*Node) ([]*Node, error) { return single(Convert(message[0], state.DType)) },
		combine:  func(pair []*Node) ([]*Node, error) { return single(Pointwise(op, pair[0], pair[1])) },
		finalize: func(state []*Node) ([]*Node, error) { return state, nil },
	}
}

// counted adds a count of edges to the state of a monoid, so that Empty
// replaces the result of a row with none and takes no part in any other.
func (r Reducer) counted(inner rules, result DType, finish func(c *chain, value, edges *Node) *Node) (rules, error) {
	empty, err := r.Empty.Scalar(result)
	if err != nil {
		return rules{}, fault.Value("%s of %s messages: the value for empty rows is wrong: %v", r.Name, result, err)
	}
	count := func(n int64) *Node { return constant(Type{DType: gftensor.Int64}, gftensor.Whole(n)) }
	with := func(f function, n int64) function {
		return func(args []*Node) ([]*Node, error) {
			state, err := f(args)
			return append(state, count(n)), err
		}
	}
	return rules{
		identity: with(inner.identity, 0),
		lift:     with(inner.lift, 1),
		combine: func(pair []*Node) ([]*Node, error) {
			state, err := inner.combine([]*Node{pair[0], pair[2]})
			c := chain{err}
			return append(state, c.apply(gftensor.Add, pair[1], pair[3])), c.err
		},
		finalize: func(state []*Node) ([]*Node, error) {
			var c chain
			value, edges := state[0], state[1]
			if finish != nil {
				value = finish(&c, value, edges)
			}
			value = c.then(func() (*Node, error) { return Convert(value, result) })
			chosen := c.apply(gftensor.Where, c.apply(gftensor.Equal, edges, count(0)), empty, value)
			return []*Node{chosen}, c.err
		},
	}, nil
}
