package spatial

import (
	"context"
	"sync"

	"github.com/graphfold/graphfold/internal/rt"
)

// Padding is the number of finite fillers after each axis of Index.Coordinates.
const Padding = 16

// An Index lists, for each destination, runs of sources that include all its
// neighbours, no (source, image) twice. Compiled code reads it with no bounds checks.
type Index struct {
	Rows       *rt.Buffer // int32 [NumDst]: the destination at each slot; slots are in spatial order
	Centres    *rt.Buffer // T [NumDst, D]: its wrapped coordinates, by slot
	Groups     *rt.Buffer // int32 [NumDst]: each slot's group
	Work       *rt.Buffer // int64 [NumDst+1]: running count of candidates by slot, from 0
	RunOffsets *rt.Buffer // int32 [groups+1]
	// Runs is int32 [runs, 4]: begin and end (positions in Sources; never empty),
	// image (a row of Shifts, or 0 without cells) and self (1 if the candidate at
	// the position equal to the row's slot must be dropped).
	Runs        *rt.Buffer
	Sources     *rt.Buffer // int32 [NumSrc]: the source at each position; Rows, if the graph is square
	Coordinates *rt.Buffer // T [D, NumSrc+Padding]: wrapped source coordinates by axis and position

	// These are nil without cells.
	Shifts *rt.Buffer // T [images, D]
	Tags   *rt.Buffer // int32 [images]: the row of Images for each row of Shifts
	Images *rt.Buffer // int32 [tags, D]: whole cell vectors added to the source, as the original index sees them
	// The wraps are int32 [N, D] by node id: wrapped = position - wraps @ cell.
	SourceWraps, DestinationWraps *rt.Buffer

	NumSrc, NumDst, Dimensions int64
	Capacity                   int64   // the most candidates of any row
	SquaredCutoff              float64 // T(cutoff)*T(cutoff), computed in T

	typed      typed
	mu         sync.Mutex // guards the fields below, which are built on demand
	transposed *Index
	slots      []int32 // the inverse of Rows
}

// typed is a radius of either type.
type typed interface {
	transpose(ctx context.Context, x *Index) (*Index, error)
	newFilter(x *Index) filter
	threadCount() int
}

// Transposed returns the index of the same edges reversed, built once. Its
// sources and destinations, with their wraps, change places; its Tags give the
// original edge's row of the same Images; and its transpose is x.
func (x *Index) Transposed(ctx context.Context) (*Index, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.transposed == nil {
		t, err := x.typed.transpose(ctx, x)
		if err != nil {
			return nil, err
		}
		x.transposed, t.transposed = t, x
	}
	return x.transposed, nil
}
