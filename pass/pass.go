// Package pass registers Graphfold's passes and pipelines with MLIR, by name.
//
// The pipeline gf-lower-to-STAGE takes a module at any earlier stage to that
// one. The stages are domain, iter, kernel, cpu and llvm.
package pass

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/cpu"
	"github.com/graphfold/graphfold/pass/internal/elementary"
	"github.com/graphfold/graphfold/pass/internal/task"
	"github.com/graphfold/graphfold/pass/internal/transform"
	"github.com/graphfold/graphfold/pass/internal/vjp"
)

var passes = []mlir.Pass{
	transform.HoistNodeProducts, transform.HoistSourceWork, transform.SinkProducts, vjp.Pass, transform.DropGradientMarks, transform.ResolveRowCounts, transform.PruneLoops, transform.FuseCompatibleApplies,
	transform.DomainToIter, transform.HoistRowInvariants, transform.HoistParameterWork, transform.TensorToIter,
	transform.PruneTraversals, transform.FuseTraversals,
	transform.IterToKernel, transform.SplitLongRows, transform.CutStages, transform.SelectSchedule, transform.SelectTiling, task.PlanDeviceTasks,
	transform.ResampleOnHost, task.PlanPagedTasks, task.PlanDistributedTasks,
	cpu.TensorToCPU, elementary.ExpandMath, cpu.CheckStandalone, cpu.PackArguments,
}

const hoistFromLoops = "loop-invariant-code-motion"

// A stage is a form of the program, with the passes that lead there from the one before.
type stage struct {
	name   string
	passes []string
}

func stages(vectorBits string) []stage {
	return []stage{
		{"domain", nil},
		{"iter", []string{
			transform.HoistNodeProducts.Name,
			// Gradients go before anything merges or folds an input, which would lose its gradient.
			vjp.Pass.Name, transform.DropGradientMarks.Name, transform.ResolveRowCounts.Name, transform.PruneLoops.Name,
			// Merging equal ops next keeps them out of different traversals.
			"canonicalize", hoistFromLoops, "cse", transform.FuseCompatibleApplies.Name, "cse", transform.HoistSourceWork.Name,
			// Applies go before tensor ops: the tensors that they read must not be fused away.
			transform.DomainToIter.Name, transform.HoistRowInvariants.Name, transform.SinkProducts.Name, transform.HoistParameterWork.Name,
			// What a loop need not repeat leaves it before fusion ties that to what it must.
			transform.PruneTraversals.Name, "canonicalize", hoistFromLoops, "cse", transform.TensorToIter.Name,
			// Spaces must have merged for their traversals to, and fusion leaves results unused.
			"cse", transform.FuseTraversals.Name, "cse", transform.PruneTraversals.Name,
			"canonicalize", "cse", "symbol-dce",
		}},
		{"kernel", []string{
			// Stages are cut once it is known which values are shared.
			transform.IterToKernel.Name, "cse", transform.CutStages.Name, selectSchedule(vectorBits),
		}},
		{"cpu", []string{cpu.TensorToCPU.Name, elementary.ExpandMath.Name, "cse"}},
		{"llvm", []string{
			cpu.CheckStandalone.Name,
			// What LLVM has no intrinsic for is left over for the C library.
			"convert-bufferization-to-memref", "convert-scf-to-cf", "convert-math-to-llvm", "convert-math-to-libm", "convert-vector-to-llvm",
			"finalize-memref-to-llvm", "convert-func-to-llvm", "convert-arith-to-llvm", "convert-cf-to-llvm",
			"convert-ub-to-llvm", "reconcile-unrealized-casts", cpu.PackArguments.Name,
		}},
	}
}

func selectSchedule(vectorBits string) string {
	return fmt.Sprintf("%s{%s=%s}", transform.SelectSchedule.Name, transform.VectorBits.Name, vectorBits)
}

// Pipeline returns, in mlir-opt's syntax, the passes that take a module from
// one stage to a later one, for vector registers of 128, 256 or 512 bits.
func Pipeline(from, to string, vectorBits int) (string, error) {
	return between(stages(fmt.Sprint(vectorBits)), from, to)
}

func between(all []stage, from, to string) (string, error) {
	find := func(name string) int { return slices.IndexFunc(all, func(s stage) bool { return s.name == name }) }
	first, last := find(from), find(to)
	if first < 0 || last < first {
		return "", fmt.Errorf("no pipeline leads from the stage %q to %q", from, to)
	}
	var names []string
	for _, s := range all[first+1 : last+1] {
		names = append(names, s.passes...)
	}
	return strings.Join(names, ","), nil
}

var registered sync.Once

// Register makes the passes and pipelines available by name. It may be called many times.
func Register() {
	registered.Do(func() {
		for _, p := range passes {
			mlir.RegisterPass(p)
		}
		for _, s := range stages("")[1:] {
			mlir.RegisterPipeline("gf-lower-to-"+s.name, "Lower from any earlier stage to the "+s.name+" stage",
				[]mlir.Option{transform.VectorBits},
				func(options mlir.Options) (string, error) {
					return between(stages(options[transform.VectorBits.Name]), "domain", s.name)
				})
		}
	})
}
