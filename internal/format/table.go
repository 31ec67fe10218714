package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
)

// A Table has named columns of one length.
type Table struct {
	// Columns are vectors of bool, int64, float64 or string.
	Columns []NamedArray
	Reading Reading
}

// ReadTable reads delimited text. hasHeader, unless nil, says whether its first row names the columns;
// those without a name get their position, from 0. A missing number is NaN.
func ReadTable(ctx context.Context, path string, hasHeader *bool) (*Table, error) {
	return withFile(ctx, path, nil, func(s *source) (*Table, error) {
		if start, err := s.preview(); err != nil {
			return nil, err
		} else if start.kind != kindText {
			return nil, errors.New("this is an array file, not a table; load it as an array")
		}
		t, err := openTable(s, hasHeader)
		if err == nil {
			err = t.readRows(true)
		}
		if err != nil {
			return nil, err
		}
		return t.named()
	})
}

type tableReader struct {
	*tableLayout
	records *recordReader
	reading Reading
	columns []*tableColumn
	rows    int
	// doubtful is the first comment that would also be a row, if the first column were text.
	doubtful error
}

// openTable finds the layout of a source that has been previewed.
func openTable(s *source, hasHeader *bool) (*tableReader, error) {
	head, err := peek(s.reader, 4)
	if err != nil {
		return nil, err
	}
	encoding, _ := encodingOf(head)
	text, err := decodeText(s.reader)
	if err != nil {
		return nil, err
	}
	r := newRecordReader(text)
	if r.lookAhead(sampleRows); r.err != nil {
		return nil, r.err
	}
	if !r.takeSeparatorHint() {
		r.separator = r.detectSeparator(extension(s.path))
	}
	t := &tableReader{records: r, reading: s.reading}
	sample := r.sample(r.separator)
	// A long quoted cell may cover the whole sample.
	for len(withoutComments(sample)) < 2 && r.lookAhead(len(r.ahead)+1) {
		sample = r.sample(r.separator)
	}
	if t.tableLayout, err = detectTableLayout(sample, r.separator, hasHeader); err != nil {
		for _, ok := r.next(); ok && len(withoutComments(sample)) == 0; _, ok = r.next() { // for the reason that no line is a row
		}
		return nil, cmp.Or(r.err, err)
	}
	t.reading.Format = "table"
	t.reading.note("encoding", "%s", encoding)
	t.reading.noteSeparator(r.separator)
	for _, title := range t.titles {
		t.reading.note("skipped", "line %d, %s", title.number, excerpt(title.text))
	}
	if t.header == nil {
		t.reading.note("header", "none")
	} else {
		t.reading.note("header", "line %d", t.header.number)
	}
	return t, nil
}

func (t *tableReader) readRows(keepText bool) error {
	need[tableColumn](t.width)
	for i := range t.width {
		t.columns = append(t.columns, &tableColumn{number: i + 1, reals: newRealColumn(t.records.separator), keepsText: keepText})
	}
	widthLine, mayRepeat := 0, t.header != nil && t.isHeading(*t.header)
	if t.header != nil {
		widthLine = t.header.number
	}
	for r, ok := t.records.next(); ok; r, ok = t.records.next() {
		switch {
		case r.number <= max(t.start, widthLine):
		case r.comment:
			t.readComment(r)
		case mayRepeat && bytes.Equal(r.text, t.header.text) && slices.EqualFunc(r.cells, t.header.cells, sameText): // files joined end to end
			t.skipEmptyRows()
		case len(r.cells) < t.width || r.filled() > t.width:
			return errorAt(r.number, "%s has %d columns, but line %d has %d", excerpt(r.text), r.filled(), cmp.Or(widthLine, r.number), t.width)
		default:
			t.addEmptyRows()
			for i, c := range t.columns {
				c.add(r.cells[i], r.number)
			}
			t.rows, widthLine = t.rows+1, cmp.Or(widthLine, r.number)
		}
	}
	if t.skipEmptyRows(); t.records.err != nil {
		return t.records.err
	} else if t.doubtful != nil && t.columns[0].isText() {
		return t.doubtful
	}
	return nil
}

// takeEmptyRows returns those since the last row that could be rows of missing values, as pandas writes them.
// Narrower ones are blank lines, and those beside titles or above the header only set these apart.
func (t *tableReader) takeEmptyRows() []emptyRow {
	rows, above := t.records.empty, t.start
	if t.records.empty = rows[:0]; t.header != nil {
		above = t.header.number
	} else if t.rows == 0 && len(t.titles) > 0 {
		return nil
	}
	return slices.DeleteFunc(rows, func(r emptyRow) bool { return r.number < above || r.cells < t.width })
}

func (t *tableReader) addEmptyRows() {
	for _, r := range t.takeEmptyRows() {
		for _, c := range t.columns {
			c.add(cell{}, r.number)
		}
		t.rows++
	}
}

// skipEmptyRows is for the end of a table, after which a spreadsheet writes any number of them.
func (t *tableReader) skipEmptyRows() {
	if rows := t.takeEmptyRows(); len(rows) > 0 {
		t.reading.note("skipped", "empty rows at the end: %d, from line %d", len(rows), rows[0].number)
	}
}

func sameText(a, b cell) bool { return bytes.Equal(a.text, b.text) }

func (t *tableReader) readComment(r record) {
	name := bytes.TrimLeft(r.text, "#%/")
	if t.doubtful == nil && len(r.cells) == t.width && len(name) > 0 && !isBlank(name[0]) && name[0] != '`' {
		t.doubtful = errorAt(r.number, "%s may be a comment or a row; put a space after the comment mark, or quote the cell", excerpt(r.text))
	}
}

// hasIndex reports whether the first column labels the rows: pandas and R leave its name empty.
func (t *tableReader) hasIndex() bool {
	return t.header != nil && t.width > 1 && len(t.header.cells[0].text) == 0
}

// choose checks the numbers of the columns that are wanted, and forgets the others.
func (t *tableReader) choose(columns []*tableColumn) error {
	reals, err := checkNumbers(columns, t.records.separator)
	t.reading.noteDecimalMark(reals)
	t.columns = columns
	return err
}

func (t *tableReader) dropIndex() []*tableColumn {
	t.reading.note("ignored", "column 1, the row labels")
	return t.columns[1:]
}

func (t *tableReader) name(c *tableColumn) string {
	switch {
	case t.hasIndex() && c.number == 1:
		return "index"
	case t.header == nil || c.number > len(t.header.cells) || len(t.header.cells[c.number-1].text) == 0:
		return strconv.Itoa(c.number - 1)
	}
	return cellString(t.header.cells[c.number-1].text)
}

func (t *tableReader) named() (*Table, error) {
	columns := t.columns
	if t.hasIndex() && columns[0].numbersRows() {
		columns = t.dropIndex()
	}
	if err := t.choose(columns); err != nil {
		return nil, err
	}
	table, seen := &Table{Reading: t.reading}, map[string]int{}
	for _, c := range columns {
		name := t.name(c)
		if other := seen[name]; other > 0 {
			return nil, errorAt(t.header.number, "columns %d and %d are both named %q; rename one", other, c.number, name)
		}
		seen[name] = c.number
		table.Columns = append(table.Columns, NamedArray{name, Array{[]int{t.rows}, c.data()}})
	}
	return table, nil
}
