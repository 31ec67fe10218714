package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/fold"
)

// A place makes the study of some samples: on whole tensors, or inside a function.
type place struct {
	name  string
	study func(d fold.DType, width int, group []sample) study
}

var places = []place{{"whole", onWholeTensors}, {"edge", inEdgeFunction}, {"node", inNodeFunction}}

func applyAll(group []sample, a operands) []tensor {
	results := make([]tensor, len(group))
	for i, s := range group {
		results[i] = s.f(a)
	}
	return results
}

// sampleVariables returns x, y and z with their counts of rows, and then the parameters.
func sampleVariables(d fold.DType, width int, x, y, z []int) []tensor {
	return normals(d, append(x, width), append(y, width), append(z, width), []int{width}, []int{width, 5}, []int{4, width, 3})
}

// sampleIntegers returns the integer operands, after some leading sizes.
func sampleIntegers(rows, width int, leading ...int) fold.Data {
	draw := func(d fold.DType, seed uint64, low, high int, shape ...int) tensor {
		return fold.RandInt(d, seed, int64(low), int64(high), slices.Concat(leading, shape)...)
	}
	return fold.Data{
		"i": draw(fold.Int32, 1, -3, 4, rows, width), "j": draw(fold.Int32, 2, -3, 4, rows, width),
		"rows": draw(fold.Int64, 3, 0, rows, 5), "segments": draw(fold.Int32, 4, 0, 4, rows), "kind": draw(fold.Int64, 5, 0, 4),
	}
}

func operandsOf(x, y, z tensor, v []tensor, integer func(name string) tensor) operands {
	return operands{x, y, z, integer("i"), integer("j"), v[3], v[4], v[5], integer("rows"), integer("segments"), integer("kind")}
}

func onWholeTensors(d fold.DType, width int, group []sample) study {
	const rows = 19
	integers := sampleIntegers(rows, width)
	return study{at: sampleVariables(d, width, []int{rows}, []int{rows}, []int{rows}), f: func(v []tensor) []tensor {
		return applyAll(group, operandsOf(v[0], v[1], v[2], v, func(name string) tensor { return integers[name] }))
	}}
}

const sampleSrc, sampleDst, sampleEdges, sampleRows = 5, 7, 21, 2

// In both functions, x depends on all three roles, so that the op cannot be hoisted.
func inEdgeFunction(d fold.DType, width int, group []sample) study {
	graph := unevenGraph(sampleSrc, sampleDst, sampleEdges, false)
	at := sampleVariables(d, width, []int{sampleSrc, sampleRows}, []int{sampleDst, sampleRows}, []int{sampleEdges, sampleRows})
	return study{at: at, f: func(v []tensor) []tensor {
		kernel := &fold.MessagePassing{EdgeTuple: func(src, dst, edge fold.Fields) []tensor {
			y, z := dst.Get("y"), edge.Get("z")
			return applyAll(group, operandsOf(src.Get("x").Mul(z).Add(y), y, z, v, edge.Get))
		}}
		edge := sampleIntegers(sampleRows, width, sampleEdges)
		edge["z"] = v[2]
		return must(kernel.CallTuple(fold.Inputs{Graph: graph, Src: fold.Data{"x": v[0]}, Dst: fold.Data{"y": v[1]}, Edge: edge}))
	}}
}

func inNodeFunction(d fold.DType, width int, group []sample) study {
	graph := unevenGraph(sampleSrc, sampleDst, sampleEdges, true)
	at := sampleVariables(d, width, []int{sampleSrc, sampleRows}, []int{sampleDst, sampleRows}, []int{sampleDst, sampleRows})
	return study{at: at, f: func(v []tensor) []tensor {
		kernel := &fold.MessagePassing{Reducer: fold.Mean(0.5), Edge: copied, NodeTuple: func(dst fold.Fields, mean tensor) []tensor {
			y, z := dst.Get("y"), dst.Get("z")
			return applyAll(group, operandsOf(mean.Mul(z).Add(y), y, z, v, dst.Get))
		}}
		dst := sampleIntegers(sampleRows, width, sampleDst)
		dst["y"], dst["z"] = v[1], v[2]
		return must(kernel.CallTuple(fold.Inputs{Graph: graph, Src: fold.Data{"x": v[0]}, Dst: dst}))
	}}
}

