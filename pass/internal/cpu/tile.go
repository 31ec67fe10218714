package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A tile gives the elements of a tensor at a piece of the tensor's shape: a
// vector, or a scalar if all lanes are the same.
type tile interface{ at(p *piece) mlir.Value }

type tensor struct {
	gftensor.Type
	tile tile
}

// read returns the elements at a piece of any shape that t broadcasts to.
func (t tensor) read(p *piece) mlir.Value {
	p = p.project(t.Shape)
	v, ok := p.known[t.tile]
	if !ok {
		v = t.tile.at(p)
		p.known[t.tile] = v
	}
	return v
}

// uniform has one value at every position.
type uniform struct{ value mlir.Value }

func (t *uniform) at(*piece) mlir.Value { return t.value }

func literal(b std.Builder, d gftensor.DType, element gftensor.Literal) mlir.Value {
	if d.IsFloat() {
		return b.Constant(d.MLIR(b.Context()), element.Float)
	}
	return b.Integer(d.MLIR(b.Context()), element.Int)
}

// counting has each element's row-major position.
type counting struct{}

func (*counting) at(p *piece) mlir.Value {
	start, offsets := p.linear()
	positions := p.b.Index(offsets[0])
	if len(offsets) > 1 {
		positions = p.b.Indices(offsets)
	}
	if !start.IsNil() {
		positions = p.b.Add(p.b.Widen(start, p.lanes()), positions)
	}
	return p.b.IndexCast(positions, p.b.Context().I64())
}

type broadcast struct{ input tensor }

func (t *broadcast) at(p *piece) mlir.Value { return t.input.read(p) }

// picked has some lanes of a batch.
type picked struct {
	input tensor
	lanes []int64
}

func (t *picked) at(p *piece) mlir.Value { return p.b.Pick(t.input.read(p), t.lanes...) }

type pointwise struct {
	op       *gftensor.Op
	operands []tensor
	result   gftensor.DType
	location mlir.Location
	// accumulates lets an addition take in a product without rounding it. No other
	// does, so a value has the same bits in every kernel that computes it.
	accumulates bool
	// longChain says that it, or an operand, is a function of many steps that each wait for the last.
	longChain bool
}

// interleaved vectors go through a long chain side by side. A CPU looks too few instructions ahead to overlap them itself.
const interleaved = 4

func hasLongChain(t tensor) bool {
	computed, ok := t.tile.(*pointwise)
	return ok && computed.longChain
}

func (t *pointwise) at(p *piece) mlir.Value {
	b := std.On(p.b.At(t.location))
	if t.accumulates && t.op == gftensor.Add {
		if !isProduct(t.operands[1]) && isProduct(t.operands[0]) {
			return addTo(b, t.operands[1].read(p), t.operands[0], p)
		}
		return addTo(b, t.operands[0].read(p), t.operands[1], p)
	}
	values := make([]mlir.Value, len(t.operands))
	for i, operand := range t.operands {
		values[i] = operand.read(p)
	}
	return t.op.Lower(b, widenAll(b, values...), t.result)
}

// masked has one tensor in the lanes of a mask and another elsewhere. With no mask, it is the first.
func masked(b std.Builder, mask mlir.Value, chosen, other tensor) tensor {
	if mask.IsNil() {
		return chosen
	}
	return applied(b, gftensor.Where, tensor{gftensor.Type{DType: gftensor.Bool}, &uniform{mask}}, chosen, other)
}

// applied returns a pointwise op of operands that suit it.
func applied(b std.Builder, op *gftensor.Op, operands ...tensor) tensor {
	t, err := op.Infer(edit.Map(operands, func(x tensor) gftensor.Type { return x.Type }), gftensor.Params{})
	if err != nil {
		panic(err)
	}
	return tensor{t, &pointwise{op: op, operands: operands, result: t.DType, location: b.Location(), longChain: slices.ContainsFunc(operands, hasLongChain)}}
}

func isProduct(t tensor) bool {
	product, ok := t.tile.(*pointwise)
	return ok && product.op == gftensor.Mul && t.DType.IsFloat()
}

// addTo returns total + term, in one instruction if the term is a product and the CPU has that.
func addTo(b std.Builder, total mlir.Value, term tensor, p *piece) mlir.Value {
	if !isProduct(term) {
		x := widenAll(b, total, term.read(p))
		return b.Add(x[0], x[1])
	}
	factors := term.tile.(*pointwise).operands
	x := widenAll(b, factors[0].read(p), factors[1].read(p), total)
	return b.MulAdd(x[0], x[1], x[2])
}

// widenAll gives scalars the lanes of the vectors among them.
func widenAll(b std.Builder, values ...mlir.Value) []mlir.Value {
	widest := std.Lanes(slices.MaxFunc(values, func(x, y mlir.Value) int { return int(std.Lanes(x) - std.Lanes(y)) }))
	for i, v := range values {
		values[i] = b.Widen(v, widest)
	}
	return values
}
