package fold

import (
	"cmp"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// A complex tensor is two real ones of one type, so nothing below this package knows of it.
var (
	complexOf = map[DType]DType{Float32: Complex64, Float64: Complex128}
	partOf    = map[DType]DType{Complex64: Float32, Complex128: Float64}
)

// parts are the halves of an operand. A real one has no im, so that it never multiplies an infinity by 0.
type parts struct{ re, im *Tensor }

func (t *Tensor) isComplex() bool { return t != nil && t.imag != nil }

func (t *Tensor) parts() parts { return parts{&Tensor{node: t.node}, &Tensor{node: t.imag}} }

func isComplex(x Operand) bool {
	switch x := x.(type) {
	case *Tensor:
		return x.isComplex()
	case complex64, complex128:
		return true
	}
	return false
}

func numberParts(x any) (re, im any) {
	switch x := x.(type) {
	case complex64:
		return real(x), imag(x)
	case complex128:
		return real(x), imag(x)
	}
	return x, 0.0
}

// pair joins two new tensors of one float dtype. Gradients flow through both or neither.
func pair(re, im *Tensor) *Tensor {
	if err := cmp.Or(re.Err(), im.Err()); err != nil {
		return Failed(err)
	}
	shape, err := gftensor.BroadcastShapes(re.node.Shape, im.node.Shape)
	if err != nil {
		return wrap(nil, fault.Value("%v", err))
	}
	tracks := (re.Tracked() || im.Tracked()) && !re.symbolic() && !im.symbolic()
	for _, part := range []**Tensor{&re, &im} {
		if *part = (*part).BroadcastTo(convert[int](shape)...); tracks && !(*part).Tracked() {
			*part = (*part).derive(expr.Track)
		}
	}
	return &Tensor{node: re.node, imag: im.node, err: cmp.Or(re.err, im.err)}
}

// own gives a part a node of its own, so that its gradient is told from that of the tensor that it came from.
func (t *Tensor) own() *Tensor {
	if t.Tracked() {
		return t.derive(expr.Alias)
	}
	return t
}

// split returns the parts of operands, in the one precision that their tensors have.
func split(operands []Operand) ([]parts, error) {
	var d, seen DType
	for _, x := range operands {
		t, ok := x.(*Tensor)
		switch {
		case !ok:
		case t.Err() != nil:
			return nil, t.Err()
		case !t.node.DType.IsFloat():
		case complexOf[t.node.DType] == 0:
			return nil, fault.Type("%s tensors do not mix with complex numbers; convert them with astype", t.DType())
		case d != 0 && d != t.node.DType:
			return nil, fault.Type("%s and %s tensors do not mix; convert one with astype", seen, t.DType())
		default:
			d, seen = t.node.DType, t.DType()
		}
	}
	d = cmp.Or(d, Float32)
	all := make([]parts, len(operands))
	for i, x := range operands {
		switch t, isTensor := x.(*Tensor); {
		case t.isComplex():
			all[i] = t.parts()
		case isTensor:
			all[i].re = t.AsType(d)
		default:
			re, im := numberParts(x)
			if all[i].re = Full(d, re); isComplex(x) {
				all[i].im = Full(d, im)
			}
		}
	}
	return all, nil
}

// onComplex applies a function of parts. If its result has no im, that is real.
func onComplex(function func([]parts) parts, operands ...Operand) *Tensor {
	z, err := split(operands)
	if err != nil {
		return wrap(nil, err)
	}
	result := function(z)
	if result.im == nil {
		return result.re
	}
	return pair(result.re, result.im)
}

// imagOrZero returns im, or a scalar 0 for a real operand.
func (z parts) imagOrZero() *Tensor {
	if z.im == nil {
		return Zeros(cmp.Or(z.re.DType(), Float32))
	}
	return z.im
}

// Complex returns re + i im, of two real operands that broadcast.
func Complex(re, im Operand) *Tensor {
	if isComplex(re) || isComplex(im) {
		return wrap(nil, fault.Type("the parts of a complex tensor must be real"))
	}
	return onComplex(func(z []parts) parts { return parts{z[0].re.own(), z[1].re.own()} }, re, im)
}

// Real gives the real part.
func (t *Tensor) Real() *Tensor {
	if !t.isComplex() {
		return t.derive(func(n *expr.Node) (*expr.Node, error) { return n, nil })
	}
	return t.parts().re.own()
}

// Imag gives the imaginary part, which for a real tensor is zeros.
func (t *Tensor) Imag() *Tensor {
	if !t.isComplex() {
		return t.derive(func(n *expr.Node) (*expr.Node, error) { return expr.Full(n.Type, expr.Int(0)) })
	}
	return t.parts().im.own()
}

// Conj gives the complex conjugate.
func (t *Tensor) Conj() *Tensor {
	if !t.isComplex() {
		return t.Real()
	}
	return pair(t.Real(), t.parts().im.Neg())
}

// Angle gives the argument, from -pi to pi.
func (t *Tensor) Angle() *Tensor {
	return onComplex(func(z []parts) parts { return parts{re: z[0].imagOrZero().Atan2(z[0].re)} }, t)
}

func (t *Tensor) asComplex(d DType) *Tensor {
	if t.isComplex() {
		return t.linear(func(n *expr.Node) (*expr.Node, error) { return expr.Convert(n, partOf[d]) })
	}
	return Complex(t.AsType(partOf[d]), 0)
}

func concatComplex(tensors []*Tensor, axis int) *Tensor {
	return onComplex(func(z []parts) parts {
		var re, im []*Tensor
		for _, each := range z {
			re, im = append(re, each.re), append(im, each.imagOrZero().BroadcastTo(each.re.Shape()...))
		}
		return parts{Concat(re, axis), Concat(im, axis)}
	}, operandsOf(tensors)...)
}
