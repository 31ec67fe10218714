package expr

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
)

// rules returns the reducer's functions. All built-in ones but the softmax take each of several messages by itself.
func (r Reducer) rules(messages []Type) (Rules, error) {
	if r.Custom != nil {
		return *r.Custom, nil
	}
	counting := func(d DType) DType {
		if d == gftensor.Bool {
			return gftensor.Int64
		}
		return d
	}
	switch r.Name {
	case "sum":
		return monoid(gftensor.Add, messages, counting, func(DType) gftensor.Literal { return gftensor.Whole(0) }), nil
	case "prod":
		return monoid(gftensor.Mul, messages, counting, func(DType) gftensor.Literal { return gftensor.Whole(1) }), nil
	case "mean":
		total := monoid(gftensor.Add, messages, summedForMean, func(DType) gftensor.Literal { return gftensor.Whole(0) })
		return r.counted(total, messages, true)
	case "max":
		return r.counted(monoid(gftensor.Maximum, messages, DType.Computed, DType.Lowest), messages, false)
	case "min":
		return r.counted(monoid(gftensor.Minimum, messages, DType.Computed, DType.Highest), messages, false)
	case "online_softmax":
		return onlineSoftmax(messages)
	}
	return Rules{}, fault.Value("there is no reducer named %q", r.Name)
}

// each makes a rule with one result for each message.
func each(messages []Type, result func(c *chain, i int, args []*Node) *Node) Rule {
	return func(args []*Node) ([]Operand, error) {
		var c chain
		results := make([]Operand, len(messages))
		for i := range messages {
			results[i] = result(&c, i, args)
		}
		return results, c.err
	}
}

// monoid combines messages, converted to the state's dtype, with one op.
func monoid(op *gftensor.Op, messages []Type, state func(DType) DType, identity func(DType) gftensor.Literal) Rules {
	return Rules{
		Commutative: true,
		Identity: each(messages, func(_ *chain, i int, _ []*Node) *Node {
			d := state(messages[i].DType)
			return constant(Type{Shape: messages[i].Shape, DType: d}, identity(d))
		}),
		Lift:    each(messages, func(c *chain, i int, args []*Node) *Node { return c.convert(args[i], state(args[i].DType)) }),
		Combine: each(messages, func(c *chain, i int, pair []*Node) *Node { return c.apply(op, pair[i], pair[len(pair)/2+i]) }),
	}
}

// counted adds a count of edges to the state of a monoid, so that Empty
// replaces the result of a row with none and takes no part in any other.
func (r Reducer) counted(inner Rules, messages []Type, averages bool) (Rules, error) {
	empties := make([]*Node, len(messages))
	for i, message := range messages {
		d := message.DType
		if averages {
			d = floating(d)
		}
		var err error
		if empties[i], err = r.Empty.Scalar(d); err != nil {
			return Rules{}, fault.Value("%s of %s messages: the value for empty rows is wrong: %v", r.Name, d, err)
		}
	}
	count := func(n int64) *Node { return constant(Type{DType: gftensor.Int64}, gftensor.Whole(n)) }
	with := func(rule Rule, edges func(c *chain, args []*Node) *Node) Rule {
		return func(args []*Node) ([]Operand, error) {
			state, err := rule(args)
			c := chain{err}
			return append(state, edges(&c, args)), c.err
		}
	}
	n := len(messages)
	return Rules{
		Commutative: true,
		Identity:    with(inner.Identity, func(*chain, []*Node) *Node { return count(0) }),
		Lift:        with(inner.Lift, func(*chain, []*Node) *Node { return count(1) }),
		Combine:     with(inner.Combine, func(c *chain, pair []*Node) *Node { return c.apply(gftensor.Add, pair[n], pair[2*n+1]) }),
		Finalize: each(messages, func(c *chain, i int, state []*Node) *Node {
			value, edges := state[i], state[n]
			if averages { // An empty row divides by 1, so that its gradient is no NaN.
				value = c.apply(gftensor.Div, value, c.apply(gftensor.Maximum, edges, count(1)))
			}
			return c.apply(gftensor.Where, c.apply(gftensor.Equal, edges, count(0)), empties[i], c.convert(value, empties[i].DType))
		}),
	}, nil
}

