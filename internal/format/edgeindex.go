package format

import (
	"errors"
	"fmt"
	"slices"
)

// edgeIndexPairs reads a lone array of shape [2, E] or [E, 2].
func edgeIndexPairs(array *Array) (*pairs, error) {
	p, err := splitEdgeIndex(array)
	if err == nil && len(p.first) == 2 && p.first[1] != p.second[0] {
		return nil, errors.New(`in an array of shape [2 2] the edges could be rows or columns; save it as "edge_index" in a .npz, where they are columns`)
	}
	return p, err
}

// splitEdgeIndex takes the entries as node numbers, so gaps are isolated nodes.
func splitEdgeIndex(array *Array) (*pairs, error) {
	if len(array.Shape) != 2 || !slices.Contains(array.Shape, 2) {
		return nil, fmt.Errorf("expected edges of shape [2 E] or [E 2], found shape %v", array.Shape)
	}
	nodes, err := array.indices()
	if err != nil {
		return nil, err
	}
	edges := len(nodes) / 2
	p := &pairs{first: nodes[:edges:edges], second: nodes[edges:]}
	if array.Shape[0] != 2 {
		p = &pairs{first: make([]int64, edges), second: make([]int64, edges)}
		for e := range edges {
			p.first[e], p.second[e] = nodes[2*e], nodes[2*e+1]
		}
	}
	if edges > 0 {
		largest := slices.Max(nodes)
		if err := checkNodeCount(largest, edges); err != nil {
			return nil, fmt.Errorf("node %d: %w", largest, err)
		}
		p.numFirst, p.numSecond = largest+1, largest+1
	}
	return p, nil
}

// readEdgeIndexArchive reads arrays named as in PyTorch Geometric.
func readEdgeIndexArchive(a *archive) (*pairs, error) {
	p, err := readArrayAs(a, "edge_index", splitEdgeIndex)
	if err != nil {
		return nil, err
	}
	if a.has("edge_weight") {
		if p.values, err = readArrayAs(a, "edge_weight", (*Array).reals); err != nil {
			return nil, err
		}
		if len(p.values) != len(p.first) {
			return nil, fmt.Errorf("edge_weight has %d values for %d edges", len(p.values), len(p.first))
		}
	}
	nodes, origin, err := declaredNodes(a)
	if err != nil || origin == "" {
		return p, err
	}
	if p.numFirst > nodes {
		return nil, fmt.Errorf("edge_index has node %d, but by %s there are %d nodes", p.numFirst-1, origin, nodes)
	}
	p.numFirst, p.numSecond = nodes, nodes
	return p, nil
}

// declaredNodes returns the node count and the member that gives it, if any does.
func declaredNodes(a *archive) (nodes int64, origin string, err error) {
	if a.has("num_nodes") {
		counts, err := readArrayAs(a, "num_nodes", (*Array).indices)
		if err != nil {
			return 0, "", err
		}
		if len(counts) != 1 {
			return 0, "", fmt.Errorf("num_nodes must be one number, not %d", len(counts))
		}
		return counts[0], "num_nodes", nil
	}
	if !a.has("x") {
		return 0, "", nil
	}
	features, err := readMember(a, "x", readNPYHeader)
	if err != nil || len(features.shape) == 0 {
		return 0, "", err
	}
	return int64(features.shape[0]), "the rows of x", nil
}

// densePairs returns the entries of a two-dimensional array that are not zero.
func densePairs(array *Array) (*pairs, error) {
	if len(array.Shape) != 2 {
		return nil, fmt.Errorf("expected a matrix, found shape %v", array.Shape)
	}
	values, err := array.reals()
	if err != nil {
		return nil, err
	}
	p := &pairs{numFirst: int64(array.Shape[0]), numSecond: int64(array.Shape[1])}
	for at, value := range values {
		if value != 0 {
			p.add(int64(at)/p.numSecond, int64(at)%p.numSecond)
			p.values = appendDoubling(p.values, value)
		}
	}
	return p, nil
}
