package api

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/baseline"
)

func TestPassesAndTheirOptions(t *testing.T) {
	var features []string
	pass, entry := "", regexp.MustCompile(`^( +)--([\w-]+)`)
	for _, line := range output(t, "go", "run", module+"cmd/gf-opt", "--help") {
		// A pass's options stand below it, further in.
		switch found := entry.FindStringSubmatch(line); {
		case found == nil:
		case strings.HasPrefix(found[2], "gf-"):
			pass = "--" + found[2]
			features = append(features, pass)
		case len(found[1]) < 8:
			pass = ""
		case pass != "":
			features = append(features, pass+" "+found[2])
		}
	}
	baseline.Check(t, "gf-opt.txt", features)
}

func TestFlagsOfBundles(t *testing.T) {
	help, err := exec.CommandContext(t.Context(), "go", "run", module+"cmd/gf-bundle", "-help").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, help)
	}
	var features []string
	for _, found := range regexp.MustCompile(`(?m)^  (-.*)$`).FindAllSubmatch(help, -1) {
		features = append(features, string(found[1]))
	}
	baseline.Check(t, "gf-bundle.txt", features)
}

func TestEnvironmentVariables(t *testing.T) {
	var features []string
	variable := regexp.MustCompile(`"(GF_[A-Z0-9_]+)"`)
	// Reading every layer also makes `go test` forget its cached result when one changes.
	for _, folder := range []string{"capi", "cmd", "dialect", "fold", "internal", "llvmbuild", "mlir", "pass", "python"} {
		err := filepath.WalkDir("../../"+folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			for _, found := range variable.FindAllSubmatch(source, -1) {
				if name := string(found[1]); !strings.HasPrefix(name, "GF_TEST_") {
					features = append(features, name)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	baseline.Check(t, "environment.txt", features)
}
