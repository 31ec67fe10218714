package transform

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// IterToKernel needs all tensor work to be in traversals. It leaves functions
// on buffers: each result has a new buffer, which is freed after its last use
// unless it is returned. Launches that are there already stay as they are.
var IterToKernel = mlir.Pass{
	Name: "gf-lower-iter-to-kernel", Anchor: "builtin.module", DependsOn: append(std.Dialects(), "gf_kernel"),
	Doc: "Put tensors in buffers, and turn each traversal into a launch over rows",
	Run: edit.Once("func.func", iterToKernel),
}

// bufferAlignment suits every vector load, and is a cache line.
const bufferAlignment = 64

// A bufferizer rebuilds one function.
type bufferizer struct {
	b std.Builder
	// lowered maps a tensor to its buffer, and any other value to its copy.
	lowered map[mlir.Value]mlir.Value
	// allocated lists the buffers made for results.
	allocated []mlir.Value
}

// usesTensors reports whether op, or anything in it, has a tensor or a space that
// is still to be lowered. The tensors in a launch are not.
func usesTensors(op mlir.Operation) bool {
	if gfkernel.Launch.Is(op) {
		return false
	}
	values := append(op.Operands(), op.Results()...)
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			if slices.ContainsFunc(block.Operations(), usesTensors) {
				return true
			}
			values = append(values, block.Arguments()...)
		}
	}
	return slices.ContainsFunc(mlir.TypesOf(values), func(t mlir.Type) bool { return t.IsTensor() || gfiter.SpaceType.Is(t) })
}

func iterToKernel(function mlir.Operation, r *mlir.Rewriter) (bool, error) {
	if !usesTensors(function) {
		return false, nil
	}
	if len(function.Region(0).Blocks()) > 1 {
		return false, function.Errorf("computes on tensors, so it must have a single block")
	}
	signature := function.Attr("function_type").TypeValue()
	inputs, results := signature.Inputs(), signature.Results()
	for _, types := range [][]mlir.Type{inputs, results} {
		for i, t := range types {
			if held, ok := gftensor.TypeFrom(t); ok {
				types[i] = held.Buffer(r.Context())
			} else if t.IsTensor() {
				return false, function.Errorf("has the type %s in its signature, which is not %s", t, gftensor.AnyTensor.Description)
			}
		}
	}
	old := function.Region(0).First()
	body := std.On(r.Builder).Func(function.Attr("sym_name").Str(), inputs, results, function.Attrs())
	z := bufferizer{b: std.On(r.AtEnd(body)), lowered: map[mlir.Value]mlir.Value{}}
	for i, arg := range old.Arguments() {
		z.lowered[arg] = body.Argument(i)
	}
	for _, op := range old.Operations() {
		z.b = std.On(z.b.At(op.Location()))
		if err := z.lower(op); err != nil {
			return false, err
		}
	}
	z.freeAfterLastUse()
	r.EraseOp(function)
	return true, nil
}

func (z *bufferizer) lower(op mlir.Operation) error {
	switch _, isSpace := walks[op.Name()]; {
	case isSpace, op.Is("gf_tensor.constant"):
		// These become part of the launches that use them. A nested user that is in
		// no traversal is refused with the op that holds it.
		for _, user := range op.Result(0).Users() {
			if user.Block() == op.Block() && !gfiter.Traverse.Is(user) {
				return op.Errorf("cannot be put in a buffer; only a traversal may use it here")
			}
		}
	case (spaceOf[op.Name()] != nil || gf.Reversible.Is(op) || gf.Tagged.Is(op)) && !slices.ContainsFunc(op.Result(0).Users(), func(user mlir.Operation) bool { return !gf.Reversible.Is(user) }):
		// Its applies have been lowered.
	case gfiter.Traverse.Is(op):
		z.launch(op)
	case op.Is("gf_tensor.reshape"):
		z.lowered[op.Result(0)] = z.view(op)
	case op.Is("tensor.dim"):
		z.lowered[op.Result(0)] = z.b.Op("memref.dim", z.b.Context().Index(), z.lowered[op.Operand(0)], z.lowered[op.Operand(1)])
	case op.Is("func.return") || !usesTensors(op):
		z.b.Clone(op, z.lowered)
	default:
		return op.Errorf("cannot be put in a buffer; tensor work must be in a gf_iter.traverse by now")
	}
	return nil
}

func (z *bufferizer) view(reshape mlir.Operation) mlir.Value {
	input, shape := z.lowered[reshape.Operand(0)], gftensor.TypeOf(reshape.Result(0)).Shape
	switch {
	case !shape.IsDynamic():
		return z.b.View(input, shape)
	case reshape.NumOperands() > 1:
		return z.b.View(input, shape, z.lowered[reshape.Operand(1)])
	}
	return z.b.View(input, shape, z.b.Len(input))
}

func (z *bufferizer) freeAfterLastUse() {
	viewed := map[mlir.Value]mlir.Value{}
	owner := func(v mlir.Value) mlir.Value { return cmp.Or(viewed[v], v) }
	lastUse := map[mlir.Value]mlir.Operation{}
	for _, op := range z.b.Block().Operations() {
		if op.Is("memref.reinterpret_cast") {
			viewed[op.Result(0)] = owner(op.Operand(0))
		}
		for _, operand := range op.Operands() {
			lastUse[owner(operand)] = op
		}
	}
	for _, buffer := range z.allocated {
		if last := lastUse[buffer]; !last.Is("func.return") {
			std.On(z.b.After(last)).Do("memref.dealloc", nil, buffer)
		}
	}
}
