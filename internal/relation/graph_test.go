package relation

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/internal/rt"
)

func TestAListThatFailedIsMadeAgain(t *testing.T) {
	g, err := NewRanges(Block{NumSrc: 2, NumDst: 3})
	if err != nil {
		t.Fatal(err)
	}
	tries := 0
	g.start(g, nil, func() (*Stored, error) {
		if tries++; tries == 1 {
			return nil, rt.ErrOutOfMemory
		}
		return g.list()
	}, g.reverse)
	if _, err := g.Listed(); !errors.Is(err, rt.ErrOutOfMemory) {
		t.Fatalf("the first try gave %v", err)
	}
	for range 2 {
		if listed, err := g.Listed(); err != nil || listed.NumEdges != 6 || tries != 2 {
			t.Fatalf("got %v and %v in %d tries", listed, err, tries)
		}
	}
}

// The transpose has 32-bit arrays, though the sources that become its rows need 64 bits.
func TestTransposeOfSourcesBeyondThirtyTwoBits(t *testing.T) {
	if os.Getenv("GF_TEST_HUGE") == "" {
		t.Skip("this takes 9 GB; set GF_TEST_HUGE=1 to run it")
	}
	const last = 1<<31 + 5
	g, err := FromCSR([]int{0, 0, 2}, []int{last, 3}, Infer)
	if err == nil {
		g, err = g.Transpose()
	}
	if err != nil {
		t.Fatal(err)
	}
	var edges []Edge
	for _, row := range []int64{3, 5, last} {
		g.Row(row, func(e Edge) { edges = append(edges, e) })
	}
	if want := []Edge{{Src: 1, Dst: 3, ID: 1}, {Src: 1, Dst: last}}; !slices.Equal(edges, want) {
		t.Errorf("got %v, want %v", edges, want)
	}
}
