package cuda_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/cuda"
	"github.com/graphfold/graphfold/internal/rt/cuda/cudatest"
	"github.com/graphfold/graphfold/internal/tritonworker"
)

const outOfMemory, illegalAddress = 2, 700

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T) (rt.Provider, *cudatest.Mock) {
	mock := cudatest.Install(t)
	return must(cuda.Open()), mock
}

func kernel(parameters int, shared int64) *rt.TileKernel {
	return &rt.TileKernel{Name: "k", Warps: 4, Binary: &rt.Binary{Arch: "sm_90", Image: cudatest.Cubin("k", parameters), Warps: 8, SharedBytes: shared}}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
}

func TestOpenDescribesTheGPU(t *testing.T) {
	p, _ := open(t)
	want := rt.Capabilities{Device: "cuda", Model: "Mock GPU", Arch: "sm_90", Processors: 132, WarpSize: 32, SharedBytes: 232448}
	if got, version := p.Capabilities(), p.(*cuda.Provider).DriverVersion(); got != want || version != "12.4" {
		t.Errorf("got %+v with CUDA %s", got, version)
	}
}

func TestOpenSaysWhatIsMissing(t *testing.T) {
	for _, c := range []struct {
		spoil  func(*cudatest.Mock)
		absent bool
		want   string
	}{
		{func(*cudatest.Mock) { t.Setenv(cuda.LibraryVariable, filepath.Join(t.TempDir(), "none.so")) }, true, "driver cannot be loaded"},
		{func(*cudatest.Mock) { t.Setenv(cuda.LibraryVariable, "libm.so.6") }, false, "libm.so.6 has no cuGetErrorName"},
		{func(m *cudatest.Mock) { m.Fail("cuInit", 100, 1) }, true, "cuInit failed with CUDA_ERROR_NO_DEVICE (100)"},
		{func(m *cudatest.Mock) { m.Fail("cuInit", 34, 1) }, true, "CUDA_ERROR_STUB_LIBRARY"},
		{func(m *cudatest.Mock) { m.Fail("cuInit", 12345, 1) }, false, "an unknown error (12345)"},
		{func(m *cudatest.Mock) { m.Set("devices", 0) }, true, "sees no GPU"},
		{func(m *cudatest.Mock) { m.Set("version", 11080) }, false, "for CUDA 11.8"},
		{func(m *cudatest.Mock) { m.Set("major", 7) }, false, "compute capability 7.0"},
		{func(m *cudatest.Mock) { m.Fail("cuDeviceGetAttribute", 1, 1) }, false, "cuDeviceGetAttribute failed"},
		{func(m *cudatest.Mock) { m.Fail("cuDevicePrimaryCtxRetain", outOfMemory, 1) }, false, "CUDA_ERROR_OUT_OF_MEMORY"},
	} {
		c.spoil(cudatest.Install(t))
		_, err := cuda.Open()
		if wantError(t, err, c.want); errors.Is(err, cuda.ErrNoDevice) != c.absent {
			t.Errorf("ErrNoDevice should be %v in: %v", c.absent, err)
		}
	}
}

func TestALaunchReachesTheDriver(t *testing.T) {
	p, mock := open(t)
	mock.Set("arguments", 3)
	for shared, want := range map[int64]string{
		0:      "k grid 2147483647 x 65535 threads 256 shared 0: 5 18446744073709551615 7 0 0",
		232448: "k grid 2147483647 x 65535 threads 256 shared 232448: 5 18446744073709551615 7 0 0",
	} {
		err := p.Launch(t.Context(), must(p.Compile(t.Context(), kernel(3, shared))), [2]int64{1<<31 - 1, 65535}, []uint64{5, 1<<64 - 1, 7})
		if got := mock.Launched(); err != nil || got != want {
			t.Errorf("launched %q, %v", got, err)
		}
	}
}

