package store

import (
	"bufio"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"sync"
)

// Build identifies the running compiler, for the keys of entries that another build would make differently.
// It changes with any change to the program that holds this package, committed or not, and with the files of
// the LLVM and MLIR libraries. It is empty if that cannot be told; such entries must then not be kept.
func Build() string { return build() }

var build = sync.OnceValue(func() string {
	maps, err := os.Open("/proc/self/maps")
	if err != nil {
		return ""
	}
	defer func() { _ = maps.Close() }()
	var program, libraries string
	here := uint64(reflect.ValueOf(fileName).Pointer())
	for lines := bufio.NewScanner(maps); lines.Scan(); {
		var from, to uint64
		var mode string
		_, path, _ := strings.Cut(lines.Text(), " /")
		if _, err := fmt.Sscanf(lines.Text(), "%x-%x %s", &from, &to, &mode); err != nil || !strings.Contains(mode, "x") {
			continue
		}
		if path = "/" + path; from <= here && here < to {
			program = contentOf(path)
		} else if strings.Contains(path, "/libLLVM") || strings.Contains(path, "/libMLIR") {
			info, err := os.Stat(path)
			if err != nil {
				return ""
			}
			libraries += fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
		}
	}
	if program == "" {
		return ""
	}
	return program + libraries
})

// contentOf identifies a mapped file. The running executable can be read even after a rebuild has replaced it.
func contentOf(path string) string {
	const self = "/proc/self/exe"
	if executable, _ := os.Readlink(self); executable == path {
		path = self
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	return identify(file)
}

// identify hashes the build ID of the go command, which covers the file's content, or else the whole file:
// other build systems leave the ID out or set it to a fixed word.
func identify(file *os.File) string {
	if parsed, err := elf.NewFile(file); err == nil {
		if note := parsed.Section(".note.go.buildid"); note != nil {
			if id, err := note.Data(); err == nil && strings.Count(string(id), "/") == 3 {
				return fmt.Sprintf("%x", sha256.Sum256(id))
			}
		}
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
