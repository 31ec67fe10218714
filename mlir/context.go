package mlir

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/graphfold/graphfold/capi"
)

// A Context owns types, attributes and loaded dialects.
type Context struct {
	raw    capi.Context
	hosted bool // owned by mlir-opt and not by Go
	closed atomic.Bool

	unowned  scope    // IR that is in no Module: being parsed, or the host's
	modules  sync.Map // capi.Op to *Module
	managers sync.Map // set of *PassManager
	memos    sync.Map // memoKey to what a TypeMemo gave, and a set of fitKey
	causes   sync.Map // message of a diagnostic in flight to its Go error

	registerTranslations sync.Once
}

// contexts maps a capi.Context to its *Context, for callbacks.
var contexts sync.Map

// NewContext returns a single-threaded context that knows every upstream
// dialect and the given ones. Each is loaded when first needed. It panics if a
// dialect's declaration is malformed or its name is taken.
func NewContext(dialects ...*Dialect) *Context {
	registry := capi.NewRegistry()
	defer capi.DestroyRegistry(registry)
	RegisterDialects(registry, dialects...)
	c := &Context{raw: capi.NewContext(registry)}
	c.unowned.ctx = c
	contexts.Store(c.raw, c)
	return c
}

// contextOf returns the context that a callback is called for.
func contextOf(call capi.Call) *Context {
	if c, ok := contexts.Load(call.Context()); ok {
		return c.(*Context)
	}
	hosted := &Context{raw: call.Context(), hosted: true}
	hosted.unowned.ctx = hosted
	c, _ := contexts.LoadOrStore(hosted.raw, hosted)
	return c.(*Context)
}

// operationOf returns the op that a callback is called for.
func operationOf(call capi.Call) Operation {
	c := contextOf(call)
	if m, ok := c.modules.Load(capi.OpRoot(call.Op())); ok {
		return m.(*Module).op.scope.op(call.Op())
	}
	return c.unowned.op(call.Op())
}

func (c *Context) live() capi.Context {
	if c == nil {
		misuse("use of a nil context")
	}
	if c.closed.Load() {
		misuse("use of a closed context")
	}
	return c.raw
}

// Close frees the context, with its modules and pass managers.
func (c *Context) Close() {
	if c == nil || c.closed.Load() {
		return
	}
	if c.hosted {
		misuse("the context belongs to the host program")
	}
	for _, m := range c.modules.Range {
		m.(*Module).Close()
	}
	for m := range c.managers.Range {
		m.(*PassManager).Close()
	}
	c.closed.Store(true)
	c.unowned.closed.Store(true)
	contexts.Delete(c.raw)
	capi.DestroyContext(c.raw)
}

// SetThreaded lets passes and verifiers run on several threads. While they may,
// dialects are not loaded on first use: see [Pass.DependsOn] and
// [Context.LoadDialect].
func (c *Context) SetThreaded(on bool) { capi.SetThreaded(c.live(), on) }

// LoadDialect loads a registered dialect. Do not call it from a callback of a
// threaded context.
func (c *Context) LoadDialect(name string) error {
	if !capi.LoadDialect(c.live(), name) {
		return fmt.Errorf("dialect %q is not registered", name)
	}
	return nil
}

// requireDialect loads the dialect of a qualified name, if that is safe.
func (c *Context) requireDialect(qualified string) error {
	dialect, _, _ := strings.Cut(qualified, ".")
	if capi.IsDialectLoaded(c.live(), dialect) {
		return nil
	}
	if capi.IsThreaded(c.raw) {
		return fmt.Errorf("%s needs dialect %q, which cannot be loaded while threads run: add it to DependsOn", qualified, dialect)
	}
	if err := c.LoadDialect(dialect); err != nil {
		return fmt.Errorf("unknown name %q: %w", qualified, err)
	}
	return nil
}

func (c *Context) requireOp(name string) error {
	if capi.IsOpRegistered(c.live(), name) {
		return nil
	}
	if err := c.requireDialect(name); err != nil {
		return err
	}
	if !capi.IsOpRegistered(c.raw, name) {
		return fmt.Errorf("unknown op %q", name)
	}
	return nil
}
