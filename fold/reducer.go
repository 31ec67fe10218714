package fold

import (
	"cmp"

	"github.com/graphfold/graphfold/internal/expr"
)

// A Reducer says how the messages of a row combine. The zero value is Sum.
type Reducer struct {
	name  string
	empty any
	rules *Rules
}

// Sum adds messages; a row with no edge gives 0.
func Sum() Reducer { return Reducer{} }

// Mean averages messages. A row with no edge gives empty, a plain number.
func Mean(empty any) Reducer { return Reducer{name: "mean", empty: empty} }

// Max takes the largest message, or NaN if one is. A row with no edge gives
// empty, a plain number that takes no part in any other row.
func Max(empty any) Reducer { return Reducer{name: "max", empty: empty} }

// Min is Max for the smallest message.
func Min(empty any) Reducer { return Reducer{name: "min", empty: empty} }

// Prod multiplies messages; a row with no edge gives 1.
func Prod() Reducer { return Reducer{name: "prod"} }

// OnlineSoftmax takes two messages, a score of shape [heads...] and a value of
// shape [heads..., rest...], and sums the values weighted by the softmax of the
// row's scores. A score of -Inf masks its edge; a row with no other gives 0.
func OnlineSoftmax() Reducer { return Reducer{name: "online_softmax"} }

// Rules define a reducer over a state of one or more values. Like an edge
// function, each runs once a call, to record what it computes.
type Rules struct {
	Name string
	// Identity gives the state of a row with no edge. Plain numbers take the shape and dtype that Lift gives.
	Identity func() []Operand
	// Lift makes a state of one edge's messages. If it is nil, they are the state.
	Lift func(messages []*Tensor) []Operand
	// Combine must be associative.
	Combine func(left, right []*Tensor) []Operand
	// Finalize gives a row's results. If it is nil, they are the state.
	Finalize func(state []*Tensor) []Operand
	// Commutative lets messages combine in any order, and not only in edge order.
	Commutative bool
}

// Custom returns the reducer that the rules define.
func Custom(rules Rules) Reducer { return Reducer{name: cmp.Or(rules.Name, "custom"), rules: &rules} }

func (r Reducer) resolve() (expr.Reducer, error) {
	if r.empty == nil {
		r.empty = 0
	}
	empty, err := number(r.empty)
	return expr.Reducer{Name: cmp.Or(r.name, "sum"), Empty: empty}, err
}

func (r Reducer) String() string {
	if r.rules != nil {
		return r.name
	}
	resolved, _ := r.resolve() // A bad value is reported by the call that uses it.
	return resolved.String()
}
