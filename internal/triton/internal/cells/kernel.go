package cells

import (
	"github.com/graphfold/graphfold/internal/rt/cellindex"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/internal/triton/internal/tt"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

type value = tile.Value

// everywhere is the mask that always holds.
var everywhere value

// A kernel is one being built.
type kernel struct {
	*tile.Builder
	cellindex.Kernel
	module *mlir.Module
	// real is the type of coordinates, and label that of labels as they are given.
	i32, i64, f64, real, label mlir.Type

	lanes *tile.Axis
	// Each lane has a row, which is live if it is below the first size.
	program, row, live value
}

func newKernel(module *mlir.Module, which cellindex.Kernel) *kernel {
	ctx := module.Context()
	k := &kernel{Kernel: which, module: module, i32: ctx.I32(), i64: ctx.I64(), f64: ctx.F64(), real: ctx.F32(), label: ctx.I64()}
	if which.Wide {
		k.real = k.f64
	}
	if which.LabelBytes == 4 {
		k.label = k.i32
	}
	return k
}

// A buffer is a parameter of a kernel.
type buffer struct {
	pointer *value
	element mlir.Type
}

// start declares the function, and sets each size and pointer to its parameter.
func (k *kernel) start(lanes int64, sizes []*value, buffers ...buffer) {
	var types []mlir.Type
	for range sizes {
		types = append(types, k.i64)
	}
	for _, b := range buffers {
		types = append(types, tt.Pointer(b.element), k.i64)
	}
	var parameters []value
	k.Builder, parameters = tile.Func(k.module.Builder(), k.String(), types...)
	for i, size := range sizes {
		*size = parameters[i]
	}
	for i, b := range buffers {
		*b.pointer = parameters[len(sizes)+2*i]
	}
	k.lanes = k.NewAxis(lanes)
	k.program, _ = k.Program(0)
	k.row = k.Plus(k.Scale(k.program, k.Rows()), k.Range(k.lanes, k.i64))
	k.live = k.Less(k.row, parameters[0])
}

// at returns the index of an element in a table whose rows have a width.
func (k *kernel) at(row, width, column value) value { return k.Plus(k.Times(row, width), column) }

func (k *kernel) load(pointer, index, mask value) value {
	return k.Load(k.Offset(pointer, index), mask)
}

func (k *kernel) store(pointer, index, v, mask value) { k.Store(k.Offset(pointer, index), v, mask) }

// repeat runs a body for each number below a scalar.
func (k *kernel) repeat(count value, body func(i value)) {
	k.Loop(k.Like(count, 0), count, k.Like(count, 1), body)
}

// variable declares one with a value for each lane.
func (k *kernel) variable(initial value) *tile.Variable { return k.Declare(initial, k.lanes) }

func (k *kernel) add(x, y value) value    { return k.Binary(std.Builder.Add, x, y) }
func (k *kernel) sub(x, y value) value    { return k.Binary(std.Builder.Sub, x, y) }
func (k *kernel) mul(x, y value) value    { return k.Binary(std.Builder.Mul, x, y) }
func (k *kernel) min(x, y value) value    { return k.Binary(std.Builder.Min, x, y) }
func (k *kernel) max(x, y value) value    { return k.Binary(std.Builder.Max, x, y) }
func (k *kernel) or(x, y value) value     { return k.Binary(std.Builder.Or, x, y) }
func (k *kernel) atMost(x, y value) value { return k.Binary(std.Builder.LessEqual, x, y) }
func (k *kernel) abs(x value) value       { return k.Op("math.absf", x) }
func (k *kernel) not(x value) value       { return k.Binary(std.Builder.Xor, x, k.Like(x, -1)) }
func (k *kernel) number(x float64) value  { return value{Value: k.Std.Constant(k.f64, x)} }

// joined puts one integer above another's 32 bits. Pairs keep their order even if the lower is signed.
func (k *kernel) joined(high, low value) value {
	return k.add(k.Op("arith.shli", k.Resize(high, k.i64), k.I64(32)), k.Resize(low, k.i64))
}

// asFloat reads a size that is the bits of a float64.
func (k *kernel) asFloat(bits value) value { return k.Convert("arith.bitcast", bits, k.f64) }

// widened returns a coordinate as a float64.
func (k *kernel) widened(x value) value {
	if k.Wide {
		return x
	}
	return k.Convert("arith.extf", x, k.f64)
}

// floor returns an i64. The float64 must be in its range.
func (k *kernel) floor(x value) value {
	whole := k.Convert("arith.fptosi", x, k.i64)
	return k.sub(whole, k.oneIf(k.Less(x, k.Convert("arith.sitofp", whole, k.f64))))
}

func (k *kernel) oneIf(mask value) value { return k.Convert("arith.extui", mask, k.i64) }

// report writes a program's partial, which is the greatest of its lanes'.
func (k *kernel) report(partials, first, each value) {
	k.store(partials, k.Plus(first, k.program), k.Reduce(each, std.Builder.Max, k.lanes), everywhere)
}

func (k *kernel) total() {
	const lanes = 1024
	var one, count, partials, sums, summary value
	k.start(lanes, []*value{&one, &count}, buffer{&partials, k.i64}, buffer{&sums, k.i64}, buffer{&summary, k.i64})
	sum, greatest := k.Declare(k.I64(0)), k.variable(k.I64(0))
	k.Loop(k.I64(0), count, k.I64(lanes), func(first value) {
		i := k.Plus(first, k.Range(k.lanes, k.i64))
		exists := k.Less(i, count)
		partial := k.load(partials, i, exists)
		k.store(sums, i, k.add(sum.Value, k.sumBefore(partial)), exists)
		k.Set(sum, k.add(sum.Value, k.Reduce(partial, std.Builder.Add, k.lanes)))
		k.Set(greatest, k.max(greatest.Value, partial))
	})
	k.store(summary, k.I64(0), sum.Value, everywhere)
	k.store(summary, k.I64(1), k.Reduce(greatest.Value, std.Builder.Max, k.lanes), everywhere)
}

// sumBefore gives each lane the sum of those before it.
func (k *kernel) sumBefore(each value) value {
	return k.sub(k.Scan(each, std.Builder.Add, k.lanes), each)
}