func TestBadLaunchesNeverReachTheDriver(t *testing.T) {
	other, _ := open(t)
	p, mock := open(t)
	ctx, args := t.Context(), []uint64{1}
	f := must(p.Compile(ctx, kernel(1, 0)))
	wantError(t, p.Launch(ctx, f, [2]int64{1 << 31, 1}, args), "2147483648 x 1 programs", "at most 2147483647 x 65535")
	wantError(t, p.Launch(ctx, f, [2]int64{1, 65536}, args), "1 x 65536 programs")
	wantError(t, p.Launch(ctx, f, [2]int64{-1, 1}, args), "-1 x 1 programs")
	wantError(t, p.Launch(ctx, f, [2]int64{1, 1}, nil), "takes 1 arguments, not 0")
	wantError(t, p.Launch(ctx, must(other.Compile(ctx, kernel(1, 0))), [2]int64{1, 1}, args), "not compiled for this GPU")
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	wantError(t, p.Launch(cancelled, f, [2]int64{1, 1}, args), "canceled")
	if err := p.Launch(ctx, f, [2]int64{0, 1}, args); err != nil || mock.Get("cuLaunchKernel") != 0 {
		t.Errorf("%d launches, %v", mock.Get("cuLaunchKernel"), err)
	}
}

func TestKernelsThatCannotRunAreRefused(t *testing.T) {
	p, mock := open(t)
	for want, spoil := range map[string]func(*rt.TileKernel){
		"has no binary":                func(k *rt.TileKernel) { k.Binary = nil },
		"is for sm_80":                 func(k *rt.TileKernel) { k.Binary.Arch = "sm_80" },
		"232449 bytes of shared":       func(k *rt.TileKernel) { k.Binary.SharedBytes = 232449 },
		"is no cubin":                  func(k *rt.TileKernel) { k.Binary.Image = nil },
		"cubin is cut short":           func(k *rt.TileKernel) { k.Binary.Image = k.Binary.Image[:len(k.Binary.Image)-1] },
		"no such kernel":               func(k *rt.TileKernel) { k.Name = "other" },
		"2048 threads":                 func(k *rt.TileKernel) { k.Binary.Warps = 64 },
		"CUDA_ERROR_NO_BINARY_FOR_GPU": func(*rt.TileKernel) { mock.Fail("cuModuleLoadData", 209, 1) },
		"CUDA_ERROR_NOT_FOUND":         func(*rt.TileKernel) { mock.Fail("cuModuleGetFunction", 500, 1) },
	} {
		k := kernel(1, 0)
		spoil(k)
		_, err := p.Compile(t.Context(), k)
		wantError(t, err, want)
	}
	if n := mock.Get("modules"); n != 0 {
		t.Errorf("%d modules stay loaded", n)
	}
}

func TestTritonsCubinsDeclareTheirParameters(t *testing.T) {
	for _, major := range []int64{8, 9, 10} {
		cudatest.Install(t).Set("major", major)
		p := must(cuda.Open())
		k := &rt.TileKernel{Name: "axpy", Warps: 4, TTIR: string(must(os.ReadFile("../../../internal/tritonworker/testdata/axpy.ttir")))}
		out, err := tritonworker.Compile(t.Context(), k, p.Capabilities().Arch)
		if errors.Is(err, tritonworker.ErrMissing) {
			t.Skip(err)
		}
		k.Binary = must(out, err).Binary
		wantError(t, p.Launch(t.Context(), must(p.Compile(t.Context(), k)), [2]int64{1, 1}, nil), "takes 2 arguments, not 0")
	}
}

func TestFailuresOfKernelsAreErrors(t *testing.T) {
	p, mock := open(t)
	f, address := must(p.Compile(t.Context(), kernel(0, 0))), must(p.Allocate(8))
	launch := func() error { return p.Launch(t.Context(), f, [2]int64{1, 1}, nil) }
	mock.Fail("cuLaunchKernel", 701, 1)
	wantError(t, launch(), "launching kernel k", "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES")
	mock.Set("fault", illegalAddress)
	if err := launch(); err != nil {
		t.Fatal(err)
	}
	_, allocating := p.Allocate(0)
	for _, err := range []error{p.Download(make([]byte, 8), address), launch(), p.Upload(address, []byte{1})} {
		wantError(t, err, "CUDA_ERROR_ILLEGAL_ADDRESS", "a kernel has faulted")
	}
	if allocating != nil {
		t.Errorf("the cache needs no driver, yet: %v", allocating)
	}
}

