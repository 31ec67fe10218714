package fold

import (
	"cmp"

	"github.com/graphfold/graphfold/internal/expr"
)

// A Reducer says how the messages of a row combine. The zero value is Sum.
type Reducer struct {
	name  string
	empty any
}

// Sum adds messages; a row with no edge gives 0.
func Sum() Reducer { return Reducer{} }

// Mean averages messages. A row with no edge gives empty, a plain number.
func Mean(empty any) Reducer { return Reducer{"mean", empty} }

// Max takes the largest message, or NaN if one is. A row with no edge gives
// empty, a plain number that takes no part in any other row.
func Max(empty any) Reducer { return Reducer{"max", empty} }

// Min is Max for the smallest message.
func Min(empty any) Reducer { return Reducer{"min", empty} }

func (r Reducer) resolve() (expr.Reducer, error) {
	if r.empty == nil {
		r.empty = 0
	}
	empty, err := number(r.empty)
	return expr.Reducer{Name: cmp.Or(r.name, "sum"), Empty: empty}, err
}

func (r Reducer) String() string {
	resolved, _ := r.resolve() // A bad value is reported by the call that uses it.
	return resolved.String()
}
