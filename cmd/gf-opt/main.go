// Command gf-opt is mlir-opt with Graphfold's dialects and passes built in.
package main

import (
	"os"

	"github.com/graphfold/graphfold/dialect"
	"github.com/graphfold/graphfold/internal/triton"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass"
)

func main() {
	pass.Register()
	triton.Register()
	os.Exit(mlir.OptMain(os.Args, append(dialect.All(), triton.Dialects()...)...))
}
