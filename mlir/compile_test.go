package mlir_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/graphfold/graphfold/llvmbuild"
	"github.com/graphfold/graphfold/mlir"
)

// kernel returns a module whose function @k stores %r, computed from %x, over %x.
func kernel(t *testing.T, typ, body string) *mlir.Module {
	return parse(t, fmt.Sprintf(`
		llvm.func @erf(f64) -> f64
		llvm.func @undefined_anywhere(f64) -> f64
		llvm.func @k(%%p: !llvm.ptr) {
		  %%x = llvm.load %%p : !llvm.ptr -> %[1]s
		  %[2]s
		  llvm.store %%r, %%p : %[1]s, !llvm.ptr
		  llvm.return
		}`, typ, body))
}

func load(t *testing.T, m *mlir.Module) *mlir.Library {
	object, err := m.Compile(mlir.CompileOptions{})
	must(t, err)
	library, err := mlir.Load(object)
	must(t, err)
	t.Cleanup(func() { must(t, library.Close()) })
	return library
}

func TestLibrariesShareNamesAndFindLibm(t *testing.T) {
	for body, want := range map[string]float64{
		"%r = llvm.call @erf(%x) : (f64) -> f64":                             math.Erf(0.5),
		"%r = llvm.intr.sin(%x) : (f64) -> f64":                              math.Sin(0.5),
		"%r = llvm.intr.pow(%x, %x) : (f64, f64) -> f64":                     math.Sqrt(0.5),
		"%r = llvm.frem %x, %x : f64":                                        0,
		"%h = llvm.fptrunc %x : f64 to f16\n%r = llvm.fpext %h : f16 to f64": 0.5,
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			m := kernel(t, "f64", body)
			first, second := load(t, m), load(t, m)
			m.Context().Close()
			must(t, first.Close())
			x := 0.5
			must(t, second.Call("k", unsafe.Pointer(&x)))
			if math.Abs(x-want) > 1e-15 {
				t.Errorf("got %v; want %v", x, want)
			}
		})
	}
}

func TestExcerptsCompileApartAndLoadTogether(t *testing.T) {
	m := kernel(t, "f64", "%r = llvm.call @undefined_anywhere(%x) : (f64) -> f64")
	ops := m.Body().Operations()
	_, err := m.Excerpt(ops[2]).BeginCompile(mlir.CompileOptions{})
	fails(t, err, "undefined_anywhere")
	panics(t, "not at the top", func() { m.Excerpt(find(m, "llvm.load")) })

	callee := parse(t, "llvm.func @undefined_anywhere(%x: f64) -> f64 {\n%y = llvm.fneg %x : f64\nllvm.return %y : f64\n}")
	var objects [][]byte
	for _, part := range []*mlir.Module{m.Excerpt(ops[1:]...), callee} {
		ctx := part.Context()
		finish, err := part.BeginCompile(mlir.CompileOptions{})
		must(t, err)
		ctx.Close()
		object, err := finish()
		must(t, err)
		objects = append(objects, object)
		panics(t, "finished before", func() { _, _ = finish() })
	}
	library, err := mlir.Load(objects...)
	must(t, err)
	x := 0.5
	must(t, library.Call("k", unsafe.Pointer(&x)))
	equal(t, x, -0.5)
	must(t, library.Close())
}

func TestTargetDecidesInstructions(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the CPUs named are x86")
	}
	m := kernel(t, "vector<16xf32>", "%r = llvm.fmul %x, %x : vector<16xf32>")
	for cpu, register := range map[string]string{"x86-64-v2": "%xmm", "x86-64-v3": "%ymm", "x86-64-v4": "%zmm"} {
		assembly, err := m.Assembly(mlir.CompileOptions{Target: mlir.Target{CPU: cpu}})
		must(t, err)
		contains(t, assembly, "mulps\t"+register)
	}
	equal(t, mlir.HostTarget().HasFeature("sse2"), true)
	_, err := m.Compile(mlir.CompileOptions{Target: mlir.Target{CPU: "i686"}})
	fails(t, err, `"i686" is not a CPU`)
}

func TestPipelineDecidesOptimization(t *testing.T) {
	m := kernel(t, "i64", "%r = llvm.sub %x, %x : i64")
	for pipeline, kept := range map[string]bool{"": false, "default<O0>": true} {
		ir, err := m.LLVMIR(mlir.CompileOptions{Pipeline: pipeline})
		must(t, err)
		equal(t, strings.Contains(ir, "sub i64"), kept)
	}
}

func TestCompileAndLoadErrors(t *testing.T) {
	m := kernel(t, "f64", "%r = llvm.call @undefined_anywhere(%x) : (f64) -> f64")
	_, err := m.Compile(mlir.CompileOptions{Pipeline: "absent"})
	fails(t, err, "unknown pass name")
	_, err = m.Compile(mlir.CompileOptions{Target: mlir.Target{CPU: "abacus"}})
	fails(t, err, `"abacus" is not a CPU`)
	_, err = parse(t, function(product)).Compile(mlir.CompileOptions{})
	fails(t, err, "cannot be converted to LLVM IR")
	for _, junk := range []string{"", "not an object"} {
		_, err = mlir.Load([]byte(junk))
		fails(t, err, "cannot load")
	}

	library := load(t, m)
	fails(t, library.Call("absent"), "cannot look up absent")
	fails(t, library.Call("k"), "undefined_anywhere")
	must(t, library.Close())
	fails(t, library.Call("k"), "closed")
}

func TestLinkedVersionIsPinned(t *testing.T) {
	if got := mlir.LLVMVersion(); !strings.HasPrefix(got, llvmbuild.Pinned().Version+".") {
		t.Errorf("linked LLVM is %s", got)
	}
}
