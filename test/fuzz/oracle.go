package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/reference"
)

const (
	// noiseUnits is the most error that an operation of the disturbed reference makes, in units of its dtype's epsilon.
	noiseUnits = 8
	// mostSamples bounds the disturbed runs, which are made only while some element is not explained.
	mostSamples = 48
	// margin is how far an element may lie outside the range of the samples, in widths of that range.
	margin = 2
	// vague is the width, beside 1 or the element, from which a range says too little to count as a check.
	vague = 0.05
)

var epsilons = map[fold.DType]float64{fold.Float16: 0x1p-10, fold.BFloat16: 0x1p-7, fold.Float32: 0x1p-23, fold.Float64: 0x1p-52}

// An oracle knows what a program gives, and how much of that is owed to rounding.
type oracle struct {
	*program
	want []output
	// low and high bound each element over the samples so far. They are NaN once a sample is.
	low, high [][]float64
	// sometimesNumber marks the elements that are not NaN in every sample.
	sometimesNumber [][]bool
	samples         int
	// epsilon is that of the narrowest dtype in which the program computes.
	epsilon float64
}

var byReference = fold.Options{Backend: "reference", Device: "cpu"}

func newOracle(ctx context.Context, p *program) (*oracle, error) {
	want, err := compute(ctx, p, byReference)
	o := &oracle{program: p, want: want, epsilon: min(epsilons[dtypes[p.DType]], epsilons[fold.Float32])}
	if slices.ContainsFunc(p.terms(), func(t *term) bool { return t.Op == "through" && t.N > 0 }) ||
		slices.ContainsFunc(p.Calls, func(c call) bool { return c.Reducer == "mean" }) && slices.ContainsFunc(want, func(x output) bool { return x.dtype == fold.Float32 }) {
		o.epsilon = epsilons[fold.Float32]
	}
	for _, x := range want {
		o.low, o.high = append(o.low, slices.Clone(x.values)), append(o.high, slices.Clone(x.values))
		o.sometimesNumber = append(o.sometimesNumber, make([]bool, len(x.values)))
	}
	return o, err
}

// sample widens the bounds by a disturbed run. Runs come in opposite pairs, of which one crosses a kink that is near.
func (o *oracle) sample(ctx context.Context) error {
	noise := reference.Noise{Seed: uint64(o.samples / 2), Size: noiseUnits * o.epsilon * float64(1-o.samples%2*2), Narrow: o.DType != "float64"}
	noise.Regrouped = o.samples%2 == 1 && o.hasProducts()
	o.samples++
	outputs, err := compute(reference.WithNoise(ctx, noise), o.program, byReference)
	for i, x := range outputs {
		for e, value := range x.values {
			o.low[i][e], o.high[i][e] = min(o.low[i][e], value), max(o.high[i][e], value)
			o.sometimesNumber[i][e] = o.sometimesNumber[i][e] || !math.IsNaN(value)
		}
	}
	return err
}

// hasProducts reports whether the program has a matrix product or a dot product, which the compiler may regroup.
func (p *program) hasProducts() bool {
	return slices.ContainsFunc(p.terms(), func(t *term) bool { return slices.Contains([]string{"linear", "typed_linear", "matmul", "dot"}, t.Op) })
}

func isFinite(x float64) bool { return math.Abs(x) < math.Inf(1) }

// slopesOverflow reports whether the gradients that the second order differentiates have an element that is not finite.
func (o *oracle) slopesOverflow() bool {
	return slices.ContainsFunc(o.want, func(x output) bool {
		return strings.HasPrefix(x.name, "gradient 1") && slices.ContainsFunc(x.values, func(value float64) bool { return !isFinite(value) })
	})
}

// allows reports whether element e of output i may be got, and whether that says much.
func (o *oracle) allows(i, e int, got float64) (allowed, judged bool) {
	want, low, high := o.want[i].values[e], o.low[i][e], o.high[i][e]
	switch {
	case got == want || math.IsNaN(got) && math.IsNaN(want):
		return true, true
	case !isFinite(want) && strings.HasPrefix(o.want[i].name, "gradient"):
		// Whether 0 * inf arises depends on how a derivative is written.
		return true, false
	case math.IsNaN(got) && strings.HasPrefix(o.want[i].name, "gradient 2") && o.slopesOverflow():
		return true, false
	case math.IsNaN(want) && math.IsInf(got, 0) && o.hasProducts():
		return true, false
	case !isFinite(low) || !isFinite(high):
		// Rounding decides whether it is finite, unless all samples agree.
		return low != high && (!math.IsNaN(want) || o.sometimesNumber[i][e]), false
	}
	// The data are near 1, so that is the least size of the terms which a compiler may regroup.
	scale, rounding := max(math.Abs(want), 1), 0.0
	if o.want[i].dtype.IsFloat() {
		rounding = scale * max(noiseUnits*o.epsilon, epsilons[o.want[i].dtype])
	}
	if strings.HasPrefix(o.want[i].name, "gradient") {
		// A gradient adds such terms over all features, and they may cancel exactly in the reference's grouping alone.
		rounding += noiseUnits * o.epsilon * 4 * math.Sqrt(float64(o.W*o.H))
	}
	slack := margin*(high-low) + rounding
	return low-slack <= got && got <= high+slack, math.Abs(got-want) <= vague*scale
}

// check returns an error for the first element that rounding does not explain, and counts the elements.
func (o *oracle) check(ctx context.Context, got []output, v *verdict) error {
	if !slices.EqualFunc(got, o.want, func(x, y output) bool {
		return x.name == y.name && x.dtype == y.dtype && len(x.values) == len(y.values)
	}) {
		return fmt.Errorf("the outputs differ from the reference's in number, dtype or size")
	}
	for i, x := range got {
		for e, value := range x.values {
			allowed, judged := o.allows(i, e, value)
			for ; !allowed && o.samples < mostSamples; allowed, judged = o.allows(i, e, value) {
				if err := o.sample(ctx); err != nil {
					return fmt.Errorf("the disturbed reference failed: %w", err)
				}
			}
			if !allowed {
				return fmt.Errorf("element %d of the %d of %s is %v; the reference gives %v, and from %v to %v when disturbed",
					e, len(x.values), x.name, value, o.want[i].values[e], o.low[i][e], o.high[i][e])
			}
			if v.Elements++; !judged {
				v.Unjudged++
			}
		}
	}
	return nil
}
