package format

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// loadTable reads a table of numbers as a matrix, or as a vector if it has one column.
func loadTable(s *source) (*Contents, error) {
	t, err := openTable(s, nil)
	if err == nil {
		err = t.readRows(false)
	}
	if err != nil {
		return nil, err
	}
	columns := t.columns
	if t.hasIndex() {
		columns = t.dropIndex()
	}
	if err := t.chooseNumbers(columns); err != nil {
		return nil, err
	}
	array := &Array{Shape: []int{t.rows, len(columns)}}
	if len(columns) == 1 {
		array.Shape = array.Shape[:1]
	}
	switch {
	case slices.ContainsFunc(columns, func(c *tableColumn) bool { return c.floats != nil }):
		array.Data, err = rowsOf[float64](t), earliest(columns, func(c *tableColumn) error { return c.inexact })
	case slices.ContainsFunc(columns, func(c *tableColumn) bool { return !c.isBool() }):
		array.Data = rowsOf[int64](t)
	default:
		array.Data = truths(rowsOf[int64](t))
	}
	return &Contents{Array: array, Reading: t.reading}, err
}

// chooseNumbers is choose for columns that must have a number in every row.
func (t *tableReader) chooseNumbers(columns []*tableColumn) error {
	if t.rows == 0 {
		return errorAt(t.start, "no numbers follow the header")
	}
	err := earliest(columns, func(c *tableColumn) error { return cmp.Or(c.missing, c.word) })
	return cmp.Or(err, t.choose(columns))
}

// earliest returns the columns' complaint that has the lowest line.
func earliest(columns []*tableColumn, complaint func(*tableColumn) error) (first error) {
	lowest := 0
	for _, c := range columns {
		if found, ok := errors.AsType[*Error](complaint(c)); ok && (first == nil || found.Line < lowest) {
			first, lowest = found, found.Line
		}
	}
	return first
}

func rowsOf[T int64 | float64](t *tableReader) []T {
	data := newSlice[T](t.rows * len(t.columns))
	for at, c := range t.columns {
		for row, value := range c.integers {
			data[row*len(t.columns)+at] = T(value)
		}
		for row, value := range c.floats {
			data[row*len(t.columns)+at] = T(value)
		}
	}
	return data
}

// axes returns the columns that the header names x, y and z, or nil.
func (t *tableReader) axes() (columns []int) {
	for _, axis := range []string{"x", "y", "z"} {
		if t.header == nil {
			return nil
		}
		at := slices.IndexFunc(t.header.cells, func(c cell) bool {
			name, _, _ := strings.Cut(strings.ReplaceAll(string(c.text), "[", "("), "(") // a unit may follow
			return slices.Contains([]string{axis, "pos" + axis, axis + "pos", "position" + axis, axis + "coord"}, columnKey([]byte(name)))
		})
		if at < 0 {
			return nil
		}
		columns = append(columns, at)
	}
	return columns
}

// readCoordinateRows reads the XYZ of scanners: a point a line. first is the file's first line, for a message.
func readCoordinateRows(s *source, first line) (*Points, error) {
	t, err := openTable(s, nil)
	if err != nil {
		return nil, err
	}
	axes := t.axes()
	if axes == nil {
		if axes = []int{0, 1, 2}; t.hasIndex() {
			axes = []int{1, 2, 3}
		}
		if t.width <= axes[2] || axes[0] < len(t.numeric) && !t.numeric[axes[0]] {
			return nil, errNotPoints(first)
		} else if t.header != nil && !t.header.comment && t.width > axes[2]+1 {
			return nil, errorAt(t.header.number, "cannot tell the coordinates from the header %s; name them x, y and z", excerpt(t.header.text))
		}
	}
	if err := t.readRows(false); err != nil {
		return nil, err
	}
	if err := t.chooseNumbers([]*tableColumn{t.columns[axes[0]], t.columns[axes[1]], t.columns[axes[2]]}); err != nil {
		return nil, err
	}
	t.reading.Format = "rows of coordinates"
	t.reading.note("coordinates", "columns %d, %d and %d", axes[0]+1, axes[1]+1, axes[2]+1)
	return &Points{Positions: rowsOf[float64](t), Reading: t.reading}, nil
}