// onlineSoftmax keeps the largest score so far and, relative to that, the sum of
// the weights and the weighted sum of the values.
func onlineSoftmax(messages []Type) (Rules, error) {
	if len(messages) != 2 {
		return Rules{}, fault.Value("online_softmax takes a score and a value, but the edge function gives %d; return self.reducer(score, value)", len(messages))
	}
	score, value := messages[0], messages[1]
	if len(score.Shape) > len(value.Shape) || !slices.Equal(score.Shape, value.Shape[:len(score.Shape)]) {
		return Rules{}, fault.Value("online_softmax: the value's shape %s must begin with the score's, %s", value.Shape, score.Shape)
	}
	if score.DType.IsFloat() && value.DType.IsFloat() && score.DType != value.DType {
		return Rules{}, fault.Type("online_softmax: a %s score and a %s value do not mix; convert one with astype", score.DType, value.DType)
	}
	d := floating(max(score.DType, value.DType))
	heads := slices.Concat(score.Shape, slices.Repeat(Shape{1}, len(value.Shape)-len(score.Shape)))
	number := func(x float64) *Node { return constant(Type{DType: d}, gftensor.Literal{Float: x}) }
	// unless gives another value where a score is -inf.
	unless := func(c *chain, score, x *Node) *Node {
		return c.apply(gftensor.Where, c.apply(gftensor.Equal, score, number(math.Inf(-1))), number(0), x)
	}
	rule := func(body func(c *chain, args []*Node) []Operand) Rule {
		return func(args []*Node) ([]Operand, error) {
			var c chain
			return body(&c, args), c.err
		}
	}
	return Rules{
		Commutative: true,
		Identity:    rule(func(*chain, []*Node) []Operand { return []Operand{Float(math.Inf(-1)), Int(0), Int(0)} }),
		Lift: rule(func(c *chain, message []*Node) []Operand {
			score := c.reshape(c.convert(message[0], d), heads)
			return operandsOf(score, constant(Type{Shape: heads, DType: d}, gftensor.Whole(1)), unless(c, score, c.convert(message[1], d)))
		}),
		Combine: rule(func(c *chain, pair []*Node) []Operand {
			// Only the state with the lower score needs an exp. The other's factor is 1, or NaN for a score of +inf.
			top, rises := c.apply(gftensor.Maximum, pair[0], pair[3]), c.apply(gftensor.Less, pair[0], pair[3])
			base := unless(c, top, top)
			lower := c.apply(gftensor.Exp, c.apply(gftensor.Sub, c.apply(gftensor.Where, rises, pair[0], pair[3]), base))
			upper := c.apply(gftensor.Add, c.apply(gftensor.Sub, base, base), number(1))
			left, right := c.apply(gftensor.Where, rises, lower, upper), c.apply(gftensor.Where, rises, upper, lower)
			joined := func(i int) *Node {
				return c.apply(gftensor.Add, c.apply(gftensor.Mul, pair[i], left), c.apply(gftensor.Mul, pair[3+i], right))
			}
			return operandsOf(top, joined(1), joined(2))
		}),
		Finalize: rule(func(c *chain, state []*Node) []Operand {
			weight := c.apply(gftensor.Where, c.apply(gftensor.Equal, state[1], number(0)), number(1), state[1])
			return operandsOf(c.apply(gftensor.Div, state[2], weight))
		}),
		share: rule(func(c *chain, pair []*Node) []Operand {
			factor := c.apply(gftensor.Exp, c.apply(gftensor.Sub, pair[0], unless(c, pair[3], pair[3])))
			return []Operand{Int(0), c.apply(gftensor.Mul, pair[1], factor), c.apply(gftensor.Mul, pair[2], factor)}
		}),
	}, nil
}
