package dataio

import (
	"cmp"
	"context"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/format"
)

// Points is a point cloud, a mesh or a frame of atoms. What the file lacks is nil.
type Points struct {
	// Positions is [N, 3].
	Positions *fold.Tensor
	// Cell is [3, 3], with vectors as rows.
	Cell *fold.Tensor
	// PBC says along which vectors of the cell the points repeat.
	PBC []bool
	// Species has the file's own name for each point.
	Species []string
	// Faces is int64 [F, 3]: triangles of rows of Positions.
	Faces *fold.Tensor
}

// PointOptions adjust ReadPoints.
type PointOptions struct {
	// Frame counts from 0, or from the end if negative. A file of several frames needs it.
	Frame *int
	// DType is the float type of Positions and Cell; zero means float32.
	DType fold.DType
}

// ReadPoints reads an XYZ, extended XYZ, OBJ or PLY file. docs/points.md describes the formats.
func ReadPoints(ctx context.Context, path string, options PointOptions) (*Points, error) {
	dtype := cmp.Or(options.DType, fold.Float32)
	if !dtype.IsFloat() {
		return nil, fault.Type("positions need a float dtype, not %s", dtype)
	}
	stored, err := await(ctx, func() (*format.Points, error) { return format.ReadPoints(ctx, path, options.Frame) })
	if err != nil {
		return nil, err
	}
	points := &Points{PBC: stored.PBC, Species: stored.Species}
	points.Positions, err = vectors(path, stored.Positions, dtype)
	if err == nil && stored.Cell != nil {
		points.Cell, err = vectors(path, stored.Cell, dtype)
	}
	if err == nil && stored.Faces != nil {
		points.Faces, err = checked(fold.FromSlice(stored.Faces, len(stored.Faces)/3, 3))
	}
	if err != nil {
		return nil, err
	}
	return points, nil
}

// vectors returns rows of three coordinates.
func vectors(path string, values []float64, dtype fold.DType) (*fold.Tensor, error) {
	flat, err := rounded(path, "coordinate", values, dtype)
	if err != nil {
		return nil, err
	}
	return checked(flat.Reshape(len(values)/3, 3))
}
