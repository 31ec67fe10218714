package gfkernel

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/graphfold/graphfold/mlir"
)

// A Tiling says how a launch runs on a device. Each field is a power of two.
type Tiling struct {
	// Rows is how many rows one program takes in step.
	Rows int64
	// Edges is how many items of each of them a commutative fold takes at once.
	Edges int64
	// Elements is the most of one value, over all those, that stay in registers. A wider value goes a part at a time.
	Elements int64
	// Warps is how many run one program.
	Warps int64
}

func (t *Tiling) fields() []scheduleField {
	return []scheduleField{{"rows", &t.Rows, 1, 1024}, {"edges", &t.Edges, 1, 1024}, {"elements", &t.Elements, 1, 1 << 14}, {"warps", &t.Warps, 1, 16}}
}

func (t Tiling) String() string {
	return fmt.Sprintf("rows=%d edges=%d elements=%d warps=%d", t.Rows, t.Edges, t.Elements, t.Warps)
}

// TilingAttr is a Tiling as an attribute: one dictionary of its fields.
var TilingAttr = &mlir.AttrDef{
	Name: "gf_kernel.tiling", Doc: "How a launch runs on a device: rows, edges, elements and warps.",
	Verify: func(params []mlir.Attribute) error {
		_, err := parseTiling(params)
		return err
	},
}

func parseTiling(params []mlir.Attribute) (t Tiling, err error) {
	if len(params) != 1 || !params[0].IsDict() || len(params[0].Entries()) != len(t.fields()) {
		return t, errors.New("a tiling is one dictionary of rows, edges, elements and warps")
	}
	for _, field := range t.fields() {
		n := params[0].Entries()[field.name]
		if !n.IsInt() || n.Int() > field.high || bits.OnesCount64(uint64(n.Int())) != 1 || n.Int() < field.low {
			return t, fmt.Errorf("a tiling needs a power of two up to %d for %s", field.high, field.name)
		}
		*field.value = n.Int()
	}
	if t.Rows*t.Edges > t.Elements {
		return t, errors.New("a tiling needs an element for each edge of each row")
	}
	return t, nil
}

// Attr returns a valid tiling as an attribute.
func (t Tiling) Attr(ctx *mlir.Context) mlir.Attribute {
	entries := map[string]mlir.Attribute{}
	for _, field := range t.fields() {
		entries[field.name] = mlir.IntAttr(ctx.I64(), *field.value)
	}
	return TilingAttr.Get(ctx, ctx.DictAttr(entries))
}

// TilingOf returns the tiling of a launch that has one.
func TilingOf(launch mlir.Operation) Tiling {
	t, _ := parseTiling(TilingAttr.Params(launch.Attr("tiling"))) // The attribute has verified.
	return t
}
