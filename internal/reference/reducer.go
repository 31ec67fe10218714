package reference

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
)

// aggregate reduces the messages of each row. It knows the built-in reducers by
// name, so that it checks their recorded algebras too.
func (f *frame) aggregate(c *expr.Call, b block, messages []*value) []*value {
	if c.Reducer.Custom != nil {
		return f.custom(c.Algebra, b, messages)
	}
	results := c.Algebra.Finalize.Results
	for i, message := range c.Message.Results {
		d := results[min(i, len(results)-1)].DType
		if d.IsFloat() {
			d = gftensor.Float64
		}
		messages[i] = f.convert(messages[i], message.DType, d)
	}
	if c.Reducer.Name == "online_softmax" {
		average := f.softmax(b, messages[0], messages[1], size(c.Message.Results[0].Shape), size(results[0].Shape))
		return []*value{f.rounded(average, results[0].DType)}
	}
	for i, result := range results {
		messages[i] = f.rounded(f.builtIn(c.Reducer, b, messages[i], result.Type), result.DType)
	}
	return messages
}

func (t *tape) builtIn(r expr.Reducer, b block, x *value, result expr.Type) *value {
	d, width := result.DType, size(result.Shape)
	index, n := t.rowIndices(b.owner, width), len(b.rows)*width
	switch r.Name {
	case "sum":
		return t.scatter(x, index, n)
	case "prod":
		one := t.tabulate(width, func(int) element { return gftensor.Whole(1) })
		products := t.foldRows(b, []int{width}, []*value{x}, []*value{one}, func(_ int, pair []*value) []*value {
			return []*value{t.pointwise("mul", d, pair...)}
		})[0]
		if t.noise.reorders() && d.IsFloat() {
			return t.disturbProducts(products, x, index)
		}
		return products
	}
	degrees := make([]int64, len(b.rows))
	for _, row := range b.owner {
		degrees[row]++
	}
	switch r.Name {
	case "mean":
		x = t.div(t.scatter(x, index, n), t.tabulate(n, func(i int) element { return gftensor.Whole(max(degrees[i/width], 1)) }))
	case "max":
		x = t.extreme("maximum", d, x, index, n)
	case "min":
		x = t.extreme("minimum", d, x, index, n)
	default:
		panic("reference: no reducer named " + r.Name)
	}
	empty, _ := r.Empty.As(d) // Checked when the call was recorded.
	return t.pointwise("where", d, t.tabulate(n, func(i int) element { return truth(degrees[i/width] > 0) }), x, t.record([]element{empty}, nil))
}

// softmax averages values of some width by the scores of their heads.
func (t *tape) softmax(b block, scores, values *value, heads, width int) *value {
	index, n := t.rowIndices(b.owner, heads), len(b.rows)*heads
	top := t.detached(t.extreme("maximum", gftensor.Float64, scores, index, n))
	weights := t.op("exp", t.sub(scores, t.take(t.put(top, t.is(top, math.Inf(-1)), 0), index)))
	totals := t.scatter(weights, index, n)
	weights = t.div(weights, t.take(t.put(totals, t.is(totals, 0), 1), index))
	headOf := t.indices(len(values.data), func(i int) int { return i / (width / heads) })
	values = t.put(values, t.take(t.is(scores, math.Inf(-1)), headOf), 0)
	return t.scatter(t.mul(t.take(weights, headOf), values), t.rowIndices(b.owner, width), len(b.rows)*width)
}

func (f *frame) custom(a *expr.Algebra, b block, messages []*value) []*value {
	lifted, identity := f.run(&a.Lift, len(b.id), messages), f.run(&a.Identity, 1, nil)
	widths := make([]int, len(lifted))
	for i, part := range a.Lift.Results {
		widths[i] = size(part.Shape)
	}
	state := f.foldRows(b, widths, lifted, identity, func(lanes int, pair []*value) []*value { return f.run(&a.Combine, lanes, pair) })
	if f.noise.reorders() { // A back end may start from the identity.
		starts := make([]*value, len(state))
		for i := range starts {
			starts[i] = f.takeRows(identity[i], make([]int, len(b.rows)), widths[i])
		}
		state = f.run(&a.Combine, len(b.rows), append(starts, state...))
	}
	for i, part := range a.Combine.Results {
		if !isPlainExtreme(&a.Combine, i) {
			continue
		}
		// Taken in pairs, three tied messages would not get a third each.
		best := f.extreme(part.State().Def.Op.Name, part.DType, lifted[i], f.rowIndices(b.owner, widths[i]), len(state[i].data))
		hasEdges := make([]bool, len(b.rows))
		for _, row := range b.owner {
			hasEdges[row] = true
		}
		state[i] = f.op("where", f.tabulate(len(best.data), func(at int) element { return truth(hasEdges[at/widths[i]]) }), best, state[i])
	}
	return f.run(&a.Finalize, len(b.rows), state)
}

// isPlainExtreme reports whether part i of a state combines by one maximum or
// minimum of floats, and passes no gradient to another part.
func isPlainExtreme(combine *expr.Region, i int) bool {
	result, left, right := combine.Results[i], combine.Args[i], combine.Args[len(combine.Results)+i]
	def := result.State().Def
	if !result.DType.IsFloat() || def == nil || def.Op != gftensor.Maximum && def.Op != gftensor.Minimum ||
		!slices.Contains(def.Args, left) || !slices.Contains(def.Args, right) {
		return false
	}
	reached := map[*expr.Node]bool{left: true, right: true}
	isReached := func(n *expr.Node) bool { return reached[n] }
	for _, step := range combine.Steps {
		reached[step.Node] = step.Node.DType.IsFloat() && slices.ContainsFunc(step.Args, isReached)
	}
	return !slices.ContainsFunc(combine.Results[:i], isReached) && !slices.ContainsFunc(combine.Results[i+1:], isReached)
}

// foldRows combines the states of each row's edges. Each round combines neighbours,
// which keeps their order and halves the longest row. A row with none gets the identity.
func (t *tape) foldRows(b block, widths []int, state, identity []*value, combine func(lanes int, pair []*value) []*value) []*value {
	state, owner := slices.Clone(state), b.owner
	pick := func(rows []int) []*value {
		picked := make([]*value, len(state))
		for i, part := range state {
			picked[i] = t.takeRows(part, rows, widths[i])
		}
		return picked
	}
	// keep appends more states to the present ones, and keeps some of them all.
	keep := func(more []*value, rows []int) {
		for i := range state {
			state[i] = t.join(state[i], more[i])
		}
		state = pick(rows)
	}
	for {
		var left, right, kept, nextOwner []int
		for i := 0; i < len(owner); i++ {
			nextOwner = append(nextOwner, owner[i])
			if i+1 == len(owner) || owner[i+1] != owner[i] {
				kept = append(kept, i)
				continue
			}
			kept, left, right = append(kept, len(owner)+len(left)), append(left, i), append(right, i+1)
			i++
		}
		if len(left) == 0 {
			break
		}
		keep(combine(len(left), append(pick(left), pick(right)...)), kept)
		owner = nextOwner
	}
	places := slices.Repeat([]int{len(owner)}, len(b.rows))
	for place, row := range owner {
		places[row] = place
	}
	keep(identity, places)
	return state
}
