package interp

import (
	"slices"
	"strings"

	"github.com/go-python/gpython/ast"
	"github.com/go-python/gpython/vm"

	"github.com/graphfold/graphfold/python/internal/interp/source"
)

func (c *compiler) statements(list []ast.Stmt) {
	for _, statement := range list {
		c.moveTo(statement)
		c.statement(statement)
	}
}

func (c *compiler) statement(statement ast.Stmt) {
	switch s := statement.(type) {
	case *ast.Pass:
	case *ast.ExprStmt:
		c.expression(s.Value)
		c.emit(vm.POP_TOP)
	case *ast.Assign:
		c.assignment(s)
	case *ast.AugAssign:
		c.augmentedAssignment(s)
	case *ast.Delete:
		c.deletion(s.Targets)
	case *ast.FunctionDef:
		c.define(s.Name, s.DecoratorList, s.Lineno, func() {
			c.function(string(s.Name), s.Args, c.docstring(s.Body)).body(s.Body)
		})
	case *ast.ClassDef:
		c.define(s.Name, s.DecoratorList, s.Lineno, func() { c.class(s) })
	case *ast.If:
		c.choose(s.Test, func() { c.statements(s.Body) }, func() { c.statements(s.Orelse) })
	case *ast.While:
		c.loop(s.Body, s.Orelse, func(exhausted *label) {
			c.perform(0, c.in.pollIntrinsic)
			c.condition(s.Test, false, exhausted)
		})
	case *ast.For:
		c.expression(s.Iter)
		slot := c.startIteration()
		c.loop(s.Body, s.Orelse, func(exhausted *label) { c.advance(slot, s.Target, exhausted) })
	case *ast.Break:
		c.leaveLoop("break", func(b block) *label { return b.end })
	case *ast.Continue:
		c.leaveLoop("continue", func(b block) *label { return b.next })
	case *ast.Return:
		c.returnStatement(s)
	case *ast.Raise:
		c.raise(s)
	case *ast.Try:
		c.try(s)
	case *ast.With:
		c.with(s.Items, s.Body)
	case *ast.Assert:
		c.choose(s.Test, func() {}, func() {
			c.push(AssertionError)
			arguments := 0
			if s.Msg != nil {
				c.expression(s.Msg)
				arguments++
			}
			c.perform(1+arguments, func(a []Value) { panic(toException(invoke(a[0], a[1:]...))) })
		})
	case *ast.Import:
		c.importModules(s)
	case *ast.ImportFrom:
		c.importNames(s)
	case *ast.Global:
		c.declare(s.Names, &c.globals)
	case *ast.Nonlocal:
		c.declare(s.Names, &c.nonlocals)
		line := c.at.line
		c.checks = append(c.checks, func() {
			for _, name := range s.Names {
				if c.owner(c.mangle(name)) == nil {
					panic(c.module.syntaxError(line, "no binding for nonlocal '"+string(name)+"' found"))
				}
			}
		})
	default:
		c.refuse("invalid syntax")
	}
}

func (c *compiler) declare(names []ast.Identifier, list *[]string) {
	for _, id := range names {
		name := c.mangle(id)
		if slices.Contains(c.locals, name) {
			c.refuse("name '%s' is assigned to before its global or nonlocal declaration", id)
		}
		intern(list, name)
	}
}

func (c *compiler) assignment(s *ast.Assign) {
	value := s.Value
	if args, ok := markerCall(value, source.Annotated); ok {
		if len(args) == 0 {
			if name := nameOf(s.Targets[0]); name != "" && c.kind == functionScope {
				c.bind(c.mangle(ast.Identifier(name)))
			}
			return
		}
		value = args[0]
	}
	c.expression(value)
	for i, target := range s.Targets {
		if i < len(s.Targets)-1 {
			c.emit(vm.DUP_TOP)
		}
		c.store(target)
	}
}

// store pops a value into target.
func (c *compiler) store(target ast.Expr) {
	switch t := target.(type) {
	case *ast.Name:
		c.changeName(vm.STORE_NAME, t.Id)
	case *ast.Tuple:
		c.storeEach(t.Elts)
	case *ast.List:
		c.storeEach(t.Elts)
	default:
		member := c.member(target)
		c.perform(3, func(a []Value) { member.set(a[1], a[2], a[0]) })
	}
}