// blockEdges are sizes on both sides of the ends of vectors and tiles.
var blockEdges = []int{15, 16, 17, 31, 33, 65}

func opNames(group []sample) string {
	var names []string
	for _, s := range group {
		names = append(names, s.op)
	}
	return strings.Join(names, ",")
}

// Samples run in groups, since compiling takes most of the time. Unless the run is
// exhaustive, each group has one of the places.
func TestOpsAndTheirDerivatives(t *testing.T) {
	t.Parallel()
	for p, place := range places {
		run := func(group []sample, d fold.DType, width, order int) {
			parallel(t, func(t *testing.T) {
				s := place.study(d, width, group)
				s.order = order
				s.check(t, native)
			}, "%s/%s/%s/width%d/order%d", place.name, opNames(group), d, width, order)
		}
		run(roughSamples, fold.Float32, blockEdges[p], 2)
		for g, group := range slices.Collect(slices.Chunk(samples, 5)) {
			if exhaustive || (g+p)%len(places) == 0 {
				run(group, fold.Float64, blockEdges[(g/3+p)%3], 2)
			}
			if exhaustive {
				run(group, fold.Float32, []int{1, 31, 33, 65}[(g+p)%4], 1)
			}
		}
	}
}

func TestThirdDerivatives(t *testing.T) {
	t.Parallel()
	smooth := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool {
		return !slices.Contains([]string{"div", "tanh", "gelu", "outer_sum"}, s.op)
	})
	for _, place := range places {
		if !exhaustive && place.name != "edge" {
			continue
		}
		parallel(t, func(t *testing.T) {
			s := place.study(fold.Float64, 3, smooth)
			s.order = 3
			s.check(t, native)
		}, "%s", place.name)
	}
}

func TestEveryFloatOpHasADerivative(t *testing.T) {
	for _, op := range gftensor.Ops() {
		fromFloats := len(op.Operands) > 0 && op.Accepts.Has(gftensor.Float64) && !op.Compares
		if fromFloats && len(op.Derive) != len(op.Operands) {
			t.Errorf("%s has %d operands, and derivative rules for %d", op.Name, len(op.Operands), len(op.Derive))
		}
	}
}

func TestEveryOpHasASample(t *testing.T) {
	t.Parallel()
	all := slices.Concat(samples, roughSamples)
	for _, op := range gftensor.Ops() {
		if !slices.ContainsFunc(all, func(s sample) bool { return s.op == op.Name }) {
			t.Errorf("%s has no sample", op.Name)
		}
	}
	for _, s := range all {
		parallel(t, func(t *testing.T) {
			if !leadsToItsOp(t, s) {
				t.Error("the op is in no program of its sample, nor in one of the sample's gradient")
			}
		}, "%s", s.op)
	}
}

// leadsToItsOp looks at the cheapest programs first.
func leadsToItsOp(t *testing.T, s sample) bool {
	has := func(program string) bool { return strings.Contains(program, "gf_tensor."+s.op+" ") }
	var gradients []tensor
	for _, place := range places[:2] {
		st := place.study(fold.Float32, 4, []sample{s})
		x := tracked(st.at...)
		result := st.f(x)[0]
		if has(must(result.MLIR(t.Context(), true))) {
			return true
		}
		all := must(fold.Grad(weigh([]tensor{data(result)}, 0, true), x, fold.AllowUnused()))
		if gradients = append(gradients, all...); has(must(all[0].MLIR(t.Context(), true))) {
			return true
		}
	}
	dir := t.TempDir()
	computeAll(t, fold.Options{Backend: "native", DumpDir: dir}, gradients...)
	return has(dumped(dir, "iter"))
}
