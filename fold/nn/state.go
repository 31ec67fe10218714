package nn

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/fault"
)

// NamedParameters returns the parameters of a model by dotted name, such as
// "layers.0.weight": exported fields in lower case, positions in slices, and keys of maps.
func NamedParameters(model any) map[string]*fold.Tensor {
	named := map[string]*fold.Tensor{}
	var visit func(v reflect.Value, path []string, above []reflect.Value)
	visit = func(v reflect.Value, path []string, above []reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			if v.Type() != reflect.TypeFor[*fold.Tensor]() {
				if !slices.ContainsFunc(above, v.Equal) {
					visit(v.Elem(), path, append(above, v))
				}
			} else if v.CanInterface() && v.Interface().(*fold.Tensor).IsParameter() {
				named[strings.Join(path, ".")] = v.Interface().(*fold.Tensor)
			}
		case reflect.Interface:
			visit(v.Elem(), path, above)
		case reflect.Struct:
			for field, value := range v.Fields() {
				if field.IsExported() || field.Anonymous { // An embedded struct has exported fields even if its type is private.
					visit(value, append(path, strings.ToLower(field.Name)), above)
				}
			}
		case reflect.Slice, reflect.Array, reflect.Map:
			for key, value := range v.Seq2() {
				visit(value, append(path, fmt.Sprint(key)), above)
			}
		}
	}
	visit(reflect.ValueOf(model), nil, nil)
	return named
}

// Parameters returns the parameters of a model, sorted by name and each once.
func Parameters(model any) (parameters []*fold.Tensor) {
	named := NamedParameters(model)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if !slices.Contains(parameters, named[name]) {
			parameters = append(parameters, named[name])
		}
	}
	return parameters
}

// StateDict returns the present values of a model's parameters, which later steps do not change.
func StateDict(model any) map[string]*fold.Tensor {
	state := NamedParameters(model)
	for name, parameter := range state {
		state[name] = parameter.Detach()
	}
	return state
}

// LoadStateDict gives each parameter the value of its name, converted to its
// dtype. If strict, the names must be the same on both sides. On an error nothing changes.
func LoadStateDict(ctx context.Context, model any, state map[string]*fold.Tensor, strict bool) error {
	named := NamedParameters(model)
	if missing, unexpected := onlyIn(named, state), onlyIn(state, named); strict && len(missing)+len(unexpected) > 0 {
		return fault.Value("the state does not match the model: it lacks %q, and has the unexpected %q", missing, unexpected)
	}
	var parameters, values []*fold.Tensor
	for _, name := range slices.Sorted(maps.Keys(named)) {
		value, given := state[name]
		switch parameter := named[name]; {
		case !given:
		case value.Err() != nil:
			return value.Err()
		case !slices.Equal(value.Shape(), parameter.Shape()):
			return fault.Value("%q is %s in the model, but %s in the state", name, parameter, value)
		default:
			parameters, values = append(parameters, parameter), append(values, value.AsType(parameter.DType()))
		}
	}
	return fold.Assign(ctx, parameters, values)
}

func onlyIn(these, others map[string]*fold.Tensor) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(these)), func(name string) bool {
		_, found := others[name]
		return found
	})
}
