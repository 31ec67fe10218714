package mlir

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/graphfold/graphfold/capi"
)

// LLVMVersion returns the release of the linked LLVM, such as "22.1.8".
func LLVMVersion() string { return capi.LLVMVersion() }

// A Target is a CPU of this machine's architecture.
type Target struct {
	CPU      string // as for clang's -mcpu or -march, such as "x86-64-v2"
	Features string // changes to that CPU's features, such as "+avx2,-avx512f"
}

var hostTarget = sync.OnceValue(func() Target {
	cpu, features := capi.HostCPU()
	list := strings.Split(features, ",")
	// Turning a feature off turns off those built on it, so "-" comes first.
	slices.SortFunc(list, func(a, b string) int { return strings.Compare(b, a) })
	return Target{cpu, strings.Join(list, ",")}
})

// HostTarget returns this machine's CPU, with all its features listed in a fixed order.
func HostTarget() Target { return hostTarget() }

// HasFeature reports whether t.Features turns on a feature such as "avx2". It
// does not know what t.CPU implies.
func (t Target) HasFeature(name string) bool {
	return slices.Contains(strings.Split(t.Features, ","), "+"+name)
}

// CompileOptions say how to turn the llvm dialect into machine code.
type CompileOptions struct {
	Target   Target // the zero value is the host
	Pipeline string // LLVM's passes, as for opt -passes; empty is "default<O2>"
}

// Compile turns a module in the llvm dialect into a position-independent object
// file for [Load]. It leaves the module as it is.
func (m *Module) Compile(options CompileOptions) ([]byte, error) {
	return m.generate(options, capi.Object)
}

// LLVMIR returns the optimized LLVM IR that Compile would emit code from.
func (m *Module) LLVMIR(options CompileOptions) (string, error) {
	text, err := m.generate(options, capi.LLVMIR)
	return string(text), err
}

// Assembly returns the text of the code that Compile would emit.
func (m *Module) Assembly(options CompileOptions) (string, error) {
	text, err := m.generate(options, capi.Assembly)
	return string(text), err
}

func (m *Module) generate(options CompileOptions, output capi.Output) ([]byte, error) {
	finish, err := m.Clone().translate(options, output)
	if err != nil {
		return nil, err
	}
	return finish()
}

// BeginCompile does the part of [Module.Compile] that needs the context, and closes the module. finish does the
// rest, which is most of the work. Call it once, on any goroutine, while the context does other work or is gone.
func (m *Module) BeginCompile(options CompileOptions) (finish func() ([]byte, error), err error) {
	return m.translate(options, capi.Object)
}

// translate closes the module, since translation edits it.
func (m *Module) translate(options CompileOptions, output capi.Output) (func() ([]byte, error), error) {
	defer m.Close()
	if err := m.Verify(); err != nil {
		return nil, err
	}
	c := m.Context()
	c.registerTranslations.Do(func() { capi.RegisterTranslations(c.raw) })
	var translation *capi.Translation
	err := c.capture("the module cannot be translated to LLVM IR", func() bool {
		translation = capi.Translate(m.op.raw)
		return translation != nil
	})
	if err != nil {
		if translation != nil {
			translation.Destroy()
		}
		return nil, err
	}
	var finished atomic.Bool
	return func() ([]byte, error) {
		if finished.Swap(true) {
			misuse("the compilation was finished before")
		}
		defer translation.Destroy()
		target := cmp.Or(options.Target, HostTarget())
		return translation.Generate(cmp.Or(target.CPU, "generic"), target.Features, cmp.Or(options.Pipeline, "default<O2>"), output)
	}, nil
}
