package interp

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

func repr(v Value) string { return new(printer).repr(v) }

func str(v Value) string {
	if s, ok := orDefault(callSpecial(v, "__str__"), v).(Str); ok {
		return string(s)
	}
	if _, ok := v.(*Instance); ok {
		throw(TypeError, "__str__ returned non-string")
	}
	return repr(v)
}

// convert applies a format field's conversion: "", "s", "r" or "a".
func convert(v Value, conversion string) Value {
	switch conversion {
	case "":
		return v
	case "s":
		return Str(str(v))
	case "r":
		return Str(repr(v))
	case "a":
		var out strings.Builder
		for _, r := range repr(v) {
			out.WriteString(pick(r <= unicode.MaxASCII, string(r), escape(r)))
		}
		return Str(out.String())
	}
	panic(Errorf(ValueError, "Unknown conversion specifier %s", conversion))
}

// printer remembers the containers it is inside, to print a cycle as "...".
type printer struct{ open []Value }

func (p *printer) repr(value Value) string {
	switch v := value.(type) {
	case Bool:
		return pick(bool(v), "True", "False")
	case Int:
		return strconv.FormatInt(int64(v), 10)
	case *BigInt:
		return toBig(v).String()
	case Float:
		return floatRepr(float64(v))
	case Complex:
		return complexText(v, func(f float64) string { return strings.TrimSuffix(floatRepr(f), ".0") })
	case Str:
		return quote(string(v))
	case Tuple:
		return p.nested(v, "(", pick(len(v) == 1, ",)", ")"), func() string { return p.items(v) })
	case *List:
		return p.nested(v, "[", "]", func() string { return p.items(v.Items) })
	case *Dict:
		return p.nested(v, "{", "}", func() string {
			var pairs []string
			for key, item := range v.All() {
				pairs = append(pairs, p.repr(key)+": "+p.repr(item))
			}
			return strings.Join(pairs, ", ")
		})
	case *set:
		if v.members.count == 0 {
			return v.class.name + "()"
		}
		return fmt.Sprintf(pick(v.class == setClass, "{%s}", "frozenset({%s})"), p.items(v.items()))
	case *Slice:
		return "slice(" + p.items(Tuple{v.Start, v.Stop, v.Step}) + ")"
	case *Instance:
		return p.instance(v)
	case *Class:
		return "<class '" + v.fullName() + "'>"
	case *Module:
		return "<module '" + v.name + "'>"
	case *function:
		return fmt.Sprintf("<function %s at %p>", v.unit.qualified, v)
	case *native:
		return "<built-in function " + v.name + ">"
	case *boundMethod:
		return fmt.Sprintf("<bound method %s of %s>", str(orDefault(findAttr(v, "__name__"), Str("?"))), p.repr(v.self))
	case *sentinel:
		return v.name
	}
	if value == None || value == Ellipsis {
		return pick(value == None, "None", "Ellipsis")
	}
	return defaultRepr(value)
}

// instance prints the built-in kinds that hold other values itself, so that their cycles are seen.
func (p *printer) instance(o *Instance) string {
	switch _, isView := o.State.(dictView); {
	case inherits(o, "__repr__"):
		return p.repr(o.contents)
	case isView:
		return p.nested(o, o.class.name+"([", "])", func() string { return p.items(collect(o)) })
	case Same(o.class.lookup("__repr__"), baseException.lookup("__repr__")):
		return p.exception(o)
	}
	return asString(requireSpecial(o, "__repr__"))
}

func (p *printer) exception(e Value) string {
	return p.nested(e, TypeName(e)+"(", ")", func() string { return p.items(toException(e).args) })
}

func defaultRepr(v Value) string { return fmt.Sprintf("<%s object at %p>", ClassOf(v).fullName(), v) }

func (p *printer) nested(container Value, opener, closer string, contents func() string) string {
	if slices.ContainsFunc(p.open, func(v Value) bool { return Same(v, container) }) {
		return opener + "..." + closer
	}
	checkNesting(len(p.open))
	p.open = append(p.open, container)
	text := contents()
	p.open = p.open[:len(p.open)-1]
	return opener + text + closer
}

func (p *printer) items(items []Value) string {
	texts := make([]string, len(items))
	for i := range items {
		texts[i] = p.repr(orDefault(items[i], None))
	}
	return strings.Join(texts, ", ")
}

func floatRepr(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 0):
		return pick(f > 0, "inf", "-inf")
	case size >= 1e16 || size < 1e-4 && size != 0:
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	return text + pick(strings.Contains(text, "."), "", ".0")
}

func complexText(c Complex, part func(float64) string) string {
	imaginary := part(imag(c)) + "j"
	if real(c) == 0 && !math.Signbit(real(c)) {
		return imaginary
	}
	return "(" + part(real(c)) + pick(imaginary[0] == '-', "", "+") + imaginary + ")"
}

func escape(r rune) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case r <= 0xFF:
		return fmt.Sprintf(`\x%02x`, r)
	}
	return fmt.Sprintf(pick(r <= 0xFFFF, `\u%04x`, `\U%08x`), r)
}

func quote(s string) string {
	mark := pick(strings.Contains(s, "'") && !strings.Contains(s, `"`), '"', '\'')
	var out strings.Builder
	for _, r := range s {
		switch {
		case r == mark || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			out.WriteString(escape(r))
		}
	}
	return string(mark) + out.String() + string(mark)
}
