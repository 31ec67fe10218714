package mlir

import "github.com/graphfold/graphfold/capi"

// A Module owns a builtin.module and all the IR in it.
type Module struct{ op Operation }

func (c *Context) adopt(raw capi.Op) *Module {
	m := &Module{(&scope{ctx: c}).op(raw)}
	c.modules.Store(raw, m)
	return m
}

// NewModule returns an empty module at an unknown location.
func (c *Context) NewModule() *Module { return c.adopt(capi.NewModule(c.UnknownLoc().raw)) }

// Parse reads and verifies a module from text or bytecode.
func (c *Context) Parse(source string) (*Module, error) { return c.ParseNamed("<input>", source) }

// ParseNamed is Parse with the file name to use in locations.
func (c *Context) ParseNamed(name, source string) (*Module, error) {
	var raw capi.Op
	err := c.capture("cannot parse "+name, func() bool {
		raw = capi.ParseModule(c.raw, source, name)
		return raw != capi.Op{}
	})
	if err != nil {
		if raw != (capi.Op{}) {
			capi.DestroyOp(raw)
		}
		return nil, err
	}
	return c.adopt(raw), nil
}

// Close frees the module's IR.
func (m *Module) Close() {
	if m == nil || m.op.IsNil() || m.op.scope.closed.Swap(true) {
		return
	}
	m.op.scope.ctx.modules.Delete(m.op.raw)
	capi.DestroyOp(m.op.raw)
}

// Operation returns the builtin.module op.
func (m *Module) Operation() Operation {
	if m == nil {
		misuse("use of a nil module")
	}
	m.op.get()
	return m.op
}

// Context returns the context that the module is in.
func (m *Module) Context() *Context { return m.Operation().Context() }

// Body returns the module's block.
func (m *Module) Body() Block { return m.Operation().Region(0).First() }

// Builder returns a builder at the end of the module's block.
func (m *Module) Builder() Builder { return NewBuilder(m.Body(), m.Operation().Location()) }

// Clone returns a deep copy, which the caller closes.
func (m *Module) Clone() *Module { return m.Context().adopt(capi.CloneOp(m.op.raw)) }

// Excerpt returns a new module, which the caller closes, with copies of some ops of this one's block.
// They must have no operands and, if they have regions, be isolated from above.
func (m *Module) Excerpt(ops ...Operation) *Module {
	for _, op := range ops {
		if op.Block() != m.Body() || op.NumOperands() > 0 || op.NumRegions() > 0 && !op.Has(IsolatedFromAbove) {
			misuse("%s is not at the top of the module, or may use values from outside", op.Name())
		}
	}
	excerpt := m.Context().NewModule()
	for _, op := range ops {
		excerpt.Builder().insertion().Clone(op.raw, nil, nil)
	}
	return excerpt
}

// Verify checks all the IR in the module.
func (m *Module) Verify() error { return m.Operation().Verify() }

// String returns the module's text without locations.
func (m *Module) String() string { return m.Operation().String() }

// Print returns the module's text.
func (m *Module) Print(options PrintOptions) string { return m.Operation().Print(options) }

// Bytecode serializes the module, with its locations.
func (m *Module) Bytecode() []byte { return capi.Bytecode(m.Operation().raw) }
