// Package cells makes the kernels with which package cellindex builds a radius index on a device.
// That package says what each takes. Nearly all give a row to each lane, and share nothing between lanes.
package cells

import (
	"fmt"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/cellindex"
	"github.com/graphfold/graphfold/internal/triton/internal/tt"
	"github.com/graphfold/graphfold/mlir"
)

var steps = map[cellindex.Step]func(*kernel){
	cellindex.Wrap: (*kernel).wrap, cellindex.Crowding: (*kernel).crowding, cellindex.Keys: (*kernel).keys, cellindex.Total: (*kernel).total,
	cellindex.Merge: (*kernel).merge, cellindex.Arrange: (*kernel).arrange, cellindex.Count: (*kernel).runs, cellindex.Fill: (*kernel).runs,
}

// Export returns a kernel, which serves any architecture. Its name is that of which, and a digest of its text.
func Export(which cellindex.Kernel) (*rt.TileKernel, error) {
	build := steps[which.Step]
	if build == nil {
		return nil, fmt.Errorf("a radius index has no kernel %s", which)
	}
	ctx := mlir.NewContext(tt.Dialect)
	defer ctx.Close()
	module := ctx.NewModule()
	defer module.Close()
	k := newKernel(module, which)
	build(k)
	name, text, err := tt.Finish(module, "")
	if err != nil {
		return nil, fmt.Errorf("making the kernel %s: %w", which, err)
	}
	const lanesPerWarp, mostWarps = 32, 4
	return &rt.TileKernel{Name: name, TTIR: text, Warps: int(min(k.lanes.Size/lanesPerWarp, mostWarps)), Stages: 1, Rows: which.Rows()}, nil
}
