package compile

import (
	"runtime"
	"strings"
	"sync"

	"github.com/graphfold/graphfold/internal/cpulevel"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/mlir"
)

// llvmPasses only cleans up: kernels arrive vectorized and unrolled, and LLVM's
// own unrolling makes short rows slower and compilation several times longer.
const llvmPasses = "function(lower-expect,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg," +
	"loop-mssa(loop-rotate,licm),sroa,gvn,instcombine<no-verify-fixpoint>,loop(indvars,loop-deletion),adce,simplifycfg)"

type target struct {
	mlir.Target
	vectorBits int
}

var host = sync.OnceValue(func() target {
	t := target{mlir.HostTarget(), 128}
	if t.HasFeature("avx512f") {
		t.vectorBits = 512
	} else if t.HasFeature("avx") {
		t.vectorBits = 256
	}
	return t
})

// target refuses a CPU whose code this machine could not run, unless the code is for another.
func (j Job) target() (target, error) {
	if j.CPU == "" {
		return host(), nil
	}
	vectorBits := cpulevel.VectorBits(j.CPU)
	if vectorBits == 0 || runtime.GOARCH != "amd64" {
		return target{}, fault.Value("the CPU (GF_CPU) is %q; on x86-64 it must be one of %s", j.CPU, strings.Join(cpulevel.Names(), ", "))
	}
	if feature := cpulevel.Lacks(j.CPU); feature != "" && !j.Elsewhere {
		return target{}, fault.Value("the CPU (GF_CPU) is %s, but this machine lacks %s", j.CPU, feature)
	}
	return target{mlir.Target{CPU: j.CPU}, vectorBits}, nil
}

// Host returns the name of this machine's CPU and the width of the vectors that kernels use on it.
func Host() (cpu string, vectorBits int) { return host().CPU, host().vectorBits }

func (t target) options() mlir.CompileOptions {
	return mlir.CompileOptions{Target: t.Target, Pipeline: llvmPasses}
}
