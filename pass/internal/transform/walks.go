package transform

import (
	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A walk is how a kind of space is visited, in terms of buffers and indices. A
// new kind of relation needs only another of these.
type walk struct {
	// rows and edges count, on the host, from the space's operands. edges is nil if they have no numbers.
	rows, edges count
	// balance returns the operand with the running count of the rows' work, if there is one.
	balance func(x []mlir.Value) mlir.Value
	// row gives the row that a launch visits at a slot; if it is nil, the slot is the row.
	row func(s site) mlir.Value
	// items gives the current row's edges.
	items func(s site) items
}

// A host computes sizes outside the launches.
type host struct {
	std.Builder
	space  mlir.Operation
	length func(array mlir.Value) mlir.Value
}

type count = func(h host, x []mlir.Value) mlir.Value

// A site is a place in a launch, with the space's operands x as they are there.
type site struct {
	std.Builder
	space mlir.Operation
	x     []mlir.Value
	slot  mlir.Value
}

// items are a range, and what each of its indices stands for.
type items struct {
	begin, end mlir.Value
	attrs      std.Attrs
	// source is the item itself if it is nil, and so is number. tag is nil if there are none.
	source, number, tag func(b std.Builder, item mlir.Value) mlir.Value
}

func through(buffer mlir.Value) func(std.Builder, mlir.Value) mlir.Value {
	return func(b std.Builder, item mlir.Value) mlir.Value { return edit.LoadIndex(b, buffer, item) }
}

// between returns the range from one offset to the next.
func (s site) between(offsets, at mlir.Value) items {
	return items{begin: edit.LoadIndex(s.Builder, offsets, at), end: edit.LoadIndex(s.Builder, offsets, s.Add(at, s.Index(1)))}
}

// adjoining marks items that are positions in arrays which all rows share.
func (s site) adjoining() std.Attrs { return std.Attrs{"adjoins": s.Context().UnitAttr()} }

func operand(i int) count  { return func(_ host, x []mlir.Value) mlir.Value { return x[i] } }
func lengthOf(i int) count { return func(h host, x []mlir.Value) mlir.Value { return h.length(x[i]) } }

func balancedBy(i int) func([]mlir.Value) mlir.Value {
	return func(x []mlir.Value) mlir.Value { return x[i] }
}

// spaceOf gives the kind of space of each kind of relation.
var spaceOf = map[string]*mlir.OpDef{
	gf.Relation.Name: gfiter.CompressedRows, gf.Ranges.Name: gfiter.Ranges, gf.Stencil.Name: gfiter.Stencil,
	gf.Ranked.Name: gfiter.Ranked, gf.Radius.Name: gfiter.Neighbourhoods,
}

// resolveRelation returns the kind and the operands of a relation's space. The kind is nil if no op says what it is.
func resolveRelation(relation mlir.Value) (*mlir.OpDef, []mlir.Value) {
	switch op := forwardOf(relation); {
	case op.IsNil():
		return nil, nil
	case gf.Relation.Is(op):
		return gfiter.CompressedRows, op.Operands()[1:]
	default:
		return spaceOf[op.Name()], op.Operands()
	}
}

var walks = map[string]walk{
	gfiter.CompressedRows.Name: {
		rows:  func(h host, x []mlir.Value) mlir.Value { return h.Add(h.length(x[0]), h.Index(-1)) },
		edges: lengthOf(1), balance: balancedBy(0),
		items: func(s site) items {
			row := s.between(s.x[0], s.slot)
			if row.source, row.attrs = through(s.x[1]), s.adjoining(); len(s.x) > 2 {
				row.number = through(s.x[2])
			}
			return row
		},
	},
	gfiter.Ranges.Name:         {rows: lengthOf(1), edges: operand(0), balance: balancedBy(2), items: rangeItems},
	gfiter.Stencil.Name:        {rows: lengthOf(0), items: stencilItems},
	gfiter.Ranked.Name:         {rows: operand(0), edges: lengthOf(2), items: rankedItems},
	gfiter.Neighbourhoods.Name: {rows: lengthOf(gfiter.RowOrder), balance: balancedBy(gfiter.Work), row: sortedRow, items: hitItems},
	gfiter.Rows.Name:           {rows: operand(0)},
	gfiter.Blocks.Name: {
		rows: func(h host, x []mlir.Value) mlir.Value {
			size := h.space.Attr("size").Int()
			return h.Div(h.Add(x[0], h.Index(size-1)), h.Index(size))
		},
		edges: operand(0),
		items: func(s site) items {
			size := s.Index(s.space.Attr("size").Int())
			begin := s.Mul(s.slot, size)
			return items{begin: begin, end: s.Min(s.Add(begin, size), s.x[0]), attrs: std.Attrs{"trips": s.space.Attr("size")}}
		},
	},
	gfiter.Single.Name: {
		rows:  func(h host, _ []mlir.Value) mlir.Value { return h.Index(1) },
		edges: operand(0),
		items: func(s site) items { return items{begin: s.Index(0), end: s.x[0]} },
	},
}

// rangeItems counts through the sources themselves, so that their fields are read in order.
func rangeItems(s site) items {
	positions, first := s.between(s.x[2], s.slot), edit.LoadIndex(s.Builder, s.x[1], s.slot)
	base := s.Sub(positions.begin, first)
	attrs := std.Attrs{}
	if !gf.HasClass(s.space, gf.ThinRanges) {
		attrs["shared"] = s.Context().UnitAttr()
	}
	return items{
		begin: first, end: s.Sub(positions.end, base), attrs: attrs,
		number: func(b std.Builder, source mlir.Value) mlir.Value {
			if len(s.x) > 3 {
				return b.Add(edit.LoadIndex(b, s.x[3], source), s.slot)
			}
			return b.Add(source, base)
		},
	}
}

func stencilItems(s site) items {
	row := s.between(s.x[1], s.Op(gfkernel.LoadClass.Name, s.slot.Type(), s.x[0], s.x[4], s.slot))
	row.source = func(b std.Builder, item mlir.Value) mlir.Value { return b.Add(edit.LoadIndex(b, s.x[2], item), s.slot) }
	row.tag = through(s.x[3])
	return row
}

func rankedItems(s site) items {
	begin := s.Mul(s.slot, s.x[1])
	return items{begin: begin, end: s.Add(begin, s.x[1]), source: through(s.x[2]), attrs: s.adjoining()}
}

func sortedRow(s site) mlir.Value { return edit.LoadIndex(s.Builder, s.x[gfiter.RowOrder], s.slot) }

func hitItems(s site) items {
	ctx, runs := s.Context(), s.between(s.x[gfiter.RunOffsets], edit.LoadIndex(s.Builder, s.x[gfiter.Groups], s.slot))
	point, _ := gfkernel.Held(s.x[gfiter.Centres].Type())
	centre := s.Op(gfkernel.Load.Name, point.Row().MLIR(ctx), s.x[gfiter.Centres], s.slot)
	search := s.Create(mlir.OpSpec{
		Name:     gfkernel.Search.Name,
		Operands: append([]mlir.Value{s.slot, runs.begin, runs.end, s.x[gfiter.Capacity], s.x[gfiter.SquaredCutoff], centre}, s.x[gfiter.SourceOrder:]...),
		Results:  []mlir.Type{ctx.Index(), gfkernel.HitsType(ctx), gfkernel.HitsType(ctx), gfkernel.HitsType(ctx)},
	})
	ofHit := func(list mlir.Value) func(std.Builder, mlir.Value) mlir.Value {
		return func(b std.Builder, item mlir.Value) mlir.Value {
			return edit.LoadIndex(b, list, edit.LoadIndex(b, search.Result(1), item))
		}
	}
	return items{begin: s.Index(0), end: search.Result(0), source: ofHit(search.Result(2)), tag: ofHit(search.Result(3))}
}
