package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-python/gpython/ast"
	"github.com/go-python/gpython/vm"

	"github.com/graphfold/graphfold/python/internal/interp/source"
)

// compiler emits one unit. The VM supplies frames, variables, jumps and
// unwinding; every operation on values is a call to an intrinsic.
type compiler struct {
	*compilation
	*unit
	at        position
	className string  // the innermost class, for private names
	blocks    []block // the enclosing loops and try statements
}

// compilation is what the units of one file share.
type compilation struct {
	in     *Interpreter
	file   *source.File
	units  []*unit
	checks []func() // run once all scopes are complete
}

// compileModule compiles text as the body of m.
func (in *Interpreter) compileModule(m *Module, text string) *unit {
	file, failure := source.Parse(text)
	m.lines = file.Lines
	if failure != nil {
		e := m.syntaxError(failure.Line, failure.Message)
		e.value.class = pick(failure.Indentation, indentationError, syntaxError)
		panic(e)
	}
	top := &unit{scope: &scope{}, module: m, name: "<module>"}
	c := &compiler{
		compilation: &compilation{in: in, file: file, units: []*unit{top}},
		unit:        top,
		at:          position{1, noSlot},
	}
	m.globals["__doc__"] = c.docstring(file.Body)
	c.body(file.Body)
	for _, check := range c.checks {
		check()
	}
	for _, u := range c.units {
		for _, instruction := range u.instructions {
			if instruction.name != "" {
				u.capture(instruction.name)
			}
		}
	}
	for _, u := range c.units {
		u.assemble()
	}
	return top
}

func (c *compiler) refuse(format string, args ...any) {
	panic(c.module.syntaxError(c.at.line, fmt.Sprintf(format, args...)))
}

// moveTo attributes the instructions that follow to the node's line.
func (c *compiler) moveTo(node ast.Ast) {
	if line := node.GetLineno(); line > 0 {
		c.at.line = line
	}
}

func (c *compiler) add(in instruction) {
	in.position = c.at
	c.instructions = append(c.instructions, in)
}

func (c *compiler) emit(ops ...vm.OpCode) {
	for _, op := range ops {
		c.add(instruction{op: op})
	}
}

func (c *compiler) emitArg(op vm.OpCode, arg int) { c.add(instruction{op: op, arg: arg}) }
func (c *compiler) jump(op vm.OpCode, to *label)  { c.add(instruction{op: op, target: to}) }
func (c *compiler) place(l *label)                { l.index = len(c.instructions) }
func (c *compiler) push(v Value)                  { c.emitArg(vm.LOAD_CONST, c.constant(v)) }

// apply replaces the top arity values of the stack with fn's result.
func (c *compiler) apply(arity int, fn func(a []Value) Value) {
	c.push(&intrinsic{in: c.in, arity: arity, fn: fn})
	c.emitArg(vm.CALL_FUNCTION, 0)
}

// perform consumes the top arity values of the stack.
func (c *compiler) perform(arity int, fn func(a []Value)) {
	c.apply(arity, func(a []Value) Value { fn(a); return None })
	c.emit(vm.POP_TOP)
}

// stash pops a value into a new temporary slot.
func (c *compiler) stash() int {
	slot := c.temporary()
	c.emitArg(vm.STORE_FAST, slot)
	return slot
}

// branch pops a value and jumps if its truth equals when.
func (c *compiler) branch(when bool, to *label) {
	c.apply(1, func(a []Value) Value { return Bool(truth(a[0]) == when) })
	c.jump(vm.POP_JUMP_IF_TRUE, to)
}

// mangle gives a private name its class's prefix.
func (c *compiler) mangle(id ast.Identifier) string {
	name, class := string(id), strings.TrimLeft(c.className, "_")
	if class == "" || !strings.HasPrefix(name, "__") || strings.HasSuffix(name, "__") {
		return name
	}
	return "_" + class + name
}

// namespaceSlot holds the dict that a class body fills.
const namespaceSlot = 0

func (c *compiler) loadName(id ast.Identifier) {
	if literal, ok := c.file.Literal(string(id)); ok {
		c.push(literal)
		return
	}
	name, done := c.mangle(id), &label{}
	if c.kind == classScope {
		c.emitArg(vm.LOAD_FAST, namespaceSlot)
		c.apply(1, func(a []Value) Value { return orMissing(a[0].(*Dict).Lookup(name)) })
		c.emit(vm.DUP_TOP)
		c.apply(1, func(a []Value) Value { return Bool(a[0] != missing) })
		c.jump(vm.POP_JUMP_IF_TRUE, done)
		c.emit(vm.POP_TOP)
	}
	c.add(instruction{op: vm.LOAD_NAME, name: name})
	c.place(done)
}

// changeName emits STORE_NAME or DELETE_NAME.
func (c *compiler) changeName(op vm.OpCode, id ast.Identifier) {
	if strings.HasPrefix(string(id), source.Reserved) {
		c.refuse("cannot assign to literal")
	}
	name := c.mangle(id)
	if c.kind != classScope || c.declares(name) {
		c.bind(name)
		c.add(instruction{op: op, name: name})
		return
	}
	intern(&c.attributes, name)
	c.emitArg(vm.LOAD_FAST, namespaceSlot)
	if op == vm.STORE_NAME {
		c.perform(2, func(a []Value) { a[1].(*Dict).Store(name, a[0]) })
	} else {
		c.perform(1, func(a []Value) { deleteItem(a[0], Str(name)) })
	}
}

