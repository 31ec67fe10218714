package gftensor

import "github.com/graphfold/graphfold/mlir/std"

// Random has no state, so any element can be drawn alone, and drawn again in a backward pass.
var Random = declare(Op{
	Name: "random", Doc: "Draw number counter of a seed's SplitMix64 stream: as int64 its bits, and as a float its leading bits in [0, 1).",
	Operands: []string{"seed", "counter"}, Accepts: 1 << Int64, Converts: 1<<Int64 | Floats, Cost: 24, Lower: lowerRandom,
})

func lowerRandom(b builder, x []value, result DType) value {
	n := func(bits uint64) value { return b.Integer(x[0].Type(), int64(bits)) }
	mix := func(z value) value {
		z = b.Mul(b.Xor(z, b.ShiftRight(z, 30)), n(0xbf58476d1ce4e5b9))
		z = b.Mul(b.Xor(z, b.ShiftRight(z, 27)), n(0x94d049bb133111eb))
		return b.Xor(z, b.ShiftRight(z, 31))
	}
	golden := n(0x9e3779b97f4a7c15)
	draw := mix(b.Add(mix(b.Add(x[0], golden)), b.Mul(b.Add(x[1], n(1)), golden)))
	floats := std.WithElem(draw.Type(), result.MLIR(b.Context()))
	switch result {
	case Float32:
		leading := lowerCast(b, []value{b.ShiftRight(draw, 40)}, Int32)
		return b.Mul(b.Op("arith.sitofp", floats, leading), b.Constant(floats, 0x1p-24))
	case Float64:
		return b.Mul(b.Op("arith.sitofp", floats, b.ShiftRight(draw, 11)), b.Constant(floats, 0x1p-53))
	}
	return draw
}
