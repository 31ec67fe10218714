// Command toyplugin is the toy dialect as a plugin for mlir-opt.
package main

import (
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/internal/toy"
	"github.com/graphfold/graphfold/mlir/plugin"
)

func init() { plugin.Serve("toy", "1.0", []*mlir.Dialect{toy.Dialect}, toy.RegisterPasses) }

func main() {}
