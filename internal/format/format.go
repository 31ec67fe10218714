// Package format reads and writes files as plain Go data: edge lists, Matrix Market,
// NumPy's .npy and .npz, safetensors, tables and points.
//
// A file's content, not its name, decides how it is read, and any file may be
// gzipped. Damaged or ambiguous content gives an [*Error]; a failure of the
// operating system gives an [*fs.PathError]. Memory grows with the data actually
// read, never with what a header promises, and a lack of it is an rt.ErrOutOfMemory.
// A reader fails soon after its context ends.
package format

import "context"

// ReadGraph reads any graph file. In every format the pair "a b" is an edge from
// a to b. With undirected, the reverse of each edge other than a self loop is
// appended, unless the file's header already declares both directions.
func ReadGraph(ctx context.Context, path string, undirected bool) (*Edges, error) {
	return withSource(ctx, path, nil, func(s *source) (*Edges, error) {
		var p pairs
		if err := p.read(s, (*pairs).readEdgeIndex); err != nil {
			return nil, err
		}
		return p.asGraph(undirected)
	})
}

// ReadMatrix reads a matrix A as a graph in which entry (i, j) is an edge from j
// to i, so that summing Weight * x[Src] into Dst is A·x. Weight is never nil:
// entries without a value weigh 1. IDs and Names are nil.
func ReadMatrix(ctx context.Context, path string) (*Edges, error) {
	return withSource(ctx, path, nil, func(s *source) (*Edges, error) {
		var p pairs
		if err := p.read(s, (*pairs).readDense); err != nil {
			return nil, err
		}
		return p.asMatrix()
	})
}

// read reads a file of any kind. A lone array can be a list of edges or a
// dense matrix, so the caller says which with fromArray.
func (p *pairs) read(s *source, fromArray func(*pairs, *source) error) error {
	p.reading = s.reading
	switch s.kind {
	case kindNPY:
		p.reading.Format = "NumPy array"
		return fromArray(p, s)
	case kindNPZ:
		return p.readArchive(s)
	case kindMatrixMarket:
		_, err := p.readMatrixMarket(s.lines)
		return err
	}
	return p.readEdgeList(s)
}
