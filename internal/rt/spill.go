package rt

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// SpillHeader is the bytes that a spill file leaves free at its start, so that it can become a file of the user's with no copy.
const SpillHeader = 4096

// A spillFile has no name, so the system removes it however the process ends.
type spillFile struct {
	*os.File
	dir string
	// behind is set for a file that is far larger than its budget.
	behind *writeBehind
	// kept says that it has been given a name.
	kept atomic.Bool
	// saved is how it was left under that name, where others can change it.
	saved atomic.Pointer[savedFile]
}

type savedFile struct{ os.FileInfo }

// spilled counts the bytes of the files made since the last collection.
var spilled struct {
	sync.Mutex
	bytes int64
}

// Spill returns a buffer in a new file of the budget's folder, to fill with WriteAt. The file goes when the buffer does.
func (b *Budget) Spill(size int64) (*Buffer, error) {
	if size < 0 {
		return nil, errNoMemory(size, errors.New("the size overflows"))
	}
	collectSpills(size)
	dir := cmp.Or(b.Dir, os.Getenv("TMPDIR"), "/var/tmp") // /tmp is often in memory.
	file, err := openUnnamed(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot spill to %s; name another spill_dir: %w", dir, err)
	}
	f := &spillFile{File: file, dir: dir}
	if size/2 > b.Bytes {
		f.behind = &writeBehind{most: b.Bytes / 2}
	}
	if err := f.reserve(size); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return OnDisk(size, f), nil
}

// A Scratch is a file with no name that grows as it is written.
type Scratch interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// Scratch returns an empty file in the budget's folder, for work that does not know its size ahead.
func (b *Budget) Scratch() (Scratch, error) {
	buffer, err := b.Spill(0)
	if err != nil {
		return nil, err
	}
	return buffer.spillFile(), nil
}

// collectSpills closes the files of dead buffers now and then. The garbage collector does not see them, and might never run.
func collectSpills(size int64) {
	const slack, leastCharge = 256 << 20, 1 << 20
	spilled.Lock()
	defer spilled.Unlock()
	if spilled.bytes += max(size, leastCharge); spilled.bytes > slack {
		spilled.bytes = 0
		buffers.collectNow()
	}
}

func openUnnamed(dir string) (*os.File, error) {
	if file, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o666); err == nil {
		return file, nil
	}
	file, err := os.CreateTemp(dir, "graphfold-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// reserve makes a full disk show before the work, where the file system can.
func (f *spillFile) reserve(size int64) error {
	err := unix.Fallocate(int(f.Fd()), 0, 0, SpillHeader+size)
	if errors.Is(err, unix.EOPNOTSUPP) {
		err = f.Truncate(SpillHeader + size)
	}
	return f.failure(fmt.Sprintf("spill %d bytes to", size), err)
}

func (f *spillFile) failure(action string, err error) error {
	if err == nil {
		return nil
	} else if inner, ok := errors.AsType[*os.PathError](err); ok {
		err = inner.Err
	}
	return &os.PathError{Op: action, Path: f.dir, Err: err}
}

func (f *spillFile) ReadAt(to []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(to, SpillHeader+offset)
	if saved := f.saved.Load(); saved != nil {
		if now, err := f.Stat(); err == nil && (now.Size() != saved.Size() || !now.ModTime().Equal(saved.ModTime())) {
			return 0, errors.New("the file that a tensor on disk was saved to has been changed, and the tensor has no other copy")
		}
	}
	return n, f.failure("read what was spilled to", err)
}

func (f *spillFile) WriteAt(from []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(from, SpillHeader+offset)
	if err == nil && f.behind != nil {
		err = f.behind.note(f.File, Span{SpillHeader + offset, SpillHeader + offset + int64(n)})
	}
	return n, f.failure("spill to", err)
}

// spillFile returns the file that holds b, if a Budget made that.
func (b *Buffer) spillFile() *spillFile {
	r := b.away.Load()
	if r == nil || r.disk == nil {
		return nil
	}
	r.disk.mu.Lock()
	defer r.disk.mu.Unlock()
	file, _ := r.disk.from.(*spillFile)
	return file
}

// LinkAs gives the file of a spilled buffer a header of SpillHeader bytes and a new name, and syncs it. It reports false if b must
// be copied instead: it is no such buffer, has a name already, or is on another file system. b goes on reading the file.
func (b *Buffer) LinkAs(path string, header []byte) (bool, error) {
	f := b.spillFile()
	if f == nil || len(header) != SpillHeader || f.kept.Swap(true) {
		return false, nil
	}
	if unix.Linkat(unix.AT_FDCWD, fmt.Sprintf("/proc/self/fd/%d", f.Fd()), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) != nil {
		f.kept.Store(false)
		return false, nil
	}
	_, err := f.File.WriteAt(header, 0)
	err = cmp.Or(err, f.Sync())
	info, statErr := f.Stat()
	if err = cmp.Or(err, statErr); err != nil {
		return false, errors.Join(f.failure("save what was spilled to", err), os.Remove(path))
	}
	f.saved.Store(&savedFile{info})
	return true, nil
}
