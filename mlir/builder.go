package mlir

import "github.com/graphfold/graphfold/capi"

// An OpSpec describes an op to create.
type OpSpec struct {
	Name     string
	Operands []Value
	Results  []Type
	Attrs    map[string]Attribute // inherent and discardable alike
	Regions  int                  // how many empty regions
}

// A Builder is a place to insert ops, and the location to give them. It is an
// immutable value: each method that moves it returns another builder. Ops
// appear in the order in which they are created. A builder that derives from a
// [Rewriter] tells the pattern driver of its ops.
type Builder struct {
	block    Block
	before   Operation // nil at the end of the block
	location Location
	rewrite  *rewrite // nil outside a pattern
}

// NewBuilder returns a builder at the end of a block.
func NewBuilder(block Block, at Location) Builder { return Builder{}.AtEnd(block).At(at) }

// Context returns the context that b builds in.
func (b Builder) Context() *Context {
	if b.block.IsNil() {
		misuse("use of a builder that has no insertion point")
	}
	b.block.get()
	return b.block.scope.ctx
}

// Block returns the block that b inserts into.
func (b Builder) Block() Block { return b.block }

// Location returns the location that b gives to ops.
func (b Builder) Location() Location { return b.location }

// At returns a builder at the same place that gives ops another location.
func (b Builder) At(location Location) Builder {
	location.in(b.Context())
	b.location = location
	return b
}

// AtEnd returns a builder that appends to a block.
func (b Builder) AtEnd(block Block) Builder { return b.movedTo(block, Operation{}) }

// AtStart returns a builder that inserts before what is now a block's first op.
func (b Builder) AtStart(block Block) Builder { return b.movedTo(block, block.First()) }

// Before returns a builder that inserts just before op.
func (b Builder) Before(op Operation) Builder { return b.movedTo(op.Block(), op) }

// After returns a builder that inserts before what now follows op.
func (b Builder) After(op Operation) Builder { return b.movedTo(op.Block(), op.Next()) }

func (b Builder) movedTo(block Block, before Operation) Builder {
	block.get()
	b.block, b.before = block, before
	if b.location.IsNil() {
		b.location = b.Context().UnknownLoc()
	}
	return b
}

func (b Builder) insertion() capi.Insertion {
	b.Context()
	at := capi.Insertion{Block: b.block.raw}
	if !b.before.IsNil() {
		at.Before = b.before.live("operation as an insertion point")
		if capi.OpBlock(at.Before) != at.Block {
			misuse("the builder's insertion point has moved to another block")
		}
	}
	if b.rewrite != nil && b.rewrite.scope == b.block.scope {
		at.Rewriter = b.rewrite.get()
	}
	return at
}

// Create inserts a new op, and loads its dialect if need be. It does not verify.
func (b Builder) Create(spec OpSpec) Operation {
	at, c, s := b.insertion(), b.Context(), b.block.scope
	if err := c.requireOp(spec.Name); err != nil {
		misuse("%v", err)
	}
	for i, operand := range spec.Operands {
		if operand.IsNil() {
			misuse("operand %d of %s is nil", i, spec.Name)
		}
	}
	for i, result := range spec.Results {
		if result.IsNil() {
			misuse("result type %d of %s is nil", i, spec.Name)
		}
	}
	if spec.Regions < 0 {
		misuse("%s cannot have %d regions", spec.Name, spec.Regions)
	}
	return s.op(at.Create(spec.Name, b.location.in(c), mapSlice(spec.Operands, s.rawValue),
		mapSlice(spec.Results, c.rawType), c.fittingAttrs(spec.Name, spec.Attrs), spec.Regions))
}

// fittingAttrs returns attrs as a dictionary, or null if it is empty. It panics
// on an inherent attribute of the wrong kind, which upstream ops would drop.
func (c *Context) fittingAttrs(op string, attrs map[string]Attribute) capi.Attr {
	if len(attrs) == 0 {
		return capi.Attr{}
	}
	dictionary := c.DictAttr(attrs).raw
	if _, known := c.memos.Load(fitKey{op, dictionary}); known {
		return dictionary
	}
	err := c.capture("invalid attributes for "+op, func() bool { return capi.AttrsFit(op, c.UnknownLoc().raw, dictionary) })
	if err != nil {
		misuse("%v", err)
	}
	if !c.hosted { // as for a TypeMemo
		c.memos.Store(fitKey{op, dictionary}, nil)
	}
	return dictionary
}

// A fitKey is an op's name with attributes that were found to fit it.
type fitKey struct {
	op         string
	dictionary capi.Attr
}

// Clone inserts a deep copy of op, which keeps its locations. Operands that are
// keys of mapping are replaced, at any depth. Unless mapping is nil, op's
// results are then mapped to the copy's. op may be in another module of the
// same context if mapping covers all that it uses from outside.
func (b Builder) Clone(op Operation, mapping map[Value]Value) Operation {
	at, s := b.insertion(), b.block.scope
	if op.Context() != s.ctx {
		misuse("cannot clone %s into another context", op.Name())
	}
	var from, to []capi.Value
	op.Walk(func(user Operation) {
		for i, operand := range user.Operands() {
			if replacement, ok := mapping[operand]; ok {
				from, to = append(from, operand.raw), append(to, s.rawValue(replacement))
			} else if op.scope != s && !operand.isDefinedIn(op) {
				misuse("cannot clone into another module: operand %d of %s is not mapped", i, user.Name())
			}
		}
	})
	clone := s.op(at.Clone(op.raw, from, to))
	if mapping != nil {
		for i, result := range op.Results() {
			mapping[result] = clone.Result(i)
		}
	}
	return clone
}

// Move takes op from elsewhere in the same module and inserts it.
func (b Builder) Move(op Operation) {
	at := b.insertion()
	op.liveIn(b.block.scope, "operation")
	if op.Contains(b.block.Parent()) {
		misuse("cannot move %s into itself", op.Name())
	}
	if op != b.before {
		at.Move(op.raw)
	}
}

// Erase erases an op whose results are unused, inside a pattern or outside.
func (b Builder) Erase(op Operation) {
	if b.rewrite == nil {
		op.Erase()
		return
	}
	(&Rewriter{Builder: b}).EraseOp(op)
}
