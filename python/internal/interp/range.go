package interp

import "fmt"

// intRange is the state of a range.
type intRange struct{ span }

// identity is what equal ranges have in common.
func (r *intRange) identity() Tuple {
	return Tuple{Int(r.count), Int(pick(r.count > 0, r.start, 0)), Int(pick(r.count > 1, r.step, 0))}
}

// newRangeClass makes range for one interpreter, so that a built-in function
// that consumes a long range can be interrupted.
func (in *Interpreter) newRangeClass() *Class {
	class := builtinClass("range")
	newRange := func(start, stop, step int) Value { return class.New(&intRange{newSpan(start, stop, step)}) }
	class.constructor = builtin("range(start, stop?, step?)", func(a []Value) Value {
		if a[1] == nil {
			return newRange(0, asInt(a[0]), 1)
		}
		step := asInt(orDefault(a[2], Int(1)))
		if step == 0 {
			throw(ValueError, "range() arg 3 must not be zero")
		}
		return newRange(asInt(a[0]), asInt(a[1]), step)
	})
	method := func(header string, fn func(r *intRange, a []Value) Value) {
		class.define(header, func(a []Value) Value { return fn(stateOf[*intRange](a[0]), a[1:]) })
	}
	method("__len__()", func(r *intRange, _ []Value) Value { return Int(r.count) })
	method("__hash__()", func(r *intRange, _ []Value) Value { return Int(hash(r.identity())) })
	method("__eq__(other)", func(r *intRange, a []Value) Value {
		if !IsInstance(a[0], class) {
			return NotImplemented
		}
		return Bool(equal(r.identity(), stateOf[*intRange](a[0]).identity(), 0))
	})
	method("__iter__()", func(r *intRange, _ []Value) Value {
		return counting(func(i int) Value {
			in.poll()
			if i >= r.count {
				return nil
			}
			return Int(r.at(i))
		})
	})
	method("__getitem__(key)", func(r *intRange, a []Value) Value {
		if s, ok := a[0].(*Slice); ok {
			selected := resolveSlice(s, r.count)
			return newRange(r.at(selected.start), r.at(selected.stop), r.step*selected.step)
		}
		return Int(r.at(resolveIndex("range object", a[0], r.count)))
	})
	method("__repr__()", func(r *intRange, _ []Value) Value {
		return Str(fmt.Sprintf("range(%d, %d%s)", r.start, r.stop, pick(r.step == 1, "", fmt.Sprint(", ", r.step))))
	})
	class.define("__contains__(item)", func(a []Value) Value {
		r := stateOf[*intRange](a[0])
		if n, ok := a[1].(Int); ok {
			// The distance may need all 64 bits.
			i := pick(r.step > 0, uint(int(n)-r.start)/uint(r.step), uint(r.start-int(n))/uint(-r.step))
			return Bool(i < uint(r.count) && r.at(int(i)) == int(n))
		}
		return Bool(yields(a[0], a[1]))
	})
	class.define("index(item)", func(a []Value) Value { return Int(indexOf(a[0], a[1], nil, nil)) })
	class.defineGetter("start", func(r Value) Value { return Int(stateOf[*intRange](r).start) })
	class.defineGetter("stop", func(r Value) Value { return Int(stateOf[*intRange](r).stop) })
	class.defineGetter("step", func(r Value) Value { return Int(stateOf[*intRange](r).step) })
	return class
}
