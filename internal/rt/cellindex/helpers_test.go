package cellindex_test

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/cellindex"
	"github.com/graphfold/graphfold/internal/rt/emulated"
	"github.com/graphfold/graphfold/internal/rt/spatial"
	"github.com/graphfold/graphfold/internal/triton"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func builderOn(device *rt.Device) *cellindex.Builder {
	return cellindex.NewBuilder(device, func(ctx context.Context, k cellindex.Kernel) (*rt.DeviceKernel, error) {
		if !slices.ContainsFunc([]int64{1, 2, 4}, func(d int64) bool { return slices.Contains(cellindex.Kernels(d, k.Wide), k) }) {
			panic(k.String() + " is in no list of kernels")
		}
		return device.Load(ctx, must(triton.ExportCellKernel(k)))
	})
}

var (
	device  = rt.NewDevice(emulated.New())
	builder = builderOn(device)
)

func valueOf[T rt.Element](elements []T) rt.Value {
	return rt.Value{Buffer: must(rt.Copy(elements)), Width: int64(unsafe.Sizeof(elements[0]))}
}

// inBuffers narrows the labels of the destinations if they fit, so that both widths are used.
func inBuffers[T spatial.Float](q spatial.Query[T]) cellindex.Query {
	out := cellindex.Query{Dimensions: int64(q.Dimensions), ExcludeSelf: q.ExcludeSelf, Cutoff: q.Cutoff}
	for i, p := range []*spatial.Points[T]{&q.Destinations, q.Sources} {
		if p == nil {
			continue
		}
		side, narrow := cellindex.Points{Positions: valueOf(p.Coordinates)}, []int32{}
		for _, label := range p.Labels {
			narrow = append(narrow, int32(label))
		}
		if p.Labels != nil && i == 0 && slices.EqualFunc(narrow, p.Labels, func(a int32, b int64) bool { return int64(a) == b }) {
			side.Labels = valueOf(narrow)
		} else if p.Labels != nil {
			side.Labels = valueOf(p.Labels)
		}
		out.Sides = append(out.Sides, side)
	}
	if q.Cells != nil {
		out.Cells, out.Periodic = valueOf(q.Cells).Buffer, valueOf(q.Periodic).Buffer
	}
	return out
}

func read[T rt.Element](b *rt.Buffer) []T {
	if b == nil {
		return nil
	}
	defer runtime.KeepAlive(b)
	return slices.Clone(rt.View[T](must(b, b.Fetch())))
}

// An edge has its image, of up to four dimensions.
type edge struct {
	destination, source int32
	image               [4]int32
}

func sortedEdges(edges []edge) []edge {
	slices.SortFunc(edges, func(a, b edge) int {
		return cmp.Or(cmp.Compare(a.destination, b.destination), cmp.Compare(a.source, b.source), slices.Compare(a.image[:], b.image[:]))
	})
	return edges
}

func listed(t *testing.T, x *spatial.Index) (edges []edge) {
	offsets, sources, tags, err := x.Edges(t.Context(), 0, x.NumDst)
	images := must(read[int32](x.Images), err)
	for row := range x.NumDst {
		for i := offsets[row]; i < offsets[row+1]; i++ {
			e := edge{destination: int32(row), source: sources[i]}
			if tags != nil {
				copy(e.image[:], images[int64(tags[i])*x.Dimensions:][:x.Dimensions])
			}
			edges = append(edges, e)
		}
	}
	return sortedEdges(edges)
}

// runsOf returns the runs of each slot. It reads no others, as those have no value.
func runsOf(x *cellindex.Index) (bySlot [][]int32) {
	defer runtime.KeepAlive(x)
	offsets := read[int32](x.RunOffsets)
	address, _ := x.Runs.AddressOn(x.Device())
	for _, group := range read[int32](x.Groups) {
		runs := make([]int32, 4*(offsets[group+1]-offsets[group]))
		if len(runs) > 0 {
			must(0, x.Device().Download(unsafe.Slice((*byte)(unsafe.Pointer(&runs[0])), 4*len(runs)), address+16*rt.Address(offsets[group])))
		}
		bySlot = append(bySlot, runs)
	}
	return bySlot
}

// walk reads an index as a device's kernel does.
func walk[T spatial.Float](x *cellindex.Index) (edges []edge, candidates int) {
	dims, limit := int(x.Dimensions), read[T](x.SquaredCutoff)[0]
	rows, ids, centres, axes := read[int32](x.Rows), read[int32](x.Sources), read[T](x.Centres), read[T](x.Coordinates)
	shifts, tags, images := make([]T, dims), []int32{0}, make([]int32, dims)
	if x.Shifts != nil {
		shifts, tags, images = read[T](x.Shifts), read[int32](x.Tags), read[int32](x.Images)
	}
	for slot, runs := range runsOf(x) {
		for run := range slices.Chunk(runs, 4) {
			for position := int(run[0]); position < int(run[1]); position++ {
				var sum T
				for a := range dims {
					d := (axes[a*len(ids)+position] - centres[slot*dims+a]) + shifts[int(run[2])*dims+a]
					sum += T(d * d)
				}
				if candidates++; sum <= limit && (run[3] == 0 || position != slot) {
					e := edge{destination: rows[slot], source: ids[position]}
					copy(e.image[:], images[int(tags[run[2]])*dims:][:dims])
					edges = append(edges, e)
				}
			}
		}
	}
	return sortedEdges(edges), candidates
}

// agree compares an index and its transpose, and what they give on the host, with the host's own. It returns the count of edges.
func agree[T spatial.Float](t *testing.T, name string, q spatial.Query[T]) int {
	t.Helper()
	ctx := t.Context()
	host := must(spatial.NewIndex(ctx, q))
	x, err := builder.Build(ctx, inBuffers(q))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	var want []edge
	for _, direction := range []string{"forward", "transposed"} {
		want = listed(t, host)
		got, _ := walk[T](x)
		switch {
		case !slices.Equal(got, want):
			t.Fatalf("%s, %s: the device finds %d edges and the host %d, or other ones", name, direction, len(got), len(want))
		case !slices.Equal(listed(t, must(x.OnHost(ctx))), want):
			t.Fatalf("%s, %s: the index has other edges once it is on the host", name, direction)
		case !slices.Equal(read[int32](x.SourceWraps), read[int32](host.SourceWraps)), !slices.Equal(read[int32](x.DestinationWraps), read[int32](host.DestinationWraps)):
			t.Fatalf("%s, %s: the wraps differ", name, direction)
		}
		x, host = must(x.Transposed(ctx)), must(host.Transposed(ctx))
	}
	return len(want)
}
