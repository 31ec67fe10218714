package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const (
	maxLineLength = 1 << 20
	byteOrderMark = "\ufeff"
)

// decodeText returns r as UTF-8.
func decodeText(r *bufio.Reader) (io.Reader, error) {
	head, err := peek(r, 4)
	if err != nil {
		return nil, err
	}
	if _, encoding := encodingOf(head); encoding != nil {
		return encoding.NewDecoder().Reader(r), nil
	}
	return r, nil
}

// encodingOf knows UTF-16 by its byte order mark, or by the zero half of its first two characters. That of UTF-8 is nil.
func encodingOf(head []byte) (string, encoding.Encoding) {
	switch {
	case len(head) < 4:
	case head[0] == 0xff && head[1] == 0xfe, head[0] != 0 && head[1] == 0 && head[3] == 0:
		return "UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case head[0] == 0xfe && head[1] == 0xff, head[0] == 0 && head[1] != 0 && head[2] == 0:
		return "UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return "UTF-8", nil
}

// line is a line of text that is not blank, with its 1-based number.
type line struct {
	text   []byte
	number int
}

func (l line) isComment() bool {
	text := l.text
	for len(text) > 1 && isBlank(text[0]) {
		text = text[1:]
	}
	// Fences come along with pasted Markdown, and a spreadsheet quotes a comment
	// that contains its separator.
	return text[0] == '#' || text[0] == '%' || hasPrefix(text, "//") || hasPrefix(text, "```") ||
		hasPrefix(text, `"# `) || hasPrefix(text, `"% `)
}

// lineReader streams the lines of a text without allocating. It drops lines that
// hold only blanks and separators, as a spreadsheet's empty rows do.
type lineReader struct {
	blocks      blockReader
	plan        blockPlan
	block, rest []byte // the latest block, and its lines that are still to come
	scanned     int    // lines taken from blocks
	plain       int    // those of them that took the fast path
	ahead       []line // copies held by lookAhead
	err         error  // why next returned false, if not the end of the file

	size, delivered int64 // bytes of the whole text, or unknownSize, and of the blocks so far
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{blocks: blockReader{from: r}, plan: blockPlan{size: bufferSize}, size: unknownSize}
}

// next returns the next line, whose text is valid until the following call.
func (r *lineReader) next() (line, bool) {
	if len(r.ahead) > 0 {
		l := r.ahead[0]
		r.ahead = r.ahead[1:]
		return l, true
	}
	return r.scan()
}

// lookAhead returns the coming lines without consuming them, as far as the
// count-th one that is not a comment.
func (r *lineReader) lookAhead(count int) []line {
	for i := 0; count > 0; i++ {
		if i == len(r.ahead) {
			l, ok := r.scan()
			if !ok {
				break
			}
			r.ahead = appendDoubling(r.ahead, line{bytes.Clone(l.text), l.number})
		}
		if !r.ahead[i].isComment() {
			count--
		}
	}
	return r.ahead
}

// atHand is next, but reads no further block.
func (r *lineReader) atHand() (line, bool) {
	if len(r.ahead) > 0 {
		return r.next()
	}
	return r.cut()
}

func (r *lineReader) scan() (line, bool) {
	for {
		if l, ok := r.cut(); ok || r.err != nil {
			return l, ok
		}
		if r.block = r.blocks.next(r.block, min(r.plan.size, bufferSize)); len(r.block) == 0 {
			r.noteEnd()
			return line{}, false
		}
		r.rest, r.delivered = r.block, r.delivered+int64(len(r.block))
	}
}

// cut takes a line from the rest of the block.
func (r *lineReader) cut() (line, bool) {
	for len(r.rest) > 0 {
		text, rest, err := cutLine(r.rest)
		if r.rest = rest; err != nil {
			r.err = errorAt(r.scanned+1, "%v", err)
			break
		}
		r.scanned++
		if hasPrefix(text, byteOrderMark) {
			text = text[len(byteOrderMark):]
		}
		if !isEmptyRow(text) {
			return line{text, r.scanned}, true
		}
	}
	return line{}, false
}

// noteEnd sets err if the blocks ended before the file did.
func (r *lineReader) noteEnd() {
	if _, fromOS := errors.AsType[*fs.PathError](r.blocks.err); fromOS {
		r.err = r.blocks.err
	} else if r.blocks.err != io.EOF {
		r.err = errorAt(r.scanned+1, "%v", r.blocks.err)
	}
}

// cutLine splits off a line that ends in LF, CRLF or CR, or with the text.
func cutLine(text []byte) (first, rest []byte, err error) {
	for i, c := range text[:min(len(text), maxLineLength+1)] {
		switch {
		case c > '\r':
		case c == 0:
			return nil, nil, errors.New("binary data in place of text")
		case c == '\r' && hasPrefix(text[i+1:], "\n"):
			return text[:i], text[i+2:], nil
		case c == '\n', c == '\r':
			return text[:i], text[i+1:], nil
		}
	}
	if len(text) > maxLineLength {
		return nil, nil, fmt.Errorf("the line is longer than %d bytes", maxLineLength)
	}
	return text, nil, nil
}

func isEmptyRow(text []byte) bool {
	const dosEndOfFile = 0x1a
	for _, c := range text {
		if !isBlank(c) && c != ',' && c != ';' && c != '"' && c != dosEndOfFile {
			return false
		}
	}
	return true
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\f' }

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
