package mlir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/capi"
)

// properties returns the declared properties, then those that the op implies.
func (d *OpDef) properties() []PropertyDef {
	all := slices.Clone(d.Properties)
	imply := func(p PropertyDef) {
		if !slices.ContainsFunc(all, func(declared PropertyDef) bool { return declared.Name == p.Name }) {
			all = append(all, p)
		}
	}
	if d.Traits&Symbol != 0 {
		imply(PropertyDef{Name: "sym_name", Constraint: AnyStringAttr})
		imply(PropertyDef{Name: "sym_visibility", Constraint: AnyStringAttr, Optional: true})
	}
	if d.isSegmented() {
		imply(PropertyDef{Name: segmentSizes, Constraint: AnyI32ArrayAttr})
	}
	return all
}

func valueName(v ValueDef) string       { return v.Name }
func propertyName(p PropertyDef) string { return p.Name }
func regionName(r RegionDef) string     { return r.Name }

// check finds mistakes in the declaration itself.
func (d *OpDef) check() error {
	keywords := mapSlice(d.Regions, regionName)
	if d.isSegmented() {
		keywords = append(keywords, mapSlice(d.Operands, valueName)...)
	}
	problems := []error{
		checkNames("operand", "", mapSlice(d.Operands, valueName)),
		checkNames("property", "", mapSlice(d.Properties, propertyName)),
		checkNames("region or operand group", "", keywords),
	}
	require := func(ok bool, rule string) {
		if !ok {
			problems = append(problems, errors.New(rule))
		}
	}
	require(countVarying(d.Results) <= 1, "only one result group may be variadic or optional")
	require(d.Traits&Pure == 0 || len(d.Effects) == 0, "a Pure op cannot have effects")
	require(d.Traits&SymbolTable == 0 || len(d.Regions) == 1 && !d.Regions[0].Optional, "a SymbolTable needs just one region")
	if d.Traits&ConstantLike != 0 {
		require(len(d.Operands) == 0 && len(d.Results) == 1 && !d.Results[0].varies() && len(d.Properties) > 0 && !d.Properties[0].Optional,
			"a ConstantLike op needs no operands, one result, and its value as a required first property")
	}
	for _, effect := range d.Effects {
		_, ok := d.effectTarget(effect)
		require(ok, fmt.Sprintf("an effect is on %q, which is neither an operand group nor the only result group", effect.On))
	}
	for _, p := range d.Canonicalize {
		require(p.Root == "" || p.Root == d.Name, "a canonicalization pattern has another root")
		problems = append(problems, p.check())
	}
	return errors.Join(problems...)
}

func (d *OpDef) effectTarget(e Effect) (target int32, ok bool) {
	if e.On == "" {
		return capi.OnAnything, true
	}
	if i := slices.Index(mapSlice(d.Operands, valueName), e.On); i >= 0 {
		return int32(i), true
	}
	return capi.OnResults, len(d.Results) == 1 && d.Results[0].Name == e.On
}

// declare describes the op to the shim, with callbacks that last as long as the process.
func (d *OpDef) declare() *capi.OpDeclaration {
	hooks := &opHooks{def: d, properties: d.properties(), patterns: mapSlice(d.Canonicalize, canonicalizer)}
	declaration := &capi.OpDeclaration{
		Name:       d.Name,
		Callback:   capi.NewCallback(hooks.respond),
		Traits:     capi.Trait(d.Traits),
		HasResults: len(d.Results) > 0,
		HasFold:    d.Fold != nil,
		Operands:   mapSlice(d.Operands, valueName),
		Properties: mapSlice(hooks.properties, propertyName),
		Regions:    mapSlice(d.Regions, regionName),
		Variadic:   make([]int32, len(d.Operands)),
	}
	for i, group := range d.Operands {
		if group.varies() {
			declaration.Variadic[i] = 1
		}
	}
	for _, effect := range d.Effects {
		target, _ := d.effectTarget(effect)
		declaration.Effects = append(declaration.Effects, int32(effect.Kind), target)
	}
	return declaration
}

func canonicalizer(p Pattern) capi.Callback {
	return capi.NewCallback(func(call capi.Call) capi.Answer {
		at := operationOf(call).Location()
		result, err := p.apply(call, nil)
		if err != nil {
			report(at, err)
		}
		return result
	})
}

// opHooks answers MLIR's questions about the instances of an op.
type opHooks struct {
	def        *OpDef
	properties []PropertyDef
	patterns   []capi.Callback
}

func (h *opHooks) respond(call capi.Call) capi.Answer {
	switch call.Hook() {
	case capi.HookCanonicalize:
		for i, rewrite := range h.patterns {
			capi.AddPattern(call.Patterns(), h.def.Name, h.def.Canonicalize[i].Benefit, rewrite)
		}
		return capi.Yes
	case capi.HookFold:
		var folded bool
		result := h.run(call, func(op Operation) (err error) {
			folded, err = h.fold(op, call)
			return err
		})
		return yesIf(result == capi.Yes && folded)
	case capi.HookVerifyStructure:
		return h.run(call, func(op Operation) error { return h.def.verifyStructure(op, h.properties) })
	case capi.HookVerifySymbolUses:
		return h.run(call, h.def.SymbolUses)
	}
	return h.run(call, h.def.Verify)
}

func (h *opHooks) run(call capi.Call, hook func(Operation) error) capi.Answer {
	if hook == nil {
		return capi.Yes
	}
	op := operationOf(call)
	at := op.Location()
	return answer(at, blame(h.def.Name, at, protect(func() error { return hook(op) })))
}

func (h *opHooks) fold(op Operation, call capi.Call) (bool, error) {
	c := op.Context()
	results := h.def.Fold(op, mapSlice(call.Attrs(), c.attr))
	if len(results) == 0 {
		return false, nil
	}
	if len(results) != op.NumResults() {
		return false, fmt.Errorf("folded to %d results, but has %d", len(results), op.NumResults())
	}
	for i, result := range results {
		switch {
		case result.Value.IsNil() == result.Attr.IsNil():
			return false, fmt.Errorf("must fold result %d to either a value or an attribute", i)
		case result.Value.IsNil():
			call.Folded()[i] = c.rawAttr(result.Attr)
		case result.Value.Type() != op.Result(i).Type() || result.Value.isDefinedIn(op):
			return false, fmt.Errorf("must fold result %d to a value of type %v from outside the op", i, op.Result(i).Type())
		default:
			call.Values()[i] = op.scope.rawValue(result.Value)
		}
	}
	return true, nil
}
