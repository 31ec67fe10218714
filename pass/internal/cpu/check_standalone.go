package cpu

import (
	"strings"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/dialect/gftask"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// CheckStandalone refuses host code that needs Graphfold's runtime, which upstream's conversions would leave half lowered.
var CheckStandalone = mlir.Pass{
	Name: "gf-check-standalone", Anchor: "builtin.module",
	Doc: "Refuse tasks, stacks and services, which have no form in the llvm dialect",
	Run: func(module mlir.Operation, _ mlir.Options) error {
		for _, function := range module.Region(0).First().Operations() {
			if !function.Is("func.func") || !function.Attr(launches.EntryAttr).IsNil() {
				continue
			}
			if ops := edit.All(function, needsRuntime); len(ops) > 0 {
				return ops[0].Errorf("cannot be lowered to llvm: only Graphfold's runtime has tasks, stacks and services, and it takes them from the cpu stage")
			}
		}
		return nil
	},
}

func needsRuntime(op mlir.Operation) bool {
	dialect, _, _ := strings.Cut(op.Name(), ".")
	return dialect == gf.Dialect.Name || dialect == gftask.Dialect.Name || dialect == gfstorage.Dialect.Name
}
