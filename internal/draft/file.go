package draft

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Write is Replace with a file that Create makes.
func Write(path string, write func(io.Writer) error) error {
	return Replace(path, func(temporary string, mode fs.FileMode) error { return Create(temporary, mode, write) })
}

// Replace has a synced file made in a draft beside path, and renames it. An
// existing file keeps its permissions, and a symbolic link keeps pointing at it.
func Replace(path string, create func(temporary string, mode fs.FileMode) error) error {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	existing, statErr := os.Stat(target)
	if statErr == nil && !existing.Mode().IsRegular() {
		return &fs.PathError{Op: "write", Path: path, Err: errors.New("not a regular file")}
	}
	mode := fs.FileMode(0o666) // Unlike os.CreateTemp, this lets the umask decide a new file's permissions.
	if statErr == nil {
		mode = existing.Mode().Perm()
	}
	return For(path, filepath.Dir(target), func(draft string) error {
		temporary := filepath.Join(draft, "file")
		err := create(temporary, mode)
		if err == nil && statErr == nil {
			err = os.Chmod(temporary, mode)
		}
		if err != nil {
			return err
		}
		return os.Rename(temporary, target)
	})
}

// Create writes a new file and syncs it.
func Create(path string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(&steadyWriter{file: file}, 64<<10)
	err = write(buffered)
	for _, finish := range []func() error{buffered.Flush, file.Sync} {
		if err == nil {
			err = finish()
		}
	}
	return cmp.Or(err, file.Close())
}

// A steadyWriter has the disk keep up, so that the last sync, which nothing can interrupt, is short.
type steadyWriter struct {
	file *os.File
	// The disk has the bytes before finished, and was told of those before started.
	finished, started, written int64
}

func (w *steadyWriter) Write(p []byte) (int, error) {
	const stride = 32 << 20
	n, err := w.file.Write(p)
	if w.written += int64(n); err != nil || w.written-w.started < stride {
		return n, err
	}
	fd := int(w.file.Fd())
	err = unix.SyncFileRange(fd, w.started, w.written-w.started, unix.SYNC_FILE_RANGE_WRITE)
	if err == nil && w.started > 0 {
		err = unix.SyncFileRange(fd, w.finished, w.started-w.finished, unix.SYNC_FILE_RANGE_WRITE_AND_WAIT)
	}
	w.finished, w.started = w.started, w.written
	// A failed write is reported only once. Any other failure means that the call is not offered here.
	if err == unix.EIO || err == unix.ENOSPC || err == unix.EDQUOT {
		return n, &fs.PathError{Op: "write", Path: w.file.Name(), Err: err}
	}
	return n, nil
}
