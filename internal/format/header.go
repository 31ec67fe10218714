package format

import (
	"encoding/binary"
	"io"
)

// A Header describes the data of a .npy file, for those who read it in place.
type Header struct {
	// Kind is NumPy's letter for the elements, such as 'f'.
	Kind               byte
	ItemSize           int
	BigEndian, Fortran bool
	Shape              []int
	// Length is the bytes before the data.
	Length int64
}

// ReadHeader reads the start of an uncompressed .npy file of the given size, which must be that of its array.
func ReadHeader(path string, r io.Reader, size int64) (Header, error) {
	h, err := readNPYHeader(r)
	if err == nil {
		err = h.checkSize(size)
	}
	if err != nil {
		return Header{}, inFile(path, err)
	}
	return Header{h.kind, h.itemSize, h.order == binary.BigEndian, h.fortran, h.shape, h.length}, nil
}

// EncodeHeader returns the header of an array in C order, padded to a multiple of the alignment. NumPy wants that to be a multiple of 64.
func EncodeHeader(descr string, shape []int, alignment int) ([]byte, error) {
	if _, err := checkShape(shape); err != nil {
		return nil, err
	}
	return encodeNPYHeader(descr, shape, alignment), nil
}
