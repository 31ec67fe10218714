package sketch

import (
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A Reducer is the symbol of a gf.reducer, with the values of its parameters.
type Reducer struct {
	Name   string
	Params []mlir.Value
}

// ReducerOf returns the gf.reducer of an apply; it is nil if there is none.
func ReducerOf(apply mlir.Operation) mlir.Operation {
	if symbol := apply.Attr("reducer"); !symbol.IsNil() {
		return apply.LookupSymbol(symbol.Symbol())
	}
	return mlir.Operation{}
}

// A Body builds a region from its arguments, and returns what it yields.
type Body = func(b mlir.Builder, args []mlir.Value) []mlir.Value

// An Algebra is a reducer to be declared. A nil Lift or Finalize passes its values on.
type Algebra struct {
	Name                              string
	Commutative                       bool
	Messages, State, Params           []mlir.Type
	Identity, Lift, Combine, Finalize Body
}

// Declare makes the gf.reducer just before a function, and returns its symbol.
func (a Algebra) Declare(b mlir.Builder, function mlir.Operation) string {
	op := gf.DeclareReducer(b.Before(function), a.Name, a.Commutative)
	bodies := []Body{a.Identity, a.Lift, a.Combine, a.Finalize}
	for i, args := range [][]mlir.Type{nil, a.Messages, slices.Concat(a.State, a.State), a.State} {
		if bodies[i] == nil {
			bodies[i] = func(_ mlir.Builder, all []mlir.Value) []mlir.Value { return all[:len(args)] }
		}
		edit.Fill(b, op.Region(i), gf.Yield, slices.Concat(args, a.Params), bodies[i])
	}
	return op.Attr("sym_name").Str()
}

// Reducers declares those that a function needs, each once, so that equal applies can merge.
type Reducers struct {
	Function mlir.Operation
	declared map[string]string
}

func (r *Reducers) declare(b mlir.Builder, a Algebra) string {
	key := fmt.Sprint(a.Name, a.State)
	if r.declared == nil {
		r.declared = map[string]string{}
	}
	if r.declared[key] == "" {
		r.declared[key] = a.Declare(b, r.Function)
	}
	return r.declared[key]
}

// Sum returns the reducer that adds up each of some messages.
func (r *Reducers) Sum(b mlir.Builder, messages []mlir.Value) Reducer {
	if len(messages) == 0 {
		return Reducer{}
	}
	state := mlir.TypesOf(messages)
	return Reducer{Name: r.declare(b, Algebra{
		Name: "plain_sum", Commutative: true, Messages: state, State: state,
		Identity: func(b mlir.Builder, _ []mlir.Value) []mlir.Value {
			return edit.Map(messages, func(v mlir.Value) mlir.Value {
				return gftensor.Builder{Builder: b}.Full(gftensor.TypeOf(v), gftensor.Literal{})
			})
		},
		Combine: func(b mlir.Builder, pair []mlir.Value) (sums []mlir.Value) {
			for i := range state {
				sums = append(sums, gftensor.Builder{Builder: b}.Add(pair[i], pair[len(state)+i]))
			}
			return sums
		},
	})}
}

// Bare returns the reducer of an apply without its lift and finalize.
func (r *Reducers) Bare(b mlir.Builder, apply mlir.Operation) Reducer {
	whole, params := ReducerOf(apply), gf.Apply.Group(apply, "reducer_params")
	state := mlir.TypesOf(edit.Yielded(whole.Region(gf.IdentityRegion)))
	copyOf := func(region int) Body {
		return func(b mlir.Builder, args []mlir.Value) []mlir.Value {
			return edit.Inline(b, whole.Region(region), args)
		}
	}
	return Reducer{Params: params, Name: r.declare(b, Algebra{
		Name: apply.Attr("reducer").Symbol() + "_state", Commutative: !whole.Attr("commutative").IsNil(),
		Messages: state, State: state, Params: mlir.TypesOf(params),
		Identity: copyOf(gf.IdentityRegion), Combine: copyOf(gf.CombineRegion),
	})}
}
