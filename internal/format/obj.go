package format

import (
	"bytes"
	"errors"
	"strings"
)

// objKeywords are the statements of OBJ. All but v and f are skipped.
var objKeywords = func() map[string]bool {
	keywords := map[string]bool{}
	for keyword := range strings.FieldsSeq(`v f vt vn vp vc p l o g s mg mtllib usemtl maplib usemap cstype deg bmat step
		curv curv2 surf parm trim hole scrv sp end con bevel c_interp d_interp lod shadow_obj trace_obj ctech stech`) {
		keywords[keyword] = true
	}
	return keywords
}()

type objReader struct {
	points  Points
	split   splitter
	reals   realColumn
	corners []int64
	// A face may name a vertex that comes later, so the highest is checked at the end.
	highest     int64
	highestLine int
}

func readOBJ(lines *lineReader) (*Points, error) {
	r := objReader{split: splitter{separator: blanks}, reals: newRealColumn(blanks)}
	var statement line
	for l, ok := lines.nextData(); ok; l, ok = lines.nextData() {
		text, _, _ := bytes.Cut(l.text, []byte("#"))
		text, continues := bytes.CutSuffix(bytes.TrimSpace(text), []byte(`\`))
		if len(statement.text) == 0 {
			statement.number = l.number
		}
		if statement.text = appendDoubling(extend(statement.text, text...), ' '); continues {
			continue
		}
		if err := r.readStatement(statement); err != nil {
			return nil, err
		}
		statement.text = statement.text[:0]
	}
	switch vertices := int64(len(r.points.Positions) / 3); {
	case len(statement.text) > 0:
		return nil, errorAt(statement.number, "the statement continues past the end of the file")
	case r.highest > vertices:
		return nil, errorAt(r.highestLine, "the face uses vertex %d, and the file has %d", r.highest, vertices)
	case vertices == 0:
		return nil, errors.New("the file has no vertices")
	}
	r.points.Reading.Format = "OBJ"
	r.points.Reading.noteDecimalMark(r.reals)
	return &r.points, r.reals.finish()
}

func (r *objReader) readStatement(l line) error {
	keyword, rest := cutWord(l.text)
	keyword = bytes.ToLower(keyword)
	if string(keyword) != "v" && string(keyword) != "f" {
		if len(keyword) > 0 && !objKeywords[string(keyword)] && string(keyword) != "\x1a" {
			return errorAt(l.number, "%s is not an OBJ statement", excerpt(keyword))
		}
		return nil
	}
	fields, err := r.split.split(line{rest, l.number})
	if err != nil {
		return err
	}
	if keyword[0] == 'v' {
		return r.points.addPosition(fields, &r.reals, l.number)
	}
	return r.readFace(fields, l.number)
}

func (r *objReader) readFace(fields [][]byte, lineNumber int) error {
	vertices := int64(len(r.points.Positions) / 3)
	r.corners = r.corners[:0]
	for _, field := range fields {
		vertex, _, _ := bytes.Cut(field, []byte("/"))
		index, err := parseWhole(vertex)
		switch {
		case err != nil:
			return errorAt(lineNumber, "the vertex of the corner %s %v", excerpt(field), err)
		case index == 0:
			return errorAt(lineNumber, "the face uses vertex 0, and OBJ counts from 1")
		case index < -vertices:
			return errorAt(lineNumber, "the face uses vertex %d, and only %d come before it", index, vertices)
		case index < 0:
			index += vertices + 1
		case index > r.highest:
			r.highest, r.highestLine = index, lineNumber
		}
		r.corners = append(r.corners, index-1)
	}
	if err := r.points.addPolygon(r.corners); err != nil {
		return errorAt(lineNumber, "%v", err)
	}
	return nil
}
