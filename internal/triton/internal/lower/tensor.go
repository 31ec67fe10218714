package lower

import (
	"encoding/binary"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/mlir"
)

// A tensor gives its elements at any place.
type tensor struct {
	gftensor.Type
	at func(place) tile.Value
	// members are the rows and edges between which it differs.
	members []*tile.Axis
	// cost is roughly the instructions for one element, and depth how many lanes each of a read's lanes takes on the way.
	cost, depth int64
	// memory is set if it is there in row-major order, and held if it is whole in registers.
	memory *memory
	held   *held
	// partial says that it exists only at the place for which a separable fold is running.
	partial bool
}

// held is the elements of a tensor, at a place that covers it.
type held struct {
	place
	tile.Value
}

const (
	// A tensor up to the cost of cheap is computed again where that saves moving it between threads, and one up to affordable where that saves scratch.
	cheap, affordable = 24, 96
	// pickCost is that of reading registers at other coordinates, and costly that of a sum or a product.
	pickCost, costly = 8, 1 << 10
)

// A reading is a tensor at a place.
type reading struct {
	*tensor
	coordinates string
}

// read returns the elements of a tensor at a place of any shape that it broadcasts to.
func (e *emitter) read(t *tensor, at place) tile.Value {
	at = e.project(at, t.Shape)
	var ids []byte
	for _, c := range at {
		ids = binary.AppendUvarint(ids, uint64(c.id))
	}
	key := reading{t, string(ids)}
	for _, known := range e.known {
		if v, ok := known[key]; ok {
			return v
		}
	}
	v := t.at(at)
	e.known[len(e.known)-1][key] = v
	return v
}

// only returns the element of a tensor that has one.
func (e *emitter) only(t *tensor) tile.Value { return e.read(t, e.whole(t.Shape)) }

func uniform(t gftensor.Type, v tile.Value) *tensor {
	return &tensor{Type: t, at: func(place) tile.Value { return v }, members: v.Axes, depth: 1}
}

func (e *emitter) literal(d gftensor.DType, element gftensor.Literal) tile.Value {
	switch {
	case gftensor.Halves.Has(d): // No constant has one; this is the zero of an empty tensor.
		return e.Int(stored(e.Context(), d), 0)
	case d.IsFloat():
		return tile.Value{Value: e.Std.Constant(d.MLIR(e.Context()), element.Float)}
	}
	return e.Int(d.MLIR(e.Context()), element.Int)
}

func (e *emitter) zero(d gftensor.DType) tile.Value { return e.literal(d, gftensor.Literal{}) }

// derived returns a tensor that reads some others.
func derived(t gftensor.Type, cost int64, operands []*tensor, at func(place) tile.Value) *tensor {
	result := &tensor{Type: t, at: at, cost: cost, depth: 1}
	for _, x := range operands {
		result.members, result.partial = tile.Union(result.members, x.members), result.partial || x.partial
		result.cost, result.depth = min(result.cost+x.cost, costly), max(result.depth, x.depth)
	}
	return result
}

// room returns how many elements of each of some members fit in registers.
func (e *emitter) room(members []*tile.Axis) int64 {
	return max(e.tiling.Elements/tile.Volume(members), 1)
}

// cutFor returns the parts in which a tensor is read for some members.
func (e *emitter) cutFor(t *tensor, members []*tile.Axis) cut {
	return cutOf(t.Shape, e.room(members)/t.depth, unbounded)
}

func (e *emitter) fits(t *tensor) bool { return e.cutFor(t, t.members).parts() == 1 }

// define gives a value of the launch its tensor.
func (e *emitter) define(v mlir.Value, t *tensor) {
	entry, users := gftensor.OpOf(v.DefiningOp()), v.Users()
	// A stage follows each pointwise op that would otherwise be computed twice.
	repeated := len(users) > 1 && (entry == nil || entry.Kind != gftensor.Pointwise) ||
		slices.ContainsFunc(users, func(user mlir.Operation) bool { return user.Block() != v.Block() })
	if t.Shape.Elements() == 0 {
		t = uniform(t.Type, e.zero(t.DType))
	} else if repeated || e.fits(t) {
		t = e.keep(t)
	}
	e.tensors[v] = t
}

// keep returns a tensor that can be read many times.
func (e *emitter) keep(t *tensor) *tensor {
	switch {
	case t.partial || t.held != nil || t.cost == 0 || t.Shape.Elements() == 0:
		return t
	case e.fits(t):
		e.indivisible = e.indivisible || t.cost >= costly && len(t.members) > 0
		at := e.whole(t.Shape)
		kept := e.holding(t.Type, t.members, held{at, e.read(t, at)})
		if t.cost <= cheap {
			kept.cost, kept.memory = t.cost, t.memory
			kept.at = func(at place) tile.Value {
				return e.renamedOr(kept.held, at, func() tile.Value { return e.read(t, at) })
			}
		}
		return kept
	case t.cost > affordable:
		return e.reader(e.spill(t))
	}
	return t
}

// holding returns the tensor of what is in registers.
func (e *emitter) holding(t gftensor.Type, members []*tile.Axis, h held) *tensor {
	return &tensor{Type: t, members: members, cost: pickCost, depth: 1, held: &h, at: func(at place) tile.Value {
		return e.renamedOr(&h, at, func() tile.Value {
			var axes []*tile.Axis
			var indices []tile.Value
			for i, own := range h.place {
				if own.along != nil {
					axes, indices = append(axes, own.along), append(indices, at[i].Value)
				}
			}
			return e.Pick(h.Value, axes, indices)
		})
	}}
}

// renamedOr returns what is held, if a place covers it lane for lane, and otherwise what a function gives.
func (e *emitter) renamedOr(h *held, at place, otherwise func() tile.Value) tile.Value {
	names, taken := map[*tile.Axis]*tile.Axis{}, map[*tile.Axis]bool{}
	for i, own := range h.place {
		if to := at[i].along; own.along != nil && h.Has(own.along) {
			if to == nil || to.Size != own.along.Size || taken[to] {
				return otherwise()
			}
			names[own.along], taken[to] = to, true
		}
	}
	return e.Rename(h.Value, names)
}

// isPadless reports whether the elements of a shape are the first lanes of a place that covers it.
func isPadless(shape gftensor.Shape) bool {
	inner := launches.WithoutUnitAxes(shape)
	return len(inner) == 0 || launches.Padded(inner[1:]) == inner[1:].Elements()
}
