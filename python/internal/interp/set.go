package interp

import (
	"cmp"
	"slices"
)

// set is a set or a frozenset.
type set struct {
	opaque
	class   *Class
	members Dict
}

func newSet(class *Class, items []Value) *set {
	s := &set{class: class}
	for _, item := range items {
		s.add(item)
	}
	return s
}

func (s *set) add(item Value)      { s.members.put(item, None) }
func (s *set) has(item Value) bool { return s.members.get(item) != nil }

// items lists the members: ascending if all are ints, as CPython does for
// small ones, and otherwise in insertion order.
func (s *set) items() []Value {
	items := collect(&s.members)
	if !slices.ContainsFunc(items, func(v Value) bool { _, ok := v.(Int); return !ok }) {
		slices.SortFunc(items, func(a, b Value) int { return cmp.Compare(a.(Int), b.(Int)) })
	}
	return items
}

func (s *set) iterator() *iterator {
	items := iterate(Tuple(s.items()))
	count := s.members.count
	return newIterator(func() Value {
		if s.members.count != count {
			throw(RuntimeError, "Set changed size during iteration")
		}
		return items.next()
	})
}

func (s *set) isSubset(other *set) bool {
	for member := range s.members.All() {
		if !other.has(member) {
			return false
		}
	}
	return true
}

// absorb applies |=, &=, -= or ^=, and reports false for any other operator.
func (s *set) absorb(op *operator, other *set) bool {
	switch op {
	case opOr:
		s.members.update(&other.members)
	case opAnd:
		small, large := other, s
		if small.members.count > large.members.count {
			small, large = large, small
		}
		s.members = newSet(s.class, slices.DeleteFunc(collect(&small.members), func(v Value) bool { return !large.has(v) })).members
	case opSub, opXor:
		for _, member := range collect(&other.members) {
			if s.members.remove(member) == nil && op == opXor {
				s.add(member)
			}
		}
	default:
		return false
	}
	return true
}

func (s *set) clone() *set { return &set{class: s.class, members: *s.members.clone()} }

func toSet(iterable Value) *set {
	if s, ok := iterable.(*set); ok {
		return s
	}
	return newSet(setClass, collect(iterable))
}

func (s *set) absorbAll(op *operator, iterables Value) *set {
	for other := range each(iterables) {
		s.absorb(op, toSet(other))
	}
	return s
}

func init() {
	operations := map[string]*operator{"union": opOr, "intersection": opAnd, "difference": opSub, "symmetric_difference": opXor}
	for _, class := range []*Class{setClass, frozensetClass} {
		class.constructor = builtin(class.name+"(iterable?)", func(a []Value) Value {
			return newSet(class, collect(orDefault(a[0], Tuple{})))
		})
		method := methodsOf[*set](class)
		for name, op := range operations {
			method(name+"(*others)", func(s *set, a []Value) Value { return s.clone().absorbAll(op, a[0]) })
		}
		method("copy()", func(s *set, _ []Value) Value { return s.clone() })
		method("issubset(other)", func(s *set, a []Value) Value { return Bool(s.isSubset(toSet(a[0]))) })
		method("issuperset(other)", func(s *set, a []Value) Value { return Bool(toSet(a[0]).isSubset(s)) })
		method("isdisjoint(other)", func(s *set, a []Value) Value { return Bool(!slices.ContainsFunc(collect(a[0]), s.has)) })
	}
	method := methodsOf[*set](setClass)
	for name, op := range operations {
		method(pick(op == opOr, "", name+"_")+"update(*others)", func(s *set, a []Value) Value { s.absorbAll(op, a[0]); return None })
	}
	method("add(item)", func(s *set, a []Value) Value { s.add(a[0]); return None })
	method("discard(item)", func(s *set, a []Value) Value { s.members.remove(a[0]); return None })
	method("remove(item)", func(s *set, a []Value) Value { return requireKey(s.members.remove(a[0]), a[0]) })
	method("clear()", func(s *set, _ []Value) Value { s.members = Dict{}; return None })
	method("pop()", func(s *set, _ []Value) Value {
		if s.members.count == 0 {
			throw(KeyError, "pop from an empty set")
		}
		item := s.items()[0]
		s.members.remove(item)
		return item
	})
}
