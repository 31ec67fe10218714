package driver

import (
	"fmt"

	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/relation"
)

// A headline is what an explanation says of a call. It holds no data, and becomes text only when asked.
type headline struct {
	kind           string
	numSrc, numDst int64
	class          relation.Class
	// edges takes count as its argument, if that is not negative.
	edges string
	count int64
	// reducer has no name if the results are the messages.
	reducer expr.Reducer
	origin  string
}

func headlineOf(call *expr.Call, origin string) headline {
	h := headline{kind: call.Graph.Kind(), class: call.Graph.Form().Class, edges: "no edge list", count: -1, origin: origin}
	h.numSrc, h.numDst = call.Graph.Sizes()
	if call.Algebra != nil {
		if h.reducer = call.Reducer; h.reducer.Custom != nil {
			h.reducer.Custom = new(expr.Rules) // The real ones may close over tensors.
		}
	}
	switch g := call.Graph.(type) {
	case *relation.Stored:
		if h.edges, h.count = "%d edges, int32 indices", g.NumEdges; g.Wide {
			h.edges = "%d edges, int64 indices"
		}
	case *relation.Ranked:
		h.edges, h.count = "k = %d", g.K
	default:
		if call.NeedsList() {
			h.edges = "its edges are listed, since the call needs their numbers or their order"
		} else if !relation.Numbered(g) {
			h.edges = "no edge list unless a gradient stores values per edge"
		}
	}
	return h
}

func (h headline) String() string {
	edges, reducer := h.edges, "none; the results are the messages"
	if h.count >= 0 {
		edges = fmt.Sprintf(edges, h.count)
	}
	if h.reducer.Name != "" {
		reducer = h.reducer.String()
	}
	return fmt.Sprintf("relation: %s, %d sources, %d destinations, %s\nreducer: %s\n", h.kind, h.numSrc, h.numDst, edges, reducer) + classLines[h.class] + h.origin
}
