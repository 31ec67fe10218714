package transform

import (
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// DomainToIter needs each relation to come from an op that it knows. It leaves no
// gf.apply, gf.map or gf.scan; relations and reducers are left for dead-code removal.
var DomainToIter = mlir.Pass{
	Name: "gf-lower-domain-to-iter", Anchor: "builtin.module", DependsOn: []string{"gf_iter", "tensor", "arith"},
	Doc: "Turn each gf.apply into a traversal by destination, with its reducer inlined and its gathers explicit",
	Run: func(module mlir.Operation, _ mlir.Options) error {
		return mlir.ApplyOnce(module, traversing(gf.Apply, applyRow, describeApply), traversing(gf.Map, mapRow, describeRegion), traversing(gf.Scan, scanRow, describeRegion))
	},
}

// traversing returns the pattern that makes a traversal of an op, given the program of its row.
func traversing(def *mlir.OpDef, row func(b mlir.Builder, op mlir.Operation, index mlir.Value) []output, describe func(mlir.Operation) string) mlir.Pattern {
	return mlir.Pattern{Root: def.Name, Rewrite: func(op mlir.Operation, r *mlir.Rewriter) (bool, error) {
		var space mlir.Value
		if def == gf.Map {
			space = newSpace(r.Builder, gfiter.Rows, nil, op.Operand(0))
		} else if kind, operands := resolveRelation(op.Operand(0)); kind != nil {
			space = newSpace(r.Builder, kind, edit.CopyAttrs(forwardOf(op.Operand(0)), gf.ClassAttr), operands...)
		} else {
			return false, errors.New("cannot be lowered, since its relation is not defined by an op that says how to visit it")
		}
		traverse := newTraversal(r.Builder, space, func(b mlir.Builder, index mlir.Value) []output { return row(b, op, index) })
		edit.Describe(traverse, op)
		edit.Note(traverse, "fused: %s", describe(op))
		r.ReplaceOp(op, completed(r.Builder, traverse)...)
		return true, nil
	}}
}

func describeApply(apply mlir.Operation) string {
	parts := "the edge function" + listed(apply.Region(gf.EdgeRegion))
	if reducer := apply.Attr("reducer"); !reducer.IsNil() {
		parts += ", the reducer @" + reducer.Symbol()
	}
	if node := apply.Region(gf.NodeRegion); !node.IsEmpty() {
		parts += ", the node function" + listed(node)
	}
	if _, perEdge, _ := gf.Parts(apply, apply.Results()); len(perEdge) > 0 {
		return fmt.Sprintf("%s; stored per edge: %v", parts, gftensor.TypesOf(perEdge))
	}
	return parts + "; nothing is stored per edge"
}

func describeRegion(op mlir.Operation) string {
	if gf.Map.Is(op) {
		return "the function of a row" + listed(op.Region(0))
	}
	parts := "the step of a scan" + listed(op.Region(0))
	if perEdge := op.Results()[len(gf.Scan.Group(op, "initial")):]; len(perEdge) > 0 {
		parts += fmt.Sprintf("; stored per edge: %v", gftensor.TypesOf(perEdge))
	}
	return parts
}

func listed(region mlir.Region) string {
	if names := edit.Summary(region.First().Operations()); names != "" {
		return " (" + names + ")"
	}
	return ""
}

func rowTypes(tensors []mlir.Value) []mlir.Type {
	return edit.Map(tensors, func(v mlir.Value) mlir.Type { return gftensor.TypeOf(v).Row().MLIR(v.Context()) })
}

func applyRow(b mlir.Builder, apply mlir.Operation, row mlir.Value) []output {
	reducer, params := sketch.ReducerOf(apply), gf.Apply.Group(apply, "params")
	rule := func(b mlir.Builder, region int, args ...mlir.Value) []mlir.Value {
		if reducer.IsNil() {
			return nil
		}
		return edit.Inline(b, reducer.Region(region), args, gf.Apply.Group(apply, "reducer_params"))
	}
	attrs := std.Attrs{"commutative": b.Context().UnitAttr()}
	if !reducer.IsNil() {
		attrs = edit.CopyAttrs(reducer, "commutative")
	}
	_, perEdge, totals := gf.Parts(apply, apply.Results())
	dst, identity := gatherAll(b, gf.Apply.Group(apply, "dst"), row), rule(b, gf.IdentityRegion)
	reduced := dealer(newLoop(b, identity, append(rowTypes(perEdge), mlir.TypesOf(totals)...), attrs,
		func(b mlir.Builder, indices []mlir.Value) []mlir.Value {
			src, edge := gatherAll(b, gf.Apply.Group(apply, "src"), indices[0]), gatherAll(b, gf.Apply.Group(apply, "edges"), indices[1])
			messages, perEdge, totals := gf.Parts(apply, edit.Inline(b, apply.Region(gf.EdgeRegion), src, dst, edge, params))
			return slices.Concat(rule(b, gf.LiftRegion, messages...), perEdge, totals)
		},
		func(b mlir.Builder, pair []mlir.Value) []mlir.Value { return rule(b, gf.CombineRegion, pair...) }))
	rows := rule(b, gf.FinalizeRegion, reduced.take(len(identity))...)
	if node := apply.Region(gf.NodeRegion); !node.IsEmpty() {
		rows = edit.Inline(b, node, dst, rows, params)
	}
	streams := outputs(gfiter.PerEdge, reduced.take(len(perEdge))...)
	return slices.Concat(outputs(gfiter.PerRow, rows...), streams, outputs(gfiter.Partial, reduced...))
}

func mapRow(b mlir.Builder, op mlir.Operation, row mlir.Value) []output {
	rows, _, totals := gf.Parts(op, edit.Inline(b, op.Region(0), gatherAll(b, gf.Map.Group(op, "fields"), row), gf.Map.Group(op, "params")))
	return append(outputs(gfiter.PerRow, rows...), outputs(gfiter.Partial, totals...)...)
}

func scanRow(b mlir.Builder, scan mlir.Operation, row mlir.Value) []output {
	initial := gatherAll(b, gf.Scan.Group(scan, "initial"), row)
	results := newLoop(b, initial, rowTypes(scan.Results()[len(initial):]), edit.CopyAttrs(scan, "reverse"), func(b mlir.Builder, args []mlir.Value) []mlir.Value {
		return edit.Inline(b, scan.Region(0), args[2:], gatherAll(b, gf.Scan.Group(scan, "edges"), args[1]), gf.Scan.Group(scan, "params"))
	}, nil)
	return append(outputs(gfiter.PerRow, results[:len(initial)]...), outputs(gfiter.PerEdge, results[len(initial):]...)...)
}
