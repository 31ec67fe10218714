package expr

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
)

// A Reducer says how the messages of a row combine. Without Custom, Name is one
// of sum, mean, max, min, prod and online_softmax.
type Reducer struct {
	Name string
	// Empty is what a row with no edge gives, for mean, max and min.
	Empty  Number
	Custom *Rules
}

func (r Reducer) String() string {
	if r.Custom == nil && slices.Contains([]string{"mean", "max", "min"}, r.Name) {
		return fmt.Sprintf("%s(empty=%s)", r.Name, r.Empty)
	}
	return r.Name
}

// A Rule is one function of a reducer. Its results may be plain numbers.
type Rule = func(args []*Node) ([]Operand, error)

// Rules define a reducer over a state of one or more tensors, whose types are
// those that Lift gives. Combine takes one state and then another. A nil Lift or
// Finalize passes its arguments on.
type Rules struct {
	Identity, Lift, Combine, Finalize Rule
	Commutative                       bool
	// share is the region of that name in gf.reducer, or nil.
	share Rule
}

// An Algebra is a reducer recorded for some types of message.
type Algebra struct {
	Name        string
	Commutative bool
	// Params are the whole tensors that the regions read.
	Params                            []*Node
	Identity, Lift, Combine, Finalize Region
	// Share is nil unless the reducer has a cheaper gradient than its Combine shows.
	Share *Region
	// Shared is set if many calls have this very algebra, whose Params are then plain numbers. It holds its form in a program.
	Shared *atomic.Value
}

// Regions returns the functions in the order of gf.reducer's regions.
func (a *Algebra) Regions() []*Region {
	regions := []*Region{&a.Identity, &a.Lift, &a.Combine, &a.Finalize}
	if a.Share != nil {
		regions = append(regions, a.Share)
	}
	return regions
}

func passOn(args []*Node) ([]Operand, error) { return operandsOf(args...), nil }

func operandsOf(nodes ...*Node) []Operand {
	operands := make([]Operand, len(nodes))
	for i, n := range nodes {
		operands[i] = n
	}
	return operands
}

// record computes on 16-bit messages in float32, and rounds the results back.
func (r Reducer) record(messages []Type) (*Algebra, error) {
	float, computed := gftensor.Float32, slices.Clone(messages)
	for i, message := range slices.Backward(messages) {
		if computed[i].DType = message.DType.Computed(); message.DType.IsFloat() {
			float = message.DType
		}
	}
	rules, err := r.rules(computed)
	if err != nil {
		return nil, err
	}
	a := &Algebra{Name: r.Name, Commutative: rules.Commutative}
	t := tracer{params: (*captures)(&a.Params), float: float.Computed()}
	a.Lift = t.trace("edge", messages, t.natural("lift", rules.Lift, DType.Computed, DType.Computed))
	state := typesOf(a.Lift.Results)
	a.Identity = t.trace("row", nil, conforming("identity", rules.Identity, state))
	a.Combine = t.trace("edge", slices.Concat(state, state), conforming("combine", rules.Combine, state))
	a.Finalize = t.trace("row", state, t.natural("finalize", rules.Finalize, DType.Computed, func(d DType) DType {
		if d == float.Computed() {
			return float
		}
		return d
	}))
	if rules.share != nil {
		share := t.trace("edge", slices.Concat(state, state), conforming("share", rules.share, state))
		a.Share = &share
	}
	return a, t.err
}

type function = func(args []*Node) ([]*Node, error)

// A tracer records the regions of one algebra, and keeps the first error.
type tracer struct {
	params *captures
	// float is the dtype of a plain float that no state gives one.
	float DType
	err   error
}

func (t *tracer) trace(name string, args []Type, body function) (region Region) {
	if t.err == nil {
		region, t.err = trace(name, args, -1, t.params, body)
	}
	return region
}

// natural returns a rule whose results have types of their own, with dtypes converted on the way in and out.
func (t *tracer) natural(name string, rule Rule, in, out func(DType) DType) function {
	if rule == nil {
		rule = passOn
	}
	return func(args []*Node) ([]*Node, error) {
		var c chain
		converted := make([]*Node, len(args))
		for i, arg := range args {
			converted[i] = c.convert(arg, in(arg.DType))
		}
		if c.err != nil {
			return nil, c.err
		}
		operands, err := rule(converted)
		if err == nil && len(operands) == 0 {
			return nil, fault.Value("the reducer's %s returns nothing", name)
		}
		c.err = err
		results := make([]*Node, len(operands))
		for i, operand := range operands {
			results[i] = c.then(func() (*Node, error) {
				d := operand.dtype()
				if _, isNumber := operand.(Number); isNumber && d.IsFloat() {
					d = t.float
				}
				return Convert(operand, out(d))
			})
		}
		return results, c.err
	}
}

// conforming returns a rule whose results are brought to the types of the state.
func conforming(name string, rule Rule, state []Type) function {
	return func(args []*Node) ([]*Node, error) {
		if rule == nil {
			return nil, fault.Type("the reducer has no %s", name)
		}
		operands, err := rule(args)
		if err != nil {
			return nil, err
		}
		if len(operands) != len(state) {
			return nil, fault.Value("the reducer's %s returns %d values, but its lift returns %d", name, len(operands), len(state))
		}
		results := make([]*Node, len(state))
		for i, operand := range operands {
			if results[i], err = conform(operand, state[i], fmt.Sprintf("value %d of the reducer's %s", i, name)); err != nil {
				return nil, err
			}
		}
		return results, nil
	}
}

func conform(operand Operand, t Type, what string) (*Node, error) {
	if number, ok := operand.(Number); ok {
		element, err := number.As(t.DType)
		if err != nil {
			return nil, fault.Value("%s does not suit its lift: %v", what, err)
		} else if number.Tracer != nil {
			return Full(t, number)
		}
		return constant(t, element), nil
	}
	n := operand.(*Node)
	if n.DType.Computed() != t.DType && (n.Scoped() || len(n.Shape) > 0) {
		return nil, fault.Type("%s is %s, but that of its lift is %s", what, n.DType, t.DType)
	}
	if shape, err := gftensor.BroadcastShapes(n.Shape, t.Shape); err != nil || !slices.Equal(shape, t.Shape) {
		return nil, fault.Value("%s has shape %s, but that of its lift has %s", what, n.Shape, t.Shape)
	}
	n, err := Convert(n, t.DType)
	if err != nil {
		return nil, err
	}
	return BroadcastTo(n, t.Shape)
}
