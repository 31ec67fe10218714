package compile

import (
	"strings"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/dialect/gftask"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/mlir"
)

// A view is a memref or an instance of the host function: the slot of a buffer, with a shape.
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
	plan     *rt.Plan
	onDevice bool
	// steps is where the next one goes.
	steps *[]rt.Step
	// sizes has the numbers and bools, views the memrefs, and objects the slots of all else.
	sizes   map[mlir.Value]rt.Size
	views   map[mlir.Value]view
	objects map[mlir.Value]int
	// pending has, for an event, the slots of the background tasks that it stands for.
	pending map[mlir.Value][]int
}

// extractPlan restates the host function, at the cpu or task stage, as data.
func extractPlan(main mlir.Operation, onDevice bool) (*rt.Plan, error) {
	if err := checkRequests(main); err != nil {
		return nil, err
	}
	body := main.Region(0).First()
	p := planner{plan: &rt.Plan{Arguments: body.NumArguments()}, sizes: map[mlir.Value]rt.Size{}, views: map[mlir.Value]view{}, objects: map[mlir.Value]int{}}
	p.pending, p.onDevice = map[mlir.Value][]int{}, onDevice
	for _, arg := range body.Arguments() {
		if _, ok := gfstorage.Held(arg.Type()); !ok && !arg.Type().IsIndex() && !gf.ObjectType.Is(arg.Type()) {
			return nil, main.Errorf("takes a %s, which is neither a buffer nor a size", arg.Type())
		}
		p.newSlot(arg)
	}
	p.bringArguments(body)
	if err := p.block(body, &p.plan.Steps); err != nil {
		return nil, err
	}
	for _, result := range lessEvents(body.Terminator().Operands()) {
		v, ok := p.views[result]
		if !ok {
			return nil, body.Terminator().Errorf("cannot be part of a plan")
		}
		p.plan.Results = append(p.plan.Results, v.buffer)
	}
	return p.plan, nil
}

// newSlot gives some values one slot, from which they also take any size.
func (p *planner) newSlot(values ...mlir.Value) int {
	slot := p.plan.Slots
	p.plan.Slots++
	size := rt.Size{Op: rt.SizeOf, Value: int64(slot)}
	for _, v := range values {
		if held, ok := gfstorage.Held(v.Type()); ok {
			p.views[v] = view{slot, held, size}
		} else if isNumber(v) {
			p.sizes[v] = size
		} else {
			p.objects[v] = slot
		}
	}
	return slot
}

func (p *planner) emit(step rt.Step) { *p.steps = append(*p.steps, step) }

// block plans all but the terminator.
func (p *planner) block(block mlir.Block, steps *[]rt.Step) error {
	defer func(outer *[]rt.Step) { p.steps = outer }(p.steps)
	p.steps = steps
	for op := block.First(); op != block.Terminator(); op = op.Next() {
		var err error
		switch p.await(op); {
		case op.Is("scf.for") || op.Is("scf.while"):
			err = p.loop(op)
		case gftask.Pages.Is(op):
			err = p.pages(op)
		case gftask.Blocks.Is(op):
			err = p.blocks(op)
		case !p.addWindow(op) && !p.add(op):
			err = op.Errorf("cannot be part of a plan")
		}
		if err != nil {
			return err
		}
	}
	p.await(block.Terminator())
	return nil
}

