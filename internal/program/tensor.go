package program

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
)

// sharesRows reports whether an operand's leading axis is the result's.
func sharesRows(step expr.Step, operand int) bool {
	from, to := step.Args[operand].Shape, step.Node.Shape
	switch {
	case len(from) == 0 || len(to) == 0:
		return false
	case step.Op == gftensor.Matmul:
		return len(step.Args[1].Shape) > 2 || operand == 0 && len(from) > 1
	case step.Op == gftensor.Transpose:
		return step.Params.Axes[0] == 0
	}
	return len(from) == len(to) && from[0] == to[0]
}

// flippedFactors finds each x.T that only x.T @ y reads. That is a sum over the
// rows of x, whose count then stays dynamic.
func flippedFactors(steps []expr.Step, outputs []*expr.Node) map[*expr.Node]*expr.Node {
	if !slices.ContainsFunc(steps, func(step expr.Step) bool { return step.Op == gftensor.Transpose }) {
		return nil
	}
	flipped := map[*expr.Node]*expr.Node{}
	for _, step := range steps {
		if step.Op == gftensor.Transpose && slices.Equal(step.Params.Axes, []int64{1, 0}) && step.Node.DType.IsFloat() {
			flipped[step.Node] = step.Args[0]
		}
	}
	for _, step := range steps {
		needed := step.Args
		switch {
		case step.Compound != nil:
			needed = step.Compound.Operands
			for _, body := range step.Compound.Bodies {
				needed = slices.Concat(needed, body.Results)
			}
		case step.Op == gftensor.Matmul && len(step.Args[1].Shape) == 2:
			needed = needed[1:]
		case step.Grad != nil:
			needed = slices.Concat(step.Grad.Outputs, step.Grad.Cotangents, step.Grad.Inputs)
		}
		for _, n := range needed {
			delete(flipped, n)
		}
	}
	for _, n := range outputs {
		delete(flipped, n)
	}
	return flipped
}

func (a *abstractor) tensorOp(step expr.Step) {
	n := step.Node
	alongRows := len(step.Params.Axes) > 0 && step.Params.Axes[0] == 0
	dynamic := len(n.Shape) > 0
	var operands []value
	switch {
	case step.Op == gftensor.Gather || step.Op == gftensor.SegmentSum:
		a.computed[n] = a.indexed(step)
		return
	case step.Op == gftensor.Slice && alongRows:
		a.computed[n] = a.resample(step.Args[0], step.Params.Start, step.Params.Step, n)
		return
	case step.Op == gftensor.Concat && alongRows:
		a.computed[n] = a.concatRows(step)
		return
	case step.Op == gftensor.Constant:
		dynamic = false
	case step.Op == gftensor.Reshape:
		// Without elements, equal row lengths would not mean equal row counts.
		from := a.naturallyDynamic(step.Args[0]) && step.Args[0].Row().Shape.Elements() > 0
		dynamic, operands = dynamic && from, []value{a.get(step.Args[0], from)}
	case step.Op.Kind == gftensor.Reduction:
		from := a.naturallyDynamic(step.Args[0])
		dynamic, operands = from && !alongRows, []value{a.get(step.Args[0], from)}
	case step.Op == gftensor.Matmul && a.flipped[step.Args[0]] != nil:
		operands = []value{a.get(a.flipped[step.Args[0]], true), a.get(step.Args[1], true)}
		a.computed[n] = a.emit(gftensor.OuterSum, gftensor.Params{}, operands, form{n, false})
		return
	default:
		if step.Op != gftensor.Broadcast && step.Op != gftensor.Iota {
			dynamic = false
			for i, arg := range step.Args {
				dynamic = dynamic || sharesRows(step, i) && (a.naturallyDynamic(arg) || step.Op == gftensor.Matmul)
			}
		}
		for i, arg := range step.Args {
			operands = append(operands, a.get(arg, dynamic && sharesRows(step, i)))
		}
	}
	a.computed[n] = a.emit(step.Op, step.Params, operands, form{n, dynamic})
}

// scalar passes a number as an argument.
func (a *abstractor) scalar(x expr.Number, d gftensor.DType) value {
	n, err := x.Scalar(d)
	if a.err = cmp.Or(a.err, err); err != nil {
		return a.newValue(gftensor.Type{DType: d})
	}
	return a.data(form{n, false})
}

func (a *abstractor) number(n int64) value { return a.scalar(expr.Int(n), gftensor.Int64) }