func (c *compiler) docstring(body []ast.Stmt) Value {
	if len(body) > 0 {
		if statement, ok := body[0].(*ast.ExprStmt); ok {
			if literal, ok := c.file.Literal(nameOf(statement.Value)); ok && ClassOf(literal) == strClass {
				return literal
			}
		}
	}
	return None
}

// body emits statements and then returns None.
func (c *compiler) body(statements []ast.Stmt) {
	c.statements(statements)
	c.push(None)
	c.emit(vm.RETURN_VALUE)
}

// nested starts a unit inside this one and pushes the cells that it captures.
func (c *compiler) nested(kind scopeKind, name string) *compiler {
	u := &unit{scope: &scope{kind: kind, parent: c.scope}, module: c.module, name: name, qualified: name}
	switch c.kind {
	case functionScope:
		u.qualified = c.qualified + ".<locals>." + name
	case classScope, comprehensionScope:
		u.qualified = c.qualified + "." + name
	}
	c.units = append(c.units, u)
	c.add(instruction{op: vm.MAKE_CLOSURE, closure: u})
	return &compiler{compilation: c.compilation, unit: u, at: position{c.at.line, noSlot}, className: c.className}
}

// function pushes a new function and returns the compiler for its body.
func (c *compiler) function(name string, parameters *ast.Arguments, doc Value) *compiler {
	sig := c.parameters(parameters)
	inner := c.nested(functionScope, name)
	inner.signature, inner.locals = sig, sig.slots()
	for i, local := range inner.locals {
		if slices.Index(inner.locals, local) != i {
			c.refuse("duplicate argument '%s' in function definition", local)
		}
	}
	in, u, count := c.in, inner.unit, len(sig.names)
	c.apply(count+1, func(a []Value) Value {
		f := &function{in: in, unit: u, defaults: slices.Clone(a[:count]), closure: a[count].(Tuple)}
		f.doc = doc
		return f
	})
	return inner
}

// parameters reads the pre-pass's parameter list and pushes a default for each named parameter.
func (c *compiler) parameters(list *ast.Arguments) signature {
	var sig signature
	keywordOnly, sawDefault := false, false
	for i, parameter := range list.Args {
		name := string(parameter.Arg)
		switch {
		case sig.options != "":
			c.refuse("arguments cannot follow var-keyword argument")
		case name == source.Slash:
			sig.positionalOnly = len(sig.names)
		case strings.HasPrefix(name, source.Rest):
			sig.rest, keywordOnly = c.mangle(parameter.Arg[len(source.Rest):]), true
		case strings.HasPrefix(name, source.Options):
			sig.options = c.mangle(parameter.Arg[len(source.Options):])
		default:
			sig.names = append(sig.names, c.mangle(parameter.Arg))
			if !keywordOnly {
				sig.positional++
			}
			if nameOf(list.Defaults[i]) != source.Required {
				c.expression(list.Defaults[i])
				sawDefault = true
			} else if sawDefault && !keywordOnly {
				c.refuse("non-default argument follows default argument")
			} else {
				c.push(missing)
			}
		}
	}
	return sig
}

// define binds name to the value that build pushes, passed through the decorators.
func (c *compiler) define(name ast.Identifier, decorators []ast.Expr, line int, build func()) {
	for _, decorator := range decorators {
		c.expression(decorator.(*ast.Call).Args[0])
	}
	c.at.line = line
	build()
	for _, decorator := range slices.Backward(decorators) {
		c.moveTo(decorator.(*ast.Call).Args[0])
		c.apply(2, func(a []Value) Value { return invoke(a[0], a[1]) })
	}
	c.changeName(vm.STORE_NAME, name)
}

// class pushes a new class.
func (c *compiler) class(def *ast.ClassDef) {
	if len(def.Keywords) > 0 {
		c.refuse("metaclasses and class keywords are not supported; use a class decorator")
	}
	c.elements(def.Bases, func(items []Value) Value { return Tuple(items) })
	inner := c.nested(classScope, string(def.Name))
	inner.className = string(def.Name)
	inner.locals, inner.cells = []string{".namespace", classCell}, []string{classCell}
	inner.statements(def.Body)
	inner.add(instruction{op: vm.LOAD_CLOSURE, name: classCell})
	inner.emit(vm.RETURN_VALUE)
	in, u, doc := c.in, inner.unit, c.docstring(def.Body)
	c.apply(2, func(a []Value) Value { return in.buildClass(u, a[0].(Tuple), a[1].(Tuple), doc) })
}

// nameOf returns the identifier if e is a plain name, or else "".
func nameOf(e ast.Expr) string {
	if name, ok := e.(*ast.Name); ok {
		return string(name.Id)
	}
	return ""
}

// starred returns the operand if e stands for *operand, or else nil.
func starred(e ast.Expr) ast.Expr {
	if s, ok := e.(*ast.Subscript); ok && nameOf(s.Value) == source.Star {
		if index, ok := s.Slice.(*ast.Index); ok {
			return index.Value
		}
	}
	return nil
}

// markerCall returns the arguments if e calls the given marker.
func markerCall(e ast.Expr, marker string) ([]ast.Expr, bool) {
	if call, ok := e.(*ast.Call); ok && nameOf(call.Func) == marker {
		return call.Args, true
	}
	return nil, false
}
