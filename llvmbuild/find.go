package llvmbuild

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// prefixVariable is the environment variable that selects another installation.
const prefixVariable = "GF_LLVM_PREFIX"

// An Installation is a prefix that holds the pinned LLVM and MLIR.
type Installation struct {
	Prefix  string
	Release string // such as "22.1.8"
}

// requiredFiles has one file from each part that the build needs.
var requiredFiles = []string{"include/mlir-c/IR.h", "lib/libLLVM.so", "lib/libMLIR.so", "lib/libMLIRCAPIIR.a"}

var releaseDefinition = regexp.MustCompile(`#define LLVM_VERSION_STRING "([^"]+)"`)

// Find checks the prefix in GF_LLVM_PREFIX, or else Debian's.
func Find() (Installation, error) {
	return Check(cmp.Or(os.Getenv(prefixVariable), Pinned().DebianPrefix))
}

// Check returns the installation at a prefix. Its error is one sentence that
// says what is wrong and what to install.
func Check(prefix string) (Installation, error) {
	config, err := os.ReadFile(filepath.Join(prefix, "include/llvm/Config/llvm-config.h"))
	match := releaseDefinition.FindSubmatch(config)
	if err != nil || match == nil {
		return Installation{}, unusable(prefix, "has no LLVM headers")
	}
	release := string(match[1])
	if !strings.HasPrefix(release, Pinned().Version+".") {
		return Installation{}, unusable(prefix, "has LLVM "+release)
	}
	for _, file := range requiredFiles {
		if _, err := os.Stat(filepath.Join(prefix, file)); err != nil {
			return Installation{}, unusable(prefix, "lacks "+file)
		}
	}
	return Installation{prefix, release}, nil
}

// Tool returns the path of a program such as mlir-opt, mlir-runner, FileCheck or lit.
func (i Installation) Tool(name string) (string, error) {
	path, err := exec.LookPath(filepath.Join(i.Prefix, "bin", name))
	if err != nil {
		return "", unusable(i.Prefix, "lacks bin/"+name)
	}
	return path, nil
}

func unusable(prefix, problem string) error {
	pin := Pinned()
	return fmt.Errorf("LLVM and MLIR %s are needed, but %s %s: %s", pin.Version, prefix, problem, pin.advice())
}
