package interp

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

func length(v Value) int {
	switch v := v.(type) {
	case Str:
		return utf8.RuneCountInString(string(v))
	case Tuple:
		return len(v)
	case *List:
		return len(v.Items)
	case *Dict:
		return v.count
	case *set:
		return v.members.count
	}
	result := callSpecial(v, "__len__")
	if result == nil {
		throw(TypeError, "object of type '%s' has no len()", TypeName(v))
	}
	if asInt(result) < 0 {
		throw(ValueError, "__len__() should return >= 0")
	}
	return asInt(result)
}

func contains(container, item Value) bool {
	switch c := container.(type) {
	case Str:
		return strings.Contains(string(c), asString(item))
	case *Dict:
		return c.get(item) != nil
	case *set:
		return c.has(item)
	}
	if result := callSpecial(container, "__contains__", item); result != nil {
		return truth(result)
	}
	return yields(container, item)
}

func yields(iterable, item Value) bool {
	for candidate := range each(iterable) {
		if equal(candidate, item, 0) {
			return true
		}
	}
	return false
}

// span is the positions that a slice selects.
type span struct{ start, stop, step, count int }

func newSpan(start, stop, step int) span {
	s := span{start: start, stop: stop, step: step}
	var count uint
	if step > 0 && start < stop {
		count = (uint(stop-start)-1)/uint(step) + 1
	} else if step < 0 && start > stop {
		count = (uint(start-stop)-1)/uint(-step) + 1
	}
	if count > math.MaxInt {
		throw(OverflowError, "a range of more than 2**63 items is not supported; use a while loop")
	}
	s.count = int(count)
	return s
}

func (s span) at(i int) int { return s.start + i*s.step }

// clampedInt is intOr, with integers too large for 64 bits brought into range.
func clampedInt(v Value, fallback int) int {
	if b, ok := v.(*BigInt); ok {
		return toBig(b).Sign() * math.MaxInt
	}
	return intOr(v, fallback)
}

func resolveSlice(s *Slice, length int) span {
	step := clampedInt(s.Step, 1)
	if step == 0 {
		throw(ValueError, "slice step cannot be zero")
	}
	first, last := pick(step > 0, 0, -1), pick(step > 0, length, length-1)
	bound := func(v Value, fallback int) int {
		if !given(v) {
			return fallback
		}
		i := clampedInt(v, 0)
		return min(max(pick(i < 0, i+length, i), first), last)
	}
	return newSpan(bound(s.Start, pick(step > 0, first, last)), bound(s.Stop, pick(step > 0, last, first)), step)
}

func sliceOf[T any](items []T, s *Slice) []T {
	selected := resolveSlice(s, len(items))
	checkRoom(selected.count * valueBytes)
	result := make([]T, selected.count)
	for i := range result {
		result[i] = items[selected.at(i)]
	}
	return result
}

// resolveIndex checks a subscript of a sequence, which counts from the end if negative.
func resolveIndex(kind string, key Value, length int) int {
	if !hasIndex(key) {
		throw(TypeError, "%s indices must be integers or slices, not %s", kind, TypeName(key))
	}
	i := clampedInt(key, 0)
	if i < -length || i >= length {
		throw(IndexError, "%s index out of range", kind)
	}
	return pick(i < 0, i+length, i)
}

func getItem(container, key Value) Value {
	s, isSlice := key.(*Slice)
	switch c := container.(type) {
	case *List:
		if isSlice {
			return NewList(sliceOf(c.Items, s)...)
		}
		return c.Items[resolveIndex("list", key, len(c.Items))]
	case Tuple:
		if isSlice {
			return Tuple(sliceOf(c, s))
		}
		return c[resolveIndex("tuple", key, len(c))]
	case Str:
		if isSlice {
			return Str(sliceOf([]rune(c), s))
		}
		count := length(c)
		i := resolveIndex("string", key, count)
		if count == len(c) {
			return c[i : i+1]
		}
		return Str([]rune(c)[i])
	case *Dict:
		return requireKey(c.get(key), key)
	case *Class:
		if hook := c.lookup("__class_getitem__"); hook != nil {
			return invoke(bindAttribute(implicitClassMethod(hook), nil, c), key)
		}
		if c.module == "" && c.lookup("__iter__") != nil {
			return c // as in the type list[int]
		}
	case *Instance:
		if d, ok := c.contents.(*Dict); ok && c.class.lookup("__missing__") != nil && inherits(c, "__getitem__") && d.get(key) == nil {
			return callSpecial(c, "__missing__", key)
		}
		if result := callSpecial(c, "__getitem__", key); result != nil {
			return result
		}
	}
	panic(Errorf(TypeError, "'%s' object is not subscriptable", TypeName(container)))
}

func setItem(container, key, value Value) {
	switch c := container.(type) {
	case *Dict:
		c.put(key, value)
	case *List:
		if s, ok := key.(*Slice); ok {
			setSlice(c, s, collect(value))
		} else {
			c.Items[resolveIndex("list", key, len(c.Items))] = value
		}
	default:
		if callSpecial(c, "__setitem__", key, value) == nil {
			throw(TypeError, "'%s' object does not support item assignment", TypeName(c))
		}
	}
}

func setSlice(list *List, s *Slice, items []Value) {
	selected := resolveSlice(s, len(list.Items))
	if selected.step == 1 {
		list.Items = slices.Replace(list.Items, selected.start, selected.start+selected.count, items...)
		return
	}
	if len(items) != selected.count {
		throw(ValueError, "attempt to assign sequence of size %d to extended slice of size %d", len(items), selected.count)
	}
	for i, item := range items {
		list.Items[selected.at(i)] = item
	}
}

func deleteItem(container, key Value) {
	switch c := container.(type) {
	case *Dict:
		requireKey(c.remove(key), key)
	case *List:
		if s, ok := key.(*Slice); ok {
			selected := resolveSlice(s, len(c.Items))
			for i := range selected.count {
				c.Items[selected.at(i)] = nil
			}
			c.Items = slices.DeleteFunc(c.Items, func(v Value) bool { return v == nil })
		} else {
			i := resolveIndex("list", key, len(c.Items))
			c.Items = slices.Delete(c.Items, i, i+1)
		}
	default:
		if callSpecial(c, "__delitem__", key) == nil {
			throw(TypeError, "'%s' object doesn't support item deletion", TypeName(c))
		}
	}
}

func init() {
	sliceClass.constructor = builtin("slice(start, stop?, step?)", func(a []Value) Value {
		if a[1] == nil {
			return &Slice{Start: None, Stop: a[0], Step: None}
		}
		return &Slice{Start: a[0], Stop: a[1], Step: orDefault(a[2], None)}
	})
	sliceClass.defineGetter("start", func(s Value) Value { return s.(*Slice).Start })
	sliceClass.defineGetter("stop", func(s Value) Value { return s.(*Slice).Stop })
	sliceClass.defineGetter("step", func(s Value) Value { return s.(*Slice).Step })
	sliceClass.define("indices(length)", func(a []Value) Value {
		s := resolveSlice(a[0].(*Slice), asInt(a[1]))
		return Tuple{Int(s.start), Int(s.stop), Int(s.step)}
	})
}
