package mlir

import (
	"fmt"

	"github.com/graphfold/graphfold/capi"
)

// A TypeDef declares a type whose parameters are attributes. It is written
// !toy.name, or !toy.name<parameter, ...>.
type TypeDef struct {
	Name, Doc string

	// Verify checks the parameters. Without it the type takes none.
	Verify func(params []Attribute) error
}

// Get returns the type with these parameters. It panics if they do not verify.
func (d *TypeDef) Get(c *Context, params ...Attribute) Type {
	return c.typ(instantiate(c, d.Name, d.Verify, params, capi.DefinedType))
}

// Is reports whether t is an instance of d.
func (d *TypeDef) Is(t Type) bool { return t.is(d.Name) }

// Params returns the parameters of an instance of d.
func (d *TypeDef) Params(t Type) []Attribute {
	return mapSlice(capi.DefinedTypeParams(t.as(d.Is(t), "a !"+d.Name)), t.ctx.attr)
}

// Constraint accepts the instances of d.
func (d *TypeDef) Constraint() TypeConstraint { return TypeConstraint{"a !" + d.Name, d.Is} }

// An AttrDef declares an attribute whose parameters are attributes. It is
// written #toy.name, or #toy.name<parameter, ...>.
type AttrDef struct {
	Name, Doc string

	// Verify checks the parameters. Without it the attribute takes none.
	Verify func(params []Attribute) error
}

// Get returns the attribute with these parameters. It panics if they do not verify.
func (d *AttrDef) Get(c *Context, params ...Attribute) Attribute {
	return c.attr(instantiate(c, d.Name, d.Verify, params, capi.DefinedAttr))
}

// Is reports whether a is an instance of d.
func (d *AttrDef) Is(a Attribute) bool { return a.is(d.Name) }

// Params returns the parameters of an instance of d.
func (d *AttrDef) Params(a Attribute) []Attribute {
	return mapSlice(capi.DefinedAttrParams(a.as(d.Is(a), "a #"+d.Name)), a.ctx.attr)
}

// Constraint accepts the instances of d.
func (d *AttrDef) Constraint() AttrConstraint { return AttrConstraint{"a #" + d.Name, d.Is} }

func instantiate[Raw comparable](c *Context, name string, verify func([]Attribute) error, params []Attribute, get func(string, capi.Attr) Raw) Raw {
	array := c.ArrayAttr(params...)
	if err := c.requireDialect(name); err != nil {
		misuse("%v", err)
	}
	if err := verifyParams(name, verify, params); err != nil {
		misuse("%v", err)
	}
	var null Raw
	raw := get(name, array.raw)
	if raw == null {
		misuse("%s is not listed in its dialect", name)
	}
	return raw
}

func verifyParams(name string, verify func([]Attribute) error, params []Attribute) error {
	if verify == nil {
		if len(params) > 0 {
			return fmt.Errorf("%s takes no parameters", name)
		}
		return nil
	}
	if err := protect(func() error { return verify(params) }); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func paramsCallback(name string, verify func([]Attribute) error) capi.Callback {
	return capi.NewCallback(func(call capi.Call) capi.Answer {
		err := verifyParams(name, verify, mapSlice(call.Attrs(), contextOf(call).attr))
		if err != nil {
			call.Reply(err.Error())
		}
		return yesIf(err == nil)
	})
}
