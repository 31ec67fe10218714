package format

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// archive is an open .npz file. Members are read only when asked for.
type archive struct {
	names []string // in the file's order
	files map[string]*zip.File
}

// seekable returns the content as zip needs it. That of a pipe or of gzip is copied first.
func (s *source) seekable() (io.ReaderAt, int64, error) {
	if s.size != unknownSize {
		return s.file, s.size, nil
	}
	if s.sink == nil {
		var whole heldBytes
		_, err := io.Copy(&whole, s.reader)
		return bytes.NewReader(whole), int64(len(whole)), err
	}
	scratch, err := s.sink.Scratch()
	if err != nil {
		return nil, 0, err
	}
	size, err := io.Copy(io.NewOffsetWriter(scratch, 0), s.reader)
	return stoppable{s.ctx, scratch}, size, err
}

type heldBytes []byte

func (h *heldBytes) Write(p []byte) (int, error) {
	*h = extend(*h, p...)
	return len(p), nil
}

type stoppable struct {
	ctx  context.Context
	from io.ReaderAt
}

func (s stoppable) ReadAt(p []byte, at int64) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.from.ReadAt(p, at)
}

func openArchive(s *source) (*archive, error) {
	content, size, err := s.seekable()
	if err != nil {
		return nil, err
	}
	directory, err := zip.NewReader(content, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names never become paths
		return nil, damagedArchive(err)
	}
	a := &archive{files: map[string]*zip.File{}}
	for _, file := range directory.File {
		if strings.HasSuffix(file.Name, "/") || strings.HasPrefix(file.Name, "__MACOSX/") {
			continue
		}
		name, isArray := strings.CutSuffix(file.Name, ".npy")
		if strings.HasSuffix(name, ".pkl") { // as torch.save writes
			return nil, errors.New(pickleAdvice + ", or weights as safetensors")
		} else if !isArray {
			return nil, fmt.Errorf("a zip file but not a NumPy archive, as it holds %q; unpack it or, from a spreadsheet, save as CSV", file.Name)
		}
		if a.has(name) {
			return nil, fmt.Errorf("two arrays are named %q", name)
		}
		a.names, a.files[name] = append(a.names, name), file
	}
	return a, nil
}

// damagedArchive drops any *fs.PathError from the chain: a wild offset in the
// directory makes the system refuse a read, but the fault is the content's.
func damagedArchive(err error) error {
	return fmt.Errorf("the archive is damaged or cut short: %v", err)
}

func (a *archive) has(name string) bool { return a.files[name] != nil }

// readMember hands a member's stream to read, and names the member in any error.
func readMember[T any](a *archive, name string, read func(io.Reader) (T, error)) (result T, err error) {
	if !a.has(name) {
		return result, fmt.Errorf("the array %q is missing", name)
	}
	stream, err := a.files[name].Open()
	if err != nil {
		return result, damagedArchive(err)
	}
	defer func() { _ = stream.Close() }() // nothing was written
	if result, err = read(stream); err != nil {
		err = fmt.Errorf("array %q: %w", name, err)
	}
	return result, err
}

// readArrayAs reads a member and converts it with as.
func readArrayAs[T any](a *archive, name string, as func(*Array) (T, error)) (T, error) {
	return readMember(a, name, func(r io.Reader) (result T, err error) {
		// The directory's sizes are promises too, so they justify no allocation.
		array, err := readNPY(r, unknownSize)
		if err != nil {
			return result, err
		}
		return as(array)
	})
}

func (p *pairs) readArchive(s *source) error {
	a, err := openArchive(s)
	switch {
	case err != nil:
		return err
	case a.has("edge_index"):
		return p.readEdgeIndexArchive(a)
	case a.has("format") && a.has("shape"):
		return p.readSciPySparse(a)
	}
	return fmt.Errorf(`expected a SciPy sparse matrix or an array "edge_index", found the arrays %q`, a.names)
}
