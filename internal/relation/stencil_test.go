package relation

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBallSize(t *testing.T) {
	for rank := range 5 {
		for radius := range int64(5) {
			for _, square := range []bool{false, true} {
				offsets, err := Ball(rank, radius, square, true)
				if size := ballSize(rank, radius, square); err != nil || size != float64(len(offsets)) || !slices.IsSortedFunc(offsets, slices.Compare) {
					t.Errorf("rank %d, radius %d, square %t: counted %g, and got %v, %v", rank, radius, square, size, offsets, err)
				}
			}
		}
	}
}

// sourceAt returns the source of a cell at an offset, or -1.
func sourceAt(cell int64, dims, offset []int64, periodic []bool) (source int64) {
	stride := int64(1)
	for axis, size := range slices.Backward(dims) {
		step := offset[axis]
		if !periodic[axis] && (step < -(cell%size) || step >= size-cell%size) {
			return -1
		}
		source, stride, cell = source+(cell%size+step%size+size)%size*stride, stride*size, cell/size
	}
	return source
}

// The classes of cells must hold for offsets that are lopsided, or longer than the grid.
func TestRandomStencils(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	steps := []int64{0, 0, 1, 1, -1, -1, 2, -2, 3, -5, 8, math.MaxInt64, math.MinInt64}
	for range 500 {
		var dims []int64
		var periodic []bool
		offsets := make([][]int64, rng.IntN(5))
		for range 1 + rng.IntN(3) {
			dims, periodic = append(dims, 1+rng.Int64N(8)), append(periodic, rng.IntN(2) == 0)
			for tap := range offsets {
				offsets[tap] = append(offsets[tap], steps[rng.IntN(len(steps))])
			}
		}
		g, err := NewStencil(dims, offsets, periodic)
		if err != nil {
			t.Fatal(err)
		}
		listed, err := g.Listed()
		if err != nil {
			t.Fatal(err)
		}
		var got, want []Edge
		for cell := range g.NumDst {
			listed.Row(cell, func(e Edge) { got = append(got, e) })
			for tap, offset := range offsets {
				if source := sourceAt(cell, dims, offset, periodic); source >= 0 {
					want = append(want, Edge{Src: source, Dst: cell, ID: int64(len(want)), Tag: int64(tap)})
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("dims %v, offsets %v, periodic %v:\ngot  %v\nwant %v", dims, offsets, periodic, got, want)
		}
	}
}
