package format

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/x448/float16"

	"github.com/graphfold/graphfold/internal/draft"
)

// SaveNPZ is Save of EncodeNPZ, under any name.
func SaveNPZ(path string, members []NamedArray) error {
	encode, err := EncodeNPZ(members)
	if err != nil {
		return inFile(path, err)
	}
	return draft.Write(path, encode)
}

// checkMemberNames refuses what no format can keep apart.
func checkMemberNames(members []NamedArray) error {
	seen := map[string]bool{}
	for _, member := range members {
		if seen[member.Name] || member.Name == "" || !isText(member.Name) {
			return fmt.Errorf("the name %q is empty, repeated or not text", member.Name)
		}
		seen[member.Name] = true
	}
	return nil
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// EncodeNPZ keeps members in order and uncompressed, as numpy.savez does.
func EncodeNPZ(members []NamedArray) (Encoder, error) {
	if err := checkMemberNames(members); err != nil {
		return nil, err
	}
	writers := make([]func(io.Writer) error, len(members))
	for i, member := range members {
		var err error
		if writers[i], err = npyWriter(member.Array); err != nil {
			return nil, fmt.Errorf("array %q: %w", member.Name, err)
		}
	}
	return func(w io.Writer) error {
		zipped := zip.NewWriter(w)
		for i, member := range members {
			entry, err := zipped.CreateHeader(&zip.FileHeader{Name: member.Name + ".npy", Method: zip.Store})
			if err != nil {
				return err
			}
			if err := writers[i](entry); err != nil {
				return err
			}
		}
		return zipped.Close()
	}, nil
}

// npyWriter checks array and returns the function that writes it as a .npy stream.
func npyWriter(array Array) (func(io.Writer) error, error) {
	switch data := array.Data.(type) {
	case []float32:
		return typedWriter(array.Shape, "<f4", data, writeFixedSize)
	case []float64:
		return typedWriter(array.Shape, "<f8", data, writeFixedSize)
	case []float16.Float16:
		return typedWriter(array.Shape, "<f2", data, writeFixedSize)
	case []BFloat16: // NumPy has none, and float32 holds it exactly.
		return npyWriter(array.widened())
	case []complex64:
		return typedWriter(array.Shape, "<c8", data, writeFixedSize)
	case []complex128:
		return typedWriter(array.Shape, "<c16", data, writeFixedSize)
	case []int32:
		return typedWriter(array.Shape, "<i4", data, writeFixedSize)
	case []int64:
		return typedWriter(array.Shape, "<i8", data, writeFixedSize)
	case []bool:
		return typedWriter(array.Shape, "|b1", data, writeFixedSize)
	case []string:
		return stringWriter(array.Shape, data)
	}
	return nil, fmt.Errorf("cannot save data of type %T", array.Data)
}

// checkShape returns the count of elements of a shape that NumPy can have.
func checkShape(shape []int) (int, error) {
	if len(shape) > maxRank {
		return 0, fmt.Errorf("%d dimensions are more than NumPy's %d", len(shape), maxRank)
	}
	return elementCount(shape)
}

func typedWriter[T any](shape []int, descr string, data []T, writeData func(io.Writer, []T) error) (func(io.Writer) error, error) {
	if _, err := (Array{shape, data}).checkLength(); err != nil {
		return nil, err
	}
	return func(w io.Writer) error {
		if _, err := w.Write(encodeNPYHeader(descr, shape, 64)); err != nil {
			return err
		}
		return writeData(w, data)
	}, nil
}

// stringWriter writes UTF-32, padded with zeros to the longest string.
func stringWriter(shape []int, data []string) (func(io.Writer) error, error) {
	width := 1
	for position, text := range data {
		if !utf8.ValidString(text) || strings.HasSuffix(text, "\x00") || len(text) > maxItemSize {
			return nil, fmt.Errorf("the string at position %d is too long, is not UTF-8 or ends in a zero byte", position)
		}
		width = max(width, utf8.RuneCountInString(text))
	}
	return typedWriter(shape, "<U"+strconv.Itoa(width), data, func(w io.Writer, data []string) error {
		padded := make([]rune, width)
		for _, text := range data {
			clear(padded[copy(padded, []rune(text)):])
			if err := writeFixedSize(w, padded); err != nil {
				return err
			}
		}
		return nil
	})
}

// writeFixedSize works in chunks, since binary.Write copies all that it is given.
func writeFixedSize[T any](w io.Writer, data []T) error {
	for chunk := range slices.Chunk(data, bufferSize/8) {
		if err := binary.Write(w, binary.LittleEndian, chunk); err != nil {
			return err
		}
	}
	return nil
}

// encodeNPYHeader returns a format 1.0 header, padded so that the data is aligned.
func encodeNPYHeader(descr string, shape []int, alignment int) []byte {
	var sizes []byte
	for _, size := range shape {
		sizes = fmt.Appendf(sizes, "%d, ", size)
	}
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, sizes)
	header := []byte(npyMagic + "\x01\x00")
	unpadded := len(header) + 2 + len(dict) + 1
	dict += strings.Repeat(" ", (alignment-unpadded%alignment)%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16(header, uint16(len(dict))), dict...)
}
