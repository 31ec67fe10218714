package interp

import (
	"slices"

	"github.com/go-python/gpython/ast"
	"github.com/go-python/gpython/vm"
)

// block is a loop, or a protected region that a jump must leave in order.
// The stack is empty between statements, as loops keep their state in slots.
type block struct {
	next, end *label // set for a loop
	cleanup   func() // emits what runs on leaving a region; may be nil
	handling  int    // position.handling around the region
}

// condition jumps if the truth of test equals when, testing each operand once.
func (c *compiler) condition(test ast.Expr, when bool, to *label) {
	chain, ok := test.(*ast.BoolOp)
	if !ok {
		c.expression(test)
		c.branch(when, to)
		return
	}
	decisive, last := chain.Op == ast.Or, len(chain.Values)-1
	skip := &label{}
	for _, operand := range chain.Values[:last] {
		if decisive == when {
			c.condition(operand, decisive, to)
		} else {
			c.condition(operand, decisive, skip)
		}
	}
	c.condition(chain.Values[last], when, to)
	c.place(skip)
}

func (c *compiler) choose(test ast.Expr, then, otherwise func()) {
	other, end := &label{}, &label{}
	c.condition(test, false, other)
	then()
	c.jump(vm.JUMP_ABSOLUTE, end)
	c.place(other)
	otherwise()
	c.place(end)
}

func (c *compiler) loop(body, orelse []ast.Stmt, head func(exhausted *label)) {
	b, exhausted := block{next: &label{}, end: &label{}}, &label{}
	c.place(b.next)
	head(exhausted)
	c.blocks = append(c.blocks, b)
	c.statements(body)
	c.blocks = c.blocks[:len(c.blocks)-1]
	c.jump(vm.JUMP_ABSOLUTE, b.next)
	c.place(exhausted)
	c.statements(orelse)
	c.place(b.end)
}

// startIteration pops an iterable and returns the slot of its iterator.
func (c *compiler) startIteration() int {
	c.apply(1, func(a []Value) Value { return iterate(a[0]) })
	return c.stash()
}

// advance stores the next item of the iterator in slot, or jumps.
func (c *compiler) advance(slot int, target ast.Expr, exhausted *label) {
	in := c.in
	c.emitArg(vm.LOAD_FAST, slot)
	c.apply(1, func(a []Value) Value {
		in.poll()
		it := a[0].(*iterator)
		it.item = it.next()
		return Bool(it.item != nil)
	})
	c.jump(vm.POP_JUMP_IF_FALSE, exhausted)
	c.emitArg(vm.LOAD_FAST, slot)
	c.apply(1, func(a []Value) Value { return a[0].(*iterator).item })
	c.store(target)
}

// unwind emits the exits of all regions but the outermost keep blocks.
func (c *compiler) unwind(keep int) {
	blocks, at := c.blocks, c.at
	for i := len(blocks) - 1; i >= keep; i-- {
		if b := blocks[i]; b.next == nil {
			c.blocks, c.at.handling = slices.Clone(blocks[:i]), b.handling
			c.emit(vm.POP_BLOCK)
			if b.cleanup != nil {
				b.cleanup()
			}
		}
	}
	c.blocks, c.at = blocks, at
}

func (c *compiler) leaveLoop(keyword string, target func(block) *label) {
	for i, b := range slices.Backward(c.blocks) {
		if b.next != nil {
			c.unwind(i + 1)
			c.jump(vm.JUMP_ABSOLUTE, target(b))
			return
		}
	}
	c.refuse("'%s' outside loop", keyword)
}

func (c *compiler) returnStatement(s *ast.Return) {
	if c.kind != functionScope {
		c.refuse("'return' outside function")
	}
	c.optional(s.Value)
	if len(c.blocks) > 0 {
		result := c.stash()
		c.unwind(0)
		c.emitArg(vm.LOAD_FAST, result)
	}
	c.emit(vm.RETURN_VALUE)
}

// protect emits body, then cleanup and onSuccess. If body raises, onError runs
// instead, with the exception in the slot that it is given.
func (c *compiler) protect(body, cleanup, onSuccess func(), onError func(slot int)) {
	handler, end, in, outer := &label{}, &label{}, c.in, c.at.handling
	c.jump(vm.SETUP_EXCEPT, handler)
	c.blocks = append(c.blocks, block{cleanup: cleanup, handling: outer})
	body()
	c.unwind(len(c.blocks) - 1)
	c.blocks = c.blocks[:len(c.blocks)-1]
	if onSuccess != nil {
		onSuccess()
	}
	c.jump(vm.JUMP_ABSOLUTE, end)
	c.place(handler)
	c.apply(3, func(a []Value) Value { return in.arrived(a[1], a[0]) })
	slot := c.stash()
	c.emit(vm.POP_EXCEPT)
	c.at.handling = slot
	onError(slot)
	c.at.handling = outer
	c.place(end)
}

