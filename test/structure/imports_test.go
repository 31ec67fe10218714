// Package structure holds the rules on the repository's layout.
package structure

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	root   = "../.."
	module = "github.com/graphfold/graphfold/"
)

// layers lists the folders from the top down. A package imports from its own layer and those after it.
var layers = []string{"cmd", "python", "fold", "internal", "internal/triton", "pass", "internal/launches", "internal/combine", "dialect", "mlir", "capi", "llvmbuild", "internal/rt", "internal/limits"}

// beside lists the folders that may import any layer, and that no layer imports.
var beside = []string{"test", "bench", "examples"}

func within(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

// layerOf returns the position of the innermost layer that holds a package, or -1.
func layerOf(pkg string) int {
	for i, layer := range slices.Backward(layers) {
		if within(pkg, layer) {
			return i
		}
	}
	return -1
}

// imports maps each package to those of the module that it imports, outside its tests.
// It reads every file, whatever its build constraints.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	graph := map[string][]string{}
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(filepath.ToSlash(file), root+"/")
		if entry.IsDir() && file != root && (name == "build" || entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return filepath.SkipDir
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := path.Dir(name)
		found := graph[pkg]
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if own, ok := strings.CutPrefix(imported, module); ok && !slices.Contains(found, own) {
				found = append(found, own)
			}
		}
		graph[pkg] = found
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

func TestImportsRunDownward(t *testing.T) {
	for pkg, imported := range imports(t) {
		layer := layerOf(pkg)
		if layer < 0 && !slices.ContainsFunc(beside, func(folder string) bool { return within(pkg, folder) }) {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, other := range imported {
			if layerOf(other) < layer {
				t.Errorf("%s imports %s, which is above it", pkg, other)
			}
		}
	}
}

// chainTo returns imports that lead from a package into a folder, or nil.
func chainTo(graph map[string][]string, pkg, folder string, seen map[string]bool) []string {
	if within(pkg, folder) {
		return []string{pkg}
	}
	if !seen[pkg] {
		seen[pkg] = true
		for _, next := range graph[pkg] {
			if rest := chainTo(graph, next, folder, seen); rest != nil {
				return append([]string{pkg}, rest...)
			}
		}
	}
	return nil
}

func TestIndependence(t *testing.T) {
	graph := imports(t)
	if chainTo(graph, "fold", "capi", map[string]bool{}) == nil {
		t.Fatal("found no imports from fold to capi, so the graph is incomplete")
	}
	for _, rule := range []struct {
		folder, reason string
		avoids         []string
	}{
		{"internal/rt", "a compiled program runs where LLVM is not installed", []string{"mlir", "capi"}},
		{"cmd/gf-bundle", "it runs where LLVM is not installed", []string{"mlir", "capi"}},
		{"cmd/libgraphfold_rt", "the libraries of gf build link no LLVM", []string{"mlir", "capi"}},
		{"internal/reference", "the oracle shares no lowering with the compiler", []string{"pass", "internal/compile", "internal/program"}},
		{"mlir", "it serves any dialect", []string{"dialect", "internal"}},
		{"capi", "it serves any dialect", []string{"mlir", "dialect", "internal"}},
	} {
		if _, ok := graph[rule.folder]; !ok {
			t.Errorf("there is no package %s", rule.folder)
		}
		for pkg := range graph {
			for _, avoided := range rule.avoids {
				if chain := chainTo(graph, pkg, avoided, map[string]bool{}); within(pkg, rule.folder) && chain != nil {
					t.Errorf("%s, but %s", strings.Join(chain, " imports "), rule.reason)
				}
			}
		}
	}
}

func TestNoGoFilesAtTheRoot(t *testing.T) {
	if files, err := filepath.Glob(root + "/*.go"); err != nil || len(files) > 0 {
		t.Errorf("found %v, %v", files, err)
	}
}
