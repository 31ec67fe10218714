package transform

import (
	"maps"
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A launcher builds the body of one launch.
type launcher struct {
	space mlir.Operation
	// slot is the launch's row, and row the traversal's.
	slot, row mlir.Value
	// items are the row's edges, once a loop has asked for them.
	items *items
	// inner maps the traversal's values, and those that it captures, to the launch's.
	inner map[mlir.Value]mlir.Value
	// spaceOperands are the space's operands inside the launch.
	spaceOperands []mlir.Value
	results       []result
	// bypassed are the sums whose terms were accumulated one by one.
	bypassed []mlir.Operation
}

// captures returns the outer values that a traversal reads, each once.
func captures(traverse, space mlir.Operation) (sizes, tensors, constants []mlir.Value) {
	seen := map[mlir.Value]bool{}
	add := func(v mlir.Value) {
		switch {
		case seen[v] || edit.DefinedIn(traverse, v) || gfiter.SpaceType.Is(v.Type()):
		case v.Type().IsIndex():
			sizes = append(sizes, v)
		case edit.IsConstant(v):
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

// The rows of a launch with partial sums are cut into blocks, by their count
// and the size of the sums alone, so that the bits never depend on the threads.
const (
	// elementsPerBlock, times the most blocks, bounds the memory of the partial sums, while two blocks fit.
	elementsPerBlock = 1 << 15
	// A block has at least this many rows, or if they have edges an eighth as many.
	minBlockRows = 128
)

// blockRows returns the size of the blocks of a traversal, or nothing if it has no partial sums.
func (z *bufferizer) blockRows(traverse mlir.Operation, rows mlir.Value) []mlir.Value {
	partials := edit.Where(gfiter.KindsOf(traverse), func(kind gfiter.Kind) bool { return kind == gfiter.Partial })
	if len(partials) == 0 {
		return nil
	}
	elements, least := int64(1), int64(minBlockRows)
	for _, t := range gftensor.TypesOf(edit.Pick(traverse.Results(), partials)) {
		elements += t.Shape.Elements()
	}
	if !gfiter.Rows.Is(traverse.Operand(0).DefiningOp()) {
		least /= 8
	}
	share := z.b.Div(rows, z.b.Index(min(max(z.blocks*elementsPerBlock/elements, 2), z.blocks)))
	if gfiter.Ranges.Is(traverse.Operand(0).DefiningOp()) { // Its rows gain from whole tiles.
		return []mlir.Value{z.b.Mul(z.b.Add(z.b.Div(share, z.b.Index(maxTile)), z.b.Index(1)), z.b.Index(maxTile))}
	}
	return []mlir.Value{z.b.Add(share, z.b.Index(least))}
}

// allocate gives each result of a traversal its buffer.
func (z *bufferizer) allocate(traverse mlir.Operation, rows mlir.Value, block []mlir.Value) (outputs, totals []mlir.Value) {
	space := traverse.Operand(0).DefiningOp()
	for i, kind := range gfiter.KindsOf(traverse) {
		var size []mlir.Value
		result, group := traverse.Result(i), &outputs
		switch {
		case kind == gfiter.Partial:
			size, group = append(size, z.b.Div(z.b.Add(z.b.Add(rows, block[0]), z.b.Index(-1)), block[0])), &totals
		case kind == gfiter.PerEdge:
			size = append(size, z.count(walks[space.Name()].edges, space))
		case edit.IsDynamic(result):
			size = append(size, rows)
		}
		z.lowered[result] = z.b.Alloc(gftensor.TypeOf(result).Buffer(z.b.Context()), bufferAlignment, size...)
		*group = append(*group, z.lowered[result])
		z.own(z.lowered[result])
	}
	return outputs, totals
}

func (z *bufferizer) count(of count, space mlir.Operation) mlir.Value {
	return of(host{z.b, space, z.b.Len}, edit.Mapped(space.Operands(), z.lowered))
}

func (z *bufferizer) launch(traverse mlir.Operation) {
	ctx, space := z.b.Context(), traverse.Operand(0).DefiningOp()
	how := walks[space.Name()]
	rows := z.count(how.rows, space)
	block := z.blockRows(traverse, rows)
	outputs, totals := z.allocate(traverse, rows, block)

	sizes, tensors, constants := captures(traverse, space)
	attrs := edit.CopyAttrs(traverse, "label", "notes", gfkernel.ForcedAttr)
	maps.Copy(attrs, edit.CopyAttrs(space, gf.ClassAttr))
	if how.balance != nil {
		attrs["balance"] = mlir.IntAttr(ctx.I64(), int64(slices.Index(tensors, how.balance(space.Operands()))))
	}
	launch := gfkernel.Launch.Create(z.b.Builder, mlir.Groups{
		"rows": {rows}, "sizes": edit.Mapped(sizes, z.lowered), "inputs": edit.Mapped(tensors, z.lowered),
		"outputs": outputs, "totals": totals, "block": block,
	}, nil, attrs)

	edit.Fill(z.b.Builder, launch.Region(0), gfkernel.Yield, mlir.TypesOf(launch.Operands()), func(b mlir.Builder, args []mlir.Value) []mlir.Value {
		body := traverse.Region(0).First()
		l := launcher{space: space, slot: args[0], row: args[0], inner: map[mlir.Value]mlir.Value{}}
		for i, o := range outputsOf(traverse, edit.Yielded(traverse.Region(0))) {
			l.results = append(l.results, result{o, args[slices.Index(launch.Operands(), z.lowered[traverse.Result(i)])]})
		}
		l.bind(std.On(b), slices.Concat(sizes, tensors), args[1:], constants)
		if how.row != nil {
			l.row = how.row(l.site(std.On(b)))
		}
		l.inner[body.Argument(0)] = l.row
		l.copyBlock(b, body)
		for _, r := range l.results {
			if !gfiter.IsStream(r.value) {
				l.write(std.On(b), r, l.inner[r.value], l.row)
			}
		}
		for _, sum := range l.bypassed {
			if !sum.Result(0).HasUses() {
				b.Erase(sum)
			}
		}
		return nil
	})
}

// A result is an output of the traversal, with its buffer inside the launch.
type result struct {
	output
	buffer mlir.Value
}

func (l *launcher) write(b std.Builder, r result, value, index mlir.Value) {
	switch held, _ := gfkernel.Held(r.buffer.Type()); {
	case r.kind == gfiter.Partial:
		l.accumulate(b, value, r.buffer)
	case held.Shape.IsDynamic():
		b.Do(gfkernel.Store.Name, nil, value, r.buffer, index)
	default:
		b.Do(gfkernel.Store.Name, nil, value, r.buffer)
	}
}

// accumulate adds the terms of a sum one by one, so that none of them need be built whole.
func (l *launcher) accumulate(b std.Builder, value, buffer mlir.Value) {
	sum := value.DefiningOp()
	if tensorOpOf(value) != gftensor.Add || sum.Operand(0).Type() != value.Type() || sum.Operand(1).Type() != value.Type() ||
		!slices.ContainsFunc(sum.Operands(), func(term mlir.Value) bool { return tensorOpOf(term) != nil && tensorOpOf(term).Kind == gftensor.Linear }) {
		b.Do(gfkernel.Accumulate.Name, nil, value, buffer)
		return
	}
	if !slices.Contains(l.bypassed, sum) {
		l.bypassed = append(l.bypassed, sum)
	}
	l.accumulate(b, sum.Operand(0), buffer)
	l.accumulate(b, sum.Operand(1), buffer)
}

// bind makes the captured values available: static tensors are loaded whole.
func (l *launcher) bind(b std.Builder, captured, args, constants []mlir.Value) {
	for i, outer := range captured {
		if l.inner[outer] = args[i]; outer.Type().IsTensor() && !edit.IsDynamic(outer) {
			l.inner[outer] = b.Op(gfkernel.Load.Name, outer.Type(), args[i])
		}
	}
	for _, constant := range constants {
		b.Clone(constant.DefiningOp(), l.inner)
	}
	l.spaceOperands = l.lookUp(l.space.Operands())
}

func (l *launcher) site(b std.Builder) site { return site{b, l.space, l.spaceOperands, l.slot} }

func (l *launcher) lookUp(values []mlir.Value) []mlir.Value {
	return edit.Map(values, func(v mlir.Value) mlir.Value { return l.inner[v] })
}

var inKernel = map[string]*mlir.OpDef{gfiter.Gather.Name: gfkernel.Load, gfiter.Lookup.Name: gfkernel.Lookup, gfiter.Position.Name: gfkernel.Position}

// copyBlock rebuilds a block whose arguments are bound, and returns what it yields.
func (l *launcher) copyBlock(b mlir.Builder, block mlir.Block) []mlir.Value {
	ops := block.Operations()
	for _, op := range ops[:len(ops)-1] {
		switch at := std.On(b.At(op.Location())); {
		case inKernel[op.Name()] != nil:
			l.inner[op.Result(0)] = at.Op(inKernel[op.Name()].Name, op.Result(0).Type(), l.lookUp(op.Operands())...)
		case gfiter.Tag.Is(op) && op.NumOperands() > 1:
			l.inner[op.Result(0)] = edit.LoadIndex(at, l.inner[op.Operand(1)], l.inner[op.Operand(0)])
		case gfiter.Tag.Is(op):
			l.inner[op.Result(0)] = l.items.tag(at, b.Block().Argument(0))
		case gfiter.IsLoop(op):
			l.loop(at, op)
		default:
			b.Clone(op, l.inner)
		}
	}
	return l.lookUp(ops[len(ops)-1].Operands())
}

// loop rebuilds a reduce or a scan, and writes its streams from inside.
func (l *launcher) loop(b std.Builder, loop mlir.Operation) {
	if l.items == nil {
		l.items = new(walks[l.space.Name()].items(l.site(b)))
	}
	attrs := edit.CopyAttrs(loop, "commutative", "reverse")
	state := mlir.TypesOf(loop.Operands())
	def, initial, carried := gfkernel.Fold, "identity", []mlir.Type(nil)
	if gfiter.Scan.Is(loop) {
		def, initial, carried = gfkernel.Scan, "initial", state
	} else {
		maps.Copy(attrs, l.items.attrs)
	}
	lowered := def.Create(b.Builder, mlir.Groups{"begin": {l.items.begin}, "end": {l.items.end}, initial: l.lookUp(loop.Operands())}, state, attrs)
	edge := loop.Region(0).First()
	edit.Fill(b.Builder, lowered.Region(0), gfkernel.Yield, append(indexTypes(b.Builder, 1), carried...), func(b mlir.Builder, args []mlir.Value) []mlir.Value {
		source, number := args[0], args[0]
		if l.items.source != nil {
			source = l.items.source(std.On(b), args[0])
		}
		if l.items.number != nil {
			number = l.items.number(std.On(b), args[0])
		}
		l.bindAll(edge.Arguments(), append([]mlir.Value{source, number}, args[1:]...))
		yielded := l.copyBlock(b, edge)
		for _, r := range l.results {
			if gfiter.IsStream(r.value) && r.value.DefiningOp() == loop {
				l.write(std.On(b), r, yielded[r.value.Index()], number)
			}
		}
		return yielded[:len(state)]
	})
	if def == gfkernel.Fold {
		combine := loop.Region(1).First()
		edit.Fill(b.Builder, lowered.Region(1), gfkernel.Yield, slices.Concat(state, state), func(b mlir.Builder, pair []mlir.Value) []mlir.Value {
			l.bindAll(combine.Arguments(), pair)
			return l.copyBlock(b, combine)
		})
	}
	l.bindAll(loop.Results()[:len(state)], lowered.Results())
}

func (l *launcher) bindAll(values, to []mlir.Value) {
	for i, v := range values {
		l.inner[v] = to[i]
	}
}
