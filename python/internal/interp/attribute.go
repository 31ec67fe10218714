package interp

import "slices"

var (
	propertyClass     = builtinClass("property")
	staticMethodClass = builtinClass("staticmethod")
	classMethodClass  = builtinClass("classmethod")
	superClass        = builtinClass("super")
)

// property holds accessors, each nil or None if absent.
type property struct{ get, set, remove Value }

// superProxy looks attributes of self up in the classes that follow one in owner's order.
type superProxy struct {
	self    Value // nil when super was given a class
	owner   *Class
	classes []*Class
}

// bindAttribute applies the descriptor protocol to an attribute found in a
// class. self is nil when the attribute is reached through the class itself.
func bindAttribute(attr, self Value, owner *Class) Value {
	switch a := attr.(type) {
	case *function:
		if self != nil {
			return &boundMethod{self: self, function: a}
		}
	case *native:
		if self != nil && a.owner != nil {
			return &boundMethod{self: self, function: a}
		}
	case *Instance:
		switch {
		case a.class == staticMethodClass:
			return a.State.(Value)
		case a.class == classMethodClass:
			return &boundMethod{self: owner, function: a.State.(Value)}
		case a.class == propertyClass && self != nil:
			return invoke(a.State.(*property).get, self)
		}
		return orDefault(callSpecial(a, "__get__", orDefault(self, None), owner), a)
	}
	return attr
}

// isDataDescriptor reports whether a class attribute governs assignment too.
func isDataDescriptor(attr Value) bool {
	o, ok := attr.(*Instance)
	return ok && (o.class == propertyClass || o.class.lookup("__set__") != nil)
}

func getAttr(v Value, name string) Value {
	var result Value
	if o, ok := v.(*Instance); ok && o.class.lookup("__getattr__") != nil {
		catches(AttributeError, func() { result = findAttr(v, name) })
		if result == nil {
			result = callSpecial(v, "__getattr__", Str(name))
		}
	} else {
		result = findAttr(v, name)
	}
	if result == nil {
		panic(noAttribute(v, name))
	}
	return result
}

// noAttribute returns the AttributeError for a name that v lacks.
func noAttribute(v Value, name string) *Exception {
	switch v := v.(type) {
	case *Class:
		return Errorf(AttributeError, "type object '%s' has no attribute '%s'", v.name, name)
	case *Module:
		return Errorf(AttributeError, "module '%s' has no attribute '%s'", v.name, name)
	}
	return Errorf(AttributeError, "'%s' object has no attribute '%s'", TypeName(v), name)
}

// optionalAttr returns nil where getAttr raises AttributeError.
func optionalAttr(v Value, name string) (result Value) {
	catches(AttributeError, func() { result = getAttr(v, name) })
	return result
}

// findAttr is attribute lookup without __getattr__; nil means not found.
func findAttr(v Value, name string) Value {
	class := ClassOf(v)
	inherited := class.lookup(name)
	if isDataDescriptor(inherited) {
		return bindAttribute(inherited, v, class)
	}
	if own := ownAttr(v, name); own != nil {
		return own
	}
	if inherited != nil {
		return bindAttribute(inherited, v, class)
	}
	if name == "__class__" {
		return class
	}
	return nil
}

func ownAttr(v Value, name string) Value {
	switch v := v.(type) {
	case *Instance:
		if proxy, ok := v.State.(*superProxy); ok {
			attr := lookupIn(proxy.classes, name)
			if name == "__init_subclass__" {
				attr = implicitClassMethod(attr)
			}
			if attr == nil {
				panic(noAttribute(v, name))
			}
			return bindAttribute(attr, proxy.self, proxy.owner)
		}
		if name == "__dict__" {
			return &v.attrs
		}
		return v.attrs.Lookup(name)
	case *Class:
		return bindAttribute(v.lookup(name), nil, v)
	case *Module:
		return v.globals[name]
	case *boundMethod:
		if name == "__self__" {
			return v.self
		}
		return findAttr(v.function, name)
	case *native:
		return pick[Value](name == "__name__", Str(v.name), nil)
	case *function:
		return orDefault(v.attrs.Lookup(name), v.standardAttr(name))
	}
	return nil
}

