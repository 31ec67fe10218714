package compile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/store"
	"github.com/graphfold/graphfold/mlir"
)

func emptyStore(t *testing.T) *store.Store {
	t.Setenv("GF_CACHE", "on")
	t.Setenv("GF_CACHE_DIR", t.TempDir())
	disk, err := store.Default()
	if err != nil {
		t.Fatal(err)
	}
	return disk
}

var errBuilt = errors.New("the module was built")

func unbuildable(*mlir.Context) (*mlir.Module, error) { return nil, errBuilt }

// expectSines gets that program as a new process would, and runs it.
func expectSines(t *testing.T, job Job, wantHit bool) {
	t.Helper()
	code, hit, err := stored(t.Context(), "sines", job)
	if err != nil || hit != wantHit {
		t.Fatalf("got hit %v and %v, want hit %v", hit, err, wantHit)
	}
	one, _ := rt.Copy([]float64{1})
	got, err := code.Run(t.Context(), []rt.Value{{Size: 2}, {Buffer: one, Size: 1}, {Buffer: one, Size: 1}}, 1)
	if err != nil {
		t.Fatal(err)
	}
	if slope := rt.View[float64](got.Results[1])[0]; !(math.Abs(slope-math.Cos(1)*math.Cos(math.Sin(1))) < 1e-12) {
		t.Errorf("the slope is %v", slope)
	}
}

func TestAHitOnDiskBuildsNoModule(t *testing.T) {
	emptyStore(t)
	expectSines(t, parsed(sines), false)
	expectSines(t, Job{Source: unbuildable}, true)
	if _, _, err := stored(t.Context(), "another", Job{Source: unbuildable}); !errors.Is(err, errBuilt) {
		t.Errorf("another key gave %v", err)
	}
	if _, hit, _ := stored(t.Context(), "sines", Job{Source: unbuildable, CPU: "x86-64"}); hit {
		t.Error("another CPU got the host's code")
	}
	t.Setenv("GF_CACHE", "off")
	expectSines(t, parsed(sines), false)
}

func TestAFailureIsNotKept(t *testing.T) {
	key := t.TempDir()
	t.Setenv("GF_CACHE", "maybe")
	if _, _, err := Cached(t.Context(), key, parsed(sines)); err == nil {
		t.Fatal("GF_CACHE=maybe was accepted")
	}
	t.Setenv("GF_CACHE", "off")
	if _, hit, err := Cached(t.Context(), key, parsed(sines)); err != nil || hit {
		t.Errorf("once the variable is mended, hit is %t and the error %v", hit, err)
	}
}

func TestTheKeyOnDiskNamesTheCompilerAndTheFeatures(t *testing.T) {
	for _, part := range []string{store.Build(), mlir.LLVMVersion(), host().CPU, host().Features} {
		if part == "" || !strings.Contains(diskKey("", host()), part) {
			t.Errorf("the key lacks %q", part)
		}
	}
}

func TestAnImageThatDoesNotLoadIsReplaced(t *testing.T) {
	disk := emptyStore(t)
	for _, data := range []string{"", "{}", `{"plan":{"kernels":["k"]},"objects":["AAAA"]}`, `{"plan":{"kernels":["absent_kernel"]}}`} {
		if err := disk.Put(programs, diskKey("sines", host()), []byte(data)); err != nil {
			t.Fatal(err)
		}
		expectSines(t, parsed(sines), false)
		expectSines(t, Job{Source: unbuildable}, true)
	}
}

// threeOps applies an op to each of three tensors, whose sizes are unrelated.
func threeOps(t *testing.T, ops ...any) image {
	im, err := parsed(strings.ReplaceAll(fmt.Sprintf(`func.func @main(%%x: T, %%y: T, %%z: T) -> (T, T, T) {
  %%0 = gf_tensor.%s %%x : (T) -> T
  %%1 = gf_tensor.%s %%y : (T) -> T
  %%2 = gf_tensor.%s %%z : (T) -> T
  return %%0, %%1, %%2 : T, T, T
}`, ops...), "T", "tensor<?xf64>")).image()
	if err != nil {
		t.Fatal(err)
	}
	return im
}

func TestEqualKernelsAreCompiledOnce(t *testing.T) {
	first := threeOps(t, "sqrt", "floor", "sqrt")
	if names := first.Plan.Kernels; len(names) != 3 || len(first.Objects) != 2 || names[0] != names[2] {
		t.Fatalf("%d objects serve %v", len(first.Objects), names)
	}
	second := threeOps(t, "abs", "abs", "sqrt")
	reused := slices.DeleteFunc(slices.Clone(second.Objects), func(o []byte) bool { return &o[0] != &first.Objects[0][0] && &o[0] != &first.Objects[1][0] })
	if len(second.Objects) != 2 || len(reused) != 1 {
		t.Errorf("%d of %d objects come from the program before", len(reused), len(second.Objects))
	}
	code, err := second.load(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var args []rt.Value
	for _, x := range []float64{-4, -9, 25} {
		buffer, _ := rt.Copy([]float64{x})
		args = append(args, rt.Value{Buffer: buffer, Size: 1})
	}
	got, err := code.Run(t.Context(), args, 1)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{4, 9, 5} {
		if value := rt.View[float64](got.Results[i])[0]; value != want {
			t.Errorf("result %d is %v, not %v", i, value, want)
		}
	}
}

func TestRecentForgetsTheLeastUsed(t *testing.T) {
	r := recent[string, int]{limit: 2}
	for _, key := range []string{"a", "b", "a", "c"} {
		*r.at(key)++
	}
	if a, b := *r.at("a"), *r.at("b"); a != 2 || b != 0 {
		t.Errorf("a is %d and b is %d", a, b)
	}
}
