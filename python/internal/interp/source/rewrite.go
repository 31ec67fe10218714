package source

import (
	"slices"
	"strings"
)

// rewriter writes token trees as Python 3.4 text.
type rewriter struct {
	file *File
	out  strings.Builder
	line int // the line being written
}

var keywords = strings.Fields(`and as assert class def del elif else except finally for from
	global if import in is nonlocal not or raise return try while with yield`)

func (w *rewriter) put(text string) { w.out.WriteString(text + " ") }

// reach continues the logical line down to the given physical line.
func (w *rewriter) reach(line int) {
	for ; w.line < line; w.line++ {
		w.out.WriteString("\\\n")
	}
}

func (w *rewriter) wrap(opener string, tokens []token, closer string) {
	w.put(opener)
	w.expression(tokens)
	w.put(closer)
}

// find returns the index of the first token that is one of texts, or the length.
func find(tokens []token, texts ...string) int {
	for i, t := range tokens {
		if t.is(texts...) {
			return i
		}
	}
	return len(tokens)
}

// split cuts tokens at each separator and drops an empty last piece.
func split(tokens []token, separator string) [][]token {
	var pieces [][]token
	for len(tokens) > 0 {
		end := find(tokens, separator)
		if end == 0 {
			fail(tokens[0].line, "invalid syntax")
		}
		pieces = append(pieces, tokens[:end])
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return pieces
}

func (w *rewriter) lines(lines []logicalLine) {
	indents, opensBlock := []string{""}, false
	for _, line := range lines {
		indents = checkIndent(indents, line, opensBlock)
		for ; w.line < line.tokens[0].line; w.line++ {
			w.out.WriteByte('\n')
		}
		w.out.WriteString(line.indent)
		opensBlock = line.tokens[len(line.tokens)-1].is(":")
		for i, statement := range split(w.header(line.tokens), ";") {
			if i > 0 {
				w.put(";")
			}
			w.simpleStatement(statement)
		}
	}
	w.out.WriteByte('\n')
}

// checkIndent returns the indents of the blocks that are open at line.
func checkIndent(indents []string, line logicalLine, opensBlock bool) []string {
	current := indents[len(indents)-1]
	deeper := line.indent != current && strings.HasPrefix(line.indent, current)
	level := slices.Index(indents, line.indent)
	message := "unindent does not match any outer indentation level"
	switch {
	case opensBlock && deeper:
		return append(indents, line.indent)
	case opensBlock:
		message = "expected an indented block"
	case deeper:
		message = "unexpected indent"
	case level >= 0:
		return indents[:level+1]
	}
	panic(&SyntaxError{Line: line.tokens[0].line, Message: message, Indentation: true})
}

// header writes a decorator or the head of a compound statement and returns what follows it.
func (w *rewriter) header(tokens []token) []token {
	first, colon := tokens[0], find(tokens, ":")
	switch {
	case first.is("@"):
		w.wrap("@"+Decorator+"(", tokens[1:], ")")
		return nil
	case first.is("match") && colon == len(tokens)-1:
		fail(first.line, "the match statement is not supported; use if and elif")
	case !first.is("if", "elif", "else", "while", "for", "try", "except", "finally", "with", "def", "class"):
		return tokens
	case colon == len(tokens):
		fail(tokens[colon-1].line, "expected ':'")
	case first.is("def") && colon >= 3 && tokens[2].is("(") && (colon == 3 || tokens[3].is("->")):
		w.expression(tokens[:2])
		w.put("(")
		w.parameters(tokens[2].inner)
		w.put(")")
	case first.is("def"):
		fail(first.line, "invalid syntax")
	case first.is("with") && colon == 2 && find(tokens[1].inner, "as") < len(tokens[1].inner):
		separator := "with"
		for _, item := range split(tokens[1].inner, ",") {
			w.put(separator)
			w.expression(item)
			separator = ","
		}
	default:
		w.expression(tokens[:colon])
	}
	w.put(":")
	return tokens[colon+1:]
}

func (w *rewriter) simpleStatement(tokens []token) {
	last := len(tokens) - 1
	colon, equals, matmul := find(tokens, ":"), find(tokens, "="), find(tokens, "@=")
	switch {
	case tokens[0].is("from") && tokens[last].is("*"):
		w.expression(tokens[:last])
		w.put("*")
	case colon < equals && !tokens[0].is("async"):
		w.expression(tokens[:colon])
		if equals > last {
			w.put("= " + Annotated + "()")
		} else {
			w.wrap("= "+Annotated+"((", tokens[equals+1:], "))")
		}
	case matmul < last:
		w.expression(tokens[:matmul])
		w.wrap("*= "+MatMul+"((", tokens[matmul+1:], "))")
	default:
		w.expression(tokens)
	}
}

// parameters writes every parameter as a plain one with a default, since the
// parser does not record which parameters its defaults belong to.
func (w *rewriter) parameters(tokens []token) {
	for _, parameter := range split(tokens, ",") {
		first, name := parameter[0], ""
		if len(parameter) > 1 && parameter[1].kind == word {
			name = parameter[1].text
		}
		switch {
		case first.is("*"):
			w.put(Rest + name)
		case first.is("**") && name != "":
			w.put(Options + name)
		case first.is("/"):
			w.put(Slash)
		case first.kind == word && (len(parameter) == 1 || parameter[1].is(":", "=")):
			w.put(first.text)
		default:
			fail(first.line, "invalid syntax")
		}
		if equals := find(parameter, "="); equals < len(parameter) {
			w.wrap("=", parameter[equals+1:], ",")
		} else {
			w.put("= " + Required + ",")
		}
	}
}

// startsOperand reports whether tokens[i] has no operand on its left.
func startsOperand(tokens []token, i int) bool {
	if i == 0 {
		return true
	}
	before := tokens[i-1]
	return before.kind == operator && !before.is("...") || before.is("lambda") || before.is(keywords...)
}

func (w *rewriter) expression(tokens []token) {
	for i := 0; i < len(tokens); i++ {
		t, after := tokens[i], tokens[i+1:]
		w.reach(t.line)
		switch {
		case t.kind == quoted:
			end := i + 1
			for end < len(tokens) && tokens[end].kind == quoted {
				end++
			}
			w.strings(tokens[i:end])
			i = end - 1
		case t.kind == number:
			w.literal(parseNumber(t))
		case t.kind == group:
			w.group(t)
		case t.is("async", "await"):
			fail(t.line, "async and await are not supported; use plain functions or generators")
		case t.is("for"):
			end := find(after, "in")
			w.wrap("for (", after[:end], ")")
			i += end
		case t.is("@"):
			w.put("*" + MatMul + "*")
		case t.is("*") && startsOperand(tokens, i):
			end := find(after, ",", "=", "for")
			w.wrap(Star+"[", after[:end], "]")
			i += end
		case t.kind == word && len(after) > 0 && after[0].is(":="):
			end := find(after, ",", "for", ":")
			w.wrap(Walrus+"("+t.text+",", after[1:end], ")")
			i += end
		default:
			w.put(t.text)
		}
	}
}

func (w *rewriter) group(t token) {
	w.put(t.text)
	switch {
	case t.is("lambda"):
		w.parameters(t.inner)
	case t.is("[") || slices.ContainsFunc(t.inner, func(t token) bool { return t.is("for", "yield") }):
		w.expression(t.inner)
	default:
		w.elements(t)
	}
	w.put(closers[t.text])
}

// elements writes the comma-separated contents of parentheses or braces.
func (w *rewriter) elements(t token) {
	sawKeyword := false
	for i, element := range split(t.inner, ",") {
		if i > 0 {
			w.put(",")
		}
		switch {
		case element[0].is("**") && t.is("{"):
			w.wrap(DoubleStar+":", element[1:], "")
			continue
		case element[0].is("**"):
			w.wrap(DoubleStar+"=", element[1:], "")
			sawKeyword = true
			continue
		case len(element) > 1 && element[1].is("="):
			sawKeyword = true
		case sawKeyword && !element[0].is("*"):
			fail(element[0].line, "positional argument follows keyword argument")
		}
		w.expression(element)
	}
	if n := len(t.inner); n > 0 && t.inner[n-1].is(",") {
		w.put(",")
	}
}
