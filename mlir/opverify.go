package mlir

import (
	"fmt"
	"slices"
	"strings"
)

// verifyStructure checks an op against its declaration.
func (d *OpDef) verifyStructure(op Operation, properties []PropertyDef) error {
	if err := verifyProperties(op, properties); err != nil {
		return err
	}
	operands, err := d.operandGroups(op)
	if err != nil {
		return err
	}
	if err := verifyTypes("operand", d.Operands, operands); err != nil {
		return err
	}
	results, err := splitGroups("result", d.Results, op.Results())
	if err != nil {
		return err
	}
	if err := verifyTypes("result", d.Results, results); err != nil {
		return err
	}
	if len(d.Parents) > 0 && !slices.ContainsFunc(d.Parents, op.Parent().Is) {
		return fmt.Errorf("must be directly inside %s", strings.Join(d.Parents, " or "))
	}
	return d.verifyRegions(op)
}

func verifyProperties(op Operation, properties []PropertyDef) error {
	for _, p := range properties {
		value := op.Attr(p.Name)
		if value.IsNil() && !p.Optional {
			return fmt.Errorf("requires property '%s'", p.Name)
		}
		if !value.IsNil() && p.Constraint.rejects(value) {
			return fmt.Errorf("property '%s' must be %s, but is %v", p.Name, p.Constraint.Description, value)
		}
	}
	return nil
}

func (d *OpDef) operandGroups(op Operation) ([][]Value, error) {
	if !d.isSegmented() {
		return splitGroups("operand", d.Operands, op.Operands())
	}
	attr := op.Attr(segmentSizes)
	if !attr.IsI32Array() || len(attr.I32s()) != len(d.Operands) {
		return nil, fmt.Errorf("requires property '%s' with %d sizes", segmentSizes, len(d.Operands))
	}
	sizes, total := mapSlice(attr.I32s(), func(n int32) int { return int(n) }), 0
	for _, size := range sizes {
		total += size
	}
	if total != op.NumOperands() || slices.Min(sizes) < 0 {
		return nil, fmt.Errorf("has %d operands, but '%s' is %v", op.NumOperands(), segmentSizes, sizes)
	}
	return cutGroups("operand", d.Operands, op.Operands(), sizes)
}

// splitGroups divides values among groups of which at most one varies in size.
func splitGroups(what string, groups []ValueDef, values []Value) ([][]Value, error) {
	fixed := len(groups) - countVarying(groups)
	if fixed == len(groups) && len(values) != fixed {
		return nil, fmt.Errorf("expects %s, but has %d", plural(fixed, what), len(values))
	}
	if len(values) < fixed {
		return nil, fmt.Errorf("expects at least %s, but has %d", plural(fixed, what), len(values))
	}
	return cutGroups(what, groups, values, mapSlice(groups, func(group ValueDef) int {
		if group.varies() {
			return len(values) - fixed
		}
		return 1
	}))
}

func cutGroups(what string, groups []ValueDef, values []Value, sizes []int) ([][]Value, error) {
	cut := make([][]Value, len(groups))
	for i, size := range sizes {
		if err := groups[i].checkSize(what, size); err != nil {
			return nil, err
		}
		cut[i], values = values[:size:size], values[size:]
	}
	return cut, nil
}

func (v ValueDef) checkSize(what string, size int) error {
	switch {
	case v.Variadic, size == 1, v.Optional && size == 0:
		return nil
	case v.Optional:
		return fmt.Errorf("expects at most one %s '%s', but has %d", what, v.Name, size)
	}
	return fmt.Errorf("expects one %s '%s', but has %d", what, v.Name, size)
}

func verifyTypes(what string, groups []ValueDef, values [][]Value) error {
	for i, group := range groups {
		for _, v := range values[i] {
			if group.Type.rejects(v.Type()) {
				return fmt.Errorf("%s '%s' must be %s, but is %v", what, group.Name, group.Type.Description, v.Type())
			}
		}
	}
	return nil
}

func (d *OpDef) verifyRegions(op Operation) error {
	if op.NumRegions() != len(d.Regions) {
		return fmt.Errorf("expects %s, but has %d", plural(len(d.Regions), "region"), op.NumRegions())
	}
	for i, region := range d.Regions {
		blocks := op.Region(i).Blocks()
		switch {
		case len(blocks) == 0 && region.Optional:
		case len(blocks) != 1:
			return fmt.Errorf("region '%s' must have one block, but has %d", region.Name, len(blocks))
		case region.Terminator != "" && !blocks[0].Terminator().Is(region.Terminator):
			return fmt.Errorf("region '%s' must end with %s", region.Name, region.Terminator)
		}
	}
	return nil
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