func TestAThreadGetsItsOwnContextBack(t *testing.T) {
	p, mock := open(t)
	address := must(p.Allocate(8))
	mock.Fail("cuMemcpyHtoD_v2", 1, 1)
	wantError(t, p.Upload(address, []byte{1}), "cuMemcpyHtoD failed")
	if pushes, left := mock.Get("cuCtxPushCurrent_v2"), mock.Get("pushed"); pushes != 2 || left != 0 {
		t.Errorf("%d of %d pushes are not undone", left, pushes)
	}
}

func TestEventsTimeTheWorkBetweenThem(t *testing.T) {
	p, _ := open(t)
	f, first := must(p.Compile(t.Context(), kernel(0, 0))), must(p.Record())
	for range 3 {
		if err := p.Launch(t.Context(), f, [2]int64{1, 1}, nil); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := must(p.Record()).Since(first); err != nil || got != 750*time.Microsecond {
		t.Errorf("got %v, %v", got, err)
	}
	other, _ := open(t)
	_, err := first.Since(must(other.Record()))
	wantError(t, err, "different providers")
}

func TestUnreachableKernelsAndEventsAreReleased(t *testing.T) {
	p, mock := open(t)
	must(p.Compile(t.Context(), kernel(0, 0)))
	must(p.Record())
	for range 1000 {
		if runtime.GC(); mock.Get("cuModuleUnload") == 1 && mock.Get("cuEventDestroy_v2") == 1 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("%d modules and %d events are left", mock.Get("modules"), mock.Get("events"))
}

func TestFreedMemoryIsReusedWithoutTheDriver(t *testing.T) {
	p, mock := open(t)
	for range 100 {
		var held []rt.Address
		for _, size := range []int64{0, 4, 1000, 100000, 3 << 20, 9 << 20} {
			held = append(held, must(p.Allocate(size)))
		}
		for _, address := range held {
			p.Free(address)
		}
	}
	if made, freed := mock.Get("cuMemAlloc_v2"), mock.Get("cuMemFree_v2"); made != 3 || freed != 0 {
		t.Errorf("the driver allocated %d times and freed %d", made, freed)
	}
}

func TestTheCacheGivesWayWhenMemoryRunsOut(t *testing.T) {
	p, mock := open(t)
	f := must(p.Compile(t.Context(), kernel(0, 0)))
	launch := func() error { return p.Launch(t.Context(), f, [2]int64{1, 1}, nil) }
	first, second := must(p.Allocate(30<<20)), must(p.Allocate(30<<20))
	for _, size := range []int64{50 << 20, -1, 1<<63 - 1} {
		_, err := p.Allocate(size)
		if wantError(t, err, "Mock GPU", "4194304 of its 67108864 free"); !errors.Is(err, rt.ErrOutOfMemory) {
			t.Errorf("%v is not ErrOutOfMemory", err)
		}
	}
	if err := launch(); err != nil {
		t.Fatal(err)
	}
	p.Free(first)
	p.Free(second)
	p.Free(must(p.Allocate(50 << 20)))

	mock.Fail("cuLaunchKernel", outOfMemory, 1)
	if err := launch(); err != nil || mock.Get("allocated") != 0 {
		t.Errorf("a launch that lacked memory left %d bytes cached, and gave %v", mock.Get("allocated"), err)
	}
	mock.Fail("cuModuleLoadData", outOfMemory, 2)
	if _, err := p.Compile(t.Context(), kernel(0, 0)); !errors.Is(err, rt.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
}

func TestEveryThreadGetsTheContext(t *testing.T) {
	p, _ := open(t)
	f := must(p.Compile(t.Context(), kernel(0, 0)))
	var group sync.WaitGroup
	for i := range 32 {
		group.Go(func() {
			if i%2 == 0 {
				runtime.LockOSThread() // The thread ends with the goroutine, which crashes purego 0.10.
			}
			for j := range 20 {
				sent, got := bytes.Repeat([]byte{byte(i), byte(j)}, 100*j), make([]byte, 200*j)
				address := must(p.Allocate(int64(len(sent))))
				err := errors.Join(p.Upload(address, sent), p.Launch(t.Context(), f, [2]int64{1, 1}, nil), must(p.Record()).Wait(), p.Download(got, address))
				if p.Free(address); err != nil || !bytes.Equal(got, sent) {
					t.Errorf("goroutine %d read other bytes than it wrote, or %v", i, err)
				}
			}
		})
	}
	group.Wait()
}
