// Package llvmbuild names the LLVM and MLIR release that Graphfold needs, and
// finds and checks an installation of it. It does not link LLVM.
//
// With Debian's packages, go build needs no set-up. For another installation,
// set GF_LLVM_PREFIX and source llvmbuild/env.sh. The script
// llvmbuild/from-source makes one from a checkout of llvm-project.
package llvmbuild

import (
	_ "embed"
	"strings"
)

//go:embed pin.env
var pinFile string

// A Pin is the required release, and where Debian puts it.
type Pin struct {
	Version        string // major.minor, which an installation must match
	Release        string // the release that is tested
	DebianPrefix   string
	DebianPackages []string
}

// Pinned returns the contents of pin.env.
func Pinned() Pin {
	values := map[string]string{}
	for line := range strings.Lines(pinFile) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			values[key] = strings.Trim(value, `"`)
		}
	}
	return Pin{
		Version:        values["LLVM_VERSION"],
		Release:        values["LLVM_RELEASE"],
		DebianPrefix:   values["LLVM_DEBIAN_PREFIX"],
		DebianPackages: strings.Fields(values["LLVM_DEBIAN_PACKAGES"]),
	}
}

// advice says how to get the pinned release, as the end of a sentence.
func (p Pin) advice() string {
	return "run `apt-get install " + strings.Join(p.DebianPackages, " ") + "`, or set " + prefixVariable + " and source llvmbuild/env.sh"
}
