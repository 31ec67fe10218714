package conformance

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
)

// operands are what a sample may use, alike on whole tensors and inside functions.
type operands struct {
	// x, y and z are floats, and i and j integers, of shape [R, W].
	x, y, z, i, j tensor
	// vector is a parameter of shape [W], matrix one of [W, 5], and table one of [4, W, 3].
	vector, matrix, table tensor
	// rows has 5 indices below R, segments has R below 4, and kind is one below 4.
	rows, segments, kind tensor
}

// A sample is a use of the op of that name.
type sample struct {
	op string
	f  func(a operands) tensor
}

func ofX(f unaryOp) func(operands) tensor { return func(a operands) tensor { return f(a.x) } }
func ofPositive(f unaryOp) func(operands) tensor {
	return func(a operands) tensor { return f(a.x.Mul(a.x).Add(0.5)) }
}
func ofXY(f binaryOp) func(operands) tensor { return func(a operands) tensor { return f(a.x, a.y) } }
func ofIJ(f binaryOp) func(operands) tensor { return func(a operands) tensor { return f(a.i, a.j) } }

func chosenBy(mask func(a operands) tensor) func(operands) tensor {
	return func(a operands) tensor { return fold.Where(mask(a), a.x.Mul(a.z), a.y) }
}

var (
	whole     = fold.Span{}
	backwards = fold.Span{Step: -1}
)

