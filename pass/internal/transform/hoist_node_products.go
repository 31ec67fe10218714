package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// HoistNodeProducts splits concat(a, b) @ W where a part depends on one end of the edge
// alone, and makes the product of a node's field a field itself. It goes before the
// gradients, which then also take that product, and its parameter's, once a node.
var HoistNodeProducts = mlir.Pass{
	Name: "gf-hoist-node-products", Anchor: "builtin.module", DependsOn: []string{"tensor", "arith"},
	Doc: "Multiply a node's features by a matrix once, and not for each of its edges",
	Run: edit.Once(gf.Apply.Name, hoistNodeProducts),
}

// worthAProduct is the least number of multiplications that pays for a product of its own.
const worthAProduct = 64

type productHoister struct {
	*edgeFunction
	// outer builds before the apply.
	outer    gftensor.Builder
	reducers *sketch.Reducers
	hoisted  []string
}

func hoistNodeProducts(apply mlir.Operation, r *mlir.Rewriter) (bool, error) {
	isProduct := func(op mlir.Operation) bool {
		return gftensor.OpOf(op) == gftensor.Matmul && op.Operand(1).IsArgument() && len(gftensor.TypeOf(op.Operand(1)).Shape) == 2
	}
	if !slices.ContainsFunc(apply.Region(gf.EdgeRegion).First().Operations(), isProduct) || edit.Function(apply).IsNil() {
		return false, nil
	}
	outer := r.Before(apply).At(apply.Location())
	h := productHoister{edgeFunction: openEdgeFunction(outer, apply), outer: gftensor.Builder{Builder: outer}, reducers: &sketch.Reducers{Function: edit.Function(apply)}}
	for _, op := range slices.DeleteFunc(h.Ops(), func(op mlir.Operation) bool { return !isProduct(op) }) {
		lhs, matrix := op.Operand(0), h.inputOf(op.Operand(1))
		if columns := gftensor.TypeOf(matrix.Arg).Shape[1]; matrix.Role == sketch.Params && (h.splits(lhs, columns) || h.hoists(lhs, columns)) {
			op.Result(0).ReplaceAllUsesWith(h.product(gftensor.Builder{Builder: h.Before(op).At(op.Location())}, lhs, matrix.Whole))
		}
	}
	if len(h.hoisted) == 0 {
		h.Discard()
		return false, nil
	}
	replacement := h.replace(r)
	for _, note := range h.hoisted {
		edit.Note(replacement, "%s", note)
	}
	return true, nil
}

func width(v mlir.Value) int64 {
	shape := gftensor.TypeOf(v).Shape
	return shape[len(shape)-1]
}

// splits reports whether a value is a concat that has a part of one node. It must not
// depend on whether the relation is reversible, since a value has to have the same bits when a gradient recomputes it.
func (h *productHoister) splits(v mlir.Value, columns int64) bool {
	if tensorOpOf(v) != gftensor.Concat || h.roleOf(v) != mixed || gftensor.ParamsOf(v.DefiningOp()).Axes[0] != int64(len(gftensor.TypeOf(v).Shape)-1) {
		return false
	}
	return slices.ContainsFunc(v.DefiningOp().Operands(), func(part mlir.Value) bool {
		return h.roleOf(part) != mixed && width(part)*columns >= worthAProduct || h.splits(part, columns)
	})
}

// hoists reports whether a value is a field whose product is worth storing.
func (h *productHoister) hoists(v mlir.Value, columns int64) bool {
	role, relation := h.inputOf(v).Role, h.apply.Operand(0)
	pays := width(v)*columns >= worthAProduct && columns <= 2*width(v)
	return pays && (role == sketch.Dst || role == sketch.Src && gf.Reversible.Is(relation.DefiningOp()) && !gf.HasClass(forwardOf(relation), gf.IdleSources))
}

// product returns lhs @ matrix, where the matrix is a whole tensor.
func (h *productHoister) product(b gftensor.Builder, lhs, matrix mlir.Value) mlir.Value {
	switch columns := width(matrix); {
	case h.hoists(lhs, columns):
		field := h.inputOf(lhs)
		h.hoisted = append(h.hoisted, "hoisted to once per node: the product of a "+string(field.Role)+" field")
		// In the parameter's gradient, the 0 of a node with no edges must not meet its features, which may be infinite.
		harmless := h.outer.Where(h.hasEdges(field), field.Whole, h.outer.Scalar(gftensor.TypeOf(lhs).DType, 0))
		return h.Arg(field.Role, h.outer.Apply("known", h.outer.Apply("matmul", harmless, matrix), h.outer.Apply("matmul", field.Whole, matrix)))
	case h.splits(lhs, columns):
		h.hoisted = append(h.hoisted, "split: the product of a concat, into one for each part")
		var products []mlir.Value
		var first int64
		for _, part := range lhs.DefiningOp().Operands() {
			rows := gftensor.Params{Axes: []int64{0}, Start: first, Step: 1, Shape: gftensor.Shape{width(part), columns}}
			products, first = append(products, h.product(b, part, gftensor.Slice.Build(h.outer.Builder, rows, matrix))), first+width(part)
		}
		return b.Add(products[0], products[1])
	}
	return b.Apply("matmul", lhs, h.Arg(sketch.Params, matrix))
}

// hasEdges returns, in a shape that broadcasts to a field's, whether each of its nodes has an edge.
func (h *productHoister) hasEdges(field sketch.Input) mlir.Value {
	relation := h.apply.Operand(0)
	if both := relation.DefiningOp(); field.Role == sketch.Src {
		relation = std.On(h.outer.Builder).Op(gf.Reversible.Name, relation.Type(), both.Operand(1), both.Operand(0))
	}
	s := sketch.New(h.outer.Builder)
	one := []mlir.Value{s.Scalar(gftensor.Int64, 1)}
	degrees := s.Apply(relation, h.reducers.Sum(h.outer.Builder, one), sketch.Yields{Messages: one}).Result(0)
	column := append(gftensor.Shape{gftensor.Dynamic}, slices.Repeat(gftensor.Shape{1}, len(gftensor.TypeOf(field.Arg).Shape))...)
	return h.outer.Reshape(h.outer.Less(h.outer.Scalar(gftensor.Int64, 0), degrees), column)
}
