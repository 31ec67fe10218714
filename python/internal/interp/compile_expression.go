package interp

import (
	"slices"
	"strings"

	"github.com/go-python/gpython/ast"
	"github.com/go-python/gpython/vm"

	"github.com/graphfold/graphfold/python/internal/interp/source"
)

// optional pushes the value of e, or None if there is no e.
func (c *compiler) optional(e ast.Expr) {
	if e == nil {
		c.push(None)
	} else {
		c.expression(e)
	}
}

func (c *compiler) expression(expression ast.Expr) {
	outer := c.at.line
	defer func() { c.at.line = outer }()
	c.moveTo(expression)
	switch e := expression.(type) {
	case *ast.Name:
		c.loadName(e.Id)
	case *ast.NameConstant:
		c.push(e.Value)
	case *ast.Ellipsis:
		c.push(Ellipsis)
	case *ast.Attribute, *ast.Subscript:
		member := c.member(e)
		c.apply(2, func(a []Value) Value { return member.get(a[0], a[1]) })
	case *ast.BinOp:
		op, left := binaryOperators[e.Op], e.Left
		if marked, ok := left.(*ast.BinOp); ok && nameOf(marked.Right) == source.MatMul {
			op, left = opMatMul, marked.Left
		}
		c.expression(left)
		c.expression(e.Right)
		c.apply(2, func(a []Value) Value { return binary(op, a[0], a[1]) })
	case *ast.UnaryOp:
		c.expression(e.Operand)
		c.apply(1, func(a []Value) Value { return unary(e.Op, a[0]) })
	case *ast.BoolOp:
		end := &label{}
		c.expression(e.Values[0])
		for _, operand := range e.Values[1:] {
			c.emit(vm.DUP_TOP)
			c.branch(e.Op == ast.Or, end)
			c.emit(vm.POP_TOP)
			c.expression(operand)
		}
		c.place(end)
	case *ast.Compare:
		c.comparison(e)
	case *ast.IfExp:
		c.choose(e.Test, func() { c.expression(e.Body) }, func() { c.expression(e.Orelse) })
	case *ast.Call:
		c.callOrMarker(e)
	case *ast.Lambda:
		inner := c.function("<lambda>", e.Args, None)
		inner.expression(e.Body)
		inner.emit(vm.RETURN_VALUE)
	case *ast.Tuple:
		c.elements(e.Elts, func(items []Value) Value { return Tuple(items) })
	case *ast.List:
		c.elements(e.Elts, func(items []Value) Value { return NewList(items...) })
	case *ast.Set:
		c.elements(e.Elts, func(items []Value) Value { return newSet(setClass, items) })
	case *ast.Dict:
		c.dict(e)
	case *ast.GeneratorExp:
		c.comprehension("<genexpr>", e.Generators, nil, func(inner *compiler) {
			inner.expression(e.Elt)
			inner.yield()
			inner.emit(vm.POP_TOP)
		})
	case *ast.ListComp:
		c.collection("<listcomp>", e.Generators, listClass, func(a []Value) { appendItems(a[0], a[1]) }, e.Elt)
	case *ast.SetComp:
		c.collection("<setcomp>", e.Generators, setClass, func(a []Value) { a[0].(*set).add(a[1]) }, e.Elt)
	case *ast.DictComp:
		c.collection("<dictcomp>", e.Generators, dictClass, func(a []Value) { a[0].(*Dict).put(a[1], a[2]) }, e.Key, e.Value)
	case *ast.Yield:
		c.requireFunction()
		c.optional(e.Value)
		c.yield()
	case *ast.YieldFrom:
		c.requireFunction()
		c.expression(e.Value)
		c.apply(1, func(a []Value) Value { return &delegation{to: iterate(a[0])} })
		c.yield()
	default:
		c.refuse("invalid syntax")
	}
}

func (c *compiler) requireFunction() {
	if c.kind != functionScope {
		c.refuse("'yield' outside function")
	}
}

// yield suspends with the top value, which the value sent in replaces.
func (c *compiler) yield() {
	c.generator = true
	c.emit(vm.YIELD_VALUE)
	c.apply(1, func(a []Value) Value {
		if thrown, ok := a[0].(*Exception); ok {
			panic(thrown)
		}
		return a[0]
	})
}

