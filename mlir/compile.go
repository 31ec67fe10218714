package mlir

import (
	"cmp"
	"slices"
	"strings"
	"sync"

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
	if err := m.Verify(); err != nil {
		return nil, err
	}
	target := cmp.Or(options.Target, HostTarget())
	c := m.Context()
	c.registerTranslations.Do(func() { capi.RegisterTranslations(c.raw) })
	// Translation edits the module that it reads.
	scratch := m.Clone()
	defer scratch.Close()

	var code []byte
	var err error
	reported := c.capture("", func() bool {
		code, err = capi.Generate(scratch.op.raw, cmp.Or(target.CPU, "generic"), target.Features, cmp.Or(options.Pipeline, "default<O2>"), output)
		return true
	})
	if reported != nil {
		return nil, reported
	}
	return code, err
}
