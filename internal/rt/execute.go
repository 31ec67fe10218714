package rt

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
)

// An Executable is a plan with the code of its kernels.
type Executable struct {
	Plan *Plan
	// Kernels are in the order of Plan.Kernels. A plan for a Device has DeviceKernels in their place.
	Kernels       []Function
	Device        *Device
	DeviceKernels []*DeviceKernel
	Services      map[string]Service
}

// Link makes a plan ready to run on the device. kernels has each that it names.
func (d *Device) Link(plan *Plan, kernels []*DeviceKernel, services map[string]Service) (*Executable, error) {
	e, loaded := &Executable{Plan: plan, Device: d, Services: services}, map[string]*DeviceKernel{}
	for _, kernel := range kernels {
		loaded[kernel.Name] = kernel
	}
	for _, name := range plan.Kernels {
		if loaded[name] == nil {
			return nil, fmt.Errorf("the plan launches the kernel %s, which there is not", name)
		}
		e.DeviceKernels = append(e.DeviceKernels, loaded[name])
	}
	return e, nil
}

// An Outcome is what one run gives.
type Outcome struct {
	Results []*Buffer
	// PeakBytes is the most that the run held at once, arguments aside.
	PeakBytes int64
	// Allocations counts the buffers that it took from outside itself.
	Allocations int
	Traffic
}

// Traffic is what a run within a budget has done: its pages, and the bytes that it has read from disk and written there.
type Traffic struct{ Pages, ReadBytes, WrittenBytes int64 }

// A slot is a value of a run.
type slot struct {
	Value
	// users counts the slots and stacks that have a buffer of the run's own. It is nil for any other.
	users *int
}

// A stack is its top; nil is the empty one.
type stack struct {
	top   slot
	below *stack
}

type run struct {
	*Executable
	ctx   context.Context
	cpu   CPU
	slots []slot
	// moving holds the values of a list of moves.
	moving []slot
	// standIns has the argument that each result of standInFor stands for.
	standIns map[*Buffer]*Buffer
	// background counts the tasks that run beside the steps.
	background sync.WaitGroup
	memory
	// paging takes the place of memory within a budget, and page is set inside a page.
	paging *paging
	page   *page
}

// Run executes the plan on up to the given number of threads. A cancelled
// context stops it at the end of the chunks that have begun. Work on a device may still be queued when it returns.
func (e *Executable) Run(ctx context.Context, args []Value, threads int) (Outcome, error) {
	return e.RunWithin(ctx, args, threads, nil)
}

// RunWithin is Run for a plan with pages. Arguments and results may be on disk.
func (e *Executable) RunWithin(ctx context.Context, args []Value, threads int, budget *Budget) (Outcome, error) {
	if len(args) != e.Plan.Arguments {
		return Outcome{}, fmt.Errorf("the plan takes %d arguments, not %d", e.Plan.Arguments, len(args))
	}
	r := &run{Executable: e, ctx: ctx, cpu: CPU{Threads: threads}, slots: make([]slot, e.Plan.Slots)}
	if budget != nil {
		budget.turn.Lock()
		defer budget.turn.Unlock()
		r.paging = &paging{Budget: budget, working: map[*Buffer]bool{}}
	}
	defer r.freeStandIns()
	for i, arg := range args {
		var err error
		if arg.Buffer, err = r.admit(arg.Buffer); err != nil {
			return Outcome{}, err
		}
		r.slots[i].Value = arg
	}
	defer runtime.KeepAlive(r) // Buffers and code are freed once they are unreachable.
	defer r.background.Wait()
	if err := r.steps(e.Plan.Steps); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{PeakBytes: r.peak, Allocations: r.allocations}
	if p := r.paging; p != nil {
		outcome.PeakBytes, outcome.Traffic = p.peak, Traffic{p.pages.Load(), p.read.Load(), p.written.Load()}
	}
	for _, result := range e.Plan.Results {
		b := r.slots[result].Buffer
		outcome.Results = append(outcome.Results, cmp.Or(r.standIns[b], b))
	}
	return outcome, nil
}

// admit makes an argument ready, and returns the buffer for its slot. A plan for a device says itself where each goes.
func (r *run) admit(b *Buffer) (*Buffer, error) {
	switch {
	case b == nil || r.Device != nil && b.Exposure() == Private:
		return b, nil
	case r.Device != nil:
		return r.standInFor(b)
	case r.paging != nil && b.IsOnDisk():
		return b, b.Prepare(r.ctx, r.paging.Budget)
	}
	return b, b.Fetch()
}

// standInFor returns a second buffer over memory that another library may change, so that no copy of it on a device outlasts the run.
func (r *run) standInFor(b *Buffer) (*Buffer, error) {
	if err := b.Fetch(); err != nil {
		return nil, err
	}
	if r.standIns == nil {
		r.standIns = map[*Buffer]*Buffer{}
	}
	standIn := &Buffer{data: b.data}
	r.standIns[standIn] = b
	return standIn, nil
}

func (r *run) freeStandIns() {
	for standIn := range r.standIns {
		standIn.Free()
	}
}

