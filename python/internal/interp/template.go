package interp

import (
	"regexp"
	"strings"
)

var percentPattern = regexp.MustCompile(`%(\([^)]*\))?([-+ #0]*)(\*|\d*)(\.\*|\.\d*)?[hlL]?((?s:.)?)`)

// percentFormat is template % operand.
func percentFormat(template string, operand Value) string {
	args, isTuple := unwrap(operand).(Tuple)
	if !isTuple {
		args = Tuple{operand}
	}
	next := func() Value {
		if len(args) == 0 {
			throw(TypeError, "not enough arguments for format string")
		}
		arg := args[0]
		args = args[1:]
		return arg
	}
	count := func(text string) int {
		if text != "*" {
			return parseCount(text, 0)
		}
		n := asInt(next())
		checkSize(max(n, -n), 1)
		return n
	}
	result := percentPattern.ReplaceAllStringFunc(template, func(directive string) string {
		if directive == "%%" {
			return "%"
		}
		m := percentPattern.FindStringSubmatch(directive)
		if m[5] == "" {
			throw(ValueError, "incomplete format")
		}
		key, flags := m[1], m[2]
		s := formatSpec{fill: " ", align: ">", verb: m[5], width: count(m[3]), precision: -1, alternate: strings.Contains(flags, "#")}
		if m[4] != "" {
			s.precision = max(0, count(m[4][1:]))
		}
		s.sign = pick(strings.Contains(flags, "+"), "+", pick(strings.Contains(flags, " "), " ", ""))
		if strings.Contains(flags, "-") || s.width < 0 {
			s.align, s.width = "<", max(s.width, -s.width)
		} else if strings.Contains(flags, "0") && !strings.Contains("srac", s.verb) {
			s.fill, s.align = "0", "="
		}
		if key != "" {
			return s.percentField(getItem(operand, Str(key[1:len(key)-1])))
		}
		return s.percentField(next())
	})
	if len(args) > 0 && !IsInstance(operand, dictClass) {
		throw(TypeError, "not all arguments converted during string formatting")
	}
	return result
}

func (s formatSpec) percentField(v Value) string {
	switch s.verb {
	case "s", "r", "a":
		return s.text(asString(convert(v, s.verb)))
	case "d", "i", "u":
		s.verb, s.minimumDigits = "d", s.precision
		return s.integer(toInt(v))
	case "x", "X", "o":
		s.minimumDigits = s.precision
		return s.integer(toIndex(v))
	case "e", "E", "f", "F", "g", "G":
		return s.float(asFloat(v))
	case "c":
		if text, ok := v.(Str); ok && length(text) == 1 {
			return s.pad("", string(text))
		}
		return s.integer(v)
	}
	panic(Errorf(ValueError, "unsupported format character '%s'", s.verb))
}

// braceFormatter is one call of str.format.
type braceFormatter struct {
	args      Tuple
	keywords  Value
	automatic int // the number of {} fields so far
	manual    bool
}

var (
	fieldPattern  = regexp.MustCompile(`^([^.\[!:]*)((?:\.[^.\[!:]+|\[[^\]]+\])*)(?:!(.))?(?::((?s:.*)))?$`)
	accessPattern = regexp.MustCompile(`\.[^.\[]+|\[[^\]]+\]`)
)

func (f *braceFormatter) expand(template string) string {
	var out strings.Builder
	for {
		brace := strings.IndexAny(template, "{}")
		if brace < 0 {
			return out.String() + template
		}
		out.WriteString(template[:brace])
		template = template[brace:]
		if len(template) > 1 && template[1] == template[0] {
			out.WriteByte(template[0])
			template = template[2:]
			continue
		}
		end := 1
		for depth := 1; depth > 0; end++ {
			if end == len(template) || template[0] == '}' {
				throw(ValueError, "Single '%c' encountered in format string", template[0])
			}
			depth += pick(template[end] == '{', 1, 0) - pick(template[end] == '}', 1, 0)
		}
		out.WriteString(f.field(template[1 : end-1]))
		template = template[end:]
	}
}

func (f *braceFormatter) field(text string) string {
	m := fieldPattern.FindStringSubmatch(text)
	if m == nil {
		throw(ValueError, "invalid field {%s} in format string", text)
	}
	value := f.argument(m[1])
	for _, access := range accessPattern.FindAllString(m[2], -1) {
		if access[0] == '.' {
			value = getAttr(value, access[1:])
		} else {
			value = getItem(value, fieldKey(access[1:len(access)-1]))
		}
	}
	return format(convert(value, m[3]), f.expand(m[4]))
}

func fieldKey(text string) Value {
	if strings.Trim(text, "0123456789") == "" {
		return Int(parseCount(text, 0))
	}
	return Str(text)
}

func (f *braceFormatter) argument(name string) Value {
	index, positional := fieldKey(name).(Int)
	if !positional {
		return getItem(f.keywords, Str(name))
	}
	if name == "" {
		index = Int(f.automatic)
		f.automatic++
	} else {
		f.manual = true
	}
	if f.manual && f.automatic > 0 {
		throw(ValueError, "cannot switch between automatic field numbering and manual field specification")
	}
	if int(index) >= len(f.args) {
		throw(IndexError, "Replacement index %d out of range for positional args tuple", index)
	}
	return f.args[index]
}
