// Package task plans a function's launches as tasks: where each buffer
// lives, where it is transferred, and what waits for what.
package task

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/dialect/gftask"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// planEach plans each function of a module that is host code, with a planner like the given one.
func planEach(module mlir.Operation, like planner) error {
	for _, function := range edit.All(module, isHostCode) {
		if err := checkPlannable(module, function); err != nil {
			return err
		}
		p := like
		p.host, p.scopes = function, map[mlir.Block]*scope{}
		p.lowered, p.twins, p.ready = map[mlir.Value]mlir.Value{}, map[mlir.Value]mlir.Value{}, map[mlir.Value]mlir.Value{}
		if err := p.function(); err != nil {
			return err
		}
	}
	return nil
}

// isHostCode reports whether op is a function with buffers that is neither planned already nor a kernel.
func isHostCode(op mlir.Operation) bool {
	if !op.Is("func.func") || op.Region(0).IsEmpty() || !op.Attr(launches.EntryAttr).IsNil() || !op.Attr(launches.TaskAttr).IsNil() {
		return false
	}
	signature := op.Attr("function_type").TypeValue()
	return slices.ContainsFunc(append(signature.Inputs(), signature.Results()...), mlir.Type.IsMemRef) || len(edit.All(op, gfkernel.Launch.Is)) > 0
}

// A planner rebuilds one function.
type planner struct {
	// space is where kernels, loops and stacks have their buffers.
	space string
	// servicesInSpace names the services whose arrays are there too. The others have theirs on the host.
	servicesInSpace []string
	// special, if set, is offered each op first, and reports whether it has lowered it.
	special func(p *planner, s *scope, op mlir.Operation) bool
	host    mlir.Operation
	// lowered maps a buffer to its instance, and any other value to its copy.
	lowered map[mlir.Value]mlir.Value
	// twins maps a buffer to its instance in the other space.
	twins map[mlir.Value]mlir.Value
	// ready maps an instance or a stack to the event from which it may be read, if there is one.
	ready map[mlir.Value]mlir.Value
	// scopes has those of the old blocks that are being rebuilt.
	scopes map[mlir.Block]*scope
	// returned holds the results of the new function.
	returned []mlir.Value
	kernels  edit.KernelNames
}

// A scope is a block being rebuilt.
type scope struct {
	b std.Builder
	// loop is the one that is being filled, if any.
	loop mlir.Operation
	// users has, for each instance, the events of the tasks and loops of this block that use it.
	users map[mlir.Value][]mlir.Value
	// last holds the events that nothing in the block waits for yet.
	last []mlir.Value
}

func (p *planner) function() error {
	if len(p.host.Region(0).Blocks()) > 1 {
		return p.host.Errorf("must have a single block to be planned")
	}
	ctx, old := p.host.Context(), p.host.Region(0).First()
	inputs := mlir.TypesOf(old.Arguments())
	for i, arg := range old.Arguments() {
		var ok bool
		if inputs[i], ok = inSpace(arg.Type(), p.spaceOfArgument(arg)); !ok {
			return p.host.Errorf("takes a %s, which no instance can hold", arg.Type())
		}
	}
	b := std.On(mlir.NewBuilder(p.host.Block(), p.host.Location()).After(p.host))
	body := b.Func(p.host.Attr("sym_name").Str(), inputs, nil, p.host.Attrs())
	if _, err := p.block(b.In(body), old, mlir.Value{}); err != nil {
		return err
	}
	body.Parent().SetAttr("function_type", mlir.TypeAttr(ctx.FunctionType(inputs, mlir.TypesOf(p.returned))))
	p.host.Erase()
	return nil
}

// inSpace returns the type of a buffer's instance, and any other type as it is.
func inSpace(t mlir.Type, space string) (mlir.Type, bool) {
	if _, ok := gfkernel.Held(t); ok {
		return gfstorage.In(t, space), true
	}
	return t, !t.IsMemRef() && !t.IsTensor()
}

// block lowers the ops of a block into another, whose arguments are ready at an event.
func (p *planner) block(b std.Builder, old mlir.Block, entered mlir.Value) (*scope, error) {
	s := &scope{b: b, users: map[mlir.Value][]mlir.Value{}}
	p.scopes[old] = s
	for i, arg := range old.Arguments() {
		p.lowered[arg] = b.Block().Argument(i)
		p.ready[p.lowered[arg]] = entered
	}
	s.started(entered, nil)
	dying := lastUses(old)
	for _, op := range old.Operations() {
		s.b = std.On(b.At(op.Location()))
		if op == old.Terminator() {
			p.releaseTwins(s, op, dying[op])
			return s, p.end(s, op)
		}
		if err := p.lower(s, op); err != nil {
			return nil, err
		}
		p.releaseTwins(s, op, dying[op])
	}
	return s, nil
}

