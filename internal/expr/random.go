package expr

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
)

// RandomBits returns draw number i of a seed's stream. It is SplitMix64, which
// has no state, so that any element can be drawn alone and on any back end.
func RandomBits(seed uint64, i int64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	return mix(mix(seed+golden) + uint64(i+1)*golden)
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// precisions counts the significant bits of each float.
var precisions = map[DType]int{gftensor.BFloat16: 8, gftensor.Float16: 11, gftensor.Float32: 24, gftensor.Float64: 53}

// unit returns a number in [0, 1) with the given count of significant bits.
func unit(draw uint64, precision int) float64 {
	return float64(draw>>(64-precision)) / float64(uint64(1)<<precision)
}

func needsFloat(name string, t Type) error {
	if !t.DType.IsFloat() {
		return fault.Type("%s needs a float dtype, not %s", name, t.DType)
	}
	return nil
}

// Uniform draws from [0, 1). Like the two below it fills the tensor now, with the same bits for every back end.
func Uniform(t Type, seed uint64) (*Node, error) {
	if err := needsFloat("rand", t); err != nil {
		return nil, err
	}
	precision := precisions[t.DType]
	return Generate(t, func(i int64) gftensor.Literal { return gftensor.Literal{Float: unit(RandomBits(seed, i), precision)} })
}

// Normal draws from the standard normal distribution.
func Normal(t Type, seed uint64) (*Node, error) {
	if err := needsFloat("randn", t); err != nil {
		return nil, err
	}
	return Generate(t, func(i int64) gftensor.Literal {
		radius := math.Sqrt(-2 * math.Log(1-unit(RandomBits(seed, 2*i), 53)))
		return gftensor.Literal{Float: radius * math.Cos(2*math.Pi*unit(RandomBits(seed, 2*i+1), 53))}
	})
}

func checkRange(t Type, low, high int64) error {
	if low >= high {
		return fault.Value("randint needs low < high, not %d and %d", low, high)
	}
	if t.DType == gftensor.Bool || t.DType.IsComplex() {
		return fault.Type("randint needs a real numeric dtype, not %s", t.DType)
	}
	_, lowErr := Int(low).As(t.DType)
	_, highErr := Int(high - 1).As(t.DType)
	return cmp.Or(lowErr, highErr)
}

// UniformInt draws whole numbers from [low, high).
func UniformInt(t Type, low, high int64, seed uint64) (*Node, error) {
	if err := checkRange(t, low, high); err != nil {
		return nil, err
	}
	return Generate(t, func(i int64) gftensor.Literal {
		offset, _ := bits.Mul64(RandomBits(seed, i), uint64(high-low))
		return gftensor.Whole(low + int64(offset))
	})
}
