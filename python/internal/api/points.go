package api

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/dataio"
)

// pointData holds exported Values, as graphData does.
type pointData struct{ positions, cell, pbc, species, faces Value }

func pointsClass() *Class {
	return class[*pointData]("Points", "A point cloud, a mesh or a frame of atoms. What its file lacks is None.", []*Function{
		property("positions", "Tensor", "The points, [N, 3].", func(d *pointData) Value { return d.positions }),
		property("cell", "Tensor | None", "The cell, [3, 3], with vectors as rows.", func(d *pointData) Value { return d.cell }),
		property("pbc", "list[bool] | None", "Whether the points repeat along each vector of the cell.", func(d *pointData) Value { return d.pbc }),
		property("species", "list[str] | None", "The file's own name for each point.", func(d *pointData) Value { return d.species }),
		property("faces", "Tensor | None", "Triangles of rows of the positions, int64 [F, 3].", func(d *pointData) Value { return d.faces }),
	})
}

func pointFiles() []*Function {
	return []*Function{
		def("read_points(path: str, frame: int | None = None, dtype: DType | None = None) -> Points",
			"Reads XYZ, extended XYZ, OBJ or PLY. A file of several frames needs frame, which may be negative.", readPoints),
	}
}

func readPoints(c *call) Value {
	options := dataio.PointOptions{DType: c.arg("dtype").dtype(fold.Float32)}
	if frame := c.arg("frame"); frame.given() {
		options.Frame = new(frame.int())
	}
	read := must(dataio.ReadPoints(c.ctx(), c.arg("path").string(), options))
	optional := func(t *fold.Tensor) Value {
		if t == nil {
			return nil
		}
		return c.export(t)
	}
	return &pointData{optional(read.Positions), optional(read.Cell), heldList(c, read.PBC), heldList(c, read.Species), optional(read.Faces)}
}
