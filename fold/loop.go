package fold

import (
	"context"
	"slices"

	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// A Step gives the next state of a loop, in the shapes and dtypes of the last. It
// runs once, to be recorded, so the state has no values to read. Whatever in it
// takes a context must get the one that it is given.
type Step func(ctx context.Context, state []*Tensor) ([]*Tensor, error)

// A Condition gives one bool from the state of a loop. It is recorded as a Step is.
type Condition func(ctx context.Context, state []*Tensor) (*Tensor, error)

// Repeat returns the state after a number of steps. The loop is lazy, compiled
// whole, and differentiable. A step may make radius and kNN graphs, draw random
// numbers, and take gradients, for which the state that it was given is a constant or an input.
func Repeat(ctx context.Context, initial []*Tensor, iterations int, step Step) ([]*Tensor, error) {
	if iterations < 0 {
		return nil, placed(fault.Value("iterations is %d; it cannot be negative", iterations))
	}
	return loop(ctx, expr.Repeat, initial, iterations, step, nil)
}

// A LoopOption changes what While does.
type LoopOption func(*loopOptions)

type loopOptions struct{ kind expr.CompoundKind }

// StopAtLimit ends a loop at its limit without an error.
func StopAtLimit() LoopOption { return func(o *loopOptions) { o.kind = expr.WhileOrLimit } }

// While is Repeat for as long as a condition holds, which is tested before each
// step. If it still holds after maxIterations steps, computing the result is an ErrRuntime.
func While(ctx context.Context, initial []*Tensor, condition Condition, step Step, maxIterations int, options ...LoopOption) ([]*Tensor, error) {
	o := loopOptions{expr.While}
	for _, option := range options {
		option(&o)
	}
	if maxIterations < 0 {
		return nil, placed(fault.Value("max_iterations is %d; it cannot be negative", maxIterations))
	} else if condition == nil {
		return nil, placed(fault.Type("the loop has no condition"))
	}
	return loop(ctx, o.kind, initial, maxIterations, step, condition)
}

func loop(ctx context.Context, kind expr.CompoundKind, initial []*Tensor, limit int, step Step, condition Condition) ([]*Tensor, error) {
	nodes, l, err := flatten(initial)
	switch {
	case err != nil:
		return nil, err
	case len(nodes) == 0:
		return nil, placed(fault.Value("a loop must carry at least one tensor"))
	case step == nil:
		return nil, placed(fault.Type("the loop has no body"))
	}
	var test expr.Function
	if condition != nil {
		test = func(body *expr.Body) ([]*expr.Node, error) {
			holds, err := condition(inBody(ctx, body), l.tensors(body.Args))
			if err != nil {
				return nil, err
			}
			flag, err := oneBool("the loop's condition", holds)
			return []*expr.Node{flag}, err
		}
	}
	results, err := expr.Loop(kind, nodes, int64(limit), step.alike(ctx, "the loop's body", initial), test)
	state, err := stamped(l, results, err)
	return together(ctx, state, err)
}

func stamped(l layout, nodes []*expr.Node, err error) ([]*Tensor, error) {
	if err != nil {
		return nil, placed(err)
	}
	for _, n := range nodes {
		n.Stamp(expr.Here())
	}
	return l.tensors(nodes), nil
}

// alike adapts a function that takes and gives tensors like some others.
func (step Step) alike(ctx context.Context, name string, like []*Tensor) expr.Function {
	_, l, _ := flatten(like) // The tensors carry no error.
	return func(body *expr.Body) ([]*expr.Node, error) {
		results, err := step(inBody(ctx, body), l.tensors(body.Args))
		if err != nil {
			return nil, err
		}
		nodes, _, err := flatten(results)
		if err != nil {
			return nil, err
		} else if len(results) != len(like) {
			return nil, fault.Value("%s takes %d tensors, but returns %d", name, len(like), len(results))
		}
		for i, result := range results {
			if result.DType() != like[i].DType() {
				return nil, fault.Type("%s takes %s at position %d, but returns %s; convert one with astype", name, like[i].DType(), i, result.DType())
			} else if !slices.Equal(result.node.Shape, like[i].node.Shape) {
				return nil, fault.Value("%s takes shape %s at position %d, but returns %s", name, like[i].node.Shape, i, result.node.Shape)
			}
		}
		return nodes, nil
	}
}

func oneBool(name string, t *Tensor) (*expr.Node, error) {
	switch {
	case t.Err() != nil:
		return nil, t.Err()
	case t.DType() != Bool:
		return nil, fault.Type("%s must be a bool, not %s", name, t.DType())
	case t.node.Shape.Elements() != 1:
		return nil, fault.Value("%s must be one bool, not shape %s; reduce it with any or all", name, t.node.Shape)
	case len(t.node.Shape) > 0:
		return t.Reshape().realNode()
	}
	return t.node, nil
}

type bodyKey struct{}

// inBody keeps the outermost body, whose time covers that of the others.
func inBody(ctx context.Context, body *expr.Body) context.Context {
	if bodyIn(ctx) != nil {
		return ctx
	}
	return context.WithValue(ctx, bodyKey{}, body)
}

func bodyIn(ctx context.Context) *expr.Body {
	if body, ok := ctx.Value(bodyKey{}).(*expr.Body); ok && body.Open() {
		return body
	}
	return nil
}

// varies reports whether a tensor is another at each step of a loop that is being recorded.
func (t *Tensor) varies(ctx context.Context) bool {
	body := bodyIn(ctx)
	return t.Err() == nil && slices.ContainsFunc(t.nodes(), func(n *expr.Node) bool { return n.Body() != nil || body != nil && body.Varies(n) })
}

// isRecording reports whether the context is that of a function which a loop or Jit records, and in which it is best to read no value.
func isRecording(ctx context.Context) bool { return bodyIn(ctx) != nil || recordingIn(ctx) != nil }