func (c *compiler) storeEach(targets []ast.Expr) {
	star, count := -1, len(targets)
	targets = slices.Clone(targets)
	for i, target := range targets {
		if operand := starred(target); operand != nil {
			if star >= 0 {
				c.refuse("multiple starred expressions in assignment")
			}
			star, targets[i] = i, operand
		}
	}
	c.apply(1, func(a []Value) Value { return unpack(a[0], count, star) })
	c.emitArg(vm.UNPACK_SEQUENCE, count)
	for _, target := range targets {
		c.store(target)
	}
}

// accessor reads and changes either attributes or items.
type accessor struct {
	get    func(owner, key Value) Value
	set    func(owner, key, value Value)
	remove func(owner, key Value)
}

// member pushes the owner and the key of an attribute or subscript.
func (c *compiler) member(e ast.Expr) accessor {
	switch e := e.(type) {
	case *ast.Attribute:
		c.expression(e.Value)
		c.push(Str(c.mangle(e.Attr)))
		return accessor{
			func(owner, key Value) Value { return getAttr(owner, string(key.(Str))) },
			func(owner, key, value Value) { setAttr(owner, string(key.(Str)), value) },
			func(owner, key Value) { setAttr(owner, string(key.(Str)), nil) },
		}
	case *ast.Subscript:
		if starred(e) != nil {
			c.refuse("can't use starred expression here")
		}
		c.expression(e.Value)
		c.subscript(e.Slice)
	default:
		c.refuse("cannot assign to expression")
	}
	return accessor{getItem, setItem, deleteItem}
}

func (c *compiler) augmentedAssignment(s *ast.AugAssign) {
	op, operand := binaryOperators[s.Op], s.Value
	if args, ok := markerCall(operand, source.MatMul); ok {
		op, operand = opMatMul, args[0]
	}
	update := func() {
		c.expression(operand)
		c.apply(2, func(a []Value) Value { return inPlace(op, a[0], a[1]) })
	}
	if name, ok := s.Target.(*ast.Name); ok {
		c.loadName(name.Id)
		update()
		c.store(name)
		return
	}
	member := c.member(s.Target)
	c.emit(vm.DUP_TOP_TWO)
	c.apply(2, func(a []Value) Value { return member.get(a[0], a[1]) })
	update()
	c.perform(3, func(a []Value) { member.set(a[0], a[1], a[2]) })
}

func (c *compiler) deletion(targets []ast.Expr) {
	for _, target := range targets {
		switch t := target.(type) {
		case *ast.Name:
			c.changeName(vm.DELETE_NAME, t.Id)
		case *ast.Tuple:
			c.deletion(t.Elts)
		case *ast.List:
			c.deletion(t.Elts)
		default:
			member := c.member(target)
			c.perform(2, func(a []Value) { member.remove(a[0], a[1]) })
		}
	}
}

func (c *compiler) importModules(s *ast.Import) {
	in := c.in
	for _, alias := range s.Names {
		name := string(alias.Name)
		bound, result := alias.AsName, name
		if bound == "" {
			result, _, _ = strings.Cut(name, ".")
			bound = ast.Identifier(result)
		}
		c.apply(0, func([]Value) Value {
			in.importModule(name)
			return in.importModule(result)
		})
		c.changeName(vm.STORE_NAME, bound)
	}
}

func (c *compiler) importNames(s *ast.ImportFrom) {
	in, importer, from := c.in, c.module, string(s.Module)
	if s.Level > 0 {
		c.refuse("relative imports are not supported; name the module from the script's folder")
	}
	for _, alias := range s.Names {
		name, bound := string(alias.Name), alias.AsName
		if bound == "" {
			bound = alias.Name
		}
		switch {
		case from == "__future__":
		case name != "*":
			c.apply(0, func([]Value) Value { return in.importName(from, name) })
			c.changeName(vm.STORE_NAME, bound)
		case c.kind == moduleScope:
			c.perform(0, func([]Value) { importer.importAll(in.importModule(from)) })
		default:
			c.refuse("import * only allowed at module level")
		}
	}
}
