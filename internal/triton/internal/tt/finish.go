package tt

import (
	"crypto/sha256"
	"fmt"

	"strings"

	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// Finish simplifies a module of one tt.func, restates the ops that Triton refuses or would only
// approximate, names the function after its text, and returns that name and the module's text.
func Finish(module *mlir.Module, arch string) (name, text string, err error) {
	if err := module.RunPipeline("canonicalize,cse,canonicalize"); err != nil {
		return "", "", err
	}
	function, generic := module.Body().First(), mlir.PrintOptions{Generic: true}
	Legalize(function, arch)
	sum := sha256.Sum256([]byte(module.Print(generic)))
	name = fmt.Sprintf("%s_%x", function.Attr("sym_name").Str(), sum[:12])
	function.SetAttr("sym_name", module.Context().StringAttr(name))
	return name, module.Print(generic), module.Verify()
}

// libraryNames has the C name of each op that becomes a call of the vendor's library.
var libraryNames = map[string]string{
	"math.exp": "exp", "math.expm1": "expm1", "math.log": "log", "math.log1p": "log1p", "math.tanh": "tanh", "math.sin": "sin", "math.cos": "cos",
	"math.erf": "erf", "math.erfc": "erfc", "math.powf": "pow", "math.roundeven": "rint", "math.copysign": "copysign", "math.floor": "floor", "arith.remf": "fmod",
}

// Legalize restates the ops that Triton refuses or would only approximate.
func Legalize(root mlir.Operation, arch string) {
	var ops []mlir.Operation
	root.Walk(func(op mlir.Operation) {
		if op.NumResults() == 1 && op.NumOperands() > 0 && (std.IsFloat(op.Result(0)) || op.Is("arith.bitcast")) {
			ops = append(ops, op)
		}
	})
	for _, op := range ops {
		if legal := restate(std.On(mlir.NewBuilder(op.Block(), op.Location()).Before(op)), op, arch); !legal.IsNil() {
			op.Result(0).ReplaceAllUsesWith(legal)
			op.Erase()
		}
	}
}

// restate returns nil for an op that is fine as it is.
func restate(b std.Builder, op mlir.Operation, arch string) mlir.Value {
	ctx, t, x := b.Context(), op.Result(0).Type(), op.Operand(0)
	bits := std.Elem(op.Result(0)).BitWidth()
	divide := func(x, y mlir.Value) mlir.Value {
		return b.Op(map[int]string{32: "tt.precise_divf", 64: "arith.divf"}[bits], t, x, y)
	}
	root := func() mlir.Value { return b.Op(map[int]string{32: "tt.precise_sqrt", 64: "math.sqrt"}[bits], t, x) }
	switch name := libraryNames[op.Name()]; {
	case name != "":
		attrs := std.Attrs{"libname": ctx.StringAttr(""), "libpath": ctx.StringAttr(""), "pure": ctx.BoolAttr(true), "symbol": ctx.StringAttr(symbol(name, bits, arch))}
		return b.OpWith("tt.extern_elementwise", attrs, t, op.Operands()...)
	case op.Is("arith.negf"):
		return b.Mul(x, b.Like(x, -1))
	case op.Is("arith.bitcast"):
		return b.Op("tt.bitcast", t, x)
	case op.Is("arith.divf"):
		return divide(x, op.Operand(1))
	case op.Is("math.sqrt"):
		return root()
	case op.Is("math.rsqrt"):
		return divide(b.Like(x, 1), root())
	}
	return mlir.Value{}
}

func symbol(name string, bits int, arch string) string {
	switch {
	case strings.HasPrefix(arch, "gfx"):
		return fmt.Sprintf("__ocml_%s_f%d", name, bits)
	case bits == 32:
		return "__nv_" + name + "f"
	}
	return "__nv_" + name
}
