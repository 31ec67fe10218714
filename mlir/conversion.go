package mlir

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/capi"
)

// A Conversion rewrites illegal ops until none is left. Where a converted value
// meets an unconverted user, it leaves a builtin.unrealized_conversion_cast.
//
// Legality is decided by the first of these that speaks of an op: IsLegal, the
// lists of ops, ConvertFunctions, the lists of dialects. Ops that patterns
// create must be legal, or be converted in turn.
type Conversion struct {
	LegalDialects, IllegalDialects []string
	LegalOps, IllegalOps           []string

	// IsLegal decides for each op of the names that it has as keys.
	IsLegal map[string]func(Operation) bool

	// ConvertType returns the type that replaces t: t itself to keep it, and nil
	// if there is none. Without it all types are kept.
	ConvertType func(t Type) Type

	// ConvertFunctions applies ConvertType to func.func, func.call and func.return.
	ConvertFunctions bool

	// Full fails on ops of undecided legality, which are otherwise left alone.
	Full bool

	// Patterns get their converted operands from [Rewriter.Operands].
	Patterns []Pattern
}

// Apply converts op and the ops nested in it.
func (v Conversion) Apply(op Operation) error {
	c := op.Context()
	run := driverRun{conversion: &v}
	defer run.release()
	callback := run.callback(func(call capi.Call) (result capi.Answer) {
		err := protect(func() error {
			result = v.respond(c, call)
			return nil
		})
		if err != nil && run.err == nil {
			run.err = op.Location().Errorf("in a conversion: %w", err)
		}
		return result
	})
	if v.ConvertFunctions && !capi.IsThreaded(c.raw) {
		capi.LoadDialect(c.raw, "func")
	}
	raw := capi.NewConversion(c.raw, callback, v.ConvertFunctions && capi.IsDialectLoaded(c.raw, "func"))
	defer raw.Destroy()
	if err := run.addPatterns(c, v.Patterns, raw.AddPattern); err != nil {
		return err
	}
	return run.finish(c, fmt.Sprintf("cannot convert %s", op.Name()), func() bool { return raw.Apply(op.raw, v.Full) })
}

func (v *Conversion) respond(c *Context, call capi.Call) capi.Answer {
	if call.Hook() == capi.HookLegality {
		return v.legality(operationOf(call))
	}
	converted := v.convert(c.typ(*call.Type()))
	if converted.IsNil() {
		return capi.No
	}
	*call.Type() = c.rawType(converted)
	return capi.Yes
}

func (v *Conversion) convert(t Type) Type {
	if v.ConvertType == nil {
		return t
	}
	return v.ConvertType(t)
}

func (v *Conversion) legality(op Operation) capi.Answer {
	name := op.Name()
	dialect, _, _ := strings.Cut(name, ".")
	switch {
	case v.IsLegal[name] != nil:
		return yesIf(v.IsLegal[name](op))
	case slices.Contains(v.IllegalOps, name):
		return capi.No
	case slices.Contains(v.LegalOps, name):
		return capi.Yes
	case v.ConvertFunctions && name == "func.func":
		signature := op.Attr("function_type").TypeValue()
		return yesIf(v.keeps(signature.Inputs()) && v.keeps(signature.Results()))
	case v.ConvertFunctions && (name == "func.call" || name == "func.return"):
		return yesIf(v.keeps(TypesOf(op.Operands())) && v.keeps(TypesOf(op.Results())))
	case slices.Contains(v.IllegalDialects, dialect):
		return capi.No
	case slices.Contains(v.LegalDialects, dialect), name == "builtin.module":
		return capi.Yes
	}
	return capi.Undecided
}

func (v *Conversion) keeps(types []Type) bool {
	return !slices.ContainsFunc(types, func(t Type) bool { return v.convert(t) != t })
}

func yesIf(condition bool) capi.Answer {
	if condition {
		return capi.Yes
	}
	return capi.No
}
