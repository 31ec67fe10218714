// Package store keeps results on disk for later processes: compiled programs, and whatever else is slow to make.
//
// It is a cache: an entry may vanish at any time, and one that is damaged or that another user could have
// written reads as absent. Any number of processes may share a folder. It takes no locks on files.
package store

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"syscall"
	"time"
)

// A Kind names a family of entries, in lower-case letters, such as "program".
type Kind string

// A Store is a folder of entries. A nil Store is one that is turned off: it keeps nothing.
type Store struct {
	// Dir holds the entries. It is made, for its owner alone, by the first Put.
	Dir string
	// Limit bounds the bytes on disk.
	Limit int64
}

// magic begins each file. A checksum follows, and then the value.
const magic = "graphfold cache 1\n"

// ownFile matches the names of entries, and with its second group those of unfinished ones.
var ownFile = regexp.MustCompile(`^([a-z]+)-[0-9a-f]{64}\.gfc(\.[A-Z2-7]+)?$`)

func fileName(kind Kind, key string) string {
	return fmt.Sprintf("%s-%x.gfc", kind, sha256.Sum256([]byte(key)))
}

// header covers the name too, so that a file cannot stand in for another.
func header(name string, value []byte) []byte {
	sum := sha256.New()
	sum.Write([]byte(name))
	sum.Write(value)
	return sum.Sum([]byte(magic))
}

func checkPrivate(info fs.FileInfo) error {
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() {
		return errors.New("another user owns it")
	}
	if info.Mode().Perm()&0o022 != 0 {
		return errors.New("other users can write to it")
	}
	return nil
}

// open checks the folder through its handle, so the folder cannot be swapped after the check.
func (s *Store) open() (*os.Root, error) {
	root, err := os.OpenRoot(s.Dir + "/.")
	if err != nil {
		return nil, err
	}
	info, err := root.Stat(".")
	if err == nil {
		err = checkPrivate(info)
	}
	if err != nil {
		_ = root.Close()
		return nil, fmt.Errorf("%s is not used: %w", s.Dir, err)
	}
	return root, nil
}

// Get returns the value last put under a key, and counts that as a use.
func (s *Store) Get(kind Kind, key string) (value []byte, ok bool) {
	if s == nil {
		return nil, false
	}
	root, err := s.open()
	if err != nil {
		return nil, false
	}
	defer func() { _ = root.Close() }()
	name := fileName(kind, key)
	data := s.read(root, name)
	start := min(len(magic)+sha256.Size, len(data))
	if !bytes.Equal(data[:start], header(name, data[start:])) {
		return nil, false
	}
	_ = root.Chtimes(name, time.Time{}, time.Now()) // a read-only cache still serves
	return data[start:], true
}

// read returns nil for a file that is absent or not to be trusted.
func (s *Store) read(root *os.Root, name string) []byte {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > s.Limit || checkPrivate(info) != nil {
		return nil
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil
	}
	return data
}

// Put keeps a value under a key of any length, and makes room for it. The key must hold all that the value
// depends on: see [Build]. Callers that can make the value again may ignore the error.
func (s *Store) Put(kind Kind, key string, value []byte) error {
	if s == nil {
		return nil
	}
	name := fileName(kind, key)
	if !ownFile.MatchString(name) {
		return fmt.Errorf("the kind %q is not a word in lower case", kind)
	}
	data := slices.Concat(header(name, value), value)
	size := onDisk(int64(len(data)))
	if size > s.Limit {
		return fmt.Errorf("an entry of %d bytes does not fit in a cache of %d", size, s.Limit)
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	root, err := s.open()
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	// There is no sync: the checksum catches what a crash leaves half written.
	unfinished := name + "." + rand.Text()
	if err = root.WriteFile(unfinished, data, 0o600); err == nil {
		err = root.Rename(unfinished, name)
	}
	if err != nil {
		_ = root.Remove(unfinished)
		return err
	}
	return s.trim(root, name, size)
}
