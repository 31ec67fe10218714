package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A walk is how a kind of space is visited, in terms of buffers and indices. A
// new kind of relation needs only another of these.
type walk struct {
	rows func(z *bufferizer, space mlir.Operation) mlir.Value
	// bounds gives the range of a row's items; operands are the space's, inside the launch.
	bounds func(b std.Builder, space mlir.Operation, operands []mlir.Value, row mlir.Value) (begin, end mlir.Value)
	// ends gives the source and the number of the edge at an item.
	ends func(b std.Builder, operands []mlir.Value, item mlir.Value) (source, edge mlir.Value)
}

func loadIndex(b std.Builder, buffer, at mlir.Value) mlir.Value {
	return b.Op(gfkernel.LoadIndex.Name, b.Context().Index(), buffer, at)
}

func itemItself(_ std.Builder, _ []mlir.Value, item mlir.Value) (source, edge mlir.Value) {
	return item, item
}

var walks = map[string]walk{
	gfiter.CompressedRows.Name: {
		rows: func(z *bufferizer, space mlir.Operation) mlir.Value {
			return z.b.Add(z.b.Len(z.lowered[space.Operand(0)]), z.b.Index(-1))
		},
		bounds: func(b std.Builder, _ mlir.Operation, arrays []mlir.Value, row mlir.Value) (begin, end mlir.Value) {
			return loadIndex(b, arrays[0], row), loadIndex(b, arrays[0], b.Add(row, b.Index(1)))
		},
		ends: func(b std.Builder, arrays []mlir.Value, item mlir.Value) (source, edge mlir.Value) {
			if source, edge = loadIndex(b, arrays[1], item), item; len(arrays) > 2 {
				edge = loadIndex(b, arrays[2], item)
			}
			return source, edge
		},
	},
	gfiter.Rows.Name: {
		rows: func(z *bufferizer, space mlir.Operation) mlir.Value { return z.lowered[space.Operand(0)] },
	},
	gfiter.Blocks.Name: {
		rows: func(z *bufferizer, space mlir.Operation) mlir.Value {
			size := space.Attr("size").Int()
			return z.b.Div(z.b.Add(z.lowered[space.Operand(0)], z.b.Index(size-1)), z.b.Index(size))
		},
		bounds: func(b std.Builder, space mlir.Operation, count []mlir.Value, row mlir.Value) (begin, end mlir.Value) {
			size := b.Index(space.Attr("size").Int())
			begin = b.Mul(row, size)
			return begin, b.Min(b.Add(begin, size), count[0])
		},
		ends: itemItself,
	},
	gfiter.Single.Name: {
		rows: func(z *bufferizer, _ mlir.Operation) mlir.Value { return z.b.Index(1) },
		bounds: func(b std.Builder, _ mlir.Operation, count []mlir.Value, _ mlir.Value) (begin, end mlir.Value) {
			return b.Index(0), count[0]
		},
		ends: itemItself,
	},
}

// A launcher builds the body of one launch.
type launcher struct {
	space mlir.Operation
	row   mlir.Value
	// inner maps the traversal's values, and those that it captures, to the launch's.
	inner map[mlir.Value]mlir.Value
	// spaceOperands are the space's operands inside the launch.
	spaceOperands []mlir.Value
}

// captures returns the outer values that a traversal reads, each once.
func captures(traverse, space mlir.Operation) (sizes, tensors, constants []mlir.Value) {
	seen := map[mlir.Value]bool{}
	add := func(v mlir.Value) {
		switch {
		case seen[v] || definedIn(traverse, v) || gfiter.SpaceType.Is(v.Type()):
		case v.Type().IsIndex():
			sizes = append(sizes, v)
		case isConstant(v):
			constants = append(constants, v)
		default:
			tensors = append(tensors, v)
		}
		seen[v] = true
	}
	for _, operand := range space.Operands() {
		if !gfiter.Rows.Is(space) {
			add(operand)
		}
	}
	traverse.Walk(func(op mlir.Operation) {
		for _, operand := range op.Operands() {
			add(operand)
		}
	})
	return sizes, tensors, constants
}