func (c *compiler) subscript(s ast.Slicer) {
	switch s := s.(type) {
	case *ast.Index:
		c.expression(s.Value)
	case *ast.Slice:
		c.optional(s.Lower)
		c.optional(s.Upper)
		c.optional(s.Step)
		c.emitArg(vm.BUILD_SLICE, 3)
	case *ast.ExtSlice:
		for _, dimension := range s.Dims {
			c.subscript(dimension)
		}
		c.emitArg(vm.BUILD_TUPLE, len(s.Dims))
	}
}

func (c *compiler) comparison(e *ast.Compare) {
	failed, end := &label{}, &label{}
	c.expression(e.Left)
	for i, op := range e.Ops {
		test := func(a []Value) Value { return compare(op, a[0], a[1], 0) }
		c.expression(e.Comparators[i])
		if i == len(e.Ops)-1 {
			c.apply(2, test)
			break
		}
		c.emit(vm.DUP_TOP, vm.ROT_THREE)
		c.apply(2, test)
		c.emit(vm.DUP_TOP)
		c.branch(false, failed)
		c.emit(vm.POP_TOP)
	}
	if len(e.Ops) > 1 {
		c.jump(vm.JUMP_ABSOLUTE, end)
		c.place(failed)
		c.emit(vm.ROT_TWO, vm.POP_TOP)
		c.place(end)
	}
}

// spread pushes one value for each expression and returns a function that
// copies those values into a new slice, expanding the starred ones.
func (c *compiler) spread(list []ast.Expr) func([]Value) []Value {
	stars := make([]bool, len(list))
	for i, e := range list {
		if operand := starred(e); operand != nil {
			stars[i] = true
			c.expression(operand)
			c.apply(1, func(a []Value) Value { return Tuple(collect(a[0])) })
		} else {
			c.expression(e)
		}
	}
	return func(values []Value) []Value {
		items := make([]Value, 0, len(stars))
		for i, star := range stars {
			if star {
				items = append(items, values[i].(Tuple)...)
			} else {
				items = append(items, values[i])
			}
		}
		return items
	}
}

func (c *compiler) elements(list []ast.Expr, build func(items []Value) Value) {
	expand := c.spread(list)
	c.apply(len(list), func(a []Value) Value { return build(expand(a)) })
}

// mapping pushes a copy of a ** operand, which later operands may change.
func (c *compiler) mapping(e ast.Expr) {
	c.expression(e)
	c.apply(1, func(a []Value) Value { return asMapping(a[0]).clone() })
}

func (c *compiler) dict(e *ast.Dict) {
	for i, key := range e.Keys {
		if nameOf(key) == source.DoubleStar {
			c.push(missing)
			c.mapping(e.Values[i])
		} else {
			c.expression(key)
			c.expression(e.Values[i])
		}
	}
	c.apply(2*len(e.Keys), func(a []Value) Value {
		d := NewDict()
		for pair := range slices.Chunk(a, 2) {
			if pair[0] == missing {
				d.update(pair[1].(*Dict))
			} else {
				d.put(pair[0], pair[1])
			}
		}
		return d
	})
}

func (c *compiler) callOrMarker(e *ast.Call) {
	switch name := nameOf(e.Func); {
	case name == source.Join:
		c.elements(e.Args, func(parts []Value) Value { return joinStrings("", parts) })
	case name == source.Field:
		c.elements(e.Args, func(a []Value) Value {
			return Str(format(convert(a[0], asString(a[1])), asString(a[2])))
		})
	case name == source.Walrus && len(e.Args) == 2:
		c.walrus(ast.Identifier(nameOf(e.Args[0])), e.Args[1])
	case name == "super" && len(e.Args) == 0:
		if c.kind != functionScope || c.className == "" || c.signature.positional == 0 {
			c.refuse("super() needs a method's own body; elsewhere write super(Class, self)")
		}
		c.loadName("super")
		c.loadName(classCell)
		c.add(instruction{op: vm.LOAD_NAME, name: c.locals[0]})
		c.apply(3, func(a []Value) Value { return invoke(a[0], a[1], a[2]) })
	default:
		c.call(e)
	}
}

