package interp

import (
	"slices"

	"github.com/graphfold/graphfold/internal/limits"
)

// Func is a native function. It may keep args and keywords, which are in call
// order. A nil result is None.
type Func func(args []Value, keywords []Keyword) (Value, error)

// Method is a native method; args leaves self out.
type Method func(self *Instance, args []Value, keywords []Keyword) (Value, error)

// NewFunction returns a Python callable that runs fn.
func NewFunction(name string, fn Func) Value {
	return &native{name: name, fn: func(args []Value, keywords []Keyword) Value {
		return nativeResult(fn(slices.Clone(args), keywords))
	}}
}

func nativeResult(result Value, err error) Value {
	check(err)
	return orDefault(result, None)
}

// NewClass returns a native class with a dotted name such as "graphfold.Tensor".
// Scripts can subclass it and call it. With no bases it derives from object.
func NewClass(name string, bases ...*Class) *Class {
	if len(bases) == 0 {
		bases = []*Class{objectClass}
	}
	module, name := splitModuleName(name)
	return linkClass(&Class{name: name, module: module, extensible: true}, bases...)
}

// NativeOnly stops scripts from calling c unless it has an __init__ or a
// __new__, for a class whose instances need their State. It returns c.
func (c *Class) NativeOnly() *Class {
	c.nativeOnly = true
	return c
}

// Set binds a class attribute. A function from NewFunction acts as a static method.
func (c *Class) Set(name string, value Value) { c.attrs.Store(name, value) }

// Method adds a method, which may be a special one such as __add__ or __call__.
func (c *Class) Method(name string, fn Method) {
	c.Set(name, &native{name: name, owner: c, fn: func(args []Value, keywords []Keyword) Value {
		return nativeResult(fn(args[0].(*Instance), slices.Clone(args[1:]), keywords))
	}})
}

// Property adds a computed attribute, which is read-only.
func (c *Class) Property(name string, get func(self *Instance) (Value, error)) {
	c.defineGetter(name, func(self Value) Value { return nativeResult(get(self.(*Instance))) })
}

// guard runs fn and returns the exception that it raises as an error.
func guard[T any](fn func() T) (result T, err error) {
	if failure := attempt(func() { result = fn() }); failure != nil {
		return result, failure
	}
	return result, nil
}

// Call calls any Python callable.
func Call(callee Value, args []Value, keywords []Keyword) (Value, error) {
	return guard(func() Value { return call(callee, args, keywords) })
}

// GetAttr is getattr(v, name).
func GetAttr(v Value, name string) (Value, error) {
	return guard(func() Value { return getAttr(v, name) })
}

// Format is format(v, spec).
func Format(v Value, spec string) (string, error) {
	return guard(func() string { return format(v, spec) })
}

// NewIterator returns a Python iterator, for __iter__. next returns nil at the end.
func NewIterator(next func() (Value, error)) Value {
	return newIterator(func() Value {
		item, err := next()
		check(err)
		return item
	})
}

// Signature lists the named parameters of a Python callable, without a bound self.
type Signature struct {
	Positional, KeywordOnly []string
	// AnyKeyword says that it has **options.
	AnyKeyword bool
}

// SignatureOf inspects a function, a bound method or an instance with __call__,
// looking through functools.wraps. It reports false for one not written in Python.
func SignatureOf(callee Value) (Signature, bool) {
	bound := 0
	for range limits.Containers {
		switch f := callee.(type) {
		case *boundMethod:
			callee, bound = f.function, bound+1
		case *Instance:
			callee, bound = f.class.lookup("__call__"), bound+1
		case *function:
			if callee = f.attrs.Lookup("__wrapped__"); callee == nil {
				s := f.unit.signature
				positional := s.names[min(bound, s.positional):s.positional]
				return Signature{slices.Clone(positional), slices.Clone(s.names[s.positional:]), s.options != ""}, true
			}
		default:
			return Signature{}, false
		}
	}
	return Signature{}, false
}

// TypeName returns the name of v's class, for error messages.
func TypeName(v Value) string { return ClassOf(v).name }

// Contents returns an instance of a subclass of tuple, list or dict as the
// plain container, a range as a list, and any other value as it is.
func Contents(v Value) (Value, error) {
	return guard(func() Value {
		o, ok := v.(*Instance)
		if !ok {
			return v
		}
		if _, isRange := o.State.(*intRange); isRange {
			return NewList(collect(v)...)
		}
		return orDefault(o.contents, v)
	})
}

// RunLibrary runs Python text as a module that scripts can import. Its frames
// stay out of tracebacks and of Position.
func (in *Interpreter) RunLibrary(name, file, text string) (*Module, error) {
	return guard(func() *Module {
		m := in.Module(name)
		m.library = true
		in.execute(m, file, text)
		return m
	})
}
