package mlir

import "github.com/graphfold/graphfold/capi"

// An Attribute is a constant. Its predicates are false for the nil attribute,
// and each getter panics unless the matching predicate holds.
type Attribute struct{ uniqued[capi.Attr] }

func (c *Context) attr(raw capi.Attr) Attribute { return Attribute{newUniqued(c, raw)} }

func (a Attribute) get() capi.Attr { return a.live("attribute") }

func (c *Context) rawAttr(a Attribute) capi.Attr { return a.liveIn(c, "attribute") }

func (c *Context) attrMap(raw map[string]capi.Attr) map[string]Attribute {
	entries := make(map[string]Attribute, len(raw))
	for name, a := range raw {
		entries[name] = c.attr(a)
	}
	return entries
}

// ParseAttr reads an attribute in MLIR's syntax.
func (c *Context) ParseAttr(text string) (Attribute, error) {
	var a Attribute
	err := c.capture("cannot parse attribute "+text, func() bool {
		a = c.attr(capi.ParseAttr(c.raw, text))
		return !a.IsNil()
	})
	return a, err
}

// IntAttr returns v, wrapped to the width of an integer or index type.
func IntAttr(t Type, v int64) Attribute {
	return t.ctx.attr(capi.IntegerAttr(t.as(t.IsInteger() || t.IsIndex(), "an integer or index"), v))
}

// FloatAttr returns v, rounded to a floating-point type.
func FloatAttr(t Type, v float64) Attribute {
	return t.ctx.attr(capi.FloatAttr(t.Context().raw, t.as(t.IsFloat(), "a float"), v))
}

// TypeAttr returns an attribute that holds a type.
func TypeAttr(t Type) Attribute { return t.ctx.attr(capi.TypeAttr(t.get())) }

// BoolAttr returns true or false, an integer attribute of type i1.
func (c *Context) BoolAttr(v bool) Attribute {
	if v {
		return IntAttr(c.I1(), 1)
	}
	return IntAttr(c.I1(), 0)
}

// StringAttr returns a string attribute.
func (c *Context) StringAttr(s string) Attribute { return c.attr(capi.StringAttr(c.live(), s)) }

// UnitAttr returns the attribute whose presence is its meaning.
func (c *Context) UnitAttr() Attribute { return c.attr(capi.UnitAttr(c.live())) }

// SymbolRefAttr returns @name.
func (c *Context) SymbolRefAttr(name string) Attribute {
	return c.attr(capi.SymbolRefAttr(c.live(), name))
}

// ArrayAttr returns [items...].
func (c *Context) ArrayAttr(items ...Attribute) Attribute {
	return c.attr(capi.ArrayAttr(c.live(), mapSlice(items, c.rawAttr)))
}

// DictAttr returns {name = value, ...}.
func (c *Context) DictAttr(entries map[string]Attribute) Attribute {
	raw := make(map[string]capi.Attr, len(entries))
	for name, a := range entries {
		if name == "" || a.IsNil() {
			misuse("attribute %q is nil or has no name", name)
		}
		raw[name] = c.rawAttr(a)
	}
	return c.attr(capi.DictionaryAttr(c.live(), raw))
}

// I32ArrayAttr returns array<i32: values...>.
func (c *Context) I32ArrayAttr(values ...int32) Attribute {
	return c.attr(capi.I32ArrayAttr(c.live(), values))
}

// I64ArrayAttr returns array<i64: values...>.
func (c *Context) I64ArrayAttr(values ...int64) Attribute {
	return c.attr(capi.I64ArrayAttr(c.live(), values))
}

// IsNil reports whether a is the zero handle.
func (a Attribute) IsNil() bool { return a.ctx == nil }

// Context returns the context that owns a.
func (a Attribute) Context() *Context { a.get(); return a.ctx }

// String returns a in MLIR's syntax. See Str for the value of a string attribute.
func (a Attribute) String() string {
	if a.IsNil() {
		return "<nil>"
	}
	return capi.AttrString(a.get())
}

