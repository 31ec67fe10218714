package interp

import (
	"slices"
	"strings"

	"github.com/go-python/gpython/ast"
)

// operator is a binary operator with its three special methods.
type operator struct {
	symbol, method, reflected, inPlace string
	bitwise                            bool
}

func newOperator(symbol, name string) *operator {
	return &operator{symbol, "__" + name + "__", "__r" + name + "__", "__i" + name + "__", strings.Contains("<< >> & | ^", symbol)}
}

var (
	opAdd      = newOperator("+", "add")
	opSub      = newOperator("-", "sub")
	opMul      = newOperator("*", "mul")
	opDiv      = newOperator("/", "truediv")
	opFloorDiv = newOperator("//", "floordiv")
	opMod      = newOperator("%", "mod")
	opPow      = newOperator("** or pow()", "pow")
	opMatMul   = newOperator("@", "matmul")
	opLeft     = newOperator("<<", "lshift")
	opRight    = newOperator(">>", "rshift")
	opAnd      = newOperator("&", "and")
	opOr       = newOperator("|", "or")
	opXor      = newOperator("^", "xor")
	opDivMod   = newOperator("divmod()", "divmod")

	binaryOperators = map[ast.OperatorNumber]*operator{
		ast.Add: opAdd, ast.Sub: opSub, ast.Mult: opMul, ast.Div: opDiv, ast.FloorDiv: opFloorDiv,
		ast.Modulo: opMod, ast.Pow: opPow, ast.LShift: opLeft, ast.RShift: opRight,
		ast.BitAnd: opAnd, ast.BitOr: opOr, ast.BitXor: opXor,
	}
	comparisons = [...]operator{
		ast.Eq:    {symbol: "==", method: "__eq__", reflected: "__eq__"},
		ast.NotEq: {symbol: "!=", method: "__ne__", reflected: "__ne__"},
		ast.Lt:    {symbol: "<", method: "__lt__", reflected: "__gt__"},
		ast.LtE:   {symbol: "<=", method: "__le__", reflected: "__ge__"},
		ast.Gt:    {symbol: ">", method: "__gt__", reflected: "__lt__"},
		ast.GtE:   {symbol: ">=", method: "__ge__", reflected: "__le__"},
	}
	unaryOperators = [...]operator{
		ast.Invert: {symbol: "~", method: "__invert__"},
		ast.UAdd:   {symbol: "+", method: "__pos__"},
		ast.USub:   {symbol: "-", method: "__neg__"},
	}
)

// tryMethod calls an operator's method; nil means that it is absent or declined.
func tryMethod(v Value, name string, other Value) Value {
	if result := callSpecial(v, name, other); result != NotImplemented {
		return result
	}
	return nil
}

// dispatch tries a's method and then b's reflected one, or the other way round.
func (op *operator) dispatch(a, b Value, reflectedFirst, reflectedLast bool) (result Value) {
	if reflectedFirst {
		result = tryMethod(b, op.reflected, a)
	}
	if result == nil {
		result = tryMethod(a, op.method, b)
	}
	if result == nil && reflectedLast && !reflectedFirst {
		result = tryMethod(b, op.reflected, a)
	}
	return result
}

func binary(op *operator, a, b Value) Value {
	result := builtinBinary(op, a, b)
	if result == nil {
		left, right := ClassOf(a), ClassOf(b)
		overrides := right.IsSubclass(left) && !Same(right.lookup(op.reflected), left.lookup(op.reflected))
		result = op.dispatch(a, b, overrides, left != right)
	}
	if result == nil {
		throw(TypeError, "unsupported operand type(s) for %s: '%s' and '%s'", op.symbol, TypeName(a), TypeName(b))
	}
	return result
}

