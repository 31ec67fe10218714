package interp

import (
	"fmt"
	"strings"

	"github.com/go-python/gpython/py"
	"github.com/go-python/gpython/vm"
)

// frame is one activation of a unit.
type frame struct {
	py.Frame
	unit   *unit
	caller *frame
}

// intrinsic is an operation that bytecode calls with no arguments: it takes
// its operands straight from the running frame's stack.
type intrinsic struct {
	opaque
	in    *Interpreter
	arity int
	fn    func(operands []Value) Value
}

// M__call__ makes the intrinsic callable by the VM, and turns a panic into the VM's kind of error.
func (i *intrinsic) M__call__(py.Tuple, py.StringDict) (result py.Object, err error) {
	defer func() {
		if result == nil {
			err = py.ExceptionInfo{Type: py.BaseException, Value: recovered(recover())}
		}
	}()
	f := i.in.top
	base := len(f.Stack) - i.arity
	result = i.fn(f.Stack[base:len(f.Stack):len(f.Stack)])
	f.Stack = f.Stack[:base]
	return result, nil
}

func (in *Interpreter) newFrame(u *unit, closure Tuple) *frame {
	const initialStack = 6
	locals, variables := len(u.locals), len(u.locals)+len(u.cells)+len(u.free)
	slots := make([]Value, variables, variables+initialStack)
	copy(slots[locals+len(u.cells):], closure)
	return &frame{unit: u, Frame: py.Frame{
		Code: &u.code, Globals: u.module.globals, Builtins: in.builtins,
		LocalVars: slots[:locals], CellAndFreeVars: slots[locals:], Stack: slots[variables:],
	}}
}

// start runs a frame whose parameters are set, or wraps it in a generator.
func (in *Interpreter) start(f *frame) Value {
	for i, slot := range f.unit.cellSlots {
		f.CellAndFreeVars[i] = py.NewCell(f.LocalVars[slot])
	}
	if f.unit.generator {
		return newGenerator(in, f)
	}
	return in.run(f)
}

// run executes f until it returns or yields.
func (in *Interpreter) run(f *frame) Value {
	in.poll()
	if in.depth >= in.recursionLimit {
		throw(RecursionError, "maximum recursion depth exceeded")
	}
	f.caller, in.top = in.top, f
	in.depth++
	defer func() {
		in.top, f.caller = f.caller, nil
		in.depth--
	}()
	result, err := vm.RunFrame(&f.Frame)
	if info, ok := err.(py.ExceptionInfo); ok {
		panic(in.arrived(info.Value, info.Traceback))
	}
	check(err)
	return result
}

// arrived notes that an exception has reached the running frame, at the place
// that the VM's traceback gives.
func (in *Interpreter) arrived(value, traceback Value) *Exception {
	f, offset := in.top, traceback.(*py.Traceback).Lasti
	e, ok := value.(*Exception)
	if !ok {
		e = f.variableError(value.(*py.Exception), offset)
	}
	if e.reraised {
		e.reraised = false
		return e
	}
	if e.context == nil && len(e.traceback) == 0 {
		if handled := f.handled(offset); handled != e {
			e.context = handled
		}
	}
	if m := f.unit.module; !m.library {
		e.traceback = append(e.traceback, m.entry(f.unit.positions[offset].line, f.unit.name))
	}
	return e
}

func (in *Interpreter) reraise(e *Exception) {
	e.reraised = true
	panic(e)
}

// variableError translates the errors that the VM raises itself, all about unbound variables.
func (f *frame) variableError(e *py.Exception, offset int32) *Exception {
	message := fmt.Sprint(e.Args.(Tuple)[0])
	if e.Base != py.NameError && e.Base != py.UnboundLocalError {
		return Errorf(SystemError, "internal error: %s", message)
	}
	name := strings.Split(message, "'")[1]
	switch op := vm.OpCode(f.Code.Code[offset-3]); {
	case op == vm.LOAD_FAST || op == vm.DELETE_FAST || e.Base == py.UnboundLocalError:
		return Errorf(unboundLocalError, "cannot access local variable '%s' where it is not associated with a value", name)
	case absentBuiltins[name] != "":
		return Errorf(nameError, "%s is not supported; %s", name, absentBuiltins[name])
	}
	return Errorf(nameError, "%s", message)
}

// handled returns the exception being handled at an offset in f or by its callers, or nil.
func (f *frame) handled(offset int32) *Exception {
	if slot := f.unit.positions[offset].handling; slot != noSlot {
		return f.LocalVars[slot].(*Exception)
	}
	if f.caller == nil {
		return nil
	}
	return f.caller.handled(f.caller.Lasti)
}