func (f *function) standardAttr(name string) Value {
	switch name {
	case "__name__":
		return Str(f.unit.name)
	case "__qualname__":
		return Str(f.unit.qualified)
	case "__module__":
		return Str(f.unit.module.name)
	case "__doc__":
		return f.doc
	case "__dict__":
		return &f.attrs
	}
	return nil
}

// setAttr assigns an attribute, or deletes it if value is nil.
func setAttr(v Value, name string, value Value) {
	if _, ok := v.(*Instance); !ok {
		storeAttr(v, name, value)
	} else if value == nil {
		callSpecial(v, "__delattr__", Str(name))
	} else {
		callSpecial(v, "__setattr__", Str(name), value)
	}
}

// storeAttr is setAttr without __setattr__ and __delattr__.
func storeAttr(v Value, name string, value Value) {
	if attr := ClassOf(v).lookup(name); isDataDescriptor(attr) {
		storeThrough(attr.(*Instance), v, name, value)
		return
	}
	var attrs *Dict
	switch v := v.(type) {
	case *Instance:
		if name == "__class__" || name == "__dict__" {
			throw(TypeError, "assigning to %s is not supported; make a new object", name)
		}
		if v.class.extensible {
			attrs = &v.attrs
		}
	case *function:
		attrs = &v.attrs
	case *Class:
		v.requireScripted(name)
		refuseHook(name)
		attrs = &v.attrs
	case *Module:
		if v.globals[name] = value; value == nil {
			delete(v.globals, name)
		}
		return
	}
	if attrs != nil && value != nil {
		attrs.Store(name, value)
	} else if attrs == nil || attrs.remove(Str(name)) == nil {
		panic(noAttribute(v, name))
	}
}

func storeThrough(descriptor *Instance, self Value, name string, value Value) {
	var accessor Value
	if p, ok := descriptor.State.(*property); ok {
		accessor = pick(value == nil, p.remove, p.set)
	} else {
		accessor = special(descriptor, pick(value == nil, "__delete__", "__set__"))
	}
	switch {
	case !given(accessor):
		throw(AttributeError, "property '%s' of '%s' object has no %s", name, TypeName(self), pick(value == nil, "deleter", "setter"))
	case value == nil:
		invoke(accessor, self)
	default:
		invoke(accessor, self, value)
	}
}

func init() {
	propertyClass.constructor = builtin("property(fget?, fset?, fdel?, doc?)", func(a []Value) Value {
		return propertyClass.New(&property{orDefault(a[0], None), a[1], a[2]})
	})
	for name, change := range map[string]func(p *property, accessor Value){
		"getter":  func(p *property, accessor Value) { p.get = accessor },
		"setter":  func(p *property, accessor Value) { p.set = accessor },
		"deleter": func(p *property, accessor Value) { p.remove = accessor },
	} {
		propertyClass.define(name+"(function)", func(a []Value) Value {
			changed := *stateOf[*property](a[0])
			change(&changed, a[1])
			return propertyClass.New(&changed)
		})
	}
	propertyClass.defineGetter("fget", func(p Value) Value { return stateOf[*property](p).get })
	propertyClass.defineGetter("fset", func(p Value) Value { return orDefault(stateOf[*property](p).set, None) })
	for _, class := range []*Class{staticMethodClass, classMethodClass} {
		class.constructor = builtin(class.name+"(function)", func(a []Value) Value { return class.New(a[0]) })
	}
	superClass.constructor = builtin("super(type, object)", func(a []Value) Value {
		start, _ := a[0].(*Class)
		proxy := &superProxy{self: a[1], owner: ClassOf(a[1])}
		if class, ok := a[1].(*Class); ok {
			proxy = &superProxy{owner: class}
		}
		position := slices.Index(proxy.owner.mro, start)
		if position < 0 {
			throw(TypeError, "super(type, obj): obj must be an instance or subtype of type")
		}
		proxy.classes = proxy.owner.mro[position+1:]
		return superClass.New(proxy)
	})
}

func stateOf[T any](v Value) T { return v.(*Instance).State.(T) }