// builtinBinary applies op to built-in values, or returns nil.
func builtinBinary(op *operator, a, b Value) Value {
	if result := arithmetic(op, a, b); result != nil {
		return result
	}
	if op == opMul {
		if times, ok := promoteBool(a).(Int); ok {
			return repeat(b, int(times))
		}
		if times, ok := promoteBool(b).(Int); ok {
			return repeat(a, int(times))
		}
	}
	switch x := a.(type) {
	case Str:
		if op == opMod {
			return Str(percentFormat(string(x), b))
		}
		if y, ok := b.(Str); ok && op == opAdd {
			checkText(len(x)+len(y), 1)
			return x + y
		}
	case Tuple:
		if y, ok := b.(Tuple); ok && op == opAdd {
			checkItems(len(x)+len(y), 1)
			return slices.Concat(x, y)
		}
	case *List:
		if y, ok := b.(*List); ok && op == opAdd {
			checkItems(len(x.Items)+len(y.Items), 1)
			return NewList(slices.Concat(x.Items, y.Items)...)
		}
	case *set:
		if y, ok := b.(*set); ok {
			if result := x.clone(); result.absorb(op, y) {
				return result
			}
		}
	case *Dict:
		if y, ok := b.(*Dict); ok && op == opOr {
			result := x.clone()
			result.update(y)
			return result
		}
	}
	return classUnion(op, a, b)
}

// classUnion represents `A | B` by the tuple that isinstance takes in its place.
func classUnion(op *operator, a, b Value) Value {
	if op != opOr || a == None && b == None {
		return nil
	}
	left, right := unionMembers(a), unionMembers(b)
	if len(left) == 0 || len(right) == 0 {
		return nil
	}
	return slices.Concat(left, right)
}

// unionMembers returns the classes of a class, of None or of a union, and nil for any other value.
func unionMembers(v Value) Tuple {
	members, isUnion := v.(Tuple)
	if !isUnion {
		members = Tuple{pick[Value](v == None, noneClass, v)}
	}
	if slices.ContainsFunc(members, func(member Value) bool { return ClassOf(member) != typeClass }) {
		return nil
	}
	return members
}

// repeat is sequence * times, or nil if v is no sequence.
func repeat(v Value, times int) Value {
	times = max(times, 0)
	switch v := v.(type) {
	case Str:
		checkText(times, len(v))
		return Str(strings.Repeat(string(v), times))
	case Tuple:
		checkItems(times, len(v))
		return slices.Repeat(v, times)
	case *List:
		checkItems(times, len(v.Items))
		return NewList(slices.Repeat(v.Items, times)...)
	}
	return nil
}

func inPlace(op *operator, a, b Value) Value {
	switch x := a.(type) {
	case *List:
		if op == opAdd {
			appendItems(x, collect(b)...)
			return x
		}
		if op == opMul && isInteger(b) {
			x.Items = repeat(x, asInt(b)).(*List).Items
			return x
		}
	case *set:
		if y, ok := b.(*set); ok && x.class == setClass && x.absorb(op, y) {
			return x
		}
	case *Dict:
		if op == opOr {
			x.absorb(b, NewDict())
			return x
		}
	case *Instance:
		if result := tryMethod(x, op.inPlace, b); result != nil {
			return result
		}
		if inherits(x, op.method) {
			return keepWrapper(x, inPlace(op, x.contents, b))
		}
	}
	return binary(op, a, b)
}

func unary(op ast.UnaryOpNumber, v Value) Value {
	if op == ast.Not {
		return Bool(!truth(v))
	}
	switch x := promoteBool(v).(type) {
	case Int, *BigInt:
		if op == ast.UAdd {
			return x
		}
		return arithmetic(opSub, pick(op == ast.Invert, Int(-1), Int(0)), x)
	case Float:
		if op != ast.Invert {
			return pick(op == ast.USub, -x, x)
		}
	case Complex:
		if op != ast.Invert {
			return pick(op == ast.USub, -x, x)
		}
	}
	result := callSpecial(v, unaryOperators[op].method)
	if result == nil {
		throw(TypeError, "bad operand type for unary %s: '%s'", unaryOperators[op].symbol, TypeName(v))
	}
	return result
}

// equal is the test that containers use: identity, then ==.
func equal(a, b Value, depth int) bool { return Same(a, b) || truth(compare(ast.Eq, a, b, depth)) }

func less(a, b Value) bool { return truth(compare(ast.Lt, a, b, 0)) }

