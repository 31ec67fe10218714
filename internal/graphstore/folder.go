package graphstore

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/graphfold/graphfold/internal/draft"
	"github.com/graphfold/graphfold/internal/fault"
)

// CheckTarget returns the error that Write would end with for this path, if that can be told ahead.
func CheckTarget(path string) error {
	target, err := resolve(path)
	if err == nil {
		_, err = existingStore(path, target)
	}
	if err != nil {
		return err
	}
	if err := unix.Access(filepath.Dir(target), unix.W_OK); err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

// resolve follows a symbolic link, so that it goes on pointing at the store.
func resolve(path string) (string, error) {
	if path == "" {
		return "", fault.Value("the path of the store is empty")
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return filepath.Abs(path)
}

// existingStore returns the folder at a target, or nil if there is nothing. Anything but a store, whole or damaged, is an error.
func existingStore(path, target string) (fs.FileInfo, error) {
	for {
		info, err := os.Lstat(target)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if err = checkIsStore(path, target); err == nil || !info.IsDir() || isAt(info, target) {
			return info, err
		}
	}
}

func checkIsStore(path, target string) error {
	if text, _ := readManifestText(filepath.Join(target, manifestFile)); !bytes.Contains(text, []byte(`"`+formatName+`"`)) {
		return fault.Value("%s: it exists and is not a store, so it is not replaced; remove it, or choose another name", path)
	}
	entries, err := os.ReadDir(target)
	for _, entry := range entries {
		if !ownFile.MatchString(entry.Name()) || entry.IsDir() {
			return fault.Value("%s: it holds %q, which is no part of a store, so it is not replaced; move that, or choose another name", path, entry.Name())
		}
	}
	return err
}

// replaceFolder has a new folder filled with synced files, and puts that in the place of path.
func replaceFolder(path string, fill func(dir string) error) error {
	if err := CheckTarget(path); err != nil {
		return err
	}
	target, err := resolve(path)
	if err != nil {
		return err
	}
	parent := filepath.Dir(target)
	return draft.For(path, parent, func(folder string) error {
		fresh := filepath.Join(folder, "new")
		for _, step := range []func() error{
			func() error { return os.Mkdir(fresh, 0o777) },
			func() error { return fill(fresh) },
			func() error { return syncFolder(fresh) },
			func() error { return install(fresh, path, target) },
		} {
			if err := step(); err != nil {
				return err
			}
		}
		return syncFolder(parent)
	})
}

// install gives a folder in a draft the name of the target. An old store goes into the draft.
func install(fresh, path, target string) error {
	old, err := existingStore(path, target)
	if err != nil {
		return err
	}
	how := uint(unix.RENAME_NOREPLACE)
	if old != nil {
		if how, err = unix.RENAME_EXCHANGE, os.Chmod(fresh, old.Mode()); err != nil {
			return err
		}
	}
	switch err := unix.Renameat2(unix.AT_FDCWD, fresh, unix.AT_FDCWD, target, how); err {
	case nil:
		return nil
	case unix.EEXIST: // Another writer was first.
		return install(fresh, path, target)
	case unix.EINVAL, unix.ENOSYS, unix.EOPNOTSUPP:
		return installInSteps(fresh, target, old != nil)
	default:
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
}

// installInSteps is for file systems that cannot exchange, such as NFS. For a moment there is no store.
func installInSteps(fresh, target string, replacing bool) error {
	if !replacing {
		return os.Rename(fresh, target)
	}
	aside := filepath.Join(filepath.Dir(fresh), "old")
	if err := os.Rename(target, aside); err != nil {
		return err
	}
	if err := os.Rename(fresh, target); err != nil {
		return errors.Join(err, os.Rename(aside, target))
	}
	return nil
}

func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	if err = dir.Sync(); errors.Is(err, unix.EINVAL) { // The file system does not offer it.
		err = nil
	}
	return cmp.Or(err, dir.Close())
}
