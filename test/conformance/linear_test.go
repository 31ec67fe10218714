package conformance

import (
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// products are the shapes of left and right factors.
var products = [][2][]int{
	{{1, 1}, {1, 2}}, {{15, 17}, {17, 31}}, {{33, 16}, {16, 65}}, {{7, 301}, {301, 19}},
	{{3, 5, 33}, {3, 33, 7}}, {{2, 1, 3, 15}, {4, 15, 17}}, {{65}, {65, 3}}, {{2, 9, 17}, {17}},
	{{0, 3}, {3, 4}}, {{3, 0}, {0, 4}},
	{{17, 15}, {15, 16}}, {{65, 65}, {65, 33}}, {{31, 1433}, {1433, 7}}, {{5, 7, 3}, {3, 300}}, {{5}, {2, 5, 3}}, {{31}, {31}},
}

const everydayProducts = 10

func TestMatmulOfAnySize(t *testing.T) {
	t.Parallel()
	for i, shapes := range products {
		if i >= everydayProducts && !exhaustive {
			break
		}
		parallel(t, func(t *testing.T) {
			product := func(x []tensor) []tensor { return []tensor{x[0].Matmul(x[1])} }
			study{at: normals(fold.Float32, shapes[:]...), f: product, order: 1}.check(t, native)
			if exhaustive {
				study{at: normals(fold.Float64, shapes[:]...), f: product, order: 2}.check(t, native)
			}
			// Products of such integers wrap around, and no float holds them.
			d := []fold.DType{fold.Int32, fold.Int64}[i%2]
			x, y := fold.RandInt(d, 1, -1<<30, 1<<30, shapes[0]...), fold.RandInt(d, 2, -1<<30, 1<<30, shapes[1]...)
			agree(t, native, exactly, func() tensor { return x.Matmul(y).Mod(1 << 20) })
		}, "%v", shapes)
	}
}

func TestMatmulOnEdges(t *testing.T) {
	t.Parallel()
	sizes := [][2]int{{17, 33}, {301, 15}, {3, 65}}
	if exhaustive {
		sizes = append(sizes, [2]int{16, 16}, [2]int{31, 2}, [2]int{65, 64})
	}
	for i, size := range sizes {
		graph, k, m := []*fold.Graph{square, shuffled}[i%2], size[0], size[1]
		kinds := fold.RandInt(fold.Int32, 1, 0, 3, graph.NumEdges())
		at := normals(fold.Float32, []int{graph.NumSrc(), k}, []int{graph.NumDst(), k}, []int{graph.NumEdges(), 2}, []int{2*k + 2, m}, []int{4, m, 5})
		s := study{at: at, order: 1, f: func(v []tensor) []tensor {
			kernel := &fold.MessagePassing{Edge: func(src, dst, edge fold.Fields) tensor {
				hidden := fold.Concat([]tensor{src.Get("x"), dst.Get("y"), edge.Get("w")}, 0).Matmul(v[3]).Div(k).Tanh()
				return hidden.Matmul(v[4].Gather(edge.Get("kind")))
			}}
			return must(kernel.CallTuple(fold.Inputs{Graph: graph, Src: fold.Data{"x": v[0]}, Dst: fold.Data{"y": v[1]}, Edge: fold.Data{"w": v[2], "kind": kinds}}))
		}}
		parallel(t, func(t *testing.T) { s.check(t, native) }, "%v", size)
	}
}

// So many rows make many chunks, whose partial sums must all count, in a fixed order.
func TestGradientsOverManyRows(t *testing.T) {
	t.Parallel()
	const rows, width = 12_345, 17
	index, graph := fold.RandInt(fold.Int64, 1, 0, rows, 2*rows), unevenGraph(rows, rows, 3*rows, false)
	kinds := fold.RandInt(fold.Int32, 2, 0, 5, 3*rows)
	for name, f := range map[string]func(x, w, b tensor) tensor{
		"linear": func(x, w, b tensor) tensor { return x.Matmul(w).Add(b).Tanh() },
		"gram":   func(x, w, b tensor) tensor { return x.T().Matmul(x.Mul(b)).Mul(w) },
		"cumsum": func(x, w, b tensor) tensor {
			return x.Mul(b).Cumsum(0, false).Add(x.Index(whole, 0).Cumsum(0, true).Unsqueeze(1))
		},
		"indexed": func(x, w, b tensor) tensor { return x.Gather(index).Mul(b).SegmentSum(index.Mod(width), width).Mul(w) },
		"slices": func(x, w, b tensor) tensor {
			return fold.Concat([]tensor{x.Index(fold.Span{Step: -3}), w, x.Slice(0, 5, -1)}, 0).Mul(b)
		},
		"kernel": func(x, w, b tensor) tensor {
			kernel := &fold.MessagePassing{
				Reducer: fold.Mean(0),
				Edge: func(src, dst, edge fold.Fields) tensor {
					return src.Get("x").Mul(dst.Get("x")).Matmul(w).Mul(w.Gather(edge.Get("kind"))).Sin()
				},
				Node: func(dst fold.Fields, mean tensor) tensor { return mean.Matmul(w).Add(dst.Get("x").Mul(b)) },
			}
			return must(kernel.Call(fold.Inputs{Graph: graph, NData: fold.Data{"x": x}, Edge: fold.Data{"kind": kinds}}))
		},
	} {
		parallel(t, func(t *testing.T) {
			s := study{
				at: normals(fold.Float32, []int{rows, width}, []int{width, width}, []int{width}), order: 1,
				f: func(v []tensor) []tensor { return []tensor{f(v[0], v[1], v[2])} },
			}
			s.check(t, native)
			s.checkThreads(t)
		}, "%s", name)
	}
}

// With quadratic work these would not finish.
func TestLongIndexing(t *testing.T) {
	t.Parallel()
	const n = 1_000_003
	index := fold.RandInt(fold.Int32, 1, 0, n, n)
	for _, d := range []fold.DType{fold.Int64, fold.Float64} {
		x := fold.RandInt(d, 2, -9, 10, n)
		parallel(t, func(t *testing.T) {
			agree(t, native, exactly, func() tensor { return x.Cumsum(0, false).Gather(index).SegmentSum(index, n).Cumsum(0, true) })
		}, "%s", d)
	}
}

func TestStructuralOpsOnEveryDType(t *testing.T) {
	t.Parallel()
	rows := fold.RandInt(fold.Int64, 1, 0, 17, 3, 5)
	for i, d := range []fold.DType{fold.Bool, fold.Int32, fold.Float16, fold.Int64, fold.BFloat16, fold.Float32} {
		if i >= 3 && !exhaustive {
			break
		}
		x := data(fold.RandInt(fold.Int32, 2, -1, 2, 17, 33).AsType(d))
		program := func() []tensor {
			return []tensor{
				x.T(), x.Index(backwards, fold.Span{Start: 1, Step: 2}), fold.Concat([]tensor{x, x.Slice(1, 2, 17)}, 1), fold.Concat([]tensor{x, x}, 0),
				x.Gather(rows), x.SegmentSum(fold.Arange(17).Mod(3), 4), x.Cumsum(1, true), x.Matmul(x.T()),
			}
		}
		t.Run(d.String(), func(t *testing.T) {
			t.Parallel()
			want := computeAll(t, reference, program()...)
			for i, got := range computeAll(t, native, program()...) {
				if !exactly.check(t, got, want[i]) {
					t.Logf("that is in result %d", i)
				}
			}
		})
	}
}