func (p *planner) lower(s *scope, op mlir.Operation) error {
	if slices.ContainsFunc(mlir.TypesOf(op.Results()), func(t mlir.Type) bool { _, ok := inSpace(t, p.space); return !ok }) {
		return op.Errorf("gives a value that no instance can hold")
	}
	switch {
	case p.special != nil && p.special(p, s, op):
	case gfkernel.Launch.Is(op):
		p.launch(s, op)
	case edit.IsLoop(op):
		return p.loop(s, op)
	case gf.Query.Is(op) || gf.Require.Is(op):
		p.ask(s, op)
	case gf.Push.Is(op):
		stack, value := p.lowered[op.Operand(0)], p.in(op.Operand(1), p.space)
		pushed := p.define(s, op, gf.Push, p.space, stack, value)
		p.ready[pushed] = s.join(p.idle(s, stack, value))
	case gf.Pop.Is(op):
		popped := p.define(s, op, gf.Pop, p.space, edit.Mapped(op.Operands(), p.lowered)...).DefiningOp()
		for _, result := range popped.Results() {
			p.ready[result] = p.ready[popped.Operand(0)]
		}
	case op.NumRegions() == 0 && !slices.ContainsFunc(mlir.TypesOf(append(op.Operands(), op.Results()...)), mlir.Type.IsMemRef):
		s.b.Clone(op, p.lowered)
	case !p.memory(s, op):
		return op.Errorf("cannot be planned as a task")
	}
	return nil
}

// define stands an op in for another, with its buffers in a space, and returns its first result.
func (p *planner) define(s *scope, old mlir.Operation, def *mlir.OpDef, space string, operands ...mlir.Value) mlir.Value {
	op := s.b.Create(mlir.OpSpec{Name: def.Name, Operands: operands, Results: allIn(old.Results(), space)})
	p.replace(old, op)
	return op.Result(0)
}

func (p *planner) replace(old, op mlir.Operation) {
	for i, result := range old.Results() {
		p.lowered[result] = op.Result(i)
	}
}

func allIn(values []mlir.Value, space string) []mlir.Type {
	types := mlir.TypesOf(values)
	for i, t := range types {
		types[i], _ = inSpace(t, space)
	}
	return types
}

// memory lowers an op on buffers, and reports whether it knows it.
func (p *planner) memory(s *scope, op mlir.Operation) bool {
	operands := edit.Mapped(op.Operands(), p.lowered)
	switch op.Name() {
	case "memref.alloc":
		p.define(s, op, gfstorage.Instance, p.space, operands...)
	case "memref.dealloc":
		p.release(s, operands[0])
	case "memref.reinterpret_cast":
		held, _ := gfkernel.Held(op.Result(0).Type())
		if sizes := op.Attr("operandSegmentSizes").I32s()[2]; int(sizes) != len(operands)-1 || held.Shape.IsDynamic() != (sizes == 1) {
			return false
		}
		p.define(s, op, gfstorage.View, spaceOf(operands[0]), operands...)
	case "bufferization.clone":
		shared := p.in(op.Operand(0), p.space)
		p.ready[p.define(s, op, gfstorage.Share, p.space, shared)] = p.ready[viewed(shared)]
		return op.Operand(0).Type() == op.Result(0).Type()
	case "memref.dim":
		p.define(s, op, gfstorage.Rows, gfstorage.Host, operands[0])
		held, _ := gfkernel.Held(op.Operand(0).Type())
		return held.Shape.IsDynamic() && edit.IsIndex(op.Operand(1), 0)
	case "memref.load":
		flag := p.in(op.Operand(0), gfstorage.Host)
		p.define(s, op, gfstorage.Read, gfstorage.Host, append([]mlir.Value{flag}, s.await(p.written(flag))...)...)
		return op.NumOperands() == 1
	default:
		return false
	}
	return true
}

func (p *planner) ask(s *scope, op mlir.Operation) {
	space := p.spaceOfService(op)
	operands := p.each(op.Operands(), space)
	after := s.await(p.written(operands...))
	p.replace(op, gftask.Ask.Create(s.b.Builder, mlir.Groups{"after": after, "operands": operands}, allIn(op.Results(), space), op.Attrs()))
}

// loop rebuilds a loop so that it also carries the event at which the steps so far have ended.
func (p *planner) loop(s *scope, op mlir.Operation) error {
	operands := p.each(op.Operands(), p.space)
	entered := s.join(p.idle(s, operands...))
	loop := s.b.Create(mlir.OpSpec{
		Name: op.Name(), Operands: append(operands, entered), Attrs: op.Attrs(), Regions: op.NumRegions(),
		Results: append(allIn(op.Results(), p.space), entered.Type()),
	})
	s.loop = loop
	done := loop.Result(op.NumResults())
	for i, region := range op.Regions() {
		block := loop.Region(i).AddBlock(append(allIn(region.First().Arguments(), p.space), entered.Type())...)
		inner, err := p.block(s.b.In(block), region.First(), block.Argument(block.NumArguments()-1))
		if err != nil {
			return err
		}
		for instance := range inner.users {
			s.users[instance] = append(s.users[instance], done)
		}
	}
	s.loop = mlir.Operation{}
	s.started(done, []mlir.Value{entered})
	p.replace(op, loop)
	for _, result := range loop.Results() {
		p.ready[result] = done
	}
	return nil
}

// end lowers a terminator, which hands on the event at which all of the block has ended.
func (p *planner) end(s *scope, op mlir.Operation) error {
	operands := edit.Mapped(op.Operands(), p.lowered)
	if !op.Is("func.return") {
		operands = p.each(op.Operands(), p.space)
	}
	p.returned = append(operands, s.join(append(p.written(operands...), s.last...)))
	s.b.Do(op.Name(), nil, p.returned...)
	return nil
}
