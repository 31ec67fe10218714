package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// HoistSourceWork computes what depends on the source alone once for each source, where gathering the
// results is cheaper than that work. It needs the gradients derived: what a source with no edges gives is then never read.
var HoistSourceWork = mlir.Pass{
	Name: "gf-hoist-source-work", Anchor: "builtin.module", DependsOn: []string{"tensor", "arith"},
	Doc: "Compute what depends on the source alone once per source, where that is cheaper",
	Run: edit.Once(gf.Apply.Name, hoistSourceWork),
}

// gatherCost is about the work, in element operations, that takes as long as gathering some values.
func gatherCost(values []mlir.Value, scattered bool) (cost int64) {
	const perMiss, perElement = 32, 2
	for _, t := range gftensor.TypesOf(values) {
		if cost += perElement * t.Shape.Elements(); scattered {
			cost += perMiss
		}
	}
	return cost
}

func elementsOf(values []mlir.Value) (n int64) {
	for _, t := range gftensor.TypesOf(values) {
		n += t.Shape.Elements()
	}
	return n
}

func hoistSourceWork(apply mlir.Operation, r *mlir.Rewriter) (bool, error) {
	relation := forwardOf(apply.Operand(0))
	if len(gf.Apply.Group(apply, "src")) == 0 || gf.HasClass(relation, gf.IdleSources) || !hasSourceWork(apply) {
		return false, nil
	}
	outer := r.Before(apply).At(apply.Location())
	f := openEdgeFunction(outer, apply)
	// ends are the values of the source that the rest of the function reads. A repeat or a reshape stays with that.
	var ends []mlir.Value
	var end func(v mlir.Value)
	end = func(v mlir.Value) {
		if op := tensorOpOf(v); op == gftensor.Broadcast || op == gftensor.Reshape {
			end(v.DefiningOp().Operand(0))
		} else if f.roleOf(v) == sketch.Src && !slices.Contains(ends, v) {
			ends = append(ends, v)
		}
	}
	live, needed := edit.Live(edit.Body(f.Block()), f.yield.Operands())
	for _, op := range append(live, f.yield) {
		if op == f.yield || f.roleOf(op.Result(0)) == mixed {
			for _, v := range op.Operands() {
				end(v)
			}
		}
	}
	var fields []mlir.Value
	for _, in := range f.Inputs {
		if in.Role == sketch.Src && needed[in.Arg] {
			fields = append(fields, in.Arg)
		}
	}
	computed := slices.DeleteFunc(slices.Clone(ends), mlir.Value.IsArgument)
	ops, _ := edit.Live(live, computed)
	var work int64
	for _, op := range ops {
		if f.roleOf(op.Result(0)) == sketch.Src {
			work += gftensor.OpOf(op).Work(gftensor.TypesOf(op.Operands()), gftensor.TypeOf(op.Result(0)).Shape)
		}
	}
	// The gain has to be clear, since it costs a pass and memory.
	scattered := !gf.Stencil.Is(relation) && !gf.Ranges.Is(relation)
	before, after := work+gatherCost(fields, scattered), gatherCost(ends, scattered)+gatherCost(computed, false)/2
	if len(computed) == 0 || 2*before < 3*after || elementsOf(computed) > 2*elementsOf(fields) {
		f.Discard()
		return false, nil
	}
	names := edit.Summary(ops)
	for i, whole := range f.forEachSource(outer, ops, computed) {
		computed[i].ReplaceAllUsesWith(f.Arg(sketch.Src, whole))
	}
	edit.Note(f.replace(r), "hoisted to once per source: %s", names)
	return true, nil
}

// hasSourceWork is a quick test for an op on nothing but sources' fields and parameters.
func hasSourceWork(apply mlir.Operation) bool {
	args := apply.Region(gf.EdgeRegion).First().Arguments()
	sources := len(gf.Apply.Group(apply, "src"))
	others := args[sources : len(args)-len(gf.Apply.Group(apply, "params"))]
	return slices.ContainsFunc(args[:sources], func(field mlir.Value) bool {
		return slices.ContainsFunc(field.Users(), func(user mlir.Operation) bool {
			return user.NumResults() > 0 && !slices.ContainsFunc(user.Operands(), func(v mlir.Value) bool { return slices.Contains(others, v) })
		})
	})
}

// forEachSource returns whole tensors of some values, which the given ops compute.
func (f *edgeFunction) forEachSource(b mlir.Builder, ops []mlir.Operation, values []mlir.Value) []mlir.Value {
	s, mapping := sketch.New(b), map[mlir.Value]mlir.Value{}
	for _, in := range f.Inputs {
		switch in.Role {
		case sketch.Src:
			mapping[in.Arg] = s.Arg(sketch.Fields, in.Whole)
		case sketch.Params:
			mapping[in.Arg] = s.Arg(sketch.Params, in.Whole)
		}
	}
	for _, op := range ops {
		s.Clone(op, mapping)
	}
	each := s.Map(rowsOf(b, gf.Apply.Group(f.apply, "src")[0]), edit.Mapped(values, mapping), nil)
	if label := f.apply.Attr("label"); !label.IsNil() {
		each.SetAttr("label", label)
	}
	return each.Results()
}
