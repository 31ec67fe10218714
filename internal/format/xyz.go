package format

import "fmt"

// readXYZ reads as far as the wanted frame. It parses no frame that cannot be that one.
func readXYZ(lines *lineReader, frame *int) (*Points, error) {
	wanted := 0
	if frame != nil {
		wanted = *frame
	}
	var kept []*Points // the latest frames that may be the wanted one
	count := 0
	for first, ok := lines.nextData(); ok; first, ok = lines.nextData() {
		points, err := readXYZFrame(lines, first, wanted >= 0 && count != wanted)
		if err != nil || frame != nil && count == wanted {
			return points, err
		}
		if count++; points != nil {
			kept = append(kept, points)
		}
		if wanted < 0 && len(kept)+wanted > 0 {
			kept[0], kept = nil, kept[1:]
		}
	}
	switch {
	case frame == nil && count > 1:
		return nil, fmt.Errorf("the file has %d frames; choose one with frame, from 0 to %d", count, count-1)
	case len(kept) == 0 || count+wanted < 0:
		return nil, errNoFrame(wanted, count)
	}
	kept[0].Reading.note("frames", "%d", count)
	return kept[0], nil
}

// readXYZFrame reads the frame whose count is on the given line, or with skip only passes it.
func readXYZFrame(lines *lineReader, first line, skip bool) (*Points, error) {
	word, _ := cutWord(first.text)
	atoms, err := parseWhole(word)
	if err != nil || atoms < 0 || len(fieldsOf(first, blanks)) >= 4 && isCoordinates(fieldsOf(first, blanks)[1:]) {
		return nil, errorAt(first.number, "expected the number of atoms of a frame, found %s; is the count before it too small?", excerpt(first.text))
	}
	r := xyzReader{points: new(Points), split: splitter{separator: blanks}, reals: newRealColumn(blanks)}
	if comment, ok := takeXYZComment(lines, first.number, atoms); ok && !skip {
		if r.columns, err = parseXYZComment(comment, r.points); err != nil {
			return nil, err
		}
	}
	if r.points.Reading.Format = "XYZ"; r.columns != nil || r.points.PBC != nil {
		r.points.Reading.Format = "extended XYZ"
	}
	for atom := range atoms {
		l, ok := lines.nextData()
		if !ok {
			return nil, errorAt(first.number, "the frame promises %d atoms, but the file ends after %d; the line after the count is a comment", atoms, atom)
		}
		if !skip {
			if err := r.readAtom(l); err != nil {
				return nil, err
			}
		}
	}
	if skip {
		return nil, nil
	}
	r.points.Reading.noteDecimalMark(r.reals)
	return r.points, r.reals.finish()
}

// takeXYZComment takes the line after a count. If that was blank, lines has dropped it already.
func takeXYZComment(lines *lineReader, countLine int, atoms int64) (line, bool) {
	ahead := lines.lookAhead(1)
	if len(ahead) == 0 {
		return line{}, false
	}
	if ahead[0].number > countLine+1 {
		if fields := fieldsOf(ahead[0], blanks); atoms == 0 || !mentionsXYZKey(ahead[0]) && len(fields) >= 3 && isNumber(fields[2]) {
			return line{}, false
		}
	}
	return lines.next()
}

type xyzReader struct {
	points  *Points
	columns *xyzColumns // nil until a header or the first atom tells
	split   splitter
	reals   realColumn
}

func (r *xyzReader) readAtom(l line) error {
	fields, err := r.split.split(l)
	if err != nil {
		return err
	}
	if r.columns == nil {
		r.columns = &xyzColumns{species: 0, position: 1}
		if len(fields) == 3 && isNumber(fields[0]) {
			r.columns = &xyzColumns{species: -1, position: 0, width: 3}
		}
	}
	switch c := r.columns; {
	case c.width > 0 && len(fields) != c.width:
		return errorAt(l.number, "expected an atom of %d columns, found %d in %s", c.width, len(fields), excerpt(l.text))
	case len(fields) < c.position+3:
		return errorAt(l.number, "expected a species and 3 coordinates, found %s", excerpt(l.text))
	case c.species >= 0:
		r.points.Species = appendDoubling(r.points.Species, string(fields[c.species]))
	}
	return r.points.addPosition(fields[r.columns.position:], &r.reals, l.number)
}
