package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
)

// maxRecordLine is far above maxLineLength, since a row of a table may have a million columns.
const maxRecordLine = 1 << 28

// A cell is trimmed unless it was quoted.
type cell struct {
	text   []byte
	quoted bool
}

func (c cell) isEmpty() bool { return len(c.text) == 0 && !c.quoted }

// A record is a row of a table, or a comment with the cells that it would have as a row.
type record struct {
	line    // the first that it covers
	cells   []cell
	comment bool
}

// filled returns the number of cells without the empty ones at the end.
func (r record) filled() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1].isEmpty() {
		n--
	}
	return n
}

func (r record) clone() record {
	r.text, r.cells = extend(nil, r.text...), extend(nil, r.cells...)
	for i := range r.cells {
		r.cells[i].text = bytes.Clone(r.cells[i].text)
	}
	return r
}

// recordReader streams the rows of a table. Unlike a lineReader and a splitter it loses nothing: it keeps
// empty cells, and all that is in quotes, line breaks too. encoding/csv knows neither CR alone nor runs of blanks.
type recordReader struct {
	separator byte
	ahead     []line         // with their line ends; they come before the scanner's
	scanner   *bufio.Scanner // nil to read no further than ahead
	scanned   int
	err       error // why next returned false, if not the end of the file

	// empty has the rows of separators alone that next has passed, until its caller drops them.
	empty []emptyRow

	cells []cell
	held  []byte // backs a record, which may outlive the scanner's line
}

type emptyRow struct{ number, cells int }

func newRecordReader(r io.Reader) *recordReader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, bufferSize), maxRecordLine)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexAny(data, "\n\r\x00")
		switch {
		case end >= 0 && data[end] == 0:
			return 0, nil, errors.New("binary data in place of text")
		case end >= 0 && hasPrefix(data[end:], "\r\n"):
			return end + 2, data[:end+2], nil
		case end >= 0 && (data[end] == '\n' || end+1 < len(data)):
			return end + 1, data[:end+1], nil
		case atEOF && len(data) > 0:
			return len(data), data, nil
		case len(data) >= maxLineLength && len(data) == cap(data): // The scanner is about to double its buffer.
			need[byte](2 * len(data))
		}
		return 0, nil, nil
	})
	return &recordReader{scanner: scanner}
}

func (r *recordReader) scan() (line, bool) {
	if r.scanner == nil || r.err != nil {
		return line{}, false
	}
	if r.scanner.Scan() && r.scanner.Err() == nil {
		r.scanned++
		return line{r.scanner.Bytes(), r.scanned}, true
	}
	if r.err = r.scanner.Err(); r.err != nil && !errors.As(r.err, new(*fs.PathError)) {
		r.err = errorAt(r.scanned+1, "%v", r.err)
	}
	return line{}, false
}

func (r *recordReader) nextLine() (line, bool) {
	if len(r.ahead) == 0 {
		return r.scan()
	}
	l := r.ahead[0]
	r.ahead = r.ahead[1:]
	return l, true
}

// lookAhead holds the coming lines, as far as the count-th that is neither blank nor a comment. It reports whether there were any.
func (r *recordReader) lookAhead(count int) bool {
	before := len(r.ahead)
	for bytesHeld := 0; count > 0 && (bytesHeld < maxLineLength || len(r.ahead) < 2*before+4); {
		l, ok := r.scan()
		if !ok {
			break
		}
		r.ahead = appendDoubling(r.ahead, line{bytes.Clone(l.text), l.number})
		if text := withoutPadding(l.text); len(text) > 0 && !isTableComment(text) {
			count, bytesHeld = count-1, bytesHeld+len(text)
		}
	}
	return len(r.ahead) > before
}

// withoutPadding drops blanks, byte order marks and the end-of-file mark of DOS.
func withoutPadding(text []byte) []byte { return bytes.Trim(text, " \t\f\r\n\x1a\u00a0"+byteOrderMark) }

