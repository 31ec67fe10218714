package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
)

// Points is one frame of points in three dimensions. What the file lacks is nil.
type Points struct {
	Positions []float64 // [N, 3]
	Cell      []float64 // [3, 3], with vectors as rows
	PBC       []bool    // [3]
	Species   []string  // [N]
	Faces     []int64   // [F, 3]: triangles of points numbered from 0
	Reading   Reading
}

// ReadPoints reads an XYZ, extended XYZ, OBJ or PLY file, or rows of coordinates.
// Frames count from 0, or from the end if negative; with a nil frame the file must have one.
func ReadPoints(ctx context.Context, path string, frame *int) (*Points, error) {
	return withFile(ctx, path, nil, func(s *source) (*Points, error) { return readPoints(s, frame) })
}

func readPoints(s *source, frame *int) (*Points, error) {
	start, err := s.preview()
	switch {
	case err != nil:
		return nil, err
	case start.kind == kindBinaryPLY:
		return s.noted(onlyFrame(frame, func() (*Points, error) { return readBinaryPLY(s.reader) }))
	case start.kind != kindText:
		return nil, errors.New("this is an array file, not XYZ, OBJ or PLY; load it as an array")
	}
	if first, ok := start.lines.nextData(); ok && pointReaderFor(first) == nil {
		return onlyFrame(frame, func() (*Points, error) { return readCoordinateRows(s, first) })
	}
	if err := s.recognise(); err != nil {
		return nil, err
	}
	points, err := readTextPoints(s.lines, frame)
	if s.lines.err != nil { // It explains any early end.
		return nil, s.lines.err
	}
	return s.noted(points, err)
}

// noted puts what is known of the file's bytes before what their reader found.
func (s *source) noted(points *Points, err error) (*Points, error) {
	if err == nil {
		points.Reading.Facts = append(s.reading.Facts, points.Reading.Facts...)
	}
	return points, err
}

func readTextPoints(lines *lineReader, frame *int) (*Points, error) {
	ahead := lines.lookAhead(1)
	if len(ahead) == 0 || ahead[len(ahead)-1].isComment() {
		return nil, errors.New("the file has no points")
	}
	first := ahead[len(ahead)-1]
	if read := pointReaderFor(first); read != nil {
		return read(lines, frame)
	}
	return nil, errNotPoints(first)
}

// pointReaderFor goes by the first line that is not a comment. It returns nil for what can only be rows of coordinates.
func pointReaderFor(first line) func(*lineReader, *int) (*Points, error) {
	read := readOBJ
	switch keyword := firstKeyword(first); {
	case keyword == "ply":
		read = readTextPLY
	case objKeywords[keyword]:
	case isNumber([]byte(keyword)) && !isCoordinates(fieldsOf(first, detectSeparator([]line{first}))):
		return readXYZ
	default:
		return nil
	}
	return func(lines *lineReader, frame *int) (*Points, error) {
		return onlyFrame(frame, func() (*Points, error) { return read(lines) })
	}
}

func firstKeyword(l line) string {
	keyword, _ := cutWord(l.text)
	return string(bytes.ToLower(bytes.TrimSpace(keyword)))
}

func errNotPoints(first line) error {
	return errorAt(first.number, "%s starts no XYZ, OBJ or PLY file; expected a count of atoms, three coordinates, an OBJ statement or \"ply\"",
		excerpt(first.text))
}

// onlyFrame reads a format that has one frame.
func onlyFrame(frame *int, read func() (*Points, error)) (*Points, error) {
	if frame != nil && *frame != 0 && *frame != -1 {
		return nil, errNoFrame(*frame, 1)
	}
	return read()
}

func errNoFrame(frame, count int) error {
	return fmt.Errorf("there is no frame %d: the file has %d, numbered from 0", frame, count)
}

// cutWord returns the first run of text with no blank, and what follows it.
func cutWord(text []byte) (word, rest []byte) {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	end := 0
	for end < len(text) && !isBlank(text[end]) {
		end++
	}
	return text[:end], text[end:]
}

// nextData returns the next line that is not a comment.
func (r *lineReader) nextData() (line, bool) {
	for {
		if l, ok := r.next(); !ok || !l.isComment() {
			return l, ok
		}
	}
}

func isCoordinates(fields [][]byte) bool { return len(fields) >= 3 && allNumbers(fields[:3]) }

// addPosition appends the point that the first three fields give.
func (p *Points) addPosition(fields [][]byte, reals *realColumn, lineNumber int) error {
	if len(fields) < 3 {
		return errorAt(lineNumber, "a point needs 3 coordinates, and this has %d", len(fields))
	}
	for _, field := range fields[:3] {
		value, err := reals.parse(field, lineNumber)
		if err != nil {
			return err
		}
		p.Positions = appendDoubling(p.Positions, value)
	}
	return nil
}

// addPolygon appends a fan of triangles around the first corner.
func (p *Points) addPolygon(corners []int64) error {
	if len(corners) < 3 {
		return fmt.Errorf("a face needs at least 3 corners, and this has %d", len(corners))
	}
	for i := 2; i < len(corners); i++ {
		p.Faces = extend(p.Faces, corners[0], corners[i-1], corners[i])
	}
	return nil
}
