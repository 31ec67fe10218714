package mlir_test

import (
	"fmt"
	"log"
	"unsafe"

	"github.com/graphfold/graphfold/mlir"
)

// This example defines a dialect and a pass that lowers it, then compiles a
// function that uses the dialect, loads it and calls it.
func Example() {
	square := &mlir.OpDef{
		Name:     "demo.square",
		Doc:      "Multiplies a float by itself.",
		Operands: []mlir.ValueDef{{Name: "x", Type: mlir.AnyFloat}},
		Results:  []mlir.ValueDef{{Name: "result", Type: mlir.AnyFloat}},
		Traits:   mlir.Pure,
		Verify: func(op mlir.Operation) error {
			if op.Operand(0).Type() != op.Result(0).Type() {
				return op.Errorf("must keep its operand's type")
			}
			return nil
		},
	}
	demo := &mlir.Dialect{Name: "demo", Ops: []*mlir.OpDef{square}}

	lowerSquare := mlir.Pattern{
		Root: square.Name,
		Rewrite: func(op mlir.Operation, r *mlir.Rewriter) (bool, error) {
			x := op.Operand(0)
			product := r.Create(mlir.OpSpec{
				Name:     "arith.mulf",
				Operands: []mlir.Value{x, x},
				Results:  []mlir.Type{x.Type()},
			})
			r.ReplaceOp(op, product.Result(0))
			return true, nil
		},
	}
	mlir.RegisterPass(mlir.Pass{
		Name:      "demo-lower",
		Doc:       "Lower demo to arith",
		DependsOn: []string{"arith"},
		Run: func(op mlir.Operation, _ mlir.Options) error {
			return mlir.ApplyGreedily(op, lowerSquare)
		},
	})

	ctx := mlir.NewContext(demo)
	defer ctx.Close()
	module, err := ctx.Parse(`
		func.func @square_in_place(%p: !llvm.ptr) {
		  %x = llvm.load %p : !llvm.ptr -> f32
		  %y = demo.square %x : (f32) -> f32
		  llvm.store %y, %p : f32, !llvm.ptr
		  return
		}`)
	check(err)
	check(module.RunPipeline("demo-lower,convert-arith-to-llvm,convert-func-to-llvm"))
	object, err := module.Compile(mlir.CompileOptions{})
	check(err)
	library, err := mlir.Load(object)
	check(err)

	x := float32(12)
	check(library.Call("square_in_place", unsafe.Pointer(&x)))
	check(library.Close())
	fmt.Println(x)
	// Output: 144
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
