package format

// maxDensified bounds the dense array made from a sparse file: 1 GiB of float64.
const maxDensified = 1 << 27

// loadMatrixMarket returns a dense array: int64 for an integer file, complex128 for a complex one, else float64.
func (p *pairs) loadMatrixMarket(lines *lineReader) (*Array, error) {
	h, err := p.readMatrixMarket(lines)
	if err != nil {
		return nil, err
	}
	if !h.dense && h.rows*h.columns > maxDensified {
		return nil, errorAt(h.sizeLine, "%d by %d is too large to make dense; read it as a sparse matrix", h.rows, h.columns)
	}
	p.finish()
	array := &Array{Shape: []int{int(h.rows), int(h.columns)}}
	switch values := p.values.items; {
	case h.pattern:
		array.Data = densify(p, func(int) float64 { return 1 })
	case h.integer:
		array.Data = densify(p, func(e int) int64 { return int64(values[e]) })
	case h.complex:
		array.Data = densify(p, func(e int) complex128 { return complex(values[e], p.imag.items[e]) })
	default:
		array.Data = densify(p, func(e int) float64 { return values[e] })
	}
	return array, nil
}

func densify[T int64 | float64 | complex128](p *pairs, value func(entry int) T) []T {
	data := newSlice[T](int(p.numFirst * p.numSecond))
	for e, row := range p.first.items {
		data[row*p.numSecond+p.second.items[e]] += value(e)
	}
	return data
}
