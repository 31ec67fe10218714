// Package diskarray reads and writes .npy files a piece at a time.
package diskarray

import (
	"context"
	"io"
	"io/fs"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/draft"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/format"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/stream"
)

// An Array is the value of a tensor. Only a complex one has Imag.
type Array struct {
	DType      gftensor.DType
	Shape      []int
	Data, Imag *rt.Buffer
}

// descrs has NumPy's name for each dtype. It has no bfloat16, for which the name is that of the bits.
var descrs = map[gftensor.DType]string{
	gftensor.Bool: "|b1", gftensor.Int32: "<i4", gftensor.Int64: "<i8", gftensor.Float16: "<f2", gftensor.BFloat16: "<u2",
	gftensor.Float32: "<f4", gftensor.Float64: "<f8", gftensor.Complex64: "<c8", gftensor.Complex128: "<c16",
}

// Descr returns NumPy's name for the elements of Packed.
func Descr(d gftensor.DType) string { return descrs[d] }

// DTypeNamed returns the dtype whose String is given, or 0.
func DTypeNamed(name string) gftensor.DType {
	for d := range descrs {
		if d.String() == name {
			return d
		}
	}
	return 0
}

// Packed returns the elements as a file has them, with the two parts of a complex number side by side.
func (a Array) Packed() *rt.Buffer {
	switch a.DType {
	case gftensor.Complex64:
		return paired[uint32](a.Data, a.Imag)
	case gftensor.Complex128:
		return paired[uint64](a.Data, a.Imag)
	}
	return a.Data
}

func paired[T any](re, im *rt.Buffer) *rt.Buffer {
	return stream.Computed(re.Size()/stream.Width[T](), func(to [][2]T, first int64) error {
		piece := make([]T, len(to))
		for part, from := range []*rt.Buffer{re, im} {
			if err := stream.Read(from, piece, first); err != nil {
				return err
			}
			for i, x := range piece {
				to[i][part] = x
			}
		}
		return nil
	}, re, im)
}

// Unpacked is the inverse of Packed, for the bytes of a file. Any byte but 0 is true.
func Unpacked(d gftensor.DType, shape []int, packed *rt.Buffer) Array {
	a := Array{DType: d, Shape: shape, Data: packed}
	switch d {
	case gftensor.Complex64:
		a.Data, a.Imag = half[uint32](packed, 0), half[uint32](packed, 1)
	case gftensor.Complex128:
		a.Data, a.Imag = half[uint64](packed, 0), half[uint64](packed, 1)
	case gftensor.Bool:
		a.Data = Adjusted(packed, func(flags []byte, _ int64) error {
			for i, flag := range flags {
				flags[i] = min(flag, 1)
			}
			return nil
		})
	}
	return a
}

func half[T any](pairs *rt.Buffer, part int) *rt.Buffer {
	return stream.Mapped(pairs, func(to []T, from [][2]T, _ int64) error {
		for i := range from {
			to[i] = from[i][part]
		}
		return nil
	})
}

// Adjusted returns a buffer that reads another straight into the caller's memory, where a function checks or changes the elements.
func Adjusted[T any](from *rt.Buffer, adjust func(elements []T, first int64) error) *rt.Buffer {
	return stream.Computed(from.Size()/stream.Width[T](), func(to []T, first int64) error {
		if err := stream.Read(from, to, first); err != nil {
			return err
		}
		return adjust(to, first)
	})
}

// ChunkBytes is the size of the pieces that Chunks visits. It is part of the format of stores.
const ChunkBytes = 256 << 10

// Chunks prepares a buffer, within a budget that may be nil, and visits its bytes in order.
func Chunks(ctx context.Context, budget *rt.Budget, data *rt.Buffer, visit func([]byte) error) error {
	err := data.Prepare(ctx, budget)
	chunk := make([]byte, min(data.Size(), ChunkBytes))
	for at := int64(0); at < data.Size() && err == nil; at += ChunkBytes {
		chunk = chunk[:min(data.Size()-at, ChunkBytes)]
		if err = ctx.Err(); err == nil {
			_, err = data.ReadAt(chunk, at)
		}
		if err == nil {
			err = visit(chunk)
		}
	}
	return err
}

// Save writes an array as a .npy file, which appears whole or not at all; bfloat16 becomes float32.
// An array that was spilled to the same file system is not copied.
func Save(ctx context.Context, budget *rt.Budget, path string, a Array) error {
	if a.DType == gftensor.BFloat16 {
		a.DType, a.Data = gftensor.Float32, stream.Mapped(a.Data, func(to []uint32, from []uint16, _ int64) error {
			for i, bits := range from {
				to[i] = uint32(bits) << 16
			}
			return nil
		})
	}
	header, err := format.EncodeHeader(Descr(a.DType), a.Shape, 64)
	if err != nil {
		return fault.Value("%s: %v", path, err)
	}
	padded, _ := format.EncodeHeader(Descr(a.DType), a.Shape, rt.SpillHeader) // The shape has just passed.
	data := a.Packed()
	return draft.Replace(path, func(temporary string, mode fs.FileMode) error {
		if linked, err := data.LinkAs(temporary, padded); linked || err != nil {
			return err
		}
		return draft.Create(temporary, mode, func(w io.Writer) error {
			if _, err := w.Write(header); err != nil {
				return err
			}
			return Chunks(ctx, budget, data, func(chunk []byte) error { _, err := w.Write(chunk); return err })
		})
	})
}
