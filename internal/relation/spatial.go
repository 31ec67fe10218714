package relation

import (
	"cmp"
	"context"
	"runtime"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/cellindex"
	"github.com/graphfold/graphfold/internal/rt/spatial"
)

// Ranked has K sources for each destination, such as its nearest in order.
type Ranked struct {
	generated
	K int64
	// Sources is int32 [NumDst, K].
	Sources *rt.Buffer
}

// NewRanked takes sources that are known to be valid.
func NewRanked(numSrc, numDst, k int64, sources *rt.Buffer) *Ranked {
	g := &Ranked{generated: generated{NumSrc: numSrc, NumDst: numDst}, K: k, Sources: sources}
	g.start(g, nil, g.list, func() (Graph, error) {
		listed, err := g.Listed()
		if err != nil {
			return nil, err
		}
		return listed.Transpose()
	})
	return g
}

func (g *Ranked) Kind() string { return "the k nearest" }

func (g *Ranked) Degrees() (*rt.Buffer, error) {
	return table(g.NumDst, func(int64) int64 { return g.K })
}

func (g *Ranked) list() (*Stored, error) {
	defer runtime.KeepAlive(g)
	return listAll(g, false, func(row int64, edge func(int64, int32)) {
		for _, source := range rt.View[int32](g.Sources)[row*g.K:][:g.K] {
			edge(int64(source), 0)
		}
	})
}

// Radius has an edge for each pair within a cutoff, and finds them in an index.
type Radius struct {
	generated
	form Form
	// onDevice is nil for a graph that the host made.
	onDevice *cellindex.Index
	// onHost builds the host's index at its first use, if a device made the graph.
	onHost func() (*spatial.Index, error)
}

// NewRadius returns the graph of an index. wide says that the coordinates are float64.
func NewRadius(index *spatial.Index, wide bool) *Radius {
	g := &Radius{form: Form{Layout: InCells, Wide: wide, Periodic: index.Shifts != nil, Dimensions: index.Dimensions}}
	g.NumSrc, g.NumDst, g.onHost = index.NumSrc, index.NumDst, func() (*spatial.Index, error) { return index, nil }
	return g.started(nil)
}

// NewDeviceRadius returns the graph of an index that a device built.
func NewDeviceRadius(index *cellindex.Index, wide bool) *Radius {
	g := &Radius{form: Form{Layout: InCells, Wide: wide, Periodic: index.Shifts != nil, Dimensions: index.Dimensions}, onDevice: index}
	g.NumSrc, g.NumDst = index.NumSrc, index.NumDst
	g.onHost = remembered(func() (*spatial.Index, error) { return index.OnHost(context.Background()) })
	return g.started(nil)
}

func (g *Radius) started(original Graph) *Radius {
	g.start(g, original, func() (*Stored, error) { return g.Part(context.Background(), 0, g.NumDst) }, g.reverse)
	return g
}

func (g *Radius) reverse() (_ Graph, err error) {
	t := &Radius{generated: generated{NumSrc: g.NumDst, NumDst: g.NumSrc}, form: g.form}
	t.onHost = func() (*spatial.Index, error) {
		index, err := g.onHost()
		if err != nil {
			return nil, err
		}
		return index.Transposed(context.Background())
	}
	if g.onDevice != nil {
		if t.onDevice, err = g.onDevice.Transposed(context.Background()); err != nil {
			return nil, err
		}
	}
	return t.started(g), nil
}

func (g *Radius) Kind() string { return "radius, through a cell index" }

// Device returns the device that made the graph, or nil.
func (g *Radius) Device() *rt.Device {
	if g.onDevice == nil {
		return nil
	}
	return g.onDevice.Device()
}

func (g *Radius) operands(device *rt.Device) (capacity int64, arrays []*rt.Buffer, err error) {
	if x := g.onDevice; x != nil && x.Device() == device {
		work, err := rt.Alloc(0) // A device reads neither that nor the capacity.
		return 0, []*rt.Buffer{x.SquaredCutoff, x.Rows, work, x.Groups, x.RunOffsets, x.Centres, x.Sources, x.Runs, x.Coordinates, x.Shifts, x.Tags}, err
	}
	x, err := g.onHost()
	if err != nil {
		return 0, nil, err
	}
	cutoff, err := rt.Copy([]float32{float32(x.SquaredCutoff)})
	if g.form.Wide {
		cutoff, err = rt.Copy([]float64{x.SquaredCutoff})
	}
	if err == nil {
		// Each thread copies the candidates of a row, with their shifts and four numbers, into scratch.
		err = rt.CheckFits(x.Capacity * (2*x.Dimensions*cutoff.Size() + 16))
	}
	return x.Capacity, []*rt.Buffer{cutoff, x.Rows, x.Work, x.Groups, x.RunOffsets, x.Centres, x.Sources, x.Runs, x.Coordinates, x.Shifts, x.Tags}, err
}

func (g *Radius) degrees(ctx context.Context) ([]int64, error) {
	index, err := g.onHost()
	if err != nil {
		return nil, err
	}
	return index.Degrees(ctx)
}

func (g *Radius) Degrees() (*rt.Buffer, error) {
	degrees, err := g.degrees(context.Background())
	if err != nil {
		return nil, err
	}
	return rt.Copy(degrees)
}

// Part lists the rows [begin, end), as a graph of their own.
func (g *Radius) Part(ctx context.Context, begin, end int64) (*Stored, error) {
	index, err := g.onHost()
	if err != nil {
		return nil, err
	}
	offsets, sources, tags, err := index.Edges(ctx, begin, end)
	if err != nil {
		return nil, err
	}
	return list(g.NumSrc, end-begin, int64(len(sources)), g.form.Periodic, func(row int64, edge func(int64, int32)) {
		for p := offsets[row]; p < offsets[row+1]; p++ {
			var tag int32
			if tags != nil {
				tag = tags[p]
			}
			edge(int64(sources[p]), tag)
		}
	})
}

// partEdges is about how many edges Filter lists at once.
const partEdges = 1 << 20

// Filter lists the edges that keep says so of. It sees a part at a time, with the number of that's first row.
func (g *Radius) Filter(ctx context.Context, keep func(part *Stored, first int64) ([]bool, error)) (*Stored, error) {
	degrees, err := g.degrees(ctx)
	var kept [][2]int32
	ends := make([]int, 1, g.NumDst+1)
	for begin := int64(0); begin < g.NumDst && err == nil; {
		end := begin
		for edges := int64(0); end < g.NumDst && edges < partEdges; end++ {
			edges += degrees[end]
		}
		var part *Stored
		var keeps []bool
		if part, err = g.Part(ctx, begin, end); err == nil {
			keeps, err = keep(part, begin)
		}
		for row := int64(0); row < end-begin && err == nil; row++ {
			part.Row(row, func(e Edge) {
				if keeps[e.ID] {
					kept = append(kept, [2]int32{int32(e.Src), int32(e.Tag)})
				}
			})
			ends = append(ends, len(kept))
		}
		begin, err = end, cmp.Or(err, rt.CheckFits(int64(len(kept))*32))
	}
	if err != nil {
		return nil, err
	}
	return list(g.NumSrc, g.NumDst, int64(len(kept)), g.form.Periodic, func(row int64, edge func(int64, int32)) {
		for _, e := range kept[ends[row]:ends[row+1]] {
			edge(int64(e[0]), e[1])
		}
	})
}
