package program

import (
	"cmp"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/relation"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/mlir"
)

// graphOf returns the form of its graph that a call runs on: a list, if it needs more of the edges than a generated one has.
func (a *abstractor) graphOf(c *expr.Call) relation.Graph {
	if !c.NeedsList() && (relation.Numbered(c.Graph) || !a.storesPerEdge[c]) {
		return c.Graph
	}
	listed, err := c.Graph.Listed()
	if a.err = cmp.Or(a.err, err); err != nil {
		return c.Graph
	}
	return listed
}

func (a *abstractor) relation(g relation.Graph, site *expr.Site) value {
	v, ok := a.relations[g]
	if ok {
		return v
	}
	if v = a.oneWay(g, site); a.reversed[g] {
		reversed, err := g.Reversed()
		if a.err = cmp.Or(a.err, err); err == nil {
			v = a.relationOp(gf.Reversible, site, v, a.oneWay(reversed, site))
		}
	}
	a.relations[g] = v
	return v
}

// array passes a buffer whose rows have the given shape.
func (a *abstractor) array(data *rt.Buffer, d gftensor.DType, row ...int64) value {
	t := gftensor.Type{Shape: row, DType: d}
	return a.input(t.Rows(gftensor.Dynamic), data, data.Size()/d.Bytes()/t.Shape.Elements())
}

// arrays passes those of some vectors that are there.
func (a *abstractor) arrays(d gftensor.DType, vectors ...*rt.Buffer) (values []value) {
	for _, data := range vectors {
		if data != nil {
			values = append(values, a.array(data, d))
		}
	}
	return values
}

func (a *abstractor) oneWay(graph relation.Graph, site *expr.Site) value {
	const narrow, wide = gftensor.Int32, gftensor.Int64
	switch g := graph.(type) {
	case *relation.Ranges:
		return a.relationOp(gf.Ranges, site, append([]value{a.size(g.NumEdges)}, a.arrays(wide, g.Firsts, g.Offsets, g.Origins)...)...)
	case *relation.Stencil:
		return a.relationOp(gf.Stencil, site, a.array(g.Classes, narrow), a.array(g.Offsets, wide), a.array(g.Deltas, wide), a.array(g.Taps, narrow))
	case *relation.Ranked:
		return a.relationOp(gf.Ranked, site, a.size(g.NumDst), a.size(g.K), a.array(g.Sources, narrow))
	case *relation.Radius:
		return a.relationOp(gf.Radius, site, a.radius(g)...)
	}
	g, indices := graph.(*relation.Stored), narrow
	if g.Wide {
		indices = wide
	}
	return a.relationOp(gf.Relation, site, append([]value{a.size(g.NumSrc)}, a.arrays(indices, g.Offsets, g.Sources, g.Order)...)...)
}

func (a *abstractor) radius(g *relation.Radius) []value {
	x, d := g.Index, gftensor.Float32
	if g.Wide {
		d = gftensor.Float64
	}
	// Each thread copies the candidates of a row, with their shifts and four numbers, into scratch.
	a.err = cmp.Or(a.err, rt.CheckFits(x.Capacity*(2*x.Dimensions*d.Bytes()+16)))
	operands := []value{a.size(x.Capacity), a.scalar(expr.Float(x.SquaredCutoff), d), a.array(x.Rows, gftensor.Int32), a.array(x.Work, gftensor.Int64)}
	operands = append(operands, a.array(x.Groups, gftensor.Int32), a.array(x.RunOffsets, gftensor.Int32), a.array(x.Centres, d, x.Dimensions))
	operands = append(operands, a.array(x.Sources, gftensor.Int32), a.array(x.Runs, gftensor.Int32, 4), a.array(x.Coordinates, d))
	if x.Shifts != nil {
		operands = append(operands, a.array(x.Shifts, d, x.Dimensions), a.array(x.Tags, gftensor.Int32))
	}
	return operands
}

// tagged returns the edge field that has a table's row at each edge's tag.
func (a *abstractor) tagged(table value, g relation.Graph, site *expr.Site) value {
	operands := []value{table}
	if listed, ok := g.(*relation.Stored); ok {
		operands = append(operands, a.array(listed.Tags, gftensor.Int32))
	}
	v := a.relationOp(gf.Tagged, site, operands...)
	a.types[v] = a.types[table]
	return v
}

func (a *abstractor) relationOp(def *mlir.OpDef, site *expr.Site, operands ...value) value {
	v := a.newValue(gftensor.Type{})
	a.main.instrs = append(a.main.instrs, instr{relation: def.Name, operands: operands, results: []value{v}, site: site})
	return v
}
