package mlir

import (
	"math"

	"github.com/graphfold/graphfold/capi"
)

// Dynamic is the size of a dimension that is known only at run time.
const Dynamic int64 = math.MinInt64

// A Type is the type of a value. Its predicates are false for the nil type.
type Type struct{ uniqued[capi.Type] }

func (c *Context) typ(raw capi.Type) Type { return Type{newUniqued(c, raw)} }

func (t Type) get() capi.Type { return t.live("type") }

func (c *Context) rawType(t Type) capi.Type { return t.liveIn(c, "type") }

// ParseType reads a type in MLIR's syntax.
func (c *Context) ParseType(text string) (Type, error) {
	var t Type
	err := c.capture("cannot parse type "+text, func() bool {
		t = c.typ(capi.ParseType(c.raw, text))
		return !t.IsNil()
	})
	return t, err
}

// IntType returns the signless integer type of a width.
func (c *Context) IntType(bits int) Type {
	if bits < 1 || bits >= 1<<24 {
		misuse("no integer type has %d bits", bits)
	}
	return c.typ(capi.IntegerType(c.live(), bits))
}

// I1 returns i1, the type of conditions.
func (c *Context) I1() Type { return c.IntType(1) }

// I32 returns i32.
func (c *Context) I32() Type { return c.IntType(32) }

// I64 returns i64.
func (c *Context) I64() Type { return c.IntType(64) }

// Index returns index.
func (c *Context) Index() Type { return c.typ(capi.IndexType(c.live())) }

// F16 returns f16.
func (c *Context) F16() Type { return c.typ(capi.F16Type(c.live())) }

// BF16 returns bf16.
func (c *Context) BF16() Type { return c.typ(capi.BF16Type(c.live())) }

// F32 returns f32.
func (c *Context) F32() Type { return c.typ(capi.F32Type(c.live())) }

// F64 returns f64.
func (c *Context) F64() Type { return c.typ(capi.F64Type(c.live())) }

// FunctionType returns (inputs) -> results.
func (c *Context) FunctionType(inputs, results []Type) Type {
	return c.typ(capi.FunctionType(c.live(), mapSlice(inputs, c.rawType), mapSlice(results, c.rawType)))
}

// TensorType returns a ranked tensor type. Sizes may be [Dynamic].
func TensorType(shape []int64, elem Type) Type { return shapedType(capi.TensorType, shape, elem) }

// MemRefType returns a memref type of identity layout. Sizes may be [Dynamic].
func MemRefType(shape []int64, elem Type) Type { return shapedType(capi.MemRefType, shape, elem) }

// VectorType returns a vector type. Sizes are positive.
func VectorType(shape []int64, elem Type) Type { return shapedType(capi.VectorType, shape, elem) }

func shapedType(build func(capi.Location, []int64, capi.Type) capi.Type, shape []int64, elem Type) Type {
	c := elem.Context()
	var t Type
	err := c.capture("invalid type", func() bool {
		t = c.typ(build(c.UnknownLoc().raw, shape, elem.raw))
		return !t.IsNil()
	})
	if err != nil {
		misuse("shape %v of %v: %v", shape, elem, err)
	}
	return t
}

// IsNil reports whether t is the zero handle.
func (t Type) IsNil() bool { return t.ctx == nil }

// Context returns the context that owns t.
func (t Type) Context() *Context { t.get(); return t.ctx }

// String returns t in MLIR's syntax.
func (t Type) String() string {
	if t.IsNil() {
		return "<nil>"
	}
	return capi.TypeString(t.get())
}

func (t Type) is(kind string) bool { return !t.IsNil() && capi.TypeKind(t.get()) == kind }

// as returns the raw type if ok, and otherwise panics.
func (t Type) as(ok bool, want string) capi.Type {
	if !ok {
		misuse("type %v is not %s", t, want)
	}
	return t.raw
}

// IsInteger reports whether t is an integer type. Index is not one.
func (t Type) IsInteger() bool { return t.is("builtin.integer") }

// IsIndex reports whether t is index.
func (t Type) IsIndex() bool { return t.is("builtin.index") }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return !t.IsNil() && capi.IsFloatType(t.get()) }

// IsTensor reports whether t is a ranked tensor type.
func (t Type) IsTensor() bool { return t.is("builtin.tensor") }

// IsMemRef reports whether t is a ranked memref type.
func (t Type) IsMemRef() bool { return t.is("builtin.memref") }

// IsVector reports whether t is a vector type.
func (t Type) IsVector() bool { return t.is("builtin.vector") }

// IsShaped reports whether t is a ranked tensor, ranked memref or vector type.
func (t Type) IsShaped() bool { return t.IsTensor() || t.IsMemRef() || t.IsVector() }

// IsFunction reports whether t is a function type.
func (t Type) IsFunction() bool { return t.is("builtin.function") }

// BitWidth returns the width of an integer or floating-point type.
func (t Type) BitWidth() int {
	if t.IsFloat() {
		return capi.FloatWidth(t.raw)
	}
	return capi.IntegerWidth(t.as(t.IsInteger(), "an integer or a float"))
}

// Shape returns a copy of the sizes of a shaped type.
func (t Type) Shape() []int64 { return capi.Shape(t.as(t.IsShaped(), "shaped")) }

// Rank returns the number of dimensions of a shaped type.
func (t Type) Rank() int { return len(t.Shape()) }

// Elem returns the element type of a shaped type.
func (t Type) Elem() Type { return t.ctx.typ(capi.ElementType(t.as(t.IsShaped(), "shaped"))) }

// Inputs returns the inputs of a function type.
func (t Type) Inputs() []Type {
	return mapSlice(capi.FunctionInputs(t.as(t.IsFunction(), "a function")), t.ctx.typ)
}

// Results returns the results of a function type.
func (t Type) Results() []Type {
	return mapSlice(capi.FunctionResults(t.as(t.IsFunction(), "a function")), t.ctx.typ)
}
