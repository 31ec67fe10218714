package transform

import (
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// FuseCompatibleApplies merges applies on one relation, of which neither needs
// the other, into one whose reducer keeps both states. It leaves alone a block
// whose gradients are not derived yet, since they depend on the kind of reducer.
var FuseCompatibleApplies = mlir.Pass{
	Name: "gf-fuse-compatible-applies", Anchor: "builtin.module",
	Doc: "Let sibling applies on one relation share a traversal",
	Run: eachBlock(fuseCompatibleApplies),
}

// maxFusedOps bounds the ops of what fusion makes, and so the time that LLVM takes over it.
const maxFusedOps = 256

func countOps(ops ...mlir.Operation) (n int) {
	for _, op := range ops {
		op.Walk(func(mlir.Operation) { n++ })
	}
	return n
}

// unneeded drops the candidates on which some values depend through a list of ops.
// One walk thus spares edit.MakeAdjacent a walk for each candidate that it would refuse.
func unneeded(candidates, ops []mlir.Operation, values []mlir.Value) []mlir.Operation {
	_, needed := edit.Live(ops, values)
	return slices.DeleteFunc(candidates, func(op mlir.Operation) bool {
		return slices.ContainsFunc(op.Results(), func(v mlir.Value) bool { return needed[v] })
	})
}

// fusible leaves a recomputed apply where it is, so that its results live briefly.
func fusible(op mlir.Operation) bool { return gf.Apply.Is(op) && op.Attr("recomputed").IsNil() }

func fuseCompatibleApplies(block mlir.Block, r *mlir.Rewriter) {
	if len(edit.All(edit.Function(block.Parent()), gftensor.Grad.Is)) > 0 {
		return
	}
	for second := block.First(); !second.IsNil(); second = second.Next() {
		if !fusible(second) {
			continue
		}
		ops := block.Operations()
		before := ops[:slices.Index(ops, second)]
		for _, first := range unneeded(slices.Clone(before), before, second.Operands()) {
			if fusible(first) && first.Operand(0) == second.Operand(0) && sameForced(first, second) &&
				countOps(first, second) <= maxFusedOps && edit.MakeAdjacent(r.Builder, first, second) {
				second = siblings{first, second}.fuse(r)
				break
			}
		}
	}
}

// siblings are the applies that become one.
type siblings []mlir.Operation

// A dealer hands out the values of a list in order.
type dealer []mlir.Value

func (d *dealer) take(n int) (taken []mlir.Value) {
	taken, *d = (*d)[:n:n], (*d)[n:]
	return taken
}

// deal gives each sibling as many more arguments as count says.
func (s siblings) deal(from *dealer, to [][]mlir.Value, count func(apply mlir.Operation) int) {
	for i, apply := range s {
		to[i] = append(to[i], from.take(count(apply))...)
	}
}

func sizeOf(group string) func(mlir.Operation) int {
	return func(apply mlir.Operation) int { return len(gf.Apply.Group(apply, group)) }
}

// yieldOf returns what a region of an apply's reducer yields, if it has a reducer.
func yieldOf(apply mlir.Operation, region int) []mlir.Value {
	if reducer := sketch.ReducerOf(apply); !reducer.IsNil() {
		return edit.Yielded(reducer.Region(region))
	}
	return nil
}

func (s siblings) all(part func(apply mlir.Operation) []mlir.Value) []mlir.Value {
	return slices.Concat(edit.Map(s, part)...)
}

func (s siblings) group(name string) []mlir.Value {
	return s.all(func(apply mlir.Operation) []mlir.Value { return gf.Apply.Group(apply, name) })
}

// byPart puts lists that end as the siblings' results do into the order of the merged apply's.
func (s siblings) byPart(lists [][]mlir.Value) (perRow, perEdge, totals []mlir.Value) {
	for i, apply := range s {
		r, e, t := gf.Parts(apply, lists[i])
		perRow, perEdge, totals = append(perRow, r...), append(perEdge, e...), append(totals, t...)
	}
	return perRow, perEdge, totals
}

func (s siblings) fuse(r *mlir.Rewriter) mlir.Operation {
	b := r.Before(s[1]).At(s[0].Location())
	groups, attrs := mlir.Groups{"relation": {s[0].Operand(0)}}, std.Attrs{}
	edgeGroups := []string{"src", "dst", "edges", "params"}
	for _, name := range append(edgeGroups, "reducer_params") {
		groups[name] = s.group(name)
	}
	perRow, perEdge, totals := s.byPart(edit.Map(s, mlir.Operation.Results))
	if len(perEdge) > 0 {
		attrs["per_edge"] = mlir.IntAttr(b.Context().I64(), int64(len(perEdge)))
	}
	s.declareReducer(b, attrs)
	old := slices.Concat(perRow, perEdge, totals)
	merged := gf.Apply.Create(b, groups, mlir.TypesOf(old), attrs)
	edit.Describe(merged, s...)
	edit.Note(merged, "sibling applies share this traversal")

	args := append(rowTypes(slices.Concat(groups["src"], groups["dst"], groups["edges"])), mlir.TypesOf(groups["params"])...)
	edit.Fill(b, merged.Region(gf.EdgeRegion), gf.Yield, args, func(b mlir.Builder, args []mlir.Value) []mlir.Value {
		each := make([][]mlir.Value, len(s))
		for _, name := range edgeGroups {
			s.deal((*dealer)(&args), each, sizeOf(name))
		}
		for i, apply := range s {
			each[i] = edit.Inline(b, apply.Region(gf.EdgeRegion), each[i])
		}
		messages, perEdge, totals := s.byPart(each)
		return slices.Concat(messages, perEdge, totals)
	})
	if slices.ContainsFunc(s, func(apply mlir.Operation) bool { return !apply.Region(gf.NodeRegion).IsEmpty() }) {
		s.fillNode(b, merged)
	}
	for i, result := range old {
		r.ReplaceAllUses(result, merged.Result(i))
	}
	r.EraseOp(s[1])
	r.EraseOp(s[0])
	return merged
}

func (s siblings) fillNode(b mlir.Builder, merged mlir.Operation) {
	aggregate := func(apply mlir.Operation) []mlir.Value { return yieldOf(apply, gf.FinalizeRegion) }
	args := slices.Concat(rowTypes(s.group("dst")), mlir.TypesOf(s.all(aggregate)), mlir.TypesOf(s.group("params")))
	edit.Fill(b, merged.Region(gf.NodeRegion), gf.Yield, args, func(b mlir.Builder, args []mlir.Value) (results []mlir.Value) {
		dst, aggregates, params := make([][]mlir.Value, len(s)), make([][]mlir.Value, len(s)), make([][]mlir.Value, len(s))
		s.deal((*dealer)(&args), dst, sizeOf("dst"))
		s.deal((*dealer)(&args), aggregates, func(apply mlir.Operation) int { return len(aggregate(apply)) })
		s.deal((*dealer)(&args), params, sizeOf("params"))
		for i, apply := range s {
			if node := apply.Region(gf.NodeRegion); !node.IsEmpty() {
				aggregates[i] = edit.Inline(b, node, dst[i], aggregates[i], params[i])
			}
		}
		return slices.Concat(aggregates...)
	})
}

// declareReducer names, among attrs, the reducer that runs those of the siblings side by side.
func (s siblings) declareReducer(b mlir.Builder, attrs std.Attrs) {
	s = slices.DeleteFunc(slices.Clone(s), func(apply mlir.Operation) bool { return sketch.ReducerOf(apply).IsNil() })
	if len(s) < 2 {
		for _, apply := range s {
			attrs["reducer"] = apply.Attr("reducer")
		}
		return
	}
	state := func(apply mlir.Operation) []mlir.Value { return yieldOf(apply, gf.IdentityRegion) }
	messages := func(apply mlir.Operation) []mlir.Value {
		messages, _, _ := gf.Parts(apply, edit.Yielded(apply.Region(gf.EdgeRegion)))
		return messages
	}
	sideBySide := func(region int, takes ...func(mlir.Operation) []mlir.Value) sketch.Body {
		return func(b mlir.Builder, args []mlir.Value) (results []mlir.Value) {
			each := make([][]mlir.Value, len(s))
			for _, part := range takes {
				s.deal((*dealer)(&args), each, func(apply mlir.Operation) int { return len(part(apply)) })
			}
			s.deal((*dealer)(&args), each, sizeOf("reducer_params"))
			for i, apply := range s {
				results = append(results, edit.Inline(b, sketch.ReducerOf(apply).Region(region), each[i])...)
			}
			return results
		}
	}
	attrs["reducer"] = b.Context().SymbolRefAttr(sketch.Algebra{
		Name:        strings.Join(edit.Map(s, func(apply mlir.Operation) string { return apply.Attr("reducer").Symbol() }), "_and_"),
		Commutative: !slices.ContainsFunc(s, func(apply mlir.Operation) bool { return sketch.ReducerOf(apply).Attr("commutative").IsNil() }),
		Messages:    mlir.TypesOf(s.all(messages)), State: mlir.TypesOf(s.all(state)), Params: mlir.TypesOf(s.group("reducer_params")),
		Identity: sideBySide(gf.IdentityRegion), Lift: sideBySide(gf.LiftRegion, messages),
		Combine: sideBySide(gf.CombineRegion, state, state), Finalize: sideBySide(gf.FinalizeRegion, state),
	}.Declare(b, edit.Function(s[0])))
}
