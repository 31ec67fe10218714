package compile

import (
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass"
)

// A view is a memref of the host function: a buffer of the plan, with a shape.
type view struct {
	buffer int
	gftensor.Type
	rows rt.Size // the leading size, if that is dynamic
}

func constant(n int64) rt.Size { return rt.Size{Op: rt.Constant, Value: n} }

// elements returns the size of the view, counted in units of which an element has the given number.
func (v view) elements(units int64) rt.Size {
	static := constant(v.Shape.Elements() * units)
	if !v.Shape.IsDynamic() {
		return static
	}
	return rt.Size{Op: rt.Product, Args: []rt.Size{v.rows, static}}
}

type planner struct {
	plan  *rt.Plan
	sizes map[mlir.Value]rt.Size
	views map[mlir.Value]view
}

var sizeOps = map[string]rt.SizeOp{"arith.addi": rt.Sum, "arith.muli": rt.Product, "arith.divsi": rt.Quotient}

// extractPlan restates the host function, at the cpu stage, as data.
func extractPlan(main mlir.Operation) (*rt.Plan, error) {
	body := main.Region(0).First()
	p := planner{&rt.Plan{Arguments: body.NumArguments(), Buffers: body.NumArguments()}, map[mlir.Value]rt.Size{}, map[mlir.Value]view{}}
	for i, arg := range body.Arguments() {
		size := rt.Size{Op: rt.SizeOf, Value: int64(i)}
		if held, ok := gfkernel.Held(arg.Type()); ok {
			p.views[arg] = view{i, held, size}
		} else if arg.Type().IsIndex() {
			p.sizes[arg] = size
		} else {
			return nil, main.Errorf("takes a %s, which is neither a buffer nor a size", arg.Type())
		}
	}
	for _, op := range body.Operations() {
		if !p.add(op) {
			return nil, op.Errorf("cannot be part of a plan")
		}
	}
	return p.plan, nil
}

// add reports whether it knows the op.
func (p *planner) add(op mlir.Operation) bool {
	if op.NumResults() == 1 && op.Result(0).Type().IsIndex() {
		size, ok := p.size(op)
		p.sizes[op.Result(0)] = size
		return ok
	}
	switch op.Name() {
	case "memref.alloc":
		v, ok := p.view(op.Result(0), p.plan.Buffers, op.Operands())
		p.plan.Buffers++
		p.plan.Steps = append(p.plan.Steps, rt.Step{Allocate: &rt.Allocate{Buffer: v.buffer, Bytes: v.elements(v.DType.Bytes())}})
		return ok
	case "memref.reinterpret_cast":
		source, size := p.views[op.Operand(0)], op.Operands()[1:]
		_, ok := p.view(op.Result(0), source.buffer, size)
		return ok
	case "memref.dealloc":
		p.plan.Steps = append(p.plan.Steps, rt.Step{Free: &rt.Free{Buffer: p.views[op.Operand(0)].buffer}})
	case "func.call":
		return p.launch(op)
	case "func.return":
		for _, result := range op.Operands() {
			v, ok := p.views[result]
			if !ok {
				return false
			}
			p.plan.Results = append(p.plan.Results, v.buffer)
		}
	default:
		return false
	}
	return true
}

func (p *planner) size(op mlir.Operation) (rt.Size, bool) {
	switch kind, isArithmetic := sizeOps[op.Name()]; {
	case isArithmetic:
		return rt.Size{Op: kind, Args: []rt.Size{p.sizes[op.Operand(0)], p.sizes[op.Operand(1)]}}, true
	case op.Is("arith.constant"):
		return constant(op.Attr("value").Int()), true
	case op.Is("memref.dim"):
		v, axis := p.views[op.Operand(0)], p.sizes[op.Operand(1)]
		return v.rows, v.Shape.IsDynamic() && axis.Op == rt.Constant && axis.Value == 0
	}
	return rt.Size{}, false
}

func (p *planner) view(memref mlir.Value, buffer int, size []mlir.Value) (view, bool) {
	held, ok := gfkernel.Held(memref.Type())
	v := view{buffer: buffer, Type: held}
	if len(size) > 0 {
		v.rows = p.sizes[size[0]]
	}
	p.views[memref] = v
	return v, ok && held.Shape.IsDynamic() == (len(size) == 1)
}

func (p *planner) launch(call mlir.Operation) bool {
	work := call.Attr(gfkernel.WorkAttr)
	if !work.IsInt() {
		return false
	}
	l := &rt.Launch{Kernel: len(p.plan.Kernels), Rows: p.sizes[call.Operand(1)], Work: work.Int()}
	for _, operand := range call.Operands()[2:] {
		if v, isBuffer := p.views[operand]; isBuffer {
			l.Operands = append(l.Operands, rt.Operand{Buffer: v.buffer, Width: v.DType.Bytes(), Size: v.elements(1)})
		} else {
			l.Operands = append(l.Operands, rt.Operand{Size: p.sizes[operand]})
		}
	}
	if balance := call.Attr(gfkernel.BalanceAttr); balance.IsInt() {
		l.Offsets = &l.Operands[balance.Int()-2]
	}
	if scratch := call.Attr(gfkernel.ScratchAttr); scratch.IsInt() {
		l.Scratch = scratch.Int()
	}
	if block := call.Attr(gfkernel.BlockAttr); block.IsInt() {
		l.Group = &l.Operands[block.Int()-2].Size
	} else if tile := call.Attr(gfkernel.TileAttr); tile.IsInt() {
		l.Group = new(constant(tile.Int()))
	}
	p.plan.Kernels = append(p.plan.Kernels, call.Attr("callee").Symbol()+pass.PackedSuffix)
	p.plan.Steps = append(p.plan.Steps, rt.Step{Launch: l})
	return true
}
