package expr

import (
	"math"
	"strconv"

	"github.com/x448/float16"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
)

// An Operand is a *Node or a Number.
type Operand interface{ dtype() DType }

// A Number is a plain number of the user's. It takes the dtype of the tensor
// that it meets, and reaches compiled code as an argument, so that another
// number never compiles again.
type Number struct {
	// Natural is the dtype that it has alone: Bool, Int64 or Float32.
	Natural DType
	gftensor.Literal
	// Tracer is set for a number whose Literal is only a stand-in, which must not become a part of the program.
	Tracer Tracer
}

// Float returns a floating-point Number.
func Float(x float64) Number {
	return Number{Natural: gftensor.Float32, Literal: gftensor.Literal{Float: x}}
}

// Int returns an integer Number.
func Int(n int64) Number { return Number{Natural: gftensor.Int64, Literal: gftensor.Whole(n)} }

// Bool returns a truth value as a Number.
func Bool(b bool) Number {
	if b {
		return Number{Natural: gftensor.Bool, Literal: gftensor.Whole(1)}
	}
	return Number{Natural: gftensor.Bool}
}

func (n *Node) dtype() DType  { return n.DType }
func (x Number) dtype() DType { return x.Natural }

func (x Number) String() string {
	if x.Natural.IsFloat() {
		return strconv.FormatFloat(x.Float, 'g', -1, 64)
	}
	return strconv.FormatInt(x.Int, 10)
}

// As returns the number as an element of a dtype. For an integer dtype it must
// be whole and in range.
func (x Number) As(d DType) (gftensor.Literal, error) {
	switch {
	case d.IsFloat():
		return gftensor.Literal{Float: x.Float}, nil
	case d == gftensor.Bool:
		return Bool(x.Float != 0).Literal, nil
	}
	whole := x.Int
	if x.Natural.IsFloat() {
		if x.Float != math.Trunc(x.Float) || x.Float < math.MinInt64 || x.Float >= -math.MinInt64 {
			return gftensor.Literal{}, fault.Value("%s cannot be held in %s", x, d)
		}
		whole = int64(x.Float)
	}
	if whole < d.Lowest().Int || whole > d.Highest().Int {
		return gftensor.Literal{}, fault.Value("%s is out of range for %s", x, d)
	}
	return gftensor.Literal{Int: whole}, nil
}

// Scalar returns the number as a tensor with no axes.
func (x Number) Scalar(d DType) (*Node, error) {
	if x.Tracer != nil {
		return x.Tracer.Scalar(d)
	}
	element, err := x.As(d)
	if err != nil {
		return nil, err
	}
	return Generate(Type{DType: d}, func(int64) gftensor.Literal { return element })
}

// Generate returns the tensor whose elements, in row-major order, element gives.
func Generate(t Type, element func(i int64) gftensor.Literal) (*Node, error) {
	data, err := Tabulate(t, element)
	if err != nil {
		return nil, err
	}
	return FromBuffer(t, data), nil
}

// Tabulate is Generate for the data alone.
func Tabulate(t Type, element func(i int64) gftensor.Literal) (*rt.Buffer, error) {
	if err := CheckType(t); err != nil {
		return nil, err
	}
	n := t.Shape.Elements()
	data, err := rt.Alloc(n * t.DType.Bytes())
	if err != nil {
		return nil, err
	}
	for i := range n {
		store(data, t.DType, i, element(i))
	}
	return data, nil
}

// CheckType returns an error unless a tensor can have type t.
func CheckType(t Type) error {
	if t.DType.Bytes() == 0 {
		return fault.Type("%s is not a dtype", t.DType)
	}
	if t.DType.IsComplex() {
		return fault.Type("this operation does not give %s", t.DType)
	}
	if t.Shape.IsDynamic() {
		return fault.Value("a shape has a negative size")
	}
	if err := t.Shape.Check(); err != nil {
		return fault.Value("%v", err)
	}
	return nil
}

func store(data *rt.Buffer, d DType, i int64, element gftensor.Literal) {
	switch d {
	case gftensor.Bool:
		rt.View[bool](data)[i] = element.Int != 0
	case gftensor.Int32:
		rt.View[int32](data)[i] = int32(element.Int)
	case gftensor.Int64:
		rt.View[int64](data)[i] = element.Int
	case gftensor.Float16:
		rt.View[uint16](data)[i] = float16.Fromfloat32(rt.RoundToOdd(element.Float)).Bits()
	case gftensor.BFloat16:
		rt.View[uint16](data)[i] = rt.ToBFloat16(rt.RoundToOdd(element.Float))
	case gftensor.Float32:
		rt.View[float32](data)[i] = float32(element.Float)
	case gftensor.Float64:
		rt.View[float64](data)[i] = element.Float
	}
}

// Load returns element i of a buffer. For a dtype other than a float, both
// fields of the literal are set. The caller keeps data alive.
func Load(data *rt.Buffer, d DType, i int64) gftensor.Literal {
	switch d {
	case gftensor.Bool:
		return Bool(rt.View[bool](data)[i]).Literal
	case gftensor.Int32:
		return gftensor.Whole(int64(rt.View[int32](data)[i]))
	case gftensor.Int64:
		return gftensor.Whole(rt.View[int64](data)[i])
	case gftensor.Float16:
		return gftensor.Literal{Float: float64(float16.Frombits(rt.View[uint16](data)[i]).Float32())}
	case gftensor.BFloat16:
		return gftensor.Literal{Float: float64(math.Float32frombits(uint32(rt.View[uint16](data)[i]) << 16))}
	case gftensor.Float32:
		return gftensor.Literal{Float: float64(rt.View[float32](data)[i])}
	}
	return gftensor.Literal{Float: rt.View[float64](data)[i]}
}
