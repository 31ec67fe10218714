package interp

import (
	"hash/maphash"
	"iter"
	"math"
	"math/big"
	"slices"

	"github.com/go-python/gpython/ast"
)

// Dict is a Python dict, which keeps insertion order. The zero value is empty.
type Dict struct {
	opaque
	entries []entry // a removed entry has a nil key, and is never the last
	count   int
	byName  map[Str]int     // the entries with str keys
	byHash  map[int64][]int // the others
}

type entry struct {
	key, value Value
	hash       int64
}

// NewDict returns an empty dict.
func NewDict() *Dict { return &Dict{} }

// Lookup returns the value under a str key, or nil.
func (d *Dict) Lookup(name string) Value {
	if i, ok := d.byName[Str(name)]; ok {
		return d.entries[i].value
	}
	return nil
}

// Store sets the value under a str key.
func (d *Dict) Store(name string, value Value) { d.put(Str(name), value) }

// All yields the keys and values in insertion order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for _, e := range d.entries {
			if e.key != nil && !yield(e.key, e.value) {
				return
			}
		}
	}
}

// find returns the index of key's entry, or -1, and its hash unless it is a str.
func (d *Dict) find(key Value) (int, int64) {
	if name, ok := key.(Str); ok {
		i, found := d.byName[name]
		return pick(found, i, -1), 0
	}
	h := hash(key)
	for _, i := range d.byHash[h] {
		if equal(d.entries[i].key, key, 0) {
			return i, h
		}
	}
	return -1, h
}

func (d *Dict) get(key Value) Value {
	if i, _ := d.find(key); i >= 0 {
		return d.entries[i].value
	}
	return nil
}

func (d *Dict) put(key, value Value) {
	if i, h := d.find(key); i >= 0 {
		d.entries[i].value = value
	} else {
		if len(d.entries) > 2*d.count+8 {
			*d = *d.clone()
		}
		d.insert(entry{key, value, h})
	}
}

// insert adds an entry whose key is new.
func (d *Dict) insert(e entry) {
	if name, ok := e.key.(Str); ok {
		if d.byName == nil {
			d.byName = map[Str]int{}
		}
		d.byName[name] = len(d.entries)
	} else {
		if d.byHash == nil {
			d.byHash = map[int64][]int{}
		}
		d.byHash[e.hash] = append(d.byHash[e.hash], len(d.entries))
	}
	d.entries = append(d.entries, e)
	d.count++
}

// remove deletes key and returns its value, or nil if it was absent.
func (d *Dict) remove(key Value) Value {
	i, h := d.find(key)
	if i < 0 {
		return nil
	}
	if name, ok := key.(Str); ok {
		delete(d.byName, name)
	} else if d.byHash[h] = slices.DeleteFunc(d.byHash[h], func(j int) bool { return j == i }); len(d.byHash[h]) == 0 {
		delete(d.byHash, h)
	}
	value := d.entries[i].value
	d.entries[i] = entry{}
	d.count--
	for n := len(d.entries); n > 0 && d.entries[n-1].key == nil; n-- {
		d.entries = d.entries[:n-1]
	}
	return value
}

func (d *Dict) clone() *Dict {
	copied := NewDict()
	for _, e := range d.entries {
		if e.key != nil {
			copied.insert(e)
		}
	}
	return copied
}

func (d *Dict) update(other *Dict) {
	for key, value := range other.All() {
		d.put(key, value)
	}
}

// iterator yields what view makes of each entry.
func (d *Dict) iterator(view func(entry) Value) *iterator {
	i, count := 0, d.count
	return newIterator(func() Value {
		if d.count != count {
			throw(RuntimeError, "dictionary changed size during iteration")
		}
		for ; i < len(d.entries); i++ {
			if e := d.entries[i]; e.key != nil {
				i++
				return view(e)
			}
		}
		return nil
	})
}

func entryKey(e entry) Value { return e.key }

// asMapping returns the contents of a dict or of any object with keys().
func asMapping(v Value) *Dict {
	if d, ok := unwrap(v).(*Dict); ok {
		return d
	}
	keys := optionalAttr(v, "keys")
	if keys == nil {
		throw(TypeError, "'%s' object is not a mapping", TypeName(v))
	}
	d := NewDict()
	for key := range each(invoke(keys)) {
		d.put(key, getItem(v, key))
	}
	return d
}

// absorb is dict.update, from a mapping, from pairs or from nil, and then from keywords.
func (d *Dict) absorb(from, keywords Value) {
	if from != nil && optionalAttr(from, "keys") != nil {
		d.update(asMapping(from))
	} else if from != nil {
		for item := range each(from) {
			pair := unpack(item, 2, -1)
			d.put(pair[0], pair[1])
		}
	}
	d.update(keywords.(*Dict))
}

var hashSeed = maphash.MakeSeed()

