package format

import (
	"fmt"
	"io"
	"slices"
)

// npyStream is a .npy stream whose header has been read, and whose elements are taken in pieces, in the file's order.
type npyStream struct {
	*npyHeader
	reader io.Reader
}

// openNPY takes the stream's true length, or unknownSize.
func openNPY(r io.Reader, size int64) (npyStream, error) {
	h, err := readNPYHeader(r)
	if err == nil {
		err = h.checkSize(size)
	}
	return npyStream{h, r}, err
}

// each visits at least one piece, so that the visitor sees the type of an empty array too.
func (s npyStream) each(visit func(piece *Array, first int) error) error {
	part := *s.npyHeader
	part.fortran = false
	for first := 0; ; first += part.count {
		part.count = min(max(bufferSize/s.itemSize, 1), s.count-first)
		data, err := npyData{&part, s.reader, true, first}.decode()
		if err == nil {
			err = visit(&Array{Data: data}, first)
		}
		if err != nil {
			return err
		} else if first+part.count == s.count {
			return checkEnd(s.reader)
		}
	}
}

func (s npyStream) eachIndex(visit func(position int, index int64) error) error {
	return s.each(func(piece *Array, first int) error {
		indices, err := piece.indicesFrom(first)
		for i := 0; i < len(indices) && err == nil; i++ {
			err = visit(first+i, indices[i])
		}
		return err
	})
}

// eachEnd visits an array of two rows or of two columns; side is 0 for the first of those and 1 for the second.
func (s npyStream) eachEnd(twoRows bool, visit func(side int, index int64) error) error {
	alternates := twoRows == (s.fortran && len(s.shape) > 1)
	return s.eachIndex(func(position int, index int64) error {
		side := position % 2
		if !alternates {
			if side = 0; position >= s.count/2 {
				side = 1
			}
		}
		return visit(side, index)
	})
}

// readStream hands a member to read.
func (a *archive) readStream(name string, read func(npyStream) error) error {
	_, err := readMember(a, name, func(r io.Reader) (struct{}, error) {
		s, err := openNPY(r, unknownSize)
		if err == nil {
			err = read(s)
		}
		return struct{}{}, err
	})
	return err
}

// readVector is readStream for an array whose elements are in the file in their own order.
func (a *archive) readVector(name string, read func(npyStream) error) error {
	return a.readStream(name, func(s npyStream) error {
		if s.fortran && s.count > 0 && len(s.shape) > 1 && !slices.Contains(s.shape, s.count) {
			return fmt.Errorf("expected a vector, found shape %v", s.shape)
		}
		return read(s)
	})
}

// readValues reads a member as the values of the pairs.
func (p *pairs) readValues(a *archive, name string) error {
	p.valued = true
	return a.readVector(name, func(s npyStream) error {
		return s.each(func(piece *Array, _ int) error {
			values, imag, err := p.parts(piece)
			if err == nil {
				p.values.addAll(values, 0)
				p.imag.addAll(imag, 0)
			}
			return err
		})
	})
}

// parts returns an array as values for the pairs. The imaginary parts of real ones are nil.
func (p *pairs) parts(array *Array) (values, imag []float64, err error) {
	switch data := array.Data.(type) {
	case []complex64:
		values, imag = splitComplex(data)
	case []complex128:
		values, imag = splitComplex(data)
	default:
		values, err = array.reals()
		return values, nil, err
	}
	return values, imag, p.expectComplex()
}

func splitComplex[T complex64 | complex128](data []T) (re, im []float64) {
	re, im = newSlice[float64](len(data)), newSlice[float64](len(data))
	for i, z := range data {
		re[i], im[i] = real(complex128(z)), imag(complex128(z))
	}
	return re, im
}
