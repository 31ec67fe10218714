package fold_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

func TestBorrowAndViewShareMemory(t *testing.T) {
	data := []float32{1, 2, 3, 4, 5, 6, 7}[1:] // not aligned to a vector
	x := fold.Borrow(data, 3, 2)
	err := fold.View(t.Context(), x, func(values []float32) {
		if &values[0] != &data[0] || len(values) != len(data) {
			t.Error("the view of a borrowed tensor is not its slice")
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	graph, err := fold.FromCOO([]int{0, 1, 2}, []int{1, 1, 0}, fold.NumSrc(3), fold.NumDst(2))
	if err != nil {
		t.Fatal(err)
	}
	weights := []float32{1, 1, 1}
	kernel := fold.MessagePassing{Edge: func(src, _, edge fold.Fields) *fold.Tensor { return src.Get("x").Mul(edge.Get("w")) }}
	in := fold.Inputs{Graph: graph, Src: fold.Data{"x": x}, Edge: fold.Data{"w": fold.Borrow(weights)}}
	for _, want := range [][]float32{{6, 7, 6, 8}, {12, 14, 16, 8}} {
		out, err := kernel.Call(in)
		if err != nil {
			t.Fatal(err)
		}
		var got []float32
		err = fold.View(t.Context(), out, func(values []float32) {
			runtime.GC()
			got = slices.Clone(values)
		})
		if run, _ := out.Execution(); err != nil || !slices.Equal(got, want) || run.Backend == "reference" {
			t.Errorf("got %v on %s, %v; want %v", got, run.Backend, err, want)
		}
		data[0], weights[2] = 12, 2
	}
}

func TestADeviceSeesAChangeToBorrowedMemory(t *testing.T) {
	ctx, data := on(t, "emulated"), []float32{1, 2}
	x := fold.Borrow(data)
	for _, want := range []float64{5, 13} {
		square := x.Mul(x).Sum()
		if got := must(square.Float64s(ctx))[0]; got != want || backend(square) != "emulated" {
			t.Errorf("got %v on %s, want %v", got, backend(square), want)
		}
		data[0] = 3
	}
}

func TestBorrowedIndicesAreCheckedAtEachUse(t *testing.T) {
	rows := []int64{0, 2}
	index, table := fold.Borrow(rows), fold.FromSlice([]float64{5, 6, 7})
	if got, err := table.Gather(index).Float64s(t.Context()); err != nil || !slices.Equal(got, []float64{5, 7}) {
		t.Errorf("got %v, %v", got, err)
	}
	rows[1] = 1 << 40
	if _, err := table.Gather(index).Float64s(t.Context()); err == nil {
		t.Error("an index that had left the range was accepted")
	}
}

func TestTrainingLeavesABorrowedSliceAlone(t *testing.T) {
	data := []float64{1, 2}
	w := fold.Borrow(data).RequiresGrad()
	if err := fold.Assign(t.Context(), []*fold.Tensor{w}, []*fold.Tensor{w.Mul(3)}); err != nil {
		t.Fatal(err)
	}
	if got, err := w.Float64s(t.Context()); err != nil || !slices.Equal(got, []float64{3, 6}) || !slices.Equal(data, []float64{1, 2}) {
		t.Errorf("the variable is %v, %v, and the slice %v", got, err, data)
	}
}

func TestBorrowAndViewRefuseMismatches(t *testing.T) {
	if err := fold.Borrow([]int32{1, 2, 3}, 2, 2).Err(); !errors.Is(err, fold.ErrValue) {
		t.Errorf("three elements as 2 by 2: %v", err)
	}
	if shape := fold.Borrow([]bool(nil), 0, 3).Shape(); !slices.Equal(shape, []int{0, 3}) {
		t.Errorf("no elements have shape %v", shape)
	}
	for _, x := range []*fold.Tensor{fold.Ones(fold.Float64, 2), fold.Ones(fold.Complex64, 2)} {
		if err := fold.View(t.Context(), x, func([]float32) { t.Error("read was called") }); !errors.Is(err, fold.ErrType) {
			t.Errorf("%s as float32: %v", x.DType(), err)
		}
	}
}
