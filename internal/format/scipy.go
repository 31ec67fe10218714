package format

import (
	"errors"
	"fmt"
	"slices"
)

// readSciPySparse reads what scipy.sparse.save_npz writes.
func readSciPySparse(a *archive) (*pairs, error) {
	storage, err := readArrayAs(a, "format", singleString)
	if err != nil {
		return nil, err
	}
	shape, err := readArrayAs(a, "shape", (*Array).indices)
	if err != nil {
		return nil, err
	}
	if len(shape) != 2 {
		return nil, fmt.Errorf("expected a matrix, found %d dimensions", len(shape))
	}
	p := &pairs{numFirst: shape[0], numSecond: shape[1]}
	switch storage {
	case "csr":
		p.first, p.second, err = readCompressed(a, p.numFirst)
	case "csc":
		p.second, p.first, err = readCompressed(a, p.numSecond)
	case "coo":
		p.first, p.second, err = readCoordinates(a)
	default:
		err = fmt.Errorf("the sparse format %s is not supported; convert it with tocsr()", excerpt([]byte(storage)))
	}
	if err != nil {
		return nil, err
	}
	if p.values, err = readArrayAs(a, "data", (*Array).reals); err != nil {
		return nil, err
	}
	return p, checkEntries(p)
}

func singleString(array *Array) (string, error) {
	if texts, ok := array.Data.([]string); ok && len(texts) == 1 {
		return texts[0], nil
	}
	return "", errors.New("expected one string")
}

// readCompressed expands indptr, which cuts indices into the given number of runs:
// rows for CSR, columns for CSC.
func readCompressed(a *archive, runs int64) (major, minor []int64, err error) {
	starts, minor, err := readIndexArrays(a, "indptr", "indices")
	if err != nil {
		return nil, nil, err
	}
	if int64(len(starts))-1 != runs {
		return nil, nil, fmt.Errorf("indptr has %d elements, but the shape needs one more than %d", len(starts), runs)
	}
	for position := 1; position < len(starts); position++ {
		if starts[position] < starts[position-1] {
			return nil, nil, fmt.Errorf("indptr falls from %d to %d at position %d", starts[position-1], starts[position], position)
		}
	}
	if starts[0] != 0 || starts[runs] != int64(len(minor)) {
		return nil, nil, fmt.Errorf("indptr must run from 0 to %d, not from %d to %d", len(minor), starts[0], starts[runs])
	}
	major = make([]int64, len(minor))
	for run := range runs {
		for e := starts[run]; e < starts[run+1]; e++ {
			major[e] = run
		}
	}
	return major, minor, nil
}

func readCoordinates(a *archive) (rows, columns []int64, err error) {
	if !a.has("coords") {
		return readIndexArrays(a, "row", "col")
	}
	coords, err := readArrayAs(a, "coords", (*Array).indices)
	half := len(coords) / 2
	return coords[:half:half], coords[half:], err
}

func readIndexArrays(a *archive, firstName, secondName string) (first, second []int64, err error) {
	if first, err = readArrayAs(a, firstName, (*Array).indices); err == nil {
		second, err = readArrayAs(a, secondName, (*Array).indices)
	}
	return first, second, err
}

func checkEntries(p *pairs) error {
	if len(p.first) != len(p.values) || len(p.second) != len(p.values) {
		return fmt.Errorf("%d rows, %d columns and %d values do not pair up", len(p.first), len(p.second), len(p.values))
	}
	if err := checkBelow("row", p.first, p.numFirst); err != nil {
		return err
	}
	return checkBelow("column", p.second, p.numSecond)
}

func checkBelow(axis string, indices []int64, size int64) error {
	if at := slices.IndexFunc(indices, func(index int64) bool { return index >= size }); at >= 0 {
		return fmt.Errorf("%s %d at position %d is outside a matrix of %d %ss", axis, indices[at], at, size, axis)
	}
	return nil
}
