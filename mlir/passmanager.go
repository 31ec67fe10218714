package mlir

import (
	"fmt"
	"strings"

	"github.com/graphfold/graphfold/capi"
)

// A PassManager runs a pipeline on the modules of one context.
type PassManager struct {
	// VerifyEach verifies the IR after every pass. It starts out true.
	VerifyEach bool

	raw capi.PassManager
	ctx *Context // nil once closed
}

// NewPassManager parses a pipeline in mlir-opt's syntax, such as
// "cse,func.func(canonicalize)". The builtin.module(...) around it is optional.
func (c *Context) NewPassManager(pipeline string) (*PassManager, error) {
	raw := c.live()
	passRegistry.Lock()
	defer passRegistry.Unlock()
	registerUpstreamPasses()
	manager, err := capi.NewPassManager(raw, withoutModuleAnchor(pipeline))
	if err != nil {
		return nil, fmt.Errorf("invalid pass pipeline: %w", err)
	}
	m := &PassManager{VerifyEach: true, raw: manager, ctx: c}
	c.managers.Store(m, nil)
	return m, nil
}

// withoutModuleAnchor strips a builtin.module(...) that spans the whole pipeline.
func withoutModuleAnchor(pipeline string) string {
	inner, anchored := strings.CutPrefix(strings.TrimSpace(pipeline), "builtin.module(")
	if !anchored {
		return pipeline
	}
	depth := 1
	for i, r := range inner {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			if i == len(inner)-1 {
				return inner[:i]
			}
			break
		}
	}
	return pipeline
}

func (m *PassManager) get() capi.PassManager {
	if m == nil || m.ctx == nil {
		misuse("use of a nil or closed pass manager")
	}
	return m.raw
}

// Run transforms a module in place. Upstream passes assume that it verifies.
// After an error it may be left invalid.
func (m *PassManager) Run(module *Module) error {
	raw := m.get()
	if module.Context() != m.ctx {
		misuse("the module and the pass manager are in different contexts")
	}
	if m.VerifyEach {
		if err := module.Verify(); err != nil {
			return err
		}
	}
	return m.ctx.capture("a pass failed", func() bool { return capi.RunPasses(raw, module.op.raw, m.VerifyEach) })
}

// String returns the pipeline with named pipelines expanded and all options shown.
func (m *PassManager) String() string { return capi.PipelineString(m.get()) }

// Close frees the pass manager.
func (m *PassManager) Close() {
	if m == nil || m.ctx == nil {
		return
	}
	m.ctx.managers.Delete(m)
	m.ctx = nil
	capi.DestroyPassManager(m.raw)
}

// RunPipeline parses a pipeline and runs it, verifying before and after each pass.
func (m *Module) RunPipeline(pipeline string) error {
	manager, err := m.Context().NewPassManager(pipeline)
	if err != nil {
		return err
	}
	defer manager.Close()
	return manager.Run(m)
}
