package vjp

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// apply gives the gradient of an apply that only adds. Cotangents of dst fields
// add up over its relation, and those of src fields over the transposed one, so
// no two rows write one place. Those of edge fields and parameters come from
// whichever of the two traversals is there anyway.
func (d *deriver) apply(b gftensor.Builder, t *tape, op mlir.Operation) error {
	p := d.pullEdge(b, t, op)
	src, _ := p.reached(sketch.Src)
	dst, _ := p.reached(sketch.Dst)
	relation := op.Operand(0)
	if len(src) == 0 {
		d.traverse(b, t, op, p, relation, true)
		return nil
	}
	both := relation.DefiningOp()
	if !gf.Reversible.Is(both) {
		p.Discard()
		return op.Errorf("has a src field that needs a gradient, so its relation must be a gf.reversible")
	}
	if len(dst) > 0 {
		d.traverse(b, t, op, p, relation, true)
		p = d.pullEdge(b, t, op)
	}
	p.Reverse()
	transposed := std.On(b.Builder).Op(gf.Reversible.Name, relation.Type(), both.Operand(1), both.Operand(0))
	d.traverse(b, t, op, p, transposed, len(dst) == 0)
	return nil
}

func (d *deriver) pullEdge(b gftensor.Builder, t *tape, op mlir.Operation) pullback {
	s := sketch.New(b.Builder)
	results := s.Edge(op)
	rows, perEdge, totals := gf.Parts(op, op.Results())
	p := pull(s, t.varying(s), results, slices.Concat(t.seeds(s, sketch.Dst, rows), t.seeds(s, sketch.Edges, perEdge), t.seeds(s, sketch.Params, totals)))
	if d.checkpoint == gftensor.Save {
		p.save(op)
	}
	return p
}

// traverse makes the apply of the cotangents of a pullback's dst fields and, if asked, of its edge fields and parameters.
func (d *deriver) traverse(b gftensor.Builder, t *tape, forward mlir.Operation, p pullback, relation mlir.Value, all bool) {
	var y sketch.Yields
	var rows, edges, params []mlir.Value
	if rows, y.Messages = p.reached(sketch.Dst); all {
		edges, y.PerEdge = p.reached(sketch.Edges)
		params, y.Totals = p.reached(sketch.Params)
	}
	again, _ := edit.Live(p.Ops(), slices.Concat(y.Messages, y.PerEdge, y.Totals))
	recomputed := edit.Summary(slices.DeleteFunc(again, func(op mlir.Operation) bool { return !slices.Contains(p.forward, op) }))
	if recomputed == "" {
		recomputed = "nothing"
	}
	backward := p.Apply(relation, d.reducers.Sum(b.Builder, y.Messages), y)
	describe(backward, forward, "checkpoint=%s: %s; recomputed for each edge: %s", d.checkpoint, keeps[d.checkpoint], recomputed)
	if relation != forward.Operand(0) {
		edit.Note(backward, "visits the transposed relation")
	}
	t.addAll(b, slices.Concat(rows, edges, params), backward.Results())
}

var keeps = map[string]string{
	gftensor.Auto:      "reads what the forward pass kept for each row",
	gftensor.Save:      "reads what the forward pass saved for each row and each edge",
	gftensor.Recompute: "reads no state of the forward pass",
}

// save stores, for each edge, the forward values that the cotangents read, and has those read them.
func (p pullback) save(forward mlir.Operation) {
	// A value that is the same along a row, or is an edge field already, gains nothing.
	varies := map[mlir.Value]bool{}
	var candidates, cotangents []mlir.Value
	for _, in := range p.Inputs {
		if varies[in.Arg] = in.Role == sketch.Src || in.Role == sketch.Edges; in.Role == sketch.Src {
			candidates = append(candidates, in.Arg)
		}
		cotangents = append(cotangents, p.cotangents[in.Arg])
	}
	for _, op := range p.forward {
		if slices.ContainsFunc(op.Operands(), func(v mlir.Value) bool { return varies[v] }) {
			varies[op.Result(0)], candidates = true, append(candidates, op.Result(0))
		}
	}
	backward, read := edit.Live(p.Ops()[len(p.forward):], cotangents)
	kept := slices.DeleteFunc(candidates, func(v mlir.Value) bool { return !read[v] })
	if len(kept) == 0 {
		return
	}
	attrs := edit.CopyAttrs(forward, "label")
	attrs["per_edge"] = mlir.IntAttr(p.Context().I64(), int64(len(kept)))
	saved := p.Copy(gf.Apply, mlir.Groups{"relation": {forward.Operand(0)}}, attrs, sketch.EdgeRoles, kept, nil)
	edit.Note(saved, "checkpoint=save: saved for each edge, for the gradient: %v", gftensor.TypesOf(kept))
	stored := map[mlir.Value]mlir.Value{}
	for i, v := range kept {
		stored[v] = p.Arg(sketch.Edges, saved.Result(i))
	}
	for _, op := range backward {
		op.SetOperands(edit.Mapped(op.Operands(), stored)...)
	}
}
