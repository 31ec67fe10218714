// Package ahead compiles functions into a shared library with a C header, for `gf build`.
//
// Recording works on concrete shapes, so a function is recorded several times, on large stand-in sizes and with no data.
// The recordings must be one program with the same constants, in which each size is linear in those of the arguments.
// A size that the script itself reads reaches it as a Number, which notes what is computed from it and how it is compared.
// What a recording relied on becomes a shipped.Need, which each call tests.
package ahead

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/cpulevel"
)

// A Job is one library to build from a script.
type Job struct {
	Functions []string
	// Output is the library's path. The header goes beside it.
	Output string
	// CPU is a level of x86-64.
	CPU string
	// Grad adds the gradient of each function that has an example which requires one.
	Grad bool
	// Runtime is the path of libgraphfold_rt.a, and Compiler the command of a C compiler.
	Runtime  string
	Compiler []string
	// Notes is told of each size that cannot be dynamic.
	Notes io.Writer
}

type jobKey struct{}

// WithJob returns a context under which a script is not run as a program, but imported and built.
func WithJob(ctx context.Context, job *Job) context.Context {
	return context.WithValue(ctx, jobKey{}, job)
}

// JobIn returns the job of a context, or nil.
func JobIn(ctx context.Context) *Job {
	job, _ := ctx.Value(jobKey{}).(*Job)
	return job
}

// A Named is an argument or a result: a tensor or a graph of package fold, an int64, a float64 or a *Number.
type Named struct {
	Name  string
	Value any
}

// A Source is a function with its example arguments.
type Source struct {
	Name     string
	Examples []Named
	// Run calls it. Whatever in it takes a context must get this one.
	Run func(ctx context.Context, args []Named) (results []Named, err error)
}

// BestCPU returns the highest level that this machine has.
func BestCPU() string {
	levels := slices.DeleteFunc(cpulevel.Names(), func(level string) bool { return cpulevel.Lacks(level) != "" })
	return levels[len(levels)-1]
}

// Check finds the mistakes that need no script to be seen.
func (j *Job) Check() error {
	if runtime.GOARCH != "amd64" {
		return fmt.Errorf("libraries can be built only on x86-64, not on %s", runtime.GOARCH)
	}
	if !slices.Contains(cpulevel.Names(), j.CPU) {
		return fmt.Errorf("the CPU is %q; it must be one of %s", j.CPU, strings.Join(cpulevel.Names(), ", "))
	}
	if !strings.HasSuffix(j.Output, ".so") || !isIdentifier(j.prefix()) {
		return fmt.Errorf("the output is %q; it must be like libNAME.so, where NAME can begin a name in C", j.Output)
	}
	return nil
}

// writtenByGF finds the first line of library.h.tmpl.
var writtenByGF = regexp.MustCompile(`^// The interface of .*, written by gf `).Match

// Build writes the library and its header. After an error, earlier ones of those names are as they were.
func (j *Job) Build(ctx context.Context, sources []Source) error {
	if old, err := os.ReadFile(j.Header()); err == nil && len(old) > 0 && !writtenByGF(old) {
		return fmt.Errorf("%s is not a header that gf wrote, and would be lost; move it, or name another library with -o", j.Header())
	}
	l := newLibrary(j)
	differentiated := false
	for _, source := range sources {
		s, err := signatureOf(source)
		if err == nil {
			err = l.add(ctx, s)
		}
		if err == nil && j.Grad && s.differentiable() {
			s.grad, differentiated = true, true
			err = l.add(ctx, s)
		}
		if err != nil {
			return fmt.Errorf("cannot build %s: %w", source.Name, err)
		}
	}
	if j.Grad && !differentiated {
		return fmt.Errorf("--grad needs an example tensor that is made with requires_grad=True, to say which gradients are wanted")
	}
	return l.write(ctx)
}
