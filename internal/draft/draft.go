// Package draft makes files and folders that appear whole or not at all.
//
// They are made in a draft, a temporary folder beside their place, and then renamed. Its writer holds a
// lock on a draft, which the system drops if the writer dies; so a draft that can be locked is litter.
package draft

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

var draftName = regexp.MustCompile(`^\.gf-[A-Z2-7]{26}\.tmp$`)

// In lends an empty folder inside another, and removes it afterwards. If the process is killed first, a later call does.
func In(parent string, use func(draft string) error) error {
	sweep(parent)
	for {
		draft := filepath.Join(parent, ".gf-"+rand.Text()[:26]+".tmp")
		if err := os.Mkdir(draft, 0o700); err != nil {
			return err
		}
		folder, err := os.Open(draft)
		if os.IsNotExist(err) {
			continue // Another writer's sweep came between.
		} else if err != nil {
			_ = os.Remove(draft)
			return err
		}
		if lock(folder) == unix.EWOULDBLOCK || !isAt(folder, draft) {
			_ = folder.Close()
			continue
		}
		defer func() { // A later sweep takes what stays.
			_ = os.RemoveAll(draft)
			_ = folder.Close()
		}()
		return use(draft)
	}
}

// For is In for a draft of what is to be at path, which a failure of the system then names.
func For(path, parent string, use func(draft string) error) error {
	err := In(parent, use)
	if failure, ok := errors.AsType[*fs.PathError](err); ok && slices.ContainsFunc(strings.Split(failure.Path, "/"), draftName.MatchString) {
		return &fs.PathError{Op: "write", Path: path, Err: failure.Err}
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return &fs.PathError{Op: "write", Path: path, Err: failure.Err}
	}
	return err
}

func lock(folder *os.File) error { return unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

func isAt(folder *os.File, path string) bool {
	held, err := folder.Stat()
	named, nameErr := os.Lstat(path)
	return err == nil && nameErr == nil && os.SameFile(held, named)
}

// swept has the crowded folder that was swept last, so that saving many files there does not list it for each.
var swept struct {
	sync.Mutex
	parent string
	at     time.Time
}

// sweep removes the drafts of writers that were killed, as far as it can.
func sweep(parent string) {
	swept.Lock()
	defer swept.Unlock()
	if swept.parent == parent && time.Since(swept.at) < time.Minute {
		return
	}
	const crowded = 256
	entries, _ := os.ReadDir(parent)
	if len(entries) > crowded {
		swept.parent, swept.at = parent, time.Now()
	}
	for _, entry := range entries {
		if !entry.IsDir() || !draftName.MatchString(entry.Name()) {
			continue
		}
		if folder, err := os.Open(filepath.Join(parent, entry.Name())); err == nil {
			if isLocal(folder) && lock(folder) == nil || isAbandoned(folder) {
				_ = os.RemoveAll(folder.Name())
			}
			_ = folder.Close()
		}
	}
}

// isLocal reports whether a lock on a folder is known to every writer. Shared file systems keep it to one machine.
func isLocal(folder *os.File) bool {
	var system unix.Statfs_t
	if unix.Fstatfs(int(folder.Fd()), &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}

func isAbandoned(folder *os.File) bool {
	const longestWrite = 7 * 24 * time.Hour
	info, err := folder.Stat()
	return err == nil && time.Since(info.ModTime()) > longestWrite && lock(folder) != unix.EWOULDBLOCK
}
