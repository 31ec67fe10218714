package rt

import "sort"

const (
	// chunkWork is the work, in element operations, that pays for handing out a chunk.
	chunkWork = 1 << 18
	// rowGroup keeps chunks from sharing cache lines and vectors of scalar results.
	rowGroup = 16
)

// A partition cuts rows into chunks of about equal work.
type partition struct {
	rows, chunks int64
	units        int64 // rows plus edges
	group        int64
	firstEdge    func(row int64) int64 // nil if all rows cost the same
}

func newPartition(rows, work int64, firstEdge func(int64) int64) partition {
	if rows <= 0 {
		return partition{}
	}
	p := partition{rows: rows, units: rows, group: 1, firstEdge: firstEdge}
	if firstEdge != nil {
		p.units += firstEdge(rows)
	}
	p.chunks = min(max(saturatingProduct(p.units, work)/chunkWork, 1), rows)
	if rows >= 8*rowGroup*p.chunks {
		p.group = rowGroup
	}
	return p
}

// keepTogether lets chunks start only at multiples of a number of rows.
func (p *partition) keepTogether(rows int64) {
	const chunksPerGroup = 4 // Some are empty, but uneven groups stay apart.
	p.group = max(rows, 1)
	p.chunks = min(p.chunks, chunksPerGroup*(p.rows/p.group)+1)
}

// start returns the first row of a chunk, or the row count for the chunk after the last.
func (p partition) start(chunk int64) int64 {
	if chunk == 0 {
		return 0
	}
	if chunk >= p.chunks {
		return p.rows
	}
	row := int64(float64(p.units) * float64(chunk) / float64(p.chunks))
	if p.firstEdge != nil {
		target := row
		row = int64(sort.Search(int(p.rows), func(i int) bool { return p.firstEdge(int64(i))+int64(i) >= target }))
	}
	return row / p.group * p.group
}