// reraise sends the exception in slot on, with no new traceback entry for this frame.
func (c *compiler) reraise(slot int) {
	in := c.in
	c.emitArg(vm.LOAD_FAST, slot)
	c.perform(1, func(a []Value) { in.reraise(a[0].(*Exception)) })
}

// finally emits body, and a copy of cleanup on each way out of it.
func (c *compiler) finally(body, cleanup func()) {
	c.protect(body, cleanup, nil, func(slot int) {
		cleanup()
		c.reraise(slot)
	})
}

func (c *compiler) try(s *ast.Try) {
	body := func() { c.statements(s.Body) }
	guarded := body
	if len(s.Handlers) > 0 {
		guarded = func() {
			c.protect(body, nil, func() { c.statements(s.Orelse) }, func(slot int) { c.handlers(s.Handlers, slot) })
		}
	} else if len(s.Finalbody) == 0 || len(s.Orelse) > 0 {
		c.refuse("expected 'except' or 'finally' block")
	}
	if len(s.Finalbody) > 0 {
		c.finally(guarded, func() { c.statements(s.Finalbody) })
	} else {
		guarded()
	}
}

func (c *compiler) handlers(handlers []*ast.ExceptHandler, slot int) {
	end := &label{}
	for _, handler := range handlers {
		next := &label{}
		if handler.ExprType != nil {
			c.moveTo(handler.ExprType)
			c.emitArg(vm.LOAD_FAST, slot)
			c.expression(handler.ExprType)
			c.apply(2, func(a []Value) Value { return Bool(a[0].(*Exception).matches(a[1])) })
			c.jump(vm.POP_JUMP_IF_FALSE, next)
		}
		if handler.Name == "" {
			c.statements(handler.Body)
		} else {
			c.emitArg(vm.LOAD_FAST, slot)
			c.apply(1, func(a []Value) Value { return a[0].(*Exception).value })
			c.changeName(vm.STORE_NAME, handler.Name)
			c.finally(func() { c.statements(handler.Body) }, func() {
				c.push(None)
				c.changeName(vm.STORE_NAME, handler.Name)
				c.changeName(vm.DELETE_NAME, handler.Name)
			})
		}
		c.jump(vm.JUMP_ABSOLUTE, end)
		c.place(next)
	}
	c.reraise(slot)
	c.place(end)
}

func (c *compiler) raise(s *ast.Raise) {
	in := c.in
	switch {
	case s.Exc == nil:
		c.perform(0, func([]Value) {
			if e := in.top.handled(in.top.Lasti); e != nil {
				in.reraise(e)
			}
			throw(RuntimeError, "No active exception to reraise")
		})
	case s.Cause == nil:
		c.expression(s.Exc)
		c.perform(1, func(a []Value) { panic(toException(a[0])) })
	default:
		c.expression(s.Exc)
		c.expression(s.Cause)
		c.perform(2, func(a []Value) {
			e := toException(a[0])
			e.cause, e.hideContext = nil, true
			if a[1] != None {
				e.cause = toException(a[1])
			}
			panic(e)
		})
	}
}

func (c *compiler) with(items []*ast.WithItem, body []ast.Stmt) {
	if len(items) == 0 {
		c.statements(body)
		return
	}
	item, line := items[0], c.at.line
	c.expression(item.ContextExpr)
	c.emit(vm.DUP_TOP)
	c.apply(1, func(a []Value) Value { return contextMethod(a[0], "__exit__") })
	exit := c.stash()
	c.apply(1, func(a []Value) Value { return invoke(contextMethod(a[0], "__enter__")) })
	entered := c.stash()
	loadExit := func() {
		c.at.line = line
		c.emitArg(vm.LOAD_FAST, exit)
	}
	c.protect(func() {
		if item.OptionalVars != nil {
			c.emitArg(vm.LOAD_FAST, entered)
			c.store(item.OptionalVars)
		}
		c.with(items[1:], body)
	}, func() {
		loadExit()
		c.perform(1, func(a []Value) { invoke(a[0], None, None, None) })
	}, nil, func(slot int) {
		swallowed := &label{}
		loadExit()
		c.emitArg(vm.LOAD_FAST, slot)
		c.apply(2, func(a []Value) Value {
			value := a[1].(*Exception).value
			return invoke(a[0], value.class, value, None)
		})
		c.branch(true, swallowed)
		c.reraise(slot)
		c.place(swallowed)
	})
}

func contextMethod(manager Value, name string) Value {
	method := special(manager, name)
	if method == nil {
		throw(TypeError, "'%s' object does not support the context manager protocol", TypeName(manager))
	}
	return method
}
