// Package testextent tells tests how much to check, as GF_TEST_EXTENT says.
package testextent

import (
	"log"
	"os"
	"slices"
	"testing"
)

// An Extent checks all that the one before it does, and more.
type Extent int

// The extents.
const (
	// Everyday skips the slow tests, and takes a sample of each sweep.
	Everyday Extent = iota
	// CI runs every test.
	CI
	// Full runs every combination of each sweep.
	Full
	// Huge adds the sizes and seeds that take minutes each.
	Huge
)

var names = []string{"", "ci", "full", "huge"}

// Chosen is the extent of this run.
var Chosen = func() Extent {
	name := os.Getenv("GF_TEST_EXTENT")
	if !slices.Contains(names, name) {
		log.Fatalf("GF_TEST_EXTENT is %q; it may be ci, full or huge", name)
	}
	return Extent(slices.Index(names, name))
}()

// AtLeast reports whether this run has an extent, or a greater one.
func AtLeast(e Extent) bool { return Chosen >= e }

// Slow skips a test in an everyday run.
func Slow(t testing.TB, reason string) {
	t.Helper()
	if Chosen == Everyday {
		t.Skipf("%s; set GF_TEST_EXTENT=ci to run it", reason)
	}
}
