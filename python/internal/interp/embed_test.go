package interp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/graphfold/graphfold/python/internal/interp"
)

type (
	values   = []interp.Value
	keywords = []interp.Keyword
)

func sprintf(format string, args ...any) (interp.Value, error) {
	return interp.Str(fmt.Sprintf(format, args...)), nil
}

// symbolClass is a native class whose operators record what was applied.
func symbolClass() *interp.Class {
	symbol := interp.NewClass("fake.Symbol").NativeOnly()
	for _, name := range strings.Fields("add radd rsub mul rmul matmul rmatmul rmod rfloordiv rpow and ror invert neg eq ne lt gt getitem call format") {
		symbol.Method("__"+name+"__", func(self *interp.Instance, args values, named keywords) (interp.Value, error) {
			for _, keyword := range named {
				args = append(args, interp.Tuple{interp.Str(keyword.Name), keyword.Value})
			}
			text, err := interp.Format(interp.NewList(args...), "")
			text = fmt.Sprint(self.State, ".", name, text)
			if name == "format" {
				return interp.Str(text), err
			}
			return symbol.New(text), err
		})
	}
	constant := func(name string, result interp.Value, err error) {
		symbol.Method(name, func(*interp.Instance, values, keywords) (interp.Value, error) { return result, err })
	}
	constant("__bool__", nil, interp.Errorf(interp.TypeError, "use where"))
	constant("__float__", interp.Float(2.5), nil)
	constant("__index__", interp.Int(1), nil)
	constant("__len__", interp.Int(7), nil)
	symbol.Method("__repr__", func(self *interp.Instance, _ values, _ keywords) (interp.Value, error) {
		return sprintf("%s", self.State)
	})
	symbol.Method("__getattr__", func(self *interp.Instance, args values, _ keywords) (interp.Value, error) {
		if name := string(args[0].(interp.Str)); name != "u" {
			return nil, interp.Errorf(interp.AttributeError, "no field %s", name)
		}
		return symbol.New("field"), nil
	})
	symbol.Method("__iter__", func(*interp.Instance, values, keywords) (interp.Value, error) {
		left := 2
		return interp.NewIterator(func() (interp.Value, error) {
			if left--; left < 0 {
				return nil, nil
			}
			return interp.Int(left), nil
		}), nil
	})
	return symbol
}

// kernelClass is a base for scripts: calling an instance calls its edge method and counts the call.
func kernelClass() *interp.Class {
	kernel := interp.NewClass("fake.Kernel")
	kernel.Set("reducer", interp.Str("sum"))
	kernel.Method("__call__", func(self *interp.Instance, args values, named keywords) (interp.Value, error) {
		calls, _ := self.State.(int64)
		self.State = calls + 1
		edge, err := interp.GetAttr(self, "edge")
		if err != nil {
			return nil, err
		}
		result, err := interp.Call(edge, args, named)
		if err != nil {
			return nil, fmt.Errorf("in edge: %w", err)
		}
		return result, nil
	})
	kernel.Property("calls", func(self *interp.Instance) (interp.Value, error) {
		calls, _ := self.State.(int64)
		return interp.Int(calls), nil
	})
	return kernel
}

func registerFake(in *interp.Interpreter) {
	fake, symbol := in.Module("fake"), symbolClass()
	fake.Set("Symbol", symbol)
	fake.Set("x", symbol.New("x"))
	fake.Set("Kernel", kernelClass())
	define := func(name string, fn func(args values) (interp.Value, error)) {
		fake.Set(name, interp.NewFunction(name, func(args values, _ keywords) (interp.Value, error) { return fn(args) }))
	}
	define("where", func(values) (interp.Value, error) {
		file, line := in.Position()
		return sprintf("%s:%d", file, line)
	})
	define("signature", func(args values) (interp.Value, error) {
		signature, ok := interp.SignatureOf(args[0])
		return sprintf("%v %v", signature, ok)
	})
	define("invert", func(args values) (interp.Value, error) {
		inverse := interp.NewDict()
		for key, value := range args[0].(*interp.Dict).All() {
			inverse.Store(string(value.(interp.Str)), key)
		}
		return inverse, nil
	})
	define("fail", func(values) (interp.Value, error) { return nil, errors.New("plain") })
	define("crash", func(args values) (interp.Value, error) { return args[3], nil })
	in.Module("fake.io").Set("read", interp.NewFunction("read", func(values, keywords) (interp.Value, error) {
		_, err := os.ReadFile("no-such-file")
		return nil, err
	}))
}

