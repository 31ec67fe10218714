package gf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// The regions of a Reducer, by position.
const (
	IdentityRegion = iota
	LiftRegion
	CombineRegion
	FinalizeRegion
	ShareRegion
)

// Reducer is an algebra that combines messages.
var Reducer = &mlir.OpDef{
	Name: "gf.reducer",
	Doc: "An algebra over a state of one or more tensors. combine must be associative, with identity as its " +
		"unit; unless it is commutative, messages combine in edge order. The arguments of identity are " +
		"parameters, which every other region takes after its own. share, if there is one, takes one edge's state and " +
		"the row's, and gives a term; the terms' sum must finalize alike for any value of the row's state, and stands for it in gradients.",
	Properties: []mlir.PropertyDef{check.Commutative},
	Regions: []mlir.RegionDef{
		{Name: "identity", Terminator: "gf.yield"},
		{Name: "lift", Terminator: "gf.yield"},
		{Name: "combine", Terminator: "gf.yield"},
		{Name: "finalize", Terminator: "gf.yield"},
		{Name: "share", Terminator: "gf.yield", Optional: true},
	},
	Traits: mlir.Symbol | mlir.IsolatedFromAbove,
	Verify: verifyReducer,
}

// DeclareReducer creates a private Reducer, with empty regions, in a module. Its name is made unique there.
func DeclareReducer(b mlir.Builder, name string, commutative bool) mlir.Operation {
	ctx, unique := b.Context(), name
	for n := 2; !b.Block().Parent().LookupSymbol(unique).IsNil(); n++ {
		unique = fmt.Sprintf("%s_%d", name, n)
	}
	attrs := map[string]mlir.Attribute{"sym_name": ctx.StringAttr(unique), "sym_visibility": ctx.StringAttr("private")}
	if commutative {
		attrs["commutative"] = ctx.UnitAttr()
	}
	return Reducer.Create(b, nil, nil, attrs)
}

// A signature is what a reducer takes and gives.
type signature struct{ params, messages, results []mlir.Type }

func signatureOf(reducer mlir.Operation) signature {
	params := mlir.TypesOf(reducer.Region(IdentityRegion).First().Arguments())
	lifted := mlir.TypesOf(reducer.Region(LiftRegion).First().Arguments())
	return signature{
		params:   params,
		messages: lifted[:max(len(lifted)-len(params), 0)],
		results:  mlir.TypesOf(check.Yielded(reducer.Region(FinalizeRegion))),
	}
}

func verifyReducer(op mlir.Operation) error {
	s, state := signatureOf(op), mlir.TypesOf(check.Yielded(op.Region(IdentityRegion)))
	if len(state) == 0 || len(s.messages) == 0 || len(s.results) == 0 {
		return errors.New("needs at least one message, one value of state and one result")
	}
	for _, t := range slices.Concat(s.params, s.messages) {
		if !gftensor.StaticTensor.Accepts(t) {
			return op.Errorf("has a message or parameter of type %s, which is no tensor of static shape", t)
		}
	}
	lift, combine, finalize := op.Region(LiftRegion), op.Region(CombineRegion), op.Region(FinalizeRegion)
	var shareErr error
	if share := op.Region(ShareRegion); !share.IsEmpty() {
		shareErr = cmp.Or(
			check.Types("share arguments", share.First().Arguments(), "two states and the parameters are", slices.Concat(state, state, s.params)),
			check.Types("a share yield", check.Yielded(share), "the state is", state),
			check.Body("share", share, "gf.yield"),
		)
	}
	return cmp.Or(
		check.Types("lift arguments", lift.First().Arguments(), "messages and parameters are", slices.Concat(s.messages, s.params)),
		check.Types("a lift yield", check.Yielded(lift), "the state is", state),
		check.Types("combine arguments", combine.First().Arguments(), "two states and the parameters are", slices.Concat(state, state, s.params)),
		check.Types("a combine yield", check.Yielded(combine), "the state is", state),
		check.Types("finalize arguments", finalize.First().Arguments(), "the state and the parameters are", slices.Concat(state, s.params)),
		check.Body("identity", op.Region(IdentityRegion), "gf.yield"),
		check.Body("lift", lift, "gf.yield"),
		check.Body("combine", combine, "gf.yield"),
		check.Body("finalize", finalize, "gf.yield"),
		shareErr,
	)
}
