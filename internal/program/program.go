// Package program turns recorded steps into a Program: the same computation
// with its data and leading sizes taken out. Programs with equal keys compile
// to the same code.
package program

import (
	"encoding/binary"
	"math"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
)

// A value is a number that one argument or result has in the whole program.
type value = int

// An argument is a tensor or, with no dtype, a size.
type argument struct {
	value value
	gftensor.Type
}

// A body is straight-line code: the program itself, or a region.
type body struct {
	args    []argument
	instrs  []instr
	results []value
}

// An instr is a tensor op, a relation, an apply or a grad.
type instr struct {
	op     *gftensor.Op
	params gftensor.Params
	// relation is the name of the op that makes one, or a field from its tags.
	relation string
	apply    *apply
	grad     *grad
	operands []value
	results  []value
	site     *expr.Site
}

// An apply's operands are its relation and then the groups that counts divides.
type apply struct {
	name, reducer string
	counts        [5]int // src, dst, edge, params, reducer params
	commutative   bool
	// algebra has the regions of the reducer; with none, the results are the messages.
	algebra []body
	edge    body
	node    *body
}

// A grad's operands are its outputs, as many cotangents, and an input for each result.
type grad struct {
	checkpoint string
	partial    bool
}

// A Program holds no data, so keeping one keeps no tensor alive.
type Program struct {
	main  body
	types []gftensor.Type // by value
}

// Name returns the name of the first kernel that the program calls, or "tensor".
func (p *Program) Name() string {
	for _, in := range p.main.instrs {
		if in.apply != nil {
			return in.apply.name
		}
	}
	return "tensor"
}

// Key encodes everything that decides the compiled code; names and source lines do not.
func (p *Program) Key() string {
	k := make(key, 0, 256)
	k.int(len(p.types))
	for _, t := range p.types {
		k.int(int(t.DType))
		list(&k, t.Shape)
	}
	k.body(&p.main)
	return string(k)
}

type key []byte

func (k *key) int(n int) { *k = binary.AppendVarint(*k, int64(n)) }

func (k *key) flag(set bool) bool {
	if set {
		k.int(1)
	} else {
		k.int(0)
	}
	return set
}

func list[T int | int64](k *key, numbers []T) {
	k.int(len(numbers))
	for _, n := range numbers {
		k.int(int(n))
	}
}

func (k *key) text(s string) {
	k.int(len(s))
	*k = append(*k, s...)
}

func (k *key) body(b *body) {
	k.int(len(b.args))
	for _, arg := range b.args {
		k.int(arg.value)
	}
	k.int(len(b.instrs))
	for i := range b.instrs {
		k.instr(&b.instrs[i])
	}
	list(k, b.results)
}

func (k *key) instr(in *instr) {
	list(k, in.operands)
	list(k, in.results)
	if k.flag(in.op != nil) {
		k.text(in.op.Name)
		list(k, in.params.Axes)
		list(k, []int64{in.params.Start, in.params.Step})
		k.int(int(in.params.Value.Int))
		k.int(int(math.Float64bits(in.params.Value.Float)))
	}
	k.text(in.relation)
	if k.flag(in.grad != nil) {
		k.text(in.grad.checkpoint)
		k.flag(in.grad.partial)
	}
	if a := in.apply; k.flag(a != nil) {
		k.int(len(a.algebra))
		list(k, a.counts[:])
		k.flag(a.commutative)
		for i := range a.algebra {
			k.body(&a.algebra[i])
		}
		k.body(&a.edge)
		if k.flag(a.node != nil) {
			k.body(a.node)
		}
	}
}
