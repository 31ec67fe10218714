package rt

import (
	"fmt"
	"hash/crc64"

	"github.com/graphfold/graphfold/internal/rt/mpi"
)

// Elements describes the rows of a buffer.
type Elements struct {
	// DType is as users write it, and Width its bytes.
	DType  string `json:"dtype"`
	Width  int64  `json:"width"`
	PerRow int64  `json:"per_row"`
}

func (e Elements) rowBytes() int64 { return e.Width * e.PerRow }

// An Action is what a Collective does.
type Action string

// The actions, as the ops of gf_task describe them.
const (
	CountRows Action = "count"
	Pack      Action = "pack"
	Exchange  Action = "exchange"
	Unpack    Action = "unpack"
	AllSum    Action = "sum"
	AllMax    Action = "max"
	AllSame   Action = "same"
)

// A Collective is a step of a program that runs on several ranks, from the buffer in one slot to that in another.
type Collective struct {
	Action Action `json:"action"`
	From   int    `json:"from"`
	To     int    `json:"to"`
	Elements
	// Part has a Halo, and the Rows that are counted or, of the buffer in Own if there is one, unpacked.
	Part    PartRows `json:"part"`
	Own     int      `json:"own"`
	Reverse bool     `json:"reverse,omitempty"`
	// Done gets an exchange, for a Wait.
	Done int `json:"done"`
}

// PartRows selects rows of the Halo in a slot.
type PartRows struct {
	Slot int       `json:"slot"`
	Rows Selection `json:"rows,omitempty"`
}

func (r *run) collective(c *Collective) (err error) {
	h, _ := r.slots[c.Part.Slot].Object.(*Halo)
	from, to := r.slots[c.From].Buffer, r.slots[c.To].Buffer
	switch c.Action {
	case CountRows:
		r.slots[c.To].Size = h.spans(c.Part.Rows)[0].Len()
	case Pack:
		h.pack(to.data, from.data, c.rowBytes(), c.Reverse)
	case Exchange:
		r.slots[c.Done].Object, err = h.exchange(to, from, c.Elements, c.Reverse)
	case Unpack:
		r.unpack(c, h, to, from)
	default:
		err = r.allReduce(c, to, from)
	}
	return err
}

func (r *run) unpack(c *Collective, h *Halo, to, from *Buffer) {
	if c.Own != NoSlot {
		for _, span := range h.spans(c.Part.Rows) {
			copy(span.of(to.data, c.rowBytes()), span.of(r.slots[c.Own].Buffer.data, c.rowBytes()))
		}
	}
	switch {
	case !c.Reverse:
		copy(to.data[h.Owned*c.rowBytes():], from.data)
	case c.Width == 4:
		addReturned(h, View[float32](to), View[float32](from), c.PerRow)
	default:
		addReturned(h, View[float64](to), View[float64](from), c.PerRow)
	}
}

func (r *run) allReduce(c *Collective, to, from *Buffer) error {
	world, err := mpi.Open()
	if err != nil {
		return err
	}
	if c.Action == AllSame {
		// The greatest of a checksum and the greatest of its complement belong together only if all are equal.
		sum := int64(crc64.Checksum(from.data, crc64.MakeTable(crc64.ECMA))) + from.Size()
		extremes := []int64{sum, ^sum}
		err := world.Reduce(r.ctx, "the start of a gradient", As[byte](extremes), combiner[int64](AllMax))
		View[bool](to)[0] = extremes[0] == ^extremes[1]
		return err
	}
	copy(to.data, from.data)
	what := fmt.Sprintf("all_%s of %d %s", c.Action, from.Size()/c.Width, c.DType)
	return world.Reduce(r.ctx, what, to.data, combiners[c.DType](c.Action))
}

var combiners = map[string]func(Action) func(into, left, right []byte){
	"int32": combiner[int32], "int64": combiner[int64], "float32": combiner[float32], "float64": combiner[float64],
}

func combiner[T int32 | int64 | float32 | float64](action Action) func(into, left, right []byte) {
	return func(into, left, right []byte) {
		result, others := As[T](into), As[T](right)
		for i, x := range As[T](left) {
			if action == AllSum {
				result[i] = x + others[i]
			} else {
				result[i] = max(x, others[i])
			}
		}
	}
}
