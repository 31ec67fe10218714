package format

import (
	"bytes"
	"errors"
	"slices"
)

// sampleRows is how many lines decide an edge list's layout. The rest of the file
// must keep to it.
const sampleRows = 200

// maxHeadings is how far down a header row is looked for.
const maxHeadings = 20

// layout says where an edge list's data starts and what its columns mean.
type layout struct {
	roles
	separator  byte
	columns    int
	named      bool     // ids are names rather than numbers
	firstRow   int      // number of the first line of data
	header     [][]byte // nil without a header row
	headerLine int
}

// row is a sampled line and its fields.
type row struct {
	line
	fields [][]byte
}

func detectLayout(sample []line) (layout, error) {
	rows, separator := sampleAsRows(sample)
	if len(rows) == 0 {
		return layout{}, errors.New("the file has no edges")
	}
	start, err := findFirstRow(rows)
	if err != nil {
		return layout{}, err
	}
	if start == len(rows) {
		return layout{}, errorAt(rows[start-1].number, "no edges follow the header")
	}
	data := rows[start:]
	l := layout{separator: separator, firstRow: data[0].number, columns: len(data[0].fields)}
	if header, ok := findHeader(sample, rows[:start], data[0], separator); ok {
		l.header, l.headerLine, l.columns = header.fields, header.number, len(header.fields)
		l.roles, err = rolesFromHeader(header, data)
	} else {
		l.roles, err = rolesByPosition(data[0], separator)
	}
	if err != nil {
		return layout{}, err
	}
	l.named = !isNumericColumn(data, l.source) || !isNumericColumn(data, l.target)
	if l.named {
		return l, checkNames(data[0], l.roles)
	}
	return l, nil
}

// checkNames keeps notations such as "(1, 2)" and "1 -> 2" from passing for names.
func checkNames(first row, r roles) error {
	for column, field := range first.fields {
		bare := bytes.Trim(field, "()[]{}<>,;:")
		if r.isEnd(column) && len(bare) < len(field) && (isNumber(bare) || string(bare) == "-") {
			return errorAt(first.number, "the id %s has stray punctuation; write each edge as two ids with one separator", excerpt(field))
		}
	}
	return nil
}

// sampleAsRows splits the lines that are not comments. It honours the line
// "sep=;" by which Excel names a separator.
func sampleAsRows(sample []line) ([]row, byte) {
	content := slices.DeleteFunc(slices.Clone(sample), line.isComment)
	if len(content) == 0 {
		return nil, blanks
	}
	var separator byte
	if hint := content[0].text; len(hint) == len("sep=;") && bytes.EqualFold(hint[:4], []byte("sep=")) {
		separator, content = hint[4], content[1:]
	} else {
		separator = detectSeparator(content)
	}
	rows := make([]row, len(content))
	for i, l := range content {
		rows[i] = splitRow(l, separator)
	}
	return rows, separator
}

func splitRow(l line, separator byte) row {
	fields := fieldsOf(l, separator)
	// Above tab-separated numbers, a header's words may contain spaces.
	if separator == blanks && !slices.ContainsFunc(fields, isNumber) && bytes.IndexByte(bytes.TrimSpace(l.text), '\t') >= 0 &&
		!bytes.Contains(l.text, []byte("\t\t")) {
		fields = fieldsOf(l, '\t')
	}
	return row{l, fields}
}

// findFirstRow returns how many title and header lines precede the data.
func findFirstRow(rows []row) (int, error) {
	for i, r := range rows[:min(len(rows), maxHeadings)] {
		if len(r.fields) > 0 && isNumber(r.fields[0]) {
			break
		}
		if !namesBothEnds(r, rows[i+1:]) {
			continue
		}
		for _, title := range rows[:i] {
			if i+1 < len(rows) && sameShape(title, rows[i+1]) {
				return 0, errorAt(title.number, "%s, above the header, may be a title or an edge; start it with # or move it", excerpt(title.text))
			}
		}
		return i + 1, nil
	}
	// Without known column names, a heading shows by having words where the data
	// has numbers.
	var numeric []int
	for column := range min(len(rows[len(rows)-1].fields), 3) {
		if isNumericColumn(rows[len(rows)/2:], column) {
			numeric = append(numeric, column)
		}
	}
	start := 0
	for len(numeric) > 0 && start < len(rows)-1 && isHeading(rows[start], rows[start+1:], numeric) {
		start++
	}
	// One line as wide as the data is its header. A second could be an edge.
	if countFunc(rows[:start], func(r row) bool { return len(r.fields) == len(rows[start].fields) }) > 1 {
		return 0, errorAt(rows[start-1].number, "%s may be a heading or an edge; start each title with #", excerpt(rows[start-1].text))
	}
	return start, nil
}

// isHeading reports whether r cannot be an edge like those below, even a damaged one.
func isHeading(r row, below []row, numeric []int) bool {
	if len(r.fields) == 0 || isNumber(r.fields[0]) {
		return false
	}
	if numeric[0] == 0 && len(r.fields) != len(below[len(below)-1].fields) {
		return true
	}
	for _, word := range r.fields[:min(len(r.fields), 2)] {
		if len(word) > 0 && recurs(r, below, func(id []byte) bool { return bytes.Equal(id, word) }) {
			return false
		}
	}
	for _, column := range numeric {
		if column >= len(r.fields) {
			return len(r.fields) == 1
		}
		if field := r.fields[column]; isNumber(field) || column > 0 && isMissingValue(field) {
			return false
		}
	}
	return true
}

func isMissingValue(field []byte) bool {
	return slices.Contains([]string{"", "na", "null", "none"}, columnKey(field)) && len(field) <= len("null")
}

// sameShape reports whether two rows have numbers and words in the same places.
func sameShape(a, b row) bool {
	return slices.EqualFunc(a.fields, b.fields, func(x, y []byte) bool { return isNumber(x) == isNumber(y) })
}

// findHeader returns the line that names the columns: the last heading, or else a
// comment such as SNAP's "# FromNodeId ToNodeId".
func findHeader(sample []line, headings []row, first row, separator byte) (row, bool) {
	if len(headings) > 0 {
		last := headings[len(headings)-1]
		return last, len(last.fields) >= 2 && len(last.fields) == len(first.fields) || namesBothEnds(last, nil)
	}
	at := slices.IndexFunc(sample, func(l line) bool { return l.number == first.number })
	if at == 0 {
		return row{}, false
	}
	comment := sample[at-1]
	header := splitRow(line{bytes.TrimLeft(comment.text, "#%/ \t"), comment.number}, separator)
	return header, len(header.fields) == len(first.fields) && namesBothEnds(header, nil)
}

// isNumericColumn reports whether at least half of a column's cells are numbers.
func isNumericColumn(rows []row, column int) bool {
	return 2*countFunc(rows, func(r row) bool { return column < len(r.fields) && isNumber(r.fields[column]) }) >= len(rows)
}
