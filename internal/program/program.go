// Package program turns recorded steps into a Program: the same computation
// with its data and leading sizes taken out. Programs with equal keys compile
// to the same code.
package program

import (
	"cmp"
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
)

// A value is a number that one argument or result has in the whole program.
type value = int

// The types of the values that are no tensors have no dtype.
var sizeType, objectType = gftensor.Type{}, gftensor.Type{Shape: gftensor.Shape{0}}

// A body is straight-line code: the program itself, or a region.
type body struct {
	args    []value
	instrs  []instr
	results []value
}

// An instr is a tensor op, a relation, an apply, a grad, a control or a request.
type instr struct {
	op     *gftensor.Op
	params gftensor.Params
	// relation is the name of the op that makes one, or a field from its tags.
	relation, class string
	apply           *apply
	grad            *grad
	control         *control
	request         *request
	// collective is the kind of a gf.halo or a gf.all_reduce.
	collective string
	operands   []value
	results    []value
	site       *expr.Site
}

// An apply's operands are its relation and then the groups that counts divides.
type apply struct {
	name     string
	counts   [5]int // src, dst, edge, params, reducer params
	schedule gfkernel.Forced
	// id is that of the call.
	id uint64
	// algebra is nil if the results are the messages.
	algebra *algebra
	edge    body
	node    *body
}

// A grad's operands are its outputs, as many cotangents, and an input for each result.
type grad struct {
	checkpoint string
	partial    bool
}

// A control is a root, whose operands are its solution, or a loop, whose operands are its limit and its state.
type control struct {
	kind   expr.CompoundKind
	bodies []body
	place  int
}

// A request is a gf.query or a gf.require.
type request struct {
	op, service, message string
	place                int
}

// A Program holds no data, so keeping one keeps no tensor alive.
type Program struct {
	main  body
	types []gftensor.Type // by value
	// places has the site of each request. Compiled code knows only their numbers, since it serves other lines too.
	places []*expr.Site
	// lone says that the program is one call, and serves others like it. Its key is then kept.
	lone bool
	key  string

	distributed bool
}

// Places returns the site of each request, by its number.
func (p *Program) Places() []*expr.Site { return p.places }

// Name returns the name of the first kernel that the program calls, or "tensor".
func (p *Program) Name() string { return cmp.Or(p.main.firstKernel(), "tensor") }

func (b *body) firstKernel() (name string) {
	for _, in := range b.instrs {
		if in.apply != nil {
			name = in.apply.name
		} else if in.control != nil {
			name = in.control.bodies[0].firstKernel()
		}
		if name != "" {
			break
		}
	}
	return name
}

// Key encodes everything that decides the compiled code; names and source lines do not.
func (p *Program) Key() string {
	if p.lone {
		return p.key
	}
	k := make(key, 0, 64+24*len(p.types))
	k.types(p.types)
	k.body(&p.main)
	return unsafe.String(unsafe.SliceData(k), len(k))
}

type key []byte

func (k *key) int(n int) {
	if uint(n) < 64 { // The varint of one byte, which nearly all are.
		*k = append(*k, byte(n<<1))
	} else {
		*k = binary.AppendVarint(*k, int64(n))
	}
}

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

func (k *key) types(types []gftensor.Type) {
	k.int(len(types))
	for _, t := range types {
		k.int(int(t.DType))
		list(k, t.Shape)
	}
}

func (k *key) body(b *body) {
	list(k, b.args)
	k.int(len(b.instrs))
	for i := range b.instrs {
		k.instr(&b.instrs[i])
	}
	list(k, b.results)
}

func (k *key) op(op *gftensor.Op, p *gftensor.Params) {
	k.text(op.Name)
	list(k, p.Axes)
	list(k, []int64{p.Start, p.Step, p.Value.Int, int64(math.Float64bits(p.Value.Float))})
}

func (k *key) instr(in *instr) {
	list(k, in.operands)
	list(k, in.results)
	if k.flag(in.op != nil) {
		k.op(in.op, &in.params)
	}
	k.text(in.relation)
	k.text(in.class)
	k.text(in.collective)
	if k.flag(in.grad != nil) {
		k.text(in.grad.checkpoint)
		k.flag(in.grad.partial)
	}
	if r := in.request; k.flag(r != nil) {
		k.text(r.service)
		k.text(r.message)
	}
	if c := in.control; k.flag(c != nil) {
		k.int(int(c.kind))
		k.int(len(c.bodies))
		for i := range c.bodies {
			k.body(&c.bodies[i])
		}
	}
	if a := in.apply; k.flag(a != nil) {
		list(k, a.counts[:])
		if k.flag(a.schedule != gfkernel.Forced{}) {
			k.text(a.schedule.String())
		}
		if k.flag(a.algebra != nil) {
			*k = append(*k, a.algebra.key...)
		}
		k.body(&a.edge)
		if k.flag(a.node != nil) {
			k.body(a.node)
		}
	}
}
