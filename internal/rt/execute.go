package rt

import (
	"context"
	"fmt"
	"runtime"
)

// An Executable is a plan with the code of its kernels.
type Executable struct {
	Plan    *Plan
	Kernels []Kernel // in the order of Plan.Kernels
}

// An Outcome is what one run gives.
type Outcome struct {
	Results []*Buffer
	// PeakBytes is the most that the run held at once, arguments aside.
	PeakBytes int64
}

// Run executes the plan on up to the given number of threads. A cancelled
// context stops it at the end of the chunks that have begun.
func (e *Executable) Run(ctx context.Context, args []Value, threads int) (Outcome, error) {
	if len(args) != e.Plan.Arguments {
		return Outcome{}, fmt.Errorf("the plan takes %d arguments, not %d", e.Plan.Arguments, len(args))
	}
	held := make([]*Buffer, e.Plan.Buffers)
	for i, arg := range args {
		held[i] = arg.Buffer
	}
	defer runtime.KeepAlive(held)
	defer runtime.KeepAlive(e) // Its owner may free the code once it is unreachable.
	var outcome Outcome
	var live int64
	for _, step := range e.Plan.Steps {
		switch {
		case step.Allocate != nil:
			b, err := Alloc(step.Allocate.Bytes.eval(args))
			if err != nil {
				return Outcome{}, err
			}
			held[step.Allocate.Buffer] = b
			live += b.Size()
			outcome.PeakBytes = max(outcome.PeakBytes, live)
		case step.Free != nil:
			live -= held[step.Free.Buffer].Size()
			held[step.Free.Buffer].Free()
		case step.Launch != nil:
			if err := e.launch(ctx, step.Launch, args, held, threads); err != nil {
				return Outcome{}, err
			}
		}
	}
	for _, result := range e.Plan.Results {
		outcome.Results = append(outcome.Results, held[result])
	}
	return outcome, nil
}

func (e *Executable) launch(ctx context.Context, l *Launch, args []Value, held []*Buffer, threads int) error {
	slots := make([]uint64, 0, 5*len(l.Operands)+1)
	for i := range l.Operands {
		operand := &l.Operands[i]
		size := operand.Size.eval(args)
		if operand.Width == 0 {
			slots = append(slots, uint64(size))
			continue
		}
		b := held[operand.Buffer]
		if b.Size() != saturatingProduct(size, operand.Width) {
			return fmt.Errorf("kernel %s expects %d elements of %d bytes in operand %d, which has %d bytes",
				e.Plan.Kernels[l.Kernel], size, operand.Width, i, b.Size())
		}
		// The descriptor of a flat memref: two pointers, offset, size and stride.
		slots = append(slots, b.address(), b.address(), 0, uint64(size), 1)
	}
	cut := newPartition(l.Rows.eval(args), l.Work, firstEdges(l.Offsets, held))
	if l.Group != nil {
		cut.keepTogether(l.Group.eval(args))
	}
	if err := CheckFits(saturatingProduct(l.Scratch, min(int64(threads), cut.chunks))); err != nil {
		return err
	}
	kernel := e.Kernels[l.Kernel]
	return Parallel(ctx, threads, cut.chunks, func(first, last int64) {
		if begin, end := cut.start(first), cut.start(last); begin < end {
			kernel.call(slots, begin, end)
		}
	})
}

// firstEdges returns the function that gives the first edge of a row.
func firstEdges(offsets *Operand, held []*Buffer) func(row int64) int64 {
	switch {
	case offsets == nil:
		return nil
	case offsets.Width == 4:
		narrow := View[int32](held[offsets.Buffer])
		return func(row int64) int64 { return int64(narrow[row]) }
	}
	wide := View[int64](held[offsets.Buffer])
	return func(row int64) int64 { return wide[row] }
}
