package compile

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/store"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass"
)

// programs is the kind of compiled programs in the store.
const programs store.Kind = "program"

// imageFormat is the version of an image's encoding.
const imageFormat = 1

type cacheKey struct {
	program, cpu string
	device       *rt.Device
	tf32         bool
	tasks        pass.Tasks
	guarded      bool
}

type cacheEntry struct {
	sync.Mutex
	code *Code
}

var cache = recent[cacheKey, cacheEntry]{limit: 512}

// Cached compiles a job, unless this process or the store on disk has the code for its key: either is a hit.
// The key must hold all that decides the code, but for the job's target. Callers that want the same key at once
// share one compilation. A failure is not kept: its cause may pass, and its message has the lines of one caller.
func Cached(ctx context.Context, key string, job Job) (code *Code, hit bool, err error) {
	entry := cache.at(cacheKey{key, job.CPU, job.Device, job.TF32, job.Tasks, guardingScratch.Load()})
	entry.Lock()
	defer entry.Unlock()
	if entry.code != nil {
		return entry.code, true, nil
	}
	entry.code, hit, err = stored(ctx, key, job)
	return entry.code, hit, err
}

// stored loads a program from disk, which needs no MLIR, or else compiles it and leaves it there.
func stored(ctx context.Context, key string, job Job) (code *Code, hit bool, err error) {
	t, err := job.target()
	if err != nil {
		return nil, false, err
	}
	disk, err := store.Default()
	if err != nil {
		return nil, false, err
	}
	if disk == nil || store.Build() == "" {
		code, err = job.Compile(ctx)
		return code, false, err
	}
	if job.Device != nil {
		key = fmt.Sprintf("%v %t\n%s", job.Device.Capabilities(), job.TF32, key)
	} else if job.Tasks != "" {
		key = fmt.Sprintf("%s\n%s", job.Tasks, key)
	}
	key = diskKey(key, t)
	if data, ok := disk.Get(programs, key); ok {
		if im := new(image); json.Unmarshal(data, im) == nil && im.Plan != nil {
			if code, err := im.load(ctx, job.Device); err == nil {
				return code, true, nil
			}
		}
	}
	im, err := job.image()
	if err != nil {
		return nil, false, err
	}
	if code, err = im.load(ctx, job.Device); err != nil {
		return nil, false, err
	}
	if data, err := json.Marshal(im); err == nil {
		_ = disk.Put(programs, key, data) // a full or read-only disk only costs the next process a compilation
	}
	return code, false, nil
}

func diskKey(program string, t target) string {
	return fmt.Sprintf("%d\n%s\n%s\n%v\n%s", imageFormat, store.Build(), mlir.LLVMVersion(), t, program)
}
