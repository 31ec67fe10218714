// Package edit holds the small moves on IR that many passes make.
package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// Once returns the Run of a pass that offers each op to a pattern once.
func Once(root string, rewrite func(mlir.Operation, *mlir.Rewriter) (bool, error)) func(mlir.Operation, mlir.Options) error {
	return func(module mlir.Operation, _ mlir.Options) error {
		return mlir.ApplyOnce(module, mlir.Pattern{Root: root, Rewrite: rewrite})
	}
}

// Body returns the ops of a block without its terminator.
func Body(block mlir.Block) []mlir.Operation {
	ops := block.Operations()
	return ops[:len(ops)-1]
}

// Yielded returns what a region of one block hands back.
func Yielded(region mlir.Region) []mlir.Value { return region.First().Terminator().Operands() }

// Inline copies the ops of a region, for the given arguments, and returns what it yields.
func Inline(b mlir.Builder, region mlir.Region, args ...[]mlir.Value) []mlir.Value {
	return InlineWith(b, region, map[mlir.Value]mlir.Value{}, args...)
}

// InlineWith is Inline for a region that uses outer values, which mapping may replace.
func InlineWith(b mlir.Builder, region mlir.Region, mapping map[mlir.Value]mlir.Value, args ...[]mlir.Value) []mlir.Value {
	for i, arg := range slices.Concat(args...) {
		mapping[region.First().Argument(i)] = arg
	}
	for _, op := range Body(region.First()) {
		b.Clone(op, mapping)
	}
	return Mapped(Yielded(region), mapping)
}

// Repeating returns the body of a region that runs some ops on its arguments in place of args, and gives the results.
func Repeating(ops []mlir.Operation, args, results []mlir.Value) func(mlir.Builder, []mlir.Value) []mlir.Value {
	return func(b mlir.Builder, copies []mlir.Value) []mlir.Value {
		mapping := map[mlir.Value]mlir.Value{}
		for i, arg := range args {
			mapping[arg] = copies[i]
		}
		for _, op := range ops {
			b.Clone(op, mapping)
		}
		return Mapped(results, mapping)
	}
}

// Mapped replaces those of the values that mapping has.
func Mapped(values []mlir.Value, mapping map[mlir.Value]mlir.Value) []mlir.Value {
	return Map(values, func(v mlir.Value) mlir.Value {
		if mapped, ok := mapping[v]; ok {
			return mapped
		}
		return v
	})
}

// Map returns f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Pick returns the items at some positions.
func Pick[T any](items []T, positions []int) []T {
	return Map(positions, func(i int) T { return items[i] })
}

// Where returns the positions of the items that pass a test.
func Where[T any](items []T, test func(T) bool) (positions []int) {
	for i, item := range items {
		if test(item) {
			positions = append(positions, i)
		}
	}
	return positions
}

// Fill gives a region its block, whose contents body builds and whose yield it returns.
func Fill(b mlir.Builder, region mlir.Region, yield *mlir.OpDef, args []mlir.Type, body func(b mlir.Builder, args []mlir.Value) []mlir.Value) {
	block := region.AddBlock(args...)
	inside := b.AtEnd(block)
	std.On(inside).Do(yield.Name, nil, body(inside, block.Arguments())...)
}

// Draft returns a block to build in, before the op that will hold it can be made. Erase its parent afterwards.
func Draft(b mlir.Builder, args ...mlir.Type) mlir.Block {
	return b.Create(mlir.OpSpec{Name: "builtin.module", Regions: 1}).Region(0).AddBlock(args...)
}

// CopyAttrs returns those of the named attributes that op has.
func CopyAttrs(op mlir.Operation, names ...string) std.Attrs {
	attrs := std.Attrs{}
	for _, name := range names {
		if attr := op.Attr(name); !attr.IsNil() {
			attrs[name] = attr
		}
	}
	return attrs
}

// Notes returns the lines that explain() says of an op.
func Notes(op mlir.Operation) []string {
	if notes := op.Attr("notes"); !notes.IsNil() {
		return Map(notes.Elements(), mlir.Attribute.Str)
	}
	return nil
}

