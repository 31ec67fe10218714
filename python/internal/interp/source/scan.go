package source

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind int

const (
	word kind = iota
	number
	quoted
	operator
	group // a bracket pair, or a lambda's parameters up to its colon
)

const maxNesting = 200

type token struct {
	kind   kind
	text   string // for a group its opener; for a string its undecoded body
	prefix string // a string's prefix letters, in lower case
	line   int
	inner  []token
}

// is reports whether the token is the given word, operator or group opener.
func (t token) is(texts ...string) bool {
	for _, text := range texts {
		if t.kind != quoted && t.text == text {
			return true
		}
	}
	return false
}

type logicalLine struct {
	indent string
	tokens []token
}

var (
	closers       = map[string]string{"(": ")", "[": "]", "{": "}", "lambda": ":"}
	numberPattern = regexp.MustCompile(`^(?i:0x(_?[0-9a-f])+|0o(_?[0-7])+|0b(_?[01])+|` +
		`(\d(_?\d)*(\.(\d(_?\d)*)?)?|\.\d(_?\d)*)(e[-+]?\d(_?\d)*)?j?)`)
	quotePattern    = regexp.MustCompile(`^(?i:(|[rubf]|r[bf]|[bf]r))("""|'''|"|')`)
	operatorPattern = regexp.MustCompile(`^(\.\.\.|->|(\*\*|//|<<|>>|[-+*/%@&|^<>=:])=?|!=|[~.,;()\[\]{}])`)
)

type scanner struct {
	rest  string
	line  int
	open  []token // open[0] gathers the logical line; the others are unclosed groups
	lines []logicalLine
}

// scan splits text, which starts on the given line, into logical lines of token trees.
func scan(text string, line int) []logicalLine {
	s := &scanner{rest: text + "\n", line: line, open: make([]token, 1)}
	for s.rest != "" {
		indent := s.take(len(s.rest) - len(strings.TrimLeft(s.rest, " \t")))
		for s.step() {
		}
		if tokens := s.open[0].inner; len(tokens) > 0 {
			s.lines = append(s.lines, logicalLine{indent, tokens})
			s.open[0].inner = nil
		}
	}
	return s.lines
}

func (s *scanner) take(n int) string {
	text := s.rest[:n]
	s.rest = s.rest[n:]
	s.line += strings.Count(text, "\n")
	return text
}

func (s *scanner) add(t token) {
	top := &s.open[len(s.open)-1]
	top.inner = append(top.inner, t)
}

// step consumes one token or gap and reports whether the logical line goes on.
func (s *scanner) step() bool {
	if s.rest == "" {
		if top := s.open[len(s.open)-1]; len(s.open) > 1 {
			fail(top.line, "'%s' was never closed", top.text)
		}
		return false
	}
	first, _ := utf8.DecodeRuneInString(s.rest)
	switch {
	case first == '\n':
		s.take(1)
		return len(s.open) > 1
	case first == ' ' || first == '\t' || first == '\f':
		s.take(1)
	case first == '#':
		s.take(strings.IndexByte(s.rest, '\n'))
	case strings.HasPrefix(s.rest, "\\\n"):
		s.take(2)
	case quotePattern.MatchString(s.rest[:min(5, len(s.rest))]):
		s.quoted()
	case first == '_' || unicode.IsLetter(first):
		name := s.take(strings.IndexFunc(s.rest, func(r rune) bool {
			return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mn, unicode.Mc)
		}))
		if strings.HasPrefix(name, Reserved) {
			fail(s.line, "names that start with %s are reserved; rename %s", Reserved, name)
		}
		s.nest(token{kind: word, text: name, line: s.line})
	default:
		if n := len(numberPattern.FindString(s.rest)); n > 0 {
			s.add(token{kind: number, text: s.take(n), line: s.line})
		} else if n := len(operatorPattern.FindString(s.rest[:min(3, len(s.rest))])); n > 0 {
			s.nest(token{kind: operator, text: s.take(n), line: s.line})
		} else {
			fail(s.line, "invalid character %q", first)
		}
	}
	return true
}

// nest adds a word or operator, which may open or close a group.
func (s *scanner) nest(t token) {
	top := s.open[len(s.open)-1]
	switch {
	case closers[t.text] != "":
		if len(s.open) > maxNesting {
			fail(t.line, "too many nested parentheses")
		}
		t.kind = group
		s.open = append(s.open, t)
	case t.text == closers[top.text]:
		s.open = s.open[:len(s.open)-1]
		s.add(top)
	case t.is(")", "]", "}"):
		fail(t.line, "unmatched '%s'", t.text)
	default:
		s.add(t)
	}
}

func (s *scanner) quoted() {
	match := quotePattern.FindStringSubmatch(s.rest[:min(5, len(s.rest))])
	t := token{kind: quoted, prefix: strings.ToLower(match[1]), line: s.line}
	quote := match[2]
	s.take(len(match[0]))
	for i := 0; i < len(s.rest) && (s.rest[i] != '\n' || len(quote) == 3); i++ {
		if s.rest[i] == '\\' {
			i++
		} else if strings.HasPrefix(s.rest[i:], quote) {
			t.text = s.take(i)
			s.take(len(quote))
			s.add(t)
			return
		}
	}
	fail(t.line, "unterminated string literal")
}
