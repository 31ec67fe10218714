package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/x448/float16"
)

// readNPY reads a whole .npy stream. size is its true length, or unknownSize.
func readNPY(r io.Reader, size int64) (*Array, error) {
	s, err := openNPY(r, size)
	if err != nil {
		return nil, err
	}
	return s.whole(size != unknownSize)
}

func (s npyStream) whole(sizeChecked bool) (*Array, error) {
	data, err := npyData{s.npyHeader, s.reader, sizeChecked, 0}.decode()
	if err != nil {
		return nil, err
	}
	return &Array{Shape: s.shape, Data: data}, checkEnd(s.reader)
}

var errMoreData = errors.New("more data follows the array; to keep several arrays in a file, use .npz")

func (h *npyHeader) checkSize(size int64) error {
	switch need := int64(h.count) * int64(h.itemSize); {
	case size == unknownSize || size-h.length == need:
		return nil
	case size-h.length < need:
		return fmt.Errorf("the file is cut short: the shape %v needs %d bytes of data, but it has %d", h.shape, need, size-h.length)
	}
	return errMoreData
}

// checkEnd reaches the end of a stream, which also makes gzip and zip verify their checksums.
func checkEnd(r io.Reader) error {
	if _, err := io.ReadFull(r, make([]byte, 1)); err == nil {
		return errMoreData
	} else if err != io.EOF {
		return err
	}
	return nil
}

// npyData is the part of a .npy stream after its header.
type npyData struct {
	*npyHeader
	reader      io.Reader
	sizeChecked bool // the stream is known to hold every element
	first       int  // the position of the first element, if they are a piece of an array
}

func (d npyData) decode() (any, error) {
	order := d.order
	switch d.kind {
	case 'S':
		return readElements(d, decodeByteString)
	case kindBFloat:
		return readElements(d, func(b []byte) BFloat16 { return BFloat16(order.Uint16(b)) })
	case 'U':
		return readElements(d, d.decodeUnicode)
	}
	switch fmt.Sprintf("%c%d", d.kind, d.itemSize) {
	case "b1":
		return readElements(d, func(b []byte) bool { return b[0] != 0 })
	case "f2":
		return readElements(d, func(b []byte) float16.Float16 { return float16.Frombits(order.Uint16(b)) })
	case "f4":
		return readElements(d, func(b []byte) float32 { return math.Float32frombits(order.Uint32(b)) })
	case "f8":
		return readElements(d, func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) })
	case "c8":
		return readElements(d, func(b []byte) complex64 {
			return complex(math.Float32frombits(order.Uint32(b)), math.Float32frombits(order.Uint32(b[4:])))
		})
	case "c16":
		return readElements(d, func(b []byte) complex128 {
			return complex(math.Float64frombits(order.Uint64(b)), math.Float64frombits(order.Uint64(b[8:])))
		})
	case "i1":
		return readElements(d, func(b []byte) int32 { return int32(int8(b[0])) })
	case "u1":
		return readElements(d, func(b []byte) int32 { return int32(b[0]) })
	case "i2":
		return readElements(d, func(b []byte) int32 { return int32(int16(order.Uint16(b))) })
	case "u2":
		return readElements(d, func(b []byte) int32 { return int32(order.Uint16(b)) })
	case "i4":
		return readElements(d, func(b []byte) int32 { return int32(order.Uint32(b)) })
	case "u4":
		return readElements(d, func(b []byte) int64 { return int64(order.Uint32(b)) })
	case "i8", "u8":
		return d.readWideIntegers()
	}
	return nil, d.unsupportedType()
}

func (d npyData) readWideIntegers() ([]int64, error) {
	data, err := readElements(d, func(b []byte) int64 { return int64(d.order.Uint64(b)) })
	if d.kind == 'u' {
		if at := slices.IndexFunc(data, func(value int64) bool { return value < 0 }); at >= 0 {
			return nil, fmt.Errorf("%d at position %d does not fit in int64", uint64(data[at]), d.first+at)
		}
	}
	return data, err
}

func decodeByteString(item []byte) string {
	item = bytes.TrimRight(item, "\x00")
	if !utf8.Valid(item) {
		item = fromWindows1252(item)
	}
	return string(item)
}

// decodeUnicode decodes UTF-32 padded with zeros.
func (d npyData) decodeUnicode(item []byte) string {
	var text strings.Builder
	for unit := range slices.Chunk(item, 4) {
		text.WriteRune(rune(d.order.Uint32(unit)))
	}
	return strings.TrimRight(text.String(), "\x00")
}

// readElements returns the elements in C order. Unless the size was checked, the
// result grows only as data arrives.
func readElements[T any](d npyData, decode func([]byte) T) ([]T, error) {
	perChunk := min(max(bufferSize/d.itemSize, 1), d.count)
	chunk, data := make([]byte, perChunk*d.itemSize), []T{}
	if d.sizeChecked {
		data = withCapacity(data, d.count)
	}
	for len(data) < d.count {
		remaining := d.count - len(data)
		chunk = chunk[:min(perChunk, remaining)*d.itemSize]
		if err := readFull(d.reader, chunk); err != nil {
			return nil, err
		}
		if cap(data)-len(data) < min(perChunk, remaining) {
			data = withCapacity(data, len(data)+min(max(len(data), perChunk), remaining))
		}
		for item := range slices.Chunk(chunk, d.itemSize) {
			data = append(data, decode(item))
		}
		tookInput(len(chunk)) // An archive's member may be far larger than what was read of the file.
	}
	if d.fortran && len(d.shape) > 1 {
		return fromFortranOrder(data, d.shape), nil
	}
	return data, nil
}

func fromFortranOrder[T any](data []T, shape []int) []T {
	strides, index := make([]int, len(shape)), make([]int, len(shape))
	for axis, stride := len(shape)-1, 1; axis >= 0; axis-- {
		strides[axis] = stride
		stride *= shape[axis]
	}
	reordered, offset := newSlice[T](len(data)), 0
	for _, value := range data {
		reordered[offset] = value
		for axis, size := range shape { // count up, first axis fastest
			offset += strides[axis]
			if index[axis]++; index[axis] < size {
				break
			}
			offset -= size * strides[axis]
			index[axis] = 0
		}
	}
	return reordered
}
