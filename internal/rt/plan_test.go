package rt

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"testing"
)

const stateBytes = 64

func number(n int64) Size  { return Size{Op: Constant, Value: n} }
func sizeIn(slot int) Size { return Size{Op: SizeOf, Value: int64(slot)} }

func move(to, from int) Move  { return Move{To: to, From: from, Size: sizeIn(from)} }
func allocate(slot int) Step  { return Step{Allocate: &Allocate{Slot: slot, Bytes: number(stateBytes)}} }
func free(slot int) Step      { return Step{Free: &Free{Slot: slot}} }
func share(to, from int) Step { return Step{Share: new(move(to, from))} }

// ask gives a service the size in slot 1, and the buffers in some others.
func ask(service string, slots ...int) Step {
	a := &Ask{Service: service, Place: 7, Operands: []Operand{{Slot: NoSlot, Size: sizeIn(1)}}}
	for _, slot := range slots {
		a.Operands = append(a.Operands, Operand{Slot: slot, Width: 8, Size: number(stateBytes / 8)})
	}
	return Step{Ask: a}
}

// repeat counts in slot 1, up to the size in slot 0.
func repeat(next []Move, body ...Step) Step {
	return Step{Loop: &Loop{
		Enter: []Move{{To: 1, From: NoSlot, Size: number(0)}},
		Holds: Size{Op: Less, Args: []Size{sizeIn(1), sizeIn(0)}},
		Body:  body,
		Next:  append(next, Move{To: 1, From: NoSlot, Size: Size{Op: Sum, Args: []Size{sizeIn(1), number(1)}}}),
	}}
}

func planOf(results []int, steps ...Step) *Plan {
	return &Plan{Arguments: 1, Slots: 8, Steps: steps, Results: results}
}

func head(b *Buffer) *int64 { return &View[int64](b)[0] }

// service makes one of a function of the count and the first numbers of the buffers.
func service(f func(count int64, heads ...*int64) error) Service {
	return func(_ context.Context, r Request) ([]Value, error) {
		var heads []*int64
		for _, operand := range r.Operands[1:] {
			heads = append(heads, head(operand.Buffer))
		}
		return nil, f(r.Operands[0].Size, heads...)
	}
}

// runPlan stands in for kernels with services: stamp writes the count, and add the sum of two buffers.
func runPlan(ctx context.Context, plan *Plan, count int64, watch Service) (Outcome, error) {
	return (&Executable{Plan: plan, Services: map[string]Service{
		"stamp": service(func(count int64, x ...*int64) error { *x[0] = count; return nil }),
		"add":   service(func(_ int64, x ...*int64) error { *x[0] = *x[1] + *x[2]; return nil }),
		"watch": watch,
	}}).Run(ctx, []Value{{Size: count}}, 1)
}

