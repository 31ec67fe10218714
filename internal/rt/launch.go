package rt

import "fmt"

func (r *run) launch(l *Launch) error {
	words := make([]uint64, 0, 64)
	for i := range l.Operands {
		operand := &l.Operands[i]
		size := operand.Size.eval(r.slots)
		if operand.Width == 0 {
			words = append(words, uint64(size))
			continue
		}
		b := r.slots[operand.Slot].Buffer
		if b.Size() != saturatingProduct(size, operand.Width) {
			return fmt.Errorf("kernel %s expects %d elements of %d bytes in operand %d, which has %d bytes",
				r.Plan.Kernels[l.Kernel], size, operand.Width, i, b.Size())
		}
		// The descriptor of a flat memref: two pointers, offset, size and stride.
		words = append(words, b.address(), b.address(), 0, uint64(size), 1)
	}
	cut := newPartition(l.Rows.eval(r.slots), l.Work, r.firstEdges(l.Offsets))
	if l.Group != nil {
		cut.keepTogether(l.Group.eval(r.slots))
	}
	if err := CheckFits(saturatingProduct(l.Scratch, min(int64(r.threads), cut.chunks))); err != nil {
		return err
	}
	kernel := r.Kernels[l.Kernel]
	if cut.chunks != 1 {
		return kernel.share(r.ctx, words, cut, r.threads)
	}
	if err := r.ctx.Err(); err != nil {
		return err
	}
	kernel.call(words, 0, cut.rows)
	return nil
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
