package mlir

import "github.com/graphfold/graphfold/capi"

// A Block is a list of ops, with arguments.
type Block struct{ node[capi.Block] }

func (s *scope) block(raw capi.Block) Block { return Block{newNode(s, raw)} }

func (b Block) get() capi.Block { return b.live("block") }

// IsNil reports whether b is the zero handle.
func (b Block) IsNil() bool { return b.scope == nil }

// Parent returns the op that holds b.
func (b Block) Parent() Operation { return b.scope.op(capi.BlockParent(b.get())) }

// NumArguments counts the arguments.
func (b Block) NumArguments() int { return capi.NumArguments(b.get()) }

// Argument returns argument i.
func (b Block) Argument(i int) Value {
	checkIndex("argument", i, b.NumArguments())
	return b.scope.value(capi.Argument(b.raw, i))
}

// Arguments returns all arguments.
func (b Block) Arguments() []Value { return sequence(b.NumArguments(), b.Argument) }

// AddArgument appends an argument at the location of b's op.
func (b Block) AddArgument(t Type) Value {
	at := b.Parent().Location()
	return b.scope.value(capi.AddArgument(b.raw, at.ctx.rawType(t), at.raw))
}

// EraseArgument removes argument i, which must be unused.
func (b Block) EraseArgument(i int) {
	argument := b.Argument(i)
	if argument.HasUses() {
		misuse("cannot erase argument %d: %s uses it", i, argument.Users()[0].Name())
	}
	b.scope.markErased(identify(argument.raw))
	capi.EraseArgument(b.raw, i)
}

// First returns the first op, or nil if b is empty.
func (b Block) First() Operation { return b.scope.op(capi.FirstOp(b.get())) }

// Operations returns a snapshot of the ops, terminator included.
func (b Block) Operations() []Operation {
	var ops []Operation
	for raw := capi.FirstOp(b.get()); raw != (capi.Op{}); raw = capi.OpNext(raw) {
		ops = append(ops, b.scope.op(raw))
	}
	return ops
}

// Terminator returns the last op if it is a terminator, and otherwise nil.
func (b Block) Terminator() Operation { return b.scope.op(capi.Terminator(b.get())) }
