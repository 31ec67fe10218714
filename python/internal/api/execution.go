package api

import "github.com/graphfold/graphfold/fold"

// An execution is a budget for a with statement.
type execution struct{ budget *fold.Budget }

// A budgetKey tells equal budgets, which are shared so that each counts what earlier blocks have left in memory.
type budgetKey struct {
	bytes int64
	dir   string
}

func executionClass() *Class {
	return class[execution]("Execution", "A memory budget, for a with statement.", []*Function{
		def("__enter__(self) -> None", "", func(c *call) Value {
			c.blocks.Enter(self[execution](c).budget)
			return nil
		}),
		def("__exit__(self, kind: Any, error: Any, traceback: Any) -> None", "", func(c *call) Value {
			c.blocks.Leave()
			return nil
		}),
	})
}

func executionFunctions() []*Function {
	return []*Function{def(`execution(memory: int | str = "2GiB", spill_dir: str | None = None) -> Execution`,
		"Keeps the work of a with statement inside so much memory, and the rest on disk.", func(c *call) Value {
			var key budgetKey
			if memory := c.arg("memory"); naturalDType(memory.value) == fold.Int64 {
				key.bytes = int64(memory.int())
			} else {
				memory.checkWidth()
				key.bytes = must(fold.ParseSize(as[string](memory, `an int or a str such as "2GiB"`)))
			}
			if dir := c.arg("spill_dir"); dir.given() {
				if key.dir = dir.string(); key.dir == "" {
					raise(ValueError, "spill_dir is empty; name a folder, or pass None")
				}
			}
			budget, _ := c.budgets.LoadOrStore(key, must(fold.NewBudget(key.bytes, key.dir)))
			return execution{budget.(*fold.Budget)}
		})}
}
