// Package dialect lists Graphfold's dialects, which are in the packages below it.
package dialect

import (
	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/dialect/gftask"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
)

// All returns the six dialects, from the top of the compiler down.
func All() []*mlir.Dialect {
	return []*mlir.Dialect{gftensor.Dialect, gf.Dialect, gfiter.Dialect, gfkernel.Dialect, gftask.Dialect, gfstorage.Dialect}
}
