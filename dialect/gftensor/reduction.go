package gftensor

import "slices"

func reduction(name, doc string, combine *Op, accepts Class, identity func(DType) Literal) *Op {
	return declare(Op{
		Name: name, Doc: doc, Kind: Reduction, Operands: []string{"input"}, Attributes: []string{"axes"}, Accepts: accepts,
		Cost: combine.Cost, Combine: combine, Identity: identity, fold: foldUnchangedType,
	})
}

// Reductions. Over no elements, each gives its identity.
var (
	ReduceSum = reduction("reduce_sum", "The sum along the axes.", Add, Numbers, func(DType) Literal { return Literal{} }).
			derived(func(d Derivation) value { return d.BroadcastLike(d.unreduced(d.G), d.X[0]) })
	ReduceMax = reduction("reduce_max", "The maximum along the axes.", Maximum, Numbers, DType.Lowest).derived(sharedByWinners("reduce_max"))
	ReduceMin = reduction("reduce_min", "The minimum along the axes.", Minimum, Numbers, DType.Highest).derived(sharedByWinners("reduce_min"))
	ReduceAny = reduction("reduce_any", "Whether any element along the axes is true.", Or, Bools, DType.Lowest)
	ReduceAll = reduction("reduce_all", "Whether every element along the axes is true.", And, Bools, DType.Highest)
)

// unreduced gives a reduced value its axes back, with size 1.
func (d Derivation) unreduced(x value) value {
	shape := slices.Clone(TypeOf(d.X[0]).Shape)
	for _, axis := range d.Axes {
		shape[axis] = 1
	}
	return d.Reshape(x, shape)
}

// sharedByWinners takes the extreme again, since a known result may have been
// rounded otherwise than the input that it is compared with.
func sharedByWinners(reduction string) Rule {
	return func(d Derivation) value {
		wins := d.Wins(d.X[0], d.unreduced(d.with(reduction, d.Params, d.X[0])))
		ties := d.with("reduce_sum", d.Params, d.Cast(wins, TypeOf(d.G).DType))
		return d.Where(wins, d.unreduced(d.Div(d.G, ties)), d.N(0))
	}
}
