// Package dataio reads graphs from edge lists, Matrix Market and NumPy files,
// reads points, and reads and writes arrays and tables. docs/files.md and docs/arrays.md describe the formats.
//
// A damaged or ambiguous file gives a fold.ErrValue whose text has the file's
// name, the line and the cause; a failure of the operating system gives an
// *fs.PathError. A read whose context ends returns at once, and what it had
// begun is finished in the background and dropped.
package dataio

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/format"
	"github.com/graphfold/graphfold/internal/rt"
)

// GraphData is a graph with what its file says about it.
type GraphData struct {
	Graph *fold.Graph
	// Weight has a value per edge, or is nil if the file has none.
	Weight *fold.Tensor
	// IDs maps a node to the file's own number for it. Names takes its place
	// when the file names its nodes.
	IDs   []int64
	Names []string
}

// A Matrix is a sparse matrix A as a graph: summing Weight times the source's x gives A·x.
type Matrix struct {
	Graph  *fold.Graph
	Weight *fold.Tensor
}

// GraphOptions adjust ReadGraph.
type GraphOptions struct {
	// Undirected adds the reverse of every edge but self loops.
	Undirected bool
	// DType is the float or complex type of the weights; zero means float32, or complex64 for a complex file.
	DType fold.DType
}

// ReadGraph reads any graph file. In every format the pair "a b" is an edge from a to b.
func ReadGraph(ctx context.Context, path string, options GraphOptions) (*GraphData, error) {
	return readEdges(ctx, path, options.DType, func() (*format.Edges, error) { return format.ReadGraph(ctx, path, options.Undirected) })
}

// ReadMatrix reads a matrix, whose entry (i, j) becomes an edge from j to i.
// Entries without a value weigh 1. The dtype is as in GraphOptions.
func ReadMatrix(ctx context.Context, path string, dtype fold.DType) (*Matrix, error) {
	data, err := readEdges(ctx, path, dtype, func() (*format.Edges, error) { return format.ReadMatrix(ctx, path) })
	if err != nil {
		return nil, err
	}
	return &Matrix{data.Graph, data.Weight}, nil
}

func readEdges(ctx context.Context, path string, dtype fold.DType, read func() (*format.Edges, error)) (*GraphData, error) {
	if dtype != 0 && !dtype.IsFloat() && !dtype.IsComplex() {
		return nil, fault.Type("weights need a float dtype, or a complex one, not %s", dtype)
	}
	edges, err := await(ctx, read)
	if err != nil {
		return nil, err
	}
	data := &GraphData{IDs: edges.IDs, Names: edges.Names}
	data.Graph, err = fold.FromCOO(edges.Src, edges.Dst, fold.NumSrc(edges.NumSrc), fold.NumDst(edges.NumDst))
	if err == nil && edges.Weight != nil {
		data.Weight, err = edgeWeights(path, edges, dtype)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

func edgeWeights(path string, edges *format.Edges, dtype fold.DType) (*fold.Tensor, error) {
	if edges.Imag == nil {
		return rounded(path, "weight", edges.Weight, cmp.Or(dtype, fold.Float32))
	}
	part := fold.Float32
	if dtype == fold.Complex128 {
		part = fold.Float64
	} else if dtype.IsFloat() {
		return nil, fault.Type("%s: the weights are complex, so %s would lose their imaginary parts; read the file as complex64 or complex128", path, dtype)
	}
	re, err := rounded(path, "weight", edges.Weight, part)
	if err != nil {
		return nil, err
	}
	im, err := rounded(path, "weight", edges.Imag, part)
	if err != nil {
		return nil, err
	}
	return checked(fold.Complex(re, im))
}

// rounded returns a file's numbers in a float or complex dtype. What says what one of them is.
func rounded(path, what string, values []float64, dtype fold.DType) (*fold.Tensor, error) {
	part, overflow := fold.Float32, math.Inf(1) // the least magnitude that rounds to infinity
	switch dtype {
	case fold.Float64, fold.Complex128:
		return checked(fold.FromSlice(values).AsType(dtype))
	case fold.Float16:
		part, overflow = dtype, 0x1p16-0x1p4
	case fold.BFloat16:
		part, overflow = dtype, 0x1p128-0x1p119
	}
	narrow, err := rt.MakeSlice[float32](int64(len(values)))
	if err != nil {
		return nil, err
	}
	for e, value := range values {
		if narrow[e] = float32(value); part != fold.Float32 {
			narrow[e] = rt.RoundToOdd(value)
		}
		if math.Abs(float64(narrow[e])) >= overflow && !math.IsInf(value, 0) {
			return nil, fault.Value("%s: the %s %g is too large for %s; read the file as float64, or as complex128 if it is complex", path, what, value, part)
		}
	}
	return checked(fold.FromSlice(narrow).AsType(dtype))
}

func checked(t *fold.Tensor) (*fold.Tensor, error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	return t, nil
}

// await runs a reader, and stops waiting when ctx ends. The reader itself stops at its next read.
func await[T any](ctx context.Context, read func() (*T, error)) (*T, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var result *T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return result, classified(err)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// classified makes a fault in a file's content an ErrValue.
func classified(err error) error {
	if content, ok := errors.AsType[*format.Error](err); ok {
		return fault.Value("%v", content)
	}
	return err
}
