package interp

import (
	"slices"
	"strings"
)

// Keyword is a keyword argument.
type Keyword struct {
	Name  string
	Value Value
}

// signature lists a callable's parameters.
type signature struct {
	names          []string // positional ones, then keyword-only ones
	positional     int
	positionalOnly int
	rest, options  string // the names of *args and **kwargs, or ""
}

// slots names the values that bind fills, in order.
func (s *signature) slots() []string {
	return slices.DeleteFunc(append(slices.Clone(s.names), s.rest, s.options), func(name string) bool { return name == "" })
}

// bind distributes arguments over slots. An omitted parameter takes its
// default, which is missing for a required one.
func (s *signature) bind(callee string, slots, defaults, args []Value, keywords []Keyword) {
	taken, next := copy(slots[:s.positional], args), len(s.names)
	if s.rest != "" {
		slots[next] = Tuple(slices.Clone(args[taken:]))
		next++
	} else if taken < len(args) {
		throw(TypeError, "%s() takes %d positional argument%s but %d %s given",
			callee, taken, pick(taken == 1, "", "s"), len(args), pick(len(args) == 1, "was", "were"))
	}
	var options *Dict
	if s.options != "" {
		options = NewDict()
		slots[next] = options
	}
	for _, keyword := range keywords {
		switch i := slices.Index(s.names, keyword.Name); {
		case i >= s.positionalOnly && slots[i] != nil:
			throw(TypeError, "%s() got multiple values for argument '%s'", callee, keyword.Name)
		case i >= s.positionalOnly:
			slots[i] = keyword.Value
		case options != nil:
			options.Store(keyword.Name, keyword.Value)
		default:
			throw(TypeError, "%s() got an unexpected keyword argument '%s'", callee, keyword.Name)
		}
	}
	for i := taken; i < len(s.names); i++ {
		if slots[i] == nil {
			if defaults[i] == missing {
				throw(TypeError, "%s() missing 1 required %s argument: '%s'",
					callee, pick(i < s.positional, "positional", "keyword-only"), s.names[i])
			}
			slots[i] = defaults[i]
		}
	}
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// function is a function written in Python.
type function struct {
	opaque
	in       *Interpreter
	unit     *unit
	defaults []Value
	closure  Tuple
	doc      Value
	attrs    Dict
}

// native is a function written in Go.
type native struct {
	opaque
	name  string
	owner *Class // for a method, the class that self must be an instance of
	fn    func(args []Value, keywords []Keyword) Value
}

type boundMethod struct {
	opaque
	self, function Value
}

// builtin makes a function from a header such as "f(a, b?, *rest, c?, **options)".
// fn gets one value for each parameter, named ones first, and nil for an omitted optional one.
func builtin(header string, fn func(a []Value) Value) *native {
	name, list, _ := strings.Cut(strings.TrimSuffix(header, ")"), "(")
	var sig signature
	var defaults []Value
	keywordOnly := false
	for _, parameter := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		switch {
		case parameter == "/":
			sig.positionalOnly = len(sig.names)
		case strings.HasPrefix(parameter, "**"):
			sig.options = parameter[2:]
		case strings.HasPrefix(parameter, "*"):
			sig.rest, keywordOnly = parameter[1:], true
		default:
			parameter, optional := strings.CutSuffix(parameter, "?")
			sig.names, defaults = append(sig.names, parameter), append(defaults, pick(optional, nil, missing))
			sig.positional += pick(keywordOnly, 0, 1)
		}
	}
	count := len(sig.slots())
	return &native{name: name, fn: func(args []Value, keywords []Keyword) Value {
		if len(args) == count && count == sig.positional && len(keywords) == 0 {
			return fn(args)
		}
		slots := make([]Value, count)
		sig.bind(name, slots, defaults, args, keywords)
		return fn(slots)
	}}
}

func invoke(callee Value, args ...Value) Value { return call(callee, args, nil) }

func prepend(first Value, rest []Value) []Value {
	return append(append(make([]Value, 0, 1+len(rest)), first), rest...)
}

func call(callee Value, args []Value, keywords []Keyword) Value {
	for depth := 0; ; depth++ {
		checkNesting(depth)
		switch f := callee.(type) {
		case *function:
			frame := f.in.newFrame(f.unit, f.closure)
			f.unit.signature.bind(f.unit.qualified, frame.LocalVars, f.defaults, args, keywords)
			return f.in.start(frame)
		case *native:
			if f.owner != nil && (len(args) == 0 || !IsInstance(args[0], f.owner)) {
				throw(TypeError, "method '%s' needs a '%s' object as its first argument", f.name, f.owner.name)
			}
			if f.owner != nil && f.owner.constructor != nil {
				if o, ok := args[0].(*Instance); ok && o.contents != nil {
					args = prepend(o.contents, args[1:])
				}
			}
			return f.fn(args, keywords)
		case *Class:
			return f.instantiate(args, keywords)
		case *boundMethod:
			callee, args = f.function, prepend(f.self, args)
		default:
			if callee = special(f, "__call__"); callee == nil {
				throw(TypeError, "'%s' object is not callable", TypeName(f))
			}
		}
	}
}

// IsCallable is Python's callable.
func IsCallable(v Value) bool {
	switch v.(type) {
	case *function, *native, *Class, *boundMethod:
		return true
	}
	return ClassOf(v).lookup("__call__") != nil
}

// special returns a method of v's class, bound to v, or nil.
func special(v Value, name string) Value {
	class := ClassOf(v)
	if method := class.lookup(name); given(method) {
		return bindAttribute(method, v, class)
	}
	return nil
}

// callSpecial calls a method of an instance's class. It returns nil if there
// is none, or if v is a built-in value, whose operations need no methods.
func callSpecial(v Value, name string, args ...Value) Value {
	if _, ok := v.(*Instance); ok {
		if method := special(v, name); method != nil {
			return call(method, args, nil)
		}
	}
	return nil
}
