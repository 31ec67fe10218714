// Package transform holds the passes from gf down to a scheduled gf_kernel, a
// file for each. None of them depends on the target's instructions.
package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// once returns the Run of a pass that offers each op to a pattern once.
func once(root string, rewrite func(mlir.Operation, *mlir.Rewriter) (bool, error)) func(mlir.Operation, mlir.Options) error {
	return func(module mlir.Operation, _ mlir.Options) error {
		return mlir.ApplyOnce(module, mlir.Pattern{Root: root, Rewrite: rewrite})
	}
}

// inline copies the ops of a block, for the given arguments, and returns what it yields.
func inline(b mlir.Builder, block mlir.Block, args ...[]mlir.Value) []mlir.Value {
	mapping := map[mlir.Value]mlir.Value{}
	for i, arg := range slices.Concat(args...) {
		mapping[block.Argument(i)] = arg
	}
	ops := block.Operations()
	for _, op := range ops[:len(ops)-1] {
		b.Clone(op, mapping)
	}
	return mapAll(ops[len(ops)-1].Operands(), func(v mlir.Value) mlir.Value { return mapping[v] })
}

func mapAll(values []mlir.Value, f func(mlir.Value) mlir.Value) []mlir.Value {
	mapped := make([]mlir.Value, len(values))
	for i, v := range values {
		mapped[i] = f(v)
	}
	return mapped
}

// fill gives a region its block, whose contents body builds and whose yield it returns.
func fill(b mlir.Builder, region mlir.Region, yield *mlir.OpDef, args []mlir.Type, body func(b mlir.Builder, args []mlir.Value) []mlir.Value) {
	block := region.AddBlock(args...)
	inside := b.AtEnd(block)
	std.On(inside).Do(yield.Name, nil, body(inside, block.Arguments())...)
}

func indexTypes(b mlir.Builder, n int) []mlir.Type {
	return slices.Repeat([]mlir.Type{b.Context().Index()}, n)
}

// copyAttrs returns those of the named attributes that op has.
func copyAttrs(op mlir.Operation, names ...string) std.Attrs {
	attrs := std.Attrs{}
	for _, name := range names {
		if attr := op.Attr(name); !attr.IsNil() {
			attrs[name] = attr
		}
	}
	return attrs
}

// note adds a line to what explain() says of a traversal or launch.
func note(op mlir.Operation, format string, args ...any) {
	var notes []mlir.Attribute
	if old := op.Attr("notes"); !old.IsNil() {
		notes = old.Elements()
	}
	ctx := op.Context()
	op.SetAttr("notes", ctx.ArrayAttr(append(notes, ctx.StringAttr(fmt.Sprintf(format, args...)))...))
}

// summary names the computing ops among some, for a note; it is empty if there are none.
func summary(ops []mlir.Operation) string {
	const shown = 12
	var names []string
	for _, op := range ops {
		if entry := gftensor.OpOf(op); entry != nil && entry.Kind != gftensor.Structural {
			names = append(names, entry.Name)
		}
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// definedIn reports whether v is defined somewhere inside op.
func definedIn(op mlir.Operation, v mlir.Value) bool { return op.Contains(v.Block().Parent()) }

func isConstant(v mlir.Value) bool { return v.DefiningOp().Is("gf_tensor.constant") }
