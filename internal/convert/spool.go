package convert

import (
	"context"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/stream"
)

// files has the scratch files of a conversion, and the first failure to make one.
type files struct {
	budget *rt.Budget
	open   []rt.Scratch
	err    error
}

func (f *files) scratch() (rt.Scratch, error) {
	file, err := f.budget.Scratch()
	if err == nil {
		f.open = append(f.open, file)
	} else if f.err == nil {
		f.err = err
	}
	return file, err
}

func (f *files) close() {
	for _, file := range f.open {
		_ = file.Close() // Nothing will read what it holds, and it may be closed already.
	}
}

// A spool is a list on disk. What was put can be read after a Flush.
type spool[T any] struct {
	*stream.Writer[T]
	file rt.Scratch
}

func newSpool[T any](f *files) *spool[T] {
	file, _ := f.scratch() // f.err keeps it.
	return &spool[T]{stream.NewWriter[T](file), file}
}

// close gives the disk back early.
func (s *spool[T]) close() { _ = s.file.Close() } // Nothing will read what it holds.

func (s *spool[T]) reader(ctx context.Context) *stream.Reader[T] {
	return stream.NewReader[T](ctx, s.file, s.Len())
}

func (s *spool[T]) each(ctx context.Context, visit func(piece []T, first int64) error) error {
	return stream.Pieces(ctx, s.file, s.Len(), visit)
}

// first returns a buffer that reads the first n elements.
func (s *spool[T]) first(n int64) *rt.Buffer {
	return stream.Computed(n, func(to []T, first int64) error { return stream.Read(s.file, to, first) })
}
