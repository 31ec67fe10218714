package mlir

import "slices"

// A TypeConstraint limits the type of an operand or result. The zero value
// accepts every type.
type TypeConstraint struct {
	Description string // completes "must be ...", as in "a tensor"
	Accepts     func(Type) bool
}

// An AttrConstraint limits the value of a property. The zero value accepts
// every attribute.
type AttrConstraint struct {
	Description string // completes "must be ...", as in "a string"
	Accepts     func(Attribute) bool
}

// Constraints on the kind of a type.
var (
	AnyInteger = TypeConstraint{"an integer", Type.IsInteger}
	AnyIndex   = TypeConstraint{"an index", Type.IsIndex}
	AnyFloat   = TypeConstraint{"a float", Type.IsFloat}
	AnyTensor  = TypeConstraint{"a ranked tensor", Type.IsTensor}
	AnyMemRef  = TypeConstraint{"a ranked memref", Type.IsMemRef}
	AnyVector  = TypeConstraint{"a vector", Type.IsVector}
)

// Constraints on the kind of an attribute.
var (
	AnyIntAttr       = AttrConstraint{"an integer", Attribute.IsInt}
	AnyBoolAttr      = AttrConstraint{"true or false", Attribute.IsBool}
	AnyFloatAttr     = AttrConstraint{"a float", Attribute.IsFloat}
	AnyStringAttr    = AttrConstraint{"a string", Attribute.IsString}
	AnyUnitAttr      = AttrConstraint{"a unit attribute", Attribute.IsUnit}
	AnyTypeAttr      = AttrConstraint{"a type", Attribute.IsType}
	AnySymbolRefAttr = AttrConstraint{"a symbol reference", Attribute.IsSymbolRef}
	AnyArrayAttr     = AttrConstraint{"an array", Attribute.IsArray}
	AnyDictAttr      = AttrConstraint{"a dictionary", Attribute.IsDict}
	AnyI32ArrayAttr  = AttrConstraint{"an array<i32>", Attribute.IsI32Array}
	AnyI64ArrayAttr  = AttrConstraint{"an array<i64>", Attribute.IsI64Array}
)

// ArrayOf accepts arrays whose every element satisfies a constraint.
func ArrayOf(element AttrConstraint) AttrConstraint {
	return AttrConstraint{"an array in which each element is " + element.Description, func(a Attribute) bool {
		return a.IsArray() && !slices.ContainsFunc(a.Elements(), element.rejects)
	}}
}

func (c TypeConstraint) rejects(t Type) bool { return c.Accepts != nil && !c.Accepts(t) }

func (c AttrConstraint) rejects(a Attribute) bool { return c.Accepts != nil && !c.Accepts(a) }
