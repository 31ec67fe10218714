// Command plugin, built with -buildmode=c-shared, is GraphfoldPlugin.so: it
// gives the stock mlir-opt Graphfold's dialects and passes.
package main

import (
	"github.com/graphfold/graphfold/dialect"
	"github.com/graphfold/graphfold/internal/triton"
	"github.com/graphfold/graphfold/internal/version"
	"github.com/graphfold/graphfold/mlir/plugin"
	"github.com/graphfold/graphfold/pass"
)

func init() {
	plugin.Serve("Graphfold", version.Number, append(dialect.All(), triton.Dialects()...), func() {
		pass.Register()
		triton.Register()
	})
}

func main() {}
