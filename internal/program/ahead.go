package program

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/rt"
)

// An Argument is one of a program, with its type. A size has no dtype.
type Argument struct {
	rt.Value
	Type gftensor.Type
}

// Ahead returns the program of a body that is compiled ahead of time, which checks all its indices itself.
// Its arguments are those of the body, some of which are graphs, and then a spare size for each result. Only the rest are returned.
func Ahead(b *expr.Body, graphs, results []*expr.Node) (*Program, []Argument, error) {
	pending := expr.Pending(results)
	steps := slices.Concat(
		slices.DeleteFunc(slices.Clone(expr.WithHistory(pending)), func(step expr.Step) bool { return step.Node.Body() != nil }),
		slices.DeleteFunc(pending, func(step expr.Step) bool { return step.Node.Body() == nil }))
	a := newAbstractor(len(steps))
	defer a.release()
	a.ahead = true
	for _, arg := range b.Args {
		t := wholeType(arg)
		if slices.Contains(graphs, arg) {
			t = objectType
		}
		a.computed[arg] = a.input(t, nil, 0)
	}
	for range results {
		a.size(0)
	}
	a.survey(steps)
	a.flipped = flippedFactors(expr.Nested(steps), results)
	a.steps(steps)
	for _, result := range results {
		a.main.results = append(a.main.results, a.get(result, a.naturallyDynamic(result)))
	}
	var rest []Argument
	for i := len(b.Args) + len(results); i < len(a.arguments); i++ {
		rest = append(rest, Argument{a.arguments[i], a.types[a.main.args[i]]})
	}
	return a.Program, rest, a.err
}
