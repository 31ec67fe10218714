package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// An edgeFunction is that of an apply, open to changes and to new inputs.
type edgeFunction struct {
	*sketch.Sketch
	apply mlir.Operation
	// yield holds the results, so that they follow replacements.
	yield mlir.Operation
	roles map[mlir.Value]sketch.Role
}

// mixed is the role of a value that differs between edges with the same source, and between those with the same destination.
const mixed = sketch.Edges

func openEdgeFunction(b mlir.Builder, apply mlir.Operation) *edgeFunction {
	f := &edgeFunction{Sketch: sketch.New(b), apply: apply, roles: map[mlir.Value]sketch.Role{}}
	f.yield = f.Create(mlir.OpSpec{Name: gf.Yield.Name, Operands: f.Edge(apply)})
	return f
}

// inputOf returns the input that a value is; its Whole is nil if there is none.
func (f *edgeFunction) inputOf(v mlir.Value) sketch.Input {
	if at := slices.IndexFunc(f.Inputs, func(in sketch.Input) bool { return in.Arg == v }); at >= 0 {
		return f.Inputs[at]
	}
	return sketch.Input{}
}

// roleOf returns the narrowest role that a tensor of all of a value's instances could have.
func (f *edgeFunction) roleOf(v mlir.Value) sketch.Role {
	if v.IsArgument() {
		return f.inputOf(v).Role
	}
	role, known := f.roles[v]
	if !known {
		role = sketch.Params
		for _, operand := range v.DefiningOp().Operands() {
			if other := f.roleOf(operand); role == sketch.Params {
				role = other
			} else if other != sketch.Params && other != role {
				role = mixed
			}
		}
		f.roles[v] = role
	}
	return role
}

// replace puts an apply with the present function in the place of the original, and returns it.
func (f *edgeFunction) replace(r *mlir.Rewriter) mlir.Operation {
	defer f.Discard()
	old, b := f.apply, r.Before(f.apply).At(f.apply.Location())
	live, needed := edit.Live(edit.Body(f.Block()), f.yield.Operands())
	groups := mlir.Groups{"relation": {old.Operand(0)}, "reducer_params": gf.Apply.Group(old, "reducer_params")}
	var args []mlir.Value
	for _, role := range sketch.EdgeRoles {
		for _, in := range f.Inputs {
			if in.Role == role && (needed[in.Arg] || (role == sketch.Dst || role == sketch.Params) && slices.Contains(gf.Apply.Group(old, string(role)), in.Whole)) {
				groups[string(role)], args = append(groups[string(role)], in.Whole), append(args, in.Arg)
			}
		}
	}
	apply := gf.Apply.Create(b, groups, mlir.TypesOf(old.Results()), old.Attrs())
	edit.Fill(b, apply.Region(gf.EdgeRegion), gf.Yield, mlir.TypesOf(args), edit.Repeating(live, args, f.yield.Operands()))
	if node := old.Region(gf.NodeRegion); !node.IsEmpty() {
		dst, params, all := groups["dst"], groups["params"], node.First().Arguments()
		aggregate := all[len(gf.Apply.Group(old, "dst")) : len(all)-len(gf.Apply.Group(old, "params"))]
		edit.Fill(b, apply.Region(gf.NodeRegion), gf.Yield, slices.Concat(rowTypes(dst), mlir.TypesOf(aggregate), mlir.TypesOf(params)), func(b mlir.Builder, args []mlir.Value) []mlir.Value {
			pick := func(group string, from []mlir.Value) []mlir.Value {
				return edit.Map(gf.Apply.Group(old, group), func(whole mlir.Value) mlir.Value { return from[slices.Index(groups[group], whole)] })
			}
			return edit.Inline(b, node, pick("dst", args), args[len(dst):][:len(aggregate)], pick("params", args[len(dst)+len(aggregate):]))
		})
	}
	r.ReplaceOp(old, apply.Results()...)
	return apply
}

// forwardOf returns the op that says what a relation is, or nil.
func forwardOf(relation mlir.Value) mlir.Operation {
	op := relation.DefiningOp()
	for gf.Reversible.Is(op) {
		op = op.Operand(0).DefiningOp()
	}
	return op
}
