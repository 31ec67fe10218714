package transform

import (
	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A walk is how a kind of space is visited, in terms of buffers and indices. A
// new kind of relation needs only another of these.
type walk struct {
	rows, edges func(z *bufferizer, space mlir.Operation) mlir.Value
	// bounds gives the range of a row's items; operands are the space's, inside the launch.
	bounds func(b std.Builder, space mlir.Operation, operands []mlir.Value, row mlir.Value) (begin, end mlir.Value)
	// ends gives the source and the number of the edge at an item.
	ends func(b std.Builder, operands []mlir.Value, item mlir.Value) (source, edge mlir.Value)
}

func loadIndex(b std.Builder, buffer, at mlir.Value) mlir.Value {
	return b.Op(gfkernel.LoadIndex.Name, b.Context().Index(), buffer, at)
}

func itemItself(_ std.Builder, _ []mlir.Value, item mlir.Value) (source, edge mlir.Value) {
	return item, item
}

func itemCount(z *bufferizer, space mlir.Operation) mlir.Value { return z.lowered[space.Operand(0)] }

var walks = map[string]walk{
	gfiter.CompressedRows.Name: {
		edges: func(z *bufferizer, space mlir.Operation) mlir.Value { return z.b.Len(z.lowered[space.Operand(1)]) },
		rows: func(z *bufferizer, space mlir.Operation) mlir.Value {
			return z.b.Add(z.b.Len(z.lowered[space.Operand(0)]), z.b.Index(-1))
		},
		bounds: func(b std.Builder, _ mlir.Operation, arrays []mlir.Value, row mlir.Value) (begin, end mlir.Value) {
			return loadIndex(b, arrays[0], row), loadIndex(b, arrays[0], b.Add(row, b.Index(1)))
		},
		ends: func(b std.Builder, arrays []mlir.Value, item mlir.Value) (source, edge mlir.Value) {
			if source, edge = loadIndex(b, arrays[1], item), item; len(arrays) > 2 {
				edge = loadIndex(b, arrays[2], item)
			}
			return source, edge
		},
	},
	gfiter.Rows.Name: {rows: itemCount},
	gfiter.Blocks.Name: {
		edges: itemCount,
		rows: func(z *bufferizer, space mlir.Operation) mlir.Value {
			size := space.Attr("size").Int()
			return z.b.Div(z.b.Add(z.lowered[space.Operand(0)], z.b.Index(size-1)), z.b.Index(size))
		},
		bounds: func(b std.Builder, space mlir.Operation, count []mlir.Value, row mlir.Value) (begin, end mlir.Value) {
			size := b.Index(space.Attr("size").Int())
			begin = b.Mul(row, size)
			return begin, b.Min(b.Add(begin, size), count[0])
		},
		ends: itemItself,
	},
	gfiter.Single.Name: {
		edges: itemCount,
		rows:  func(z *bufferizer, _ mlir.Operation) mlir.Value { return z.b.Index(1) },
		bounds: func(b std.Builder, _ mlir.Operation, count []mlir.Value, _ mlir.Value) (begin, end mlir.Value) {
			return b.Index(0), count[0]
		},
		ends: itemItself,
	},
}
