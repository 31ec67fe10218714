package vjp

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// A pullback is the function of one edge or row, computed again and then differentiated.
type pullback struct {
	*sketch.Sketch
	// forward is the ops that were computed again.
	forward []mlir.Operation
	*tape
}

// pull differentiates what a sketch holds, given a cotangent or nil for each of its results.
func pull(s *sketch.Sketch, varying, results, seeds []mlir.Value) pullback {
	forward := s.Ops()
	t := newTape(forward, varying, results, false)
	for i, seed := range seeds {
		if !seed.IsNil() {
			t.add(s.Builder, results[i], seed)
		}
	}
	for _, op := range slices.Backward(t.ops) {
		if t.flowsFrom(op.Result(0)) {
			t.tensorOp(gftensor.Builder{Builder: s.At(op.Location())}, op)
		}
	}
	return pullback{s, forward, t}
}

// varying returns the arguments whose whole tensors vary.
func (t *tape) varying(s *sketch.Sketch) (args []mlir.Value) {
	for _, in := range s.Inputs {
		if t.active[in.Whole] {
			args = append(args, in.Arg)
		}
	}
	return args
}

// seeds returns, as arguments in a role, the cotangents of whole results; nil for one that has none.
func (t *tape) seeds(s *sketch.Sketch, role sketch.Role, results []mlir.Value) []mlir.Value {
	return edit.Map(results, func(result mlir.Value) mlir.Value {
		if !t.flowsFrom(result) {
			return mlir.Value{}
		}
		return s.Arg(role, t.cotangents[result])
	})
}

// reached returns the whole tensors of a role whose arguments have cotangents, and those.
func (p pullback) reached(role sketch.Role) (wholes, cotangents []mlir.Value) {
	for _, in := range p.Inputs {
		if cotangent := p.cotangents[in.Arg]; in.Role == role && !cotangent.IsNil() {
			wholes, cotangents = append(wholes, in.Whole), append(cotangents, cotangent)
		}
	}
	return wholes, cotangents
}

func (t *tape) addAll(b gftensor.Builder, wholes, cotangents []mlir.Value) {
	for i, whole := range wholes {
		t.add(b, whole, cotangents[i])
	}
}

// mapOp gives the gradient of a map as another.
func (d *deriver) mapOp(b gftensor.Builder, t *tape, op mlir.Operation) {
	s := sketch.New(b.Builder)
	results := s.Inline(op.Region(0), s.Args(sketch.Fields, gf.Map.Group(op, "fields")), s.Args(sketch.Params, gf.Map.Group(op, "params")))
	rows, _, totals := gf.Parts(op, op.Results())
	p := pull(s, t.varying(s), results, slices.Concat(t.seeds(s, sketch.Fields, rows), t.seeds(s, sketch.Params, totals)))
	fields, ofFields := p.reached(sketch.Fields)
	params, ofParams := p.reached(sketch.Params)
	backward := s.Map(op.Operand(0), ofFields, ofParams)
	describe(backward, op, "derives what follows the reduction, from each row's state")
	t.addAll(b, slices.Concat(fields, params), backward.Results())
}

// carried returns the positions in a scan's state that carry a cotangent at some edge.
// Leaving the others out saves their work, and keeps a zero from meeting an infinite slope.
func (t *tape) carried(scan mlir.Operation) []int {
	step := scan.Region(0)
	state, flowing := step.First().Arguments()[:len(gf.Scan.Group(scan, "initial"))], edit.Where(scan.Results(), t.flowsFrom)
	for known := -1; len(flowing) > known; {
		known = len(flowing)
		inner := newTape(edit.Body(step.First()), state, edit.Pick(edit.Yielded(step), flowing), true)
		for i, arg := range state {
			if inner.needed[arg] && inner.active[arg] && !slices.Contains(flowing, i) {
				flowing = append(flowing, i)
			}
		}
	}
	slices.Sort(flowing)
	return slices.DeleteFunc(flowing, func(i int) bool { return i >= len(state) })
}

// scan gives the gradient of a scan as two more: one that stores the state
// before each edge, and one that carries the state's cotangent back.
func (d *deriver) scan(b gftensor.Builder, t *tape, op mlir.Operation) {
	initial, edges, params := gf.Scan.Group(op, "initial"), gf.Scan.Group(op, "edges"), gf.Scan.Group(op, "params")
	relation, reverse, n := op.Operand(0), !op.Attr("reverse").IsNil(), len(initial)
	step := func(s *sketch.Sketch, state []mlir.Value) []mlir.Value {
		return s.Inline(op.Region(0), state, s.Args(sketch.Edges, edges), s.Args(sketch.Params, params))
	}
	s := sketch.New(b.Builder)
	state := s.Args(sketch.Initial, initial)
	prefixes := s.Scan(relation, reverse, step(s, state)[:n], state)
	describe(prefixes, op, "saved: the state before each edge, since the reducer neither adds nor takes extremes")

	s = sketch.New(b.Builder)
	state = s.Args(sketch.Edges, prefixes.Results()[n:])
	results, carried := step(s, state), t.carried(op)
	varying := slices.Concat(t.varying(s), state)
	seeds := slices.Concat(make([]mlir.Value, n), t.seeds(s, sketch.Edges, op.Results()[n:]))
	for _, i := range carried {
		seeds[i] = s.Arg(sketch.Initial, t.orZeros(b, op.Result(i)))
	}
	p := pull(s, varying, results, seeds)
	next := edit.Map(carried, func(i int) mlir.Value { return p.orZeros(s.Builder, state[i]) })
	for _, arg := range state {
		delete(p.cotangents, arg)
	}
	// A parameter's cotangent adds up along each row, and then over the rows.
	params, ofParams := p.reached(sketch.Params)
	for _, cotangent := range ofParams {
		zero, rows := gftensor.TypeOf(cotangent), b.Rows(slices.Concat(initial, edges)[0])
		zeros := gftensor.Broadcast.Build(b.Builder, gftensor.Params{Shape: zero.Rows(gftensor.Dynamic).Shape}, b.Scalar(zero.DType, 0), rows)
		next = append(next, s.Add(s.Arg(sketch.Initial, zeros), cotangent))
	}
	edges, ofEdges := p.reached(sketch.Edges)
	backward := s.Scan(relation, !reverse, next, ofEdges)
	describe(backward, op, "carries the cotangent of the state back through each row")
	cotangents := backward.Results()
	for i, param := range params {
		cotangents[len(carried)+i] = b.SumTo(cotangents[len(carried)+i], gftensor.TypeOf(param).Shape)
	}
	t.addAll(b, slices.Concat(edit.Pick(initial, carried), params, edges), cotangents)
}