// hash gives equal values equal hashes, across the numeric types too.
func hash(v Value) int64 {
	const multiplier = 1_000_003
	switch v := promoteBool(v).(type) {
	case Int:
		return int64(v)
	case *BigInt:
		return new(big.Int).Rem(toBig(v), big.NewInt(1<<61-1)).Int64()
	case Float:
		if f := float64(v); f == math.Trunc(f) && !math.IsInf(f, 0) {
			return hash(floatToInt(f))
		}
		return int64(math.Float64bits(float64(v)))
	case Complex:
		return hash(Float(real(v))) + multiplier*hash(Float(imag(v)))
	case Tuple:
		h := int64(len(v))
		for _, item := range v {
			h = h*multiplier + hash(item)
		}
		return h
	case *set:
		if v.class == frozensetClass {
			var h int64
			for member := range v.members.All() {
				h ^= hash(member) * multiplier
			}
			return h
		}
	case *boundMethod:
		return hash(v.function)
	case *Instance:
		if result := callSpecial(v, "__hash__"); result != nil {
			return hash(toIndex(result))
		}
	}
	if ClassOf(v).lookup("__hash__") == None {
		throw(TypeError, "unhashable type: '%s'", TypeName(v))
	}
	return int64(maphash.Comparable(hashSeed, v))
}

var dictKeysClass, dictItemsClass = builtinClass("dict_keys"), builtinClass("dict_items")

// dictView is the state of what keys(), values() and items() return.
type dictView struct{ *Dict }

// defineView adds the dict method that returns a live view of the given class.
func defineView(method string, class *Class, view func(entry) Value) {
	dictClass.define(method+"()", func(a []Value) Value { return class.New(dictView{a[0].(*Dict)}) })
	class.define("__iter__()", func(a []Value) Value { return stateOf[dictView](a[0]).iterator(view) })
	class.define("__reversed__()", func(a []Value) Value { return reversed(Tuple(collect(a[0]))) })
	class.define("__len__()", func(a []Value) Value { return Int(stateOf[dictView](a[0]).count) })
	class.define("__repr__()", func(a []Value) Value { return Str(repr(a[0])) })
}

// defineSetOperators lets a view take part in set operations and comparisons.
func defineSetOperators(view *Class) {
	asSet := func(v Value) Value { return newSet(setClass, collect(v)) }
	for _, op := range []*operator{opAnd, opOr, opXor, opSub} {
		view.define(op.method+"(other)", func(a []Value) Value { return binary(op, asSet(a[0]), asSet(a[1])) })
		view.define(op.reflected+"(other)", func(a []Value) Value { return binary(op, asSet(a[1]), asSet(a[0])) })
	}
	for op := ast.Eq; op <= ast.GtE; op++ {
		view.define(comparisons[op].method+"(other)", func(a []Value) Value {
			if !ClassOf(a[1]).within(Tuple{setClass, frozensetClass, dictKeysClass, dictItemsClass}) {
				return NotImplemented
			}
			return compare(op, asSet(a[0]), asSet(a[1]), 0)
		})
	}
}

func init() {
	defineView("keys", dictKeysClass, entryKey)
	defineView("values", builtinClass("dict_values"), func(e entry) Value { return e.value })
	defineView("items", dictItemsClass, func(e entry) Value { return Tuple{e.key, e.value} })
	defineSetOperators(dictKeysClass)
	defineSetOperators(dictItemsClass)
	dictKeysClass.define("__contains__(key)", func(a []Value) Value { return Bool(stateOf[dictView](a[0]).get(a[1]) != nil) })
	dictClass.constructor = builtin("dict(from?, /, **keywords)", func(a []Value) Value {
		d := NewDict()
		d.absorb(a[0], a[1])
		return d
	})
	dictClass.Set("fromkeys", classMethodClass.New(builtin("fromkeys(class, keys, value?)", func(a []Value) Value {
		d := invoke(a[0])
		for key := range each(a[1]) {
			setItem(d, key, orDefault(a[2], None))
		}
		return d
	})))
	method := methodsOf[*Dict](dictClass)
	for _, name := range []string{"update", "__init__"} {
		method(name+"(from?, /, **keywords)", func(d *Dict, a []Value) Value { d.absorb(a[0], a[1]); return None })
	}
	method("get(key, default?)", func(d *Dict, a []Value) Value { return orDefault(d.get(a[0]), orDefault(a[1], None)) })
	method("copy()", func(d *Dict, _ []Value) Value { return d.clone() })
	method("clear()", func(d *Dict, _ []Value) Value { *d = Dict{}; return None })
	method("setdefault(key, default?)", func(d *Dict, a []Value) Value {
		value := orDefault(d.get(a[0]), orDefault(a[1], None))
		d.put(a[0], value)
		return value
	})
	method("pop(key, default?)", func(d *Dict, a []Value) Value { return requireKey(orDefault(d.remove(a[0]), a[1]), a[0]) })
	method("popitem()", func(d *Dict, _ []Value) Value {
		if d.count == 0 {
			throw(KeyError, "popitem(): dictionary is empty")
		}
		key := d.entries[len(d.entries)-1].key
		return Tuple{key, d.remove(key)}
	})
}

// requireKey returns value, or raises KeyError if it is nil.
func requireKey(value, key Value) Value {
	if value == nil {
		panic(newException(KeyError, key))
	}
	return value
}

// methodsOf returns a function like define, whose methods get self apart and typed.
func methodsOf[T Value](class *Class) func(header string, fn func(self T, a []Value) Value) {
	return func(header string, fn func(T, []Value) Value) {
		class.define(header, func(a []Value) Value { return fn(a[0].(T), a[1:]) })
	}
}
