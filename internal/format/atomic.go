package format

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// writeAtomically writes a temporary file beside path, syncs it and renames it. An
// existing file keeps its permissions, and a symbolic link keeps pointing at it.
func writeAtomically(path string, write func(io.Writer) error) error {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	err := replaceFile(target, write)
	if err == nil {
		return nil
	}
	// Name the caller's file rather than the temporary one.
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}

func replaceFile(path string, write func(io.Writer) error) (err error) {
	existing, statErr := os.Stat(path)
	if statErr == nil && !existing.Mode().IsRegular() {
		return errors.New("not a regular file")
	}
	// Unlike os.CreateTemp, this lets the umask decide a new file's permissions.
	temporary := filepath.Join(filepath.Dir(path), ".gf-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil { // the first failure is the one to report
			_ = file.Close()
			_ = os.Remove(temporary)
		}
	}()
	if statErr == nil {
		if err := file.Chmod(existing.Mode().Perm()); err != nil {
			return err
		}
	}
	buffered := bufio.NewWriterSize(file, bufferSize)
	if err := write(buffered); err != nil {
		return err
	}
	for _, finish := range []func() error{buffered.Flush, file.Sync, file.Close} {
		if err := finish(); err != nil {
			return err
		}
	}
	return os.Rename(temporary, path)
}
