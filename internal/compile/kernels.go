package compile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
)

// objects has the code of single kernels by name. Programs that differ often have kernels in common.
var objects = recent[string, atomic.Pointer[[]byte]]{limit: 2048}

// backEnds bounds the kernels that are inside LLVM at once.
var backEnds = make(chan struct{}, runtime.GOMAXPROCS(0))

// A kernel is a function at the cpu stage, under a name that follows from its text.
type kernel struct {
	function mlir.Operation
	name     string
	size     int
}

// distinctKernels renames the functions of the entry points, and those too, so that equal kernels have one name.
// It returns one of each, the largest first.
func (u *unit) distinctKernels(entries []string, shared []mlir.Operation) (kernels []kernel) {
	ctx, setting := u.Context(), fmt.Sprint(u.target)
	if guardingScratch.Load() {
		setting += " guarded"
	}
	for _, op := range shared {
		setting += op.Print(mlir.PrintOptions{Local: true})
	}
	functions := map[string]mlir.Operation{}
	for _, op := range u.Body().Operations() {
		if isKernel(op) {
			functions[op.Attr("sym_name").Str()+launches.PackedSuffix] = op
		}
	}
	seen, names := map[string]bool{}, map[string]string{}
	for i, entry := range entries {
		if renamed, ok := names[entry]; ok { // Two launches share the function.
			entries[i] = renamed
			continue
		}
		function := functions[entry]
		function.SetAttr("sym_name", ctx.StringAttr("kernel"))
		text := function.Print(mlir.PrintOptions{Local: true})
		sum := sha256.Sum256([]byte(setting + text))
		name := fmt.Sprintf("kernel_%x", sum[:16])
		function.SetAttr("sym_name", ctx.StringAttr(name))
		if entries[i], names[entry] = name+launches.PackedSuffix, name+launches.PackedSuffix; !seen[name] {
			seen[name], kernels = true, append(kernels, kernel{function, name, strings.Count(text, "\n")})
		}
	}
	slices.SortStableFunc(kernels, func(a, b kernel) int { return cmp.Compare(b.size, a.size) })
	return kernels
}

func isHostTask(op mlir.Operation) bool { return !op.Attr(launches.TaskAttr).IsNil() }

func isKernel(op mlir.Operation) bool { return !op.Attr(launches.EntryAttr).IsNil() }

// compileKernels returns an object file for each distinct kernel, and changes the names of the entry points to
// theirs. LLVM works on earlier kernels while the next is lowered. The module is of no use afterwards.
func (u *unit) compileKernels(main mlir.Operation, entries []string) ([][]byte, error) {
	// Each object gets its own copy of the tables that kernels read.
	shared := slices.DeleteFunc(u.Body().Operations(), func(op mlir.Operation) bool { return op == main || isKernel(op) || isHostTask(op) })
	kernels := u.distinctKernels(entries, shared)
	code, errs := make([][]byte, len(kernels)), make([]error, len(kernels))
	var running sync.WaitGroup
	for i, k := range kernels {
		known := objects.at(k.name)
		if object := known.Load(); object != nil {
			code[i] = *object
			continue
		}
		finish, err := u.beginKernel(append(slices.Clip(shared), k.function))
		if errs[i] = err; err != nil {
			break
		}
		running.Go(func() {
			backEnds <- struct{}{}
			defer func() { <-backEnds }()
			object, err := finish()
			if code[i], errs[i] = object, err; err == nil {
				known.Store(&object)
			}
		})
	}
	running.Wait()
	return code, cmp.Or(errs...)
}

func (u *unit) beginKernel(ops []mlir.Operation) (finish func() ([]byte, error), err error) {
	part := *u
	part.Module = u.Excerpt(ops...)
	if err := part.lowerTo("llvm"); err != nil {
		return nil, err
	}
	if guardingScratch.Load() {
		if err := part.moveScratchToBuffers(); err != nil {
			return nil, err
		}
	}
	// A function that several kernels call is in each one's object.
	for _, op := range ops[:len(ops)-1] {
		if op.Is("func.func") && !op.Region(0).First().IsNil() {
			internal, err := u.Context().ParseAttr("#llvm.linkage<internal>")
			if err != nil {
				return nil, err
			}
			part.Operation().LookupSymbol(op.Attr("sym_name").Str()).SetAttr("linkage", internal)
		}
	}
	return part.BeginCompile(u.target.options())
}
