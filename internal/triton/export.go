// Package triton lowers kernels to Triton's IR (TTIR).
package triton

import (
	"fmt"
	"slices"
	"sync"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/cellindex"
	"github.com/graphfold/graphfold/internal/triton/internal/cells"
	"github.com/graphfold/graphfold/internal/triton/internal/lower"
	"github.com/graphfold/graphfold/internal/triton/internal/tt"
	"github.com/graphfold/graphfold/mlir"
)

// Dialects returns what a context needs, besides Graphfold's dialects, to hold TTIR.
func Dialects() []*mlir.Dialect { return []*mlir.Dialect{tt.Dialect} }

// A Target is what a kernel's TTIR depends on, besides the kernel and its tiling.
type Target struct {
	// Arch is sm_80, sm_90, gfx942 or the like.
	Arch string
	// TF32 lets float32 matrix products round their operands to 10 bits.
	TF32 bool
}

// Export returns the kernel of a function that holds one launch with a tiling, as at the task stage.
// Equal kernels have the same name.
func Export(function mlir.Operation, target Target) (*rt.TileKernel, error) {
	ops := function.Region(0).First().Operations()
	found := slices.IndexFunc(ops, gfkernel.Launch.Is)
	if found < 0 {
		return nil, function.Errorf("has no launch to make a kernel of")
	}
	module := function.Context().NewModule()
	defer module.Close()
	built, err := lower.Launch(module.Builder(), "kernel", ops[found], target.TF32)
	if err != nil {
		return nil, err
	}
	k := &rt.TileKernel{Warps: int(gfkernel.TilingOf(ops[found]).Warps), Stages: 1, Rows: built.Rows, Spread: built.Spread, Scratch: built.Scratch}
	if built.Pipelined {
		k.Stages = 2
	}
	k.Name, k.TTIR, err = tt.Finish(module, target.Arch)
	return k, err
}

// ExportCellKernel returns one of the kernels that index points for a radius graph.
func ExportCellKernel(which cellindex.Kernel) (*rt.TileKernel, error) { return cells.Export(which) }

var (
	archOption = mlir.Option{Name: "arch", Doc: "sm_90, gfx942 or the like", Default: "sm_90"}
	tf32Option = mlir.Option{Name: "tf32", Doc: "let float32 products round their operands", Default: "false"}
)

var kernelToTTIR = mlir.Pass{
	Name: "gf-lower-kernel-to-ttir", Anchor: "builtin.module", Options: []mlir.Option{archOption, tf32Option},
	DependsOn: []string{"tt", "arith", "math", "scf", "gpu"},
	Doc:       "Replace a module's contents with a function of Triton's IR for each launch",
	Run: func(module mlir.Operation, options mlir.Options) error {
		tf32, err := options.Bool(tf32Option.Name)
		body := module.Region(0).First()
		old, b := body.Operations(), mlir.NewBuilder(body, module.Location())
		var launches []mlir.Operation
		module.Walk(func(op mlir.Operation) {
			if gfkernel.Launch.Is(op) {
				launches = append(launches, op)
			}
		})
		for i := 0; i < len(launches) && err == nil; i++ {
			var built lower.Kernel
			if built, err = lower.Launch(b.At(launches[i].Location()), fmt.Sprint("tile_kernel", i), launches[i], tf32); err == nil {
				tt.Legalize(built.Function, options[archOption.Name])
			}
		}
		for i := 0; i < len(old) && err == nil; i++ {
			b.Erase(old[i])
		}
		return err
	},
}

// Register makes the pass gf-lower-kernel-to-ttir available by name. It may be called many times.
var Register = sync.OnceFunc(func() { mlir.RegisterPass(kernelToTTIR) })