// samples has every op of the table, but for those in roughSamples. One that only
// derivatives or the driver emit is listed with a sample that leads to it.
var samples = []sample{
	{"add", func(a operands) tensor { return a.x.Add(a.vector) }},
	{"sub", func(a operands) tensor { return a.x.Sub(a.y.Slice(1, 0, 1)) }},
	{"neg", ofX(tensor.Neg)},
	{"mul", func(a operands) tensor { return a.x.Mul(a.y).Mul(a.vector.Index(0)) }},
	{"div", func(a operands) tensor { return a.x.Div(positive(a.y)) }},
	{"floordiv", func(a operands) tensor { return a.y.FloorDiv(positive(a.z)).Mul(a.x) }},
	{"mod", func(a operands) tensor { return a.y.Mod(positive(a.z)).Mul(a.x) }},
	{"pow", func(a operands) tensor { return positive(a.x).Pow(a.y.Tanh()) }},
	{"abs", ofX(tensor.Abs)},
	{"maximum", ofXY(tensor.Maximum)},
	{"minimum", ofXY(tensor.Minimum)},
	{"clamp", func(a operands) tensor { return a.x.Clamp(a.y, a.z.Add(1)) }},
	{"exp", func(a operands) tensor { return a.x.Mul(0.25).Exp() }},
	{"log", ofPositive(tensor.Log)},
	{"log1p", ofPositive(tensor.Log1p)},
	{"sqrt", ofPositive(tensor.Sqrt)},
	{"rsqrt", ofPositive(tensor.Rsqrt)},
	{"tanh", ofX(tensor.Tanh)},
	{"sin", ofX(tensor.Sin)},
	{"cos", ofX(tensor.Cos)},
	{"atan2", func(a operands) tensor { return positive(a.x).Atan2(a.y) }},
	{"erf", ofX(tensor.Erf)},
	{"floor", func(a operands) tensor { return a.y.Floor().Mul(a.x) }},
	{"relu", ofX(tensor.Relu)},
	{"leaky_relu", ofXY(tensor.LeakyRelu)},
	{"elu", ofX(tensor.Elu)},
	{"sigmoid", ofX(tensor.Sigmoid)},
	{"silu", ofX(tensor.Silu)},
	{"gelu", ofX(tensor.Gelu)},
	{"softplus", ofX(tensor.Softplus)},
	{"less", chosenBy(ofXY(tensor.Less))},
	{"less_equal", chosenBy(ofIJ(tensor.LessEqual))},
	{"equal", chosenBy(ofIJ(tensor.Equal))},
	{"not_equal", chosenBy(ofIJ(tensor.NotEqual))},
	{"and", ofIJ(tensor.And)},
	{"or", ofIJ(tensor.Or)},
	{"xor", ofIJ(tensor.Xor)},
	{"not", func(a operands) tensor { return a.i.Not() }},
	{"where", func(a operands) tensor { return fold.Where(a.segments.Less(2).Unsqueeze(1), a.x, a.vector) }},
	{"cast", func(a operands) tensor { return a.x.Mul(a.y.Mul(2).AsType(fold.Int32)) }},
	{"random", func(a operands) tensor {
		draws := fold.NewStream(1)
		return nn.Dropout(a.x, 0.25, draws).Mul(draws.Rand(a.x.DType(), a.x.Shape()...)).Add(draws.RandInt(fold.Int32, -2, 3))
	}},
	{"constant", func(a operands) tensor { return a.x.Mul(a.x).Add(1).Pow(-2) }},

	{"reduce_sum", func(a operands) tensor { return a.x.Sum(fold.Along(0)).Mul(a.y.Mean(fold.Along(1), fold.KeepDims())) }},
	{"reduce_sum", func(a operands) tensor { return a.x.Norm() }},
	{"reduce_max", func(a operands) tensor { return a.x.Max(fold.Along(1)) }},
	{"reduce_min", func(a operands) tensor { return a.x.Min(fold.Along(0)).Mul(a.y.Min()) }},
	{"reduce_max", func(a operands) tensor { return a.x.Softmax(1).Add(a.y.LogSoftmax(0)) }},
	{"reduce_any", chosenBy(func(a operands) tensor { return a.i.Greater(2).Any(fold.Along(0)) })},
	{"reduce_all", chosenBy(func(a operands) tensor { return a.i.Less(3).All(fold.Along(0)) })},
	{"iota", func(a operands) tensor { return a.y.ArgMax(fold.Along(1)) }},
	{"broadcast", func(a operands) tensor { return a.x.Unsqueeze(1).BroadcastTo(a.x.Shape()[0], 2, a.x.Shape()[1]) }},
	{"reshape", func(a operands) tensor { return a.x.Reshape(a.x.Shape()[1], -1).Mul(a.vector.Unsqueeze(1)) }},

	{"transpose", ofX(tensor.T)},
	{"transpose", func(a operands) tensor { return fold.Stack([]tensor{a.x, a.y, a.z}, 1).Permute(2, 0, 1) }},
	{"slice", func(a operands) tensor { return a.x.Index(whole, backwards).Mul(a.y.Index(-1)) }},
	{"spread", func(a operands) tensor { return a.x.Index(whole, fold.Span{Step: 3}) }},
	{"resample", func(a operands) tensor { return a.x.Index(fold.Span{Start: -1, Step: -2}) }},
	{"concat", func(a operands) tensor { return fold.Concat([]tensor{a.x, a.y.Slice(1, 0, 1), a.z}, 1) }},
	{"concat", func(a operands) tensor { return fold.Concat([]tensor{a.x, a.vector.Unsqueeze(0), a.y}, 0) }},
	{"gather", func(a operands) tensor { return a.x.Gather(a.rows) }},
	{"gather", func(a operands) tensor { return a.x.Matmul(a.table.Gather(a.kind)) }},
	{"segment_sum", func(a operands) tensor { return a.x.SegmentSum(a.segments, 4) }},

	{"matmul", func(a operands) tensor { return a.x.Matmul(a.y.T()) }},
	{"matmul", func(a operands) tensor { return a.x.Unsqueeze(1).Matmul(a.table.Gather(a.segments)) }},
	{"matmul", func(a operands) tensor { return a.matrix.T().Matmul(a.x.T()).Add(a.y.Matmul(a.vector)) }},
	{"outer_sum", func(a operands) tensor { return a.x.Matmul(a.matrix) }},
	{"cumsum", func(a operands) tensor { return a.x.Cumsum(0, false).Add(a.y.Cumsum(1, true)) }},
	{"cumsum", func(a operands) tensor { return a.x.Cumsum(1, false).Add(a.y.Cumsum(0, true)) }},
	{"known", func(a operands) tensor { return a.x.Tanh().Mul(a.y) }},
}

// roughSamples have gradients that finite differences do not give. They take float32.
var roughSamples = []sample{
	{"detach", func(a operands) tensor { return a.x.Mul(a.x.Mul(a.y).Detach()) }},
	{"cast", func(a operands) tensor { return a.x.AsType(fold.Float64).Sin().AsType(fold.Float32) }},
	{"cast", func(a operands) tensor { return a.y.AsType(fold.Float16).AsType(fold.Float32).Mul(a.x) }},
	{"cast", func(a operands) tensor { return a.z.AsType(fold.BFloat16).AsType(fold.Float32).Mul(a.x) }},
}
