package interp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-python/gpython/py"

	"github.com/graphfold/graphfold/internal/limits"
)

// Class is a Python class: built in, native or defined by a script.
type Class struct {
	opaque
	name, qualified, module string
	bases, mro              []*Class
	attrs                   Dict
	constructor             *native // makes the values of a class that has no Instances
	extensible              bool    // scripts may subclass it
	scripted                bool    // scripts may change it
	instantiating           int     // the calls of a scripted class that are in progress
	nativeOnly              bool    // only Go code makes its instances, unless it has __init__
}

// Instance is an object of a native class or of a class that a script defines.
type Instance struct {
	opaque
	// State is for native code; scripts cannot see it. It is nil in an instance that a script made.
	State     any
	class     *Class
	attrs     Dict
	exception *Exception
	contents  Value // the tuple, list or dict, if the class derives from one
}

func builtinClass(name string) *Class { return linkClass(&Class{name: name}, objectClass) }

// linkClass gives c its bases and their C3 linearization.
func linkClass(c *Class, bases ...*Class) *Class {
	c.bases, c.mro = bases, []*Class{c}
	if c.qualified == "" {
		c.qualified = c.name
	}
	var chains [][]*Class
	for _, base := range bases {
		chains = append(chains, base.mro)
	}
	chains = append(chains, bases)
	for {
		chains = slices.DeleteFunc(chains, func(chain []*Class) bool { return len(chain) == 0 })
		if len(chains) == 0 {
			return c
		}
		ready := slices.IndexFunc(chains, func(chain []*Class) bool {
			return !slices.ContainsFunc(chains, func(other []*Class) bool { return slices.Contains(other[1:], chain[0]) })
		})
		if ready < 0 {
			return nil
		}
		next := chains[ready][0]
		c.mro = append(c.mro, next)
		for i, chain := range chains {
			if chain[0] == next {
				chains[i] = chain[1:]
			}
		}
	}
}

func (c *Class) fullName() string {
	if c.module == "" {
		return c.qualified
	}
	return c.module + "." + c.qualified
}

func (c *Class) lookup(name string) Value { return lookupIn(c.mro, name) }

func lookupIn(classes []*Class, name string) Value {
	for _, class := range classes {
		if v := class.attrs.Lookup(name); v != nil {
			return v
		}
	}
	return nil
}

// IsSubclass reports whether c is base or derives from it.
func (c *Class) IsSubclass(base *Class) bool { return slices.Contains(c.mro, base) }

// IsInstance is Python's isinstance for one class.
func IsInstance(v Value, class *Class) bool { return ClassOf(v).IsSubclass(class) }

// within reports whether c derives from a class or from any in a tuple.
func (c *Class) within(classes Value) bool {
	switch classes := classes.(type) {
	case *Class:
		return c.IsSubclass(classes)
	case Tuple:
		return slices.ContainsFunc(classes, c.within)
	}
	panic(Errorf(TypeError, "arg 2 must be a type or a tuple of types"))
}

// define adds a method from a header, as for builtin, that leaves self out.
func (c *Class) define(header string, fn func(a []Value) Value) {
	method := builtin(strings.Replace(header, "(", "(self, /, ", 1), fn)
	method.owner = c
	c.attrs.Store(method.name, method)
}

// defineStatic adds a function that takes no self.
func (c *Class) defineStatic(header string, fn func(a []Value) Value) {
	f := builtin(header, fn)
	c.attrs.Store(f.name, f)
}

// defineGetter adds a read-only attribute.
func (c *Class) defineGetter(name string, get func(self Value) Value) {
	getter := builtin(name+"(self)", func(a []Value) Value { return get(a[0]) })
	getter.owner = c
	c.attrs.Store(name, propertyClass.New(&property{get: getter}))
}

// New returns an instance of c that holds state, without calling __init__.
func (c *Class) New(state any) *Instance {
	o := &Instance{class: c, State: state}
	if c.IsSubclass(baseException) {
		o.exception = &Exception{value: o}
	}
	return o
}

func (c *Class) instantiate(args []Value, keywords []Keyword) Value {
	if c.constructor != nil {
		return c.constructor.fn(args, keywords)
	}
	if c.scripted { // a class that is its own __init__ recurses with no frame to count
		c.instantiating++
		defer func() { c.instantiating-- }()
		if c.instantiating > limits.Recursion {
			throw(RecursionError, "maximum recursion depth exceeded")
		}
	}
	initializer, allocator := c.lookup("__init__"), c.lookup("__new__")
	plain := initializer == objectClass.attrs.Lookup("__init__")
	if !c.extensible || c.nativeOnly && plain {
		throw(TypeError, "cannot create '%s' instances", c.fullName())
	}
	var result Value
	if allocator != objectClass.attrs.Lookup("__new__") {
		result = call(bindAttribute(allocator, nil, c), prepend(c, args), keywords)
	} else if plain && len(args)+len(keywords) > 0 {
		throw(TypeError, "%s() takes no arguments", c.name)
	} else {
		result = c.New(nil)
	}
	if o, ok := result.(*Instance); ok && !plain && o.class.IsSubclass(c) {
		if o.exception != nil {
			o.exception.args = slices.Clone(args)
		}
		if returned := call(special(o, "__init__"), args, keywords); returned != None {
			throw(TypeError, "__init__() should return None, not '%s'", TypeName(returned))
		}
	}
	return result
}

