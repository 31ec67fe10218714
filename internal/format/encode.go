package format

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/internal/draft"
)

// An Encoder writes a file's content, which has been checked. It fails only if its writer does.
type Encoder func(io.Writer) error

// Extension returns the lower-case extension of path without a final ".gz", and whether it has one.
func Extension(path string) (string, bool) {
	return extension(path), strings.HasSuffix(strings.ToLower(path), ".gz")
}

// Save writes a file, gzipped if its name ends in .gz. The file appears whole or not
// at all: after a failure, or if ctx ends, whatever was at path is untouched.
func Save(ctx context.Context, path string, encode Encoder) error {
	return draft.Write(path, func(w io.Writer) error {
		if _, gzipped := Extension(path); !gzipped {
			return encode(stoppableWriter{ctx, w})
		}
		zipped := gzip.NewWriter(w)
		if err := encode(stoppableWriter{ctx, zipped}); err != nil {
			return err
		}
		return zipped.Close()
	})
}

type stoppableWriter struct {
	ctx context.Context
	to  io.Writer
}

func (s stoppableWriter) Write(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.to.Write(p)
}

// An appender spells the element at a position.
type appender func(text []byte, at int) []byte

// encodeLines writes a heading, and then count lines.
func encodeLines(heading []byte, count int, appendLine appender) Encoder {
	return func(w io.Writer) error {
		text := append([]byte{}, heading...)
		for at := range count {
			if text = append(appendLine(text, at), '\n'); len(text) >= bufferSize {
				if _, err := w.Write(text); err != nil {
					return err
				}
				text = text[:0]
			}
		}
		_, err := w.Write(text)
		return err
	}
}

// appendFloat gives the fewest digits that read back as the same float64, and never an integer's spelling.
func appendFloat(text []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(text, "nan"...)
	case math.IsInf(x, 1):
		return append(text, "inf"...)
	case math.IsInf(x, -1):
		return append(text, "-inf"...)
	case size >= 1e16 || size < 1e-4 && size != 0:
		return strconv.AppendFloat(text, x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.AppendFloat(text, x, 'f', 1, 64)
	}
	return strconv.AppendFloat(text, x, 'f', -1, 64)
}

// numberAppender also returns Matrix Market's word for the numbers, or "" if they are none.
// Bools are 0 and 1, and a complex number is its two parts.
func numberAppender(array Array) (appender, string) {
	appendComplex := func(text []byte, z complex128) []byte {
		return appendFloat(append(appendFloat(text, real(z)), ' '), imag(z))
	}
	switch data := array.widened().Data.(type) {
	case []bool:
		return func(text []byte, at int) []byte {
			if data[at] {
				return append(text, '1')
			}
			return append(text, '0')
		}, "integer"
	case []int32:
		return func(text []byte, at int) []byte { return strconv.AppendInt(text, int64(data[at]), 10) }, "integer"
	case []int64:
		return func(text []byte, at int) []byte { return strconv.AppendInt(text, data[at], 10) }, "integer"
	case []float32:
		return func(text []byte, at int) []byte { return appendFloat(text, float64(data[at])) }, "real"
	case []float64:
		return func(text []byte, at int) []byte { return appendFloat(text, data[at]) }, "real"
	case []complex64:
		return func(text []byte, at int) []byte { return appendComplex(text, complex128(data[at])) }, "complex"
	case []complex128:
		return func(text []byte, at int) []byte { return appendComplex(text, data[at]) }, "complex"
	}
	return nil, ""
}

// matrixShape takes a vector for a column.
func matrixShape(array Array) (rows, columns int, err error) {
	if _, err := array.checkLength(); err != nil {
		return 0, 0, err
	}
	switch len(array.Shape) {
	case 1:
		return array.Shape[0], 1, nil
	case 2:
		return array.Shape[0], array.Shape[1], nil
	}
	return 0, 0, fmt.Errorf("this format holds a matrix or a vector, not the shape %v; reshape it, or use .npy", array.Shape)
}
