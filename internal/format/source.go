package format

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/graphfold/graphfold/internal/progress"
)

type fileKind int

const (
	kindText fileKind = iota
	kindMatrixMarket
	kindNPY
	kindNPZ
	kindSafetensors // Only preview tells this and the next.
	kindBinaryPLY
)

const (
	bufferSize  = 64 << 10
	unknownSize = -1
)

// promisedKinds lists the extensions that the content must live up to. Without
// this, a matrix that lost its banner would pass for an edge list.
var promisedKinds = map[string]struct {
	kinds     [2]fileKind
	complaint string
}{
	".mtx": {[2]fileKind{kindMatrixMarket, kindMatrixMarket}, `the first line must be a banner such as "%%MatrixMarket matrix coordinate real general"`},
	".npy": {[2]fileKind{kindNPY, kindNPZ}, "not a NumPy file: its signature is missing"},
	".npz": {[2]fileKind{kindNPY, kindNPZ}, "not a NumPy archive: its signature is missing"},
}

// foreignSignatures are files that users mistake for supported ones.
var foreignSignatures = []struct{ magic, advice string }{
	{"\xfd7zXZ\x00", "compressed with xz; unpack it, or use gzip"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or use gzip"},
	{"BZh91AY", "compressed with bzip2; unpack it, or use gzip"},
	{"\x80\x02", pickleAdvice},
	{"\x80\x03", pickleAdvice},
	{"\x80\x04", pickleAdvice},
	{"\x80\x05", pickleAdvice},
}

const pickleAdvice = "pickled Python objects are refused, since loading them runs code; save arrays of numbers or strings"

// source is an open file, decompressed and recognised.
type source struct {
	path    string
	file    *watchedFile
	ctx     context.Context
	sink    *Sink // nil unless the file is scanned
	reader  *bufio.Reader
	size    int64 // of what reader yields; unknownSize for gzip and pipes
	kind    fileKind
	lines   *lineReader // set for the text kinds
	plan    blockPlan
	reading Reading
}

// withSource opens path, hands it to read, and names the file in any error. The sink may be nil.
func withSource[T any](ctx context.Context, path string, sink *Sink, read func(*source) (*T, error)) (*T, error) {
	return withFile(ctx, path, sink, func(s *source) (*T, error) {
		if err := s.recognise(); err != nil {
			return nil, err
		}
		return read(s)
	})
}

// withFile leaves it to read to recognise the file. Reads fail once ctx has ended, and the error is then its cause.
func withFile[T any](ctx context.Context, path string, sink *Sink, read func(*source) (*T, error)) (*T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	stop := func() { _ = file.Close() } // nothing was written
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	s := &source{path: path, file: &watchedFile{file: file}, ctx: ctx, sink: sink, plan: planBlocks(sink), size: unknownSize}
	if s.reader = bufio.NewReaderSize(s.file, bufferSize); info.Mode().IsRegular() {
		s.size = info.Size()
	}
	if size := max(s.size, 0); sink != nil && sink.Progress != nil {
		s.file.progress = func(read int64) { sink.Progress(read, size) }
	} else {
		task := progress.Start(ctx, "reading "+filepath.Base(path), size)
		defer task.Done()
		s.file.progress = task.Set
	}
	var result *T
	err = withMemory(func() (err error) {
		result, err = read(s)
		return err
	})
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, inFile(path, err)
	}
	return result, nil
}

// A watchedFile reports the bytes that were read so far.
type watchedFile struct {
	file     *os.File
	read     int64
	progress func(read int64)
}

func (w *watchedFile) count(n int, err error) (int, error) {
	w.read += int64(n)
	w.progress(w.read)
	tookInput(n)
	return n, err
}

func (w *watchedFile) Read(p []byte) (int, error)             { return w.count(w.file.Read(p)) }
func (w *watchedFile) ReadAt(p []byte, at int64) (int, error) { return w.count(w.file.ReadAt(p, at)) }

func (s *source) recognise() error {
	if err := s.decompress(); err != nil {
		return err
	}
	head, err := peek(s.reader, 8)
	if err != nil {
		return err
	}
	for _, foreign := range foreignSignatures {
		if bytes.HasPrefix(head, []byte(foreign.magic)) {
			return errors.New(foreign.advice)
		}
	}
	switch {
	case len(head) == 0:
		return errors.New("the file is empty")
	case bytes.HasPrefix(head, []byte(npyMagic)):
		s.kind = kindNPY
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		s.kind = kindNPZ
	default:
		if err := s.recogniseText(); err != nil {
			return err
		}
	}
	promised, ok := promisedKinds[extension(s.path)]
	if ok && s.kind != promised.kinds[0] && s.kind != promised.kinds[1] {
		return errors.New(promised.complaint)
	}
	return nil
}

func (s *source) decompress() error {
	head, err := peek(s.reader, 2)
	if err != nil {
		return err
	}
	if string(head) != "\x1f\x8b" {
		return nil
	}
	unzipped, err := gzip.NewReader(s.reader)
	if err != nil {
		return gzipError(err)
	}
	s.reading.note("compression", "gzip")
	s.reader, s.size = bufio.NewReaderSize(gzipReader{unzipped}, bufferSize), unknownSize
	return nil
}

// recogniseText looks for a Matrix Market banner among the leading comments, and in a .mtx file among titles too.
func (s *source) recogniseText() error {
	if head, _ := s.reader.Peek(s.reader.Buffered()); isTar(head) {
		return errors.New("a tar archive; unpack it, and read a file from inside")
	}
	text, err := decodeText(s.reader)
	if err != nil {
		return err
	}
	head, _ := s.reader.Peek(4) // decodeText has seen any failure
	encoding, _ := encodingOf(head)
	s.reading.note("encoding", "%s", encoding)
	s.lines = newLineReader(text)
	s.lines.plan, s.lines.size = cmp.Or(s.plan, s.lines.plan), s.size
	named, rows := extension(s.path) == ".mtx", 1
	if named {
		rows = maxHeadings
	}
	for _, l := range s.lines.lookAhead(rows) {
		if isBanner(l.text) {
			s.kind = kindMatrixMarket
			return nil
		} else if first, _ := cutWord(l.text); isNumber(first) {
			break
		}
	}
	if named {
		return s.lines.err
	}
	return nil
}

// isTar knows the archives in which collections of matrices and graphs come.
func isTar(head []byte) bool {
	const magicAt = 256
	return len(head) > magicAt && hasPrefix(head[magicAt:], "\x00ustar")
}

// extension returns the lower-case extension of path, ignoring a final ".gz".
func extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// peek returns the next n bytes, or fewer at the end of the file.
func peek(r *bufio.Reader, n int) ([]byte, error) {
	head, err := r.Peek(n)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// gzipReader words the decompressor's failures for users.
type gzipReader struct{ io.Reader }

func (g gzipReader) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if tookInput(n); err != nil && err != io.EOF {
		err = gzipError(err)
	}
	return n, err
}

func gzipError(err error) error {
	return fmt.Errorf("the gzip stream is damaged or cut short: %w", err)
}