// walrus assigns in the nearest scope that is not a comprehension.
func (c *compiler) walrus(id ast.Identifier, value ast.Expr) {
	c.expression(value)
	c.emit(vm.DUP_TOP)
	if c.kind != comprehensionScope {
		c.changeName(vm.STORE_NAME, id)
		return
	}
	home := c.scope
	for home.kind == comprehensionScope {
		home = home.parent
	}
	if home.kind == classScope {
		c.refuse("assignment expression within a comprehension cannot be used in a class body")
	}
	home.bind(c.mangle(id))
	c.add(instruction{op: vm.STORE_NAME, name: c.mangle(id)})
}

func (c *compiler) call(e *ast.Call) {
	c.expression(e.Func)
	expand := c.spread(e.Args)
	names := make([]string, len(e.Keywords))
	for i, keyword := range e.Keywords {
		names[i] = string(keyword.Arg)
		if names[i] != source.DoubleStar && (slices.Contains(names[:i], names[i]) || strings.HasPrefix(names[i], source.Reserved)) {
			c.refuse("keyword argument repeated or invalid: %s", names[i])
		}
		pick(names[i] == source.DoubleStar, c.mapping, c.expression)(keyword.Value)
	}
	firstKeyword := 1 + len(e.Args)
	c.apply(firstKeyword+len(names), func(a []Value) Value {
		return call(a[0], expand(a[1:]), gatherKeywords(names, a[firstKeyword:]))
	})
}

// gatherKeywords pairs names with values, expanding ** arguments.
func gatherKeywords(names []string, values []Value) []Keyword {
	var keywords []Keyword
	add := func(name string, value Value) {
		if slices.ContainsFunc(keywords, func(k Keyword) bool { return k.Name == name }) {
			throw(TypeError, "got multiple values for keyword argument '%s'", name)
		}
		keywords = append(keywords, Keyword{name, value})
	}
	for i, name := range names {
		if name != source.DoubleStar {
			add(name, values[i])
			continue
		}
		for key, value := range values[i].(*Dict).All() {
			if ClassOf(key) != strClass {
				throw(TypeError, "keywords must be strings")
			}
			add(asString(key), value)
		}
	}
	return keywords
}

// The slots of a comprehension's outermost iterator and of the collection that it fills.
const iteratorSlot, collectionSlot = 0, 1

// collection emits a comprehension that calls add with the collection and the elements.
func (c *compiler) collection(name string, clauses []ast.Comprehension, class *Class, add func([]Value), elements ...ast.Expr) {
	c.comprehension(name, clauses, class, func(inner *compiler) {
		inner.emitArg(vm.LOAD_FAST, collectionSlot)
		for _, element := range elements {
			inner.expression(element)
		}
		inner.perform(1+len(elements), add)
	})
}

// comprehension runs item for each pass through the clauses, in a scope of its
// own. The result is a new instance of class, or a generator if class is nil.
func (c *compiler) comprehension(name string, clauses []ast.Comprehension, class *Class, item func(inner *compiler)) {
	c.expression(clauses[0].Iter)
	inner := c.nested(comprehensionScope, name)
	inner.locals = []string{".iterator", ".collection"}
	inner.clauses(clauses, iteratorSlot, item)
	inner.body(nil)
	in, u := c.in, inner.unit
	c.apply(2, func(a []Value) Value {
		f := in.newFrame(u, a[1].(Tuple))
		f.LocalVars[iteratorSlot] = iterate(a[0])
		if class == nil {
			return in.start(f)
		}
		result := invoke(class)
		f.LocalVars[collectionSlot] = result
		in.start(f)
		return result
	})
}

func (c *compiler) clauses(clauses []ast.Comprehension, slot int, item func(inner *compiler)) {
	next, exhausted := &label{}, &label{}
	c.place(next)
	c.advance(slot, clauses[0].Target, exhausted)
	for _, test := range clauses[0].Ifs {
		c.condition(test, false, next)
	}
	if len(clauses) == 1 {
		item(c)
	} else {
		c.expression(clauses[1].Iter)
		c.clauses(clauses[1:], c.startIteration(), item)
	}
	c.jump(vm.JUMP_ABSOLUTE, next)
	c.place(exhausted)
}