// unsupportedHooks are the special methods that would never be called, each with a way round.
var unsupportedHooks = map[string]string{
	"__del__":          "use a with statement or a close() method",
	"__getattribute__": "use __getattr__ or a property",
}

func refuseHook(name string) {
	if way := unsupportedHooks[name]; way != "" {
		throw(TypeError, "%s is not supported; %s", name, way)
	}
}

// buildClass runs a class body and makes the class.
func (in *Interpreter) buildClass(body *unit, baseValues, closure Tuple, doc Value) *Class {
	c := &Class{name: body.name, qualified: body.qualified, module: body.module.name, extensible: true, scripted: true}
	var bases []*Class
	for _, v := range baseValues {
		base, ok := v.(*Class)
		if !ok {
			throw(TypeError, "bases must be classes, not %s", TypeName(v))
		}
		if !base.extensible {
			throw(TypeError, "subclassing %s is not supported; keep the %s in an attribute", base.name, base.name)
		}
		bases = append(bases, base)
	}
	if len(bases) == 0 {
		bases = append(bases, objectClass)
	}
	if linkClass(c, bases...) == nil {
		throw(TypeError, "Cannot create a consistent method resolution order (MRO)")
	}
	c.attrs.Store("__doc__", doc)
	f := in.newFrame(body, closure)
	f.LocalVars[namespaceSlot] = &c.attrs
	in.start(f).(*py.Cell).Set(c)
	if c.attrs.Lookup("__eq__") != nil && c.attrs.Lookup("__hash__") == nil {
		c.attrs.Store("__hash__", None)
	}
	for name, value := range c.attrs.clone().All() {
		refuseHook(asString(name))
		callSpecial(value, "__set_name__", c, name)
	}
	if hook := lookupIn(c.mro[1:], "__init_subclass__"); hook != nil {
		invoke(bindAttribute(implicitClassMethod(hook), nil, c))
	}
	return c
}

// implicitClassMethod treats a plain function as a class method.
func implicitClassMethod(v Value) Value {
	if _, ok := v.(*function); ok {
		return classMethodClass.New(v)
	}
	return v
}

func classTuple(classes []*Class) Tuple {
	t := make(Tuple, len(classes))
	for i, class := range classes {
		t[i] = class
	}
	return t
}

func init() {
	objectClass.define("__init__()", func([]Value) Value { return None })
	objectClass.defineStatic("__init_subclass__()", func([]Value) Value { return None })
	objectClass.defineStatic("__new__(cls)", func(a []Value) Value {
		class, ok := a[0].(*Class)
		if !ok || !class.extensible || class.within(Tuple{tupleClass, listClass, dictClass}) {
			throw(TypeError, "object.__new__ cannot make a %s", repr(a[0]))
		}
		return class.New(nil)
	})
	objectClass.define("__setattr__(name, value)", func(a []Value) Value {
		storeAttr(a[0], asString(a[1]), a[2])
		return None
	})
	objectClass.define("__delattr__(name)", func(a []Value) Value {
		storeAttr(a[0], asString(a[1]), nil)
		return None
	})
	objectClass.define("__repr__()", func(a []Value) Value {
		if o, ok := a[0].(*Instance); ok {
			return Str(defaultRepr(o))
		}
		return Str(repr(a[0]))
	})
	objectClass.define("__str__()", func(a []Value) Value {
		return Str(pick(ClassOf(a[0]) == strClass, str, repr)(a[0]))
	})
	typeClass.constructor = builtin("type(object, *more)", func(a []Value) Value {
		if length(a[1]) > 0 {
			throw(TypeError, "type() with three arguments is not supported; use a class statement")
		}
		return apparentClass(a[0])
	})
	typeClass.defineGetter("__mro__", func(c Value) Value { return classTuple(c.(*Class).mro) })
	typeClass.defineGetter("__bases__", func(c Value) Value { return classTuple(c.(*Class).bases) })
	typeClass.defineGetter("__dict__", func(c Value) Value { return c.(*Class).attrs.clone() })
	defineClassName("__name__", func(c *Class) *string { return &c.name })
	defineClassName("__qualname__", func(c *Class) *string { return &c.qualified })
	defineClassName("__module__", func(c *Class) *string { return &c.module })
}

// defineClassName exposes one of the names of a class, which scripts may change on their own classes.
func defineClassName(attribute string, field func(*Class) *string) {
	typeClass.defineGetter(attribute, func(c Value) Value { return Str(cmp.Or(*field(c.(*Class)), "builtins")) })
	stateOf[*property](typeClass.lookup(attribute)).set = builtin(attribute+"(class, name)", func(a []Value) Value {
		class := a[0].(*Class)
		class.requireScripted(attribute)
		*field(class) = asString(a[1])
		return None
	})
}

func (c *Class) requireScripted(attribute string) {
	if !c.scripted {
		throw(TypeError, "cannot set '%s' attribute of immutable type '%s'", attribute, c.name)
	}
}
