package api

import (
	"fmt"
	"math/big"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/ahead"
	"github.com/graphfold/graphfold/internal/expr"
)

// An argument is a Value from a script, with the name by which errors call it.
// Each method that reads it as a type raises a TypeError for any other.
type argument struct {
	call  *call
	name  string
	value Value
}

func (a argument) given() bool { return a.value != nil }

func (a argument) refuse(wanted string) {
	if n, ok := holds[*ahead.Number](a.value); ok {
		check(n.Unknown(a.name))
	}
	raise(TypeError, "%s must be %s, not %s", a.name, wanted, a.call.host.TypeName(a.value))
}

// as returns an argument that must be of one Go type.
func as[T any](a argument, wanted string) T {
	v, ok := a.value.(T)
	if !ok {
		a.refuse(wanted)
	}
	return v
}

// holds returns the state of an instance of the class that State belongs to.
func holds[State any](v Value) (state State, ok bool) {
	if instance, isInstance := v.(*Instance); isInstance {
		state, ok = instance.State.(State)
	}
	return state, ok
}

func stateOf[State any](a argument, wanted string) State {
	state, ok := holds[State](a.value)
	if !ok {
		a.refuse(wanted)
	}
	return state
}

func (a argument) bool() bool { return as[bool](a, "True or False") }

func (a argument) string() string { return as[string](a, "a str") }

func (a argument) callable() Object { return as[Object](a, "a function") }

func (a argument) tensor() *fold.Tensor { return stateOf[*fold.Tensor](a, "a tensor") }

// optionalTensor returns nil for None.
func (a argument) optionalTensor() *fold.Tensor {
	if !a.given() {
		return nil
	}
	return a.tensor()
}

func (a argument) graph() *fold.Graph { return stateOf[*fold.Graph](a, "a gf.Graph") }

// dtype returns a dtype, or for None the fallback.
func (a argument) dtype(fallback fold.DType) fold.DType {
	if !a.given() && fallback != 0 {
		return fallback
	}
	return stateOf[fold.DType](a, "a dtype such as gf.float32")
}

// int reads an int, or the value of an integer tensor with no axes.
func (a argument) int() int {
	if t, ok := holds[*fold.Tensor](a.value); ok && t.DType().IsInteger() && len(t.Shape()) == 0 {
		return int(a.call.item(t).(int64))
	}
	if n, ok := holds[*ahead.Number](a.value); ok && !n.IsFloat() {
		return int(must(n.Int(a.name, a.call.site())))
	}
	a.checkWidth()
	return int(as[int64](a, "an int"))
}

func (a argument) checkWidth() {
	if n, ok := a.value.(*big.Int); ok {
		raise(ValueError, "%s is %s, which does not fit 64 bits", a.name, n)
	}
}

// naturalDType returns the dtype that a Python number makes, or 0 for any other value.
func naturalDType(v Value) fold.DType {
	switch v := v.(type) {
	case expr.Number:
		return v.Natural
	case bool:
		return fold.Bool
	case int64:
		return fold.Int64
	case float64:
		return fold.Float32
	case complex128:
		return fold.Complex64
	}
	return 0
}

func (a argument) number() Value {
	if a.checkWidth(); naturalDType(a.value) == 0 {
		a.refuse("a number")
	}
	return a.value
}

// float reads a real number, or the value of a tensor of one.
func (a argument) float() float64 {
	if t, ok := holds[*fold.Tensor](a.value); ok {
		return asFloat(a.call.item(t))
	}
	if naturalDType(a.number()).IsComplex() {
		a.refuse("a real number")
	}
	return asFloat(a.value)
}

// dynamic returns the argument with a number that gf build leaves dynamic in the form that fold takes.
func (a argument) dynamic() argument {
	if n, ok := holds[*ahead.Number](a.value); ok {
		a.value = n.Operand()
	}
	return a
}

// asOperand returns a tensor or a number, or nil if the argument is neither.
func (a argument) asOperand() fold.Operand {
	if t, ok := holds[*fold.Tensor](a.value); ok {
		return t
	}
	a = a.dynamic()
	if a.checkWidth(); naturalDType(a.value) == 0 {
		return nil
	}
	return a.value
}

func (a argument) operand() fold.Operand {
	x := a.asOperand()
	if x == nil {
		a.refuse("a tensor or a number")
	}
	return x
}

// lifted returns a tensor, and makes one with no axes of a number.
func (a argument) lifted() *fold.Tensor {
	x := a.operand()
	if t, ok := x.(*fold.Tensor); ok {
		return t
	}
	return fold.Full(naturalDType(x), x)
}

// opened returns the argument's value, with a container as a Tuple, List or Dict.
func (a argument) opened() Value {
	if o, ok := a.value.(Object); ok {
		return fromHost(a.call.host.Open(o))
	}
	return a.value
}

func (a argument) isDict() bool {
	_, ok := a.opened().(Dict)
	return ok
}

// sequence returns the items of a list, tuple or range.
func (a argument) sequence() ([]Value, bool) {
	switch items := a.opened().(type) {
	case Tuple:
		return items, true
	case List:
		return items, true
	}
	return nil, false
}

// at names an item of the argument.
func (a argument) at(key any, item Value) argument {
	return argument{a.call, fmt.Sprintf("%s[%#v]", a.name, key), item}
}

// tensors reads a list or tuple of tensors; if optional is set, None gives nil.
func (a argument) tensors(optional bool) []*fold.Tensor {
	return each(a, "a list or tuple of tensors", func(item argument) *fold.Tensor {
		if optional && !item.given() {
			return nil
		}
		return item.tensor()
	})
}

// each reads the items of a sequence.
func each[T any](a argument, wanted string, read func(argument) T) []T {
	items, ok := a.sequence()
	if !ok {
		a.refuse(wanted)
	}
	values := make([]T, len(items))
	for i, item := range items {
		values[i] = read(a.at(i, item))
	}
	return values
}

// ints reads a sequence of ints, or one int.
func (a argument) ints() []int {
	items, ok := a.sequence()
	if !ok {
		return []int{a.int()}
	}
	numbers := make([]int, len(items))
	for i, item := range items {
		if n, ok := item.(int64); ok {
			numbers[i] = int(n)
		} else {
			numbers[i] = a.at(i, item).int()
		}
	}
	return numbers
}

// spreadInts reads a *rest parameter that holds ints, or one sequence of them.
func (a argument) spreadInts() []int {
	if rest := a.value.(Tuple); len(rest) == 1 {
		a.value = rest[0]
	}
	return a.ints()
}

// entries calls visit for each item of a dict whose keys are strings.
func (a argument) entries(visit func(key string, item argument)) {
	dict, ok := a.opened().(Dict)
	if !ok {
		a.refuse("a dict")
	}
	for _, entry := range dict {
		key := argument{a.call, "a key of " + a.name, entry.Key}.string()
		visit(key, a.at(key, entry.Value))
	}
}
