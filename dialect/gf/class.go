package gf

import "github.com/graphfold/graphfold/mlir"

// ClassAttr, on a relation or a space and on the launches over that, is a class of large
// graphs for which other code is faster. It never changes a result by more than rounding.
const ClassAttr = "gf.class"

// The classes.
const (
	// IdleSources have fewer than two edges each on average, so that work is not worth doing once for each.
	IdleSources = "idle_sources"
	// NearSources lie close to those of the rows just before, so that they are in the cache without being asked for.
	NearSources = "near_sources"
	// ThinRanges have so few rows with the same sources that a tile of rows would mostly idle.
	ThinRanges = "thin_ranges"
)

// HasClass reports whether an op, which may be nil, has a class.
func HasClass(op mlir.Operation, class string) bool {
	return !op.IsNil() && op.Attr(ClassAttr).IsString() && op.Attr(ClassAttr).Str() == class
}