// isTableComment knows that a spreadsheet's errors, such as #N/A and #REF!, are cells.
func isTableComment(text []byte) bool {
	return len(text) > 0 && text[0] != '"' && line{text: text}.isComment() && !spreadsheetError.Match(text)
}

// next returns the next record that has anything in it. That is valid until the following call.
func (r *recordReader) next() (record, bool) {
	for l, ok := r.nextLine(); ok; l, ok = r.nextLine() {
		bare := withoutPadding(l.text)
		if len(bare) == 0 {
			if tabs := bytes.Count(l.text, []byte{'\t'}); tabs > 0 && r.separator == '\t' {
				r.empty = appendDoubling(r.empty, emptyRow{l.number, tabs + 1})
			}
			continue
		}
		if isTableComment(bare) {
			uncommented := recordReader{separator: r.separator}
			_ = uncommented.split(line{bytes.TrimLeft(bare, "#%/"), l.number}) // prose may have a lone quote
			return record{line{bare, l.number}, uncommented.cells, true}, true
		}
		r.held = append(r.held[:0], bytes.TrimPrefix(l.text, []byte(byteOrderMark))...)
		l.text = r.held
		if err := r.split(l); err != nil {
			if r.err == nil {
				r.err = err
			}
			break
		}
		if row := (record{line: line{withoutPadding(l.text), l.number}, cells: r.cells}); row.filled() > 0 {
			return row, true
		}
		r.empty = appendDoubling(r.empty, emptyRow{l.number, len(r.cells)})
	}
	return record{}, false
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' || c == 0x1a }

// split sets the cells of the record that starts on a line.
func (r *recordReader) split(l line) (err error) {
	r.cells = r.cells[:0]
	isPadding := func(c byte) bool { return isLineEnd(c) || isBlank(c) && (r.separator == blanks || c != r.separator) }
	for text := l.text; ; text = text[1:] {
		for len(text) > 0 && isPadding(text[0]) {
			text = text[1:]
		}
		var c cell
		switch {
		case r.separator == blanks && (len(text) == 0 || len(r.cells) > 0 && (text[0] == '#' || text[0] == '%') && (len(text) == 1 || isPadding(text[1]))):
			return nil
		case hasPrefix(text, `"`):
			if c, text, err = r.takeQuoted(text[1:], l.number); err != nil {
				return err
			}
			for len(text) > 0 && r.separator != blanks && isPadding(text[0]) {
				text = text[1:]
			}
			if len(text) > 0 && text[0] != r.separator && !isPadding(text[0]) {
				return errorAt(l.number, "%s follows the closing quote of cell %d; write a quote within quotes twice", excerpt(withoutPadding(text)), len(r.cells)+1)
			}
		default:
			end := 0
			for end < len(text) && text[end] != r.separator && !isLineEnd(text[end]) && (r.separator != blanks || !isBlank(text[end])) {
				end++
			}
			if c.text = bytes.TrimSpace(text[:end]); r.separator != blanks && end < len(text) && isLineEnd(text[end]) {
				if len(withoutPadding(text[end:])) > 0 {
					return errorAt(l.number, "binary data in place of text")
				}
				end = len(text)
			}
			text = text[end:]
		}
		if r.separator != blanks || !c.isEmpty() {
			r.cells = appendDoubling(r.cells, c)
		}
		if len(text) == 0 {
			return nil
		}
	}
}

// takeQuoted takes what follows an opening quote, over as many lines as it needs. "" stands for one quote.
func (r *recordReader) takeQuoted(text []byte, lineNumber int) (c cell, rest []byte, err error) {
	start := len(r.held)
	for {
		part, rest, closed := bytes.Cut(text, []byte{'"'})
		r.held = extend(r.held, part...)
		switch {
		case !closed:
			l, ok := r.nextLine()
			if !ok {
				return c, nil, errorAt(lineNumber, "the quote that opens cell %d is never closed", len(r.cells)+1)
			}
			text = bytes.Clone(l.text) // later cells point into it
		case hasPrefix(rest, `"`):
			r.held, text = append(r.held, '"'), rest[1:]
		default:
			return cell{r.held[start:], true}, rest, nil
		}
	}
}
