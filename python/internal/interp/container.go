package interp

import (
	"hash/maphash"

	"github.com/go-python/gpython/ast"
)

// An instance of a subclass of tuple, list or dict is an Instance whose
// contents field holds the built-in value. Inherited methods act on that.

// unwrap returns the built-in value inside such an instance, or else v.
func unwrap(v Value) Value {
	if o, ok := v.(*Instance); ok && o.contents != nil {
		return o.contents
	}
	return v
}

// inherits reports whether v is such an instance and takes the named method from the built-in class.
func inherits(v Value, name string) bool {
	o, ok := v.(*Instance)
	return ok && o.contents != nil && Same(o.class.lookup(name), ClassOf(o.contents).lookup(name))
}

// keepWrapper returns o if an in-place operation changed its contents, or else the new value.
func keepWrapper(o *Instance, result Value) Value {
	if _, immutable := result.(Tuple); !immutable && Same(result, o.contents) {
		return o
	}
	return result
}

// defineProtocol gives a container class the special methods that its subclasses inherit.
func defineProtocol(class *Class) {
	class.define("__len__()", func(a []Value) Value { return Int(length(a[0])) })
	class.define("__iter__()", func(a []Value) Value { return iterate(a[0]) })
	class.define("__contains__(item)", func(a []Value) Value { return Bool(contains(a[0], a[1])) })
	class.define("__repr__()", func(a []Value) Value { return Str(repr(a[0])) })
	for op := ast.Eq; op <= ast.GtE; op++ {
		class.define(comparisons[op].method+"(other)", func(a []Value) Value {
			return orDefault(builtinCompare(op, a[0], unwrap(a[1]), 0), NotImplemented)
		})
	}
	if class == listClass || class == dictClass || class == setClass {
		class.Set("__hash__", None)
	} else {
		class.define("__hash__()", func(a []Value) Value { return Int(hash(a[0])) })
	}
	if class == setClass || class == frozensetClass {
		return
	}
	class.define("__getitem__(key)", func(a []Value) Value { return getItem(a[0], a[1]) })
	class.define("__reversed__()", func(a []Value) Value { return reversed(a[0]) })
	for _, op := range pick(class == dictClass, []*operator{opOr}, []*operator{opAdd, opMul}) {
		class.define(op.method+"(other)", func(a []Value) Value {
			return orDefault(builtinBinary(op, a[0], unwrap(a[1])), NotImplemented)
		})
		class.define(op.reflected+"(other)", func(a []Value) Value {
			return orDefault(builtinBinary(op, unwrap(a[1]), a[0]), NotImplemented)
		})
	}
	if class == listClass || class == dictClass {
		class.define("__setitem__(key, value)", func(a []Value) Value { setItem(a[0], a[1], a[2]); return None })
		class.define("__delitem__(key)", func(a []Value) Value { deleteItem(a[0], a[1]); return None })
	}
}

// allowSubclasses lets scripts derive from tuple, list or dict.
func allowSubclasses(class *Class) {
	class.extensible = true
	class.defineStatic("__new__(cls, /, *args, **keywords)", func(a []Value) Value {
		subclass, ok := a[0].(*Class)
		if !ok || !subclass.IsSubclass(class) {
			throw(TypeError, "%s.__new__ needs a subtype of %s", class.name, class.name)
		}
		contents := invoke(class, pick(class == tupleClass, a[1].(Tuple), nil)...)
		if subclass == class {
			return contents
		}
		return &Instance{class: subclass, contents: contents}
	})
}

func init() {
	for _, class := range []*Class{strClass, tupleClass, listClass, dictClass, setClass, frozensetClass} {
		defineProtocol(class)
	}
	for _, class := range []*Class{tupleClass, listClass, dictClass} {
		allowSubclasses(class)
	}
	objectClass.define("__hash__()", func(a []Value) Value {
		if o, ok := a[0].(*Instance); ok {
			return Int(maphash.Comparable(hashSeed, o))
		}
		return Int(hash(a[0]))
	})
	sliceClass.Set("__hash__", None)
}
