package expr

import (
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
)

// A history up to these sizes is differentiated in one piece. A longer one is
// most likely a loop, and is cut after each call: the pieces repeat, so they compile once.
const (
	maxHistoryOps   = 512
	maxHistoryCalls = 8
)

// A Grad gives, for each input, the gradient of the sum of Outputs * Cotangents.
type Grad struct {
	Outputs, Cotangents, Inputs []*Node
	// Steps lead from the inputs to the outputs, in order, whether or not they have run.
	Steps      []Step
	Checkpoint string
	// Partial says that no gradient flows on from one input to another.
	Partial bool
	Results []*Node
}

// A gradObserver is an Observer of a call that wants to know of its gradients.
type gradObserver interface {
	Differentiated(call *Call, gradient *Node)
}

// Tracked reports whether gradients can flow through the node.
func (n *Node) Tracked() bool { return n.tracked }

// Leaf reports whether the node is one that Track made.
func (n *Node) Leaf() bool { return n.leaf }

// Serial numbers nodes in the order in which they were made.
func (n *Node) Serial() uint64 { return n.serial }

// Detach returns x as a constant for gradients.
func Detach(x *Node) (*Node, error) {
	// A replay must see that the value came from a variable.
	if state := x.State(); state.Data != nil && x.cell == nil {
		return withValue(x, state), nil
	}
	return record(gftensor.Detach, gftensor.Params{}, x)
}

// Track returns the value of x as a leaf: a tensor with no history, for which gradients can be asked.
func Track(x *Node) (*Node, error) {
	if !x.DType.IsFloat() {
		return nil, fault.Type("only a float tensor can require gradients, not one of %s", x.DType)
	}
	if x.Scoped() {
		return nil, fault.Type("a value of one %s cannot require gradients; set that on the whole tensor", x.scope.name)
	}
	leaf, err := Detach(x)
	if err == nil {
		leaf.tracked, leaf.leaf, leaf.drawn = true, true, false
	}
	return leaf, err
}

// Alias returns another node with the value of x, through which gradients flow to x.
func Alias(x *Node) (*Node, error) {
	return record(gftensor.Reshape, gftensor.Params{Shape: x.Shape}, x)
}

// Watched returns the value of x as a tracked node of its own, so that its
// gradient counts no other use of x. It keeps whatever history x has.
func Watched(x *Node) (*Node, error) {
	if x.tracked {
		return Alias(x)
	}
	return Track(x)
}

// Gradient records the gradient of the sum of outputs * cotangents for each
// input. It is nil for an input that no output depends on.
func Gradient(outputs, cotangents, inputs []*Node, checkpoint string) ([]*Node, error) {
	if err := checkGradient(outputs, cotangents, inputs, checkpoint); err != nil {
		return nil, err
	}
	inputs = unmasked(outputs, inputs)
	steps, active := history(outputs, inputs)
	if err := checkSolved(steps); err != nil {
		return nil, err
	}
	pending := cotangentSums{}
	for i, output := range outputs {
		if active[output] {
			if err := pending.add(output, cotangents[i]); err != nil {
				return nil, err
			}
		}
	}
	pieces, wanted := cutHistory(steps), make(map[*Node]bool, len(inputs))
	for _, input := range inputs {
		wanted[input] = true
	}
	for _, piece := range slices.Backward(pieces) {
		if err := pending.pullBack(piece, active, wanted, Grad{Checkpoint: checkpoint, Partial: len(pieces) > 1}); err != nil {
			return nil, err
		}
	}
	gradients := make([]*Node, len(inputs))
	for i, input := range inputs {
		gradients[i] = pending[input]
	}
	return gradients, nil
}

func checkGradient(outputs, cotangents, inputs []*Node, checkpoint string) error {
	if !slices.Contains(gftensor.Checkpoints(), checkpoint) {
		return fault.Value("checkpoint is %q; it must be one of: %s", checkpoint, strings.Join(gftensor.Checkpoints(), ", "))
	}
	for _, n := range slices.Concat(outputs, cotangents, inputs) {
		if n.Scoped() {
			return fault.Type("a gradient cannot be taken inside the %s function; take it of the kernel's result", n.scope.name)
		}
	}
	for i, output := range outputs {
		if _, err := CommonDevice([]*Node{output, cotangents[i]}); err != nil {
			return err
		}
		switch cotangent := cotangents[i]; {
		case !output.DType.IsFloat():
			return fault.Type("an output of %s has no gradient", output.DType)
		case cotangent.DType != output.DType:
			return fault.Type("the output is %s, but grad_output is %s", output.DType, cotangent.DType)
		case !slices.Equal(cotangent.Shape, output.Shape):
			return fault.Value("the output has shape %s, but grad_output has %s", output.Shape, cotangent.Shape)
		}
	}
	return checkOpen(slices.Concat(outputs, cotangents, inputs))
}

// history returns the steps on the paths from the inputs to the outputs, and the nodes that depend on an input.
func history(outputs, inputs []*Node) ([]Step, map[*Node]bool) {
	active, oldest := map[*Node]bool{}, ^uint64(0)
	for _, input := range inputs {
		active[input], oldest = true, min(oldest, input.serial)
	}
	steps := collect(outputs, func(n *Node) *Def {
		if n.tracked && !n.leaf && n.serial > oldest {
			return n.definition()
		}
		return nil
	})
	return slices.DeleteFunc(steps, func(step Step) bool {
		depends := slices.ContainsFunc(step.Args, func(arg *Node) bool { return active[arg] })
		if depends && step.Node.tracked {
			active[step.Node] = true
		}
		return !depends
	}), active
}

