package source

import (
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-python/gpython/py"
)

func (w *rewriter) literal(value py.Object) {
	w.put(literalPrefix + strconv.Itoa(len(w.file.literals)))
	w.file.literals = append(w.file.literals, value)
}

func parseNumber(t token) py.Object {
	text := strings.ToLower(strings.ReplaceAll(t.text, "_", ""))
	if !strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".ej") {
		// The scanner has checked the form, and a literal out of range is infinite.
		value, _ := strconv.ParseFloat(strings.TrimSuffix(text, "j"), 64)
		if strings.HasSuffix(text, "j") {
			return py.Complex(complex(0, value))
		}
		return py.Float(value)
	}
	if text[0] == '0' && !strings.ContainsAny(text, "xob") && strings.Trim(text, "0") != "" {
		fail(t.line, "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers")
	}
	value, _ := new(big.Int).SetString(text, 0)
	if value.IsInt64() {
		return py.Int(value.Int64())
	}
	return (*py.BigInt)(value)
}

// strings writes a run of adjacent string literals as one expression.
func (w *rewriter) strings(run []token) {
	formatted := false
	for _, t := range run {
		if strings.Contains(t.prefix, "b") {
			fail(t.line, "bytes literals are not supported; use a str or a list of ints")
		}
		formatted = formatted || strings.Contains(t.prefix, "f")
	}
	if !formatted {
		var text strings.Builder
		for _, t := range run {
			text.WriteString(t.decode(t.text))
		}
		w.literal(py.String(text.String()))
		return
	}
	w.put(Join + "(")
	for _, t := range run {
		w.reach(t.line)
		if strings.Contains(t.prefix, "f") {
			w.template(t, t.text, false)
		} else {
			w.part(t.decode(t.text))
		}
	}
	w.put(")")
}

func (w *rewriter) part(text string) {
	w.literal(py.String(text))
	w.put(",")
}

// template writes the parts of an f-string's text, which is a tail of t.text.
// In a format spec it stops after the closing brace and returns the rest.
func (w *rewriter) template(t token, text string, inSpec bool) string {
	for {
		brace := strings.IndexAny(text, "{}")
		if brace < 0 {
			if inSpec {
				fail(t.line, "f-string: expecting '}'")
			}
			w.part(t.decode(text))
			return ""
		}
		w.part(t.decode(text[:brace]))
		text = text[brace:]
		switch {
		case !inSpec && len(text) > 1 && text[1] == text[0]:
			w.part(text[:1])
			text = text[2:]
		case text[0] == '{':
			text = w.field(t, text[1:])
		case inSpec:
			return text[1:]
		default:
			fail(t.line, "f-string: single '}' is not allowed")
		}
	}
}

// field writes the replacement field that starts text and returns what follows it.
func (w *rewriter) field(t token, text string) string {
	line := t.line + strings.Count(t.text[:len(t.text)-len(text)], "\n")
	end := expressionEnd(text)
	if end < 0 {
		fail(line, "f-string: expecting '}'")
	}
	code, rest, conversion := text[:end], text[end:], ""
	if strings.TrimSpace(code) == "" {
		fail(line, "f-string: empty expression not allowed")
	}
	if rest[0] == '=' {
		rest = strings.TrimLeft(rest[1:], " ")
		w.part(text[:len(text)-len(rest)])
		if strings.HasPrefix(rest, "}") {
			conversion = "r"
		}
	}
	if len(rest) > 1 && rest[0] == '!' && strings.Contains("rsa", rest[1:2]) {
		conversion, rest = rest[1:2], rest[2:]
	}
	w.wrap(Field+"(", scan("("+code+")", line)[0].tokens, ",")
	w.part(conversion)
	w.put(Join + "(")
	switch {
	case strings.HasPrefix(rest, ":"):
		rest = w.template(t, rest[1:], true)
	case strings.HasPrefix(rest, "}"):
		rest = rest[1:]
	default:
		fail(line, "f-string: expecting '}'")
	}
	w.put(")),")
	return rest
}

// expressionEnd finds the =, !, : or } that ends a field's expression, or returns -1.
func expressionEnd(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\'' || c == '"':
			length := strings.IndexByte(text[i+1:], c)
			if length < 0 {
				return -1
			}
			i += length + 1
		case strings.IndexByte("=!<>", c) >= 0 && strings.HasPrefix(text[i+1:], "="):
			i++
		case depth == 0 && strings.IndexByte("=!:}", c) >= 0:
			return i
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	return -1
}

var (
	simpleEscapes = map[byte]string{
		'\n': "", '\\': `\`, '\'': "'", '"': `"`,
		'a': "\a", 'b': "\b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t", 'v': "\v",
	}
	hexEscapeDigits = map[byte]int{'x': 2, 'u': 4, 'U': 8}
)

// decode resolves the escapes in a piece of the token's text.
func (t token) decode(text string) string {
	if strings.Contains(t.prefix, "r") {
		return text
	}
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			return out.String() + text
		}
		out.WriteString(before)
		simple, isSimple := simpleEscapes[after[0]]
		digits := hexEscapeDigits[after[0]]
		octal := min(3, len(after)-len(strings.TrimLeft(after, "01234567")))
		switch {
		case isSimple:
			out.WriteString(simple)
			text = after[1:]
		case digits > 0 && digits < len(after):
			out.WriteRune(t.codePoint(after[1:1+digits], 16))
			text = after[1+digits:]
		case digits > 0:
			fail(t.line, `truncated \%c escape`, after[0])
		case octal > 0:
			out.WriteRune(t.codePoint(after[:octal], 8))
			text = after[octal:]
		case after[0] == 'N':
			fail(t.line, `\N{name} escapes are not supported; write the character or its \u escape`)
		default:
			out.WriteByte('\\')
			text = after
		}
	}
}

func (t token) codePoint(digits string, base int) rune {
	code, err := strconv.ParseUint(digits, base, 31)
	if err != nil || !utf8.ValidRune(rune(code)) {
		fail(t.line, "the escape %s is not a Unicode character", digits)
	}
	return rune(code)
}
