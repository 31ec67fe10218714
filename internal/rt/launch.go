package rt

import (
	"fmt"
	"slices"
)

// checked returns the buffer of an operand, and its count of elements.
func (r *run) checked(l *Launch, i int) (*Buffer, int64, error) {
	operand := &l.Operands[i]
	b, size := r.slots[operand.Slot].Buffer, operand.Size.eval(r.slots)
	if b.Size() != saturatingProduct(size, operand.Width) {
		return nil, 0, fmt.Errorf("kernel %s expects %d elements of %d bytes in operand %d, which has %d bytes",
			r.Plan.Kernels[l.Kernel], size, operand.Width, i, b.Size())
	}
	return b, size, nil
}

func (r *run) launchOnDevice(l *Launch) error {
	var sizes []int64
	var buffers []Value
	for i := range l.Operands {
		operand := &l.Operands[i]
		if operand.Width == 0 {
			sizes = append(sizes, operand.Size.eval(r.slots))
			continue
		}
		b, _, err := r.checked(l, i)
		if err != nil {
			return err
		}
		buffers = append(buffers, Value{Buffer: b, Width: operand.Width})
	}
	return r.makingRoom(func() error { return r.DeviceKernels[l.Kernel].Start(r.ctx, sizes, buffers) })
}

func (r *run) launchOnHost(l *Launch) error {
	var room [64]uint64
	words := room[:0]
	for i := range l.Operands {
		if operand := &l.Operands[i]; operand.Width == 0 {
			words = append(words, uint64(operand.Size.eval(r.slots)))
			continue
		}
		b, size, err := r.checked(l, i)
		if err != nil {
			return err
		}
		// The descriptor of a flat memref: two pointers, offset, size and stride.
		words = append(words, b.address(), b.address(), 0, uint64(size), 1)
	}
	if l.Part != nil {
		return r.launchRows(l, words)
	}
	cut := r.partition(l, l.Rows.eval(r.slots), r.firstEdges(l.Offsets))
	if err := r.checkScratch(l, cut.chunks); err != nil {
		return err
	}
	// Finding a chunk's rows takes a search, so those of a long kernel are joined first.
	const mostBounds = 4096
	joined := max((cut.chunks+mostBounds-1)/mostBounds, 1)
	chunks := (cut.chunks + joined - 1) / joined
	words = slices.Grow(words, int(chunks+1))
	for i := range chunks + 1 {
		words = append(words, uint64(cut.start(i*joined)))
	}
	return r.cpu.Launch(r.ctx, r.Kernels[l.Kernel], [2]int64{chunks, max(longestRun/joined, 1)}, words)
}

// launchRows runs a kernel, whose slots are given, over some rows of a part.
func (r *run) launchRows(l *Launch, slots []uint64) error {
	var chunks []Span
	spans, firstEdge := r.slots[l.Part.Slot].Object.(*Halo).spans(l.Part.Rows), r.firstEdges(l.Offsets)
	for _, span := range spans {
		var within func(int64) int64
		if firstEdge != nil {
			within = func(row int64) int64 { return firstEdge(span.Begin+row) - firstEdge(span.Begin) }
		}
		cut := r.partition(l, span.Len(), within)
		if r.cpu.Threads == 1 { // Chunks then serve only to cancel.
			cut.chunks = (cut.chunks + longestRun - 1) / longestRun
		}
		for i := range cut.chunks {
			chunks = append(chunks, Span{span.Begin + cut.start(i), span.Begin + cut.start(i+1)})
		}
	}
	if err := r.checkScratch(l, int64(len(chunks))); err != nil {
		return err
	}
	kernel, words := r.Kernels[l.Kernel].(Kernel), slices.Clone(slots)
	return Parallel(r.ctx, r.cpu.Threads, int64(len(chunks)), func(begin, end int64) {
		for _, chunk := range chunks[begin:end] {
			if r.ctx.Err() == nil {
				kernel.call(words, chunk.Begin, chunk.End)
			}
		}
	})
}

// partition cuts rows of a launch into chunks.
func (r *run) partition(l *Launch, rows int64, firstEdge func(int64) int64) partition {
	cut := newPartition(rows, l.Work, firstEdge)
	if l.Group != nil {
		cut.keepTogether(l.Group.eval(r.slots))
	}
	return cut
}

// checkScratch asks for the memory of the calls that will run at once.
func (r *run) checkScratch(l *Launch, chunks int64) error {
	return CheckFits(saturatingProduct(l.Scratch, min(int64(r.cpu.Threads), chunks)))
}

// firstEdges returns the function that gives the first edge of a row.
func (r *run) firstEdges(offsets *Operand) func(row int64) int64 {
	switch {
	case offsets == nil:
		return nil
	case offsets.Width == 4:
		narrow := View[int32](r.slots[offsets.Slot].Buffer)
		return func(row int64) int64 { return int64(narrow[row]) }
	}
	wide := View[int64](r.slots[offsets.Slot].Buffer)
	return func(row int64) int64 { return wide[row] }
}
