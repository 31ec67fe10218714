package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// scratch returns memory for a value of every member of the batch.
func (e *emitter) scratch(t gftensor.Type) tensor { return e.batched(t, 1, e.batch) }

// batched returns room for some values of each of a number of lanes.
func (e *emitter) batched(t gftensor.Type, values, lanes int64) tensor {
	return tensor{t, &memory{buffer: e.allocate(t.DType, values*t.Shape.Elements()*lanes), dtype: t.DType, interleaved: lanes}}
}

func (e *emitter) allocate(d gftensor.DType, elements int64) mlir.Value {
	t := inKernel(gftensor.Type{Shape: gftensor.Shape{max(elements, 1)}, DType: d}.Buffer(e.entry.Context()))
	if bytes := elements*d.Bytes() + cacheLine; e.stackUsed+bytes <= stackBytes {
		e.stackUsed += bytes
		return e.entry.Alloca(t, cacheLine)
	}
	e.onHeap, e.heapUsed = append(e.onHeap, e.entry.Alloc(t, cacheLine)), min(e.heapUsed+elements*d.Bytes(), 1<<60)
	return e.onHeap[len(e.onHeap)-1]
}

func (e *emitter) scratchFor(values []tensor) []tensor {
	places := make([]tensor, len(values))
	for i, value := range values {
		places[i] = e.scratch(value.Type)
	}
	return places
}

// stage computes a tensor now.
func (e *emitter) stage(b std.Builder, t tensor) tensor {
	place := e.scratch(t.Type)
	e.copy(b, place, t)
	return place
}

func (e *emitter) stageAll(b std.Builder, values []tensor) []tensor {
	places := e.scratchFor(values)
	e.assign(b, places, values)
	return places
}

// inMemory returns a tensor that can be addressed, staging it unless it is one.
func (e *emitter) inMemory(b std.Builder, t tensor) tensor {
	if _, addressed := t.tile.(*memory); addressed {
		return t
	}
	return e.stage(b, t)
}

func (e *emitter) copy(b std.Builder, place, value tensor) {
	e.assign(b, []tensor{place}, []tensor{value})
}

func (e *emitter) clear(b std.Builder, place tensor) {
	e.copy(b, place, tensor{place.Type, &uniform{literal(b, place.DType, gftensor.Literal{})}})
}

func (e *emitter) zeros(b std.Builder, t gftensor.Type) tensor {
	place := e.scratch(t)
	e.clear(b, place)
	return place
}

// addInto adds a value to a place in memory, in the dtype of that.
func (e *emitter) addInto(b std.Builder, place, value tensor) {
	operands := []tensor{place, cast(b, value, place.DType)}
	e.copy(b, place, tensor{place.Type, &pointwise{op: gftensor.Add, operands: operands, result: place.DType, location: b.Location()}})
}

// width returns how many elements of one value a vector holds here.
func (e *emitter) width() int64 {
	if e.batch > 1 {
		return 1
	}
	return e.Lanes
}

// assign writes values to places in memory. Those of one shape share a loop, in
// which a piece of each is read before any is written.
func (e *emitter) assign(b std.Builder, places, values []tensor) {
	for i, leader := range places {
		sameShape := func(t tensor) bool { return slices.Equal(t.Shape, leader.Shape) }
		if slices.ContainsFunc(places[:i], sameShape) {
			continue
		}
		width, unroll := e.width(), e.Unroll
		if width > 1 && slices.ContainsFunc(values, func(t tensor) bool { return sameShape(t) && hasLongChain(t) }) {
			width, unroll = interleaved*width, max(unroll/interleaved, 1)
		}
		forEach(b, leader.Shape, width, unroll, func(p *piece) {
			computed := make([]mlir.Value, len(places))
			for k, place := range places {
				if sameShape(place) {
					computed[k] = values[k].read(p)
				}
			}
			for k, place := range places {
				if sameShape(place) {
					place.tile.(*memory).write(p, computed[k])
				}
			}
		})
	}
}
