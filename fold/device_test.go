package fold_test

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/compile"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/tritonworker"
)

// These tests count what the one emulated device does, so none is parallel.

func on(t *testing.T, device string) context.Context {
	return fold.WithOptions(t.Context(), fold.Options{Backend: "auto", Device: device})
}

func emulatedDevice() *rt.Device { return must(compile.OpenDevice("emulated")) }

// transfersOf returns the uploads and the downloads of some work.
func transfersOf(work func()) [2]int64 {
	before := emulatedDevice().Usage()
	work()
	after := emulatedDevice().Usage()
	return [2]int64{after.Uploads - before.Uploads, after.Downloads - before.Downloads}
}

func wantOn(ctx context.Context, t *testing.T, x tensor, ranOn string, want ...float64) {
	t.Helper()
	if got, err := x.Float64s(ctx); err != nil || !slices.Equal(got, want) || backend(x) != ranOn {
		t.Errorf("got %v from %q, and the error %v; want %v from %q", got, backend(x), err, want, ranOn)
	}
}

// rotation returns a kernel, and the function that moves each of three values on by one with it.
func rotation() (*fold.MessagePassing, func(tensor) tensor) {
	graph := must(fold.FromCSR([]int32{0, 1, 2, 3}, []int32{2, 0, 1}))
	kernel := &fold.MessagePassing{Edge: func(src, _, _ fold.Fields) tensor { return src.Get("x") }}
	return kernel, func(x tensor) tensor { return must(kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": x}})) }
}

func three() tensor { return fold.FromSlice([]float32{1, 2, 4}) }

func TestTensorsStayOnTheDevice(t *testing.T) {
	ctx, x := on(t, "emulated"), three()
	_, rotate := rotation()
	steps := func() {
		for range 5 {
			x = rotate(x)
			if err := x.Realize(ctx); err != nil {
				t.Fatal(err)
			}
		}
	}
	read := func() { wantOn(ctx, t, x, "emulated", 4, 1, 2) }
	got := [][2]int64{transfersOf(steps), transfersOf(steps), transfersOf(read), transfersOf(read), transfersOf(steps)}
	// The first are the field and the two arrays of the graph.
	if want := [][2]int64{{3, 0}, {0, 0}, {0, 1}, {0, 0}, {0, 0}}; !slices.Equal(got, want) {
		t.Errorf("the uploads and downloads are %v, want %v", got, want)
	}
}

func TestALoopFetchesOnlyItsFlag(t *testing.T) {
	ctx, limit := on(t, "emulated"), fold.FromSlice([]float32{1000})
	grown := must(fold.While(ctx, []tensor{three()},
		func(_ context.Context, x []tensor) (tensor, error) { return x[0].Sum().Less(limit.Sum()), nil },
		func(_ context.Context, x []tensor) ([]tensor, error) { return []tensor{x[0].Add(x[0])}, nil }, 100))[0]
	before := emulatedDevice().Usage()
	if err := grown.Realize(ctx); err != nil {
		t.Fatal(err)
	}
	if after := emulatedDevice().Usage(); after.DownloadedBytes-before.DownloadedBytes != 9 || after.Uploads-before.Uploads != 2 {
		t.Errorf("eight steps took the device from %+v to %+v", before, after)
	}
	wantOn(ctx, t, grown, "emulated", 256, 512, 1024)
}

func TestWorkRunsWhereItsTensorsArePlaced(t *testing.T) {
	_, rotate := rotation()
	for usual, ranUsually := range map[string]string{"cpu": "cpu-llvm", "emulated": "emulated"} {
		ctx := on(t, usual)
		wantOn(ctx, t, rotate(three()), ranUsually, 4, 1, 2)
		wantOn(ctx, t, rotate(three()).To("cpu"), ranUsually, 4, 1, 2)
		wantOn(ctx, t, three().To("emulated").Mul(2).Add(three()), "emulated", 3, 6, 12)

		first := rotate(three().To("emulated"))
		second := rotate(first.To("cpu"))
		third := rotate(second.To("emulated"))
		wantOn(ctx, t, third, "emulated", 1, 2, 4)
		wantOn(ctx, t, second, "cpu-llvm", 2, 4, 1)
		wantOn(ctx, t, first, "emulated", 4, 1, 2)
		if got := []string{must(three().Device(ctx)), must(second.Device(ctx)), third.Placement(), three().Placement()}; !slices.Equal(got, []string{usual, "cpu", "emulated", ""}) {
			t.Errorf("under %s the devices are %q", usual, got)
		}
	}
}

func TestRealizingAPlacedTensorUploadsIt(t *testing.T) {
	ctx, x := on(t, "cpu"), three().To("emulated")
	if got := transfersOf(func() { _ = fold.Realize(ctx, x, x) }); got != [2]int64{1, 0} {
		t.Errorf("the uploads and downloads are %v", got)
	}
}

func TestGradientsFlowBetweenDevices(t *testing.T) {
	_, rotate := rotation()
	for _, usual := range []string{"cpu", "emulated"} {
		ctx, x := on(t, usual), three().To("cpu").RequiresGrad()
		there := x.To("emulated")
		gradient := must(fold.Grad(rotate(there).Mul(there).To("cpu").Sum(), []tensor{x}))[0]
		if wantOn(ctx, t, gradient, "emulated", 6, 5, 3); gradient.Placement() != "cpu" {
			t.Errorf("the gradient of a tensor on the CPU is on %q", gradient.Placement())
		}
	}
}

func TestTwoDevicesCannotMeet(t *testing.T) {
	ctx, here, there := on(t, "cpu"), three().To("cpu"), three().To("emulated")
	kernel := &fold.MessagePassing{Edge: func(src, dst, _ fold.Fields) tensor { return src.Get("x").Mul(dst.Get("x")) }}
	_, inCall := kernel.Call(fold.Inputs{Graph: must(fold.Dense(3, 3)), Src: fold.Data{"x": here}, Dst: fold.Data{"x": there}})
	_, inLoop := fold.Repeat(ctx, []tensor{here}, 2, func(_ context.Context, x []tensor) ([]tensor, error) { return []tensor{x[0].Add(there)}, nil })
	_, inGradient := fold.Grad(here.RequiresGrad(), []tensor{here.RequiresGrad()}, fold.GradOutput(there))
	for i, err := range []error{here.Add(there).Err(), inCall, inLoop, inGradient} {
		mistake, ok := errors.AsType[*fold.Error](err)
		if !ok || !strings.Contains(mistake.Message, "on the device cpu and another on emulated") || !strings.HasSuffix(mistake.File, "device_test.go") {
			t.Errorf("case %d: got %v", i, err)
		}
	}
	if err := here.To("tpu").Err(); !errors.Is(err, fold.ErrValue) {
		t.Errorf("an unknown device gave %v", err)
	}
}

func TestAJittedFunctionFollowsItsTensors(t *testing.T) {
	ctx, w := fold.WithOptions(t.Context(), fold.Options{Backend: "native", Device: "cpu"}), three().RequiresGrad()
	scale := fold.Jit(func(_ context.Context, x []tensor) ([]tensor, error) { return []tensor{x[0].Mul(w)}, nil })
	for range 2 {
		wantOn(ctx, t, must(scale.Call(ctx, three()))[0], "cpu-llvm", 1, 4, 16)
		wantOn(ctx, t, must(scale.Call(ctx, three().To("emulated")))[0], "emulated", 1, 4, 16)
	}
	if err := fold.Relocate(ctx, "emulated", w); err != nil || !w.IsParameter() {
		t.Fatalf("got %v for %v", err, w)
	}
	wantOn(ctx, t, must(scale.Call(ctx, three()))[0], "emulated", 1, 4, 16)
}

func TestTheReferenceIgnoresTheDevice(t *testing.T) {
	x := three().To("emulated").Neg()
	if err := x.Realize(on(t, "cpu")); err != nil {
		t.Fatal(err)
	}
	wantOn(fold.WithOptions(t.Context(), fold.Options{Backend: "reference", Device: "emulated"}), t, x.Neg(), "reference", 1, 2, 4)
}

func TestDeviceMemoryIsFreedAndCanRunOut(t *testing.T) {
	ctx, device := on(t, "emulated"), emulatedDevice()
	device.Collect()
	before, x := device.Usage().Bytes, fold.Arange(1000).Neg()
	if err := x.Realize(ctx); err != nil || device.Usage().Bytes < before+8000 {
		t.Errorf("got %v, with %d bytes more", err, device.Usage().Bytes-before)
	}
	runtime.KeepAlive(x)
	if err := fold.Arange(1 << 40).Neg().Realize(ctx); !errors.Is(err, rt.ErrOutOfMemory) || !strings.Contains(err.Error(), "emulated") {
		t.Errorf("eight terabytes gave %v", err)
	}
	if device.Usage().Bytes > before {
		t.Errorf("%d bytes are still in use", device.Usage().Bytes-before)
	}
	wantOn(ctx, t, three().Neg(), "emulated", -1, -2, -4)
}

func TestLookingInsideADeviceProgram(t *testing.T) {
	dir, kept := t.TempDir(), t.TempDir()
	t.Setenv("GF_KEEP_KERNELS", kept)
	ctx := fold.WithOptions(t.Context(), fold.Options{Device: "emulated", DumpDir: dir})
	kernel, rotate := rotation()
	wantOn(ctx, t, rotate(fold.FromSlice([]int64{1, 2, 4})), "emulated", 4, 1, 2)
	for stage, want := range map[string]string{"kernel": "tiling", "task": "gf_task.launch", "gf.task": "gf_storage.instance", "ttir": "tt.func", "gf.kernel.ttir": "tt.load"} {
		if text, err := kernel.IR(ctx, stage); err != nil || !strings.Contains(text, want) {
			t.Errorf("the stage %s has no %s: %v\n%s", stage, want, err, text)
		}
	}
	if _, err := kernel.IR(ctx, "cpu"); !errors.Is(err, fold.ErrKey) || !strings.Contains(err.Error(), "domain, iter, kernel, task, ttir") {
		t.Errorf("a missing stage gave %v", err)
	}
	if _, err := kernel.Code(ctx, "llvm"); !errors.Is(err, fold.ErrKey) || !strings.Contains(err.Error(), "ptx") {
		t.Errorf("a missing kind of code gave %v", err)
	}
	if text := must(kernel.Explain(ctx)); !strings.Contains(text, "target: emulated") || !strings.Contains(text, "warps=") || must(kernel.LastSchedule(ctx)) == (fold.Schedule{}) {
		t.Errorf("the explanation is:\n%s", text)
	}
	for _, pattern := range []string{filepath.Join(dir, "*.task.mlir"), filepath.Join(dir, "*.ttir"), filepath.Join(kept, "*.json")} {
		if found := must(filepath.Glob(pattern)); len(found) != 1 {
			t.Errorf("%s matches %q", pattern, found)
		}
	}
	ptx, err := kernel.Code(ctx, "ptx")
	if errors.Is(err, tritonworker.ErrMissing) {
		t.Skip(err)
	}
	if err != nil || !strings.Contains(ptx, ".target sm_90") {
		t.Errorf("got %v and:\n%s", err, ptx)
	}
}

func TestTF32IsOffUnlessAskedFor(t *testing.T) {
	const fine = 1 + 0x1p-20
	for tf32, want := range map[bool]float64{false: 64 * fine, true: 64} {
		ctx := fold.WithOptions(t.Context(), fold.Options{Device: "emulated", TF32: tf32})
		a, b := fold.FromSlice(slices.Repeat([]float32{fine}, 64*64), 64, 64), make([]float32, 64*64)
		b[0] = 64
		if got := must(a.Matmul(fold.FromSlice(b, 64, 64)).Float64s(ctx))[0]; got != want {
			t.Errorf("with TF32 %v the product is %v, want %v", tf32, got, want)
		}
	}
}
