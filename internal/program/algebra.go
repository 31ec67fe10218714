package program

import "github.com/graphfold/graphfold/internal/expr"

// An algebra is the regions of a reducer. It numbers its values by itself, so that programs can share it.
type algebra struct {
	name        string
	commutative bool
	regions     []body
	values      *Program // has only their types
	key         key
}

func algebraOf(recorded *expr.Algebra) *algebra {
	if recorded.Shared != nil {
		if known, ok := recorded.Shared.Load().(*algebra); ok {
			return known
		}
	}
	a := &abstractor{Program: new(Program)}
	var regions []body
	for _, region := range recorded.Regions() {
		regions = append(regions, a.region(region, recorded.Params))
	}
	made := a.algebra(recorded.Name, recorded.Commutative, regions)
	if recorded.Shared != nil {
		recorded.Shared.Store(made)
	}
	return made
}

// algebra joins regions, which must be all that the abstractor has made.
func (a *abstractor) algebra(name string, commutative bool, regions []body) *algebra {
	made := &algebra{name: name, commutative: commutative, regions: regions, values: a.Program}
	made.key.flag(commutative)
	made.key.types(a.types)
	made.key.int(len(regions))
	for i := range regions {
		made.key.body(&regions[i])
	}
	return made
}