// Note adds such a line, unless it is there.
func Note(op mlir.Operation, format string, args ...any) {
	if notes, line := Notes(op), fmt.Sprintf(format, args...); !slices.Contains(notes, line) {
		op.SetAttr("notes", op.Context().ArrayAttr(Map(append(notes, line), op.Context().StringAttr)...))
	}
}

// Label returns the name by which explain() knows an op; it may be empty.
func Label(op mlir.Operation) string {
	if label := op.Attr("label"); !label.IsNil() {
		return label.Str()
	}
	return ""
}

// Describe gives op the labels, the notes and the forced schedule of those that it is made of.
func Describe(op mlir.Operation, parts ...mlir.Operation) {
	var labels []string
	for _, part := range parts {
		for _, label := range strings.Split(Label(part), " + ") {
			if label != "" && !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
		for _, line := range Notes(part) {
			Note(op, "%s", line)
		}
		if forced := part.Attr(gfkernel.ForcedAttr); !forced.IsNil() {
			op.SetAttr(gfkernel.ForcedAttr, forced)
		}
	}
	if len(labels) > 0 {
		op.SetAttr("label", op.Context().StringAttr(strings.Join(labels, " + ")))
	}
}

// Summary names the computing ops among some, for a note; it is empty if there are none.
func Summary(ops []mlir.Operation) string {
	const shown = 12
	var names []string
	for _, op := range ops {
		if entry := gftensor.OpOf(op); entry != nil && entry.Kind != gftensor.Structural && entry.Kind != gftensor.Mark {
			names = append(names, entry.Name)
		}
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// DefinedIn reports whether v is defined somewhere inside op.
func DefinedIn(op mlir.Operation, v mlir.Value) bool { return op.Contains(v.Block().Parent()) }

// IsConstant reports whether v is a gf_tensor.constant.
func IsConstant(v mlir.Value) bool { return v.DefiningOp().Is("gf_tensor.constant") }

// IsDynamic reports whether v is a tensor with a dynamic count of rows.
func IsDynamic(v mlir.Value) bool { return v.Type().IsTensor() && gftensor.TypeOf(v).Shape.IsDynamic() }

// Reads returns the values that op, or anything in it, takes from outside it.
func Reads(op mlir.Operation) []mlir.Value {
	if op.NumRegions() == 0 || op.Has(mlir.IsolatedFromAbove) {
		return op.Operands()
	}
	var outer []mlir.Value
	seen := map[mlir.Value]bool{}
	op.Walk(func(inner mlir.Operation) {
		for _, v := range inner.Operands() {
			if !seen[v] && !DefinedIn(op, v) {
				outer = append(outer, v)
			}
			seen[v] = true
		}
	})
	return outer
}

// Live returns those of some ops, in order, that the values depend on, and every value that is needed.
func Live(ops []mlir.Operation, values []mlir.Value) ([]mlir.Operation, map[mlir.Value]bool) {
	needed := map[mlir.Value]bool{}
	for _, v := range values {
		needed[v] = true
	}
	var live []mlir.Operation
	for _, op := range slices.Backward(ops) {
		if slices.ContainsFunc(op.Results(), func(v mlir.Value) bool { return needed[v] }) {
			live = append(live, op)
			for _, v := range Reads(op) {
				needed[v] = true
			}
		}
	}
	slices.Reverse(live)
	return live, needed
}

// MakeAdjacent reorders a block so that an op can take the place of first and
// of a later one, second, at second. It fails, and changes nothing, if second
// depends on first through some third op, or if two ops over all ranks would change places.
func MakeAdjacent(b mlir.Builder, first, second mlir.Operation) bool {
	late := map[mlir.Operation]bool{}
	var postponed []mlir.Operation
	for op := first.Next(); op != second; op = op.Next() {
		if slices.ContainsFunc(Reads(op), func(v mlir.Value) bool { return v.DefiningOp() == first || late[v.DefiningOp()] }) {
			late[op], postponed = true, append(postponed, op)
		} else if Communicates(op) && slices.ContainsFunc(postponed, Communicates) {
			return false
		}
	}
	if slices.ContainsFunc(Reads(second), func(v mlir.Value) bool { return late[v.DefiningOp()] }) {
		return false
	}
	after := b.After(second)
	for _, op := range postponed {
		after.Move(op)
	}
	return true
}
