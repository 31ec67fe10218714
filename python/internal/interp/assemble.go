package interp

import (
	"slices"

	"github.com/go-python/gpython/py"
	"github.com/go-python/gpython/vm"
)

// instruction is one VM operation, before names and jumps are resolved.
type instruction struct {
	op       vm.OpCode
	arg      int
	name     string // for LOAD_NAME, STORE_NAME, DELETE_NAME and LOAD_CLOSURE
	target   *label
	closure  *unit // for MAKE_CLOSURE, which pushes the cells that this unit needs
	position position
}

// position says where in the source an instruction is.
type position struct {
	line     int
	handling int // the local slot of the exception being handled there, or noSlot
}

const noSlot = -1

type label struct{ index int }

// unit is the code of a module, class body, function or comprehension.
type unit struct {
	*scope
	module       *Module
	name         string
	qualified    string
	signature    signature
	generator    bool
	instructions []instruction
	code         py.Code
	positions    []position // by the offset at which an instruction ends
	cellSlots    []int      // for each cell, the local slot of its initial value
}

func (u *unit) constant(v Value) int {
	u.code.Consts = append(u.code.Consts, v)
	return len(u.code.Consts) - 1
}

// intern returns the index of name in names, adding it if need be.
func intern(names *[]string, name string) int {
	if i := slices.Index(*names, name); i >= 0 {
		return i
	}
	*names = append(*names, name)
	return len(*names) - 1
}

// variableOps gives the local, cell and global forms of each access to a name.
var variableOps = map[vm.OpCode][3]vm.OpCode{
	vm.LOAD_NAME:   {vm.LOAD_FAST, vm.LOAD_DEREF, vm.LOAD_GLOBAL},
	vm.STORE_NAME:  {vm.STORE_FAST, vm.STORE_DEREF, vm.STORE_GLOBAL},
	vm.DELETE_NAME: {vm.DELETE_FAST, vm.DELETE_DEREF, vm.DELETE_GLOBAL},
}

// cellIndex numbers the unit's own cells first and its free variables after them.
func (u *unit) cellIndex(name string) int {
	if i := slices.Index(u.free, name); i >= 0 {
		return len(u.cells) + i
	}
	return slices.Index(u.cells, name)
}

// lower turns a symbolic instruction into the operations that the VM runs.
func (u *unit) lower(in instruction) []instruction {
	with := func(op vm.OpCode, arg int) instruction {
		return instruction{op: op, arg: arg, position: in.position}
	}
	if in.closure != nil {
		var out []instruction
		for _, name := range in.closure.free {
			out = append(out, with(vm.LOAD_CLOSURE, u.cellIndex(name)))
		}
		return append(out, with(vm.BUILD_TUPLE, len(out)))
	}
	if in.name == "" {
		return []instruction{in}
	}
	ops := variableOps[in.op]
	switch owner := u.owner(in.name); {
	case in.op == vm.LOAD_CLOSURE:
		in = with(in.op, u.cellIndex(in.name))
	case owner == nil:
		in = with(ops[2], intern(&u.code.Names, in.name))
	case u.cellIndex(in.name) >= 0:
		in = with(ops[1], u.cellIndex(in.name))
	default:
		in = with(ops[0], slices.Index(u.locals, in.name))
	}
	return []instruction{in}
}

// assemble produces the bytecode, once every scope of the module is resolved.
func (u *unit) assemble() {
	var flat []instruction
	starts := make([]int, len(u.instructions))
	for i, in := range u.instructions {
		starts[i] = len(flat)
		flat = append(flat, u.lower(in)...)
	}
	const plainSize, largestArg = 3, 0xFFFF
	wide := plainSize*len(flat) > largestArg
	offsets := make([]int, len(flat)+1)
	for i, in := range flat {
		size := 1
		if in.op.HAS_ARG() {
			size = plainSize
			if wide {
				size *= 2
			}
		}
		offsets[i+1] = offsets[i] + size
	}
	var bytecode []byte
	u.positions = make([]position, offsets[len(flat)]+1)
	for i, in := range flat {
		if in.target != nil {
			in.arg = offsets[starts[in.target.index]]
			if in.op == vm.SETUP_EXCEPT {
				in.arg -= offsets[i+1]
			}
		}
		if wide && in.op.HAS_ARG() {
			bytecode = append(bytecode, byte(vm.EXTENDED_ARG), byte(in.arg>>16), byte(in.arg>>24))
		}
		bytecode = append(bytecode, byte(in.op))
		if in.op.HAS_ARG() {
			bytecode = append(bytecode, byte(in.arg), byte(in.arg>>8))
		}
		u.positions[len(bytecode)] = in.position
	}
	u.code.Code, u.code.Varnames, u.code.Cellvars, u.code.Freevars = string(bytecode), u.locals, u.cells, u.free
	for _, name := range u.cells {
		u.cellSlots = append(u.cellSlots, slices.Index(u.locals, name))
	}
	u.instructions = nil
}