func (r *run) steps(steps []Step) (err error) {
	for i := 0; i < len(steps) && err == nil; i++ {
		switch step := &steps[i]; {
		case step.Allocate != nil && r.paging != nil:
			r.slots[step.Allocate.Slot], err = r.paging.allocate(step.Allocate.Space, step.Allocate.Bytes.eval(r.slots))
		case step.Transfer != nil && r.paging != nil:
			err = r.transferPaged(step.Transfer)
		case step.Free != nil && r.paging != nil:
			r.paging.free(r.slots[step.Free.Slot])
		case step.Allocate != nil:
			r.slots[step.Allocate.Slot], err = r.allocate(r.deviceOf(step.Allocate.Space), step.Allocate.Bytes.eval(r.slots))
		case step.Launch != nil && step.Launch.Space == OnHost:
			err = r.launchOnHost(step.Launch)
		case step.Launch != nil:
			err = r.launchOnDevice(step.Launch)
		case step.Transfer != nil:
			r.share(&step.Transfer.Move)
			err = r.bring(r.slots[step.Transfer.To].Buffer, step.Transfer.Space)
		case step.Free != nil:
			r.free(r.slots[step.Free.Slot])
		case step.Move != nil:
			r.slots[step.Move.To] = r.moved(step.Move)
		case step.Share != nil:
			r.share(step.Share)
		case step.ReadFlag != nil:
			r.slots[step.ReadFlag.To].Size = int64(r.slots[step.ReadFlag.From].Buffer.data[0])
		case step.Loop != nil:
			err = r.loop(step.Loop)
		case step.Push != nil:
			below, _ := r.slots[step.Push.Onto].Object.(*stack)
			r.slots[step.Push.To].Object = &stack{r.moved(&step.Push.Move), below}
		case step.Pop != nil:
			err = r.pop(step.Pop)
		case step.Ask != nil:
			err = r.ask(step.Ask)
		case step.Collective != nil:
			err = r.collective(step.Collective)
		case step.Wait != nil:
			err = r.wait(step.Wait)
		case step.Pages != nil:
			err = r.pages(step.Pages)
		case step.Blocks != nil:
			err = r.blocks(step.Blocks)
		case step.Window != nil:
			err = r.window(step.Window)
		case step.CopyWindow != nil:
			err = r.copyWindow(step.CopyWindow)
		}
	}
	return err
}

// deviceOf returns nil for the host.
func (r *run) deviceOf(space Space) *Device {
	if space == OnHost {
		return nil
	}
	return r.Device
}

func (r *run) bring(b *Buffer, space Space) error {
	switch space {
	case OnHost:
		return b.Fetch()
	case InStore:
		return nil
	}
	return r.makingRoom(func() error { return b.SendTo(r.Device) })
}

func (r *run) share(m *Move) {
	if r.slots[m.To] = r.moved(m); r.slots[m.To].users != nil {
		*r.slots[m.To].users++
	}
}

func (r *run) moved(m *Move) (s slot) {
	if m.From != NoSlot {
		s = r.slots[m.From]
	}
	s.Size = m.Size.eval(r.slots)
	return s
}

func (r *run) moveAll(moves []Move) {
	r.moving = r.moving[:0]
	for i := range moves {
		r.moving = append(r.moving, r.moved(&moves[i]))
	}
	for i := range moves {
		r.slots[moves[i].To] = r.moving[i]
	}
}

func (r *run) loop(l *Loop) error {
	r.moveAll(l.Enter)
	rows := make([]int64, 0, 8)
	for _, i := range l.KeepRows {
		rows = append(rows, r.slots[l.Next[i].To].Size)
	}
	meter := r.meterOf(l)
	defer meter.Done()
	r.loops++
	defer r.leaveLoop()
	for ; r.ctx.Err() == nil; r.moveAll(l.Next) {
		if err := r.steps(l.Test); err != nil {
			return err
		}
		holds := l.Holds.eval(r.slots) != 0
		if r.moveAll(l.Pass); !holds {
			return nil
		}
		if err := r.steps(l.Body); err != nil {
			return err
		}
		for k, i := range l.KeepRows {
			if next := l.Next[i].Size.eval(r.slots); next != rows[k] {
				return fmt.Errorf("a loop carries a tensor of %d rows, and a step gives it %d", rows[k], next)
			}
		}
		meter.Add(1)
	}
	return r.ctx.Err()
}

func (r *run) pop(p *Pop) error {
	s, _ := r.slots[p.From].Object.(*stack)
	if s == nil {
		return fmt.Errorf("the plan pops the empty stack in slot %d", p.From)
	}
	r.slots[p.To], r.slots[p.Rest].Object = s.top, s.below
	return nil
}

func (r *run) ask(a *Ask) error {
	service, request := r.Services[a.Service], Request{Message: a.Message, Threads: r.cpu.Threads, Device: r.Device, Operands: make([]Value, len(a.Operands))}
	if service == nil {
		return fmt.Errorf("the plan asks for the service %q, which there is not", a.Service)
	}
	if r.paging != nil {
		request.Budget = r.paging.Budget
	}
	for i, operand := range a.Operands {
		request.Operands[i] = r.moved(&Move{From: operand.Slot, Size: operand.Size}).Value
		// What another service gave may be on the device alone.
		if request.Operands[i].Width = operand.Width; operand.Width > 0 {
			if err := r.bring(request.Operands[i].Buffer, a.Space); err != nil {
				return err
			}
		}
	}
	values, err := service(r.ctx, request)
	if err != nil {
		return &ServiceError{a.Place, err}
	} else if len(values) != len(a.Results) {
		return fmt.Errorf("the service %q gives %d values, not %d", a.Service, len(values), len(a.Results))
	}
	for i, answer := range a.Results {
		if r.slots[answer.Slot] = (slot{Value: values[i]}); answer.RowBytes > 0 {
			r.slots[answer.Slot].Size = values[i].Buffer.Size() / answer.RowBytes
		}
		if values[i].Buffer != nil && a.Space == OnDevice {
			if err := r.bring(values[i].Buffer, a.Space); err != nil {
				return err
			}
		}
	}
	return nil
}