// add reports whether it knows the op.
func (p *planner) add(op mlir.Operation) bool {
	switch op.Name() {
	case "memref.alloc":
		v, ok := p.view(op.Result(0), p.newSlot(), op.Operands())
		p.emit(rt.Step{Allocate: &rt.Allocate{Slot: v.buffer, Bytes: v.elements(v.DType.Bytes())}})
		return ok
	case "memref.reinterpret_cast", gfstorage.View.Name:
		source, size := p.views[op.Operand(0)], op.Operands()[1:]
		_, ok := p.view(op.Result(0), source.buffer, size)
		return ok
	case "memref.dealloc", gfstorage.Release.Name:
		p.emit(rt.Step{Free: &rt.Free{Slot: p.views[op.Operand(0)].buffer}})
	case "bufferization.clone", gfstorage.Share.Name:
		p.emit(rt.Step{Share: new(p.move(op.Operand(0), p.newSlot(op.Result(0))))})
		return op.Operand(0).Type() == op.Result(0).Type()
	case "memref.load", gfstorage.Read.Name:
		p.emit(rt.Step{ReadFlag: new(p.move(op.Operand(0), p.newSlot(op.Result(0))))})
		return len(lessEvents(op.Operands())) == 1 && p.views[op.Operand(0)].DType == gftensor.Bool
	case "func.call":
		return p.launch(op)
	case gf.NewStack.Name:
		p.emit(rt.Step{Move: &rt.Move{To: p.newSlot(op.Result(0)), From: rt.NoSlot, Size: constant(0)}})
	case gf.Push.Name:
		p.emit(rt.Step{Push: &rt.Push{Onto: p.objects[op.Operand(0)], Move: p.move(op.Operand(1), p.newSlot(op.Result(0)))}})
	case gf.Pop.Name:
		p.emit(rt.Step{Pop: &rt.Pop{From: p.objects[op.Operand(0)], Rest: p.newSlot(op.Result(0)), To: p.newSlot(op.Result(1))}})
	case gf.Query.Name, gf.Require.Name:
		p.ask(op)
	default:
		if op.NumResults() != 1 || !strings.HasPrefix(op.Name(), "arith.") && !op.Is("memref.dim") {
			return p.addTask(op)
		} else if !isNumber(op.Result(0)) {
			return false
		}
		size, ok := p.size(op)
		p.sizes[op.Result(0)] = p.shallow(size)
		return ok
	}
	return true
}

func (p *planner) view(memref mlir.Value, buffer int, size []mlir.Value) (view, bool) {
	held, ok := gfstorage.Held(memref.Type())
	v := view{buffer: buffer, Type: held, rows: constant(0)}
	if len(size) > 0 {
		v.rows = p.sizes[size[0]]
	}
	p.views[memref] = v
	return v, ok && held.Shape.IsDynamic() == (len(size) == 1)
}

func (p *planner) operand(v mlir.Value) rt.Operand {
	if buffer, ok := p.views[v]; ok {
		return rt.Operand{Slot: buffer.buffer, Width: buffer.DType.Bytes(), Size: buffer.elements(1)}
	} else if slot, ok := p.objects[v]; ok {
		return rt.Operand{Slot: slot, Size: constant(0)}
	}
	return rt.Operand{Slot: rt.NoSlot, Size: p.sizes[v]}
}

func (p *planner) launch(call mlir.Operation) bool {
	work := call.Attr(launches.WorkAttr)
	if !work.IsInt() {
		return false
	}
	l := &rt.Launch{Kernel: len(p.plan.Kernels), Rows: p.sizes[call.Operand(1)], Work: work.Int()}
	for _, operand := range call.Operands()[2:] {
		l.Operands = append(l.Operands, p.operand(operand))
	}
	if balance := call.Attr(launches.BalanceAttr); balance.IsInt() {
		l.Offsets = &l.Operands[balance.Int()-2]
	}
	if scratch := call.Attr(launches.ScratchAttr); scratch.IsInt() {
		l.Scratch = scratch.Int()
	}
	if block := call.Attr(launches.BlockAttr); block.IsInt() {
		l.Group = &l.Operands[block.Int()-2].Size
	} else if tile := call.Attr(launches.TileAttr); tile.IsInt() {
		l.Group = new(constant(tile.Int()))
	}
	p.plan.Kernels = append(p.plan.Kernels, call.Attr("callee").Symbol()+launches.PackedSuffix)
	p.emit(rt.Step{Launch: l})
	return true
}
