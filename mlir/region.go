package mlir

import "github.com/graphfold/graphfold/capi"

// A Region is a list of blocks in an op.
type Region struct {
	node[capi.Region]
	parent Operation
}

func (r Region) get() capi.Region { return r.live("region") }

// IsNil reports whether r is the zero handle.
func (r Region) IsNil() bool { return r.scope == nil }

// Parent returns the op that holds r.
func (r Region) Parent() Operation { r.get(); return r.parent }

// IsEmpty reports whether r has no block.
func (r Region) IsEmpty() bool { return r.First().IsNil() }

// First returns the entry block, or nil if r is empty.
func (r Region) First() Block { return r.scope.block(capi.FirstBlock(r.get())) }

// Blocks returns all blocks.
func (r Region) Blocks() []Block {
	var blocks []Block
	for b := r.First(); !b.IsNil(); b = r.scope.block(capi.NextBlock(b.raw)) {
		blocks = append(blocks, b)
	}
	return blocks
}

// AddBlock appends a block whose arguments have the given types, and the
// location of r's op.
func (r Region) AddBlock(types ...Type) Block {
	at := r.Parent().Location()
	locations := sequence(len(types), func(int) capi.Location { return at.raw })
	return r.scope.block(capi.AddBlock(r.raw, mapSlice(types, at.ctx.rawType), locations))
}
