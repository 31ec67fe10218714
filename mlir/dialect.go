package mlir

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/graphfold/graphfold/capi"
)

// A Dialect declares ops, types and attributes, which MLIR then treats as it
// does its own. Their names are written in full, as in "toy.mul". Do not change
// a dialect or its parts after its first use.
type Dialect struct {
	Name, Doc string
	Types     []*TypeDef
	Attrs     []*AttrDef
	Ops       []*OpDef

	// DependsOn names dialects to load with this one: those whose ops its folds
	// and canonicalization patterns create.
	DependsOn []string

	// MaterializeConstant creates one [ConstantLike] op of type t for a value that
	// a fold gave, or returns nil. Without it, folds to constants have no effect.
	MaterializeConstant func(b Builder, value Attribute, t Type) Operation

	once     sync.Once
	problem  error
	declared capi.Dialect
	define   []func(capi.Context)
}

var identifier = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)

// RegisterDialects adds dialects to a registry that a host program owns.
// Packages that embed MLIR in another way need it; [NewContext] does not.
func RegisterDialects(registry capi.Registry, dialects ...*Dialect) {
	for _, d := range dialects {
		if d == nil {
			misuse("use of a nil dialect")
		}
		d.once.Do(d.declare)
		if d.problem != nil {
			misuse("dialect %q: %v", d.Name, d.problem)
		}
		if !d.declared.AddTo(registry) {
			misuse("the dialect name %q is taken", d.Name)
		}
	}
}

// declare makes the callbacks, which last as long as the process.
func (d *Dialect) declare() {
	if d.problem = protect(d.check); d.problem != nil {
		return
	}
	for _, t := range d.Types {
		verify := paramsCallback(t.Name, t.Verify)
		d.define = append(d.define, func(c capi.Context) { capi.DefineType(c, t.Name, verify) })
	}
	for _, a := range d.Attrs {
		verify := paramsCallback(a.Name, a.Verify)
		d.define = append(d.define, func(c capi.Context) { capi.DefineAttr(c, a.Name, verify) })
	}
	for _, op := range d.Ops {
		declaration := op.declare()
		d.define = append(d.define, func(c capi.Context) { capi.DefineOp(c, declaration) })
	}
	d.declared = capi.DeclareDialect(d.Name, capi.NewCallback(func(call capi.Call) capi.Answer {
		if call.Hook() == capi.HookMaterialize {
			return d.materialize(call)
		}
		c := contextOf(call)
		return answer(c.UnknownLoc(), d.load(c))
	}))
}

func (d *Dialect) check() error {
	if !identifier.MatchString(d.Name) || strings.Contains(d.Name, ".") {
		return errors.New("the name is malformed")
	}
	problems := []error{
		checkNames("type", d.Name+".", mapSlice(d.Types, func(t *TypeDef) string { return t.Name })),
		checkNames("attribute", d.Name+".", mapSlice(d.Attrs, func(a *AttrDef) string { return a.Name })),
		checkNames("op", d.Name+".", mapSlice(d.Ops, func(op *OpDef) string { return op.Name })),
	}
	for _, op := range d.Ops {
		if err := op.check(); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", op.Name, err))
		}
	}
	return errors.Join(problems...)
}

// checkNames requires distinct identifiers that follow a prefix.
func checkNames(what, prefix string, names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		rest, ok := strings.CutPrefix(name, prefix)
		if !ok || !identifier.MatchString(rest) {
			return fmt.Errorf("the %s name %q is not of the form %sname", what, name, prefix)
		}
		if seen[name] {
			return fmt.Errorf("the %s name %q is repeated", what, name)
		}
		seen[name] = true
	}
	return nil
}

func (d *Dialect) load(c *Context) error {
	for _, define := range d.define {
		define(c.raw)
	}
	for _, name := range d.DependsOn {
		if err := c.LoadDialect(name); err != nil {
			return fmt.Errorf("dialect %q depends on another: %w", d.Name, err)
		}
	}
	return nil
}

func (d *Dialect) materialize(call capi.Call) capi.Answer {
	if d.MaterializeConstant == nil {
		return capi.No
	}
	c := contextOf(call)
	scratch := &scope{ctx: c}
	defer scratch.closed.Store(true)
	at, t := c.location(call.Location()), c.typ(*call.Type())
	b := NewBuilder(scratch.block(call.Block()), at)

	var op Operation
	err := protect(func() error {
		op = d.MaterializeConstant(b, c.attr(call.Attrs()[0]), t)
		if op.IsNil() {
			return nil
		}
		if op != b.block.First() || !op.Next().IsNil() || !op.Has(ConstantLike) || op.NumResults() != 1 || op.Result(0).Type() != t {
			return fmt.Errorf("MaterializeConstant of %s must create just one constant, of type %v", d.Name, t)
		}
		return nil
	})
	return yesIf(answer(at, err) == capi.Yes && !op.IsNil())
}
