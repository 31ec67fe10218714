// Package sketch builds gf.apply, gf.map and gf.scan from the inside out. A pass
// writes the function of one edge or row, and asks for rows of whole tensors as
// it goes; the op then gets just the operands and the ops that its results need.
package sketch

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A Role is how a function sees a whole tensor. It is named as the group of operands is.
type Role string

// The roles. A map has Fields, and a scan Initial and Edges.
const (
	Src     Role = "src"
	Dst     Role = "dst"
	Edges   Role = "edges"
	Fields  Role = "fields"
	Initial Role = "initial"
	Params  Role = "params"
)

// EdgeRoles are those of an edge function's arguments, in order.
var EdgeRoles = []Role{Src, Dst, Edges, Params}

// An Input is an argument of the function, and where it comes from.
type Input struct {
	Role       Role
	Whole, Arg mlir.Value
}

// A Sketch is a function under construction. Exactly one of Apply, Map, Scan and Discard ends it.
type Sketch struct {
	gftensor.Builder
	Inputs []Input
	outer  mlir.Builder
}

// New starts a function, whose op will be made at b.
func New(b mlir.Builder) *Sketch {
	return &Sketch{Builder: gftensor.Builder{Builder: b.AtEnd(edit.Draft(b))}, outer: b}
}

// Arg returns one row of a whole tensor, or for Params all of it.
func (s *Sketch) Arg(role Role, whole mlir.Value) mlir.Value {
	i := slices.IndexFunc(s.Inputs, func(in Input) bool { return in.Role == role && in.Whole == whole })
	if i >= 0 && role != Initial {
		return s.Inputs[i].Arg
	}
	t := gftensor.TypeOf(whole)
	if role != Params {
		t = t.Row()
	}
	s.Inputs = append(s.Inputs, Input{role, whole, s.Block().AddArgument(t.MLIR(s.Context()))})
	return s.Inputs[len(s.Inputs)-1].Arg
}

// Args returns the Arg of each tensor.
func (s *Sketch) Args(role Role, wholes []mlir.Value) []mlir.Value {
	return edit.Map(wholes, func(whole mlir.Value) mlir.Value { return s.Arg(role, whole) })
}

// Inline copies a region into the function, and returns what it yields.
func (s *Sketch) Inline(region mlir.Region, args ...[]mlir.Value) []mlir.Value {
	return edit.Inline(s.Builder.Builder, region, args...)
}

// Edge inlines the edge function of an apply, and returns what it yields.
func (s *Sketch) Edge(apply mlir.Operation) []mlir.Value {
	var args []mlir.Value
	for _, role := range EdgeRoles {
		args = append(args, s.Args(role, gf.Apply.Group(apply, string(role)))...)
	}
	return s.Inline(apply.Region(gf.EdgeRegion), args)
}

// Reverse makes this a function of the transposed relation's edges.
func (s *Sketch) Reverse() {
	for i, in := range s.Inputs {
		switch in.Role {
		case Src:
			s.Inputs[i].Role = Dst
		case Dst:
			s.Inputs[i].Role = Src
		}
	}
}

// Ops returns what has been built so far.
func (s *Sketch) Ops() []mlir.Operation { return s.Block().Operations() }

// Discard drops the function.
func (s *Sketch) Discard() { s.Erase(s.Block().Parent()) }

// Yields are what an edge function gives.
type Yields struct{ Messages, PerEdge, Totals []mlir.Value }

// Apply makes a gf.apply that leaves the state of a reducer as it is. With no messages it needs none.
func (s *Sketch) Apply(relation mlir.Value, reducer Reducer, y Yields) mlir.Operation {
	groups, attrs := mlir.Groups{"relation": {relation}, "reducer_params": reducer.Params}, std.Attrs{}
	if len(y.Messages) > 0 {
		attrs["reducer"] = s.Context().SymbolRefAttr(reducer.Name)
	}
	if len(y.PerEdge) > 0 {
		attrs["per_edge"] = mlir.IntAttr(s.Context().I64(), int64(len(y.PerEdge)))
	}
	op := s.Copy(gf.Apply, groups, attrs, EdgeRoles, slices.Concat(y.Messages, y.PerEdge), y.Totals)
	s.Discard()
	return op
}

// Map makes a gf.map.
func (s *Sketch) Map(count mlir.Value, rows, totals []mlir.Value) mlir.Operation {
	defer s.Discard()
	return s.Copy(gf.Map, mlir.Groups{"count": {count}}, nil, []Role{Fields, Params}, rows, totals)
}

// Scan makes a gf.scan, whose state is the arguments of the role Initial, in order.
func (s *Sketch) Scan(relation mlir.Value, reverse bool, next, perEdge []mlir.Value) mlir.Operation {
	defer s.Discard()
	attrs := std.Attrs{}
	if reverse {
		attrs["reverse"] = s.Context().UnitAttr()
	}
	return s.Copy(gf.Scan, mlir.Groups{"relation": {relation}}, attrs, []Role{Initial, Edges, Params}, slices.Concat(next, perEdge), nil)
}

// Copy makes an op whose first region is the function, with a result of rows for each stacked value. The sketch stays open.
func (s *Sketch) Copy(def *mlir.OpDef, groups mlir.Groups, attrs std.Attrs, roles []Role, stacked, totals []mlir.Value) mlir.Operation {
	yielded := slices.Concat(stacked, totals)
	live, needed := edit.Live(s.Ops(), yielded)
	var args []mlir.Value
	for _, role := range roles {
		for _, in := range s.Inputs {
			if in.Role == role && (needed[in.Arg] || role == Initial) {
				groups[string(role)], args = append(groups[string(role)], in.Whole), append(args, in.Arg)
			}
		}
	}
	results := edit.Map(stacked, func(v mlir.Value) mlir.Type { return gftensor.TypeOf(v).Rows(gftensor.Dynamic).MLIR(s.Context()) })
	op := def.Create(s.outer, groups, append(results, mlir.TypesOf(totals)...), attrs)
	edit.Fill(s.outer, op.Region(0), gf.Yield, mlir.TypesOf(args), edit.Repeating(live, args, yielded))
	return op
}
