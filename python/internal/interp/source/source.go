// Package source parses present-day Python with gpython's Python 3.4 parser.
//
// A pre-pass rewrites newer syntax, and the forms that the parser misreads,
// into plain 3.4 expressions over reserved marker names. Every token stays on
// its line. Literals are decoded here and reach the tree as marker names too.
package source

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-python/gpython/ast"
	"github.com/go-python/gpython/parser"
	"github.com/go-python/gpython/py"
)

// The marker names in a parsed tree, each with the form that it stands for.
const (
	Reserved   = "__gf_"                  // the prefix of every marker
	MatMul     = Reserved + "matmul__"    // a *MatMul* b is a @ b; a *= MatMul(b) is a @= b
	Star       = Reserved + "star__"      // Star[a] is *a
	DoubleStar = Reserved + "stars__"     // DoubleStar=d in a call and DoubleStar: d in a dict are **d
	Walrus     = Reserved + "walrus__"    // Walrus(name, value) is name := value
	Join       = Reserved + "join__"      // Join(parts...) is an f-string
	Field      = Reserved + "field__"     // Field(value, conversion, spec) is one of its fields
	Decorator  = Reserved + "decorator__" // @Decorator(e) is @e
	Annotated  = Reserved + "annotated__" // x = Annotated(v) is x: T = v; x = Annotated() is x: T
	Required   = Reserved + "required__"  // the default of a parameter that has none
	Slash      = Reserved + "slash__"     // the parameter /
	Rest       = Reserved + "rest_"       // prefixes the name of *args, which may be empty
	Options    = Reserved + "options_"    // prefixes the name of **kwargs

	literalPrefix = Reserved + "literal_"
)

// SyntaxError reports source that is invalid or outside the supported subset.
type SyntaxError struct {
	Line    int
	Message string
	// Indentation marks what CPython reports as IndentationError.
	Indentation bool
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// fail abandons the pre-pass; Parse returns the error.
func fail(line int, format string, args ...any) {
	panic(&SyntaxError{Line: line, Message: fmt.Sprintf(format, args...)})
}

// File is a parsed source file.
type File struct {
	Body     []ast.Stmt
	Lines    []string // the original text
	literals []py.Object
}

// Literal returns the number or string that a marker name stands for.
func (f *File) Literal(name string) (py.Object, bool) {
	digits, ok := strings.CutPrefix(name, literalPrefix)
	index, err := strconv.Atoi(digits)
	if !ok || err != nil {
		return nil, false
	}
	return f.literals[index], true
}

// Parse parses text. On an error the File holds only its Lines.
func Parse(text string) (file *File, failure *SyntaxError) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	file = &File{Lines: strings.Split(text, "\n")}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *SyntaxError:
			failure = r
		default:
			panic(r)
		}
	}()
	for i, line := range file.Lines {
		if !utf8.ValidString(line) {
			fail(i+1, "the file is not UTF-8 text; save it as UTF-8")
		}
	}
	w := &rewriter{file: file, line: 1}
	w.lines(scan(text, 1))
	tree, err := parser.Parse(strings.NewReader(w.out.String()), "", py.ExecMode)
	if err != nil {
		return file, parserError(err, w.line)
	}
	file.Body = tree.(*ast.Module).Body
	return file, nil
}

func parserError(err error, lastLine int) *SyntaxError {
	failure := &SyntaxError{Line: lastLine, Message: "invalid syntax"}
	var e *py.Exception
	if !errors.As(err, &e) {
		return failure
	}
	if line, ok := e.Dict["lineno"].(py.Int); ok {
		failure.Line = min(int(line), lastLine)
	}
	if args, ok := e.Args.(py.Tuple); ok && len(args) == 1 && e.Base == py.SyntaxError {
		failure.Message = fmt.Sprint(args[0])
	}
	return failure
}
