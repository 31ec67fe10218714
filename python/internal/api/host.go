package api

import "context"

// A Value is a Python value as it crosses between a host and the API.
//
// From the host come nil (None), bool, int64, *big.Int, float64, complex128,
// string, Slice, Ellipsis, *Instance, and an Object for everything else. To the host go those,
// Tuple, List, Dict and NotImplemented.
type Value = any

// An Object is a Python object that the host holds, and gets back unchanged.
type Object struct{ Handle any }

// The containers. Their items are Values from the host when Host.Open makes them.
type (
	Tuple []Value
	List  []Value
	Dict  []Entry
)

// An Entry is an item of a Dict. On the way to the host, its Key is a string.
type Entry struct{ Key, Value Value }

// A Slice is a Python slice.
type Slice struct{ Start, Stop, Step Value }

// Ellipsis is Python's "...".
type Ellipsis struct{}

// NotImplemented is what an operator returns to decline an operand.
type NotImplemented struct{}

// An Instance is an object of one of the API's classes.
type Instance struct {
	Class *Class
	State any
	// Peer is for the host: the Python object that stands for this one, once there is one.
	Peer any
}

// A Keyword is a keyword argument.
type Keyword struct {
	Name  string
	Value Value
}

// A Signature lists the parameters of a Python callable, without a bound self.
type Signature struct {
	Positional, KeywordOnly []string
	// AnyKeyword says that it has **options.
	AnyKeyword bool
}

// A Host is a Python implementation. An error from it is a Python exception,
// and comes back from Session.Invoke as the same error.
type Host interface {
	// Context ends when the script is interrupted, and carries the fold.Options.
	Context() context.Context
	// Position is the file and line of the user's code that is running, or "" and 0.
	Position() (file string, line int)
	// Open returns a tuple as a Tuple, a list or range as a List and a dict as
	// a Dict, subclasses too. It returns any other object as it is.
	Open(Object) (Value, error)
	// Hold makes a Python object of a Tuple, List or Dict.
	Hold(Value) Object
	// Call calls a Python callable.
	Call(callee Object, args ...Value) (Value, error)
	// Signature reports false for an object that it cannot inspect.
	Signature(callee Object) (Signature, bool)
	// Iterator makes a Python iterator over so many items.
	Iterator(count int, item func(i int) (Value, error)) Object
	// Format is Python's format.
	Format(v Value, spec string) (string, error)
	// TypeName is the name of a value's class.
	TypeName(Value) string
}
