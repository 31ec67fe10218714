package tritonworker

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/rt"
)

// realKernel reads a kernel for the real Triton, which only the full suite insists on.
func realKernel(t *testing.T, name string) *rt.TileKernel {
	t.Helper()
	if _, err := Find(t.Context()); errors.Is(err, ErrMissing) {
		t.Skip(err)
	}
	text, err := os.ReadFile("testdata/" + name + ".ttir")
	if err != nil {
		t.Fatal(err)
	}
	return &rt.TileKernel{Name: name, TTIR: string(text), Warps: 4, Stages: 1}
}

func TestTritonCompilesForEachArchitecture(t *testing.T) {
	kernel := realKernel(t, "axpy")
	for arch, want := range map[string][]string{
		"sm_80":  {".target sm_80", "ld.global.v4", "mul.rn.f32"},
		"sm_90":  {".target sm_90a", "ld.global.v4", "mul.rn.f32"},
		"sm_100": {".target sm_100a", "ld.global.v4", "mul.rn.f32"},
		"gfx942": {"gfx942", "load_dwordx4"},
	} {
		out, err := Compile(t.Context(), kernel, arch)
		if err != nil {
			t.Fatal(err)
		}
		if b := out.Binary; !bytes.HasPrefix(b.Image, []byte("\x7fELF")) || b.Arch != arch || b.Warps != 4 || out.Registers == 0 || len(out.SkippedPasses) > 0 {
			t.Errorf("%s: %d bytes for %s, %d warps, %d registers, without %v", arch, len(b.Image), b.Arch, b.Warps, out.Registers, out.SkippedPasses)
		}
		for _, part := range want {
			if !strings.Contains(out.Assembly, part) {
				t.Errorf("the code for %s lacks %s", arch, part)
			}
		}
		if strings.Contains(out.Assembly, "fma") {
			t.Errorf("the code for %s fuses a product and a sum", arch)
		}
	}
}

func TestABinaryDependsOnTheKernelAlone(t *testing.T) {
	kernel := realKernel(t, "axpy")
	first, err := Compile(t.Context(), kernel, "sm_90")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("DISABLE_PTXAS_OPT", "1")
	t.Setenv("TRITON_OVERRIDE_ARCH", "sm80")
	t.Setenv("LLVM_PASS_PLUGIN_PATH", filepath.Join(t.TempDir(), "none.so"))
	second, err := testPool(t, 1, 0).compile(t.Context(), kernel, "sm_90")
	if err != nil || !bytes.Equal(first.Binary.Image, second.Binary.Image) {
		t.Errorf("another process gave another binary, or %v", err)
	}
}

func TestSumsOfProductsDoNotBecomeMatrixProducts(t *testing.T) {
	out, err := Compile(t.Context(), realKernel(t, "products"), "sm_90")
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.Assembly, "tf32") || out.Binary.SharedBytes == 0 {
		t.Errorf("the code rounds to tf32, or its %d shared bytes were not reported", out.Binary.SharedBytes)
	}
}

// Threads exchange their parts of a sum by shuffles, which must come before the sum is compared with others.
func TestALoopThatTakesTheLargestSumComparesWholeSums(t *testing.T) {
	out, err := Compile(t.Context(), realKernel(t, "largest_sum"), "sm_90")
	if err != nil {
		t.Fatal(err)
	}
	if shuffle, compare := strings.LastIndex(out.Assembly, "shfl."), strings.Index(out.Assembly, "max.NaN.f32"); shuffle < 0 || compare < shuffle {
		t.Errorf("each thread compares its own part of the sum:\n%s", out.Assembly)
	}
}

func TestTritonRoundsAsTheEmulatedDeviceDoes(t *testing.T) {
	out, err := Compile(t.Context(), realKernel(t, "arithmetic"), "sm_80")
	if err != nil {
		t.Fatal(err)
	}
	for _, instruction := range []string{
		"div.rn.f32", "sqrt.rn.f32", "max.NaN.f32", "min.NaN.f32", "cvt.rzi.s64.f32", "cvt.rn.f32.s64",
		"sqrt.rn.f64", "div.rn.f64", "cvt.rn.f32.f64", "cvt.rmi.f32.f32", "fma.rn.f32",
	} {
		if !strings.Contains(out.Assembly, instruction) {
			t.Errorf("the code lacks %s", instruction)
		}
	}
	if inexact := regexp.MustCompile(`\S*\.(ftz|approx|full)\S*`).FindAllString(out.Assembly, -1); inexact != nil {
		t.Errorf("the code approximates or drops subnormals, in %v", inexact)
	}
}

// The second kernel has the same product of operands that depend on no narrow load.
func TestAFloat64ProductOfMaskedValues(t *testing.T) {
	masked, plain := realKernel(t, "masked"), realKernel(t, "masked")
	plain.TTIR = strings.Replace(plain.TTIR, "tt.dot %kept", "tt.dot %x", 1)
	for i, kernel := range []*rt.TileKernel{masked, plain} {
		out, err := Compile(t.Context(), kernel, "sm_90")
		if fast := i == 1; err != nil || strings.Contains(out.Assembly, "mma.sync") != fast || (len(out.SkippedPasses) == 0) != fast {
			t.Errorf("kernel %d gave %v, without %v", i, err, out.SkippedPasses)
		}
	}
}

func TestTritonsDiagnosticsReachTheCaller(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"tt.store", "tt.stow", `"kernel.ttir":13:5): error: unregistered operation 'tt.stow'`},
		{`"arith.mulf"(%a, %a) : (tensor<1024xf32>, `, `"arith.negf"(%a) : (`, "failed to legalize operation 'arith.negf'"},
		{`"axpy"`, `"other"`, "its function is named other"},
		{`"tt.return"`, "%n = arith.constant 1024 : i32\n%one = arith.constant 1 : i64\n" +
			"%d = tt.make_tensor_descriptor %y, [%n], [%one] : <f32>, <tensor<1024xf32>>\n" +
			"%zero = arith.constant 0 : i32\ntt.descriptor_store %d[%zero], %s : !tt.tensordesc<tensor<1024xf32>>, tensor<1024xf32>\n" +
			`"tt.return"`, "it needs global scratch memory"},
	} {
		kernel := realKernel(t, "axpy")
		kernel.TTIR = strings.Replace(kernel.TTIR, c.old, c.new, 1)
		_, err := Compile(t.Context(), kernel, "sm_90")
		wantError(t, err, "kernel axpy for sm_90", c.want)
	}
}
