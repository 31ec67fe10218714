package gf

import (
	"cmp"
	"errors"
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
)

// Reducer is an algebra that combines messages.
var Reducer = &mlir.OpDef{
	Name: "gf.reducer",
	Doc: "An algebra over a state of one or more tensors. combine must be associative, with identity as its " +
		"unit; unless it is commutative, messages combine in edge order. The arguments of identity are " +
		"parameters, which every other region takes after its own.",
	Properties: []mlir.PropertyDef{check.Commutative},
	Regions: []mlir.RegionDef{
		{Name: "identity", Terminator: "gf.yield"},
		{Name: "lift", Terminator: "gf.yield"},
		{Name: "combine", Terminator: "gf.yield"},
		{Name: "finalize", Terminator: "gf.yield"},
	},
	Traits: mlir.Symbol | mlir.IsolatedFromAbove,
	Verify: verifyReducer,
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
	)
}