// Type returns the type of a number or of dense elements, and none for an
// attribute that has no type.
func (a Attribute) Type() Type { return a.ctx.typ(capi.AttrType(a.get())) }

func (a Attribute) is(kind string) bool { return !a.IsNil() && capi.AttrKind(a.get()) == kind }

// as returns the raw attribute if ok, and otherwise panics.
func (a Attribute) as(ok bool, want string) capi.Attr {
	if !ok {
		misuse("attribute %v is not %s", a, want)
	}
	return a.raw
}

// IsInt reports whether a is an integer, which includes true and false.
func (a Attribute) IsInt() bool { return a.is("builtin.integer") }

// Int returns the low 64 bits of an integer. True is 1.
func (a Attribute) Int() int64 { return capi.IntegerValue(a.as(a.IsInt(), "an integer")) }

// IsBool reports whether a is true or false.
func (a Attribute) IsBool() bool { return a.IsInt() && a.Type() == a.ctx.I1() }

// Bool returns the value of true or false.
func (a Attribute) Bool() bool { return capi.IntegerValue(a.as(a.IsBool(), "a bool")) != 0 }

// IsFloat reports whether a is a floating-point number.
func (a Attribute) IsFloat() bool { return a.is("builtin.float") }

// Float returns the value of a floating-point number.
func (a Attribute) Float() float64 { return capi.FloatValue(a.as(a.IsFloat(), "a float")) }

// IsString reports whether a is a string.
func (a Attribute) IsString() bool { return a.is("builtin.string") }

// Str returns the value of a string.
func (a Attribute) Str() string { return capi.StringValue(a.as(a.IsString(), "a string")) }

// IsUnit reports whether a is the unit attribute.
func (a Attribute) IsUnit() bool { return a.is("builtin.unit") }

// IsType reports whether a holds a type.
func (a Attribute) IsType() bool { return a.is("builtin.type") }

// TypeValue returns the type that a holds.
func (a Attribute) TypeValue() Type { return a.ctx.typ(capi.TypeValue(a.as(a.IsType(), "a type"))) }

// IsSymbolRef reports whether a is a flat symbol reference.
func (a Attribute) IsSymbolRef() bool { return !a.IsNil() && capi.IsSymbolRef(a.get()) }

// Symbol returns the name in a flat symbol reference.
func (a Attribute) Symbol() string {
	return capi.SymbolRefValue(a.as(a.IsSymbolRef(), "a symbol reference"))
}

// IsArray reports whether a is an array of attributes.
func (a Attribute) IsArray() bool { return a.is("builtin.array") }

// Elements returns the items of an array.
func (a Attribute) Elements() []Attribute {
	return mapSlice(capi.ArrayElements(a.as(a.IsArray(), "an array")), a.ctx.attr)
}

// IsDict reports whether a is a dictionary.
func (a Attribute) IsDict() bool { return a.is("builtin.dictionary") }

// Entries returns the entries of a dictionary.
func (a Attribute) Entries() map[string]Attribute {
	return a.ctx.attrMap(capi.DictionaryEntries(a.as(a.IsDict(), "a dictionary")))
}

// IsI32Array reports whether a is array<i32: ...>.
func (a Attribute) IsI32Array() bool { return !a.IsNil() && capi.IsI32Array(a.get()) }

// I32s returns the values of array<i32: ...>.
func (a Attribute) I32s() []int32 { return capi.I32ArrayValues(a.as(a.IsI32Array(), "an array<i32>")) }

// IsI64Array reports whether a is array<i64: ...>.
func (a Attribute) IsI64Array() bool { return !a.IsNil() && capi.IsI64Array(a.get()) }

// I64s returns the values of array<i64: ...>.
func (a Attribute) I64s() []int64 { return capi.I64ArrayValues(a.as(a.IsI64Array(), "an array<i64>")) }