// Size counts the operations and calls that a program needs for some steps, those of gradients included.
func Size(steps []Step) (ops, calls int) {
	for _, step := range steps {
		switch ops++; {
		case !step.Ends():
		case step.Call != nil || step.Compound != nil && step.Compound.Kind != AllReduce:
			calls++
		case step.Grad != nil:
			moreOps, moreCalls := Size(step.Grad.Steps)
			ops, calls = ops+moreOps, calls+moreCalls
		}
	}
	return ops, calls
}

func cutHistory(steps []Step) [][]Step {
	if ops, calls := Size(steps); ops <= maxHistoryOps && calls <= maxHistoryCalls {
		return [][]Step{steps}
	}
	pieces := Cut(steps)
	for i, piece := range pieces {
		pieces[i] = slices.Clone(piece)
		piece[len(piece)-1].Node.seam.Store(true)
	}
	return pieces
}

// cotangentSums holds what has flowed back to each node so far.
type cotangentSums map[*Node]*Node

func (sums cotangentSums) add(n, cotangent *Node) (err error) {
	if earlier := sums[n]; earlier != nil {
		cotangent, err = Pointwise(gftensor.Add, earlier, cotangent)
	}
	sums[n] = cotangent
	return err
}

// pullBack moves the cotangents of a piece's results to the nodes that it reads, and to the wanted ones inside it.
func (sums cotangentSums) pullBack(piece []Step, active, wanted map[*Node]bool, g Grad) error {
	g.Steps = piece
	def, seen := &Def{Grad: &g}, map[*Node]bool{}
	for _, step := range piece {
		for _, arg := range step.Args {
			if !seen[arg] {
				if seen[arg], def.Args = true, append(def.Args, arg); active[arg] {
					g.Inputs = append(g.Inputs, arg)
				}
			}
		}
		if seen[step.Node] = true; sums[step.Node] != nil {
			g.Outputs, g.Cotangents = append(g.Outputs, step.Node), append(g.Cotangents, sums[step.Node])
		}
	}
	if len(g.Outputs) == 0 {
		return nil
	}
	var inner []*Node
	for _, step := range piece {
		if wanted[step.Node] {
			inner = append(inner, step.Node)
		}
	}
	if g.Partial && len(inner) > 0 && len(piece) > max(len(piece[0].Siblings()), 1) {
		return sums.pullBackEach(piece, active, wanted, g)
	} else if !g.Partial {
		g.Inputs = append(g.Inputs, inner...)
		for _, n := range inner {
			delete(sums, n) // Its gradient will hold its own cotangent.
		}
	}
	if err := checkOrder(piece); err != nil {
		return err
	}
	def.extent = extentOf(piece)
	def.extent.order++
	def.Args = slices.Concat(def.Args, g.Outputs, g.Cotangents)
	g.Inputs = distinct(g.Inputs)
	for i, input := range g.Inputs {
		g.Results = append(g.Results, define(input.Type, nil, def))
		g.Results[i].device = input.device
	}
	for _, step := range piece {
		if step.Call != nil && step.Ends() {
			if observer, ok := step.Call.Observer.(gradObserver); ok {
				observer.Differentiated(step.Call, g.Results[0])
			}
		}
	}
	for i, input := range g.Inputs {
		if err := sums.add(input, g.Results[i]); err != nil {
			return err
		}
	}
	return nil
}

// pullBackEach goes an operation at a time, so that the cotangent of every node in the piece is known.
func (sums cotangentSums) pullBackEach(piece []Step, active, wanted map[*Node]bool, g Grad) error {
	end := len(piece)
	for i, step := range slices.Backward(piece) {
		if step.Begins() {
			if err := sums.pullBack(piece[i:end], active, wanted, Grad{Checkpoint: g.Checkpoint, Partial: true}); err != nil {
				return err
			}
			end = i
		}
	}
	return nil
}

func distinct(nodes []*Node) []*Node {
	seen := map[*Node]bool{}
	return slices.DeleteFunc(nodes, func(n *Node) bool {
		repeated := seen[n]
		seen[n] = true
		return repeated
	})
}

// WithHistory returns the steps together with those, outside any body, of the gradients among and inside them, in order.
func WithHistory(steps []Step) []Step {
	if !slices.ContainsFunc(Nested(steps), func(step Step) bool { return step.Grad != nil }) {
		return steps
	}
	var all []Step
	seen := map[*Node]bool{}
	for unvisited := slices.Clone(Nested(steps)); len(unvisited) > 0; unvisited = unvisited[1:] {
		step := unvisited[0]
		if seen[step.Node] {
			continue
		}
		if seen[step.Node] = true; step.Node.body == nil {
			all = append(all, step)
		}
		if step.Grad != nil && step.Begins() {
			unvisited = append(unvisited, Nested(step.Grad.Steps)...)
		}
	}
	sortSteps(all)
	return all
}