// satisfies reports whether an order, negative, zero or positive, makes op true.
func satisfies(op ast.CmpOp, order int) Bool {
	switch op {
	case ast.Eq:
		return order == 0
	case ast.NotEq:
		return order != 0
	case ast.Lt:
		return order < 0
	case ast.LtE:
		return order <= 0
	case ast.Gt:
		return order > 0
	}
	return order >= 0
}

// compare applies a comparison to values that lie depth containers down.
func compare(op ast.CmpOp, a, b Value, depth int) Value {
	switch op {
	case ast.Is, ast.IsNot:
		return Bool(Same(a, b) == (op == ast.Is))
	case ast.In, ast.NotIn:
		return Bool(contains(b, a) == (op == ast.In))
	}
	checkNesting(depth)
	if result := builtinCompare(op, a, b, depth+1); result != nil {
		return result
	}
	left, right := ClassOf(a), ClassOf(b)
	if inherits(a, "__eq__") && inherits(b, "__eq__") && op == ast.Eq {
		return compare(op, unwrap(a), unwrap(b), depth)
	}
	if result := comparisons[op].dispatch(a, b, left != right && right.IsSubclass(left), true); result != nil {
		return result
	}
	if op != ast.Eq && op != ast.NotEq {
		throw(TypeError, "'%s' not supported between instances of '%s' and '%s'", comparisons[op].symbol, left.name, right.name)
	}
	return Bool(Same(a, b) == (op == ast.Eq))
}

// builtinCompare compares built-in values of like kind, or returns nil.
func builtinCompare(op ast.CmpOp, a, b Value, depth int) Value {
	if result := compareNumbers(op, a, b); result != nil {
		return result
	}
	if x, ok := a.(*set); ok {
		if y, ok := b.(*set); ok {
			return compareSets(op, x, y)
		}
	}
	if ClassOf(a) != ClassOf(b) {
		return nil
	}
	var same bool
	switch x := a.(type) {
	case Str:
		return satisfies(op, strings.Compare(string(x), string(b.(Str))))
	case Tuple:
		return compareSequences(op, x, b.(Tuple), depth)
	case *List:
		return compareSequences(op, x.Items, b.(*List).Items, depth)
	case *Slice:
		y := b.(*Slice)
		return compareSequences(op, Tuple{x.Start, x.Stop, x.Step}, Tuple{y.Start, y.Stop, y.Step}, depth)
	case *boundMethod:
		same = Same(x.self, b.(*boundMethod).self) && Same(x.function, b.(*boundMethod).function)
	case *Dict:
		y := b.(*Dict)
		same = x.count == y.count
		for key, value := range x.All() {
			same = same && equal(value, orMissing(y.get(key)), depth)
		}
	default:
		return nil
	}
	if op != ast.Eq && op != ast.NotEq {
		return nil
	}
	return Bool(same == (op == ast.Eq))
}

func compareSequences(op ast.CmpOp, a, b []Value, depth int) Value {
	equality := op == ast.Eq || op == ast.NotEq
	if equality && len(a) != len(b) {
		return Bool(op == ast.NotEq)
	}
	for i := range min(len(a), len(b)) {
		if equal(a[i], b[i], depth) {
			continue
		}
		if equality {
			return Bool(op == ast.NotEq)
		}
		return compare(op, a[i], b[i], depth)
	}
	return satisfies(op, len(a)-len(b))
}

func compareSets(op ast.CmpOp, a, b *set) Value {
	if a.isSubset(b) || b.isSubset(a) {
		return satisfies(op, a.members.count-b.members.count)
	}
	return Bool(op == ast.NotEq)
}

func init() {
	objectClass.define("__eq__(other)", func(a []Value) Value {
		return orDefault(builtinCompare(ast.Eq, a[0], a[1], 0), pick[Value](Same(a[0], a[1]), Bool(true), NotImplemented))
	})
	objectClass.define("__ne__(other)", func(a []Value) Value {
		if _, ok := a[0].(*Instance); !ok {
			return compare(ast.NotEq, a[0], a[1], 0)
		}
		if result := tryMethod(a[0], "__eq__", a[1]); result != nil {
			return Bool(!truth(result))
		}
		return NotImplemented
	})
}
