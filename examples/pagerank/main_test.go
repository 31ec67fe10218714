package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/shareddata"
	"github.com/graphfold/graphfold/python"
)

// wantRanking checks the start and the length of the output, and that the Python example prints the same.
func wantRanking(t *testing.T, path, start string, lines int) {
	t.Helper()
	var inGo, inPython, report strings.Builder
	if err := printTopTen(t.Context(), &inGo, path); err != nil {
		t.Fatal(err)
	}
	if got := inGo.String(); !strings.HasPrefix(got, start) || strings.Count(got, "\n") != lines {
		t.Errorf("got:\n%swant %d lines that start:\n%s", got, lines, start)
	}
	status, err := python.Run(t.Context(), python.Script{Path: "../pagerank.py", Args: []string{path}, Stdout: &inPython, Stderr: &report})
	if err != nil || status != python.ExitSuccess || inPython.String() != inGo.String() {
		t.Errorf("pagerank.py gave status %d, %v:\n%s%s", status, err, &inPython, &report)
	}
}

func TestWikiVote(t *testing.T) {
	wantRanking(t, shareddata.Path(t, "snap/wiki-Vote.txt"), "4037 0.004607174\n15 0.003679864\n6634 0.003586852\n", 10)
}

// The scores are 37/57 and 20/57.
func TestDeadEndAmongNames(t *testing.T) {
	path := filepath.Join(t.TempDir(), "edges.csv")
	if err := os.WriteFile(path, []byte("source,target\nann,bob\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantRanking(t, path, "bob 0.649122807\nann 0.350877193\n", 2)
}