func (z *bufferizer) launch(traverse mlir.Operation) {
	ctx, space := z.b.Context(), traverse.Operand(0).DefiningOp()
	rows := walks[space.Name()].rows(z, space)
	outputs := mapAll(traverse.Results(), func(result mlir.Value) mlir.Value {
		var size []mlir.Value
		if isDynamic(result) {
			size = append(size, rows)
		}
		z.lowered[result] = z.b.Alloc(gftensor.TypeOf(result).Buffer(ctx), bufferAlignment, size...)
		return z.lowered[result]
	})
	z.allocated = append(z.allocated, outputs...)

	sizes, tensors, constants := captures(traverse, space)
	lowered := func(v mlir.Value) mlir.Value { return z.lowered[v] }
	attrs := copyAttrs(traverse, "label", "notes")
	if gfiter.CompressedRows.Is(space) {
		attrs["balance"] = mlir.IntAttr(ctx.I64(), int64(slices.Index(tensors, space.Operand(0))))
	}
	groups := mlir.Groups{"rows": {rows}, "sizes": mapAll(sizes, lowered), "inputs": mapAll(tensors, lowered), "outputs": outputs}
	launch := gfkernel.Launch.Create(z.b.Builder, groups, nil, attrs)

	fill(z.b.Builder, launch.Region(0), gfkernel.Yield, mlir.TypesOf(launch.Operands()), func(b mlir.Builder, args []mlir.Value) []mlir.Value {
		body := traverse.Region(0).First()
		l := launcher{space: space, row: args[0], inner: map[mlir.Value]mlir.Value{body.Argument(0): args[0]}}
		l.bind(std.On(b), slices.Concat(sizes, tensors), args[1:], constants)
		for i, result := range l.copyBlock(b, body) {
			place := []mlir.Value{result, args[len(args)-len(outputs)+i]}
			if isDynamic(traverse.Result(i)) {
				place = append(place, l.row)
			}
			std.On(b).Do(gfkernel.Store.Name, nil, place...)
		}
		return nil
	})
}

// bind makes the captured values available: static tensors are loaded whole.
func (l *launcher) bind(b std.Builder, captured, args, constants []mlir.Value) {
	for i, outer := range captured {
		if l.inner[outer] = args[i]; outer.Type().IsTensor() && !isDynamic(outer) {
			l.inner[outer] = b.Op(gfkernel.Load.Name, outer.Type(), args[i])
		}
	}
	for _, constant := range constants {
		b.Clone(constant.DefiningOp(), l.inner)
	}
	l.spaceOperands = l.lookUp(l.space.Operands())
}

func (l *launcher) lookUp(values []mlir.Value) []mlir.Value {
	return mapAll(values, func(v mlir.Value) mlir.Value { return l.inner[v] })
}

// copyBlock rebuilds a block whose arguments are bound, and returns what it yields.
func (l *launcher) copyBlock(b mlir.Builder, block mlir.Block) []mlir.Value {
	ops := block.Operations()
	for _, op := range ops[:len(ops)-1] {
		switch at := std.On(b.At(op.Location())); {
		case gfiter.Gather.Is(op):
			l.inner[op.Result(0)] = at.Op(gfkernel.Load.Name, op.Result(0).Type(), l.lookUp(op.Operands())...)
		case gfiter.Position.Is(op):
			l.inner[op.Result(0)] = at.Op(gfkernel.Position.Name, op.Result(0).Type(), l.lookUp(op.Operands())...)
		case gfiter.Reduce.Is(op):
			l.fold(at, op)
		default:
			b.Clone(op, l.inner)
		}
	}
	return l.lookUp(ops[len(ops)-1].Operands())
}

func (l *launcher) fold(b std.Builder, reduce mlir.Operation) {
	how, attrs := walks[l.space.Name()], copyAttrs(reduce, "commutative")
	if gfiter.Blocks.Is(l.space) {
		attrs["trips"] = l.space.Attr("size")
	}
	begin, end := how.bounds(b, l.space, l.spaceOperands, l.row)
	state := mlir.TypesOf(reduce.Results())
	fold := gfkernel.Fold.Create(b.Builder, mlir.Groups{"begin": {begin}, "end": {end}, "identity": l.lookUp(reduce.Operands())}, state, attrs)
	edge, combine := reduce.Region(0).First(), reduce.Region(1).First()
	fill(b.Builder, fold.Region(0), gfkernel.Yield, indexTypes(b.Builder, 1), func(b mlir.Builder, item []mlir.Value) []mlir.Value {
		l.inner[edge.Argument(0)], l.inner[edge.Argument(1)] = how.ends(std.On(b), l.spaceOperands, item[0])
		return l.copyBlock(b, edge)
	})
	fill(b.Builder, fold.Region(1), gfkernel.Yield, slices.Concat(state, state), func(b mlir.Builder, pair []mlir.Value) []mlir.Value {
		for i, arg := range pair {
			l.inner[combine.Argument(i)] = arg
		}
		return l.copyBlock(b, combine)
	})
	for i, result := range reduce.Results() {
		l.inner[result] = fold.Result(i)
	}
}
