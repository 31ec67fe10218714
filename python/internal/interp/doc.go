// Package interp runs Python scripts on gpython, with CPython 3's results.
//
// gpython supplies the parser, the bytecode VM and the representation of
// numbers, strings, tuples and lists. Its compiler and its operations on values
// differ from CPython in ways that scripts cannot see coming, so this package
// emits the bytecode itself, and that bytecode calls Go functions here for each
// operation on values. docs/python-subset.md describes the language.
//
// # Running a script
//
//	in := interp.New(interp.Config{Args: args, Stdout: os.Stdout, Stderr: os.Stderr})
//	in.Module("graphfold.io").Set("read_graph", interp.NewFunction("read_graph", readGraph))
//	status := in.RunFile(ctx, "script.py")
//
// While native code runs, [Interpreter.Position] gives the script's file and
// line, and [Interpreter.Context] the context of the run.
//
// # Values
//
// A [Value] is [None], [Ellipsis], a [Bool], [Int], *[BigInt], [Float],
// [Complex], [Str], [Tuple], *[List], *[Dict], *[Slice], *[Class], *[Instance]
// or *[Module], or one of the private kinds, such as a function or a set. Read
// one with a type switch, or with [Contents], [GetAttr] and [Format], which follow
// Python's protocols. [Call] calls a callable and [SignatureOf] inspects it.
//
// # Native classes and objects
//
// A native object is an [Instance] of a class from [NewClass], with any Go
// value as its State. Its behaviour comes from Python's special methods, added
// with [Class.Method]: __add__, __radd__, __matmul__, __neg__, __eq__, __lt__,
// __bool__, __float__, __int__, __index__, __len__, __iter__, __getitem__,
// __call__, __getattr__, __setattr__, __repr__, __str__, __format__, __enter__
// and the rest. Operators may return any value, or [NotImplemented] to decline.
// Without __ne__, != is the negated truth of __eq__. Instances hash by identity
// unless the class has __hash__.
//
//	tensor := interp.NewClass("graphfold.Tensor").NativeOnly()
//	tensor.Method("__neg__", func(self *interp.Instance, _ []interp.Value, _ []interp.Keyword) (interp.Value, error) {
//		return tensor.New(negate(self.State)), nil
//	})
//
// Scripts can subclass a native class. An instance that a script makes has a nil
// State, and its __init__ need not call the native one, so methods should fill
// State on first use. Finish building a class before any script sees it.
//
// # Errors
//
// Every error from this package is an *[Exception]. Native code raises one by
// returning [Errorf], and lets one pass, traceback and all, by returning it,
// wrapped or not. Other errors become KeyboardInterrupt (a context's error),
// OSError and its subclasses (a system call's error) or RuntimeError. A Go panic
// becomes SystemError.
package interp
