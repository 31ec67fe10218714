package relation

import (
	"errors"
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