func mustRun(t *testing.T, plan *Plan, count int64) Outcome {
	t.Helper()
	outcome, err := runPlan(t.Context(), plan, count, nil)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// fibonacci starts with one buffer in both places of its state.
func fibonacci() *Plan {
	return planOf([]int{3},
		Step{Move: &Move{To: 1, From: NoSlot, Size: number(1)}}, allocate(2), ask("stamp", 2), share(3, 2),
		repeat([]Move{move(3, 4), move(2, 3)}, allocate(4), ask("add", 4, 2, 3), free(2)),
		free(2),
	)
}

func TestAllocationsDoNotGrowWithTheSteps(t *testing.T) {
	for steps, want := range map[int64]int64{10: 144, 80: 61305790721611591} {
		got := mustRun(t, fibonacci(), steps)
		if *head(got.Results[0]) != want || got.Allocations != 3 || got.PeakBytes != 3*stateBytes {
			t.Errorf("%d steps gave %d, not %d, with %d allocations and a peak of %d bytes", steps, *head(got.Results[0]), want, got.Allocations, got.PeakBytes)
		}
	}
}

func TestASharedBufferGoesWithItsLastUser(t *testing.T) {
	for users, want := range []int64{stateBytes, stateBytes, 0} {
		steps := append([]Step{allocate(2), share(3, 2)}, []Step{free(2), free(3)}[:users]...)
		if got := mustRun(t, planOf([]int{3}, steps...), 0).Results[0].Size(); got != want {
			t.Errorf("after %d frees the buffer has %d bytes, not %d", users, got, want)
		}
	}
}

func TestASharedBufferIsLentAgainOnlyOnce(t *testing.T) {
	got := mustRun(t, planOf([]int{4, 5}, repeat(nil, allocate(2), share(3, 2), free(2), free(3), allocate(4), allocate(5))), 1)
	if got.Results[0] == got.Results[1] || got.Allocations != 2 {
		t.Errorf("got the buffers %p and %p from %d allocations", got.Results[0], got.Results[1], got.Allocations)
	}
}

func TestAnArgumentIsNeverFreed(t *testing.T) {
	b, _ := Copy([]int64{5})
	if _, err := (&Executable{Plan: planOf(nil, share(2, 0), free(2))}).Run(t.Context(), []Value{{Buffer: b}}, 1); err != nil || b.Size() != 8 {
		t.Errorf("got %v, and the argument has %d bytes", err, b.Size())
	}
}

// reversal pushes a buffer at each step, and then shows each that it pops to watch.
func reversal() *Plan {
	return planOf(nil,
		repeat([]Move{move(2, 3)}, allocate(4), ask("stamp", 4), Step{Push: &Push{Onto: 2, Move: move(3, 4)}}),
		repeat([]Move{move(2, 3)}, Step{Pop: &Pop{From: 2, Rest: 3, To: 5}}, ask("watch", 5), free(5)),
	)
}

func TestAStackGivesTheLastFirst(t *testing.T) {
	var seen []int64
	got, err := runPlan(t.Context(), reversal(), 4, service(func(_ int64, x ...*int64) error { seen = append(seen, *x[0]); return nil }))
	if err != nil || !slices.Equal(seen, []int64{3, 2, 1, 0}) || got.PeakBytes != 4*stateBytes {
		t.Errorf("got %v and %v, with a peak of %d bytes", seen, err, got.PeakBytes)
	}
}

func TestAPlanSurvivesJSON(t *testing.T) {
	for _, plan := range []*Plan{fibonacci(), reversal()} {
		text, err := json.Marshal(plan)
		if err != nil {
			t.Fatal(err)
		}
		read := new(Plan)
		if err := json.Unmarshal(text, read); err != nil || !reflect.DeepEqual(read, plan) {
			t.Errorf("%s came back as %+v, with %v", text, read, err)
		}
	}
}

func TestAFailingServiceEndsTheLoop(t *testing.T) {
	refused, last := errors.New("refused"), int64(0)
	_, err := runPlan(t.Context(), planOf(nil, repeat(nil, ask("watch"))), 100, service(func(count int64, _ ...*int64) error {
		if last = count; count == 3 {
			return refused
		}
		return nil
	}))
	if failure, ok := errors.AsType[*ServiceError](err); !ok || failure.Place != 7 || !errors.Is(err, refused) || last != 3 {
		t.Errorf("got %v at step %d", err, last)
	}
}

func TestCancellingEndsNestedLoops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	_, err := runPlan(ctx, planOf(nil, repeat(nil, repeat(nil, ask("watch")), ask("watch"))), 100, service(func(int64, ...*int64) error {
		if calls++; calls == 3 {
			cancel()
		}
		return nil
	}))
	if !errors.Is(err, context.Canceled) || calls != 3 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestFaultyPlansAreErrors(t *testing.T) {
	for want, step := range map[string]Step{
		"the plan pops the empty stack in slot 2":                  {Pop: &Pop{From: 2, Rest: 3, To: 4}},
		`the plan asks for the service "none", which there is not`: ask("none"),
		`the service "watch" gives 0 values, not 1`:                {Ask: &Ask{Service: "watch", Results: []Answer{{Slot: 2}}}},
	} {
		silent := func(context.Context, Request) ([]Value, error) { return nil, nil }
		if _, err := runPlan(t.Context(), planOf(nil, step), 0, silent); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
