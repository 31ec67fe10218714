package format

import (
	"bytes"
	"regexp"
	"slices"
)

// commentMark matches what starts a comment after a value. "#4" and "C#" belong to names.
var commentMark = regexp.MustCompile(`\s(#(\D|$)|(%|//)(\s|$))`)

// checkLastName refuses an unquoted name, at the end of a delimited row, that may run into a comment.
func checkLastName(l line, name []byte, separator byte) error {
	if !bytes.ContainsAny(name, "#%/") || !commentMark.Match(name) {
		return nil
	}
	if bytes.HasSuffix(bytes.TrimRight(l.text, " \t"+string(separator)), []byte(`"`)) && !bytes.HasSuffix(name, []byte(`"`)) {
		return nil
	}
	return errorAt(l.number, "the end of %s may be a comment or part of the name; move the comment to its own line, or quote the name", excerpt(name))
}

// firstEdge finds out whether a name of the first row is also in a row that differs from it, or twice in that one.
type firstEdge struct {
	a, b   int64
	recurs bool
}

func (f *firstEdge) meet(source, target int64, isFirst bool) {
	if isFirst {
		*f = firstEdge{source, target, source == target}
	} else if repeated := source == f.a && target == f.b; !repeated {
		f.recurs = f.recurs || source == f.a || source == f.b || target == f.a || target == f.b
	}
}

// checkFirstRowIsEdge refuses a list of names whose first row may be a header in
// unknown words: nothing else in the file has either word, nor looks like them.
func (r *edgeListReader) checkFirstRowIsEdge(sample []line) error {
	if r.header != nil || r.weight != absent || r.first.len() < 2 || r.firstEdge.recurs {
		return nil
	}
	rows := slices.DeleteFunc(slices.Clone(sample), func(l line) bool { return l.number < r.firstRow || l.isComment() })
	first := rows[0].text
	if slices.ContainsFunc(fieldsOf(rows[0], r.separator), isNumber) {
		return nil
	}
	// Numbered names, such as n1 and n2 above n3 and n4, are nodes.
	pattern := digitRun.ReplaceAllLiteral(first, []byte("0"))
	for _, other := range rows[1:] {
		if !bytes.Equal(other.text, first) && bytes.Equal(digitRun.ReplaceAllLiteral(other.text, []byte("0")), pattern) {
			return nil
		}
	}
	return errorAt(r.firstRow, "%s may be a header or an edge, since neither name occurs again; "+
		"make the first row a header that names the columns source and target", excerpt(first))
}
