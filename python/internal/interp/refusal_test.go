package interp_test

import (
	"strings"
	"testing"

	"github.com/graphfold/graphfold/python/internal/interp"
)

// TestRefusals puts each script on line 2, and expects that line and the message.
func TestRefusals(t *testing.T) {
	for _, test := range []struct{ script, message string }{
		// Valid Python outside the subset, each with its way round.
		{"async def f(): pass", "SyntaxError: async and await are not supported; use plain functions"},
		{"match 1:\n  case 1: pass", "SyntaxError: the match statement is not supported; use if and elif"},
		{"b'ab'", "SyntaxError: bytes literals are not supported; use a str"},
		{`'\N{DASH}'`, `SyntaxError: \N{name} escapes are not supported; write the character`},
		{`'\ud800'`, "SyntaxError: the escape d800 is not a Unicode character"},
		{"'\xff'", "SyntaxError: the file is not UTF-8 text; save it as UTF-8"},
		{"__gf_x = 1", "SyntaxError: names that start with __gf_ are reserved; rename"},
		{"class A(metaclass=type): pass", "SyntaxError: metaclasses and class keywords are not supported; use a class decorator"},
		{"from . import x", "SyntaxError: relative imports are not supported; name the module"},
		{"def f(): return super().f()", "SyntaxError: super() needs a method's own body; elsewhere write super(Class, self)"},
		{"class A(int): pass", "TypeError: subclassing int is not supported; keep the int in an attribute"},
		{"class A: __del__ = print", "TypeError: __del__ is not supported; use a with statement"},
		{"class A: __getattribute__ = print", "TypeError: __getattribute__ is not supported; use __getattr__"},
		{"Exception().__class__ = KeyError", "TypeError: assigning to __class__ is not supported; make a new object"},
		{"type('A', (), {})", "TypeError: type() with three arguments is not supported; use a class statement"},
		{"eval('1')", "NameError: eval is not supported; use a function"},
		{"globals()", "NameError: globals is not supported; keep the values in a dict"},
		{"import numpy", "ModuleNotFoundError: No module named 'numpy'; use graphfold tensors"},
		{"import socket", "ModuleNotFoundError: No module named 'socket'; a script can import the files beside it"},
		{"open('x', 'rb')", "ValueError: mode 'rb' is not supported; open text files"},
		{"open('x', encoding='latin-1')", "ValueError: encoding 'latin-1' is not supported; convert the file"},
		{`open('x', newline='\r\n')`, `ValueError: newline='\r\n' is not supported; pass newline=''`},
		{"import os; os.environ.update(A='b')", "TypeError: os.environ.update is not supported; assign to os.environ[name]"},
		{"format(1j, '10')", "ValueError: a complex format needs a type such as f"},
		{"range(-2**63, 2**63 - 1)", "OverflowError: a range of more than 2**63 items is not supported; use a while loop"},
		{"[0] * 10**12", "MemoryError: the result is too large; keep large data in tensors"},
		{"list(range(10**12))", "MemoryError: the result is too large"},
		{"10 ** 10 ** 12", "MemoryError: the result is too large"},
		{"import sys; sys.setrecursionlimit(10**9); f = lambda: f(); f()", "RecursionError: maximum recursion depth exceeded"},

		// Invalid Python.
		{"x = " + strings.Repeat("(", 5000), "SyntaxError: too many nested parentheses"},
		{"x = (1,", "SyntaxError: '(' was never closed"},
		{"x = 1)", "SyntaxError: unmatched ')'"},
		{"x = 'a", "SyntaxError: unterminated string literal"},
		{"x = $", "SyntaxError: invalid character '$'"},
		{"x = 012", "SyntaxError: leading zeros"},
		{"print 'a'", "SyntaxError: invalid syntax"},
		{"if x", "SyntaxError: expected ':'"},
		{"  x = 1", "IndentationError: unexpected indent"},
		{"f'{'", "SyntaxError: f-string: expecting '}'"},
		{"f'}'", "SyntaxError: f-string: single '}'"},
		{"f'{}'", "SyntaxError: f-string: empty expression"},
		{"1 = 2", "SyntaxError: cannot assign to literal"},
		{"a, b += 1", "SyntaxError: cannot assign to expression"},
		{"*a, *b = 1, 2", "SyntaxError: multiple starred expressions"},
		{"x = *a", "SyntaxError: can't use starred expression here"},
		{"f(a=1, 2)", "SyntaxError: positional argument follows keyword argument"},
		{"f(a=1, a=2)", "SyntaxError: keyword argument repeated"},
		{"def f(a=1, b): pass", "SyntaxError: non-default argument follows default argument"},
		{"def f(a, a): pass", "SyntaxError: duplicate argument 'a'"},
		{"def f(): nonlocal a", "SyntaxError: no binding for nonlocal 'a'"},
		{"def f(a): global a", "SyntaxError: name 'a' is assigned to before"},
		{"def f(): from math import *", "SyntaxError: import * only allowed at module level"},
		{"try: pass", "SyntaxError: expected 'except' or 'finally' block"},
		{"break", "SyntaxError: 'break' outside loop"},
		{"return", "SyntaxError: 'return' outside function"},
		{"yield", "SyntaxError: 'yield' outside function"},
		{"int.x = 1", "TypeError: cannot set 'x' attribute of immutable type 'int'"},
	} {
		t.Run(test.message, func(t *testing.T) {
			got := runText(t.Context(), t, "pass\n"+test.script+"\n", nil)
			if got.Status != interp.ExitFailure || !strings.Contains(got.Stderr, `File "script.py", line 2`) ||
				!strings.Contains(got.Stderr, "\n"+test.message) {
				t.Errorf("%.80s gives status %d and\n%.600s", test.script, got.Status, got.Stderr)
			}
		})
	}
}
