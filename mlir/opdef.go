package mlir

import (
	"maps"
	"slices"

	"github.com/graphfold/graphfold/capi"
)

// An OpDef declares an op. Its assembly format follows from the declaration:
//
//	%r = toy.mul %a, %b : (f32, f32) -> f32
//	%c = toy.constant {value = 1.0 : f32} : () -> f32
//	toy.yield %x : f32
//	toy.reducer private @sum {commutative} identity {...} combine(%a: f32, %b: f32) {...}
//	%r = toy.apply %g src(%x) dst(%y, %z) : (T, T, T, T) -> T edge(%s: f32) {...}
//
// With several variadic operand groups, those from the first variadic one on are
// written by name. Empty groups and regions are left out.
type OpDef struct {
	Name, Doc  string
	Operands   []ValueDef
	Results    []ValueDef // at most one is variadic or optional
	Properties []PropertyDef
	Regions    []RegionDef
	Traits     Trait
	Parents    []string // the names of the ops that may hold this one; empty allows any

	// Effects lists all that the op does to memory. An op with no effects that is
	// neither [Pure] nor [RecursiveEffects] may do anything, and is left alone.
	Effects []Effect

	// Verify checks meaning. It runs after all that is declared here has been
	// checked and the nested ops have verified, so it may index freely. An
	// error without a place is reported as [Operation.Errorf] would.
	Verify func(op Operation) error

	// SymbolUses checks the op's references with [Operation.LookupSymbol]. It
	// runs after every op in the enclosing symbol table has verified.
	SymbolUses func(op Operation) error

	// Fold returns a replacement for each result, or nil. It must not change the
	// IR. constants has an entry for each operand, nil unless it is constant.
	Fold func(op Operation, constants []Attribute) []FoldResult

	// Canonicalize holds the patterns for upstream's canonicalize pass. Their
	// Root is this op, and may be left empty.
	Canonicalize []Pattern
}

// A ValueDef declares a group of operands or results: just one, unless it is
// Variadic (any number) or Optional (none or one).
type ValueDef struct {
	Name               string
	Type               TypeConstraint
	Variadic, Optional bool
}

func (v ValueDef) varies() bool { return v.Variadic || v.Optional }

// A PropertyDef declares an inherent attribute, which [Operation.Attr] reads.
type PropertyDef struct {
	Name       string
	Constraint AttrConstraint
	Optional   bool
}

// A RegionDef declares a region of one block.
type RegionDef struct {
	Name       string
	Optional   bool   // it may have no block
	Terminator string // the op that must end the block; empty allows any
}

// A FoldResult is an existing value or a constant. Set just one field.
type FoldResult struct {
	Value Value
	Attr  Attribute
}

// A Trait is a set of facts about an op that upstream passes act on. Combine
// traits with |.
type Trait uint

// The traits.
const (
	// Terminator ends a block. Make it Pure too, or an op with RecursiveEffects
	// that holds it is never dead.
	Terminator = Trait(capi.TraitTerminator)
	// IsolatedFromAbove forbids the op's regions to use values from outside.
	IsolatedFromAbove = Trait(capi.TraitIsolatedFromAbove)
	// NoTerminator lets the op's blocks end with any op.
	NoTerminator = Trait(capi.TraitNoTerminator)
	// Symbol adds the properties sym_name and, optionally, sym_visibility.
	Symbol = Trait(capi.TraitSymbol)
	// SymbolTable makes the op's one region a scope of symbols.
	SymbolTable = Trait(capi.TraitSymbolTable)
	// ConstantLike is for an op with no operands and one result, whose value is
	// its first property. It folds to that without a Fold function.
	ConstantLike = Trait(capi.TraitConstantLike)
	// Commutative lets operands be reordered; folding moves constants last.
	Commutative = Trait(capi.TraitCommutative)
	// Pure ops have no effects and cannot fail, so they may be merged, hoisted
	// and erased. With RecursiveEffects, that holds if it does of the nested ops.
	Pure = Trait(capi.TraitPure)
	// RecursiveEffects adds the effects of the nested ops to the op's own.
	RecursiveEffects = Trait(capi.TraitRecursiveEffects)
)

// An EffectKind is something done to memory.
type EffectKind int32

// The kinds of effect.
const (
	Read     EffectKind = capi.EffectRead
	Write    EffectKind = capi.EffectWrite
	Allocate EffectKind = capi.EffectAllocate
	Free     EffectKind = capi.EffectFree
)

// An Effect is something that an op does to memory.
type Effect struct {
	Kind EffectKind
	// On names an operand group, or the op's only result group. Empty stands for
	// any memory.
	On string
}

const segmentSizes = "operandSegmentSizes"

// Groups holds operands by the name of their group.
type Groups map[string][]Value

// Is reports whether op is an instance of d.
func (d *OpDef) Is(op Operation) bool { return op.Is(d.Name) }

// Group returns the operands in a group of an instance of d.
func (d *OpDef) Group(op Operation, name string) []Value {
	d.checkInstance(op)
	groups, err := d.operandGroups(op)
	if err != nil {
		misuse("%s %v", d.Name, err)
	}
	return groups[d.groupIndex(name)]
}

// Region returns the named region of an instance of d.
func (d *OpDef) Region(op Operation, name string) Region {
	d.checkInstance(op)
	i := slices.IndexFunc(d.Regions, func(r RegionDef) bool { return r.Name == name })
	if i < 0 {
		misuse("%s has no region %q", d.Name, name)
	}
	return op.Region(i)
}

// Spec describes an instance of d for [Builder.Create]: operands in declaration
// order, operandSegmentSizes if it needs them, and all its regions, empty.
// Groups that are left out are empty. It does not change attrs.
func (d *OpDef) Spec(c *Context, operands Groups, results []Type, attrs map[string]Attribute) OpSpec {
	for name := range operands {
		d.groupIndex(name)
	}
	spec := OpSpec{Name: d.Name, Results: results, Attrs: map[string]Attribute{}, Regions: len(d.Regions)}
	maps.Copy(spec.Attrs, attrs)
	var sizes []int32
	for _, group := range d.Operands {
		values := operands[group.Name]
		if err := group.checkSize("operand", len(values)); err != nil {
			misuse("%s %v", d.Name, err)
		}
		spec.Operands = append(spec.Operands, values...)
		sizes = append(sizes, int32(len(values)))
	}
	if d.isSegmented() {
		spec.Attrs[segmentSizes] = c.I32ArrayAttr(sizes...)
	}
	return spec
}

// Create inserts the op that [OpDef.Spec] describes.
func (d *OpDef) Create(b Builder, operands Groups, results []Type, attrs map[string]Attribute) Operation {
	return b.Create(d.Spec(b.Context(), operands, results, attrs))
}

func (d *OpDef) checkInstance(op Operation) {
	if op.Name() != d.Name {
		misuse("%s is not a %s", op.Name(), d.Name)
	}
}

func (d *OpDef) groupIndex(name string) int {
	i := slices.IndexFunc(d.Operands, func(v ValueDef) bool { return v.Name == name })
	if i < 0 {
		misuse("%s has no operand group %q", d.Name, name)
	}
	return i
}

func (d *OpDef) isSegmented() bool { return countVarying(d.Operands) > 1 }

func countVarying(groups []ValueDef) (n int) {
	for _, group := range groups {
		if group.varies() {
			n++
		}
	}
	return n
}
