package reference

import (
	"context"
	"math"

	"github.com/graphfold/graphfold/internal/expr"
)

// A Noise gives every operation that rounds, in gradients too, a random error. The spread of the results over some seeds
// shows how far a correct back end may stray, through cancellation and across kinks alike.
//
// An error follows from the operands, so what ties because it is the same computation still ties.
type Noise struct {
	Seed uint64
	// Size bounds the relative errors. Its negative gives the opposite errors.
	Size float64
	// Narrow keeps results within the range of float32.
	Narrow bool
	// Regrouped makes NaN of an infinite product, as moving one of its factors into a sum can.
	Regrouped bool
}

type noiseKey struct{}

// WithNoise returns a context under which Evaluate makes errors.
func WithNoise(ctx context.Context, n Noise) context.Context {
	return context.WithValue(ctx, noiseKey{}, &n)
}

func noiseOf(ctx context.Context) *Noise {
	n, _ := ctx.Value(noiseKey{}).(*Noise)
	return n
}

// isShort reports whether x has so few bits that a sum or product which gives it, of others like it, is exact in float32.
func isShort(x float64) bool { return math.Abs(x) < 0x1p13 && x*0x1p10 == math.Trunc(x*0x1p10) }

// disturb returns y, which a pointwise op gave for a and b, with an error.
func (n *Noise) disturb(name string, y, a, b float64) float64 {
	scale := math.Abs(y)
	if n.Regrouped && name == "mul" && math.IsInf(y, 0) {
		return math.NaN()
	}
	switch name {
	case "relu", "maximum", "minimum", "clamp":
		return n.eitherZero(y)
	case "neg", "abs", "where", "floor", "floordiv":
		return y
	case "add", "sub", "mul", "mod", "leaky_relu":
		if isShort(y) && isShort(a) && isShort(b) {
			return y
		}
	case "tanh", "sigmoid", "erf", "sin", "cos", "elu", "silu", "gelu", "softplus":
		// These, and slopes such as 1 - tanh², may be formed as differences of numbers near 1.
		scale = max(scale, 1)
	}
	return n.moved(y, scale, math.Float64bits(a)+3*math.Float64bits(b)+uint64(name[0])+uint64(len(name))<<8)
}

// reorders reports whether this run is among the half that also try what another order of terms can give.
func (n *Noise) reorders() bool { return n != nil && n.Size < 0 }

// eitherZero may give a zero the other sign. It is for sums and extremes, which promise none.
func (n *Noise) eitherZero(y float64) float64 {
	if y == 0 && n.reorders() {
		return -y
	}
	return y
}

// disturbProducts makes NaN of each product, and its gradient, whose large factors overflow together, as they do in some order.
func (t *tape) disturbProducts(products, factors *value, index []int) *value {
	bits, most := make([]float64, len(products.data)), 1024.0
	if t.noise.Narrow {
		most = 128
	}
	for i, at := range index {
		if size := math.Abs(factors.data[i].Float); size > 1 && !math.IsInf(size, 0) {
			bits[at] += math.Log2(size)
		}
	}
	return t.mul(products, t.tabulate(len(bits), func(i int) element {
		if bits[i] >= most {
			return element{Float: math.NaN()}
		}
		return element{Float: 1}
	}))
}

func (n *Noise) moved(y, scale float64, key uint64) float64 {
	if scale < math.Inf(1) {
		y += scale * n.Size * float64(int64(expr.RandomBits(n.Seed, int64(key)))) * 0x1p-63
	}
	if n.Narrow && (math.Abs(y) > math.MaxFloat32 || math.Abs(y) < 0x1p-126) {
		return float64(float32(y))
	}
	return y
}

// disturbSums gives sums errors in proportion to the magnitudes of their terms, which covers any order of adding.
// again must compute the same sums of other operands.
func (t *tape) disturbSums(sums []element, again func(t *tape, of func(*value) *value) *value) {
	if t.noise == nil {
		return
	}
	plain, short := &tape{ctx: t.ctx}, true
	magnitudes := again(plain, func(x *value) *value {
		return plain.tabulate(len(x.data), func(i int) element {
			short = short && isShort(x.data[i].Float)
			return element{Float: math.Abs(x.data[i].Float)}
		})
	})
	// The roundings of a long sum of equal terms all go one way, so its error grows with its length.
	const termsPerError = 32
	terms := again(plain, func(x *value) *value {
		return plain.tabulate(len(x.data), func(int) element { return element{Float: 1} })
	})
	ordered := again(&tape{ctx: t.ctx, fading: true}, func(x *value) *value { return plain.record(x.data, nil) })
	for i, magnitude := range magnitudes.data {
		cancels := math.Abs(sums[i].Float) < magnitude.Float*math.Abs(t.noise.Size)
		if sum := sums[i].Float; !short || !isShort(magnitude.Float) {
			sums[i].Float = t.noise.moved(sum, magnitude.Float*(1+terms.data[i].Float/termsPerError), math.Float64bits(sum)+3*math.Float64bits(ordered.data[i].Float))
		}
		if t.noise.reorders() && t.noise.Seed%2 == 1 && cancels {
			sums[i].Float = 0
		}
		sums[i].Float = t.noise.eitherZero(sums[i].Float)
	}
}