// one is part of the program's text, which spares a resample its division.
func (a *abstractor) one() value {
	v, p := a.newValue(gftensor.Type{DType: gftensor.Int64}), gftensor.Params{DType: gftensor.Int64, Value: gftensor.Whole(1)}
	a.add(instr{op: gftensor.Constant, params: p, results: []value{v}})
	return v
}

// resample returns the rows start, start + step, ... of a node, as many as the result has.
func (a *abstractor) resample(from *expr.Node, start, step int64, result *expr.Node) value {
	operands := []value{a.get(from, true), a.number(start), a.number(step), a.one()}
	return a.emit(gftensor.Resample, gftensor.Params{}, operands, form{result, true})
}

func (a *abstractor) concatRows(step expr.Step) value {
	n, boundary := step.Node, step.Args[0].Shape[0]
	column := func(d gftensor.DType, rank int) gftensor.Type {
		return gftensor.Type{Shape: slices.Repeat(gftensor.Shape{1}, rank-1), DType: d}.Rows(gftensor.Dynamic)
	}
	row := a.emitAs(column(gftensor.Int64, 1), gftensor.Iota, gftensor.Params{}, nil, n)
	first := a.emitAs(column(gftensor.Bool, 1), gftensor.Less, gftensor.Params{}, []value{row, a.number(boundary)}, n)
	first = a.emitAs(column(gftensor.Bool, len(n.Shape)), gftensor.Reshape, gftensor.Params{}, []value{first}, n)
	operands := []value{first, a.resample(step.Args[0], 0, 1, n), a.resample(step.Args[1], -boundary, 1, n)}
	return a.emit(gftensor.Where, gftensor.Params{}, operands, form{n, true})
}

// indexed states a gather or a segment sum as message passing on the graph of
// its indices, which makes it parallel and of linear time, and gives its gradient.
func (a *abstractor) indexed(step expr.Step) value {
	n, index := step.Node, step.Args[1]
	graph := a.indexGraph(step)
	if a.err != nil {
		return a.newValue(n.Type)
	}
	table, values := step.Args[0], n
	if step.Op == gftensor.SegmentSum {
		table, values = values, table
	}
	row, rows := table.Row(), table.Row().Rows(gftensor.Dynamic)
	op := &apply{name: step.Op.Name, counts: [5]int{1}, edge: a.passThrough(row)}
	var input value
	if step.Op == gftensor.Gather || len(index.Shape) == 1 {
		input = a.get(step.Args[0], true)
	} else {
		input = a.flatten(values, rows, index.Shape.Elements())
	}
	if step.Op == gftensor.SegmentSum {
		op.algebra = sumOf(row)
	}
	result := a.newValue(rows)
	in := instr{apply: op, operands: []value{a.relation(graph, n.Site()), input}, results: []value{result}, site: n.Site()}
	a.add(in)
	if step.Op == gftensor.SegmentSum || len(index.Shape) == 1 {
		return result
	}
	return a.emit(gftensor.Reshape, gftensor.Params{}, []value{result}, form{n, len(n.Shape) > 0 && n.Shape.Elements() > 0})
}

// flatten reshapes a node to the given count of rows.
func (a *abstractor) flatten(n *expr.Node, t gftensor.Type, rows int64) value {
	shaped := expr.FromBuffer(t.Row().Rows(rows), nil)
	return a.emitAs(t, gftensor.Reshape, gftensor.Params{}, []value{a.get(n, len(n.Shape) > 0 && n.Shape.Elements() > 0)}, shaped)
}

func (a *abstractor) passThrough(t gftensor.Type) (b body) {
	b.results = []value{a.addArgument(&b, t)}
	return b
}

// sumOf returns the reducer that adds values of a type.
func sumOf(t gftensor.Type) *algebra {
	a := &abstractor{Program: new(Program)}
	computing := func(op *gftensor.Op) (b body) {
		in := instr{op: op, params: gftensor.Params{Shape: t.Shape, DType: t.DType}}
		for range op.Operands {
			in.operands = append(in.operands, a.addArgument(&b, t))
		}
		in.results = []value{a.newValue(t)}
		b.instrs, b.results = []instr{in}, in.results
		return b
	}
	return a.algebra("sum", true, []body{computing(gftensor.Constant), a.passThrough(t), computing(gftensor.Add), a.passThrough(t)})
}
