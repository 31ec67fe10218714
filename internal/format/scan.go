package format

import (
	"context"
	"fmt"
	"io"
)

// A Sink takes a graph file a piece at a time. Its functions may change a piece, but not keep it.
type Sink struct {
	// Src and Dst get the ends of the edges, and Weight their values. One may run far ahead of the others.
	Src, Dst func([]int64)
	Weight   func([]float64)
	// Listed gets ids that are nodes whether or not an edge has them.
	Listed func([]int64)
	// Progress, if set, hears how much of the file was read. The size of a pipe is 0.
	Progress func(read, size int64)
	// Scratch gives an empty file, for an archive that cannot be read where it is.
	Scratch func() (File, error)
	// NameBytes bounds the memory for the names of nodes.
	NameBytes int64
	// ParseBytes bounds the memory for text that is parsed ahead, on several goroutines.
	ParseBytes int64
}

// A File is read and written at any place.
type File interface {
	io.ReaderAt
	io.WriterAt
}

// An Outline says what is left to do to the contents of a Sink for them to be what ReadGraph gives.
type Outline struct {
	Weighted bool
	// Gaps says that the ends are ids, each to be replaced by its rank among all. The counts of nodes are then not set.
	Gaps           bool
	NumSrc, NumDst int64
	// Names, unless nil, has those of the nodes, and Ranks the node that each end stands for.
	Names []string
	Ranks []int64
	// Base is the file's number for node 0, if it has neither gaps nor names.
	Base int64
	// Mirror, unless 0, asks for the reverse of each edge but self loops to be appended, with its weight times Mirror.
	Mirror float64
}

// TooManyNames is the error of a file whose names need more than a Sink's NameBytes.
type TooManyNames struct {
	// Bytes is an estimate of what they need, on the high side.
	Bytes int64
}

func (e *TooManyNames) Error() string { return fmt.Sprintf("the names need about %d bytes", e.Bytes) }

// ScanGraph is ReadGraph in memory that does not grow with the file, but for names. It stops when ctx ends.
func ScanGraph(ctx context.Context, path string, undirected bool, sink *Sink) (*Outline, error) {
	return withSource(ctx, path, sink, func(s *source) (*Outline, error) {
		p := &pairs{names: nameTable{limit: sink.NameBytes}}
		p.first.drain, p.second.drain, p.values.drain, p.listed.drain = sink.Src, sink.Dst, sink.Weight, sink.Listed
		if err := p.read(s, (*pairs).readEdgeIndex); err != nil {
			return nil, err
		}
		p.first.flush()
		p.second.flush()
		p.values.flush()
		p.listed.flush()
		if err := p.direct(undirected); err != nil {
			return nil, err
		}
		o := &Outline{Weighted: p.valued, Gaps: p.gaps, NumSrc: p.numFirst, NumDst: p.numSecond, Base: p.base, Mirror: p.mirrorSign}
		o.Names, o.Ranks = p.names.ranked()
		return o, nil
	})
}
