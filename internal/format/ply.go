package format

import (
	"errors"
	"fmt"
	"io"
	"math"
)

// plyValues yields the values of a PLY body, record by record. Its methods
// return io.EOF where the file ends too soon.
type plyValues interface {
	beginRecord() error
	read(t plyType) (float64, error)
	skip(t plyType) error
	endRecord() error
	// finish checks that nothing is left.
	finish() error
	// lineNumber is that of the current record, or 0.
	lineNumber() int
}

type plyReader struct {
	*plyHeader
	values  plyValues
	points  Points
	corners []int64
}

func readPLYBody(h *plyHeader, values plyValues) (*Points, error) {
	r := plyReader{plyHeader: h, values: values}
	r.points.Reading.Format = "PLY " + h.format
	for i := range h.elements {
		e := &h.elements[i]
		if e.name != "vertex" && e.name != "face" {
			r.points.Reading.note("ignored", "%d of the element %s", e.count, excerpt([]byte(e.name)))
		}
		for record := int64(0); record < e.count && len(e.properties) > 0; record++ {
			switch err := r.readRecord(e); {
			case err == nil:
			case err == io.EOF:
				return nil, errorAt(e.line, "the header promises %d of the element %s, but the file ends after %d", e.count, e.name, record)
			case errors.As(err, new(*Error)):
				return nil, err
			case values.lineNumber() == 0: // may be the system's
				return nil, fmt.Errorf("%s %d: %w", e.name, record, err)
			default:
				return nil, errorAt(values.lineNumber(), "%s %d: %v", e.name, record, err)
			}
		}
	}
	return &r.points, values.finish()
}

func (r *plyReader) readRecord(e *plyElement) error {
	var position [3]float64
	err := r.values.beginRecord()
	for _, p := range e.properties {
		switch {
		case err != nil:
			return err
		case p.length.size > 0:
			err = r.readList(p)
		case p.role == plySkipped:
			err = r.values.skip(p.value)
		default:
			position[p.role], err = r.values.read(p.value)
		}
	}
	if err != nil {
		return err
	}
	if e.name == "vertex" {
		r.points.Positions = extend(r.points.Positions, position[:]...)
	}
	return r.values.endRecord()
}

func (r *plyReader) readList(p plyProperty) error {
	length, err := r.values.read(p.length)
	if err != nil {
		return err
	}
	if !isIndexBelow(length, maxExactInteger) {
		return fmt.Errorf("%v is not the length of a list", length)
	}
	if p.role == plySkipped {
		for i := int64(0); i < int64(length) && err == nil; i++ {
			err = r.values.skip(p.value)
		}
		return err
	}
	r.corners = r.corners[:0]
	for range int64(length) {
		corner, err := r.values.read(p.value)
		if err != nil {
			return err
		}
		if !isIndexBelow(corner, r.vertices) {
			return fmt.Errorf("%v is not one of the %d vertices, which count from 0", corner, r.vertices)
		}
		r.corners = appendDoubling(r.corners, int64(corner))
	}
	return r.points.addPolygon(r.corners)
}

func isIndexBelow(value float64, limit int64) bool {
	return value >= 0 && value < float64(limit) && value == math.Trunc(value)
}
