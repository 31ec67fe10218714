// Package reference evaluates recorded programs plainly, one element at a time.
// It is the oracle of the tests and the back end that GF_BACKEND=reference
// selects, and shares no code with the lowerings.
//
// Each operation is computed in float64, or exactly in int64, and then rounded
// once to its dtype. Reductions accumulate in float64.
package reference

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/relation"
	"github.com/graphfold/graphfold/internal/rt"
)

type element = gftensor.Literal

// An array gives element i of a tensor, in row-major order.
type array func(i int64) element

// An env holds the values of a program, or of one run of a region in it.
type env struct {
	values map[*expr.Node]array
	outer  *env
}

func (e *env) get(n *expr.Node) array {
	for ; e != nil; e = e.outer {
		if value, ok := e.values[n]; ok {
			return value
		}
	}
	return stored(n)
}

func stored(n *expr.Node) array {
	data := n.State().Data
	return func(i int64) element {
		defer runtime.KeepAlive(data)
		return expr.Load(data, n.DType, i)
	}
}

// Evaluate runs the steps and returns the values of the outputs, and the bytes
// of all the values that it made.
func Evaluate(ctx context.Context, steps []expr.Step, outputs []*expr.Node) ([]*rt.Buffer, int64, error) {
	top := &env{values: map[*expr.Node]array{}}
	made := map[*expr.Node]*rt.Buffer{}
	var bytes int64
	for _, step := range steps {
		value, err := top.evaluate(ctx, step)
		if err != nil {
			return nil, 0, err
		}
		result, err := expr.Generate(step.Node.Type, value)
		if err != nil {
			return nil, 0, err
		}
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		top.values[step.Node], made[step.Node] = stored(result), result.State().Data
		bytes += made[step.Node].Size()
	}
	buffers := make([]*rt.Buffer, len(outputs))
	for i, output := range outputs {
		buffers[i] = made[output]
	}
	return buffers, bytes, nil
}

func (e *env) evaluate(ctx context.Context, step expr.Step) (array, error) {
	if step.Call == nil {
		return e.tensorOp(step), nil
	}
	which := slices.Index(step.Call.Results, step.Node)
	width := step.Node.Row().Shape.Elements()
	var row array // Elements are asked for in order.
	return func(i int64) element {
		if ctx.Err() != nil {
			return element{}
		}
		if i%width == 0 {
			row = e.row(step.Call, i/width)[which]
		}
		return row(i % width)
	}, ctx.Err()
}

// run evaluates a region for the given arguments.
func (e *env) run(region *expr.Region, args []array) []array {
	inner := &env{values: make(map[*expr.Node]array, len(args)+len(region.Steps)), outer: e}
	for i, arg := range region.Args {
		inner.values[arg] = args[i]
	}
	for _, step := range region.Steps {
		value, elements := inner.tensorOp(step), make([]element, step.Node.Shape.Elements())
		for i := range elements {
			elements[i] = round(value(int64(i)), step.Node.DType)
		}
		inner.values[step.Node] = func(i int64) element { return elements[i] }
	}
	results := make([]array, len(region.Results))
	for i, result := range region.Results {
		results[i] = inner.get(result)
	}
	return results
}

func (e *env) rows(fields []expr.Field, index int64) []array {
	rows := make([]array, len(fields))
	for i, field := range fields {
		whole, start := e.get(field.Node), index*field.Row().Shape.Elements()
		rows[i] = func(i int64) element { return whole(start + i) }
	}
	return rows
}

// row computes one row of a call. It knows each reducer by name, so that it
// checks the recorded algebras too.
func (e *env) row(call *expr.Call, dst int64) []array {
	message, result := call.Message.Results[0].Type, call.Algebra.Finalize.Results[0].DType
	combine := map[string]string{"sum": "add", "mean": "add", "max": "maximum", "min": "minimum"}[call.Reducer.Name]
	state := make([]element, message.Shape.Elements())
	var edges int64
	call.Graph.Row(dst, func(edge relation.Edge) {
		args := slices.Concat(e.rows(call.Src, edge.Src), e.rows(call.Dst, dst), e.rows(call.Edge, edge.ID))
		value := e.run(&call.Message, args)[0]
		for i := range state {
			if next := value(int64(i)); edges == 0 {
				state[i] = next
			} else {
				state[i] = pointwise(combine, result, []element{state[i], next})
			}
		}
		edges++
	})
	for i := range state {
		if edges == 0 && call.Reducer.Name != "sum" {
			state[i], _ = call.Reducer.Empty.As(result) // Checked when the call was recorded.
		} else if call.Reducer.Name == "mean" {
			state[i].Float /= float64(edges)
		}
		state[i] = round(state[i], result)
	}
	aggregate := func(i int64) element { return state[i] }
	if call.Update == nil {
		return []array{aggregate}
	}
	return e.run(call.Update, append(e.rows(call.Dst, dst), aggregate))
}

func (e *env) tensorOp(step expr.Step) array {
	switch shape := step.Node.Shape; {
	case step.Op == gftensor.Constant:
		return func(int64) element { return step.Params.Value }
	case step.Op == gftensor.Iota:
		return gftensor.Whole
	case step.Op == gftensor.Reshape:
		return e.get(step.Args[0])
	case step.Op == gftensor.Broadcast:
		return e.broadcast(step.Args[0], shape)
	case step.Op.Kind == gftensor.Reduction:
		return e.reduce(step)
	case step.Op.Kind == gftensor.Pointwise:
		operands, x := make([]array, len(step.Args)), make([]element, len(step.Args))
		for i, arg := range step.Args {
			operands[i] = e.broadcast(arg, shape)
		}
		d := step.Args[len(step.Args)-1].DType
		return func(i int64) element {
			for k, operand := range operands {
				x[k] = operand(i)
			}
			if step.Op == gftensor.Cast {
				return cast(x[0], d, step.Node.DType)
			}
			return pointwise(step.Op.Name, d, x)
		}
	}
	panic(fmt.Sprintf("reference: no rule for %s", step.Op.Name))
}

func (e *env) broadcast(n *expr.Node, to expr.Shape) array {
	value, from := e.get(n), n.Shape
	if slices.Equal(from, to) {
		return value
	}
	return func(i int64) element {
		at, stride := int64(0), int64(1)
		for back := 1; back <= len(from); back++ {
			size, wide := from[len(from)-back], to[len(to)-back]
			at += i % wide % size * stride
			i, stride = i/wide, stride*size
		}
		return value(at)
	}
}

func (e *env) reduce(step expr.Step) array {
	input, value := step.Args[0], e.get(step.Args[0])
	combine, start := reductionRule(step.Op.Name, input.DType)
	terms := int64(1)
	for _, axis := range step.Params.Axes {
		terms *= input.Shape[axis]
	}
	return func(i int64) element {
		total := start
		for term := range terms {
			at, stride, kept := int64(0), int64(1), i
			for axis, size := range slices.Backward(input.Shape) {
				counter := &kept
				if slices.Contains(step.Params.Axes, int64(axis)) {
					counter = &term
				}
				at += *counter % size * stride
				*counter, stride = *counter/size, stride*size
			}
			total = pointwise(combine, input.DType, []element{total, value(at)})
		}
		return total
	}
}