func TestNativeModule(t *testing.T) {
	const prelude = `import fake; from fake import *
def show(f):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
`
	for _, test := range []struct{ name, script, want string }{
		{"imports", "import fake.io\nimport fake.io as a\nfrom fake import io\nprint(a is io is fake.io)", "True"},
		{"operators", "print(x + 1, 1.5 + x, 2 - x, [1] * x, x @ x, [1] @ x, 2 % x, 2 // x, 2 ** x, x & 1, True | x, ~x, -x)",
			"x.add[1] x.radd[1.5] x.rsub[2] x.rmul[[1]] x.matmul[x] x.rmatmul[[1]] x.rmod[2] x.rfloordiv[2] " +
				"x.rpow[2] x.and[1] x.ror[True] x.invert[] x.neg[]"},
		{"precedence", "y = x\ny @= x * 2\nprint(y, x * 2 @ 3, x @ 2 * 3)", "x.matmul[x.mul[2]] x.mul[2].matmul[3] x.matmul[2].mul[3]"},
		{"comparisons", "print(x == 1, 1 == x, x != 1, 1 < x, x < 1)", "x.eq[1] x.eq[1] x.ne[1] x.gt[1] x.lt[1]"},
		{"conversions", "print(float(x), int(x), 'ab'[x], len(x), list(x), f'{x:.2f}', '%.1f' % x)", "2.5 1 b 7 [1, 0] x.format['.2f'] 2.5"},
		{"truth", "show(lambda: 1 if x else 0)", "TypeError use where"},
		{"subscripts", "print(x[1:, None, ...])", "x.getitem[(slice(1, None, None), None, Ellipsis)]"},
		{"keyword order", "print(x(1, z=1, **{'y': 2}, a=3))", "x.call[1, ('z', 1), ('y', 2), ('a', 3)]"},
		{"attributes", "x.note = 1\nprint(x.u, x.note, hasattr(x, 'v'))", "field 1 False"},
		{"identity", "print({x: 1, -x: 2}[x], isinstance(x, Symbol), isinstance(1, Symbol), Symbol)", "1 True False <class 'fake.Symbol'>"},
		{"native only", "show(Symbol)", "TypeError cannot create 'fake.Symbol' instances"},
		{"wrong self", "show(lambda: Kernel.__call__(1))", "TypeError method '__call__' needs a 'Kernel' object as its first argument"},
		{"subclasses", `class A(Kernel):
    def __init__(self, k): self.k = k
    def edge(self, v): return self.k * v
class B(A):
    reducer = "max"
    def edge(self, v): return super().edge(v) + 1
class C(Kernel):
    def __init__(self): super().__init__()
a, b = A(2), B(3)
print(a(v=5), a(1), b(5), a.calls, b.calls, a.reducer, B.reducer, isinstance(C(), Kernel), vars(a))`,
			"10 2 16 2 1 sum max True {'k': 2}"},
		{"position", "def f():\n    return (1,\n        where())\nprint(where(), f()[1])", "script.py:8 script.py:7"},
		{"signatures", "class A:\n    def f(self, a, b=1, *, c, **k): pass\nprint(signature(A().f), signature(lambda *a: 0), signature(len))",
			"{[a b] [c] true} true {[] [] false} true {[] [] false} false"},
		{"dicts", "print(invert({(1, 2): 'b', 3: 'a'}))", "{'b': (1, 2), 'a': 3}"},
		{"Go errors", "show(fail)\nshow(io.read)\nshow(crash)", "RuntimeError plain\n" +
			"FileNotFoundError [Errno 2] No such file or directory: 'no-such-file'\n" +
			"SystemError internal error: runtime error: index out of range [3] with length 0"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := runText(t.Context(), t, prelude+test.script, registerFake)
			if diff := cmp.Diff(outcome{Stdout: test.want + "\n"}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestExceptionPassesThroughNativeCode(t *testing.T) {
	got := runText(t.Context(), t, `import fake
class Mine(Exception): pass
class K(fake.Kernel):
    def edge(self):
        raise Mine("bad edge")
K()()
`, registerFake)
	want := outcome{Status: interp.ExitFailure, Stderr: `Traceback (most recent call last):
  File "script.py", line 6, in <module>
    K()()
  File "script.py", line 5, in edge
    raise Mine("bad edge")
Mine: bad edge
`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCancellation(t *testing.T) {
	for name, work := range map[string]string{
		"loop":          "while True: pass",
		"comprehension": "[0 for _ in iter(int, 1) if False]",
		"builtin":       "sum(range(10**15))",
		"sleep":         "import time; time.sleep(1000)",
		"swallowed":     "while True:\n        try: sum(range(10**15))\n        except BaseException: pass",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			got := runText(ctx, t, "import timer\ntry:\n    timer.start()\n    "+work+"\nfinally:\n    print('cleaned')", func(in *interp.Interpreter) {
				in.Module("timer").Set("start", interp.NewFunction("start", func(values, keywords) (interp.Value, error) {
					time.AfterFunc(10*time.Millisecond, cancel)
					return nil, in.Context().Err()
				}))
			})
			if got.Status != interp.ExitInterrupted || got.Stdout != "cleaned\n" || !strings.HasSuffix(got.Stderr, "\nKeyboardInterrupt\n") {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestInputEndsOnCancellation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "script.py")
	if err := os.WriteFile(path, []byte("print(input('? '))\ninput()"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stdout strings.Builder
	stdin := io.MultiReader(strings.NewReader("typed\n"), stalledReader{cancel, t.Context()})
	status := interp.New(interp.Config{Stdin: stdin, Stdout: &stdout}).RunFile(ctx, path)
	if status != interp.ExitInterrupted || stdout.String() != "? typed\n" {
		t.Errorf("status %d, output %q", status, stdout.String())
	}
}

// stalledReader cancels the run and then blocks until the test is over.
type stalledReader struct {
	cancel func()
	test   context.Context
}

func (r stalledReader) Read([]byte) (int, error) {
	r.cancel()
	<-r.test.Done()
	return 0, io.EOF
}

func TestMissingScript(t *testing.T) {
	want := outcome{Status: interp.ExitFailure, Stderr: "FileNotFoundError: [Errno 2] No such file or directory: 'absent.py'\n"}
	if diff := cmp.Diff(want, runFile(t.Context(), "absent.py", nil)); diff != "" {
		t.Error(diff)
	}
}

func TestLongScript(t *testing.T) {
	script := "n = 0\nfor i in range(2):\n    try:\n" + strings.Repeat("        n += 1\n", 40_000) + "        1 / 0\n    except ZeroDivisionError:\n        print(n)\n"
	if diff := cmp.Diff(outcome{Stdout: "40000\n80000\n"}, runText(t.Context(), t, script, nil)); diff != "" {
		t.Error(diff)
	}
}
