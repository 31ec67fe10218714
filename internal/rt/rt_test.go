package rt

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestBuffersAreAligned(t *testing.T) {
	for _, size := range []int64{9, 63, 64, 65, offHeapBytes - 1, offHeapBytes, hugePage + 1} {
		b, err := Alloc(size)
		if err != nil {
			t.Fatal(err)
		}
		if b.Size() != size || b.address()%Alignment != 0 {
			t.Errorf("Alloc(%d) gave %d bytes at %#x", size, b.Size(), b.address())
		}
		View[bool](b)[size-1] = true
		b.Free()
	}
}

func TestImpossibleAllocationsAreErrors(t *testing.T) {
	for _, n := range []int64{1 << 47, math.MaxInt64, -1} {
		if _, _, err := Make[float64](n); !errors.Is(err, ErrOutOfMemory) {
			t.Errorf("Make(%d) gave %v", n, err)
		}
	}
}

func TestDeadBuffersAreReusedAndLiveOnesAreNot(t *testing.T) {
	const size = 8 << 20
	kept, view, _ := Make[int32](size / 4)
	view[0] = 7
	before := MappedBytes()
	for range 200 {
		b, err := Alloc(size)
		if err != nil {
			t.Fatal(err)
		}
		View[int32](b)[0] = 1
		if grown := MappedBytes() - before; grown > 3*slackBytes {
			t.Fatalf("the pool grew by %d bytes for buffers that are all dead", grown)
		}
	}
	if view[0] != 7 {
		t.Error("a live buffer was lent again")
	}
	runtime.KeepAlive(kept)
}

func TestChunksCoverTheRowsAndBalanceTheEdges(t *testing.T) {
	const rows, heavy = 100_000, 1000
	// The first rows hold half of the edges.
	firstEdge := func(row int64) int64 { return min(row, heavy)*1000 + max(row-heavy, 0)*10 }
	p := newPartition(rows, 16, firstEdge)
	if p.chunks < 50 || p.start(0) != 0 || p.start(p.chunks) != rows {
		t.Fatalf("%d chunks cover [%d, %d)", p.chunks, p.start(0), p.start(p.chunks))
	}
	for chunk := range p.chunks {
		begin, end := p.start(chunk), p.start(chunk+1)
		if edges := firstEdge(end) - firstEdge(begin); end < begin || edges > 3*firstEdge(rows)/p.chunks {
			t.Fatalf("chunk %d of %d is rows [%d, %d), with %d edges", chunk, p.chunks, begin, end, edges)
		}
	}
	if small := newPartition(34, 16, func(row int64) int64 { return 5 * row }); small.chunks != 1 {
		t.Errorf("a tiny graph has %d chunks", small.chunks)
	}
}

func TestParallelRunsEachItemOnce(t *testing.T) {
	for _, threads := range []int{1, 2, 50} {
		counts := make([]atomic.Int32, 30)
		if err := Parallel(context.Background(), threads, 30, func(begin, end int64) {
			for i := begin; i < end; i++ {
				counts[i].Add(1)
			}
		}); err != nil {
			t.Fatal(err)
		}
		for i := range counts {
			if n := counts[i].Load(); n != 1 {
				t.Errorf("on %d threads item %d ran %d times", threads, i, n)
			}
		}
	}
}

func TestParallelStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	var ran atomic.Int64
	err := Parallel(ctx, 3, 1000, func(_, _ int64) {
		ran.Add(1)
		cancel()
	})
	if !errors.Is(err, context.Canceled) || ran.Load() > 3 {
		t.Errorf("got %v after %d calls", err, ran.Load())
	}
}

func TestLaunchRefusesABufferOfTheWrongSize(t *testing.T) {
	plan := &Plan{Arguments: 1, Slots: 1, Kernels: []string{"k"}, Steps: []Step{{Launch: &Launch{
		Rows: Size{Op: Constant, Value: 1}, Operands: []Operand{{Width: 4, Size: Size{Op: SizeOf}}},
	}}}}
	b, _ := Copy([]float32{1, 2, 3})
	_, err := (&Executable{Plan: plan}).Run(context.Background(), []Value{{Buffer: b, Size: 4}}, 1)
	if want := "kernel k expects 4 elements of 4 bytes in operand 0, which has 12 bytes"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestARepeatedComputationFindsItsBlocksAgain(t *testing.T) {
	p := pool{leases: map[*lease]struct{}{}}
	defer p.trim(0)
	addresses := func() (found []uint64) {
		temporaries := make([]*Buffer, 4)
		for i := range temporaries {
			temporaries[i] = new(Buffer)
			if err := p.lend(temporaries[i], int64(i+3)*slackBytes/8); err != nil {
				t.Fatal(err)
			}
			found = append(found, temporaries[i].address())
		}
		for _, b := range temporaries {
			p.takeBack(b.lease)
		}
		if len(p.idle) != len(temporaries) {
			t.Errorf("%d of %d blocks were kept", len(p.idle), len(temporaries))
		}
		return found
	}
	if first, second := addresses(), addresses(); !slices.Equal(first, second) {
		t.Errorf("the blocks were at %x, and then at %x", first, second)
	}
}
