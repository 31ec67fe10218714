package conformance

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/testextent"
	"github.com/graphfold/graphfold/test/internal/generated"
)

// checkedOrder returns the order to which a run checks a reducer on the relations of a kind: choose picks among the orders of its families.
func (e extent) checkedOrder(kind string, reducer int, choose func([]int) int) int {
	if kind == "stored" {
		if e.checksThirdDerivatives(reductions[reducer]) {
			return 3
		}
		return storedOrder
	}
	var orders []int
	for _, i := range familiesOf(kind) {
		orders = append(orders, e.generatedOrder(i, reducer))
	}
	return choose(orders)
}

// The page takes its figures from the functions that tell the tests what to run, so it claims nothing that they leave out.
func TestSupportMatrix(t *testing.T) {
	kinds, names := []string{"stored"}, map[string][]string{}
	for _, relations := range families() {
		kind := kindOf(relations)
		if names[kind] == nil {
			kinds = append(kinds, kind)
		}
		for _, r := range relations {
			names[kind] = append(names[kind], r.name)
		}
	}
	matrix := "| reducer | " + strings.Join(kinds, " | ") + " |\n" + strings.Repeat("| --- ", len(kinds)+1) + "|\n"
	for k, reducer := range reductions {
		matrix += "| " + reducer.name
		for _, kind := range kinds {
			var orders []string
			for _, device := range []string{"cpu", "emulated"} {
				orders = append(orders, strconv.Itoa(extentOf(testextent.Full, device).checkedOrder(kind, k, slices.Min)))
				if extentOf(testextent.CI, device).checkedOrder(kind, k, slices.Max) == 0 {
					t.Errorf("CI has no graph of the kind %s with %s on %s", kind, reducer.name, device)
				}
			}
			matrix += " | " + strings.Join(orders, " / ")
		}
		matrix += " |\n"
	}
	graphs := "| column | graphs |\n| --- | --- |\n"
	for _, kind := range kinds[1:] {
		graphs += "| " + kind + " | " + strings.Join(names[kind], "; ") + " |\n"
	}
	generated.Check(t, "../../docs/support.md", map[string]string{"matrix": matrix, "graphs": graphs})
}
